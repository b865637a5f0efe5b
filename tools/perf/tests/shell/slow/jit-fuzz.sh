#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short seeded pass of each libFuzzer target. `make fuzz` is the long one.
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# survives TARGET RUNS
survives() {
	"$ROOT/scripts/fuzz.sh" "$BUILD/fuzz" . "$1" -seed=1 -runs="$2" \
		-artifact_prefix="$BUILD/fuzz/$1-"
	expect_match "$1.log" "^Done $2 runs"
}

# The readers of logs are much quicker than the targets that run a whole command.
while read -r source; do
	target=$(basename "$source" .c) runs=3000
	[[ $target != @(dump|map) ]] || runs=10000
	check "fuzz: the $target target survives $runs inputs" survives "$target" "$runs" </dev/null
done < <(grep -l '^int LLVMFuzzerTestOneInput' "$ROOT"/tools/perf/tests/fuzz/*.c)
