#!/usr/bin/env -S python3 -B
# SPDX-License-Identifier: GPL-2.0
"""What inject, flamegraph and record cost, beside stock perf, samply and cp. The environment sets it up:

    BUILD        the build folder (build)
    PERF         the unmodified perf that records, and checks outputs ($BUILD/perf-stock)
    ROWS         the rows to run, with spaces or commas between them (all)
    ROUNDS       how often each command is timed (5)
    KEEP_INPUTS  a folder in which to keep the recordings, and to find them the next time
    TMPDIR       where everything else is written; it needs 7 GB

The status is 1 if a command failed or an output was wrong. A missed target is only printed.
"""

import os
import signal
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import real_rows
import record_rows
import synthetic_rows
import view_rows
from bench import Bench, Failed, Skipped, find
from table import Table

ROWS: dict[str, Callable[[Bench, Table], None]] = {
    "tsc": real_rows.typescript,
    "javac": real_rows.javac,
    "large": synthetic_rows.large,
    "dwarf": synthetic_rows.dwarf,
    **{what: partial(synthetic_rows.growth, what) for what in synthetic_rows.GROWTH},
    "heap": synthetic_rows.heap,
    "report": synthetic_rows.report,
    "disk": synthetic_rows.disk,
    "flamegraph": view_rows.javac,
    "flamegraph-growth": view_rows.growth,
    "page": view_rows.page,
    "gate": view_rows.gate,
    "record": record_rows.javac,
}


def run_rows(bench: Bench, names: list[str]) -> int:
    table, skipped, failed = Table(), 0, 0
    print(f"Medians of {bench.rounds} rounds, with the least and the most. {bench.judge} checks.")
    for name in names:
        try:
            ROWS[name](bench, table)
        except Skipped as reason:
            table.heading(f"{name}: skipped, since {reason}")
            skipped += 1
        except Failed as reason:
            table.heading(f"{name}: FAILED: {reason}")
            failed += 1
    table.heading(f"Targets: {table.met} met, {table.missed} missed. "
                  f"Rows: {skipped} skipped, {failed} failed.")
    return 1 if failed else 0


def main() -> int:
    names = os.environ.get("ROWS", "").replace(",", " ").split() or list(ROWS)
    rounds = os.environ.get("ROUNDS") or "5"
    understood = set(names) <= set(ROWS) and rounds.isdecimal() and int(rounds) > 0
    if len(sys.argv) > 1 or not understood:
        print(f"{__doc__}\nThe rows are: {' '.join(ROWS)}", file=sys.stderr)
        return 2
    build = Path(os.environ.get("BUILD") or "build").resolve()
    perf = os.environ.get("PERF") or build / "perf-stock"
    judge = find(perf)
    if not judge:
        sys.exit(f"{perf} is absent: run `make perf-stock`, or set PERF")
    # Leaving by an exception removes the scratch folder.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="perf-jit-bench-") as folder:
        scratch = Path(folder).resolve()
        inputs = Path(os.environ.get("KEEP_INPUTS") or scratch / "inputs").resolve()
        return run_rows(Bench(build, judge, scratch, inputs, int(rounds)), names)


if __name__ == "__main__":
    sys.exit(main())
