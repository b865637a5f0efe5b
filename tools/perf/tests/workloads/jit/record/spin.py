# SPDX-License-Identifier: GPL-2.0
"""Spends half a second of CPU time in outer > middle > leaf."""

import time


def leaf(x: int) -> int:
    for i in range(20000):
        x = (x * 31 + i) % 999983
    return x


def middle(x: int) -> int:
    return leaf(x) + 1


def outer(x: int) -> int:
    end = time.process_time() + 0.5
    while time.process_time() < end:
        x = middle(x)
    return x


print("ready", outer(1))
