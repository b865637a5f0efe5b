#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The files of perf jit record: private while it runs, and afterwards neither lost nor left.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"
source "$(dirname "$0")/lib/runtimes.sh"

OPTIONS=()
# Python writes its logs only where its frames can't be read, as with an event that is no clock.
TRAMPOLINES=(-e major-faults)

# Prints each file that the process $1 holds open and that is named like a log.
logs_of() {
	find "/proc/$1/fd" -type l -printf '%l\n' | grep -E '(jit-.*\.dump|perf-.*\.map|v8\.log)$'
}

# private_logs COMMAND...: it says "ready" and then waits. Whatever the umask, its logs are ours.
private_logs() {
	local log pid
	umask 0
	export TMPDIR=$HOME
	start "$PERF_JIT" record -e cpu-clock -F 99 "${OPTIONS[@]}" -- sh -c 'echo $$ >~/pid; exec "$@"' sh "$@"
	pid=$(<"$HOME/pid")
	logs_of "$pid" >"$HOME/logs"
	expect_match "$HOME/logs" dump
	while read -r log; do
		expect_equal "mode of $log" "$(stat -c %a "$log")" 600
	done <"$HOME/logs"
	expect_match <(stat -c %a "$HOME"/perfjit.*) '^7(00|11)$'
	expect_folder
	kill -KILL "$pid"
	expect_status 137 wait "$started"
	expect_folder perf.data perf.data.jit
	while read -r log; do
		[[ ! -e $log ]] || fail "$log is left"
	done <"$HOME/logs"
}

private_node() {
	need node
	need_recording
	private_logs node "$SPIN/spin.js" forever
}

private_python() {
	need_python_with_dumps
	OPTIONS=("${TRAMPOLINES[@]}")
	private_logs "$PYTHON" -u -c 'import time; print("ready"); time.sleep(600)'
}

private_erlang() {
	need_erlang
	private_logs erl +S 1 -noshell -eval 'io:format("ready~n"), timer:sleep(600000).'
}

private_php() {
	need_php
	private_logs php "${PHP_JIT[@]}" -r 'echo "ready\n"; sleep(600);'
}

# The hot function is the last in the dump, and the process never closes that.
killed_python() {
	need_python_with_dumps
	cat >job.py <<-EOF
		import os, time
		def grind():
		    while time.process_time() < 0.6:
		        sum(range(1000))
		    os._exit(0)
		if os.fork() == 0:
		    grind()
		os.wait()
	EOF
	SECRET=hunter2-of-the-test jit_record "$@" -- "$PYTHON" job.py 2>said
	expect_equal warnings "$(grep -c warning said)" "$(($# > 0))"
	expect_stacks 'py::grind:.*Py_BytesMain'
	expect_no_match perf.data hunter2-of-the-test
}

# All three programs have one pid, and so one name for their dumps.
execs() {
	need node
	need_python_with_dumps
	cat >job.py <<-EOF
		import os, sys, time
		def work(end):
		    while time.process_time() < end:
		        sum(range(1000))
		def first():
		    work(time.process_time() + 0.3)
		    os.execv(sys.executable, [sys.executable, "job.py", "again"])
		def second():
		    work(time.process_time() + 0.3)
		    os.execvp("node", ["node", "$SPIN/spin.js"])
		second() if sys.argv[1:] else first()
	EOF
	jit_record "$@" -- "$PYTHON" job.py 2>said
	expect_no_match said 'warning: .*dump'
	expect_stacks 'py::work:.*py::first:'
	expect_stacks 'py::work:.*py::second:'
	expect_stacks "${JS}[^;]*(leaf|middle|outer) "
}

asked_for_logs_stay() {
	local pid
	need node
	need_python_with_dumps
	mkdir by-option by-variable by-script
	jit_record -o "$HOME/perf.data" -- sh -ec '
		(cd by-option; node --perf-prof -e 0)
		(cd by-variable; NODE_OPTIONS="$NODE_OPTIONS --perf-prof" node -e 0)
		(cd by-script; node "$1" --perf-prof --prof 2>&1 | head -n 1)
		"$0" -X perf_jit -c "import os; print(os.getpid())" >~/pid' "$PYTHON" "$WORKLOADS/collatz.js"
	pid=$(<"$HOME/pid")
	rm "/tmp/jit-$pid.dump"
	expect_equal dumps "$(find . -name 'jit-*.dump' -printf '%h\n' | sort | xargs)" \
		'./by-option ./by-variable'
	expect_equal "left by a script's own options" "$(ls by-script)" ""
}

lost_records() {
	need node
	need_recording
	# perf hears nothing of a child, as if its records had been lost.
	jit_record --no-inherit -- sh -c 'node -p process.pid >~/pid; true'
	expect_equal logs "$(find . /tmp -maxdepth 1 -name "*-$(<"$HOME/pid")[-.]*")" ""
}

two_at_once() {
	local first
	need node
	need_recording
	jit_record -- sh -c 'node "$0"; '"$UNTIL_FILE" "$SPIN/spin.js" "$HOME/a" "$HOME/b" &
	first=$!
	wait_until test -e "$HOME/a"
	jit_record -- sh -c 'sed s/leaf/petal/g "$0" >~/b.js; node ~/b.js; : >~/b' "$SPIN/spin.js"
	wait "$first"
	rm -rf "$HOME/.debug"
	cat <(stacks -i perf.data) <(stacks -i perf.data.old) >"$HOME/both"
	expect_at_least "of the first" "$(grep -c 'leaf ' "$HOME/both")" 50
	expect_at_least "of the second" "$(grep -c 'petal ' "$HOME/both")" 50
	expect_folder perf.data perf.data.jit perf.data.old
}

is_clear() {
	[[ -z $(find "$HOME" -name 'perfjit.*' -exec find {} -name 'logs.*' \;) ]]
}

killed() {
	local perf
	need_recording
	echo earlier >perf.data
	TMPDIR=$HOME "$PERF_JIT" record -e cpu-clock --call-graph dwarf -- \
		sh -c 'echo $PPID >~/perf; ('"$UNTIL_FILE"') && : >~/ran-on' sh "$HOME/on" "$HOME/off" &
	end_with_test $!
	wait_until test -e "$HOME/on"
	perf=$(<"$HOME/perf")
	kill -KILL "$started"
	wait_until has_ended "$perf"
	wait_until is_clear
	touch "$HOME/off"
	wait_until test -e "$HOME/ran-on"
	expect_folder perf.data
	expect_equal "the earlier output" "$(<perf.data)" earlier
}

daemon() {
	need node
	need_recording
	jit_record -- sh -c 'node -e "fs.writeFileSync(\"pid\", String(process.pid));
		setTimeout(() => 0, 600000)" >/dev/null 2>&1 &
		for _ in $(seq 2400); do [ -s pid ] && break; sleep 0.05; done' 2>said
	end_with_test "$(<pid)"
	expect_match said "warning: node \(pid $started\) outlives the recording"
}

full_disk() {
	need unshare node
	need_recording
	unshare -m true || skip "namespaces can't be made here"
	mkdir small
	unshare -m sh -ec 'mount -t tmpfs -o size=32m none small; "$@"; cp -a small/. .' sh \
		"$PERF_JIT" record -e cpu-clock -F 249 -m 1M --call-graph dwarf,32768 -o small/perf.data \
		--jit-images "$HOME/images" -- \
		sh -c 'for _ in 1 2 3 4 5; do node "$0"; done' "$SPIN/spin.js" >out 2>said || fail "$(<said)"
	expect_equal "runs" "$(grep -c '^ready' out)" 5
	expect_match said 'warning: the recording ends here'
	expect_at_least samples "$(script_only -F tid | wc -l)" 20
}

failed_inject() {
	need node
	need_recording
	touch images
	TMPDIR=$HOME expect_status 1 jit_record --jit-images images/x -- node "$SPIN/spin.js" 2>said
	expect_equal mode "$(stat -c %a perf.data)" 600
	eval "\"\$PERF_JIT\" $(sed -n 's/.*to try again, run: perf jit //p' said)"
	expect_stacks 'leaf .*node::Start'
}

threads() {
	need node
	need_recording
	jit_record --threads -- node "$SPIN/spin.js"
	jit_record --threads -g -- true
	expect_stacks 'leaf .*node::Start' -i perf.data.old
	expect_folder perf.data perf.data.jit perf.data.old
}

check "node's logs are private" private_node
check "Python's logs are private" private_python
check "Erlang's logs are private" private_erlang
check "PHP's logs are private" private_php
check "a Python that ends abruptly has its names, and its environment is not kept" killed_python
check "so it is with trampolines" killed_python "${TRAMPOLINES[@]}"
check "a runtime that execs another keeps its names" execs
check "so it does if each has a dump" execs "${TRAMPOLINES[@]}"
check "logs that the user asked for stay, also behind a wrapper" asked_for_logs_stay
check "the logs of a process that perf did not see are removed" lost_records
check "two records with one output both keep their profiles" two_at_once
check "killing record ends perf and leaves nothing, and the command runs on" killed
check "a daemon that outlives record is pointed out" daemon
check "a disk that fills ends the recording, not the command" full_disk
check "after inject has failed, the advice works" failed_inject
check "perf's --threads works, and keeps the earlier recording" threads
