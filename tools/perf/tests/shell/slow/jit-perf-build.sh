#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The perfs that we build: our engine and suites inside them, and the host's features around it.
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/inject-options.sh
. "$(dirname "$0")/../lib/inject-options.sh"
# shellcheck source=../lib/perf-test.sh
. "$(dirname "$0")/../lib/perf-test.sh"

inject() {
	"$PERF" inject --jit "$@"
}

# links LIBRARY... and no unwinder but those named.
links() {
	local library
	readelf -d "$PERF" >needed
	for library in elf dw traceevent "$@"; do
		expect_match needed "\[lib$library\.so"
	done
	[[ $* == *unwind* ]] || expect_no_match needed libunwind
}

options_imply_jit() {
	copy_recording
	"$PERF" inject --jit-images images -i perf.data -o out.data
	expect_named out.data
	"$PERF" inject -h 2>&1 | cat >help
	expect_match help '--jit-search <dir>'
}

plain_inject() {
	copy_recording
	"$PERF" inject -b -i perf.data -o out.data
	expect_folder out.data perf.data
	"$PERF" script -i out.data -F ip,sym >samples
	expect_at_least "samples" "$(wc -l <samples)" 20
	expect_no_match samples "$HOT_FUNCTION"
}

hot_line_and_source() {
	local line symbol
	copy_recording
	inject -i perf.data -o out.data
	line=$(grep -n 'n !== 1' "$WORKLOADS/collatz.js" | cut -d: -f1)
	symbol=$("$PERF" script -i out.data -F ip,sym | grep -o "$HOT_FUNCTION.*" | sort | uniq -c |
		sort -rn | sed -n '1s/^ *[0-9]* //p')
	"$PERF" script -i out.data --symbols "$symbol" -F ip,srcline | grep -o 'collatz.*' | sort |
		uniq -c | sort -rn | sed -n 1p >hottest
	expect_match hottest "collatz\.js:$line\b"

	"$PERF" annotate -i out.data --stdio --source -s "$symbol" >listing
	expect_match listing 'n = n % 2 \? 3 \* n \+ 1'
	expect_match listing '^ +[0-9]+\.[0-9]+ +: +[0-9a-f]+: +[a-z]'
}

# Stock 6.12.122 crashes at jumps that leave the image, which node's builtins are full of.
annotates_everything() {
	copy_recording
	inject -i perf.data -o out.data
	"$PERF" report -i out.data --stdio -q --sort dso -t '|' | grep -o 'jit-.*\.so' >images
	"$PERF" annotate -i out.data --stdio --dsos "$(paste -sd , images)" >listing
	expect_match listing "$HOT_FUNCTION"
}

keeps_cpu_id() {
	copy_recording
	"$PERF" report -i perf.data --header-only | grep -E '^# cpu(id|desc) ' >before
	expect_match before cpuid
	inject "$@" -i perf.data -o out.data
	"$PERF" report -i out.data --header-only | grep -E '^# cpu(id|desc) ' | diff before -
}

has_kvm_stat() {
	"$PERF" kvm stat report -h 2>&1 | cat >usage
	expect_match usage 'Usage: perf kvm stat report'
}

passes_what_stock_passes() {
	local names=("DWARF unwind" "x86" "TSC" "Sample parsing" "Intel PT packet" "jit_write_elf")
	[[ $(uname -m) == x86_64 ]] || skip "not an x86 machine"
	passing_tests "$BUILD/perf-stock" "${names[@]}" >stock
	passing_tests "$PERF" "${names[@]}" | grep -v jitdump >ours
	expect_match stock 'dwarf unwind|DWARF unwind'
	expect_equal "tests that only stock passes" "$(comm -23 stock ours)" ""
}

installs_our_agent() {
	local agent
	[[ -f $BUILD/trees/perf/obj/libperf-jvmti.so ]] || skip "perf's build found no JDK"
	make -s -C "$ROOT" install-perf DESTDIR="$PWD/root" PREFIX=/usr/local
	agent=$(find root -name libperf-jvmti.so)
	need_recording
	JITDUMPDIR=$PWD "$(command -v java)" "-agentpath:$PWD/$agent" -version
	find . -name 'jit-*.dump' -size +1 >dumps
	expect_match dumps .
	readelf -sW "$agent" >symbols
	expect_match symbols ' jitdump_'
	root/usr/local/bin/perf inject -h 2>&1 | cat >help
	expect_match help --jit-all
}

for name in perf perf-6.1; do
	PERF=$BUILD/$name
	check "$name links libelf, libdw, libtraceevent and libunwind" links unwind
	check "$name test jitdump runs every C suite" runs_our_suites "$PERF"
	check "$name passes the host's test of jit_write_elf" passes_genelf_test "$PERF"
	check_inject_options "$name inject --jit"
	check "$name inject: a --jit-* option implies --jit" options_imply_jit
	check "$name inject without --jit leaves JIT code alone" plain_inject
	check "$name shows node's hot line, and its source in annotate" hot_line_and_source
	check "$name annotates all sampled JIT code" annotates_everything
	check "$name inject --jit keeps the CPU id" keeps_cpu_id
	check "$name inject --jit -b keeps the CPU id" keeps_cpu_id -b
	check "$name has kvm stat" has_kvm_stat
done

PERF=$BUILD/perf
check "perf passes the x86 tests that stock passes" passes_what_stock_passes
check "make install-perf installs our Java agent" installs_our_agent

PERF=$BUILD/perf-libdw
check "perf-libdw has only libdw's unwinder" links
check "perf-libdw passes the x86 tests that stock passes" passes_what_stock_passes
check "perf-libdw inject --jit -b" build_ids
