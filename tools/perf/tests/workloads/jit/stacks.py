# SPDX-License-Identifier: GPL-2.0
"""Spends its time in leaf(), called by middle(), called by outer()."""

import time


def leaf(count: int) -> int:
    total = 0
    for i in range(count):
        total = (total * 31 + i) % 1000003
    return total


def middle(count: int) -> int:
    return leaf(count) + 1


def outer(seconds: float) -> int:
    total = 0
    end = time.process_time() + seconds
    while time.process_time() < end:
        total += middle(20000)
    return total


outer(0.5)
