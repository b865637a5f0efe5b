#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""agree.py SCRIPT FOLDED PERCENT: our stacks are perf's, for that share of those it has whole.

SCRIPT is from `perf script -F comm,ip,sym,symoff,dso --no-inline`, and FOLDED from `flamegraph
--folded --no-inline`. With --unwound, a stack is whole if it reaches the start of its thread and
skips no frame; perf may skip some in a tenth of them.
"""
import re
import sys
from collections import Counter

FRAME = re.compile(r"\s+([0-9a-f]+) (.*?)(\+0x[0-9a-f]+)? \(([^()]*(?:\(deleted\))?)\)$")
ROOTS = re.compile(r"_start|_dl_start_user|_*(GI_+)?clone3?|\[libc\.so\.6\]")
# Where libc is mapped twice, perf gets no further than these.
LIBC_ROOTS = {"__libc_start_call_main", "start_thread"}
# Marks a caller whose address is the first byte of a function. That is no return into it, but the
# end of a call before it, or a pointer to it that a walk by frame pointers has come upon.
AT_START = "\0"
# What the manual says of tiers and serial numbers.
SPELLINGS = [
    (r"^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):(?:o?[~^+*]'?)? ",
     "(anonymous) "),
    (r"^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):(?:o?[~^+*]'?)?", ""),
    (r"^(.*::.*\))\[\w+\]$", r"\1"),
    (r"^((?:julia|jfptr|japi1|japi3)_.*)_\d+$", r"\1"),
    (r"^TRACE-\d+\$(.+)\$\d+$", r"\1"),
    (r"^JIT\$(.)", r"\1"),
]


def spell(symbol, file):
    is_jit = re.search(r"/jit(ted)?-\d+-\d+\.so$|/perf-\d+\.map$|^//anon|^/memfd:|^\[jit", file)
    if symbol != "[unknown]":
        for pattern, result in SPELLINGS if is_jit else []:
            symbol = re.sub(pattern, result, symbol)
        return symbol.replace(";", ":")
    if is_jit or file == "[unknown]":
        return "[unknown]"
    return file if file.startswith("[") else f"[{file.rsplit('/', 1)[-1]}]"


def trim(stack):
    root = next((i for i, name in enumerate(stack) if name in LIBC_ROOTS), 1)
    # perf shows each turn of a frame pointer that points to itself.
    while stack[root:root + 2] == ("[unknown]", "[unknown]"):
        root += 1
    return stack[:1] + stack[root:]


def perf_stacks(path, unwound):
    with open(path, errors="replace") as file:
        samples = file.read().strip("\n").split("\n\n")
    for sample in samples:
        thread, *lines = sample.split("\n")
        found = [FRAME.match(line) for line in lines]
        real = [one for one in found if one and one[1] != "f" * 16]
        frames = [spell(one[2], one[4]) for one in real]
        if frames and (not unwound or ROOTS.fullmatch(frames[-1]) or LIBC_ROOTS & set(frames)):
            marked = [AT_START + name if index and one[3] == "+0x0" and name not in LIBC_ROOTS else name
                      for index, (one, name) in enumerate(zip(real, frames))]
            yield trim((thread.strip(), *reversed(marked)))


def is_same(a, b):
    """perf has no name for an interpreted Java method, nor for some threads of a JVM.
    It often gives a PLT entry no name, or a neighbour's."""
    return (a in (b, "java") or a.startswith(AT_START) or
            (a.endswith("@plt") and b.endswith("@plt")) or
            (a == "Interpreter" and "(" in b))


def knows_more(theirs, ours):
    return len(theirs) == len(ours) and all(map(is_same, theirs, ours))


def has_skipped(theirs, ours):
    """Where perf finds no rules it follows the frame pointer, past callers that keep none."""
    rest = iter(ours)
    return is_same(theirs[-1], ours[-1]) and all(any(is_same(a, b) for b in rest) for a in theirs)


def pair_off(theirs, ours, fits):
    """Takes the stacks that fit each other out of both, and counts them."""
    paired = 0
    for stack in sorted(theirs, key=lambda one: one.count("Interpreter")):
        for other in [one for one in ours if is_same(stack[-1], one[-1])]:
            count = min(theirs[stack], ours[other]) if fits(stack, other) else 0
            theirs[stack] -= count
            ours[other] -= count
            paired += count
    theirs += Counter()
    ours += Counter()
    return paired


def main():
    script, folded, percent = [word for word in sys.argv[1:] if word != "--unwound"]
    theirs = Counter(perf_stacks(script, "--unwound" in sys.argv))
    names = {name.lstrip(AT_START) for stack in theirs for name in stack}

    def short(name):
        """We tell namesakes apart, and know more of a thread's name."""
        if name in names:
            return name
        starts = [name[:cut.start()] for cut in re.finditer(r"[ (]", name)] + [name[:15].strip()]
        return max((start for start in starts if start in names), key=len, default=name)

    ours = Counter()
    with open(folded, errors="replace") as file:
        for line in file:
            stack, count = line.rsplit(" ", 1)
            ours[trim(tuple(map(short, stack.split(";"))))] += int(count)
    total, others = sum(theirs.values()), theirs - ours
    spare = ours - theirs
    pair_off(others, spare, knows_more)
    skipped = pair_off(others, spare, has_skipped) if "--unwound" in sys.argv else 0
    total -= skipped
    agreed = total - sum(others.values())
    print(f"{agreed} of {total} agree; perf skipped frames in {skipped} more; "
          f"we have {sum(ours.values())} samples")
    for stack, count in others.most_common(5):
        near = max(spare, key=lambda one: len(set(one) & set(stack)) - len(one) / 1000,
                   default=())
        print(f"{count} only in perf: {[name for name in stack if name not in near]}",
              f"we have: {[name for name in near if name not in stack]}", stack[-3:], sep="\n    ")
    return total < 30 or 10 * skipped > total or 100 * agreed < float(percent) * total


sys.exit(main())
