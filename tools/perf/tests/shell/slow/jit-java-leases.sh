#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One Java agent for the user and for any number of profilers, which each hold a lease.
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/java.sh
. "$(dirname "$0")/../lib/java.sh"

compile_java "$JAVA_SOURCES"/{Chain,Server}.java
declare -A HOLDER

# hold NAME: makes the folder NAME with a lease in it, and a process that holds that.
hold() {
	local fd
	mkdir "$1"
	mkfifo "$1/lease"
	exec {fd}<>"$1/lease"
	sleep 300 7>&- 8<&- &
	HOLDER[$1]=$!
	exec {fd}>&-
	trap 'kill "${HOLDER[@]}" 2>/dev/null || true' EXIT
}

leased() {
	echo "dir=$PWD/$1,lease=$PWD/$1/lease"
}

end_holder() {
	kill -9 "${HOLDER[$1]}"
	wait "${HOLDER[$1]}" || true
	unset "HOLDER[$1]"
}

has_stopped() {
	! grep -q '\.dump' "/proc/$SERVER_PID/maps"
}

shares_one_dump() {
	((VERSION > 8)) || skip "this JDK's jcmd cannot load an agent"
	start_server
	serve early
	hold first
	hold second
	hold third
	attach "$(leased first)"
	attach "$(leased second)"
	attach "stop,lease=$PWD/first/lease"
	rm -r first
	attach "$(leased third)"
	end_holder second
	serve late
	wait_until grep -qa 'Server\.late()' third/*.dump
	[[ $(echo second/*.dump) -ef $(echo third/*.dump) ]] || fail "the leases have two dumps"
	end_holder third
	wait_until has_stopped
	serve last
	"$PERF_JIT" dump --strict third/*.dump >records.txt
	expect_match records.txt '^load .*name=Server\.late\(\)'
	expect_no_match records.txt '^load .*name=Server\.last\(\)'
	expect_match records.txt '^methods_end'
	stop_server
	expect_no_match server.log '^perf-jvmti'
}

outlasts_a_lease() {
	((VERSION > 8)) || skip "this JDK's jcmd cannot load an agent"
	start_server "-agentpath:$AGENT=dir=mine"
	serve early
	hold first
	attach "$(leased first)"
	attach "stop,lease=$PWD/first/lease"
	expect_match "/proc/$SERVER_PID/maps" 'mine/jit-.*\.dump'
	# Nobody can read a dump that is deleted, so the next profiler gets a new one.
	rm -r mine first
	hold second
	attach "$(leased second)"
	expect_match second/*.dump 'Server\.early\(\)'
	end_holder second
	wait_until has_stopped
	stop_server
}

# obeys_the_user PROFILER'S-PLACE: the user's agent is another copy, and comes before or after.
obeys_the_user() {
	local agents=("-agentpath:$PWD/copy/libperf-jvmti.so=dir=mine,names=raw")
	mkdir copy
	cp "$AGENT" copy
	hold first
	if [[ $1 == before ]]; then
		agents=("-agentpath:$AGENT=$(leased first)" "${agents[@]}")
	else
		agents+=("-agentpath:$AGENT=$(leased first)")
	fi
	"${JAVA[@]}" "${agents[@]}" -Xbatch Chain 300 2>errors.txt
	expect_no_match errors.txt .
	"$PERF_JIT" dump --strict mine/*.dump >records.txt
	expect_match records.txt '^load .*name=LChain;outer'
	expect_equal interpreters "$(grep -c 'name=Interpreter$' records.txt)" 1
	expect_equal "dumps that are readable by others" "$(find mine first -perm /077 -name '*.dump')" ""
}

ignores_an_ended_lease() {
	hold first
	end_holder first
	"${JAVA[@]}" "-agentpath:$AGENT=$(leased first)" "-agentpath:$AGENT=$(leased gone)" Chain 3 \
		2>errors.txt
	expect_no_match errors.txt .
	expect_equal files "$(find . -name '*.dump' -o -name gone)" ""
}

check_java "leases share one dump, until the last holder is killed" shares_one_dump
check_java "the user's own agent outlasts a lease" outlasts_a_lease
check_java "the user's options win over a profiler's that come first" obeys_the_user before
check_java "the user's options win over a profiler's that come later" obeys_the_user after
check_java "a lease that has ended starts nothing" ignores_an_ended_lease
