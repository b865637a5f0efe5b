#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Our stack walk on real recordings of every runtime, with perf script as the judge.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/runtimes.sh"
source "$(dirname "$0")/../lib/views.sh"

# agrees MODE COMMAND...
agrees() {
	local unwound=()
	need python3
	need_recording
	[[ $1 == fp ]] || unwound=(--unwound)
	"$PERF_JIT" record -e cpu-clock -F 1999 -m 8M --call-graph "$1" -- "${@:2}" >/dev/null
	"$PERF" script -F comm,ip,sym,symoff,dso --no-inline --max-stack 8192 >theirs
	PATH=/nonexistent "$PERF_JIT" flamegraph --folded --no-inline >ours
	python3 "$ROOT/tools/perf/tests/shell/lib/agree.py" "${unwound[@]}" theirs ours 99.5 |
		tee -a "${AGREEMENT_LOG:-/dev/null}"
}

java_agrees() {
	need_java
	agrees "$1" "${SPIN_JAVA[@]}"
}

node_agrees() {
	need node
	agrees "$1" node "$SPIN/spin.js"
}

python_agrees() {
	need_python_with_dumps
	agrees "$1" "$PYTHON" "$SPIN/spin.py"
}

dotnet_agrees() {
	need_dotnet
	agrees "$1" "${SPIN_DOTNET[@]}"
}

julia_agrees() {
	need julia
	agrees "$1" julia --startup-file=no "$SPIN/spin.jl"
}

erlang_agrees() {
	need_erlang
	agrees "$1" "${SPIN_ERLANG[@]}"
}

php_agrees() {
	need_php
	# perf gets no stack through PHP's JIT code. So that it has some to judge, PHP's own C code calls
	# a slow function at the end.
	echo '<?php register_shutdown_function("hash", "sha512", str_repeat("x", 1 << 27));' >first.php
	agrees "$1" php "${PHP_JIT[@]}" -d memory_limit=-1 -d auto_prepend_file=first.php \
		"$SPIN/spin.php"
}

java_in_the_vdso() {
	[[ -d $SHARED/java ]] || skip "there is no ../shared/java"
	need_java
	javac -d . "$SHARED/java/Clock.java"
	jit_record --call-graph dwarf -- java Clock
	fold
	expect_stack_share '^main;' ';JavaMain;' 97 | tee -a "${AGREEMENT_LOG:-/dev/null}"
	expect_stack_share 'clock_gettime|vdso' ';JavaMain;.*;Clock.main.*;Clock.poll' 97
}

# reused_address OFFSET
reused_address() {
	[[ -d $SHARED/faults ]] || skip "there is no ../shared/faults"
	[[ $(uname -m) == x86_64 ]] || skip "the program in ../shared is for x86-64"
	need cc
	need_recording
	cc -o reuse -I"$ROOT/tools/perf/libjitdump" "$SHARED/faults/src/reuse.c" "$BUILD/libjitdump.a"
	jit_record --call-graph dwarf -- ./reuse "$1"
	fold
	expect_stack_share '^reuse;' ';_start[^;]*;.*;main' 97 | tee -a "${AGREEMENT_LOG:-/dev/null}"
	expect_stack_share 'tenant' ';main;tenant[0-3]' 97
}

check "walk: Java's stacks go through the vDSO" java_in_the_vdso
check "walk: stacks go through code at a reused address" reused_address 0
check "walk: and through code that overlaps its predecessor" reused_address 16
for runtime in java node dotnet julia erlang; do
	check "walk: $runtime with frame pointers agrees with perf script" "${runtime}_agrees" fp
done
for runtime in java node python dotnet julia php; do
	check "walk: $runtime with DWARF stacks agrees with perf script" "${runtime}_agrees" dwarf,16384
done
