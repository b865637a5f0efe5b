# SPDX-License-Identifier: GPL-2.0
"""Steps that bring in our files, a patch's worth at a time, and the Build files that list them."""

import functools
import os
import re
import textwrap
from typing import Callable

from sources import OURS, embedded, is_compiled, lacking, module_of, purpose, text
from tree import Step, Tree

WIDTH = 72


def copy(tree: Tree, paths: list[str]) -> None:
    for path in paths:
        tree.create(path, text(path), 0o755 if os.access(OURS / path, os.X_OK) else 0o644)


def contents(paths: list[str]) -> str:
    """A list of the modules among `paths`, each with what its header or source says of it."""
    purposes: dict[str, str] = {}
    for path in sorted(paths, key=lambda path: not path.endswith(".h")):
        if path.endswith((".c", ".h")) and purpose(path):
            purposes.setdefault(module_of(path).removeprefix("util/jit/"), purpose(path))
    return "\n".join(textwrap.fill(f"{name}: {words}", WIDTH, initial_indent="  ",
                                   subsequent_indent="    ", break_on_hyphens=False)
                     for name, words in sorted(purposes.items()))


def in_parts(area: str, about: tuple[str, str], parts: list[list[str]],
             apply: Callable[[Tree, list[str]], None], listed: bool = True) -> list[Step]:
    """A step for each of `parts`. `about` is their subject, and the reason for all of them."""
    steps = []
    for number, paths in enumerate(parts, 1):
        subject = f"perf {area}: {about[0]}"
        if len(parts) > 1:
            subject += f", part {number} of {len(parts)}"
        paragraphs = [subject, textwrap.fill(" ".join(about[1].split()), WIDTH,
                                             break_on_hyphens=False)]
        if listed and contents(paths):
            paragraphs += ["This patch holds:", contents(paths)]
        steps.append(Step(subject, "\n\n".join(paragraphs), functools.partial(apply, paths=paths)))
    return steps


def scaffold(folder: str, library: str) -> str:
    """Lines for Makefile.perf that compile the objects of `folder` as `library` would."""
    goal = "compile-" + folder.replace("/", "-")
    return (f"# Until {folder} is whole it is compiled, but not linked.\n"
            f"all: {goal}\n"
            f"{goal}: prepare FORCE\n"
            f"\t$(Q)$(MAKE) -f $(srctree)/tools/build/Makefile.build dir={folder} obj={library}\n\n")


class Folder:
    """A folder of ours with one Build file, which grows over several patches.

    The objects of a part may refer to those of a later one, so they cannot be linked at once.
    """

    def __init__(self, path: str, switch: str, version: str) -> None:
        self.path, self.switch, self.version = path, switch, version

    def library(self, tree: Tree) -> str:
        """The name by which perf's Build files collect these objects."""
        if self.path.startswith("tests/") and tree.matches("tests/Build", "^perf-test-y "):
            return "perf-test"
        return "perf"

    def begin(self, tree: Tree) -> None:
        tree.create(f"{self.path}/Build", (
            "# SPDX-License-Identifier: GPL-2.0\n\n"
            f'CFLAGS_$(obj) += -std=gnu11 -Wa,-I../.. -DJIT_VERSION="BUILD_STR({self.version})"\n'
            "CFLAGS_REMOVE_$(obj) += -Wbad-function-cast -Wwrite-strings\n\n"
            "# Only these use perf's headers, which would hide some of the C library's.\n"
            "uses-perf = $(filter perf-%,$(basetarget))$(findstring -no-,$(basetarget))\n"
            "CFLAGS_REMOVE_$(obj) += $(if $(uses-perf),,-I$(srctree)/tools/%)\n"))
        tree.prepend("Makefile.perf", r"^ifndef NO_JVMTI\nLIBJVMTI_IN :=",
                     scaffold(self.path, self.library(tree)))

    def add(self, tree: Tree, paths: list[str]) -> None:
        if not tree.has(f"{self.path}/Build"):
            self.begin(tree)
        copy(tree, paths)
        lines = [self.entry(tree, path, paths) for path in sorted(paths)
                 if is_compiled(path) and not lacking(path)]
        tree.write(f"{self.path}/Build", tree.read(f"{self.path}/Build") + "\n" * bool(lines) +
                   "".join(lines))

    def entry(self, tree: Tree, path: str, paths: list[str]) -> str:
        name = os.path.relpath(os.path.splitext(path)[0], self.path)
        start = f"{self.library(tree)}-$({self.switch}) += {name}"
        for other in paths:
            if (library := lacking(other)) and module_of(other) == module_of(path):
                return (f"ifdef CONFIG_{library.upper()}\n{start}.o\n"
                        f"else\n{start}-no-{library}.o\nendif\n")
        if embedded(path):
            return f"{start}.o\n$(OUTPUT){self.path}/{name}.o: {' '.join(embedded(path))}\n"
        return f"{start}.o\n"

    def end_scaffold(self, tree: Tree) -> None:
        tree.replace("Makefile.perf", re.escape(scaffold(self.path, self.library(tree))), "")
