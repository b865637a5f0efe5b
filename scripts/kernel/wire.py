#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Put our code into a copy of a kernel tree's perf. The tree itself is only read."""

import argparse
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Callable

import messages
from fixes import FIXES
from steps import HOOK, Series
from tree import Needless, Step, Tree, Unfit, kernel_version


def take_steps(tree: Tree, version: str, without: list[str],
               after_each: Callable[[Step], None]) -> list[str]:
    """Returns a line for each step that was left out, with the reason."""
    left_out = []
    for step in Series(version).steps(tree):
        edits = tree.edits
        try:
            if step.name in without:
                raise Needless("WITHOUT names it")
            step.apply(tree)
            if tree.edits == edits:
                raise Unfit("nothing changed")
        except Needless as reason:
            left_out.append(f'"{step.subject}": {reason}.')
            continue
        except Unfit as problem:
            way_out = f". To do without this fix, set WITHOUT={step.name}" * (step in FIXES)
            raise Unfit(f'in "{step.subject}": {problem}{way_out}') from None
        after_each(step)
    return left_out


def stage(tree: Tree, kernel: Path, out: Path) -> None:
    """Updates `out`. Files that are the same keep their times, so make rebuilds little."""
    version = f'#define PERF_VERSION "{kernel_version(kernel)}"\n'
    (tree.root / "PERF-VERSION-FILE").write_text(version)
    subprocess.run(["rsync", "-rlp", "--checksum", "--delete", f"{tree.root}/", out], check=True)


def identity(kernel: Path) -> dict[str, str]:
    """The patches are by, and signed off by, whoever git takes the user for in that tree."""
    result: dict[str, str] = {}
    for key in "name", "email":
        found = os.environ.get(f"GIT_AUTHOR_{key.upper()}") or subprocess.run(
            ["git", "config", f"user.{key}"], cwd=kernel, check=False, capture_output=True,
            text=True).stdout.strip()
        if not found:
            sys.exit(f"The patches need an author: run `git config --global user.{key} ...`")
        result |= {f"GIT_{role}_{key.upper()}": found for role in ("AUTHOR", "COMMITTER")}
    return result


def finish_cover(out: Path, kernel: Path, left_out: list[str]) -> None:
    """It gets another suffix than the patches, because `git am` stops at a mail without a diff."""
    blurb = messages.COVER + f"\nThe series was made for Linux {kernel_version(kernel)}."
    if left_out:
        blurb += " It leaves out:\n\n" + "\n".join(
            textwrap.fill(line, 72, initial_indent="- ", subsequent_indent="  ")
            for line in left_out)
    draft = out / "0000-cover-letter.patch"
    letter = draft.read_text().replace("*** SUBJECT HERE ***", messages.COVER_SUBJECT)
    draft.with_suffix(".txt").write_text(letter.replace("*** BLURB HERE ***", blurb))
    draft.unlink()


def write_patches(tree: Tree, version: str, without: list[str], kernel: Path, out: Path) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= identity(kernel) | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*words: str) -> None:
        subprocess.run(["git", "-c", "gc.auto=0", "-c", "core.compression=0", *words],
                       cwd=tree.root, env=env, check=True)

    def commit(message: str) -> None:
        git("add", "--all", "--force")
        git("commit", "--quiet", "--signoff", "--message", message)

    git("init", "--quiet", "--initial-branch=main")
    commit("The tree as it is")
    git("tag", "base")
    left_out = take_steps(tree, version, without, lambda step: commit(step.message))
    for old in out.glob("[0-9][0-9][0-9][0-9]-*.patch"):
        old.unlink()
    git("format-patch", "--quiet", "--no-signature", "--cover-letter", "-o", str(out), "base")
    finish_cover(out, kernel, left_out)
    print(*sorted(out.glob("[0-9][0-9][0-9][0-9]-*")), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["stage", "stage-stock", "patches"])
    parser.add_argument("kernel", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--version", default="")
    parser.add_argument("--without", nargs="*", default=[], choices=[fix.name for fix in FIXES],
                        help="fixes of perf's own faults to leave out")
    args = parser.parse_args()
    kernel, out = args.kernel.resolve(), args.out.resolve()

    out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
            tree = Tree(kernel, Path(scratch))
            patched = tree.has(HOOK[0])
            if args.action == "patches":
                if patched:
                    raise Unfit("it has the series already; check out the commit before that")
                write_patches(tree, args.version, args.without, kernel, out)
                return
            if patched:
                print(f"{args.kernel} has the series already, and is built as it is", file=sys.stderr)
            elif args.action == "stage":
                take_steps(tree, args.version, args.without, lambda _: None)
            stage(tree, kernel, out)
    except (Unfit, OSError, subprocess.CalledProcessError) as problem:
        sys.exit(f"cannot use {args.kernel}: {problem}")


if __name__ == "__main__":
    main()
