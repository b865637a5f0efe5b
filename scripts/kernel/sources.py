# SPDX-License-Identifier: GPL-2.0
"""Our own files: which of them go into perf, in what order, and where a patch ends.

All of it follows from the folders and the #include lines, so a new file needs no entry here. Paths
are relative to tools/perf.
"""

import functools
import os
import re
from pathlib import Path
from typing import Iterable

OURS = Path(__file__).resolve().parents[2] / "tools/perf"

# The most lines of whole files in a patch. Its message and its small edits come on top.
PATCH_LINES = 1850


def ours(*patterns: str) -> list[str]:
    return sorted({str(path.relative_to(OURS))
                   for pattern in patterns for path in OURS.glob(pattern) if path.is_file()})


@functools.cache
def text(path: str) -> str:
    return (OURS / path).read_text()


def is_compiled(path: str) -> bool:
    return path.endswith((".c", ".S"))


def lacking(path: str) -> str:
    """X-no-LIBRARY.c takes the place of X.c in a perf without that library. Returns its name."""
    stand_in = re.search(r"-no-(\w+)\.c$", path)
    return stand_in[1] if stand_in else ""


def embedded(path: str) -> list[str]:
    """The files that the assembler puts into the object of `path`: the others of its folder."""
    if ".incbin" not in text(path):
        return []
    return [name for name in ours(f"{os.path.dirname(path)}/*")
            if not name.endswith((".c", ".h", ".S"))]


def needs(path: str) -> list[str]:
    """Our files that must be there to compile `path`, apart from those that they need in turn."""
    if not path.endswith((".c", ".h", ".S")):
        return []
    names = re.findall(r'^\s*#\s*include\s*"([^"]+)"', text(path), re.M)
    found = [os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names]
    return [name for name in found if (OURS / name).is_file()] + embedded(path)


def module_of(path: str) -> str:
    """A header, its source and the source's stand-in share this name."""
    return re.sub(r"(-no-\w+)?\.\w+$", "", path)


def purpose(path: str) -> str:
    """The first sentence of the comment that opens a file, if there is one."""
    comment = re.match(r"[^\n]*SPDX[^\n]*\n+/\*(.*?)\*/", text(path), re.S)
    words = re.sub(r"\s*\n\s*\*?\s*", " ", comment[1]).strip() if comment else ""
    return re.split(r"(?<=\.) ", words)[0]


def split_evenly(groups: list[list[str]], sizes: list[int]) -> list[list[str]]:
    """Joins neighbouring groups into the fewest runs that fit a patch, all of a similar size."""
    def runs_of(limit: int) -> list[list[str]]:
        runs: list[list[str]] = []
        room = 0
        for group, size in zip(groups, sizes):
            if not runs or size > room:
                runs.append([])
                room = limit
            runs[-1] += group
            room -= size
        return runs

    fewest = len(runs_of(PATCH_LINES))
    return next(runs for runs in map(runs_of, range(50, PATCH_LINES + 1, 50))
                if len(runs) == fewest)


class Dealer:
    """Hands out each file once, and never before the files that it needs."""

    def __init__(self) -> None:
        self.dealt: set[str] = set()

    def take(self, paths: Iterable[str]) -> list[str]:
        """Those of `paths` and of all that they need which have not been handed out yet."""
        taken = []
        for path in paths:
            if path not in self.dealt:
                self.dealt.add(path)
                taken += self.take(needs(path)) + [path]
        return taken

    def patches(self, paths: list[str]) -> list[list[str]]:
        """Deals `paths` into patches. A module stays whole, and follows those that it uses."""
        waiting: dict[str, list[str]] = {}
        for path in paths:
            waiting.setdefault(module_of(path), []).append(path)
        groups: list[list[str]] = []

        def visit(module: str) -> None:
            members = waiting.pop(module, [])
            for member in members:
                for needed in needs(member):
                    visit(module_of(needed))
            if taken := self.take(members):
                groups.append(taken)

        while waiting:
            visit(next(iter(waiting)))
        # A new file costs six lines of diff besides its own.
        return split_evenly(groups, [sum(text(path).count("\n") + 6 for path in group)
                                     for group in groups])
