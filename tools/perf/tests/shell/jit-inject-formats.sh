#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Inject on each form in which perf record writes, and when things go wrong.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

TRACEPOINT=syscalls:sys_enter_mmap

need_tracepoints() {
	need_recording
	"$PERF" record -q -N -B --no-bpf-event -e "$TRACEPOINT" -o "$HOME/probe.data" true ||
		skip "perf may not record $TRACEPOINT; it needs root and tracefs"
}

same_but_named() {
	record_node "$@"
	inject -i perf.data -o out.data
	expect_hot_function out.data
	expect_nothing_lost perf.data out.data
}

tracepoint() {
	local file
	need_tracepoints
	same_but_named -e "$TRACEPOINT"
	inject -i perf.data -o - >piped.data
	inject -i - -o back.data <piped.data
	script_only -i perf.data | grep "$TRACEPOINT" >wanted
	expect_match wanted 'prot: '
	for file in out.data piped.data back.data; do
		script_only -i "$file" | grep "$TRACEPOINT" | diff wanted -
	done
}

# pipes [perf record options]
pipes() {
	need node
	need_recording
	record -o - "$@" -- "${NODE[@]}" | tee raw.data | inject -i - -o - | tee piped.data |
		expect_hot_function -
	script_only --show-task-events --show-round-events -F pid,time -i - <raw.data >wanted
	expect_match wanted FINISHED_ROUND
	script_only --show-task-events --show-round-events -F pid,time -i - <piped.data | diff wanted -

	inject -i - -o file.data <raw.data
	expect_hot_function file.data
	"$PERF" report --no-inline --header-only -i file.data >header
	expect_match header '^# hostname'
	expect_match header 'name = cpu-clock'
	"$PERF" buildid-list -i file.data >ids
	expect_match ids 'file.data.jit/jit-'

	inject -i file.data -o - | expect_hot_function -
}

threads() {
	record_node --threads "$@"
	inject -i perf.data -o out.data
	inject -i perf.data -o out.data
	expect_equal "files" "$(ls out.data)" "$(ls perf.data)"
	expect_hot_function out.data
	expect_equal "records" "$(records_of out.data)" "$(records_of perf.data)"

	mkdir precious
	touch precious/thesis
	expect_status 1 inject -i perf.data -o precious
	[[ -f precious/thesis ]]
}

# Where there is no /proc/kcore to record, the folder is made as perf record --kcore makes it.
kcore() {
	record_node
	mkdir -p with.data/kcore_dir
	mv perf.data with.data/data
	echo "0 T symbol" >with.data/kcore_dir/kallsyms
	inject -i with.data -o out.data
	diff -r with.data/kcore_dir out.data/kcore_dir
	expect_hot_function out.data
	inject -i with.data -o - >piped.data 2>said
	expect_match said 'warning: no pipe can carry with.data/kcore_dir'
}

killed_recorder() {
	need node
	need_recording
	# shellcheck disable=SC2016 # the inner shell's parent is perf
	record -m 8 "$@" -- sh -c '"$@"; kill -9 $PPID' sh "${NODE[@]}" 0.5 || true
	inject -i perf.data -o out.data 2>said
	expect_match said 'perf.data was not finished'
	expect_hot_function out.data
}

earlier_output() {
	record_node --call-graph dwarf
	inject -i perf.data -o out.data
	cksum perf.data out.data out.data.jit/* >"$HOME/before"
	find . | sort >"$HOME/files"
}

expect_untouched() {
	cksum perf.data out.data out.data.jit/* | diff "$HOME/before" -
	find . | sort | diff "$HOME/files" -
}

full_disk() {
	earlier_output
	mkdir "$HOME/small"
	unshare -m true || skip "a small file system needs root"
	# shellcheck disable=SC2016
	unshare -m bash -c 'mount -t tmpfs -o size=2m small "$1" && echo earlier >"$1/out.data" &&
		{ "$PERF_JIT" inject -i perf.data -o "$1/out.data"; echo "status $?"; } &&
		cat "$1/out.data" && ls -A "$1"' bash "$HOME/small" >"$HOME/said" 2>&1
	expect_match "$HOME/said" 'cannot write .*small.*: No space left on device'
	expect_equal "the rest" "$(tail -n +2 "$HOME/said" | xargs)" \
		"status 1 earlier out.data out.data.jit"
	expect_untouched
}

# strace sends the signal as inject enters the call that copies the samples.
signalled() {
	local signal status
	need strace
	earlier_output
	for signal in INT KILL; do
		status=0
		strace -o /dev/null -e trace=copy_file_range -e "inject=copy_file_range:signal=$signal" \
			env --default-signal=INT "$PERF_JIT" inject -i perf.data -o out.data || status=$?
		expect_equal "status after SIG$signal" "$status" $((128 + $(kill -l "$signal")))
		expect_untouched
	done
}

not_a_recording() {
	echo "some text" >text
	: >empty
	for name in text empty missing; do
		expect_status 1 inject -i "$name" -o out.data 2>said
		expect_match said "^perf-jit: error: .*$name"
	done
	expect_status 1 inject -i /dev/zero -o out.data
	[[ ! -e out.data ]]
}

check "a compressed recording" same_but_named -z -g -m 8
check "several events in a group that the leader reads" same_but_named -e '{task-clock,page-faults}:S'
check "a tracepoint beside the clock, through a pipe too" tracepoint
check "pipes in and out" pipes
check "compressed pipes in and out" pipes -z
check "a --threads directory" threads
check "a compressed --threads directory" threads -z
check "a --kcore directory" kcore
check "a recording whose recorder was killed" killed_recorder
check "a compressed recording whose recorder was killed" killed_recorder -z
check "a full disk leaves the earlier output" full_disk
check "SIGINT and SIGKILL leave the earlier output and no litter" signalled
check "what is no recording is refused by name" not_a_recording
