#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The perfs that we build: our engine and suites inside them, and the host's features around it.
# THOROUGH=1 tries every case on every perf.
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/inject-options.sh
. "$(dirname "$0")/../lib/inject-options.sh"
# shellcheck source=../lib/perf-test.sh
. "$(dirname "$0")/../lib/perf-test.sh"

inject() {
	"$PERF" inject --jit "$@"
}

# passes_own_tests NAME: from the sources of that perf, as after `make -C tools/perf`.
passes_own_tests() {
	ln -s "$BUILD/trees/$1/src/tools/perf/tests" tests
	runs_our_tests "$BUILD/trees/$1/obj/perf"
	passing_tests "$PERF" jit_write_elf >passing
	expect_match passing '^Test jit_write_elf$'
}

options_imply_jit() {
	copy_recording
	"$PERF" inject --jit-images images -i perf.data -o out.data
	expect_named out.data
	"$PERF" inject -h >help 2>&1 || true
	expect_match help '--jit-search <dir>'
	"$PERF_JIT" inject -h | grep -oE '^ +(-., )?--jit-[a-z-]+' | grep -o -e '--.*' | sort >ours
	expect_match ours .
	grep -oE '^ +--jit-[a-z-]+' help | tr -d ' ' | sort | diff ours -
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

unwinds_at_reused_address() {
	local name
	[[ $(uname -m) == x86_64 ]] || skip "the workload is written for x86-64"
	need_recording
	cc -O1 -I"$ROOT/tools/perf/libjitdump" -o tenants "$WORKLOADS/tenants.c" \
		"$BUILD/libjitdump.a" -pthread
	JITDUMPDIR=. record -F 999 --call-graph dwarf,2048 -- ./tenants
	inject -i perf.data -o out.data
	"$PERF" script -i out.data -F ip,sym --no-inline | awk -v RS= '{ print $2, $4 }' >callers
	for name in a b c; do
		expect_share callers "^tenant_$name " ' main$' 95
	done
}

# All of its code lies below 0x10000, as that of an image may.
lines_of_small_program() {
	need_recording
	printf '%s\n' '#include <time.h>' 'int main(void) { while (clock() < 100000)' \
		'for (volatile int i = 0; i < 1000000; i++); }' >small.c
	cc -g -pie -fPIE -o small small.c
	record -- ./small
	"$PERF" script -F ip,srcline --symbols main >lines
	expect_at_least "samples on the loop's line" "$(grep -c 'small\.c:3$' lines)" 100
}

keeps_cpu_id() {
	copy_recording
	"$PERF" report -i perf.data --header-only | grep -E '^# cpu(id|desc) ' >before
	expect_match before cpuid
	inject "$@" -i perf.data -o out.data
	"$PERF" report -i out.data --header-only | grep -E '^# cpu(id|desc) ' | diff before -
}

passes_what_stock_passes() {
	local names=("DWARF unwind" "x86" "TSC" "Sample parsing" "Intel PT packet" "jit_write_elf")
	[[ $(uname -m) == x86_64 ]] || skip "not an x86 machine"
	passing_tests "$BUILD/perf-stock" "${names[@]}" >stock
	passing_tests "$PERF" "${names[@]}" | grep -v jitdump >ours
	expect_match stock 'dwarf unwind|DWARF unwind'
	expect_equal "tests that only stock passes" "$(comm -23 stock ours)" ""
}

# The installed perf is all that there is of us on PATH.
installs_whole_product() {
	need node javac
	need_recording
	make -s -C "$ROOT" install-perf DESTDIR="$PWD/root" PREFIX=/usr/local
	javac -g -d . "$WORKLOADS/record/Spin.java"
	unset PERF
	root/usr/local/bin/perf jit record -e cpu-clock -- java -XX:-Inline Spin
	root/usr/local/bin/perf jit flamegraph --folded >folded
	expect_match folded 'Spin\.middle[^;]*;Spin\.leaf'
	root/usr/local/bin/perf jit check
	root/usr/local/bin/perf jit archive -o files.tar
}

for name in perf-6.1 perf perf-7.3; do
	PERF=$BUILD/$name
	# jit-perf-series.sh runs them in 7.3, once it is installed.
	if [[ $name != perf-7.3 || -n ${THOROUGH:-} ]]; then
		check "$name test jitdump passes, from end to end too" passes_own_tests "$name"
	fi
	check "$name inject knows each --jit-* option, and they imply --jit" options_imply_jit
	check "$name inject without --jit leaves JIT code alone" plain_inject
	check "$name shows node's hot line, and its source in annotate" hot_line_and_source
	check "$name annotates all sampled JIT code" annotates_everything
	check "$name unwinds each function at a reused address" unwinds_at_reused_address
	check "$name inject --jit -b keeps the CPU id" keeps_cpu_id -b
	if [[ $name == perf-7.3 || -n ${THOROUGH:-} ]]; then
		check_inject_options "$name inject --jit"
		check "$name inject --jit keeps the CPU id" keeps_cpu_id
		check "$name finds the lines of a small program" lines_of_small_program
	fi
done

PERF=$BUILD/perf
check "perf passes the x86 tests that stock passes" passes_what_stock_passes
check "make install-perf installs all that perf jit needs" installs_whole_product

if [[ -n ${THOROUGH:-} ]]; then
	PERF=$BUILD/perf-libdw
	check "perf-libdw passes the x86 tests that stock passes" passes_what_stock_passes
	check "perf-libdw unwinds each function at a reused address" unwinds_at_reused_address
	check "perf-libdw inject --jit -b" build_ids
fi
