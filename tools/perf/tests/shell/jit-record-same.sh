#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What runs without perf jit record runs the same under it: same status, output and files.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"

# same COMMAND...: leaves record's messages in $HOME/said.
same() {
	local plain=0
	need_recording
	"$@" >"$HOME/plain" 2>/dev/null || plain=$?
	find . -mindepth 1 | sort >"$HOME/files"
	expect_status "$plain" jit_record -o "$HOME/perf.data" -- "$@" >"$HOME/out" 2>"$HOME/said"
	# spin.js prints how far it got.
	sed -i 's/^ready [0-9]*/ready/' "$HOME/plain" "$HOME/out"
	diff "$HOME/plain" "$HOME/out"
	find . -mindepth 1 | sort | diff "$HOME/files" -
}

node_sees_no_logs() {
	need node
	mkdir sub
	same sh -c 'cd sub; node -p "fs.readdirSync(\".\").length"'
	expect_no_match "$HOME/said" warning
}

node_in_read_only_world() {
	need node unshare
	unshare -rm true || skip "namespaces can't be made here"
	mkdir ro
	same unshare -rm sh -ec 'mount -t tmpfs -o ro none ro; cd ro; exec node "$0"' "$SPIN/spin.js"
	expect_stacks 'leaf .*node::Start' -i "$HOME/perf.data"
}

# The map of an earlier process with this pid is another user's, or here a folder.
node_with_stale_map() {
	need node
	same sh -c 'sh -c "mkdir /tmp/perf-\$\$.map; echo \$\$ >$HOME/pid; exec node -p 1"
		rmdir "/tmp/perf-$(cat ~/pid).map"'
}

node_snapshot() {
	need node
	echo 'globalThis.answer = 42' >build.js
	echo 'console.log(answer)' >use.js
	node --snapshot-blob a.blob --build-snapshot build.js || skip "this node has no snapshots"
	printf '#!/bin/sh\nnode --snapshot-blob=a.blob use.js && node "$1"\n' >app
	chmod +x app
	same ./app "$SPIN/spin.js"
	expect_match "$HOME/said" 'warning: node .* --snapshot-blob=a.blob .* left off'
	expect_stacks 'leaf .*node::Start' -i "$HOME/perf.data"

	jit_record -- node --snapshot-blob b.blob --build-snapshot build.js
	expect_equal "from a snapshot made under record" "$(node --snapshot-blob b.blob use.js)" 42
}

# Without its library, record sees only the command's own words.
without_library() {
	need node
	need_recording
	cp "$PERF_JIT" "$HOME/perf-jit"
	local PERF_JIT=$HOME/perf-jit
	same node "$SPIN/spin.js"
	expect_match "$HOME/said" 'warning: libperf-jit-logs.so is not installed'
	expect_stacks 'leaf .*node::Start' -i "$HOME/perf.data"
	echo 1 >build.js
	same timeout 100 node --snapshot-blob a.blob --build-snapshot build.js
	expect_match "$HOME/said" 'left off'

	expect_status 14 jit_record -q -- sh -c 'node --snapshot-blob a.blob build.js' 2>said
	expect_match said 'likely cause is NODE_OPTIONS=--perf-prof.*--jit-runtimes=none'
}

library_replaced() {
	need node
	same sh -c 'LD_PRELOAD=libm.so.6 exec node "$0"' "$SPIN/spin.js"
	expect_stacks 'leaf .*node::Start' -i "$HOME/perf.data"
	cp "$HOME/perf.data" .
	expect_no_litter
}

own_failure() {
	need node
	same node -e 'process.exit(3)'
	expect_no_match "$HOME/said" warning
}

# build COMPILER FLAG...: a program that creates files in both ways that the library sees.
build() {
	need "$1"
	"$@" -o program "$SPIN/files.c"
}

other_programs() {
	build cc -fsanitize=address
	mv program asan
	build cc -fsanitize=address -DOWN_OPTIONS
	mv program asan-own
	build cc -static
	same sh -ec './asan; ASAN_OPTIONS=detect_leaks=0 ./asan; ./asan-own; ./program'
	expect_no_match "$HOME/said" 'ld\.so|ASan'
}

musl() {
	build musl-gcc
	same ./program
	expect_match "$HOME/out" '^640 644 '
}

# The library enters programs of an older glibc than ours, too.
no_symbol_versions() {
	need nm
	nm -D --undefined-only "$BUILD/libperf-jit-logs.so" >symbols
	expect_match symbols ' dlsym$'
	expect_no_match symbols '@|__isoc|_chk| f?stat(64)?$'
}

other_class() {
	[[ -x /usr/lib32/libc.so.6 ]] || skip "there is no 32-bit C library"
	same /usr/lib32/libc.so.6
	expect_no_match "$HOME/said" 'ld\.so'
	same env /usr/lib32/libc.so.6
}

own_preload() {
	LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0 \
		same sh -c 'echo "${LD_PRELOAD%%:*}"; grep -c -m 1 libm.so /proc/self/maps'
}

inherits_nothing_else() {
	same sh -c 'ls /proc/self/fd; umask; grep -E "^Sig(Blk|Ign)" /proc/self/status; echo oops >&2'
	expect_match "$HOME/said" '^oops$'
	expect_match "$HOME/said" "Captured and wrote .* $HOME/perf.data"
}

check "node finds no log in its folder" node_sees_no_logs
check "node behind a wrapper, in a read-only folder" node_in_read_only_world
check "node whose map can't be created" node_with_stale_map
check "node with a snapshot, beside one without" node_snapshot
check "record works without its library, and names a switch that a wrapper hid" without_library
check "a wrapper that replaces LD_PRELOAD leaves no logs either" library_replaced
check "a program's own failure draws no warning" own_failure
check "programs with AddressSanitizer, and static ones" other_programs
check "a program with musl" musl
check "the library asks for no version of the C library" no_symbol_versions
check "a 32-bit program" other_class
check "the user's own LD_PRELOAD comes first" own_preload
check "descriptors, umask, signals and standard error are the command's own" inherits_nothing_else
