#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Put our code into a copy of a kernel tree's perf. The tree itself is only read."""

import argparse
import inspect
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from steps import STEPS, Sources
from tree import Tree, Unfit, kernel_version


def stage(tree: Tree, kernel: Path, out: Path) -> None:
    """Updates `out`. Files that are the same keep their times, so make rebuilds little."""
    version = f'#define PERF_VERSION "{kernel_version(kernel)}"\n'
    (tree.root / "PERF-VERSION-FILE").write_text(version)
    subprocess.run(["rsync", "-rlp", "--checksum", "--delete", f"{tree.root}/", out], check=True)


def identity(kernel: Path) -> dict[str, str]:
    """The patches are by whoever makes them, or else by the project."""
    result = {}
    for key, fallback in ("name", "perf-jit"), ("email", "perf-jit@localhost"):
        found = subprocess.run(["git", "config", f"user.{key}"], cwd=kernel, check=False,
                               capture_output=True, text=True).stdout.strip()
        for role in "AUTHOR", "COMMITTER":
            variable = f"GIT_{role}_{key.upper()}"
            result[variable] = os.environ.get(variable) or found or fallback
    return result


def write_patches(tree: Tree, sources: Sources, kernel: Path, out: Path) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= identity(kernel) | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*words: str) -> str:
        return subprocess.check_output(["git", "-c", "gc.auto=0", "-c", "core.compression=0",
                                        *words], cwd=tree.root, env=env, text=True)

    def commit(message: str) -> None:
        git("add", "--all", "--force")
        if git("status", "--porcelain"):
            git("commit", "--quiet", "--message", message)

    git("init", "--quiet", "--initial-branch=main")
    commit("The tree as it is")
    git("tag", "base")
    for step in STEPS:
        step(tree, sources)
        commit(inspect.getdoc(step) or step.__name__)
    for old in out.glob("[0-9][0-9][0-9][0-9]-*.patch"):
        old.unlink()
    print(git("format-patch", "--no-signature", "--break-rewrites", "-o", str(out), "base"), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["stage", "stage-stock", "patches"])
    parser.add_argument("kernel", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--version", default="")
    parser.add_argument("--engine", nargs="*", default=[], help="sources, below tools/perf")
    parser.add_argument("--suites", nargs="*", default=[], help="the same for the C suites")
    args = parser.parse_args()
    sources = Sources(args.version, args.engine, args.suites)
    kernel, out = args.kernel.resolve(), args.out.resolve()

    out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
            tree = Tree(kernel, Path(scratch))
            if args.action == "patches":
                write_patches(tree, sources, kernel, out)
                return
            for step in STEPS if args.action == "stage" else []:
                step(tree, sources)
            stage(tree, kernel, out)
    except (Unfit, OSError, subprocess.CalledProcessError) as problem:
        sys.exit(f"cannot use {args.kernel}: {problem}")


if __name__ == "__main__":
    main()
