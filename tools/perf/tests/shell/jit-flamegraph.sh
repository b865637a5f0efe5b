#!/bin/bash
# perf jit flamegraph
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

SCENARIOS=$ROOT/tools/perf/tests/shell/lib/flamegraph.js

# scenario NAME: leaves an injected recording in jit.data.
scenario() {
	need node "$PERF"
	node "$SCENARIOS" write "$1"
	"$PERF_JIT" inject -i perf.data -o jit.data
}

# folded [OPTIONS] <WANTED
folded() {
	"$PERF_JIT" flamegraph -i jit.data --folded "$@" >found </dev/null
	diff -u - found
}

# browse SCENARIO [OPTIONS]
browse() {
	need "${CHROMIUM:-chromium}"
	scenario "$1"
	"$PERF_JIT" flamegraph -i jit.data "${@:2}"
	timeout 300 node "$SCENARIOS" browse "$1"
}

# samples REGEX: how many samples the matching lines of the file "found" have.
samples() {
	grep -aE -- "$1" found | awk '{ sum += $NF } END { print sum + 0 }'
}

expect_kinds() {
	folded --annotate <<-EOF
		demo;main_[j];Interpreter_[0] 20
		demo;main_[j];work_[j] 10
		demo;main_[j];work_[j];[kernel]_[k] 8
		demo;main_[j];work_[j];mid_[i];leaf_[i] 40
		demo;main_[j];work_[j];mid_[i];leaf_[i];[libgone.so] 12
		demo;main_[j];work_[j];other_[i] 10
	EOF
}

test_kinds() {
	scenario kinds
	expect_kinds
	"$PERF_JIT" flamegraph -i jit.data --folded --no-inline -o found
	expect_match found '^demo;main;work 60$'
}

test_kinds_with_built_perf() {
	[[ -x $BUILD/perf-stock ]] || skip "needs make perf-stock"
	PERF=$BUILD/perf-stock test_kinds
}

test_java() {
	need java javac
	need_recording
	[[ -f $BUILD/libperf-jvmti.so && -z ${SANITIZE:-} ]] || skip "needs the plain Java agent"
	cat >Calls.java <<-'EOF'
		class Calls {
		    static long leaf(long x, long d) { return (x | 1L << 62) / d * 31 / d * 31 / d; }
		    static long mid(long x, long d) { return leaf(x ^ 5, d); }
		    static long outer(long x, long d) {
		        for (int i = 0; i < 1000; i++) x = mid(x, d);
		        return x;
		    }
		    public static void main(String[] args) {
		        long x = 1;
		        for (int i = 0; i < 30000; i++) x = outer(x, 3 + i % 7);
		        System.out.println(x);
		    }
		}
	EOF
	javac Calls.java
	"$PERF_JIT" record -e cpu-clock -c 1000000 -- \
		java -Xbatch -XX:CompileCommand=dontinline,Calls::outer Calls
	"$PERF_JIT" flamegraph --folded --annotate >found
	expect_at_least "percent of outer's samples in the inlined leaf" \
		$((100 * $(samples 'outer[^;]*_\[j\];Calls.mid[^;]*_\[i\];Calls.leaf[^;]*_\[i\]') /
			$(samples ';Calls.outer'))) 60
	"$PERF_JIT" check >report
	expect_match report 'runtime +Java'
	expect_match report 'JIT code .* (100|9[0-9])\.[0-9]% with a name'
}

test_cache() {
	scenario kinds
	rm -r jit.data.jit jit-*.dump
	expect_kinds
}

test_tiers() {
	scenario tiers
	folded <<-EOF
		demo;(anonymous) /a.js:1:1 1
		demo;f /a.js:1:2 5
		demo;f /b.js:1:2 1
		demo;h 3
		demo;int[] A.b(int[]) 1
		demo;julia_g 2
		demo;odd /a.js:5:1 1
		demo;plain_12 1
		demo;sum-3 2
		demo;void [A] A::M() 2
	EOF
}

test_hostile_folded() {
	scenario hostile
	"$PERF_JIT" flamegraph -i jit.data --folded >found
	expect_equal "lines of three frames and a count" "$(grep -cE '^[^;]+;main;[^;]+ 2$' found)" 5
	expect_equal lines "$(wc -l <found)" 5
	expect_match found ';a:b\+0x10 \(c\) \(inlined\) 2$'
	expect_no_match found '[[:cntrl:]]\[31m'
}

test_endless_name() {
	scenario endless
	"$PERF_JIT" flamegraph -i jit.data --folded >found 2>log
	expect_match found '^demo;main 5$'
	expect_match log 'not understood'
}

test_many() {
	browse many
	"$PERF_JIT" flamegraph -i jit.data --folded >found
	expect_equal "distinct stacks" "$(sort -u found | grep -c ' 1$')" 100000
}

test_unnamed() {
	scenario unnamed
	folded 2>log <<-EOF
		demo;main 3
		demo;main;[unknown] 1
	EOF
	expect_match log "1 of 4 samples .* no name; 'perf jit check -i jit.data'"
}

# test_node [perf record options]
test_node() {
	need node
	need_recording
	cat >spin.js <<-'EOF'
		function leaf(x) { for (let i = 0; i < 3000; i++) x = (x * 31 + i) % 1000003; return x; }
		function caller(x) { for (let i = 0; i < 15000; i++) x = leaf(x); return x; }
		console.log(caller(1));
	EOF
	record -c 2000000 "$@" -- node --perf-prof --interpreted-frames-native-stack \
		--no-turbo-inlining spin.js
	"$PERF_JIT" inject -i perf.data -o jit.data
	"$PERF_JIT" flamegraph -i jit.data --folded >found
	expect_equal samples "$(samples .)" "$("$PERF" script -i jit.data -F tid | wc -l)"
	expect_equal "samples in leaf" "$(samples ';leaf [^;]*spin.js:1(:[0-9]+)? [0-9]+$')" \
		"$("$PERF" script -i jit.data -G -F ip,sym | grep -cE "${JS}[^a-z]*leaf ")"
	expect_at_least "samples in leaf" "$(samples "$wanted")" 20
}

test_node_stacks() {
	wanted='^node;.*;caller [^;]*;leaf ' test_node "$@"
}

test_node_flat() {
	wanted='^node;leaf ' test_node
}

test_events() {
	need_recording
	record -e page-faults/period=1/ -g -- awk 'BEGIN { for (i = 0; i < 3e6; i++) x += i }'
	for event in cpu-clock page-faults; do
		"$PERF_JIT" flamegraph --folded -e $event >found
		expect_equal "samples of $event" "$(samples .)" \
			"$("$PERF" script -F event | grep -c $event)"
	done
	"$PERF_JIT" flamegraph 2>log
	expect_match log '-e (cpu-clock|page-faults).* draws the [0-9]+ samples'
	expect_status 1 "$PERF_JIT" flamegraph -e cpu 2>log
	expect_match log 'perf.data has no samples of cpu$'
}

test_errors() {
	expect_status 1 "$PERF_JIT" flamegraph 2>log
	expect_match log 'cannot read perf.data: No such file'
	scenario kinds
	echo kept >flamegraph.html
	seq 1000 >junk.data
	expect_status 1 "$PERF_JIT" flamegraph -i junk.data 2>log
	expect_match log 'could not read junk.data'
	expect_equal "the earlier page" "$(cat flamegraph.html)" kept
	cp jit.data copy.data
	expect_status 1 "$PERF_JIT" flamegraph -i jit.data -o ./jit.data
	cmp jit.data copy.data
	expect_status 1 "$PERF_JIT" flamegraph -i jit.data -o /dev/full 2>log
	expect_match log 'cannot write /dev/full: No space'
	PERF=./no-perf expect_status 1 "$PERF_JIT" flamegraph -i jit.data 2>log
	expect_match log 'no-perf'
	expect_status 2 "$PERF_JIT" flamegraph --bogus
	expect_status 2 "$PERF_JIT" flamegraph jit.data
	expect_status 2 "$PERF_JIT" flamegraph --annotate
	"$PERF_JIT" flamegraph -h >log
	expect_match log '^usage: '
}

check "flamegraph: frames get their kind, and inlined calls are added" test_kinds
check "flamegraph: the same with the perf built from a kernel tree" test_kinds_with_built_perf
check "flamegraph: Java's inlined calls appear in a -g recording" test_java
check "flamegraph: images are found in the build-id cache" test_cache
check "flamegraph: compilations of one function merge, and no others" test_tiers
check "flamegraph: hostile names keep the folded format" test_hostile_folded
check "flamegraph: a name of too many lines costs only its own stack" test_endless_name
check "flamegraph: unnamed JIT code is pointed out" test_unnamed
check "flamegraph: node with frame pointers agrees with perf script" test_node_stacks -g
check "flamegraph: node with DWARF stacks agrees with perf script" \
	test_node_stacks --call-graph dwarf
check "flamegraph: node without stacks agrees with perf script" test_node_flat
check "flamegraph: one event is drawn at a time" test_events
check "flamegraph: bad input and usage" test_errors
check "flamegraph in a browser: colours, zoom and search" browse kinds
check "flamegraph in a browser: hostile names stay text" \
	browse hostile --title '</title><img src=x>'
check "flamegraph in a browser: 100,000 distinct stacks" test_many
check "flamegraph in a browser: a stack of 3,000 frames" browse deep
