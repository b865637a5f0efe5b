<?php
// SPDX-License-Identifier: GPL-2.0
function fib(int $n): int
{
    return $n < 2 ? $n : fib($n - 1) + fib($n - 2);
}

echo fib((int) $argv[1]), "\n";
