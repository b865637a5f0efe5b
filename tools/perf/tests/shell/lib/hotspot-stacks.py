#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Prints the stack of each sample in what hotspot-perfparser writes, outermost frame first."""
import struct
import sys

LOCATION, SYMBOL, STRING, SAMPLE = 3, 4, 5, 13


def events(data):
    at = len(b"QPERFSTREAM\0") + 4
    while at < len(data):
        size, = struct.unpack_from("<I", data, at)
        yield data[at + 4], data[at + 5:at + 4 + size]
        at += 4 + size


def main():
    strings, symbols, parents = {}, {}, {}

    def names(location):
        while location >= 0:
            if location in symbols:
                yield strings.get(symbols[location], "?")
            location = parents[location]

    for kind, body in events(sys.stdin.buffer.read()):
        if kind == STRING:
            strings[struct.unpack_from(">i", body)[0]] = body[8:].decode(errors="replace")
        elif kind == SYMBOL:
            location, name = struct.unpack_from(">ii", body)
            symbols[location] = name
        elif kind == LOCATION:
            location, *_, parent = struct.unpack_from(">iQiIiii", body)
            parents[location] = parent
        elif kind == SAMPLE:
            count, = struct.unpack_from(">I", body, 20)
            frames = struct.unpack_from(f">{count}i", body, 24)
            print(";".join(reversed([name for frame in frames for name in names(frame)])))


main()
