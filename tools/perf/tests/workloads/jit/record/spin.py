# SPDX-License-Identifier: GPL-2.0
"""Spends its time in outer > middle > leaf."""


def leaf(x: int) -> int:
    for i in range(20000):
        x = (x * 31 + i) % 999983
    return x


def middle(x: int) -> int:
    return leaf(x) + 1


def outer(x: int) -> int:
    for _ in range(400):
        x = middle(x)
    return x


print("ready", outer(1))
