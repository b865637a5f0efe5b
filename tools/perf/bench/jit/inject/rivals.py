# SPDX-License-Identifier: GPL-2.0
"""The commands that are compared, and the race between them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bench import Bench, Command, Cost, Failed, need
from workloads import Workload

Check = Callable[[], None]


@dataclass
class Rival:
    name: str
    command: Command
    check: Check
    repeats: int = 1  # runs in each round; quick commands need more for a steady median
    costs: list[Cost] = field(default_factory=list)

    def run(self, bench: Bench) -> Cost:
        bench.clear()
        cost = bench.run(self.command)
        self.check()
        return cost

    @property
    def cpu(self) -> list[float]:
        return [cost.cpu for cost in self.costs]

    @property
    def wall(self) -> list[float]:
        return [cost.wall for cost in self.costs]


def race(bench: Bench, rivals: list[Rival]) -> None:
    """The rivals take turns, so that a busy spell hits them all. A first round warms the caches."""
    for rival in rivals:
        rival.run(bench)
    for _ in range(bench.rounds):
        for repeat in range(max(rival.repeats for rival in rivals)):
            for rival in rivals:
                if repeat < rival.repeats:
                    rival.costs.append(rival.run(bench))


def images(bench: Bench) -> list[Path]:
    return sorted(bench.out.glob("*.jit/*.so"))


def checksum(paths: list[Path]) -> int:
    value = 0
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                value = zlib.crc32(block, value)
    return value


def unless_seen(bench: Bench, check: Check) -> Check:
    """Spares perf an output that has the same bytes as one that passed."""
    passed: set[int] = set()

    def check_new() -> None:
        value = checksum([bench.output, *images(bench)])
        if value not in passed:
            check()
            passed.add(value)

    return check_new


def inject_command(bench: Bench, program: Path, workload: Workload) -> Command:
    return [need(program), "inject", "--jit", "-i", workload.recording, "-o", bench.output]


def ours(bench: Bench, workload: Workload, check: Check, name: str = "perf-jit") -> Rival:
    return Rival(name, inject_command(bench, bench.build / "perf-jit", workload), check)


def stock(bench: Bench, workload: Workload, check: Check) -> Rival:
    def check_and_collect() -> None:
        """It writes its images among the inputs, where the next run must not find them."""
        try:
            check()
        finally:
            for image in list(workload.folder.rglob("jitted-*.so")):
                image.rename(bench.out / image.name)

    command = inject_command(bench, bench.build / "perf-stock", workload)
    return Rival("stock perf inject", command, check_and_collect)


def copy(bench: Bench, workload: Workload) -> Rival:
    files = workload.files

    def check() -> None:
        if any((bench.out / path.name).stat().st_size != path.stat().st_size for path in files):
            raise Failed("cp left a short copy")

    return Rival("cp of the inputs", ["cp", "--reflink=never", *files, bench.out], check)
