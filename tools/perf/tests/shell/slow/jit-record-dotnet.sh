#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit record -p names the code of a .NET program that is already running, and does it no harm.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/runtimes.sh"

NAMED='^;[^;]*Serve::leaf.*coreclr_execute_assembly'

# A killed .NET leaves its sockets in TMPDIR.
need_server() {
	DOTNET_WORKLOAD=Serve need_dotnet
	mkdir -m 1777 "$HOME/tmp é😀"
	SERVER=(env "TMPDIR=$HOME/tmp é😀" "${SPIN_DOTNET[@]}")
}

# attach PID [OPTION...]
attach() {
	jit_record -F 1999 "${@:2}" -p "$1" -- sh -c "$BUSY_FOR_A_WHILE" sh "$1" 2>said
}

ask() {
	touch ask
	wait_until test ! -e ask
}

open_maps() {
	find "/proc/$1/fd" -lname '*/perf-*.map*' 2>/dev/null | wc -l
}

is_silent() {
	[[ $(open_maps "$started") == 0 && -z $(find "$HOME" -name 'perfjit.*') ]]
}

# Samples in its memory for code or in an assembly are those that need the log.
expect_named() {
	expect_no_match said warning
	expect_stacks "$NAMED"
	"$PERF" script -G -F ip,sym,dso >leaves
	expect_share leaves 'doublemapper|\.dll\)$|/jit-[-0-9]*\.so\)$' '::|stub' 98
}

twice() {
	need_server
	start "${SERVER[@]}"
	ask
	for _ in 1 2; do
		attach "$started"
		expect_named
		expect_match said 'stubs that it made earlier.* stay unnamed'
		is_silent
		ask
	done
	expect_equal "its output" "$(uniq -c "$HOME/started.log" | awk '{ print $1, $2, NF }' | xargs)" \
		"1 ready 2 3 answer 3"
}

# The code that answers is compiled after attaching, along with new blocks of stubs.
new_code() {
	need_server
	start "${SERVER[@]}"
	jit_record --no-jit-stacks --jit-all -p "$started" -- \
		sh -c 'touch ask; for _ in $(seq 2400); do [ -e ask ] || exit 0; sleep 0.05; done' 2>said
	expect_no_match said warning
	cat perf.data.jit/*.so >images
	expect_match images 'Serve::answer'
}

in_container() {
	local server
	need_server
	need_stranger
	unshare -mpf true || skip "namespaces can't be made here"
	# It is another user's, with a /tmp of its own. That user may not reach our .NET by its path.
	start unshare -mpf --mount-proc --kill-child sh -ec 'cd "$SCRATCH/dotnet"
		mount --bind "$0" /mnt; mount -t tmpfs none /tmp; cp Serve.* /tmp; cd /tmp
		exec env -u TMPDIR "$@" /mnt/dotnet Serve.dll' \
		"$(dirname "$(realpath "$(command -v dotnet)")")" "${STRANGER[@]}" --pdeathsig KILL
	read -r server _ <"/proc/$started/task/$started/children" || true
	attach "$server"
	expect_named
	expect_equal "its open maps" "$(open_maps "$server")" 0
	expect_equal "left in its /tmp" "$(find "/proc/$server/root/tmp/" -name 'perfjit.*')" ""
}

# own_log TYPE FILE
own_log() {
	need_server
	mkdir logs
	start env DOTNET_PerfMapEnabled="$1" DOTNET_PerfMapJitDumpPath="$PWD/logs" \
		DOTNET_PerfMapStubGranularity=2 "${SERVER[@]}"
	attach "$started"
	expect_stacks "$NAMED"
	ask
	expect_match "logs/${2/PID/$started}" 'Serve::answer'
}

overlapping() {
	local first second
	need_server
	start "${SERVER[@]}"
	jit_record -o a.data -p "$started" -- sh -c "$UNTIL_FILE" sh a-on b-on &
	first=$!
	jit_record -p "$started" -- sh -c \
		'sh -c "$UNTIL_FILE" sh b-on a-off; sh -c "$BUSY_FOR_A_WHILE" sh "$0"' "$started" 2>said &
	second=$!
	wait "$first"
	expect_equal "its open maps" "$(open_maps "$started")" 1
	touch a-off
	wait "$second"
	expect_named
	is_silent
}

killed() {
	need_server
	start "${SERVER[@]}"
	"$PERF_JIT" record -e cpu-clock -p "$started" -- sh -c "$UNTIL_FILE" sh on off &
	wait_until test -e on
	expect_equal "the folder's mode" "$(stat -c %a "$HOME"/tmp*/perfjit.*)" 700
	kill -KILL $!
	touch off
	wait_until is_silent
	ask
}

without_socket() {
	need_server
	start env DOTNET_EnableDiagnostics=0 "${SERVER[@]}"
	attach "$started"
	expect_match said 'warning: .NET .* no diagnostics socket.*restart it with DOTNET_PerfMapEnabled=1'
	is_silent
}

check "attached twice, it has names both times and runs on as before" twice
check "code that is compiled while attached is logged" new_code
check "in a container, as another user" in_container
check "a dump that the user switched on goes on" own_log 2 jit-PID.dump
check "so does a map" own_log 3 perf-PID.map
check "two records that overlap share the log" overlapping
check "killing record ends the log and removes it" killed
check "without a socket, record says how to restart it" without_socket
