# SPDX-License-Identifier: GPL-2.0
"""The recordings that are injected: real ones, and those that bench-synth makes up."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import Bench, Command, Skipped, need

JAVA_SOURCES = Path(__file__).resolve().parents[3] / "tests/workloads/jit/java/Sources.java"
STACKS: dict[str, list[str]] = {
    "no": [], "fp": ["-g"], "dwarf": ["--call-graph", "dwarf,32768", "-F", "499", "-m", "8M"],
}
TYPESCRIPT = "export const doubled: number[] = [1, 2, 3].map(n => 2 * n);\n"


@dataclass(frozen=True)
class Workload:
    folder: Path

    @property
    def recording(self) -> Path:
        return self.folder / "perf.data"

    @property
    def dumps(self) -> list[Path]:
        return sorted(self.folder.rglob("jit-*.dump"))

    @property
    def files(self) -> list[Path]:
        return [self.recording, *self.dumps]


@dataclass(frozen=True)
class Shape:
    """The arguments of bench-synth."""

    functions: int
    samples: int
    processes: int = 1
    kind: str = "flat"


def prepare(bench: Bench, name: str, make: Callable[[Path], object]) -> Workload:
    """Makes the workload, unless an earlier row or run has left it."""
    workload = Workload(bench.inputs / name)
    complete = workload.folder / "complete"
    if not complete.exists():
        shutil.rmtree(workload.folder, ignore_errors=True)
        workload.folder.mkdir(parents=True)
        bench.clear()
        make(workload.folder)
        # Otherwise the kernel writes them back during the timed runs.
        for path in workload.folder.iterdir():
            descriptor = os.open(path, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
        complete.touch()
    return workload


def synthetic(bench: Bench, shape: Shape) -> Workload:
    counts = [str(shape.functions), str(shape.samples), str(shape.processes)]
    command: Command = [need(bench.build / "bench-synth"), *counts, shape.kind]
    name = "{}-{}f-{}s-{}p".format(shape.kind, *counts)
    return prepare(bench, name, lambda folder: bench.run(command, folder))


def record(bench: Bench, folder: Path, command: Command, stacks: str = "no") -> None:
    bench.run([bench.judge, "record", "-q", "-N", "-e", "cpu-clock", "-k", "mono", *STACKS[stacks],
               "--", *command], folder)


def typescript(bench: Bench) -> Workload:
    """The compiler checks one line, and with it the declarations of its standard library."""
    def make(folder: Path) -> None:
        (folder / "main.ts").write_text(TYPESCRIPT)
        record(bench, folder, [need("node"), "--perf-prof", need("tsc"), "--target", "es2020",
                               "--declaration", "--sourceMap", "main.ts"])

    return prepare(bench, "tsc", make)


def java_sources(bench: Bench) -> list[Path]:
    java = need("javac").resolve().with_name("java")
    made = prepare(bench, "java-sources", lambda to: bench.run([java, JAVA_SOURCES, to, "300"]))
    return sorted(made.folder.glob("*.java"))


def javac(bench: Bench, stacks: str = "no") -> Workload:
    def make(folder: Path) -> None:
        compiler, agent = need("javac").resolve(), bench.build / "libperf-jvmti.so"
        if not agent.exists():
            raise Skipped(f"{agent} is absent")
        flags = ["-J-XX:+PreserveFramePointer"] if stacks == "fp" else []
        record(bench, folder, [compiler, f"-J-agentpath:{agent}=dir={folder}", *flags, "-d",
                               bench.out, *java_sources(bench)], stacks)

    return prepare(bench, f"javac-{stacks}-stacks", make)
