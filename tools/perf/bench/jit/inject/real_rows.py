# SPDX-License-Identifier: GPL-2.0
"""The rows for real compilers, where the rivals are stock perf and samply."""

from statistics import median

import rivals
import workloads
from bench import Bench, Command, Failed, find
from judges import RealAnswers
from rivals import Rival
from table import Table, megabytes, ratio
from workloads import Workload

QUICK_REPEATS = 4
# Stock perf gives functions with equal bytes one name.
STOCK_SHARE_FORGIVEN = 0.02


def peers(bench: Bench, workload: Workload, answers: RealAnswers) -> dict[str, Rival]:
    """Those that are installed."""
    def check_version() -> None:
        if not bench.log.read_text().startswith("perf version"):
            raise Failed("perf version printed no version")

    found = {}
    if find(bench.build / "perf-stock"):
        found["stock"] = rivals.stock(bench, workload, lambda: answers.check(STOCK_SHARE_FORGIVEN))
    if samply := find("samply"):
        profile = bench.out / "profile.json"
        command: Command = [samply, "import", "--save-only", "-o", profile, workload.recording]
        found["samply"] = Rival("samply import", command, lambda: answers.check_profile(profile))
    if perf := find(bench.build / "perf"):
        found["perf"] = Rival("our perf inject", rivals.inject_command(bench, perf, workload),
                              rivals.unless_seen(bench, answers.check), QUICK_REPEATS)
        found["start"] = Rival("our perf's start-up (perf version)", [perf, "version"],
                               check_version, QUICK_REPEATS)
    return found


def files_made(bench: Bench) -> str:
    """By the last run, apart from the recording and HOME itself."""
    return f"{sum(1 for _ in bench.out.rglob('*')) - 2:,}"


def compare(bench: Bench, table: Table, title: str, workload: Workload) -> int:
    """Returns how many images perf-jit writes."""
    answers = RealAnswers(bench, workload)
    size = megabytes(sum(path.stat().st_size for path in workload.files))
    table.heading(f"{title}: {answers.functions:,} functions, {len(answers.samples):,} samples, "
                  f"{size}; CPU")
    ours = rivals.ours(bench, workload, rivals.unless_seen(bench, answers.check))
    copy = rivals.copy(bench, workload)
    ours.repeats = copy.repeats = QUICK_REPEATS
    others = peers(bench, workload, answers)
    everyone = [copy, ours, *others.values()]
    rivals.race(bench, everyone)
    for rival in everyone:
        table.times(rival.name, rival.cpu)
    if "stock" in others:
        table.at_least("stock / perf-jit", ratio(others["stock"].cpu, ours.cpu), 60)
    if "samply" in others:
        table.at_least("samply / perf-jit", ratio(others["samply"].cpu, ours.cpu), 1)
    if "perf" in others:
        both = median(ours.cpu) + median(others["start"].cpu)
        table.at_most("our perf / (perf-jit + start-up)", median(others["perf"].cpu) / both, 1)
    for name in sorted({"stock", "samply", "perf"} - others.keys()):
        table.fact("our perf" if name == "perf" else name, "skipped", "it is absent")
    if "stock" in others:
        others["stock"].run(bench)
        table.fact("files and folders made by stock", files_made(bench))
    ours.run(bench)
    table.fact("files and folders made by perf-jit", files_made(bench))
    return len(rivals.images(bench))


def typescript(bench: Bench, table: Table) -> None:
    images = compare(bench, table, "TypeScript compiler", workloads.typescript(bench))
    table.verdict("images among them", str(images), "at most 10", images <= 10)


def javac(bench: Bench, table: Table) -> None:
    table.fact("images among them", str(compare(bench, table, "javac", workloads.javac(bench))))
