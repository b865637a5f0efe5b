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

check "fuzz: the dump reader survives 10,000 inputs" survives dump 10000
check "fuzz: the map reader survives 10,000 inputs" survives map 10000
check "fuzz: inject survives 3,000 recordings" survives recording 3000
