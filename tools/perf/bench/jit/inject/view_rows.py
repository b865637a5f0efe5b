# SPDX-License-Identifier: GPL-2.0
"""The rows for the views: their cost and its growth, the page in a browser, and the gate."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from statistics import median

import rivals
import workloads
from bench import Bench, Command, Failed, need
from rivals import Rival
from synthetic_rows import least_heap
from table import Table, megabytes, ratio
from workloads import Shape, Workload, synthetic

HERE = Path(__file__).resolve().parent
SHOP = HERE.parents[2] / "tests/workloads/jit/views/shop.js"
TRIES = 20
RUNS_A_SIDE = 5
EXIT_SLOWER = 3

# For each: a recording, and one with ten times as much. A flat sample's stack is one address.
# With so few functions the smaller recording has sampled nearly all of those already.
GROWTH = {
    "samples": (Shape(2_000, 200_000), Shape(2_000, 2_000_000)),
    "stacks": (Shape(5_000, 20_000, kind="chains"), Shape(50_000, 200_000, kind="chains")),
    "images": (Shape(20_000, 20_000, 100), Shape(200_000, 200_000, 1_000)),
}


def injected(bench: Bench, workload: Workload) -> Path:
    output = workload.folder / "injected.data"
    shutil.rmtree(f"{output}.jit", ignore_errors=True)
    output.unlink(missing_ok=True)
    bench.clear()
    bench.run([need(bench.build / "perf-jit"), "inject", "-i", workload.recording, "-o", output])
    return output


def flamegraph(bench: Bench, recording: Path, samples: int, name: str) -> Rival:
    def check() -> None:
        said = (bench.scratch / "stderr").read_text()
        if f": {samples} samples of" not in said or "has no name" in said:
            raise Failed(f"the page lacks samples or names: {said}")

    return Rival(name, [bench.build / "perf-jit", "flamegraph", "-i", recording], check)


def against_script(bench: Bench, table: Table, stacks: str, limit: float) -> None:
    recording = injected(bench, workloads.javac(bench, stacks))
    bench.run([bench.judge, "script", "-i", recording, "-F", "tid", "-G"])
    samples = bench.log.read_bytes().count(b"\n")

    def check_script() -> None:
        if bench.log.read_bytes().count(b"cpu-clock") < samples:
            raise Failed("perf script left samples out")

    table.heading(f"Flame graph of javac with {stacks} stacks: {samples:,} samples, "
                  f"{megabytes(recording.stat().st_size)}; CPU")
    command: Command = [bench.judge, "script", "--no-inline", "-i", recording]
    script = Rival("perf script --no-inline", command, check_script)
    ours = flamegraph(bench, recording, samples, "perf-jit flamegraph")
    rivals.race(bench, [script, ours])
    table.times(script.name, script.cpu)
    table.times(ours.name, ours.cpu)
    table.at_most("flamegraph / perf script", ratio(ours.cpu, script.cpu), limit)


def javac(bench: Bench, table: Table) -> None:
    against_script(bench, table, "dwarf", 1 / 6)
    against_script(bench, table, "fp", 1 / 2)


def growth(bench: Bench, table: Table) -> None:
    for what, shapes in GROWTH.items():
        table.heading(f"Flame graph of 10x the {what}; CPU")
        small, big = (flamegraph(bench, injected(bench, synthetic(bench, shape)), shape.samples,
                                 f"{shape.samples:,} samples") for shape in shapes)
        rivals.race(bench, [small, big])
        table.times(small.name, small.cpu)
        table.times(big.name, big.cpu)
        table.at_most("growth", ratio(big.cpu, small.cpu), 12)
        if what == "samples":
            # The page also keeps each stack's count for each slice of time.
            heaps = [least_heap(bench, Rival(rival.name, [*rival.command, "--folded", "-o", "out"],
                                             rival.check)) for rival in (small, big)]
            table.fact("the least ulimit -d for --folded", " and ".join(map(megabytes, heaps)))
            table.at_most("growth of the heap", heaps[1] / heaps[0], 1.1)


def page(bench: Bench, table: Table) -> None:
    node, perf_jit = need("node"), need(bench.build / "perf-jit")
    need("chromium")
    made = workloads.prepare(bench, "large-page",
                             lambda folder: bench.run([node, HERE / "page.js", "write"], folder))
    recording = injected(bench, made)
    bench.run([perf_jit, "flamegraph", "-i", recording, "--folded"])
    stacks = [int(line.rpartition(" ")[2]) for line in bench.log.read_text().splitlines()]
    if sum(stacks) != 1_000_000 or len(stacks) != 100_000:
        raise Failed(f"the recording has {sum(stacks)} samples and {len(stacks)} stacks")
    table.heading("The page of 1,000,000 samples and 100,000 distinct stacks, in Chromium; wall time")
    table.times("writing it, CPU", [bench.run([perf_jit, "flamegraph", "-i", recording]).cpu])
    size = (bench.out / "flamegraph.html").stat().st_size
    table.verdict("its size", megabytes(size), "under 10 MB", size < 10e6)

    bench.run([perf_jit, "export", "-i", recording, "-o", "large.speedscope.pb.gz"])
    bench.run([node, HERE / "page.js", "time", str(bench.rounds),
               os.environ.get("JIT_TEST_VIEWERS", "")])
    seconds: dict[str, list[float]] = json.loads(bench.log.read_text())
    peer = seconds.pop("speedscope", None)
    for step, times in seconds.items():
        limit = 2 if step == "opening" else 0.2
        table.verdict(step, f"{median(times) * 1e3:,.0f} ms", f"at most {limit * 1e3:,.0f} ms",
                      median(times) <= limit)
    if peer:
        table.times("speedscope opening the same profile", peer)
        table.at_most("opening / speedscope", ratio(seconds["opening"], peer), 1)
    else:
        table.fact("speedscope", "absent", "JIT_TEST_VIEWERS names its node_modules")


def try_gate(bench: Bench) -> tuple[bool, bool]:
    """Gives whether the gate passed the same program, and failed the slower one for its function."""
    perf_jit = need(bench.build / "perf-jit")
    percents = {"base": "100", "same": "100", "slower": "130"}
    files = {side: [f"{side}-{run}.data" for run in range(RUNS_A_SIDE)] for side in percents}

    def judge(side: str) -> tuple[int, str]:
        done = subprocess.run([perf_jit, "report", "--fail-above", "15", "--base", *files["base"],
                               "-i", *files[side]], cwd=bench.out, capture_output=True, text=True,
                              env={"HOME": str(bench.out / "home")}, check=False)
        if done.returncode not in (0, EXIT_SLOWER):
            raise Failed(f"report ended with status {done.returncode}: {done.stderr}")
        return done.returncode, done.stderr

    bench.clear()
    # The sides take turns, as the manual advises.
    for run in range(RUNS_A_SIDE):
        for side, percent in percents.items():
            bench.run(["env", f"PERF={bench.judge}", perf_jit, "record", "-e", "cpu-clock", "-o",
                       files[side][run], "--", need("node"), "--no-turbo-inlining", SHOP, percent])
    status, said = judge("slower")
    return judge("same")[0] == 0, status == EXIT_SLOWER and "; tax " in said


def gate(bench: Bench, table: Table) -> None:
    table.heading(f"report --fail-above 15 on a node program, with {RUNS_A_SIDE} runs a side")
    passed, caught = map(sum, zip(*(try_gate(bench) for _ in range(TRIES))))
    for label, count in (("passes the unchanged program", passed),
                         ("fails, and names, a function 30% slower", caught)):
        table.verdict(label, f"{count} of {TRIES}", f"at least {TRIES - 1}", count >= TRIES - 1)
