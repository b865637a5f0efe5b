# SPDX-License-Identifier: GPL-2.0
"""Prints the table, a line as soon as it is known."""

from statistics import median


class Table:
    def __init__(self) -> None:
        self.met = 0
        self.missed = 0

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def fact(self, label: str, value: str, remark: str = "") -> None:
        print(f"  {label:<44}{value:>12}  {remark}".rstrip(), flush=True)

    def times(self, label: str, seconds: list[float]) -> None:
        self.fact(label, f"{median(seconds) * 1e3:,.1f} ms",
                  f"({min(seconds) * 1e3:,.1f} to {max(seconds) * 1e3:,.1f})")

    def verdict(self, label: str, value: str, target: str, met: bool) -> None:
        self.met += met
        self.missed += not met
        self.fact(label, value, f"{target:<28}{'met' if met else 'MISSED'}")

    def at_most(self, label: str, ratio: float, limit: float) -> None:
        self.verdict(label, f"{ratio:.2f}x", f"at most {limit:.3g}x", ratio <= limit)

    def at_least(self, label: str, ratio: float, limit: float) -> None:
        self.verdict(label, f"{ratio:.2f}x", f"at least {limit:g}x", ratio >= limit)


def ratio(these: list[float], those: list[float]) -> float:
    return median(these) / median(those)


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"
