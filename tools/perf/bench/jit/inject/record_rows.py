# SPDX-License-Identifier: GPL-2.0
"""The row for the whole way from a program to its flame graph, beside no profiler."""

import re
import shlex
from pathlib import Path
from statistics import median

import workloads
from bench import Bench, Command, Failed, need
from table import Table, ratio


def wrap_javac(bench: Bench, times: Path) -> Path:
    """A javac that notes the CPU time of the real one, which is otherwise summed with perf's."""
    wrapper = bench.scratch / "wrapper" / "javac"
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(f'#!/bin/bash\n{shlex.quote(str(need("javac")))} "$@" || exit\n'
                       f"times >{shlex.quote(str(times))}\n")
    wrapper.chmod(0o700)
    return wrapper


def seconds_in(times: Path) -> float:
    return sum(60 * int(minutes) + float(seconds)
               for minutes, seconds in re.findall(r"(\d+)m([\d.]+)s", times.read_text()))


def check_page(bench: Bench) -> int:
    """Gives the number of samples."""
    bench.run([bench.build / "perf-jit", "flamegraph", "--folded"])
    stacks = [line.rsplit(" ", 1) for line in bench.log.read_text().splitlines()]
    main = sum(int(count) for stack, count in stacks if stack.startswith("main;"))
    whole = sum(int(count) for stack, count in stacks if "JavaCompiler.compile(" in stack)
    if not main or whole < 0.9 * main:
        raise Failed(f"JavaCompiler.compile is on only {whole} of {main} stacks")
    return sum(int(count) for _, count in stacks)


def javac(bench: Bench, table: Table) -> None:
    perf_jit, times = need(bench.build / "perf-jit"), bench.scratch / "times"
    sources = workloads.java_sources(bench)
    compiler: Command = [wrap_javac(bench, times), "-d", "classes", *sources]
    record: Command = ["env", f"PERF={bench.judge}", perf_jit, "record", "-e", "cpu-clock", "--"]
    lists: list[list[float]] = [[] for _ in range(7)]
    alone, program, tools, drawing, wall_alone, wall, sizes = lists
    for _ in range(bench.rounds):
        bench.clear()
        cost = bench.run(compiler)
        alone.append(cost.cpu)
        wall_alone.append(cost.wall)
        bench.clear()
        cost = bench.run([*record, *compiler])
        page = bench.run([perf_jit, "flamegraph"])
        program.append(seconds_in(times))
        tools.append(cost.cpu - program[-1] + page.cpu)
        drawing.append(page.cpu)
        wall.append(cost.wall + page.wall)
        files = [bench.out / "perf.data", *bench.out.glob("perf.data.jit/*/*.so")]
        sizes.append(sum(path.stat().st_size for path in files) / check_page(bench))

    table.heading("From javac to its flame graph, with the defaults of perf jit record; CPU")
    table.times("javac alone", alone)
    table.times("javac with the agent, while it is recorded", program)
    table.times("perf, record and flamegraph", tools)
    table.times("flamegraph among them", drawing)
    share = median(ours / its for ours, its in zip(tools, program))
    table.verdict("their share of javac's time", f"{share:.1%}", "at most 7%", share <= 0.07)
    together = [ours + its for ours, its in zip(tools, program)]
    table.fact("all of it / javac alone", f"{ratio(together, alone):.2f}x")
    table.fact("the same in wall time", f"{ratio(wall, wall_alone):.2f}x")
    table.verdict("the recording and its image, a sample", f"{median(sizes):,.0f} B",
                  "at most 1,024 B", median(sizes) <= 1024)
