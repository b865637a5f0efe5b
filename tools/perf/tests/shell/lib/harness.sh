# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Sourced by every shell test. A test is a function, run as `check "what holds" function [args]`
# in a folder and HOME of its own, under `set -e -o pipefail`. Its output is shown only if it
# fails. A reader that stops early, such as `head`, may fail the pipeline: use `sed -n 1p`.

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../../../..")
BUILD=${BUILD:-$ROOT/build}
PERF=${PERF:-perf}
PERF_JIT=${PERF_JIT:-$BUILD/perf-jit}
WORKLOADS=$ROOT/tools/perf/tests/workloads/jit
SHARED=$ROOT/../shared
SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/jit-test.XXXXXX")
# How the name of a JavaScript function starts: in node 20 and later, and in node 18.
JS='(JS|LazyCompile|Function|InterpretedFunction):'
export ROOT BUILD PERF PERF_JIT WORKLOADS SHARED SCRATCH JS LC_ALL=C.UTF-8
unset PERF_BUILDID_DIR DEBUGINFOD_URLS JITDUMPDIR XDG_CONFIG_HOME
# No test has node use the network, and reading these takes it longer than all else at its start.
unset NODE_EXTRA_CA_CERTS

SKIPPED=77
failures=0
trap 'rm -rf "$SCRATCH"; ((failures == 0)) || exit 1' EXIT

check() {
	local title=$1 folder status
	shift
	[[ $title == *"${MATCH:-}"* ]] || return 0
	folder=$(mktemp -d "$SCRATCH/case.XXXXXX")
	mkdir "$folder/home" "$folder/work"
	(
		set -eE -o pipefail
		trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
		export HOME=$folder/home BEGAN=$folder/began
		: >"$BEGAN"
		cd "$folder/work"
		"$@"
	) >"$folder/log" 2>&1
	status=$?
	if ((status == 0)); then
		echo "ok - $title"
	elif ((status == SKIPPED)); then
		echo "ok - $title # SKIP $(tail -n 1 "$folder/log")"
	else
		echo "not ok - $title"
		tail -n 40 "$folder/log" | sed 's/^/#   /'
		failures=$((failures + 1))
	fi
}

skip() {
	echo "$*"
	exit "$SKIPPED"
}

fail() {
	echo "$*" >&2
	exit 1
}

need() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# need_stock_build FILE: one of those that `make perf-stock` leaves in the build folder.
need_stock_build() {
	[[ -z ${SANITIZE:-} ]] || skip "stock perf is not built with the sanitizers"
	[[ -f $1 ]] || skip "run: make perf-stock"
}

# Skips, saying what to set, if the kernel forbids recording. Any other failure of perf is one.
# A perf that has recorded is not asked again.
need_recording() {
	local said passed=$SCRATCH/records-${PERF//\//-}
	need "$PERF"
	[[ ! -e $passed ]] || return 0
	said=$("$PERF" record -N -B --no-bpf-event -e cpu-clock -o "$HOME/probe.data" true 2>&1) &&
		touch "$passed" && return
	[[ $said =~ perf_event_paranoid|[Pp]ermission ]] || fail "$PERF cannot record: $said"
	skip "perf may not record; run: sudo sysctl kernel.perf_event_paranoid=1"
}

# wait_until COMMAND...: tries it until it succeeds, and fails after two minutes.
wait_until() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "waited in vain for: $*"
		sleep 0.05
	done
}

# record [perf record options] -- COMMAND: writes perf.data.
record() {
	"$PERF" record -q -N --no-bpf-event -e cpu-clock -k mono -o perf.data "$@"
}

# perf script without the time that it takes to load symbols.
script_only() {
	"$PERF" script -G --symfs "$HOME" --kallsyms /dev/null "$@"
}

# expect_equal WHAT FOUND WANTED
expect_equal() {
	[[ $2 == "$3" ]] || fail "$1: found '$2', wanted '$3'"
}

# expect_at_least WHAT FOUND LEAST, for decimal numbers.
expect_at_least() {
	awk -v found="$2" -v least="$3" 'BEGIN { exit !(found != "" && found + 0 >= least + 0) }' ||
		fail "$1: found '$2', wanted at least $3"
}

# expect_match FILE REGEX
expect_match() {
	grep -aqE -- "$2" "$1" || fail "no line of $1 matches '$2':"$'\n'"$(head -n 25 "$1")"
}

# expect_no_match FILE REGEX. A bare `! grep` would not stop a test under `set -e`.
expect_no_match() {
	[[ -f $1 ]] || fail "$1 is missing"
	if grep -aE -m 5 -- "$2" "$1"; then
		fail "$1 must not match '$2'"
	fi
}

# expect_share FILE AMONG WANTED PERCENT: of the lines that match AMONG, so many match WANTED.
expect_share() {
	local all good
	all=$(grep -acE -- "$2" "$1") || true
	expect_at_least "lines of $1 that match '$2'" "$all" "${LEAST_SAMPLES:-20}"
	good=$(grep -aE -- "$2" "$1" | grep -acE -- "$3") || true
	echo "$good of $all match '$3'"
	((100 * good >= $4 * all)) && return
	grep -aE -- "$2" "$1" | grep -avE -- "$3" | cut -c -400 | sort | uniq -c | sort -rn | sed -n 1,10p
	fail "wanted $4%"
}

# expect_folder NAME...: what the current folder holds.
expect_folder() {
	expect_equal "the folder" "$(find . -mindepth 1 -maxdepth 1 -printf '%P\n' | sort | xargs)" "$*"
}

# expect_status STATUS COMMAND...
expect_status() {
	local wanted=$1 status=0
	shift
	"$@" || status=$?
	expect_equal "exit status of $*" "$status" "$wanted"
}

# Prints a folder for PATH that holds only perf-jit: the build folder may hold a perf too.
perf_jit_folder() {
	mkdir -p "$HOME/perf-jit-only"
	ln -sf "$PERF_JIT" "$HOME/perf-jit-only/perf-jit"
	echo "$HOME/perf-jit-only"
}

is_perf_7() {
	[[ $("$PERF" version) == 'perf version 7.'* ]]
}
