#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record --wall: the time that threads wait, against the programs' own clocks.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"
source "$(dirname "$0")/../lib/python.sh"

WAITS=$WORKLOADS/wall

need_switches() {
	need_recording
	"$PERF" stat -e task-clock:k true 2>/dev/null || skip "only root may sample the kernel here"
}

need_tracepoint() {
	need_switches
	"$PERF" stat -e sched:sched_switch true 2>/dev/null || skip "there is no tracepoint sched_switch"
}

# expect_near WHAT FOUND WANTED PERCENT
expect_near() {
	echo "$1: $2 us, against $3" | tee -a "${WALL_LOG:-/dev/null}"
	((100 * ($2 - $3) <= $4 * $3 && 100 * ($3 - $2) <= $4 * $3)) || fail "that is over $4% off"
}

# Each line of the file "truth" has a pattern, and the time that was waited under it.
expect_own_clock() {
	local part wanted
	fold "$@"
	while read -r part wanted; do
		expect_near "$part" "$(samples "$part")" "$wanted" 5
	done <truth
}

java_waits() {
	need_java
	need_switches
	javac -d . "$WAITS/Waits.java"
	jit_record --wall -- java Waits >truth 2>said
	expect_no_match said warning
	expect_own_clock -e waiting
	expect_at_least "the lock's time, against its holder's sleep" "$(samples Waits.contend)" \
		"$((2 * $(samples Waits.holdBriefly)))"
	"$PERF" report --stdio --children --no-inline -g none --sort sym >perf.txt
	expect_match perf.txt "Samples: .* of event 'waiting'"
	expect_equal "the longer, in perf" \
		"$(sed -n "/event 'waiting'/,\$p" perf.txt | grep -oE 'Waits.(contend|holdBriefly)' | sed -n 1p)" \
		Waits.contend
}

# record_node RECORDER...
record_node() {
	need node
	mkfifo slow
	{ for _ in 1 2 3 4 5; do sleep 0.1 && echo; done; } >slow &
	"$@" -- node --perf-prof --interpreted-frames-native-stack "$WAITS/waits.js" slow >truth
}

node_waits() {
	local cpu waiting event
	need_tracepoint
	record_node jit_record --wall
	# Its clock counts the CPU time in those functions too.
	expect_own_clock
	expect_stack_share ';park ' ';\[sleeping\] [0-9]+$' 95

	"$PERF_JIT" report --json -e cpu-clock >cpu.json
	cpu=$(node -p 'Math.round(require("./cpu.json").total / 1000)')
	fold -e waiting
	waiting=$(samples .)
	fold
	expect_near both "$(samples .)" "$((cpu + waiting))" 1
	fold --frames=user
	expect_near "both, in the user's frames" "$(samples .)" "$((cpu + waiting))" 1
	expect_match found ';park [^;]*;\[sleeping\] [0-9]+$'

	"$PERF_JIT" flamegraph
	expect_equal "events in the page" \
		"$(grep -aoE '"name":"(cpu-clock|waiting|wall)[^"]*","isTime":true' flamegraph.html | wc -l)" 3

	"$PERF_JIT" export -o wall.pb.gz
	for event in wall waiting cpu-clock; do
		"$PERF_JIT" report --json -e $event >wanted.json
		"$PERF_JIT" report --json -e $event -i wall.pb.gz >found.json
		node -e 'const [found, wanted] = [require("./found.json"), require("./wanted.json")];
			assert.deepEqual([found.total, found.activities], [wanted.total, wanted.activities])'
		[[ $event != waiting ]] ||
			expect_equal "the activity of waits" \
				"$(node -p 'require("./wanted.json").activities.waiting.total_percent')" 100
	done
}

by_hand() {
	need_tracepoint
	record_node record -e sched:sched_switch --switch-events -m 8M --call-graph dwarf,32768
	expect_own_clock
	"$PERF_JIT" inject --jit-stacks -i perf.data -o resolved.data
	expect_own_clock -i resolved.data
	expect_match <("$PERF" evlist -i resolved.data) '^waiting$'
}

# The command runs where tracefs is out of sight.
without_tracepoint() {
	need_switches
	record_node unshare --mount sh -c \
		'mount -t tmpfs none /sys/kernel && exec "$@"' sh "$PERF_JIT" record --wall
	expect_own_clock
	expect_stack_share ';park ' ';\[blocked\] [0-9]+$' 95
}

disk_and_cpu() {
	need_tracepoint
	need dd taskset
	jit_record --wall -- taskset 1 sh -c 'dd if=/dev/zero of=synced bs=64k count=20 oflag=dsync
		timeout 0.5 sha1sum /dev/zero & timeout 0.5 md5sum /dev/zero; wait'
	fold -e waiting
	[[ $(stat -f -c %T .) == tmpfs ]] || expect_match found '^dd;.*;\[disk wait\] [0-9]+$'
	expect_stack_share '^md5sum;' ';\[waiting for a CPU\] [0-9]+$' 50
	expect_at_least "microseconds without a CPU" "$(samples '^(md5|sha1)sum;')" 200000
}

# The process is asleep before the recording, and from its middle to its end.
open_waits() {
	need_switches
	need node
	start node --perf-basic-prof --interpreted-frames-native-stack "$WAITS/waits.js"
	jit_record --wall -p "$started" -- sh -c 'sleep 0.3; a=$(date +%s%6N); kill -USR2 "$0"; sleep 1.5
		echo $(($(date +%s%6N) - a)) >open' "$started"
	rm -f "/tmp/perf-$started.map"
	fold -e waiting --tid "$started"
	expect_near "the wait that is open at the end" "$(samples ';park ')" "$(<open)" 20
}

hung_process() {
	need_switches
	sleep 1000 &
	end_with_test $!
	wait_until grep -q '(sleep) S' "/proc/$!/stat"
	jit_record --wall -p $! -- sleep 2 2>said
	expect_no_match said warning
	fold
	expect_stack_share . '^sleep;\[waiting, stack not sampled\] ' 100
	expect_at_least "microseconds of waiting" "$(samples .)" 1500000
	expect_match <("$PERF" script -F comm,event) '^ *sleep +waiting:'
}

python_waits() {
	need_python 314
	need_switches
	cat >nap.py <<-'END'
		import time
		def nap():
		    for _ in range(40):
		        time.sleep(0.02)
		def work():
		    while time.process_time() < 0.7:
		        sum(range(2000))
		time.sleep(0.2)
		nap()
		work()
	END
	jit_record --wall -- "$PYTHON" nap.py 2>said
	expect_no_match said warning
	fold -e waiting
	expect_at_least "microseconds in nap" "$(samples 'py::<module>:.*py::nap:')" 600000
	fold -e cpu-clock
	expect_stack_share 'py::work:' ';Py_RunMain;.*py::work:' 60
}

many_switches() {
	local pid switches waited
	need_switches
	need cc
	cc -O1 -o switches "$WAITS/switches.c"
	jit_record --wall -- ./switches >truth 2>said
	read -r pid switches waited <truth
	echo "$switches switches, $(stat -c %s perf.data) bytes" | tee -a "${WALL_LOG:-/dev/null}"
	expect_match said 'warning: the program switches too often'
	expect_at_least "bytes to spare" $((20 << 20)) "$(stat -c %s perf.data)"
	fold -e waiting --tid "$pid"
	expect_match found ';\[waiting, stack not sampled\] [0-9]+$'
	expect_near "all its waits" "$(samples .)" "$waited" 40
}

refuses_a_user() {
	need_recording
	need_stranger
	(($(</proc/sys/kernel/perf_event_paranoid) >= 2)) || skip "users may sample the kernel here"
	cp "$PERF_JIT" .
	chmod 777 . "$HOME"
	expect_status 1 "${STRANGER[@]}" ./perf-jit record --wall -- touch ran 2>said
	expect_match said 'error: --wall .* sudo sysctl kernel.perf_event_paranoid=1'
	expect_folder perf-jit said
}

check "wall: Java's monitor, sleep and socket are within 5% of its clock" java_waits
check "wall: so are node's Atomics.wait and synchronous read, in every view" node_waits
check "wall: a recording of the tracepoint by hand gives the same" by_hand
check "wall: so does one without tracepoints, but for the kind of wait" without_tracepoint
check "wall: disk waits and waits for a CPU are told apart" disk_and_cpu
check "wall: with -p, a wait that is open at the end counts" open_waits
check "wall: so does one that lasts all through the recording" hung_process
check "wall: Python's waits have their frames" python_waits
check "wall: a program that switches all the time gets a warning, and keeps its total" many_switches
check "wall: a user who may not sample switches is told what to set" refuses_a_user
