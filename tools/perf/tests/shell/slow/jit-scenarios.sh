#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Scenarios and real recordings from a folder "shared" beside the checkout, where there is one.

# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# score TOOL INJECT_COMMAND [options]
score() {
	[[ -f $SHARED/tools/$1 ]] || skip "there is no ../shared/tools/$1"
	[[ -z ${SANITIZE:-} ]] || skip "it caps the address space, which sanitizers need"
	need python3 "$PERF"
	python3 -B "$SHARED/tools/$1" --perf "$PERF" --inject "${@:2}" | tee scores
	expect_match scores '^([1-9][0-9]+) of \1 right$'
}

check "perf-jit gets every scenario right" score cases.py "$PERF_JIT inject" --seed 2
check "perf-jit gets every real recording right" score corpus.py "$PERF_JIT inject"
check "perf inject --jit gets every scenario right" score cases.py "$BUILD/perf inject --jit"
check "perf inject --jit gets every real recording right" score corpus.py "$BUILD/perf inject --jit"
