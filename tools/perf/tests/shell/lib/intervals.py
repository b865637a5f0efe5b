#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Reads the folder of a record --loop without perf-jit's help.

intervals.py stacks FOLDER   a line for each stack: file number, labels, frames and samples
intervals.py phases FOLDER   judges a run of workloads/jit/loop, and prints its figures
Both fail if a file is damaged or an interval is missing.
"""

import gzip
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

# A thread that is preempted ends its phase late.
SLACK = 1_000_000_000


class Stack(NamedTuple):
    labels: dict[str, str]
    frames: list[str]
    samples: int


class Interval(NamedTuple):
    began: int
    ended: int
    stacks: list[Stack]


def number(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
        if data[at - 1] < 0x80:
            return value, at


def numbers(data: bytes) -> list[int]:
    at, found = 0, []
    while at < len(data):
        value, at = number(data, at)
        found.append(value)
    return found


def fields(data: bytes) -> dict[int, list[Any]]:
    found: dict[int, list[Any]] = defaultdict(list)
    at = 0
    while at < len(data):
        key, at = number(data, at)
        value, at = number(data, at)
        found[key >> 3].append(data[at:at + value] if key & 7 else value)
        at += value if key & 7 else 0
    return found


def read(path: Path) -> Interval:
    profile = fields(gzip.decompress(path.read_bytes()))
    texts = [text.decode() for text in profile[6]]
    names = {it[1][0]: texts[it[2][0]] for it in map(fields, profile[5])}
    places = {it[1][0]: [names[fields(line)[1][0]] for line in it[4]]
              for it in map(fields, profile[4])}
    stacks = [Stack({texts[it[1][0]]: texts[it[2][0]] for it in map(fields, sample[3]) if it[2]},
                    [name for place in numbers(sample[1][0]) for name in places[place]][::-1],
                    numbers(sample[2][0])[0])
              for sample in map(fields, profile[2])]
    return Interval(profile[9][0], profile[9][0] + profile[10][0], stacks)


def read_folder(folder: str) -> list[Interval]:
    intervals = [read(path) for path in sorted(Path(folder).glob("perf-jit-*.pb.gz"))]
    for one, other in zip(intervals, intervals[1:]):
        if one.ended != other.began:
            sys.exit(f"one interval ends at {one.ended}, and the next begins at {other.began}")
    return intervals


def judge_phases(intervals: list[Interval]) -> bool:
    is_good = True
    for process, name in (("java", "java"), ("node", "node.*|MainThread")):
        named = unnamed = wrong = 0
        for interval in intervals:
            for stack in interval.stacks:
                if not re.fullmatch(name, stack.labels["process"]):
                    continue
                tenths = [int(it) for it in re.findall(r"phase(\d{11})", " ".join(stack.frames))]
                named += stack.samples * (stack.labels["activity"] == "own" or bool(tenths))
                unnamed += stack.samples * bool(re.search(r"^\[(unknown|JIT|anon)| \[or ",
                                                          stack.frames[-1]))
                wrong += stack.samples * any(
                    not interval.began - SLACK < tenth * 100_000_000 < interval.ended + SLACK
                    for tenth in tenths)
        print(f"{process}: {named} samples named, {unnamed} not, {wrong} wrongly,",
              f"in {len(intervals)} intervals")
        is_good &= named >= 50 and unnamed <= max(named / 99, 2) and not wrong
    return is_good


def main() -> None:
    intervals = read_folder(sys.argv[2])
    if sys.argv[1] == "phases":
        sys.exit(not judge_phases(intervals))
    for index, interval in enumerate(intervals):
        for stack in interval.stacks:
            labels = ",".join(f"{key}={value}" for key, value in sorted(stack.labels.items()))
            print(f"#{index} ,{labels}, {';'.join(stack.frames)} {stack.samples}")


if __name__ == "__main__":
    main()
