#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a bare `perf jit record` costs a program in each runtime: its own CPU time, without that of
# perf and record. The program does nothing but call functions, which is the worst case for switches
# that change calls. It also runs with no work, for the cost of starting. Plain and recorded runs
# take turns, and each figure is the median of ROUNDS (5) pairs. MATCH=WORD chooses runtimes.
# shellcheck source-path=SCRIPTDIR/../../tests/shell/lib disable=SC2016
. "$(dirname "$0")/../../tests/shell/lib/harness.sh"
. "$(dirname "$0")/../../tests/shell/lib/recording.sh"
. "$(dirname "$0")/../../tests/shell/lib/runtimes.sh"

CALLS=$ROOT/tools/perf/bench/jit/calls
TIMED=(bash -c '"$@" >result || exit; times >spent' bash)
export DENO_NO_UPDATE_CHECK=1 DO_NOT_TRACK=1

seconds() {
	tr ms '  ' <spent | awk 'NR == 2 { print 60 * ($1 + $3) + $2 + $4 }'
}

# pairs COMMAND...: prints the seconds of a plain and of a recorded run, for each round.
pairs() {
	local round plain
	for ((round = 0; round < ${ROUNDS:-5}; round++)); do
		"${TIMED[@]}" "$@"
		plain=$(seconds)
		mv result wanted
		"$PERF_JIT" record -q -e cpu-clock -- "${TIMED[@]}" "$@"
		cmp result wanted >&2
		echo "$plain $(seconds)"
	done
}

# summary FILE AWK-EXPRESSION: its median, least and greatest value.
summary() {
	awk "{ print $2 }" "$1" | sort -g |
		awk '{ at[NR] = $1 } END { print at[int((NR + 1) / 2)], at[1], at[NR] }'
}

# measure N COMMAND...: the command prints the Nth Fibonacci number, which takes it a second or so.
measure() {
	local folded alone ratio least most start
	need "$2"
	need_recording
	pairs "${@:2}" 1 >idle
	pairs "${@:2}" "$1" >busy
	folded=$("$PERF_JIT" flamegraph -q --folded)
	grep -qi ';[^;]*fib' <<<"$folded" || fail "the recording does not name fib"
	read -r alone _ < <(summary busy '$1')
	read -r ratio least most < <(summary busy '$2 / $1')
	read -r start _ < <(summary idle '1000 * ($2 - $1)')
	printf '%.2f s alone, %.2fx (%.2f-%.2f) recorded, %+.0f ms to start\n' "$alone" "$ratio" \
		"$least" "$most" "$start" >"$SCRATCH/row"
}

java_calls() {
	need javac
	javac -d . "$CALLS/Fib.java"
	measure 43 java Fib
}

dotnet_calls() {
	SPIN=$CALLS DOTNET_WORKLOAD=Fib need_dotnet
	measure 43 "${SPIN_DOTNET[@]}"
}

erlang_calls() {
	need_erlang
	erlc "$CALLS/fib.erl"
	measure 41 erl +S 1 -noshell -run fib main
}

# row TITLE FUNCTION [ARG...]
row() {
	: >"$SCRATCH/row"
	check "$@"
	sed 's/^/#   /' "$SCRATCH/row"
}

row Java java_calls
row node measure 40 node "$CALLS/fib.js"
row Deno measure 40 deno run "$CALLS/fib.js"
row Bun measure 41 bun "$CALLS/fib.js"
row Python measure 35 "${JIT_TEST_PYTHON:-python3}" "$CALLS/fib.py"
row .NET dotnet_calls
row Ruby measure 40 "${JIT_TEST_RUBY:-ruby}" --yjit "$CALLS/fib.rb"
row Julia measure 42 julia --startup-file=no "$CALLS/fib.jl"
row Erlang erlang_calls
row PHP measure 39 php "${PHP_JIT[@]}" "$CALLS/fib.php"
