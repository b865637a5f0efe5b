#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Python's frames, read from outside by an ordinary user: how true the shares and the joins are, how
# they compare with py-spy's, and what they cost. Source .ci/runtimes.sh first, for the Pythons; py-spy
# is taken from PATH. A slowdown is the median of ROUNDS (9) ratios.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../tests/shell/lib/harness.sh"
source "$(dirname "$0")/../../tests/shell/lib/recording.sh"
source "$(dirname "$0")/../../tests/shell/lib/views.sh"
source "$(dirname "$0")/../../tests/shell/lib/python.sh"

# The harness keeps what a case prints, so figures go here.
exec 3>&1

# shares VERSION CASE...
shares() {
	local case error status=0
	need_python "$1"
	as_ordinary_user
	for case in "${@:2}"; do
		error=$(worst_error "$case" 6)
		echo "# $1 $case: at most $error points from its own clock" >&3
		awk -v error="$error" 'BEGIN { exit error > 3 }' || status=1
	done
	return $status
}

# joins VERSION
joins() {
	need_python "$1"
	as_ordinary_user
	take_turns 20 2>&3
	((100 * joined >= 90 * all && 1000 * falsely < all))
	echo -n "with slow readers, " >&3
	take_turns 20 slow 2>&3
	((100 * joined < 90 * all && 1000 * falsely < all))
}

# Turns folded stacks into each function's share of the samples that have it as their innermost one.
self_shares() {
	sed -E 's/^.*;py::([^:;]*\.)?([^:;.]*):([^;]*\/)?([^;/]*)(;.*)? ([0-9]+)$/\2@\4 \6/
		s/^(.*;)?([^; ]*) \(([^;]*\/)?([^;/]*):[0-9]+\) ([0-9]+)$/\2@\4 \5/' | grep '^[^;]*@' |
		sed -E 's/ #[0-9]+ / /' | awk '{ count = $NF; $NF = ""; sum[$0] += count; all += count }
		END { for (name in sum) printf "%.1f\t%s\n", 100 * sum[name] / all, name }' | sort -rn
}

# compare HOW: the files "found" and "theirs".
compare() {
	self_shares <found >ours.shares
	self_shares <theirs >theirs.shares
	awk -F'\t' -v how="$1" 'FNR == 1 { side++ } { share[side, $2] = $1 } FNR <= 10 { top[$2] } END {
		for (name in top) {
			gap = share[1, name] - share[2, name]
			worst = gap * gap > worst * worst ? gap : worst
		}
		printf "# %s: the top ten functions of either differ by at most %.1f points\n", how,
			worst < 0 ? -worst : worst
		exit worst * worst > 25 || length(top) < 10 }' ours.shares theirs.shares >&3
}

beside_py_spy() {
	local spy=(py-spy record --format raw --function --rate 299 --output theirs)
	need_python 314
	need py-spy
	RATE=299 py_record -q -- "$PYTHON" "$PROGRAMS/highlight.py" 12
	fold
	"${spy[@]}" -- "$PYTHON" "$PROGRAMS/highlight.py" 12 || [[ -s theirs ]]
	compare started

	start "$PYTHON" "$PROGRAMS/highlight.py" 1000
	RATE=299 py_record -q -p "$started" -- sleep 10
	fold
	"${spy[@]}" --pid "$started" --duration 10
	compare attached
}

# seconds COMMAND...: what the program says that its work took, by the wall clock.
seconds() {
	"$@" "$PYTHON" "$PROGRAMS/highlight.py" | sed -n 's/^took //p'
}

slowdown() {
	local round way base ratio status=0 perf=(-q -e cpu-clock -F 299 -m 2M --call-graph 'dwarf,32768')
	need_python 314
	need py-spy
	as_ordinary_user
	cp "$(command -v py-spy)" .
	for ((round = 0; round < ${ROUNDS:-9}; round++)); do
		base=$(seconds "${AS_USER[@]}" "$PERF" record "${perf[@]}" --user-callchains -o plain.data --)
		{
			echo "no-profiler $(seconds "${AS_USER[@]}") $base"
			echo "ours $(seconds "${AS_USER[@]}" "$PERF_JIT" record --) $base"
			echo "trampolines $(seconds "${AS_USER[@]}" "$PERF_JIT" record "${perf[@]}" --) $base"
			echo "py-spy $(seconds "${AS_USER[@]}" ./py-spy record -r 299 -o spy.svg -- || true) $base"
		} >>took
	done
	for way in no-profiler ours trampolines py-spy; do
		ratio=$(awk -v way=$way '$1 == way { print $2 / $3 }' took | sort -n |
			awk '{ value[NR] = $1 } END { printf "%.3f", value[int((NR + 1) / 2)] }')
		echo "# $way: ${ratio}x the time under plain perf record" >&3
		[[ $way != ours ]] || awk -v ratio="$ratio" 'BEGIN { exit ratio > 1.05 }' || status=1
	done
	return $status
}

for version in 311 314; do
	check "shares of $version are within 3 points" shares $version calls lines numpy threads fork spawn
	check "joins of $version: 90% or more, and under 0.1% false" joins $version
done
check "shares of 312 are within 3 points" shares 312 calls
check "shares of 313 are within 3 points" shares 313 calls
check "pygments' functions are within 5 points of py-spy's" beside_py_spy
check "reading costs at most 5% beyond perf record" slowdown
