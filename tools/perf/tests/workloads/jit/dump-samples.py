#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write dumps for the tests of `perf jit dump` into the current folder.

good.dump and big-endian.dump have one record of each type. Each faulty-N.dump has one fault, and
faults.txt has a line for it: the file, a tab, and what the warning must say.
"""

import struct
from pathlib import Path

PID, AT = 77, 0x7F0000001000
order = "<"


def pack(layout, *values):
    return struct.pack(order + layout, *values)


def header(version=1, machine=62, pid=PID, time=1, flags=0):
    return pack("6I2Q", 0x4A695444, version, 40, machine, 0, pid, time, flags)


def record(kind, body=b"", time=10):
    return pack("IIQ", kind, 16 + len(body), time) + body


def load(name=b"f", at=AT, index=1, size=32, vma=None, pid=PID, spare=b"", time=10):
    fields = pack("II4Q", pid, pid, at if vma is None else vma, at, size, index)
    return record(0, fields + name + b"\0" + b"\x90" * size + spare, time)


def move(old=AT, new=AT + 64, index=1, size=32):
    return record(1, pack("II5Q", PID, PID, new, old, new, size, index))


def unload(at):
    return record(0x4A440001, pack("IIQ", PID, PID, at))


def lines(*offsets, line=3, file=b"a.x", count=None):
    rows = b"".join(pack("QII", AT + offset, line, 0) + file + b"\0" for offset in offsets)
    return record(2, pack("QQ", AT, len(offsets) if count is None else count) + rows)


def inlines(ranges=((0, 0), (8, 1)), callers=(-1, 0), name=0, strings=b"f\0", count=1):
    body = pack("4Q", AT, len(ranges), len(callers), count)
    body += b"".join(pack("Ii", *entry) for entry in ranges)
    body += b"".join(pack("iIi4I", caller, name, -1, 1, 0, 5, 0) for caller in callers)
    return record(0x31504D54, body + strings)


def unwinding(hdr_size=8, mapped_size=0):
    return record(4, pack("3Q", 16, hdr_size, mapped_size) + bytes(16))


def late_lines(offset=4, previous=40, at=AT):
    row = pack("QII", at + offset, 9, 0) + b"a.x\0"
    return record(0x4A440002, pack("4Q", at, 1, previous, 0) + row)


def tier(at=AT):
    return record(0x4A440003, pack("Q", at) + b"C2\0")


def thread(tid=78, name=b"a thread with a long name"):
    return record(0x4A440004, pack("IIQQ", PID, tid, 0x7000, 4096) + name + b"\0")


def interpreter():
    return record(0x4A440005, pack("iiII", -24, -64, 3, 13))


def methods(starts=(0, 6), key=0x5000, name=b"A.f()", count=1):
    table = b"".join(pack("HH", start, 20 + start) for start in starts)
    method = pack("QQII", key, 0x4F00, 12, len(starts)) + table + name + b"\0"
    return record(0x4A440006, pack("QI", 9, count) + b"A.java\0" + method)


def good():
    code = [inlines(), lines(0, 8, 32), unwinding(), tier(), load(), late_lines()]
    annex = [thread(), interpreter(), methods(), record(0x4A440007)]
    return header() + b"".join(code + [move(), unload(AT + 64)] + annex) + record(3)


H = header()
OTHER = load(at=AT + 4096, index=2)
INTERPRETED = H + interpreter()
FAULTS = [
    ("byte 0: total_size is 8", H[:8] + pack("I", 8) + H[12:] + load()),
    ("byte 130: no code starts at", H + load() + late_lines(at=AT + 1)),
    ("byte 130: the record that should come before", H + load() + late_lines(previous=130)),
    ("byte 130: the table spans offsets 33 to 33", H + load() + late_lines(offset=33)),
    ("byte 40: no load at 0x7f0000001000 follows this tier", H + tier() + OTHER),
    ("byte 130: no load at 0x7f0000001000 follows this tier", H + load() + tier()),
    ("byte 40: the tid is 0", H + thread(tid=0)),
    ("byte 40: the name has control characters", H + thread(name=b"\x1b[2J")),
    ("byte 40: no interpreter record comes before", H + methods() + methods()),
    ("byte 72: method 1 of 1 has the id 0", INTERPRETED + methods(key=0)),
    ("byte 72: method 1 of 1 has no name", INTERPRETED + methods(name=b"")),
    ("byte 72: method 1 of 1 has lines that are not in", INTERPRETED + methods(starts=(6, 6))),
    ("byte 72: method 1 of 1 has a line past", INTERPRETED + methods(starts=(13,))),
    ("byte 72: method 2 of 2 overruns", INTERPRETED + methods(name=b"f" * 30, count=2)),
    ("byte 72: the dump has methods that overrun", INTERPRETED + methods(count=9)),
    ("byte 0: the version is 2", header(version=2)),
    ("byte 0: elf_mach is 0", header(machine=0)),
    ("byte 0: flags 0x4 are not defined", header(flags=5)),
    ("byte 0: the pid is 0", header(pid=0)),
    ("byte 40: the first record is older", header(time=11) + load()),
    ("byte 40: the record has no time stamp", H + load(time=0)),
    ("byte 130: the time stamp goes back by 2", H + load(time=12) + OTHER),
    ("byte 40: record id 0x9 is not defined", H + record(9)),
    ("byte 56: the dump was closed at byte 40", H + record(3) + load() + OTHER),
    ("byte 130: the dump ends inside a record", H + load() + OTHER[:-1]),
    ("byte 130: .* begin again at byte 149", H + load() + b"\xee" * 19 + OTHER),
    ("byte 130: the dump ends with 100 zero bytes", H + load() + bytes(100)),
    ("byte 40: the name is empty", H + load(name=b"")),
    ("byte 40: the name has control characters", H + load(name=b"\x1b[2J\x07\xc2\x9b\xff")),
    ("byte 130: code index 1 has been used", H + load() + load(at=AT + 64)),
    ("byte 40: the record is 3 bytes longer", H + load(spare=b"abc")),
    ("byte 40: vma is 0x0", H + load(vma=0)),
    ("byte 40: the pid is 78", H + load(pid=78)),
    ("byte 40: no code can be at", H + load(at=2**64 - 8)),
    ("byte 40: no earlier load has code index 1", H + move() + load()),
    ("byte 130: the code was at 0x7f0000001000", H + load() + move(old=AT + 1)),
    ("byte 130: the code's size changes from 32", H + load() + move(size=8)),
    ("byte 162: the code has been unloaded", H + load() + unload(AT) + move()),
    ("byte 194: no code starts at", H + load() + move() + unload(AT)),
    ("byte 40: no load at 0x7f0000001000 takes", H + lines(0) + OTHER),
    ("byte 130: the table comes after its load", H + load() + lines(0)),
    ("byte 40: other loads come before", H + lines(0) + OTHER + load()),
    ("byte 40: the table spans offsets -4 to 8", H + lines(-4, 8) + load()),
    ("byte 40: the table spans offsets 0 to 33", H + lines(0, 33) + load()),
    ("byte 40: rows seem to be 0x40 past", H + lines(64, 72) + load()),
    ("byte 40: rows are not in the order", H + lines(8, 0) + load()),
    ("byte 40: the line is below 1 in 2 of 2", H + lines(0, 8, line=0) + load()),
    ("byte 40: a file name is missing", H + lines(0, file=b"\xff") + load()),
    ("byte 40: 20 bytes follow the last row", H + lines(0, 8, count=1) + load()),
    ("byte 40: the table ends after 1 of its 2", H + lines(0, file=b"a" * 40, count=2) + load()),
    ("byte 40: ranges are not in the order", H + inlines(ranges=((8, 0), (0, -1))) + load()),
    ("byte 40: the table spans offsets 40 to 40", H + inlines(ranges=((40, 0),)) + load()),
    ("byte 40: an index names no", H + inlines(ranges=((0, 2),)) + load()),
    ("byte 40: an index names no", H + inlines(name=1) + load()),
    ("byte 40: a position is among its own callers", H + inlines(callers=(1, 0)) + load()),
    ("byte 40: the table ends before its last string", H + inlines(count=2) + load()),
    ("byte 40: the eh_frame_hdr is larger", H + unwinding(hdr_size=17) + load()),
    ("byte 40: mapped_size is neither", H + unwinding(mapped_size=4) + load()),
    ("byte 40: no load follows this unwinding", H + unwinding() + unwinding() + load()),
]

Path("good.dump").write_bytes(good())
with Path("faults.txt").open("w") as listing:
    for number, (warning, data) in enumerate(FAULTS):
        Path(f"faulty-{number}.dump").write_bytes(data)
        print(f"faulty-{number}.dump\t{warning}", file=listing)
order = ">"
Path("big-endian.dump").write_bytes(good())
