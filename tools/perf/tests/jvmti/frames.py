#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""frames.py TRACES LEAVES < STACKS: are the stacks those that the JVM itself reported?

TRACES is what Frames.java printed. STACKS are folded, and a frame that ends in ":LINE" has its line
judged too. Fails unless each of the first LEAVES leaves has samples, and 99% of all are exact.
"""
import re
import sys
from collections import Counter
from typing import NamedTuple, Optional

LEAST_SAMPLES = 10


class Frame(NamedTuple):
    method: str
    line: Optional[int]


def parse(text: str) -> Frame:
    """Drops the parameters, and what the JVM and the agent each add to the class of a lambda."""
    line = re.search(r":(\d+)$", text)
    method = re.sub(r"\(.*|:\d+$", "", text)
    return Frame(re.sub(r"\$\$Lambda.*\.", "$$Lambda.", method), int(line[1]) if line else None)


def agree(found: list[Frame], wanted: list[Frame]) -> bool:
    return len(found) == len(wanted) and all(
        ours.method == theirs.method and ours.line in (None, theirs.line)
        for ours, theirs in zip(found, wanted))


def java_part(frames: list[Frame]) -> list[Frame]:
    """The frames from the JVM's call into Java up to the leaf; none if it is in no leaf's work."""
    methods = [frame.method for frame in frames]
    leaves = [i for i, method in enumerate(methods) if method.startswith("Frames.leaf")]
    if not leaves or "Frames.trace" in methods:
        return []
    start = methods.index("call_stub") + 1 if "call_stub" in methods else 0
    return frames[start:leaves[-1] + 1]


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as rows:
        traces = [[parse(text) for text in row.strip().split(";")] for row in rows]
    by_leaf = {trace[-1].method: trace for trace in traces}
    exact: Counter[str] = Counter()
    wrong = 0
    for row in sys.stdin:
        stack, count = row.rsplit(" ", 1)
        frames = java_part([parse(text) for text in stack.split(";")])
        if frames and agree(frames, by_leaf[frames[-1].method]):
            exact[frames[-1].method] += int(count)
        elif frames:
            wrong += int(count)
            print(f"not exact: {row}", end="")
    print(f"{wrong} samples are not exact; these are: {sorted(exact.items())}")
    too_few = any(exact[f"Frames.leaf{i}"] < LEAST_SAMPLES for i in range(int(sys.argv[2])))
    sys.exit(too_few or 99 * wrong > sum(exact.values()))


main()
