# SPDX-License-Identifier: GPL-2.0
"""The rows for made-up recordings: size, growth, heap, disk and the cost of perf report."""

import re
import shutil
from dataclasses import replace

import judges
import rivals
from bench import Bench, Command, Failed
from rivals import Rival
from table import Table, megabytes, ratio
from workloads import Shape, synthetic

LARGE = Shape(100_000, 500_000, kind="chains")
DWARF = Shape(20_000, 242_000, kind="dwarf")
REPORTED = Shape(20_000, 200_000)
FEW_SAMPLES = Shape(20_000, 200_000, kind="chains")
MANY_SAMPLES = replace(FEW_SAMPLES, samples=2_000_000)
GROWTH = {
    "functions": (Shape(100_000, 200_000), Shape(1_000_000, 200_000)),
    "samples": (FEW_SAMPLES, MANY_SAMPLES),
    "processes": (Shape(20_000, 20_000, 100), Shape(200_000, 200_000, 1_000)),
    "reuses": (Shape(5_000, 5_000, kind="reuse"), Shape(50_000, 50_000, kind="reuse")),
}
HEAP_LIMIT_KB = 128 * 1024
HEAP_STEP_KB = 128
PADDING = re.compile(rb"\0{16,}")

# Rows that share a shape share what is known of its output.
checks: dict[Shape, rivals.Check] = {}


def ours(bench: Bench, shape: Shape, name: str = "perf-jit") -> Rival:
    workload = synthetic(bench, shape)
    check = checks.setdefault(shape, rivals.unless_seen(
        bench, lambda: judges.check_synthetic(bench, workload, shape.kind == "dwarf")))
    return rivals.ours(bench, workload, check, name)


def fits(bench: Bench, rival: Rival, kilobytes: int) -> bool:
    bench.clear()
    try:
        bench.run(["sh", "-c", f'ulimit -d {kilobytes} && exec "$@"', "sh", *rival.command])
    except Failed:
        return False
    rival.check()
    return True


def against_copy(bench: Bench, table: Table, title: str, shape: Shape, limit: float) -> None:
    """Stack dumps are judged by wall time, and the rest by CPU time."""
    workload, by_wall = synthetic(bench, shape), shape.kind == "dwarf"
    size = megabytes(sum(path.stat().st_size for path in workload.files))
    table.heading(f"{title}: {shape.functions:,} functions, {shape.samples:,} stacks, {size}; "
                  + ("wall" if by_wall else "CPU"))
    copy, inject = rivals.copy(bench, workload), ours(bench, shape)
    rivals.race(bench, [copy, inject])
    copying, injecting = (copy.wall, inject.wall) if by_wall else (copy.cpu, inject.cpu)
    table.times(copy.name, copying)
    table.times(inject.name, injecting)
    table.at_most("perf-jit / cp", ratio(injecting, copying), limit)
    runs = fits(bench, inject, HEAP_LIMIT_KB)
    table.verdict("under ulimit -d of 128 MB", "runs" if runs else "fails", "must run", runs)


def large(bench: Bench, table: Table) -> None:
    against_copy(bench, table, "Call chains", LARGE, 4)


def dwarf(bench: Bench, table: Table) -> None:
    against_copy(bench, table, "--call-graph dwarf", DWARF, 3)


def growth(what: str, bench: Bench, table: Table) -> None:
    table.heading(f"10x the {what}{' of one address' if what == 'reuses' else ''}; CPU")
    small, big = (ours(bench, shape, f"{getattr(shape, what, shape.functions):,} {what}")
                  for shape in GROWTH[what])
    rivals.race(bench, [small, big])
    table.times(small.name, small.cpu)
    table.times(big.name, big.cpu)
    table.at_most("growth", ratio(big.cpu, small.cpu), 12)


def least_heap(bench: Bench, rival: Rival) -> int:
    """In bytes. The resident size would not do: it counts the pages of mapped inputs."""
    rival.run(bench)
    low, high = 0, 32 * HEAP_STEP_KB
    while not fits(bench, rival, high):
        if high > 64 * HEAP_LIMIT_KB:
            raise Failed("perf-jit fails under any ulimit -d")
        low, high = high, 2 * high
    while high - low > HEAP_STEP_KB:
        middle = (low + high) // 2
        low, high = (low, middle) if fits(bench, rival, middle) else (middle, high)
    return high * 1024


def heap(bench: Bench, table: Table) -> None:
    table.heading(f"Heap: the least ulimit -d that is enough, {FEW_SAMPLES.functions:,} functions")
    sizes = []
    for shape in FEW_SAMPLES, MANY_SAMPLES:
        sizes.append(least_heap(bench, ours(bench, shape)))
        table.fact(f"{shape.samples:,} stacks", megabytes(sizes[-1]))
    table.at_most("growth", sizes[1] / sizes[0], 1.1)


def report(bench: Bench, table: Table) -> None:
    table.heading(f"perf report: {REPORTED.functions:,} functions, "
                  f"{REPORTED.samples:,} samples; CPU")
    workload, kept = synthetic(bench, REPORTED), bench.scratch / "reported"
    kept.mkdir()
    bench.clear()
    bench.run([*ours(bench, REPORTED).command[:-1], kept / "perf.jit.data"])
    command: Command = [bench.judge, "report", "--stdio", "-n", "--sort", "sym", "-i"]
    before = Rival("before inject", [*command, workload.recording],
                   lambda: judges.check_report(bench, workload, named=False))
    after = Rival("after inject", [*command, kept / "perf.jit.data"],
                  lambda: judges.check_report(bench, workload, named=True))
    rivals.race(bench, [before, after])
    shutil.rmtree(kept)
    table.times(before.name, before.cpu)
    table.times(after.name, after.cpu)
    table.at_most("after / before", ratio(after.cpu, before.cpu), 1.5)


def disk(bench: Bench, table: Table) -> None:
    table.heading(f"Disk: {LARGE.functions:,} functions, {LARGE.samples:,} stacks")
    ours(bench, LARGE).run(bench)
    touched = int((synthetic(bench, LARGE).folder / "touched.txt").read_text())
    images = rivals.images(bench)
    content = sum(len(PADDING.sub(b"", path.read_bytes())) for path in images)
    blocks = sum(path.stat().st_blocks * 512 for path in images)
    table.fact("touched code, names and tables in the dump", megabytes(touched))
    table.fact("images, holes and padding aside", megabytes(content), "(runs of 16 zeros or more)")
    table.fact("images, allocated blocks", megabytes(blocks))
    table.at_most("holes and padding aside / touched", content / touched, 2)
    table.at_most("allocated blocks / touched", blocks / touched, 2)
