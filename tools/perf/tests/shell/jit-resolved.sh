#!/bin/bash
# inject --jit-stacks, with an unmodified perf as the judge
# SPDX-License-Identifier: GPL-2.0
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"
source "$(dirname "$0")/lib/views.sh"

# leaf is inlined in middle, outer stays interpreted, and middle has a direct call to away.
write_calls() {
	cat >Calls.java <<-'EOF'
		public class Calls {
		    static long leaf(long x, long d) { return (x | 1L << 62) / d * 31 / d * 31 / d; }
		    static long away(long x) { return x + 1; }
		    static long middle(long x, long d) {
		        for (int i = 0; i < 1000; i++) x = leaf(x ^ 5, d);
		        return away(x);
		    }
		    static long outer(long x) {
		        var threads = java.lang.management.ManagementFactory.getThreadMXBean();
		        long end = threads.getCurrentThreadCpuTime() + 600_000_000;
		        while (threads.getCurrentThreadCpuTime() < end)
		            for (int i = 0; i < 100; i++) x = middle(x, 3 + i % 7);
		        return x;
		    }
		    public static void main(String[] args) { System.out.println(outer(1)); }
		}
	EOF
}

# Leaves raw.data and jit.data in $SCRATCH/NAME, which the tests share, and links them here.
record_calls() {
	local folder=$SCRATCH/${1:-calls}
	need_java
	if [[ ! -e $folder/jit.data ]]; then
		mkdir -p "$folder"
		(
			cd "$folder"
			write_calls
			javac -g Calls.java
			record -F 499 --call-graph dwarf,16384 -m 8M -o raw.data -- \
				java "-agentpath:$JAVA_AGENT=dir=$PWD" -Xbatch -XX:CompileCommand=quiet \
				-XX:CompileCommand={exclude,dontinline},Calls::outer \
				-XX:CompileCommand=dontinline,Calls::{middle,away} Calls
			"$PERF_JIT" inject --jit-stacks -i raw.data -o jit.data
		)
	fi
	[[ -n ${1:-} ]] || ln -s "$folder"/{raw.data,jit.data,Calls.java} .
}

CALLS='Calls.main[^;]*;Calls.outer[^;]*;Calls.middle[^;]*;Calls.leaf[^;]*'

# Makes the file "found" of stacks with their outermost frame first, one for each sample.
count_stacks() {
	sed 's/$/ 1/' >found
}

test_script() {
	record_calls
	"$PERF" script -i jit.data -F ip,sym |
		awk -v RS= '{ n = split($0, frames, "\n"); line = ""
			while (n) { sub(/^[ \t]*[0-9a-f]+ /, "", frames[n]); line = line ";" frames[n--] }
			print line }' | count_stacks
	expect_stack_share 'Calls.leaf' ";$CALLS( |;[^C])" 99
	expect_stack_share 'Calls.outer' 'Calls.leaf' 50
	# addr2line takes minutes over the JVM itself, so only the innermost frames are asked for.
	"$PERF" script -i jit.data -F ip,sym,srcline --dsos jit-0-0.so --max-stack 3 --no-inline \
		--time 80%-100% >lines
	expect_match lines 'Calls.java:12$'
	expect_match lines 'Calls.java:2$'
}

# An interpreted method takes a few bytes of the image for each line that has a call.
test_small_symbols() {
	local i start size
	need_java
	need addr2line nm
	{
		echo 'public class Small {'
		for ((i = 0; i < 64; i++)); do
			echo "static int m$i(int depth) {"
			printf "if (depth == %d) return m$i(depth + 1);\n" 0 1 2 3
			echo "return m$((i + 1))(0); }"
		done
		echo 'static int m64(int x) { for (int i = 0; i < 5_000_000; i++) x += x * i; return x; }'
		echo 'public static void main(String[] args) { m0(0); } }'
	} >Small.java
	javac Small.java
	record -F 499 --call-graph dwarf,49152 -m 8M -- java "-agentpath:$JAVA_AGENT=dir=$PWD" -Xint Small
	"$PERF_JIT" inject --jit-stacks -i perf.data -o jit.data
	nm -S jit.data.jit/*/jit-0-0.so | grep -F ' Small.m' | while read -r start size _; do
		for ((i = 0; i < 0x$size; i++)); do
			printf '%x\n' $((0x$start + i))
		done
	done | addr2line -a -p -e jit.data.jit/*/jit-0-0.so >lines
	expect_at_least "bytes" "$(wc -l <lines)" 640
	expect_equal "bytes without a line" "$(grep -v 'Small\.java:[1-9]' lines)" ""
}

test_same_views() {
	record_calls
	fold -i raw.data --annotate
	mv found raw
	fold -i jit.data --annotate
	diff raw found
	expect_stack_share 'Calls.leaf' 'outer[^;]*_\[0\];Calls.middle[^;]*_\[j\];Calls.leaf[^;]*_\[i\]' 80
	for file in raw jit; do
		"$PERF_JIT" check -i $file.data >report
		grep -E '^  (JIT code|native|kernel|callers|stacks +[0-9])' report >$file.check
	done
	diff raw.check jit.check
}

test_report() {
	local all part
	record_calls
	"$PERF" report -i jit.data --stdio -g none --sort sym >rows
	expect_equal "rows of middle" "$(grep -c 'Calls.middle' rows)" 1
	expect_equal "rows of leaf" "$(grep -c 'Calls.leaf' rows)" 1
	expect_no_match rows '^ *[1-9][0-9]\..* Interpreter *$'
	"$PERF" report -i jit.data --stdio -g none --no-children -n --sort comm -q >whole
	"$PERF" report -i jit.data --stdio -g none --no-children -n --sort comm -q --time 10%-30% >part
	all=$(awk '{ sum += $2 } END { print sum }' whole)
	part=$(awk '{ sum += $2 } END { print sum }' part)
	((part > 0 && part < all)) || fail "a fifth of the time has $part of $all samples"
}

test_annotate() {
	need objdump
	record_calls
	"$PERF" annotate -i jit.data --stdio -s 'Calls.middle(long, long)' >listing
	expect_match listing '^ +[1-9][0-9]*\.[0-9]+ +: +[0-9a-f]+: +[a-z]'
	expect_match listing 'x = leaf\(x \^ 5, d\)'
	grep -E ': +call' listing >calls
	cat calls
	# The JVM runs the code while the agent copies it. So the call may not be linked yet, or be linked
	# to the compiled method, or to the caller's own stub that enters the interpreter.
	sed -nE 's/.*: +call +([0-9a-f]+) <Calls\.middle.*/\1:/p' calls >own
	awk 'FILENAME == "own" { own[$1]; next } $3 in own { left = 2 } $3 ~ /:$/ && left-- > 0' own listing >>calls
	expect_match calls 'call .*<(Calls\.away|[^>]*resolve_static_call)|jmp .*<I2C/C2I adapters'
	expect_no_match calls '<Calls\.(leaf|outer|main)'
}

# expect_matched REGEX: perf diff's row for it has a share in both recordings.
expect_matched() {
	"$PERF" diff --sort dso,sym -c ratio "$2" "$3" >rows
	expect_equal "rows for $1" "$(grep -cE -- "$1" rows)" 1
	expect_match rows "^ +[0-9.]+% +[0-9.]+ .*$1"
}

test_diff_java() {
	record_calls
	record_calls again
	expect_matched 'Calls\.middle' jit.data "$SCRATCH/again/jit.data"
}

test_diff_node() {
	need node
	need_recording
	cp "$SPIN/spin.js" .
	jit_record --jit-stacks -o before.data -- node --no-turbo-inlining spin.js
	sed -i '3i // One more line.' spin.js
	jit_record --jit-stacks -o after.data -- node --no-turbo-inlining spin.js
	expect_matched 'JS:leaf .*spin\.js *$' before.data after.data
}

test_samply() {
	need samply python3
	record_calls
	samply import jit.data --save-only -o profile.json
	python3 "$SPIN/samply-leaves.py" profile.json stacks | count_stacks
	expect_stack_share 'Calls.leaf' "$CALLS 1" 99
}

# hotspot puts the ip's function on top of a chain that starts with an inlined call.
test_hotspot() {
	need python3
	need_hotspot
	record_calls
	"$HOTSPOT_PARSER" --input jit.data --max-frames 1024 |
		python3 "$ROOT/tools/perf/tests/shell/lib/hotspot-stacks.py" | count_stacks
	expect_stack_share 'Calls.leaf' "$CALLS(;Calls.middle[^;]*)?( |;[^C])" 99
}

test_again() {
	local options
	record_calls
	for options in --jit --jit-stacks; do
		"$PERF_JIT" inject $options -i jit.data -o again.data
		cmp jit.data again.data
	done
	[[ ! -e again.data.jit ]]
}

record_node() {
	need node
	need_recording
	record -F 499 "$@" -- node --perf-prof --interpreted-frames-native-stack "$SPIN/spin.js" >/dev/null
}

expect_node_frames() {
	expect_stacks ';JS:leaf [^;]*;JS:middle [^;]*;JS:outer ' -i "$1"
	"$PERF" evlist -v -i "$1" >events
	expect_no_match events 'STACK_USER|REGS_USER'
}

# in_form [perf record options]
in_form() {
	record_node "$@"
	"$PERF_JIT" inject --jit-stacks -i perf.data -o jit.data
	expect_node_frames jit.data
	for file in perf jit; do
		script_only -i $file.data --ns -F comm,tid,time,event,period | sort >$file.fields
	done
	diff perf.fields jit.fields
}

test_other_fields() {
	local fields=tid,time,cpu,addr,event,period,iregs
	in_form -e page-faults/period=20/ -d --sample-cpu -Isp --switch-events --call-graph dwarf
	for file in perf jit; do
		"$PERF" script -i $file.data -G --ns -F $fields --show-switch-events \
			--show-task-events >$file.fields
	done
	expect_match jit.fields 'page-faults.* SP:0x'
	diff perf.fields jit.fields
}

test_pipes() {
	record_node --call-graph dwarf
	"$PERF" inject -i perf.data -o - | "$PERF_JIT" inject --jit-stacks -i - -o - | cat >piped.data
	"$PERF" inject -i - -o jit.data <piped.data
	expect_stacks ';JS:leaf [^;]*;JS:middle [^;]*;JS:outer ' -i - <piped.data
}

test_no_stack_memory() {
	build_native
	# A large environment would not fit the copy, and the command line is in every recording.
	printf '#!/bin/sh\nexec env -i SECRET=a-marker-on-the-stack ./native\n' >start
	record -F 499 --call-graph dwarf,32768 -m 8M -- sh start
	expect_match perf.data a-marker-on-the-stack
	"$PERF_JIT" inject --jit-stacks -i perf.data -o jit.data
	if grep -ra a-marker-on-the-stack jit.data jit.data.jit; then
		fail "the stack is in the output"
	fi
}

test_no_stray_words() {
	[[ $(uname -m) == x86_64 ]] || skip "the workload has no code for $(uname -m)"
	build_native
	record -F 499 -g -- ./native stray
	expect_match perf.data hunter22
	"$PERF_JIT" inject --jit-stacks -i perf.data -o jit.data
	expect_equal "copies of the data" "$(grep -ac hunter22 jit.data || true)" 0
}

test_in_place() {
	build_native
	record -F 499 --call-graph dwarf -- ./native
	cp perf.data raw.data
	mv native away
	"$PERF_JIT" inject --jit-stacks -i perf.data -o perf.data
	cmp raw.data perf.data.old
	mv away native
	"$PERF_JIT" check >report
	expect_match report 'stops in a file that inject did not find'
}

test_earlier_moves_too() {
	need node
	need_recording
	mkdir here
	jit_record -o here/perf.data -- node "$SPIN/spin.js"
	jit_record -o here/perf.data -- true
	mv here there
	rm -r "$HOME/.debug"
	fold -i there/perf.data.old
	expect_at_least "samples in leaf" "$(samples ';leaf ')" 50
	"$PERF_JIT" check -i there/perf.data.old >report
	expect_match report 'fix +find there/perf\.data\.jit -name'
}

test_no_samples() {
	need_recording
	record -c 900000000 -g -- true
	"$PERF_JIT" inject --jit-stacks -i perf.data -o jit.data 2>said
	expect_match said 'no sample was taken'
	"$PERF_JIT" inject --jit-stacks -i jit.data -o again.data
	cmp jit.data again.data
	expect_folder again.data jit.data perf.data said
}

# A limit on the size of files fails a write as a full disk does. It grows until all is written.
test_full_disk() {
	local kilobytes failed=0
	record_calls
	echo earlier >out.data
	for ((kilobytes = 1; ; kilobytes *= 2)); do
		(
			trap '' XFSZ
			ulimit -f $kilobytes
			exec "$PERF_JIT" inject --jit-stacks -i raw.data -o out.data --jit-search "$SCRATCH/calls"
		) 2>log && break
		failed=$((failed + 1))
		expect_match log 'cannot write .*(out\.data|image).*: File too large'
		expect_equal "the earlier output" "$(cat out.data)" earlier
		expect_equal "stray files" "$(find . -type f ! -name out.data ! -name log ! -name '*.so')" ""
	done
	expect_at_least "failed attempts" $failed 3
	cmp <(fold -i out.data && cat found) <("$PERF_JIT" flamegraph --folded -i jit.data)
}

test_signals() {
	local signal delay
	record_calls
	"$PERF_JIT" flamegraph --folded -i jit.data >wanted
	for signal in TERM KILL; do
		for delay in 0.01 0.03 0.06 0.1 0.2; do
			rm -rf out && mkdir out && echo earlier >out/out.data
			timeout -s $signal $delay "$PERF_JIT" inject --jit-stacks -i raw.data -o out/out.data || true
			expect_equal "stray files" "$(find out -type f ! -name 'out.data*' ! -name '*.so')" ""
			grep -qx earlier out/out.data* 2>/dev/null || [[ $(cat out/out.data.old) == earlier ]]
			grep -qx earlier out/out.data || { fold -i out/out.data && cmp found wanted; }
		done
	done
}

check "resolved: perf script has interpreted and inlined frames, each once" test_script
check "resolved: addr2line finds every line of many small functions" test_small_symbols
check "resolved: our views show what they show of the raw recording" test_same_views
check "resolved: perf report has one row a function, and takes --time" test_report
check "resolved: perf annotate has code, source and no false callee" test_annotate
check "resolved: perf diff matches Java's functions" test_diff_java
check "resolved: perf diff matches node's functions after an edit" test_diff_node
check "resolved: samply has the frames" test_samply
check "resolved: hotspot has the frames" test_hotspot
check "resolved: injecting again changes nothing" test_again
check "resolved: from frame pointers" in_form -g
check "resolved: from a compressed recording" in_form -z --call-graph dwarf
check "resolved: from a folder" in_form --threads --call-graph dwarf
check "resolved: other events, fields and records survive" test_other_fields
check "resolved: through pipes" test_pipes
check "resolved: no stack memory is left" test_no_stack_memory
check "resolved: nor is data that a stray frame pointer led to" test_no_stray_words
check "resolved: an input that is replaced is kept" test_in_place
check "resolved: the earlier recording finds its image after a move" test_earlier_moves_too
check "resolved: a recording without samples" test_no_samples
check "resolved: a full disk loses nothing" test_full_disk
check "resolved: a signal loses nothing" test_signals
