#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""judge.py WITNESS chain|line < SCRIPT: do samples resolve to what the JVM told witness.c?

SCRIPT is `perf script --ns --show-mmap-events -F time,ip,dso` of an injected recording, and GNU
addr2line reads the images. Prints how many samples have a position, and the share that agree.
"""
import re
import subprocess
import sys
from collections import defaultdict

PAGE = 12
MMAP = re.compile(r"PERF_RECORD_MMAP2 .*?\[0x(\w+)\(0x(\w+)\) @ (\w+) .*\]: \S+ (.*)")
SAMPLE = re.compile(r"\s*(\d+)\.(\d+):\s+(\w+) \((.*)\)$")


def pages(start, size):
    return range(start >> PAGE, ((start + size) >> PAGE) + 1)


class Witness:
    def __init__(self, path):
        self.methods, self.by_page, live = {}, defaultdict(list), {}
        with open(path, errors="replace") as rows:
            for row in rows:
                kind, *fields = row.split(None, 4)
                if not row.endswith("\n"):
                    break
                if kind == "M":
                    self.methods[fields[0]] = fields[1:]
                elif kind == "L":
                    start, size = int(fields[1], 16), int(fields[2])
                    code = dict(born=int(fields[0]), died=1 << 63, start=start, end=start + size,
                                pcs="".join(fields[3:]))
                    live[start] = code
                    for page in pages(start, size):
                        self.by_page[page].append(code)
                elif int(fields[1], 16) in live:
                    live.pop(int(fields[1], 16))["died"] = int(fields[0])

    def frame(self, text):
        method, bci = text.split(":")
        signature, name, *table = self.methods[method]
        rows = [tuple(map(int, row.split(":"))) for row in "".join(table).split()]
        before = [row for row in rows if row[0] <= max(int(bci), 0)]
        line = max(before, key=lambda row: row[0])[1] if before else 0
        return re.split(r"\.|\$\$Lambda", signature[1:-1])[0].replace("/", "."), name, line

    def chain(self, time, ip):
        for code in reversed(self.by_page[ip >> PAGE]):
            if code["start"] <= ip < code["end"] and code["born"] <= time < code["died"]:
                for entry in code["pcs"].split():
                    pc, stack = entry.split("=")
                    if int(pc, 16) >= ip:
                        return [self.frame(frame) for frame in stack.split(",")]
                break
        return None


def read_samples(script, witness):
    """Gives {image: [(offset, the JVM's chain)]}."""
    mappings, samples = defaultdict(list), defaultdict(list)
    for row in script:
        if match := MMAP.search(row):
            start, size, offset = (int(number, 16) for number in match.groups()[:3])
            for page in pages(start, size):
                mappings[page].append((start, size, offset))
        elif match := SAMPLE.match(row):
            ip = int(match[3], 16)
            if chain := witness.chain(int(match[1] + match[2]), ip):
                offsets = (offset + ip - start for start, size, offset
                           in reversed(mappings[ip >> PAGE]) if start <= ip < start + size)
                samples[match[4]].append((next(offsets, 0), chain))
    return samples


def resolve(image, offsets):
    """Gives each offset's frames as (function, line), innermost first."""
    text = subprocess.run(["addr2line", "-aife", image], text=True, capture_output=True,
                          input="".join(f"{offset:x}\n" for offset in offsets)).stdout
    answers = [answer.splitlines() for answer in re.split(r"(?m)^0x\w+\n", text)[1:]]
    return [[(name, int(re.search(r":(\d*)[^:]*$", place)[1] or 0))
             for name, place in zip(rows[::2], rows[1::2])]
            for rows in answers] or [[]] * len(offsets)


def same_chain(found, wanted):
    return len(found) == len(wanted) and all(
        function.startswith(owner) and f".{name}(" in function and line == wanted_line
        for (function, line), (owner, name, wanted_line) in zip(found, wanted))


def same_line(found, wanted):
    """Generated code has no lines, and takes its caller's."""
    return bool(found) and found[0][1] == next((line for _, _, line in wanted if line), 0)


def main():
    agrees = {"chain": same_chain, "line": same_line}[sys.argv[2]]
    total = wrong = 0
    for image, samples in read_samples(sys.stdin, Witness(sys.argv[1])).items():
        for (offset, wanted), found in zip(samples, resolve(image, [s[0] for s in samples])):
            total += 1
            if not agrees(found, wanted):
                wrong += 1
                if wrong <= 10:
                    print(f"{image}+{offset:#x}: {found}, not {wanted}", file=sys.stderr)
    print(total, f"{100 - 100 * wrong / max(total, 1):.2f}")


main()
