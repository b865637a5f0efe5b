#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit record: its command line, Java and node, signals, and what it leaves behind.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"

JAVA_STACK='^;[^;]*Spin\.leaf[^;]*;[^;]*(Spin\.middle|Interpreter).*;JavaMain'
NODE_STACK="^;${JS}[^;]*(leaf|middle|outer) .*;node::Start"

statuses() {
	need_recording
	expect_status 42 jit_record -- sh -c 'exit 42'
	expect_status 137 jit_record -- sh -c 'kill -KILL $$'
	cp perf.data "$HOME/earlier"
	expect_status 127 jit_record -- no-such-program
	expect_status 126 jit_record -- "$HOME/earlier"
	expect_status 1 jit_record --no-such-option -- true
	expect_status 1 jit_record -q -o missing/perf.data -- true 2>said
	expect_match said 'without -q it says why'
	expect_status 1 jit_record -p 4194304
	PERF=no-such-perf expect_status 1 jit_record -- true
	cmp perf.data "$HOME/earlier"
}

options() {
	need_recording
	echo through | "$PERF_JIT" record -qe cpu-clock -F99 --out mine.data cat -u >out
	expect_match out '^through$'
	"$PERF" evlist -v -i mine.data >out
	expect_match out 'sample_freq ?\}: 99,.*CALLCHAIN.*clockid: 1'
	expect_no_match out STACK_USER
	jit_record --no-call-graph --jit-runtimes=node env >out
	expect_match out '^NODE_OPTIONS=.*--perf-prof'
	expect_no_match out JAVA_TOOL_OPTIONS=.*agentpath
	"$PERF" evlist -v >out
	expect_no_match out CALLCHAIN
}

# chooses MODE COMMAND...
chooses() {
	jit_record -v -- "${@:2}" 2>out || true
	expect_match out "running .* --call-graph $1"
}

stack_modes() {
	need_recording
	printf '#!/bin/sh\n# not node\nexit\nexec python3 app\n' >python-app
	printf '#!/bin/sh\n# not python\nexit\nexec java -jar app.jar a.py\n' >java-app
	chmod +x python-app java-app
	chooses dwarf ./python-app
	chooses dwarf sh -c 'exit; /usr/bin/python3.13 app'
	chooses fp ./java-app
	chooses fp true
}

java_through_wrapper() {
	need_java
	mkdir "$HOME/it's a, \"dir\""
	TMPDIR="$HOME/it's a, \"dir\"" JAVA_TOOL_OPTIONS=-Dgreeting=mine \
		jit_record -- sh -c '"$@"; exit 3' sh "${SPIN_JAVA[@]}" >"$HOME/out" || status=$?
	expect_equal status "${status:-0}" 3
	expect_match "$HOME/out" '^ready .* mine$'
	expect_stacks "$JAVA_STACK"
	expect_folder perf.data perf.data.jit
	expect_no_litter
}

node_through_wrapper() {
	need node
	need_recording
	mkdir sub
	touch jit-1.dump isolate-0x1-1-v8.log
	# shellcheck disable=SC2016
	NODE_OPTIONS=--title=mine jit_record -- sh -c 'echo >made; cd sub; node "$0"; true' \
		"$SPIN/spin.js" >"$HOME/out"
	expect_match "$HOME/out" '^ready .* mine$'
	expect_stacks "$NODE_STACK"
	rmdir sub
	expect_folder isolate-0x1-1-v8.log jit-1.dump made perf.data perf.data.jit
	expect_no_litter
}

node_in_read_only_folder() {
	need node unshare
	need_recording
	unshare -rm true || skip "namespaces can't be made here"
	# shellcheck disable=SC2016
	unshare -rm sh -ec 'mount -t tmpfs -o ro none .; cd "$PWD"; exec "$@"' sh \
		"$PERF_JIT" record -e cpu-clock -F 499 -o "$HOME/perf.data" node "$SPIN/spin.js" >out
	expect_equal "lines of output" "$(wc -l <out)" 1
	expect_stacks "$NODE_STACK" -i "$HOME/perf.data"
}

others_logs_stay() {
	need node
	need_recording
	mkfifo "$HOME/go" "$HOME/done"
	(read -r <"$HOME/go" && node --perf-prof -e 0 && echo >"$HOME/done") &
	end_with_test $!
	# shellcheck disable=SC2016
	jit_record -- sh -c 'echo >~/go; read -r _ <~/done; node --prof -e 0'
	wait
	expect_equal dumps "$(find . -name 'jit-*.dump' | wc -l)" 1
	expect_equal "V8 logs" "$(find . -name 'isolate-*.log' | wc -l)" 2
}

ctrl_c() {
	need node python3
	need_recording
	PATH=$(perf_jit_folder):$PATH expect_status 130 python3 "$SPIN/press-ctrl-c.py" \
		"$PERF" jit record -e cpu-clock -F 499 -- node "$SPIN/spin.js" forever
	expect_folder perf.data perf.data.jit
	expect_stacks "$NODE_STACK"
	expect_no_litter
}

ctrl_c_is_the_commands() {
	need python3
	need_recording
	expect_status 7 python3 "$SPIN/press-ctrl-c.py" "$PERF_JIT" record -e cpu-clock -- \
		sh -c 'trap "sleep 0.2; exit 7" INT; echo ready; while :; do :; done'
	expect_status 143 python3 "$SPIN/press-ctrl-c.py" "$PERF_JIT" record -e cpu-clock -- \
		sh -c 'trap "" INT; echo ready; exec sleep 100'
}

terminated() {
	need_java
	start "$PERF_JIT" record -e cpu-clock -F 499 -- "${SPIN_JAVA[@]}" forever
	kill -TERM "$started"
	expect_status 143 wait "$started"
	expect_stacks "$JAVA_STACK"
}

# A command that lasts until process $1 has had half a second more of CPU time.
# shellcheck disable=SC2016
BUSY_FOR_A_WHILE='ticks() { cut -d" " -f14 "/proc/$1/stat"; }; end=$(($(ticks "$1") + 50))
	while [ "$(ticks "$1")" -lt $end ]; do sleep 0.1; done'

attach() {
	need_java
	start "${SPIN_JAVA[@]}" forever
	for output in first.data second.data; do
		jit_record -o $output -p "$started" -- sh -c "$BUSY_FOR_A_WHILE" sh "$started"
		expect_stacks "$JAVA_STACK" -i $output
		expect_equal "dumps left open" "$(find "/proc/$started/fd" -lname '*jit-*.dump*')" ""
	done
	expect_no_match "$HOME/started.log" 'thread dump'
}

attach_in_container() {
	local jvm
	need_java
	need unshare
	unshare -mpf true || skip "namespaces can't be made here"
	# It has its own /tmp, and our build folder is hidden from it.
	# shellcheck disable=SC2016
	start unshare -mpf --mount-proc --kill-child sh -ec 'cd "$SCRATCH/classes"
		mount -t tmpfs none "$BUILD"; mount -t tmpfs none /tmp; cp Spin.class /tmp; cd /tmp
		exec java -XX:+PreserveFramePointer -XX:-Inline Spin forever'
	read -r jvm _ <"/proc/$started/task/$started/children" || true
	jit_record -p "$jvm" -- sh -c "$BUSY_FOR_A_WHILE" sh "$jvm"
	expect_stacks '^;[^;]*Spin\.leaf.*Spin\.(middle|outer)'
	"$PERF" evlist -v >out
	expect_no_match out STACK_USER
	expect_equal "left in its /tmp" "$(find "/proc/$jvm/root/tmp" -name 'perfjit.*')" ""
}

attach_to_node() {
	need node
	need_recording
	start node "$SPIN/spin.js" forever
	jit_record -p "$started" -- true 2>out
	expect_match out "node \(pid $started\).*restart it with --perf-prof"
}

moved_dump() {
	need node
	need_recording
	mkdir moved
	# shellcheck disable=SC2016
	jit_record --jit-runtimes none --jit-search moved -- \
		sh -c 'node --perf-prof "$0"; mv jit-*.dump moved' "$SPIN/spin.js"
	expect_stacks "$NODE_STACK"
	expect_equal "dumps that stay" "$(find moved -name 'jit-*.dump' | wc -l)" 1
}

own_clock_and_closed_pipe() {
	need_recording
	jit_record -k mono -- sh -c 'echo one; sleep 0.5; grep SigBlk /proc/self/status >mask' 2>&1 |
		head -n 1
	expect_match mask '^SigBlk:\s0+$'
	"$PERF" report --header-only >header
	expect_match header 'use_clockid = 1'
	expect_no_match header 'data size +: 0$'
}

check "the command's status is passed on, and a failure keeps the earlier recording" statuses
check "options go to perf record, and the user's win" options
check "the user may give -k, and a reader that goes away costs no profile" own_clock_and_closed_pipe
check "DWARF stacks are chosen for Python, also behind a script" stack_modes
check "Java behind a wrapper: whole stacks, the user's options, no litter" java_through_wrapper
check "node behind a wrapper: whole stacks, the user's options, no litter" node_through_wrapper
check "node in a read-only folder has names, and its output stays clean" node_in_read_only_folder
check "--jit-search finds a dump that the command moved" moved_dump
check "another process's logs and the user's own V8 profile stay" others_logs_stay
check "Ctrl-C on perf jit gives a profile before the prompt returns" ctrl_c
check "the command may handle Ctrl-C, and is ended if it ignores it" ctrl_c_is_the_commands
check "SIGTERM gives a profile" terminated
check "-p attaches to a JVM, twice" attach
check "-p attaches to a JVM in a container" attach_in_container
check "-p says what to restart node with" attach_to_node
