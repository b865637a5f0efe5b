#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""fold.py IMAGE < SCRIPT: folds `perf script -F ip,sym,dso`, with the lines of IMAGE's frames.

perf could print the lines itself, but it asks addr2line about libjvm.so too, which takes minutes.
"""
import re
import subprocess
import sys
from typing import Optional


def parse(text: str) -> tuple[str, Optional[int]]:
    """Gives a frame's symbol, and its address in the image if it is a Java method there."""
    address, rest = text.split(None, 1)
    symbol, dso = rest.rsplit(" (", 1)
    is_java = dso.endswith("/jit-0-0.so)") and symbol.endswith(")")
    return symbol, int(address, 16) & 0xFFFFFFFF if is_java else None


def main() -> None:
    stacks = [[parse(text) for text in reversed(sample.strip().splitlines())]
              for sample in sys.stdin.read().split("\n\n") if sample.strip()]
    addresses = sorted({address for stack in stacks for _, address in stack if address})
    answers = subprocess.run(["addr2line", "-e", sys.argv[1]], text=True, capture_output=True,
                             input="".join(f"{address:x}\n" for address in addresses), check=True)
    lines = {address: int(re.findall(r":(\d+)", answer + ":0")[0])
             for address, answer in zip(addresses, answers.stdout.splitlines())}
    for stack in stacks:
        print(";".join(f"{symbol}:{lines[address]}" if address else symbol
                       for symbol, address in stack), 1)


main()
