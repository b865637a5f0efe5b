<?php
// SPDX-License-Identifier: GPL-2.0
// Spends its time in outer > middle > leaf.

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

function outer(int $x): int
{
    for ($i = 0; $i < 4000; $i++) {
        $x = middle($x);
    }
    return $x;
}

echo "ready ", outer(1), " ", ini_get("precision"), "\n";
