# SPDX-License-Identifier: GPL-2.0
"""A private copy of the parts of a kernel tree that perf needs, and careful edits to it."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Iterable

BUILD_PRODUCTS = re.compile(r"\.(o|a|cmd|d|pyc)$|/(FEATURE-DUMP|\.config-detected)$")


class Unfit(Exception):
    """The kernel tree is not one that we can work with."""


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
        names = b"\0".join(os.fsencode(name) for name in perf_files(kernel))
        subprocess.run(["rsync", "-lp", "--chmod=u+w", "--from0", "--files-from=-",
                        f"{kernel}/", root], input=names, check=True)

    def has(self, path: str) -> bool:
        return (self.perf / path).exists()

    def read(self, path: str) -> str:
        if not self.has(path):
            raise Unfit(f"it has no tools/perf/{path}")
        return (self.perf / path).read_text()

    def write(self, path: str, text: str) -> None:
        (self.perf / path).write_text(text)

    def remove(self, folder: str) -> None:
        if self.has(folder):
            shutil.rmtree(self.perf / folder)

    def add(self, source: Path, paths: Iterable[str]) -> None:
        for path in paths:
            (self.perf / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / path, self.perf / path)

    def replace(self, path: str, anchor: str, replacement: str) -> None:
        """Replaces the one match of the expression `anchor`; `\\g<0>` keeps it."""
        text, count = re.subn(anchor, replacement, self.read(path), flags=re.M)
        if count != 1:
            raise Unfit(f"tools/perf/{path} has {count} places like /{anchor}/, not one")
        self.write(path, text)

    def append(self, path: str, anchor: str, lines: str) -> None:
        """Adds lines after the one line that matches `anchor`."""
        self.replace(path, rf"^.*{anchor}.*\n", r"\g<0>" + lines)

    def prepend(self, path: str, anchor: str, lines: str) -> None:
        self.replace(path, rf"^.*{anchor}.*\n", lines + r"\g<0>")
