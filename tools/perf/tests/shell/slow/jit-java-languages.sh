#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Kotlin's inline functions and JSP have the file and line at which they were written.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/java.sh"
source "$(dirname "$0")/../lib/recording.sh"

KOTLIN=$WORKLOADS/kotlin
TOMCAT=/usr/share/java

# The JVM's own inlining is left out, so that each call that shows is one of Kotlin's.
need_kotlin() {
	need kotlinc
	[[ $(uname -m) == x86_64 ]] || skip "inject knows HotSpot's frames only on x86-64"
	[[ -d $SCRATCH/kotlin ]] || kotlinc -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -nowarn \
		-d "$SCRATCH/kotlin" "$KOTLIN"/*.kt
	JAVA+=(-XX:-Inline -cp
		"$SCRATCH/kotlin:$(dirname "$(realpath "$(command -v kotlinc)")")/../lib/kotlin-stdlib.jar")
	export PERF_JIT_AGENT=$AGENT
}

# place FILE COMMENT: "FILE:LINE" of the line that has this comment.
place() {
	echo "${1##*/}:$(grep -n "$2" "$1" | cut -d: -f1)"
}

# Writes a line for each sample in Java code to the file stacks: perf's first three frames, each
# with its line.
list_stacks() {
	script_java -i "$1" -F ip,sym,srcline --max-stack 3 | tr -d '\t' |
		awk -v RS= '{ gsub(/(^|\n) *[0-9a-f]+ /, ";"); gsub(/\n */, " "); print }' >stacks
}

expect_kotlin_lines() {
	local hot step
	hot="^;shop\.util\.MixingKt\.scramble $(place "$KOTLIN/Mixing.kt" 'hot: scramble')"
	for step in direct deep; do
		expect_share stacks "PricingKt\.$step" \
			"$hot;shop\.PricingKt\.$step\(int\) $(place "$KOTLIN/Pricing.kt" "call: $step");" 70
	done
	expect_share stacks 'PricingKt\.lambda' \
		"^;shop\.PricingKt\.lambda\(int\) $(place "$KOTLIN/Pricing.kt" 'hot: lambda');" 70
	# The lines that the compiler makes up lie past the end of the file.
	grep -aoE 'Pricing\.kt:[0-9]+' stacks | cut -d: -f2 | sort -n | tail -n 1 >last
	expect_at_least "lines in the file" "$(wc -l <"$KOTLIN/Pricing.kt")" "$(<last)"
}

# kotlin_lines JVM_OPTION...
kotlin_lines() {
	need_kotlin
	jit_record -- "${JAVA[@]}" "$@" shop.PricingKt 300
	list_stacks perf.data
	expect_kotlin_lines
}

kotlin_in_images() {
	need_kotlin
	profile -F 499 --call-graph dwarf -- -Xint shop.PricingKt 300
	fold_both_ways
	"$PERF_JIT" inject --jit-stacks -i jit.data -o resolved.data
	list_stacks resolved.data
	expect_kotlin_lines
}

kotlin_attached() {
	need_kotlin
	start "${JAVA[@]}" -Xint shop.PricingKt 30 forever
	jit_record -p "$started" -- sh -c "$BUSY_FOR_A_WHILE" sh "$started"
	list_stacks perf.data
	expect_kotlin_lines
}

# jsp_lines JVM_OPTION...: Tomcat's compiler makes the class, and Page runs it without a server.
jsp_lines() {
	local path=$SCRATCH/jsp:$CLASSES jar
	[[ -f $TOMCAT/tomcat10-jasper.jar ]] || skip "libtomcat10-java is not installed"
	[[ $(uname -m) == x86_64 ]] || skip "inject knows HotSpot's frames only on x86-64"
	for jar in "$TOMCAT"/{tomcat10-*[a-z],ant,ant-launcher,eclipse-jdt-core}.jar; do
		path+=:$jar
	done
	[[ -d $SCRATCH/jsp ]] || "$JDK/bin/java" -XX:TieredStopAtLevel=1 -cp "$path" \
		org.apache.jasper.JspC -smap -compile -d "$SCRATCH/jsp" -webapp "$WORKLOADS/jsp"
	"$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -cp "$path" -d . "$WORKLOADS/jsp/Page.java"
	PERF_JIT_AGENT=$AGENT jit_record -- "${JAVA[@]}" -cp "$path:." "$@" Page
	list_stacks perf.data
	expect_share stacks 'price_jsp\.mix' "^;[^;]*mix[^;]*$(place "$WORKLOADS/jsp/shop/price.jsp" '// hot');" 70
}

compile_java "$JAVA_SOURCES/Cpu.java"
check_java "compiled Kotlin has its inline functions" kotlin_lines -Xbatch
check_one "so has interpreted Kotlin" kotlin_lines -Xint
check_one "also from images, without the dump" kotlin_in_images
check_java "also in classes from before an attach" kotlin_attached
check_one "a compiled JSP has the page's lines" jsp_lines -Xbatch
check_one "so has an interpreted one" jsp_lines -Xint
