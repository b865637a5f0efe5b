#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The benchmark's made-up recordings and its check of an output, on a small scale.
# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

# judge KIND: checks out/perf.jit.data against the answers in this folder.
judge() {
	PYTHONPATH=$ROOT/tools/perf/bench/jit/inject python3 -B - "$PERF" "$1" <<-'EOF'
		import sys
		from pathlib import Path
		from bench import Bench, need
		from judges import check_synthetic
		from workloads import Workload

		here = Path.cwd()
		bench = Bench(here, need(sys.argv[1]), here, here, 1)
		check_synthetic(bench, Workload(here), sys.argv[2] == "dwarf")
	EOF
}

# accepts KIND PROCESSES
accepts() {
	need "$PERF" python3
	"$BUILD/bench-synth" 400 40 "$2" "$1"
	mkdir out
	"$PERF_JIT" inject -i perf.data -o out/perf.jit.data
	judge "$1"
}

# rejects FILE EDIT: the right output no longer passes once the answers differ from it.
rejects() {
	accepts chains 1
	sed -i "$2" "$1"
	expect_status 1 judge chains 2>said
	expect_match said "Failed: perf shows .*$1"
}

check "bench: two processes with call chains get the generator's answers" accepts chains 2
check "bench: stack dumps unwind to the generator's answers" accepts dwarf 1
check "bench: a reused address gets the generator's answers" accepts reuse 1
check "bench: a wrong name is rejected" rejects names.txt '2s/_/_9/'
check "bench: a wrong line is rejected" rejects lines.txt '3s/:/:9/'
# shellcheck disable=SC2016 # sed's last line
check "bench: a lost sample is rejected" rejects names.txt '$a2000.000000000'
