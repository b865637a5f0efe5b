#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit record does no harm to a JVM, whether it starts it or attaches to it.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"

NAMED='Spin\.leaf.*Spin\.main'

class_data() {
	need_java
	need jar
	jar cf spin.jar -C "$SCRATCH/classes" .
	echo '-cp spin.jar "-XX:ArchiveClassesAtExit=b.jsa"' >arguments
	cat >app <<-EOF
		JDK_JAVA_OPTIONS=-XX:ArchiveClassesAtExit=a.jsa java -cp spin.jar Spin
		java @arguments Spin
		java -Xshare:on -XX:SharedArchiveFile=a.jsa -XX:-Inline -cp spin.jar Spin
	EOF
	jit_record -- sh -ec "$(<app)" >out 2>said
	expect_equal runs "$(grep -c '^ready' out)" 3
	expect_match said 'warning: Java .* -XX:ArchiveClassesAtExit=a.jsa .* left off'
	expect_stacks "$NAMED"
	java -Xshare:on -XX:SharedArchiveFile=b.jsa -cp spin.jar Spin
}

# Sets PERF_JIT to a copy in the folder $1.
install_in() {
	mkdir -p "$1"
	cp "$PERF_JIT" "$BUILD/libperf-jit-logs.so" "$JAVA_AGENT" "$1"
	unset PERF_JIT_AGENT
	PERF_JIT=$1/perf-jit
}

odd_paths() {
	need_java
	install_in "$HOME/a=b c:d"
	mkdir "$HOME/t=mp"
	TMPDIR=$HOME/t=mp jit_record -- "${SPIN_JAVA[@]}" 2>said
	expect_no_match said 'warning|ld\.so'
	expect_stacks "$NAMED"
	[[ ! -e $(sed -n 's/^Picked up.*-agentpath:\([^=]*\)=.*/\1/p' said) ]]
}

other_user() {
	need_java
	need_stranger
	install_in "$HOME/private"
	chmod 700 "$HOME/private"
	jit_record -- "${STRANGER[@]}" java -XX:-UsePerfData "${SPIN_JAVA[@]:1}" 2>said
	expect_no_match said 'warning|ld\.so'
	expect_stacks "$NAMED"
}

# A JVM that a daemon starts later still has our agent in its options.
daemon_starts_jvm() {
	need_java
	install_in "$HOME/a=b"
	jit_record -- sh -c '(sh -c "$UNTIL_FILE" sh on off && "$@" >out 2>err; echo $? >status) &
		for _ in $(seq 2400); do [ -e on ] && break; sleep 0.05; done' sh "${SPIN_JAVA[@]}" 2>said
	touch off
	wait_until test -s status
	rm -r "$(sed -n 's|^Picked up.*-agentpath:\(/[^=]*/perfjit\.[^/]*\)/.*|\1|p' err)"
	expect_match said 'still running'
	expect_equal status "$(<status)" 0
	expect_no_match err 'ld\.so|perf-jvmti:'
}

hidden_jvm() {
	need_java
	COMMAND="${SPIN_JAVA[*]}" jit_record -- sh -fc '$COMMAND' 2>said
	expect_match said 'add --call-graph dwarf,32768 --jit-stacks'
	expect_stacks 'Spin\.leaf.*JavaMain'
}

# refuses REGEX JAVA_OPTION...: the JVM gets no signal.
refuses() {
	need_java
	echo -XX:+DisableAttachMechanism >options
	start java "${@:2}" "${SPIN_JAVA[@]:1}" forever
	expect_status 1 jit_record -p "$started" -- true 2>said
	expect_match said "$1"
	expect_no_match "$HOME/started.log" 'thread dump'
	kill -0 "$started"
}

# The option is gone from where /proc could show it, but the JVM's counters have it.
refuses_by_counters() {
	need_java
	echo -XX:+DisableAttachMechanism >options
	start java @options "${SPIN_JAVA[@]:1}" forever
	rm options
	expect_status 1 jit_record -p "$started" -- true 2>said
	rm -f "/tmp/hsperfdata_$(id -un)/$started"
	expect_match said DisableAttachMechanism
	expect_no_match "$HOME/started.log" 'thread dump'
}

has_no_dump() {
	! grep -q 'jit-.*\.dump' "/proc/$started/maps"
}

overlapping() {
	local first second
	need_java
	start "${SPIN_JAVA[@]}" forever
	jit_record -o a.data -p "$started" -- sh -c "$UNTIL_FILE" sh a-on b-on &
	first=$!
	jit_record -o b.data -p "$started" -- sh -c \
		'sh -c "$UNTIL_FILE" sh b-on a-off; sh -c "$BUSY_FOR_A_WHILE" sh "$0"' "$started" 2>said &
	second=$!
	wait "$first"
	touch a-off
	wait "$second"
	expect_no_match said warning
	expect_stacks "$NAMED" -i b.data
	expect_no_match "$HOME/started.log" 'thread dump'
	has_no_dump
}

killed() {
	local folder
	need_java
	start "${SPIN_JAVA[@]}" forever
	"$PERF_JIT" record -e cpu-clock -p "$started" -- sh -c "$UNTIL_FILE" sh on off &
	wait_until test -e on
	folder=$(grep -o '/tmp/perfjit\.[^/]*' "/proc/$started/maps" | sort -u)
	kill -KILL $!
	touch off
	wait_until has_no_dump
	wait_until test ! -e "$folder"
}

stopped() {
	need_java
	start "${SPIN_JAVA[@]}" forever
	jit_record -p "$started" -- \
		sh -c 'sh -c "$BUSY_FOR_A_WHILE" sh "$0"; kill -STOP "$0"' "$started"
	expect_stacks "$NAMED"
	expect_status 1 jit_record -p "$started" -- true 2>said
	expect_match said 'is stopped'
	kill -CONT "$started"
	wait_until has_no_dump
}

# Another recording's turn to wake the JVM never ends.
interrupted() {
	need_java
	need flock
	start "${SPIN_JAVA[@]}" forever
	exec 9<"/proc/$started/fd"
	flock 9
	TMPDIR=$HOME "$PERF_JIT" record -e cpu-clock -p "$started" 2>said 9<&- &
	wait_until compgen -G "$HOME/perfjit.*"
	kill -INT $!
	expect_status 1 wait $!
	expect_match said interrupted
	expect_folder said
	expect_equal left "$(find "$HOME" -name 'perfjit.*')" ""
}

check "JVMs that write class-data archives run, and one that reads one has names" class_data
check "an installation at a path that a JVM would misread" odd_paths
check "a command that goes on as a user who can't read our libraries" other_user
check "a daemon can start a JVM after record has ended" daemon_starts_jvm
check "a JVM that the command hides keeps frame pointers, and the user is told" hidden_jvm
check "-p does not signal a JVM that forbids attaching" \
	refuses DisableAttachMechanism -XX:-UsePerfData -XX:VMOptionsFile=options
check "nor one whose options can't be seen" refuses_by_counters
check "two records of one JVM that begin together both have names" overlapping
check "killing record stops the agent and removes its dump" killed
check "a JVM that is stopped holds nothing up" stopped
check "Ctrl-C ends a wait for a JVM" interrupted
