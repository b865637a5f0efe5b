# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# For tests of what our own views show. Source it after harness.sh.

# build_native [compiler options]: makes ./native.
# shellcheck disable=SC2120 # most callers have none
build_native() {
	need cc
	need_recording
	cc -O1 -g -fno-omit-frame-pointer -fno-optimize-sibling-calls "$@" -o native \
		"$WORKLOADS/native.c"
}

# fold [OPTIONS]: leaves the collapsed stacks in the file "found". No perf is at hand for it.
# shellcheck disable=SC2120 # most callers have none
fold() {
	PATH=/nonexistent "$PERF_JIT" flamegraph --folded "$@" >found
}

# samples REGEX: how many samples the matching lines of the file "found" have.
samples() {
	RE=$1 awk '$0 ~ ENVIRON["RE"] { sum += $NF } END { print sum + 0 }' found
}

# expect_stack_share AMONG WANTED PERCENT: like expect_share, for the samples in "found".
expect_stack_share() {
	local all good
	all=$(samples "$1")
	good=$(A=$1 B=$2 awk '$0 ~ ENVIRON["A"] && $0 ~ ENVIRON["B"] { sum += $NF }
		END { print sum + 0 }' found)
	echo "$good of $all match '$2'"
	((all >= 20 && 100 * good >= $3 * all)) && return
	awk '{ print $NF, $0 }' found | sort -rn | cut -c -400 | sed -n 1,8p
	fail "wanted $3% of at least 20 samples that match '$1'"
}

# made_up FILE NAME [ARGUMENT...]: a recording of lib/profiles.js, which needs no dump.
made_up() {
	need node
	node "$ROOT/tools/perf/tests/shell/lib/profiles.js" "${@:2}"
	"$PERF_JIT" inject -q -i perf.data -o "$1"
}

# browse CHECK...: runs these of lib/page.js on flamegraph.html.
browse() {
	timeout 300 node "$ROOT/tools/perf/tests/shell/lib/page.js" "$@"
}
