#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Java programs with known answers, from a folder "shared" beside the checkout, where there is one.
# shellcheck disable=SC2016 # Java names have dollar signs
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/java.sh
. "$(dirname "$0")/../lib/java.sh"

[[ ! -d $SHARED/java ]] || compile_java "$SHARED"/java/*.java

run() {
	[[ -d $SHARED/java ]] || skip "there is no ../shared/java"
	profile "$@"
}

hot_line() {
	run -F 1000 -- -XX:CompileCommand=dontinline,HotLine::work HotLine
	script_java -i jit.data -F ip,sym,srcline -G | paste - - >lines.txt
	expect_share lines.txt 'HotLine\.work' 'HotLine\.java:7\b' 90
}

hot_method() {
	run -F 2000 -m 8M --call-graph dwarf,2048 -- '-XX:CompileCommand=dontinline,HotMethod::*' HotMethod
	stacks "$PERF" >stacks.txt
	expect_share stacks.txt '^HotMethod\.(heavy|light)' '^HotMethod\.heavy' 65
	expect_share stacks.txt '^HotMethod\.(heavy|light)' '^HotMethod\.light' 15
	expect_share stacks.txt '^HotMethod\.(heavy|light)' \
		'^[^<]*( < (HotMethod\.caller[^<]*|Interpreter))( < (HotMethod\.main[^<]*|Interpreter))' 99
}

inlined_chain() {
	run -F 500 --call-graph dwarf,2048 -- -XX:CompileCommand=dontinline,Inline3::outer Inline3
	inlined_chains >chains.txt
	expect_share chains.txt 'Inline3\.outer' "^$(inlined_frame Inline3 leaf 4)$(
		inlined_frame Inline3 mid 7)$(inlined_frame Inline3 top 9)$(
		inlined_frame Inline3 outer 12)" 90
}

names() {
	local name
	run -F 1000 -- -XX:-Inline Names
	symbols >names.txt
	for name in größe 計算 𝒳calc 'over\(long\)' 'over\(long, int\[\]\[\], String\)'; do
		expect_share names.txt '^Names\.' "^Names\\.$name" 15
	done
}

unloaded_classes() {
	run -F 1000 -- -XX:-Inline -Xbatch Unload
	symbols | sed -nE 's/^Unload\$Gen([0-9]+)\.applyAsLong.*/\1/p' | uniq | xargs >order.txt
	expect_equal "classes, in order of time" "$(<order.txt)" "$(seq -w 0 19 | xargs)"
}

check_java "HotLine has its line" hot_line
check_java_stacks "HotMethod has its shares and callers" hot_method
check_java "Inline3 has its inlined chain" inlined_chain
check_java "Names has its names" names
check_java "Unload's classes follow each other" unloaded_classes
