#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""interpreted.py IMAGE < SCRIPT: how many interpreted frames have a name, and how many a line?

SCRIPT is `perf script -F ip,sym,dso` of a recording with resolved stacks. Which frames are
interpreted, and their lines, is read from the image's section as jitdump-extensions(5) describes
it. Their names are perf's. Prints the number of such frames, and the two shares in percent.
"""
import bisect
import io
import re
import subprocess
import sys
from typing import NamedTuple

INTERPRETER = 2


class Row(NamedTuple):
    address: int
    line: int
    kind: int


def read_section(image: str) -> io.BytesIO:
    table = subprocess.run(["readelf", "-SW", image], text=True, capture_output=True, check=True)
    found = re.search(r"\.jit_frames +\w+ +\w+ (\w+) (\w+)", table.stdout)
    assert found, "the image has no .jit_frames"
    with open(image, "rb") as file:
        file.seek(int(found[1], 16))
        return io.BytesIO(file.read(int(found[2], 16)))


def number(section: io.BytesIO) -> int:
    byte = section.read(1)[0]
    return byte if byte < 0x80 else byte & 0x7F | number(section) << 7


def read_rows(section: io.BytesIO) -> list[Row]:
    assert number(section) == 1, "the section is of another version"
    for _ in range(number(section)):
        section.read(number(section))
    for numbers_in_item in 2, 5:
        for _ in range(number(section) * numbers_in_item):
            number(section)
    rows = [Row(0, 0, -1)]
    for _ in range(number(section)):
        distance, _, _, line, kind, *_ = [number(section) for _ in range(8)]
        rows.append(Row(rows[-1].address + distance, line, kind))
    return rows


def main() -> None:
    rows = read_rows(read_section(sys.argv[1]))
    addresses = [row.address for row in rows]
    total = named = lined = 0
    for text in sys.stdin:
        if frame := re.match(r"\s+(\w+) (.*) \(.*/jit-0-0\.so\)$", text):
            row = rows[bisect.bisect_right(addresses, int(frame[1], 16) & 0xFFFFFFFF) - 1]
            if row.kind == INTERPRETER:
                total += 1
                named += frame[2].endswith(")")
                lined += row.line > 0
    print(total, f"{100 * named / max(total, 1):.2f}", f"{100 * lined / max(total, 1):.2f}")


main()
