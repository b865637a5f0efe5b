# SPDX-License-Identifier: GPL-2.0
"""Where the benchmark's programs and folders are, and how it runs a command."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class Skipped(Exception):
    """A row needs something that is absent."""


class Failed(Exception):
    """A command failed, or its output is wrong."""


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float


def find(program: str | Path) -> Path | None:
    found = shutil.which(program)
    return Path(found).absolute() if found else None


def need(program: str | Path) -> Path:
    found = find(program)
    if not found:
        raise Skipped(f"{program} is absent")
    return found


@dataclass
class Bench:
    build: Path
    judge: Path  # an unmodified perf
    scratch: Path
    inputs: Path
    rounds: int
    retired: int = 0

    @property
    def out(self) -> Path:
        """Where a run writes. It is the same for every run, so that equal runs give equal bytes."""
        return self.scratch / "out"

    @property
    def output(self) -> Path:
        return self.out / "perf.jit.data"

    @property
    def log(self) -> Path:
        """The standard output of the last command."""
        return self.scratch / "stdout"

    def clear(self) -> None:
        """Gives the next run an empty folder and HOME.

        Small files are only moved away: ext4 is slow to create files after many were deleted,
        which would count against the tool that makes the most.
        """
        if self.out.exists():
            for path in self.out.iterdir():
                if path.is_file() and path.stat().st_size > 1 << 20:
                    path.unlink()
            self.retired += 1
            self.out.rename(self.scratch / f"retired-{self.retired}")
        (self.out / "home").mkdir(parents=True)

    def run(self, command: Command, folder: Path | None = None) -> Cost:
        """The CPU time is user and system time, of all threads and children."""
        errors = self.scratch / "stderr"
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.out / "home"), "LC_ALL": "C"}
        with self.log.open("wb") as stdout, errors.open("wb") as stderr:
            start = time.perf_counter()
            with subprocess.Popen(command, cwd=folder or self.out, env=environment,
                                  stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr) as child:
                try:
                    _, status, usage = os.wait4(child.pid, 0)
                except BaseException:
                    child.kill()
                    raise
                wall = time.perf_counter() - start
                child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            said = errors.read_text(errors="replace").strip()[-500:]
            words = " ".join(map(str, command[:8]))
            raise Failed(f"{words} ended with status {child.returncode}: {said}")
        return Cost(usage.ru_utime + usage.ru_stime, wall)
