#!/bin/bash
# perf jit flamegraph
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/views.sh
. "$(dirname "$0")/lib/views.sh"

# scenario NAME: leaves an injected recording in jit.data.
scenario() {
	made_up jit.data "$1"
}

# folded [OPTIONS] <WANTED
folded() {
	"$PERF_JIT" flamegraph -i jit.data --folded "$@" >found </dev/null
	diff -u - found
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

test_kinds_resolved() {
	scenario kinds
	"$PERF_JIT" inject --jit-stacks -i perf.data -o jit.data
	rm jit-*.dump
	expect_kinds
}

test_deferred() {
	local options
	scenario deferred
	for options in --jit --jit-stacks; do
		"$PERF_JIT" inject $options -i perf.data -o jit.data
		folded <<-EOF
			demo;[kernel] 1
			demo;main 2
			demo;main;work;[kernel] 1
		EOF
	done
}

test_kinds_from_dump() {
	scenario kinds
	rm -r jit.data.jit "$HOME/.debug"
	mv perf.data jit.data
	expect_kinds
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
	"$PERF_JIT" inject "$1" -i perf.data -o jit.data
	folded <<-EOF
		demo;(anonymous) /a.js:1:1 1
		demo;f /a.js:1:2 5
		demo;f /b.js:1:2 1
		demo;h 3
		demo;int[] A.b(int[]) 1
		demo;julia_g 1
		demo;julia_g #2 1
		demo;odd /a.js:5:1 1
		demo;plain_12 1
		demo;sum-3 2
		demo;void [A] A::M() 2
	EOF
}

test_user_frames() {
	scenario roles
	folded --frames=user <<-EOF
		C2 CompilerThre;[compiling] 128
		GC Thread#0;[garbage collection] 64
		demo;App.main() 1
		demo;App.main();App.work() 22
		demo;App.main();App.work();[libz.so.1];[libc.so.6] 8
		demo;[runtime] 32
	EOF
}

test_csharp() {
	scenario dotnet
	fold -i jit.data --frames=user
	expect_equal "samples, with those of a name that makes no sense" "$(samples .)" 11
	diff -u - <(grep Shop found) <<-'EOF'
		demo;Shop.Cart<T>.Cart(int) 1
		demo;Shop.Cart<int>.Line.N.set 1
		demo;Shop.Cart<int>.Map(T, ref long, int[,], List<string>, nint) 1
		demo;Shop.P.Main(string[]) 1
		demo;Shop.P.Run (body) 1
		demo;Shop.P.Run.Step(double) 1
		demo;Shop.P.Run.lambda_0_1(int) 1
		demo;Shop.Pool.Dispose() 1
		demo;int32 [P] Shop.Sum::op_Explicit(valuetype Shop.Sum) 1
		demo;int64 [P] Shop.Sum::op_Explicit(valuetype Shop.Sum) 1
	EOF
}

# expect_total SAMPLES OPTION...
expect_total() {
	fold -i jit.data "${@:2}"
	expect_equal "samples with ${*:2}" "$(samples .)" "$1"
}

test_filters() {
	scenario shop
	expect_total 160 --pid 4190000
	expect_total 100 --tid 4190001,4190002
	expect_total 100 --tid 4190001 --tid 4190002
	expect_total 60 --thread worker
	expect_total 50 --time ,0.05
	expect_total 40 --time .16,
	folded --time 0.09,0.105 --pid 4190000 --frames=user <<-EOF
		demo;main app.js:1:1;walk app.js:30:1 10
		worker;tax app.js:10:1 5
	EOF
	expect_status 1 fold -i jit.data --time 9, 2>log
	expect_match log 'jit.data has no samples that pass the filters'
	made_up other.data kinds
	expect_total 400 -i jit.data
	expect_match found '^worker;tax app.js:10:1 20$'
	# A sample of the other weighs a thousandth as much.
	expect_total 300 other.data
	expect_match found '^worker;tax app.js:10:1 15$'
}

test_matching() {
	made_up jit.data counts 1='JS:*moved /a.js:5:1' 2='JS:* /a.js:10:9' 4='JS:* /a.js:20:9' \
		8='JS:*elsewhere /one/b.js:1:1' 16='JS:* /c.js:3:7' 32='JS:*stays /c.js:9:1' \
		64='JSC-FTL: edited#AAAAAA' 128='A.f(int)'
	made_up other.data counts 1='JS:^moved /a.js:15:3' 2='JS:* /a.js:20:9' 4='JS:* /a.js:30:9' \
		8='JS:*elsewhere /two/b.js:2:1' 17='JS:* /c.js:4:7' 32='JS:*stays /c.js:9:1' \
		64='JSC-DFG: edited#BBBBBB' 129='A.f(long)'
	folded -i other.data <<-EOF
		demo;main;(anonymous) /a.js:10:9 4
		demo;main;(anonymous) /a.js:20:9 8
		demo;main;(anonymous) /c.js:3:7 16
		demo;main;(anonymous) /c.js:4:7 17
		demo;main;A.f(int) 128
		demo;main;A.f(long) 129
		demo;main;edited#AAAAAA 128
		demo;main;elsewhere /one/b.js:1:1 16
		demo;main;moved /a.js:5:1 2
		demo;main;stays /c.js:9:1 64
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
	expect_equal 'line breaks in the name' "$(grep -o 'x0a' found | wc -l)" 1500
}

test_many() {
	scenario many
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
	expect_equal samples "$(samples .)" "$(script_only -i jit.data -F tid | wc -l)"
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
			"$(script_only -F event | grep -c $event)"
	done
	"$PERF_JIT" flamegraph 2>log
	expect_match log '-e (cpu-clock|page-faults).* draws the [0-9]+ samples'
	expect_status 1 "$PERF_JIT" flamegraph -e cpu 2>log
	expect_match log 'perf.data has no samples of cpu$'
}

test_errors() {
	expect_status 1 "$PERF_JIT" flamegraph 2>log
	expect_match log 'cannot open perf.data: No such file'
	scenario kinds
	echo kept >flamegraph.html
	seq 1000 >junk.data
	expect_status 1 "$PERF_JIT" flamegraph -i junk.data 2>log
	expect_match log 'junk.data is not a perf recording'
	expect_equal "the earlier page" "$(cat flamegraph.html)" kept
	cp jit.data copy.data
	expect_status 1 "$PERF_JIT" flamegraph -i jit.data -o ./jit.data
	cmp jit.data copy.data
	expect_status 1 "$PERF_JIT" flamegraph -i jit.data -o /dev/full 2>log
	expect_match log 'cannot write /dev/full: No space'
	expect_status 1 "$PERF_JIT" flamegraph -i jit.data -o copy.data
	cmp jit.data copy.data
	expect_status 2 "$PERF_JIT" flamegraph --bogus
	expect_status 2 "$PERF_JIT" flamegraph jit.data
	expect_status 2 "$PERF_JIT" flamegraph --annotate
	"$PERF_JIT" flamegraph -h >log
	expect_match log '^usage: '
}

check "flamegraph: frames get their kind, and inlined calls are added" test_kinds
check "flamegraph: the same from a recording that was never injected" test_kinds_from_dump
check "flamegraph: the same from resolved stacks" test_kinds_resolved
check "flamegraph: a deferred callchain joins its sample" test_deferred
check "flamegraph: Java's inlined calls appear in a -g recording" test_java
check "flamegraph: images are found in the build-id cache" test_cache
check "flamegraph: compilations of one function merge, and no others" test_tiers --jit
check "flamegraph: they do in resolved stacks too" test_tiers --jit-stacks
check "flamegraph: --frames=user gives the runtime's time to what it served" test_user_frames
check "flamegraph: --frames=user spells .NET's names as C# does" test_csharp
check "flamegraph: hostile names keep the folded format" test_hostile_folded
check "flamegraph: a name of many lines stays one frame" test_endless_name
check "flamegraph: unnamed JIT code is pointed out" test_unnamed
check "flamegraph: node with frame pointers agrees with perf script" test_node_stacks -g
check "flamegraph: node with DWARF stacks agrees with perf script" \
	test_node_stacks --call-graph dwarf
check "flamegraph: node without stacks agrees with perf script" test_node_flat
check "flamegraph: one event is drawn at a time" test_events
check "flamegraph: bad input and usage" test_errors
check "flamegraph: 100,000 distinct stacks" test_many
check "flamegraph: filters choose samples, and recordings add up" test_filters
check "flamegraph: functions match across runs, but never within one" test_matching
