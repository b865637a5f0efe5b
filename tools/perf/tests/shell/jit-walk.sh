#!/bin/bash
# The stack walk behind flamegraph, check and archive, on real recordings
# SPDX-License-Identifier: GPL-2.0
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"
source "$(dirname "$0")/lib/views.sh"

DWARF=(-F 499 --call-graph dwarf)

# without_perf RUNTIME MODE
without_perf() {
	local program=(node --no-turbo-inlining "$SPIN/spin.js") tools=$HOME/tools
	local callers=';[^;]*outer[^;]*;[^;]*middle[^;]*;[^;]*leaf'
	need node tar bzip2
	need_recording
	if [[ $1 == Java ]]; then
		need_java
		program=("${SPIN_JAVA[@]}")
		# Only a copy of the stack says what the interpreter runs.
		[[ $2 != fp ]] || callers=';JavaMain;.*;call_stub;Interpreter;.*leaf'
	fi
	jit_record --call-graph "$2" -- "${program[@]}"
	mkdir "$tools"
	ln -s "$(command -v tar)" "$(command -v bzip2)" "$tools"
	fold
	expect_stack_share 'leaf' "$callers" 90
	PATH=$tools "$PERF_JIT" check >report
	expect_match report 'JIT code .* (100|99)\.[0-9]% with a name'
	PATH=$tools "$PERF_JIT" archive -o files.tar
	tar tf files.tar >packed
	expect_match packed 'jit-[0-9]+-[0-9]+\.so/[0-9a-f]+/elf$'
}

test_vdso_after_exec() {
	build_native
	record "${DWARF[@]}" -- sh -c 'exec ./native vdso'
	fold
	expect_stack_share '^native;' ';_start( \[native\])?;.*;main;repeat' 97
	expect_stack_share ';ask_the_time' 'clock_gettime|vdso' 50
}

test_debug_frame() {
	build_native -fomit-frame-pointer -fno-asynchronous-unwind-tables
	record "${DWARF[@]}" -- ./native
	fold
	expect_stack_share ';work' ';_start( \[native\])?;.*;main;repeat;work' 97
}

test_kernel() {
	build_native
	record -F 499 -g -- ./native kernel
	"$PERF" script -G -F ip,sym | awk '$1 ~ /^ffff/ { print $2 }' | sort | uniq -c | sort -rn >theirs
	[[ -s theirs ]] || skip "this user may not sample the kernel"
	read -r count name <theirs
	fold --annotate
	expect_equal "samples in $name" "$(samples ";${name}_\\[k\\] [0-9]+\$")" "$count"
}

test_thread_names() {
	build_native
	record -F 499 -g -- ./native rename
	fold
	expect_stack_share ';work' '^first;' 100
	expect_stack_share '^second;' 'clock_gettime|vdso|ask_the_time' 90
}

test_native_inlines() {
	build_native
	record -F 499 -g -- ./native
	fold --annotate
	expect_stack_share ';work' ';main;repeat;work;folded_in_\[i\]' 90
	fold --no-inline
	expect_no_match found folded_in
}

test_debug_file() {
	need objcopy strip
	build_native
	objcopy --only-keep-debug native native.debug
	strip native
	objcopy --add-gnu-debuglink=native.debug native
	record -F 499 -g -- ./native
	fold
	expect_stack_share '^native;' ';main;repeat;work;folded_in' 85
	rm native.debug
	fold
	expect_no_match found ';work'
	"$PERF_JIT" check >report
	expect_match report 'in parts of .*/native that have no symbol'
}

test_mini_debug_info() {
	need objcopy strip xz
	build_native
	objcopy --only-keep-debug native mini
	strip --strip-debug mini
	xz mini
	strip native
	objcopy --add-section .gnu_debugdata=mini.xz native
	record -F 499 -g -- ./native
	fold
	expect_stack_share '^native;' ';main;repeat;work' 85
}

test_mangled_names() {
	build_native -DWORK=_ZN6engine5PumpsIiE4turnEv
	record -F 499 -g -- ./native
	fold --no-inline
	expect_stack_share '^native;' ';repeat;engine::Pumps<int>::turn[ ;]' 85
	build_native -DWORK=_RNvNtCs1234_6engine5pumps4turn
	record -F 499 -g -- ./native
	fold --no-inline
	expect_stack_share '^native;' ';repeat;engine::pumps::turn[ ;]' 85
}

test_other_root() {
	build_native
	record -F 499 -g -- ./native
	mkdir -p "root/$PWD"
	mv native "root/$PWD"
	fold 2>log
	expect_match log '/native is gone or has changed'
	fold --jit-search root
	expect_stack_share '^native;' ';main;repeat;work' 85
}

test_not_elf() {
	[[ $(uname -m) == x86_64 ]] || skip "the workload has no code for $(uname -m)"
	build_native
	# 1: dec %rdi; jnz 1b; ret
	printf '\x48\xff\xcf\x75\xfb\xc3' >code.bin
	record -F 499 -g -- ./native plain
	fold 2>log
	expect_stack_share '^native;' ';\[code.bin\]' 80
	expect_no_match log 'is gone'
	"$PERF_JIT" archive -o files.tar
	rm code.bin
	fold 2>log
	expect_match log '/code.bin is gone'
}

# The share of a function is perf report's, although the periods differ from sample to sample.
test_periods() {
	local theirs
	build_native
	"$PERF" record -q -N -e page-faults -F 2000 -o perf.data -- ./native pages
	theirs=$("$PERF" report --stdio --sort sym -q | awk '/touch_pages/ { print $1 + 0 }')
	fold
	expect_equal samples "$(samples .)" "$(script_only -F tid | wc -l)"
	awk -v ours="$(samples ';touch_pages')" -v all="$(samples .)" -v theirs="$theirs" \
		'BEGIN { off = ours - theirs * all / 100; print off; exit off * off > 1.1 }'
}

test_group() {
	build_native
	"$PERF" record -q -N -e '{cpu-clock,page-faults}:S' -c 1000000 --per-thread -o perf.data -- \
		./native pages
	fold -e page-faults
	expect_stack_share . ';work' 0
	expect_equal "faults while it only computes" "$(($(samples ';work') * 100 / $(samples .)))" 0
	fold -e cpu-clock
	expect_stack_share . ';work' 30
}

# same_in_form [perf record options]
same_in_form() {
	build_native
	record "${DWARF[@]}" "$@" -- ./native
	fold
	expect_stack_share '^native;' ';main;repeat;work;folded_in' 85
	expect_equal samples "$(samples .)" "$(script_only -F tid | wc -l)"
}

test_pipe() {
	build_native
	"$PERF" record -q -e cpu-clock "${DWARF[@]}" -o - -- sh -c './native >&2' | fold -i -
	expect_stack_share '^native;' ';main;repeat;work;folded_in' 85
}

# Code that keeps no frame pointer leaves its own data in that register.
test_circle() {
	need cc
	need_recording
	cat >circle.c <<-'END'
		#include <time.h>
		static void spin(void) {
			void *volatile *frame = __builtin_frame_address(0), *caller = *frame, *stray[2] = { stray, (void *)8 };
			*frame = stray;
			for (volatile int i = 0; i < 1000000; i++);
			*frame = caller;
		}
		int main(void) { while (clock() < CLOCKS_PER_SEC / 3) spin(); }
	END
	cc -O0 -o circle circle.c
	record -g -F 999 -- ./circle
	fold
	expect_stack_share ';spin ' '^circle;\[unknown\];main;spin ' 95
}

test_cut() {
	build_native
	record "${DWARF[@]}" -- ./native deep
	"$PERF_JIT" flamegraph
	expect_match flamegraph.html 'cut: deeper than the sample'
	fold
	expect_stack_share ';work' '^native;with_large_frame;work' 100
	"$PERF_JIT" check >report
	expect_match report 'stacks .* unwound: [0-9]\.[0-9]% whole'
	expect_match report 'fix +record with --call-graph dwarf,65528'
	record -F 199 --call-graph dwarf,65528 -m 8M -- ./native deep
	fold
	expect_stack_share ';work' ';_start( \[native\])?;' 97
}

test_gap() {
	build_native
	record -F 199 --call-graph dwarf,65528 -m 8M -- ./native gap
	"$PERF_JIT" check >report
	expect_match report 'stops at a page that was not in memory'
	expect_no_match report 'dwarf,65528'
}

for runtime in node Java; do
	check "walk: $runtime with -g needs no perf" without_perf $runtime fp
	check "walk: $runtime with DWARF stacks needs no perf" without_perf $runtime dwarf,16384
done
check "walk: stacks go through the vDSO, and through libc after an exec" test_vdso_after_exec
check "walk: rules are found in .debug_frame too" test_debug_frame
check "walk: the kernel's functions are perf's" test_kernel
check "walk: a thread has the name that it had at the time" test_thread_names
check "walk: native code has its inlined calls" test_native_inlines
check "walk: a separate debug file names a stripped program" test_debug_file
check "walk: so does MiniDebugInfo" test_mini_debug_info
check "walk: C++ and Rust names are demangled" test_mangled_names
check "walk: a program is found under another root" test_other_root
check "walk: code in a file that is no ELF file is not said to be gone" test_not_elf
check "walk: samples weigh their periods" test_periods
check "walk: each counter of a group has its own weights" test_group
check "walk: a compressed recording" same_in_form -z
check "walk: a recording that is a folder" same_in_form --threads
check "walk: a recording from a pipe" test_pipe
check "walk: a frame pointer that points to itself gives one frame" test_circle
check "walk: a stack that was cut says so" test_cut
check "walk: a larger copy is not advised where it would not help" test_gap
