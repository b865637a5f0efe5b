# SPDX-License-Identifier: GPL-2.0
"""Checks of a run's output, as an unmodified perf shows it. Each raises Failed if it is wrong."""

import json
import re
import struct
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from bench import Bench, Failed
from workloads import Workload

SAMPLE = re.compile(r"^ *(\d+)\.(\d{9}): +([0-9a-f]+) (.*)$", re.MULTILINE)
REPORT_ROW = re.compile(r"^ +[\d.]+% +(\d+) +\[\.\] (\S+)", re.MULTILINE)
CODE_LOAD, LOAD_NAME_OFFSET = 0, 56


class Load(NamedTuple):
    start: int
    end: int
    time: int
    name: str


def script(bench: Bench, recording: Path, fields: str, *options: str) -> Path:
    bench.run([bench.judge, "script", "-i", recording, "--ns", "--no-demangle", "--no-inline",
               "-F", fields, *options])
    return bench.log


def telling_words(text: str) -> list[str]:
    """Times, made-up names and FILE:LINE, but no addresses. A pattern is several times slower."""
    return [word for word in text.replace(": ", " ").split() if "_" in word or "." in word]


def compare_words(shown: Path, answers: Path) -> None:
    with shown.open() as text, answers.open() as right:
        while lines := text.readlines(1 << 22):
            words = "\n".join([*telling_words("".join(lines)), ""])
            expected = right.read(len(words))
            if words != expected:
                got, wanted = next(pair for pair in zip_longest(words.split(), expected.split())
                                   if pair[0] != pair[1])
                raise Failed(f"perf shows {got!r} where {answers} has {wanted!r}")
        if right.read(1):
            raise Failed(f"perf shows less than {answers} has")


def check_synthetic(bench: Bench, workload: Workload, stack_dumps: bool) -> None:
    """Every sample's names, and the last samples' lines and unwound stacks."""
    names, lines = workload.folder / "names.txt", workload.folder / "lines.txt"
    hide_stacks = ["-G"] if stack_dumps else []
    compare_words(script(bench, bench.output, "time,ip,sym", *hide_stacks), names)
    since = lines.read_text().split()[0]
    compare_words(script(bench, bench.output, "time,ip,sym,srcline", "--time", f"{since},"), lines)


def check_report(bench: Bench, workload: Workload, named: bool) -> None:
    """The report in the log counts every sample and, if `named`, each under its function."""
    right = Counter((workload.folder / "names.txt").read_text().split()[1::2])
    shown: Counter[str] = Counter()
    for count, name in REPORT_ROW.findall(bench.log.read_text()):
        shown[name] += int(count)
    if shown.total() != right.total() or (named and shown != right):
        raise Failed(f"perf report's counts are not those of {workload.folder}/names.txt")


def read_loads(workload: Workload) -> Iterator[Load]:
    for path in workload.dumps:
        dump = path.read_bytes()
        (at,) = struct.unpack_from("I", dump, 8)
        while at + LOAD_NAME_OFFSET < len(dump):
            kind, size, time, start, length = struct.unpack_from("IIQ16xQQ", dump, at)
            if not size:
                break
            if kind == CODE_LOAD:
                name = dump[at + LOAD_NAME_OFFSET:dump.index(0, at + LOAD_NAME_OFFSET)]
                yield Load(start, start + length, time, name.decode(errors="replace").strip())
            at += size


def read_samples(bench: Bench, recording: Path) -> dict[tuple[int, int], str]:
    """The names that perf shows, by time and address."""
    text = script(bench, recording, "time,ip,sym").read_text(errors="replace")
    return {(int(seconds + fraction), int(address, 16)): name.strip()
            for seconds, fraction, address, name in SAMPLE.findall(text)}


class RealAnswers:
    """The names of a real recording's samples, where its dump leaves no doubt.

    That is in code that was announced before the sample, and that no other code ever overlaps.
    """

    def __init__(self, bench: Bench, workload: Workload) -> None:
        loads = sorted(read_loads(workload))
        alone, reach = [], 0
        for load, following in zip_longest(loads, loads[1:]):
            if load.start >= reach and (not following or load.end <= following.start):
                alone.append(load)
            reach = max(reach, load.end)
        bench.clear()
        self.bench, self.functions = bench, len(loads)
        self.samples = read_samples(bench, workload.recording).keys()
        self.names: dict[tuple[int, int], str] = {}
        for time, address in self.samples:
            at = bisect_right(alone, address, key=lambda load: load.start)
            if at and address < alone[at - 1].end and alone[at - 1].time < time:
                self.names[time, address] = alone[at - 1].name
        if len(self.names) < 100:
            raise Failed(f"{workload.recording} has only {len(self.names)} samples in JIT code")

    def check(self, share_forgiven: float = 0) -> None:
        shown = read_samples(self.bench, self.bench.output)
        if shown.keys() != self.samples:
            raise Failed("the output's samples are not the input's")
        wrong = [(shown[key], name) for key, name in self.names.items() if shown[key] != name]
        if len(wrong) > share_forgiven * len(self.names):
            raise Failed(f"{len(wrong)} of {len(self.names)} samples have a wrong name, such as "
                         f"{wrong[0][0]!r} for {wrong[0][1]!r}")

    def check_profile(self, path: Path) -> None:
        """samply rewords names, so this only looks for the hottest function's longest word."""
        [(hottest, _)] = Counter(self.names.values()).most_common(1)
        word = max(re.findall(r"\w+", hottest), key=len)
        text = path.read_text()
        count = sum(thread["samples"]["length"] for thread in json.loads(text)["threads"])
        if count < len(self.names) or word not in text:
            raise Failed(f"samply's profile lacks samples, or {hottest}")
