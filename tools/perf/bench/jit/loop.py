#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""record --loop 5s for SECONDS_OF_LOOP (600) over a JVM and a node that keep compiling.

Its cost is the CPU time of perf, perf-jit and its children, against that of the two programs.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

TESTS = Path(__file__).resolve().parents[2] / "tests"
WORKLOADS = TESTS / "workloads/jit/loop"
INTERVAL = 5
PARTS = 5


class Look(NamedTuple):
    ours: float  # seconds of CPU time so far
    programs: float
    peak_kb: int  # of perf-jit's processes, since the last look
    descriptors: int
    logged: int  # bytes
    on_disk: int


def children(pid: int) -> list[int]:
    return [int(it) for it in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def cpu_time(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def take_peak_kb(pid: int) -> int:
    peak = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return peak


def watch(recorder: int, folder: str, seconds: float) -> list[Look]:
    time.sleep(2 * INTERVAL)
    perf = min(children(recorder), key=lambda pid: not children(pid))
    programs = children(children(perf)[0])
    looks: list[Look] = []
    for _ in range(PARTS + 1):
        time.sleep(seconds / PARTS if looks else 0)
        ours = [recorder] + children(recorder)
        logs = [it.stat() for it in Path(folder).glob("perfjit.*/logs*/*")]
        looks.append(Look(sum(map(cpu_time, ours)), sum(map(cpu_time, programs)),
                          sum(take_peak_kb(pid) for pid in ours if pid != perf),
                          sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in ours),
                          sum(it.st_size for it in logs), sum(it.st_blocks * 512 for it in logs)))
    return looks


def verdict(is_met: bool, target: str) -> bool:
    print("ok" if is_met else "not ok", "-", target)
    return is_met


def main() -> None:
    seconds = float(os.environ.get("SECONDS_OF_LOOP", 600))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["javac", "-d", folder, WORKLOADS / "Phases.java"], check=True)
        with subprocess.Popen(
                [Path(os.environ["BUILD"]) / "perf-jit", "record", "-q", "--loop", f"{INTERVAL}s",
                 "-o", "out", "sh", "-c", 'java Phases 1e6 & node "$0" 1e6; wait',
                 WORKLOADS / "phases.js"],
                cwd=folder, env=dict(os.environ, HOME=folder, TMPDIR=folder),
                start_new_session=True) as recorder:
            try:
                looks = watch(recorder.pid, folder, seconds)
            finally:
                os.killpg(recorder.pid, signal.SIGTERM)
        names = subprocess.run([sys.executable, TESTS / "shell/lib/intervals.py", "phases",
                                f"{folder}/out"], check=False)

    costs = []
    for one, other in zip(looks, looks[1:]):
        costs.append(1000 * (other.ours - one.ours) * INTERVAL * PARTS / seconds)
        print(f"# {costs[-1]:.0f} ms an interval; {other.peak_kb >> 10} MB,",
              f"{other.descriptors} descriptors; {other.logged >> 20} MB logged,",
              f"{other.on_disk >> 20} MB on disk")
    programs = looks[-1].programs - looks[0].programs
    share = 100 * (looks[-1].ours - looks[0].ours) / programs
    print(f"# {share:.2f}% of the programs' CPU time, which was {programs / seconds:.2f} processors")
    sys.exit(not all([
        verdict(not names.returncode, "no interval is missing, 99% are named, and none wrongly"),
        verdict(share < 2, "it takes under 2% of the programs' CPU time"),
        verdict(costs[-1] <= 1.25 * costs[0], "CPU time for an interval grows by at most a quarter"),
        verdict(looks[-1].peak_kb <= 1.25 * looks[1].peak_kb, "so does memory"),
    ]))


if __name__ == "__main__":
    main()
