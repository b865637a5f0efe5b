#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit record: its command line, Java and node, signals, and what it leaves behind.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"

JAVA_STACK='^;[^;]*Spin\.leaf[^;]*;[^;]*Spin\.middle.*;Spin\.main.*;JavaMain'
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
	expect_match said 'cannot write missing/perf.data'
	expect_status 1 jit_record -q -e no-such-event -- true 2>said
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

# chooses MODE [OPTION...] -- COMMAND...
chooses() {
	"$PERF_JIT" record -v -e cpu-clock "${@:2}" 2>out || true
	expect_match out "running .* --call-graph $1"
}

stack_modes() {
	need_recording
	printf '#!/bin/sh\n# not node\nexit\nexec python3 app\n' >python-app
	printf '#!/bin/sh\n# not python\nexit\nexec java -jar app.jar a.py\n' >java-app
	printf '#!/bin/sh\nexec ./java-app ./outer\n' >outer
	chmod +x python-app java-app outer
	chooses dwarf -- ./python-app
	chooses dwarf --no-jit-stacks -- sh -c 'exit; /usr/bin/python3.13 app'
	expect_match out ' -F 499 '
	chooses dwarf -- ./outer
	expect_match out ' -F (299|99) '
	expect_no_match out PreserveFramePointer
	chooses fp --no-jit-stacks -- ./java-app
	expect_match out PreserveFramePointer
	chooses fp -- true
}

# resolves YES|NO [OPTION...]
resolves() {
	jit_record -q "${@:2}" -- node -e 0
	"$PERF" buildid-list >ids
	expect_equal "resolved with '${*:2}'" "$(grep -q 'jit-0-0\.so' ids && echo YES || echo NO)" "$1"
}

resolving() {
	need node
	need_recording
	resolves YES
	resolves NO --no-jit-stacks
	resolves NO -g
	resolves YES --call-graph dwarf --jit-stacks
	"$PERF" evlist -v >out
	expect_no_match out STACK_USER
	"$PERF" report --stdio --time 10%-90% >out
	expect_match out '^# Samples'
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
	[[ $(command -v "$PERF") != */newest/perf ]] || skip "this perf runs under its loader's name"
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
	jit_record --no-jit-stacks -p "$jvm" -- sh -c "$BUSY_FOR_A_WHILE" sh "$jvm"
	expect_stacks '^;[^;]*Spin\.leaf.*Spin\.(middle|outer)'
	"$PERF" evlist -v >out
	expect_no_match out STACK_USER
	jit_record -p "$jvm" -- true
	expect_equal "agents" "$(grep -o '/.*jvmti.*' "/proc/$jvm/maps" | sort -u | wc -l)" 1
	expect_equal "left in its /tmp" "$(find "/proc/$jvm/root/tmp" -name 'perfjit.*')" ""
}

# The advice is followed to the letter, and node is still running when its logs are read.
attach_to_node() {
	local options
	need node
	need_recording
	start node "$SPIN/spin.js" forever
	jit_record -p "$started" -- true 2>out
	kill "$started"
	read -ra options < <(sed -n "s/.*node (pid $started).*restart it with \([^,]*\),.*/\1/p" out)
	rm "$HOME/started.log"
	start node "${options[@]}" "$SPIN/spin.js" forever
	jit_record -p "$started" -- sh -c "$BUSY_FOR_A_WHILE" sh "$started" 2>out
	kill "$started"
	rm "/tmp/perf-$started.map" "$HOME/started.log"
	expect_no_match out warning
	expect_stacks '^;[^;]*(leaf|middle|outer) '
	start node --perf-prof "$SPIN/spin.js" forever
	jit_record -p "$started" -- true 2>out
	expect_match out "node \(pid $started\) buffers its dump.*restart it with ${options[*]}"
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

# A third of the time goes to reading /dev/zero, which the kernel does.
kernel_time() {
	local share
	need node
	need_recording
	need_stranger
	(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip "users may sample the kernel here"
	cp "$PERF_JIT" "$BUILD/libperf-jit-logs.so" .
	chmod 777 . "$HOME"
	"${STRANGER[@]}" ./perf-jit record -e cpu-clock -F 999 -- node -e '
		const zero = fs.openSync("/dev/zero"), buffer = Buffer.alloc(1 << 22);
		while (process.cpuUsage().system < 500000) fs.readSync(zero, buffer);
		while (process.cpuUsage().user < 1000000) for (let i = 0; i < 1e7; i++);'
	share=$("$PERF_JIT" flamegraph -f --folded |
		awk '{ all += $NF } /not sampled/ { kernel += $NF } END { print int(100 * kernel / all) }')
	((share >= 20 && share <= 50)) || fail "the kernel has $share%"
	expect_at_least "samples that perf reads" "$("$PERF" script -f -G -F tid | wc -l)" 300
}

lost_samples() {
	need node
	need_recording
	# shellcheck disable=SC2016
	jit_record -m 128K --call-graph dwarf,32768 --jit-stacks -- \
		sh -c 'kill -STOP $PPID; node "$0"; kill -CONT $PPID; node "$0"' "$SPIN/spin.js" 2>said
	expect_match said 'warning: perf lost [0-9]+ samples'
	expect_match said 'fewer samples with -F'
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
check "stack copies are chosen for Python and Java, also behind scripts" stack_modes
check "stacks are resolved unless the user chooses how they are taken" resolving
check "Java behind a wrapper: whole stacks, the user's options, no litter" java_through_wrapper
check "node behind a wrapper: whole stacks, the user's options, no litter" node_through_wrapper
check "node in a read-only folder has names, and its output stays clean" node_in_read_only_folder
check "--jit-search finds a dump that the command moved" moved_dump
check "another process's logs and the user's own V8 profile stay" others_logs_stay
check "Ctrl-C on perf jit gives a profile before the prompt returns" ctrl_c
check "the command may handle Ctrl-C, and is ended if it ignores it" ctrl_c_is_the_commands
check "time in the kernel that a user may not sample is one frame" kernel_time
check "lost samples are counted, with what to do" lost_samples
check "SIGTERM gives a profile" terminated
check "-p attaches to a JVM, twice" attach
check "-p attaches to a JVM in a container" attach_in_container
check "-p says what to restart node with" attach_to_node
