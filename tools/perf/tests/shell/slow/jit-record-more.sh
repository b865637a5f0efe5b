#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit record on Deno, Bun and Ruby, and what it and check say of code that stays unnamed.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/runtimes.sh"

export DENO_NO_UPDATE_CHECK=1 DO_NOT_TRACK=1

deno_names() {
	need deno
	need_recording
	names '^;[^;]*(leaf|middle|outer) .*spin\.ts' deno run --allow-sys "$SPIN/spin.ts"
}

deno_keeps_wanted_dump() {
	need deno
	need_recording
	echo 'console.log(typeof gc)' >a.js
	DENO_V8_FLAGS=--expose-gc jit_record -- deno run --v8-flags=--perf-prof a.js >out
	expect_equal "the user's option" "$(<out)" function
	compgen -G 'jit-*.dump'
}

# keeps_last_function PROGRAM...: nothing of V8's dump is left in its buffer.
keeps_last_function() {
	need "$1"
	need_recording
	cat >hot.mjs <<-'END'
		import process from 'node:process';
		function hot(x) { for (let i = 0; i < 1e4; i++) x = (x * 31 + i) % 1000003; return x; }
		while (process.cpuUsage().user < 8e5) globalThis.sink = hot(1);
		process.kill(process.pid, 'SIGKILL');
	END
	expect_status 137 jit_record -v -- "$@" hot.mjs 2>said
	expect_match said 'functions in .*\.dump$'
	expect_no_match said 'ends inside a record'
}

bun_names() {
	need bun
	need_recording
	names '^;[^;]*(leaf|middle|outer)#' bun "$SPIN/spin.ts"
	expect_equal "left in TMPDIR" "$(find "$HOME" -maxdepth 1 -name 'jit-*')" ""
}

# bun_on_slow_disk [VARIABLE=VALUE]
bun_on_slow_disk() {
	need bun strace
	need_recording
	jit_record -- strace -f --seccomp-bpf -o /dev/null -e trace=fsync -e inject=fsync:delay_enter=50000 \
		env TMPDIR="$HOME" "$@" bun "$SPIN/spin.ts" 2>said
	expect_no_match said warning
	expect_stacks '^;[^;]*(leaf|middle|outer)#'
}

# own_files_are_synced [VARIABLE=VALUE]: the program makes a dump as Bun does. Its own file then gets
# the same descriptor.
own_files_are_synced() {
	need cc strace
	need_recording
	cat >like-bun.c <<-'END'
		#define _GNU_SOURCE
		#include <fcntl.h>
		#include <stdio.h>
		#include <stdlib.h>
		#include <unistd.h>
		void node_module_register(void) {}
		int main(void) {
			char name[64];
			sprintf(name, "jit-1-%d-XXXXXX", getpid());
			int dump = mkostemp(name, 0);
			return fsync(dump) || close(dump) || creat("mine", 0600) != dump || fsync(dump);
		}
	END
	cc -rdynamic -o like-bun like-bun.c
	jit_record -- strace -qq -y -o calls -e trace=fsync env "$@" ./like-bun
	expect_equal "files that were synced" "$(sed 's|.*/||; s|>.*||' calls)" mine
}

bun_keeps_wanted_dump() {
	need bun
	need_recording
	TMPDIR=$HOME jit_record -- env BUN_JSC_useJITDump=1 bun "$SPIN/spin.ts"
	expect_stacks '^;[^;]*(leaf|middle|outer)#'
	compgen -G "$HOME/jit-*"
}

# A copy with the option renamed is a Bun that does not know it. A Bun that does starts that copy.
older_bun() {
	need bun
	need_recording
	LC_ALL=C sed 's/useJITDump/useJITDumb/g' "$(command -v bun)" >old-bun
	chmod +x old-bun
	local old=(env "LD_LIBRARY_PATH=$(dirname "$(command -v bun)")/../lib" ./old-bun -p 6*7)
	BUN_JSC_useJITDump=1 expect_status 1 "${old[@]}"
	jit_record -- bun -e 'Bun.spawnSync(process.argv.slice(1), { stdout: "inherit" })' "${old[@]}" >out
	expect_equal output "$(<out)" 42
}

ruby_names() {
	need_ruby_with_jit
	names '^;[^;]*leaf@.*spin\.rb:4' "$RUBY" --yjit "$SPIN/spin.rb"
	expect_equal output "$(<"$HOME/out")" "ready YJIT"
	expect_no_match "$HOME/said" 'perf map'
}

# Each way to choose a JIT, or none, has the same outcome as without record.
ruby_jits() {
	need_ruby_with_jit
	cat >app <<-'EOF'
		"$1" "$2" 0
		RUBY_YJIT_ENABLE=1 "$1" "$2" 0
		RUBYOPT=--yjit "$1" "$2" 0
		"$1" "$2" 0 enable
		"$1" --yjit --disable=yjit "$2" 0
		"$1" --jit "$2" 0
		"$1" --zjit "$2" 0 || echo no ZJIT
	EOF
	sh app "$RUBY" "$SPIN/spin.rb" >plain
	jit_record -- sh app "$RUBY" "$SPIN/spin.rb" >out
	diff plain out
	expect_equal "the first two" "$(sed -n 1,2p out | xargs)" "ready ready YJIT"
}

ruby_keeps_wanted_map() {
	need_ruby_with_jit
	jit_record -- "$RUBY" --yjit-perf "$SPIN/spin.rb" 0.1 >out 2>&1
	rm "$(sed -n 's/^YJIT perf map: //p' out)"
}

# Debian's is too old for --yjit-perf.
plain_ruby() {
	need ruby
	need_recording
	jit_record -- ruby "$SPIN/spin.rb" 0 >out 2>said
	expect_equal output "$(<out)" ready
	expect_match said 'warning: Ruby logged no functions.*--yjit'
}

need_undescribed() {
	need cc
	need_recording
	cc -O1 -fno-stack-protector -o undescribed "$SPIN/undescribed.c"
}

# check knows a runtime by the names of its files, so a stand-in of each name will do.
knows_switches() {
	local name fix
	need_undescribed
	cc -shared -o libllvmlite.so -x c /dev/null
	cp libllvmlite.so libdnnl.so.3
	cat >wanted <<-'EOF'
		postgres start it with -c jit_profiling_support=on
		qemu-aarch64 start it with -jitdump
		dart start it with --generate-perf-events-symbols
		wasmer start it with --profiler perfmap
		jsc start it with JSC_useJITDump=1
		mono-sgen start it with --jitmap
		chromium start it with .*--perf-prof,--perf-basic-prof
		luajit-2.1 none: LuaJIT has no switch
		js102 none: SpiderMonkey has no switch
		pypy3.9 none: PyPy has no switch
		libdnnl.so.3 start it with ONEDNN_JIT_PROFILE=6
		libllvmlite.so none: numba has no switch
	EOF
	cp undescribed python3
	while read -r name _; do
		[[ $name == lib* ]] && echo "LD_PRELOAD=./$name ./python3" && continue
		cp undescribed "$name"
		echo "./$name"
	done <wanted >app
	record -F 499 -- sh app
	"$PERF_JIT" check >report
	while read -r name fix; do
		expect_match report "fix.* $fix"
	done <wanted
}

code_in_other_format() {
	need_undescribed
	record -F 499 -- ./undescribed "$PWD/App.dll"
	"$PERF_JIT" check >report
	expect_match report 'JIT code, and the process wrote no dump or map'
	expect_no_match report 'App\.dll that have no symbol'
}

log_leaves_code_out() {
	need_undescribed
	jit_record -- sh -c 'echo $$ >pid; echo 1000 10 elsewhere >/tmp/perf-$$.map; exec ./undescribed' \
		2>said
	rm "/tmp/perf-$(<pid).map"
	expect_match said 'warning: .* of undescribed .* its log leaves out'
}

check "Deno" deno_names
check "Deno keeps the user's options, and a dump that they ask for" deno_keeps_wanted_dump
check "the dump of a Deno that is killed is whole" keeps_last_function deno run --allow-all
check "so is that of the newest node" keeps_last_function "${JIT_TEST_NODE:-node}"
check "Bun" bun_names
check "Bun has its names on a slow disk too" bun_on_slow_disk
check "only the dump is spared the wait for the disk" own_files_are_synced
check "Bun keeps a dump that the user asks for" bun_keeps_wanted_dump
check "that dump has the names on a slow disk too" bun_on_slow_disk BUN_JSC_useJITDump=1
check "and only that dump is spared the wait" own_files_are_synced BUN_JSC_useJITDump=1
check "a Bun that does not know the switch runs" older_bun
check "Ruby with YJIT" ruby_names
check "Ruby's JITs are neither turned on nor off" ruby_jits
check "Ruby keeps a map that the user asks for" ruby_keeps_wanted_map
check "a Ruby without a JIT runs, and gets a hint" plain_ruby
check "check knows the switches of other runtimes, or that there is none" knows_switches
check "code in a file that is no ELF file needs a log, not symbols" code_in_other_format
check "record warns of much code that a log leaves out" log_leaves_code_out
