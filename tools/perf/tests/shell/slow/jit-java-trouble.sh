#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Java's names where they are hard to get: after an attach, under load, and on a JVM unlike ours.
# shellcheck disable=SC2016 # Java names have dollar signs
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/java.sh
. "$(dirname "$0")/../lib/java.sh"

compile_java "$JAVA_SOURCES"/{Chain,Cpu,Shifting,Workers}.java
DWARF=(-F 1000 -m 8M --call-graph 'dwarf,8192')

knows_what_predates_it() {
	((VERSION > 8)) || skip "this JDK's jcmd cannot load an agent"
	mkfifo requests replies
	"${JAVA[@]}" -Xint Workers wait <requests >replies 2>server.log &
	SERVER_PID=$!
	exec 7>requests 8<replies
	read -r -t 120 _ <&8
	attach "dir=$PWD"
	record "${DWARF[@]}" -p "$SERVER_PID" -- bash -c 'echo go >&7; read -r -t 120 reply <&8; echo "$reply"' \
		>reply.txt
	expect_equal "the program's output" "$(<reply.txt)" "done"
	stop_server
	inject
	fold_both_ways
	expect_workers
}

names_threads_in_a_container() {
	unshare -pf --mount-proc true || skip "no pid namespace can be made here"
	JAVA=(unshare -pf --mount-proc "${JAVA[@]}" -XX:-UsePerfData)
	profile "${DWARF[@]}" -- -Xint Workers
	fold_both_ways
	expect_workers
}

retransforms_side_by_side() {
	use_shifting
	profile "${DWARF[@]}" -- -Xint "${SHIFTING[@]}" retransform 6 20 3
	fold_both_ways
	expect_own_jobs 150
}

# The JVM tells its agents in the order that they were loaded, so the one that stalls comes first.
outruns_late_unloads() {
	JAVA+=("-agentpath:$BUILD/libjvmti-witness.so=stall")
	profile -F 2000 -- -Xbatch -XX:-Inline -XX:TieredStopAtLevel=1 \
		'-XX:CompileCommand=compileonly,Shifting$Job*::run' Shifting unload 1 30 20
	fold_both_ways
	expect_own_jobs 10
}

# with_other_layout SED-SCRIPT: runs a copy of the JVM, whose tables for debuggers are edited.
with_other_layout() {
	local file jvm
	cp -as "$(realpath "$JDK")" jdk
	for file in jdk/bin/java $(find jdk -name libjli.so); do
		cp --remove-destination "$(realpath "$file")" "$file"
	done
	jvm=$(find jdk -path '*/server/libjvm.so')
	LC_ALL=C sed -z "$1" "$jvm" >libjvm.so
	mv libjvm.so "$jvm"
	record "${DWARF[@]}" -- "${JAVA[@]/#"$JDK"/$PWD/jdk}" "-agentpath:$AGENT=dir=." -Xbatch Chain 10000 \
		>out.txt 2>errors.txt
	expect_match out.txt '^-?[0-9]+$'
	expect_match errors.txt '^perf-jvmti: warning: the layout of this JVM is not known.* Interpreter$'
	expect_equal "lines of warning" "$(wc -l <errors.txt)" 1
	folded perf.data --annotate >stacks.txt
	expect_match stacks.txt ';Interpreter_\[0\];Chain\.outer'
	expect_no_match stacks.txt '\)_\[0\]'
}

# An agent that has stopped does not see which method gets an id next.
trusts_nothing_after_a_stop() {
	use_shifting
	record "${DWARF[@]}" -- "${JAVA[@]}" "-agentpath:$AGENT=dir=.,max-size=$(cap_for_some_jobs)" -Xint \
		"${SHIFTING[@]}" unload 1 60 5 2>errors.txt
	expect_match errors.txt 'size limit'
	inject
	fold_both_ways
	expect_own_jobs 20
	expect_at_least "samples of the last jobs in Interpreter" \
		"$(count_samples stacks.txt '^Job0005.;.*;Interpreter [0-9]+$')" 10
}

# Prints a size that a dump reaches halfway through the jobs. It includes the room for unloads.
cap_for_some_jobs() {
	"${JAVA[@]}" "-agentpath:$AGENT=dir=$HOME/trial" -Xint "${SHIFTING[@]}" unload 1 60 0
	"$PERF_JIT" dump "$HOME"/trial/*.dump | awk '/^load/ { loads++ }
		/^thread .*name=Job00030$/ { print substr($2, 8) + 32 * loads }'
}

check_java_stacks "classes and threads from before an attach have their names" knows_what_predates_it
check_java_stacks "threads in a pid namespace have their whole names" names_threads_in_a_container
check_java_stacks "threads that retransform at once get no wrong name" retransforms_side_by_side
check_java "code that is replaced before its unload is told gets no wrong name" outruns_late_unloads
check_java_stacks "a full dump lends no old method's name" trusts_nothing_after_a_stop
check_java_stacks "a JVM that lacks a field warns once, and runs" with_other_layout \
	's/_constMethod$/_constMethoX/'
check_java_stacks "a JVM whose tables mislead warns once, and runs" with_other_layout \
	's/_constMethod$/_constMethoX/; s/_method_data$/_constMethod/'
