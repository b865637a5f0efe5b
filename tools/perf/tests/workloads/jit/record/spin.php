<?php
// SPDX-License-Identifier: GPL-2.0
// Spends half a second of CPU time in outer > middle > leaf.

function leaf(int $x): int
{
    for ($i = 0; $i < 20000; $i++) {
        $x = ($x * 31 + $i) % 999983;
    }
    return $x;
}

function middle(int $x): int
{
    return leaf($x) + 1;
}

function cpu_seconds(): float
{
    $usage = getrusage();
    return $usage["ru_utime.tv_sec"] + $usage["ru_utime.tv_usec"] / 1e6;
}

function outer(int $x): int
{
    for ($end = cpu_seconds() + 0.5; cpu_seconds() < $end;) {
        $x = middle($x);
    }
    return $x;
}

echo "ready ", outer(1), " ", ini_get("precision"), "\n";
