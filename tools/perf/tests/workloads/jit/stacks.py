# SPDX-License-Identifier: GPL-2.0
"""Spends its time in leaf(), called by middle(), called by outer()."""


def leaf(count: int) -> int:
    total = 0
    for i in range(count):
        total = (total * 31 + i) % 1000003
    return total


def middle(count: int) -> int:
    return leaf(count) + 1


def outer(rounds: int) -> int:
    total = 0
    for _ in range(rounds):
        total += middle(20000)
    return total


outer(300)
