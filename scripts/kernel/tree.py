# SPDX-License-Identifier: GPL-2.0
"""A private copy of the parts of a kernel tree that perf needs, and careful edits to it."""

import inspect
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable

BUILD_PRODUCTS = re.compile(r"\.(o|a|cmd|d|pyc)$|/(FEATURE-DUMP|\.config-detected)$")


class Unfit(Exception):
    """The kernel tree is not one that we can work with."""


class Needless(Exception):
    """A step has found proof that the tree does without it. The text says which."""


def perf_files(kernel: Path) -> list[str]:
    """The files named by perf's MANIFEST, without the leftovers of a build."""
    manifest = kernel / "tools/perf/MANIFEST"
    if not manifest.is_file():
        raise Unfit("it has no tools/perf/MANIFEST, so it is not a kernel tree")
    roots = [os.path.relpath(path, kernel)
             for pattern in manifest.read_text().split()
             for path in kernel.glob(pattern)]
    if (kernel / ".git").exists():
        command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *roots]
    else:
        command = ["find", *roots, "!", "-type", "d", "-print0"]
    names = os.fsdecode(subprocess.check_output(command, cwd=kernel)).split("\0")
    return [name for name in names
            if name and not BUILD_PRODUCTS.search(name) and os.path.lexists(kernel / name)]


def kernel_version(kernel: Path) -> str:
    makefile = kernel / "Makefile"
    text = makefile.read_text() if makefile.is_file() else ""
    field = dict(re.findall(r"^(VERSION|PATCHLEVEL|SUBLEVEL|EXTRAVERSION) = ?(.*)$", text, re.M))
    if len(field) < 4:
        return "unknown"
    return "{VERSION}.{PATCHLEVEL}.{SUBLEVEL}{EXTRAVERSION}".format(**field)


class Tree:
    """Paths given to the methods are relative to tools/perf."""

    def __init__(self, kernel: Path, root: Path) -> None:
        self.root = root
        self.perf = root / "tools/perf"
        self.edits = 0
        names = b"\0".join(os.fsencode(name) for name in perf_files(kernel))
        subprocess.run(["rsync", "-lp", "--chmod=u+w", "--from0", "--files-from=-",
                        f"{kernel}/", root], input=names, check=True)

    def has(self, path: str) -> bool:
        return (self.perf / path).exists()

    def read(self, path: str) -> str:
        if not self.has(path):
            raise Unfit(f"it has no tools/perf/{path}")
        return (self.perf / path).read_text()

    def matches(self, path: str, pattern: str) -> bool:
        return self.has(path) and bool(re.search(pattern, self.read(path), re.M))

    def function(self, path: str, name: str) -> str:
        """The text of a C function, from the line with its name to its closing brace."""
        found = re.search(rf"^\w.*\b{name}\([^;]*?^\{{\n(?s:.*?)^\}}\n", self.read(path), re.M)
        if not found:
            raise Unfit(f"tools/perf/{path} does not define {name}()")
        return found[0]

    def write(self, path: str, text: str) -> None:
        self.edits += not self.has(path) or self.read(path) != text
        (self.perf / path).write_text(text)

    def create(self, path: str, text: str, mode: int = 0o644) -> None:
        if self.has(path):
            raise Unfit(f"it has a tools/perf/{path} of its own")
        (self.perf / path).parent.mkdir(parents=True, exist_ok=True)
        self.write(path, text)
        (self.perf / path).chmod(mode)

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            (self.perf / path).unlink()
            self.edits += 1

    def rename(self, path: str, new_path: str) -> None:
        self.create(new_path, self.read(path))
        self.remove([path])

    def replace(self, path: str, anchor: str, replacement: str) -> None:
        """Replaces the one match of the expression `anchor`; `\\g<0>` keeps it."""
        text, count = re.subn(anchor, replacement, self.read(path), flags=re.M)
        if count != 1:
            raise Unfit(f"tools/perf/{path} has {count} places like /{anchor}/, not one")
        self.write(path, text)

    def append(self, path: str, anchor: str, lines: str) -> None:
        """Adds lines, as they are, after the one line that matches `anchor`."""
        self.replace(path, rf"^.*{anchor}.*\n", r"\g<0>" + lines.replace("\\", "\\\\"))

    def prepend(self, path: str, anchor: str, lines: str) -> None:
        self.replace(path, rf"^.*{anchor}.*\n", lines.replace("\\", "\\\\") + r"\g<0>")


@dataclass
class Step:
    """One patch. Its function either changes the tree, or raises Needless or Unfit."""

    name: str
    message: str
    apply: Callable[[Tree], None]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def step_of(function: Callable[[Tree], None]) -> Step:
    """A function as a step, whose message is the function's description."""
    return Step(function.__name__, inspect.getdoc(function) or "", function)
