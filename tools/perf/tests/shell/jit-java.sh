#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Java agent: names, lines, inlined calls, attaching, and failures.
# shellcheck disable=SC2016 # Java names have dollar signs
# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/java.sh
. "$(dirname "$0")/lib/java.sh"

compile_java "$JAVA_SOURCES"/{Chain,Churn,Server,Spelling}.java
CHAIN=(-Xbatch -XX:-TieredCompilation '-XX:CompileCommand=dontinline,Chain::outer' Chain)

# The line of Chain.java that ends with the comment $1.
line_of() {
	grep -n "// $1\$" "$JAVA_SOURCES/Chain.java" | cut -d: -f1
}

expect_hot_line() {
	script_java -i "$1" -F ip,sym,srcline -G | paste - - >lines.txt
	expect_share lines.txt 'Chain\.outer' "Chain\.java:$(line_of divide)\b" 80
}

shows_the_inlined_chain() {
	local wanted=^ name
	profile -F 500 --call-graph dwarf,2048 -- "${CHAIN[@]}" 30000
	inlined_chains >chains.txt
	for name in divide twist shift outer; do
		wanted+=$(inlined_frame Chain "$name" "$(line_of "$name")")
	done
	expect_share chains.txt 'Chain\.outer' "$wanted" 80
}

survives_kill() {
	record -F 500 -- "${JAVA[@]}" "-agentpath:$AGENT=dir=." "${CHAIN[@]}" 30000 kill || true
	inject
	symbols >names.txt
	expect_share names.txt '^Chain|unknown' '^Chain' 95
	expect_hot_line jit.data
}

annotates_from_anywhere() {
	mkdir -p 'my, sources/module'
	touch 'my, sources/module/module-info.java'
	cp "$JAVA_SOURCES/Chain.java" 'my, sources/module'
	AGENT_OPTIONS='sources=/missing:my\, sources' profile -F 500 -- "${CHAIN[@]}" 10000
	(cd / && "$PERF" annotate -i "$OLDPWD/jit.data" --stdio -s 'Chain.outer(long, long)') >out.txt
	expect_match out.txt '// divide$'
}

spells_names() {
	local name
	profile -F 1000 -- -Xbatch -XX:-Inline Spelling
	symbols | sort -u >names.txt
	for name in '<init>(int, float)' 'naïve()' '名前()' '𝔸stral()' 'twin(java.util.Date)' \
		'twin(java.sql.Date)' 'twin(String[], byte[][])'; do
		grep -qxF "Spelling.$name" names.txt || fail "no sample is in $name"
	done
	for name in 'lambda$main$0' java.lang.Long::reverse; do
		grep -qaF "Spelling\$\$Lambda[$name].applyAsLong(long)" jit-*.dump ||
			fail "the dump does not name the class that calls $name"
	done
	expect_no_match jit-*.dump '(Lambda|LambdaForm)[$A-Z0-9]*[./]0x0'
}

keeps_stock_conventions() {
	local dumps
	JAVA_TOOL_OPTIONS=-agentpath:$AGENT=names=raw JITDUMPDIR=$PWD "${JAVA[@]}" "${CHAIN[@]}" 300
	dumps=(.debug/jit/java-jit-[0-9]*.????????/jit-[0-9]*.dump)
	expect_match "${dumps[0]}" 'LChain;outer\(JJ\)J'
	"${JAVA[@]}" "-agentpath:$AGENT" "-agentpath:$AGENT" "${CHAIN[@]}" 300
	dumps=("$HOME"/.debug/jit/java-jit-*/*.dump)
	expect_equal "dumps when loaded twice" "${#dumps[@]}" 1
	expect_match "${dumps[0]}" 'Chain\.outer\(long, long\)'
}

follows_reused_addresses() {
	profile -F 1000 -- -Xbatch -XX:-Inline Churn 12 1500 10000
	symbols | sed -nE 's/^Churn.Tenant0*([0-9]+)\.run\(\)$/\1/p' | uniq | xargs >order.txt
	expect_equal "tenants, in order of time" "$(cat order.txt)" "$(seq 0 11 | xargs)"
}

attaches() {
	local size
	((VERSION > 8)) || skip "this JDK's jcmd cannot load an agent"
	start_server
	serve early
	attach dir=/proc/nowhere -1
	attach "dir=$PWD/first"
	attach "dir=$PWD/second"
	[[ ! -e second ]] || fail "the second attach made a dump"
	record -F 1000 -p "$SERVER_PID" -- bash -c \
		'for word in early late; do echo $word >&7; read -r <&8; done'
	attach stop
	expect_no_match "/proc/$SERVER_PID/maps" '\.dump'
	size=$(stat -c %s first/*.dump)
	serve last
	expect_equal "the dump's size after a stop" "$(stat -c %s first/*.dump)" "$size"
	attach "dir=$PWD/third"
	stop_server
	expect_match third/*.dump 'Server\.last\(\)'
	inject
	symbols >names.txt
	expect_share names.txt '^Server|unknown' '^Server\.early\(\)' 25
	expect_share names.txt '^Server|unknown' '^Server\.late\(\)' 25
	expect_share names.txt '^Server|unknown' '^Server' 95
}

# warns_once OPTIONS REGEX
warns_once() {
	"${JAVA[@]}" "-agentpath:$AGENT=$1" -Xbatch Chain 300 >out.txt 2>err.txt
	expect_match out.txt '^-?[0-9]+$'
	expect_match err.txt "^perf-jvmti: warning: .*$2"
	expect_equal "lines of warning" "$(wc -l <err.txt)" 1
}

goes_quiet() {
	JITDUMPDIR=/proc/nowhere warns_once '' 'cannot make a dump in /proc/nowhere'
	warns_once max-size=lots "bad option 'max-size=lots'"
	warns_once dir=capped,max-size=100K 'size limit'
	expect_at_least "room under the cap" $((102400 - $(stat -c %s capped/*.dump))) 0
	(ulimit -f 100 && warns_once dir=limited 'size limit')
}

survives_truncation() {
	start_server "-agentpath:$AGENT=dir=."
	serve early
	truncate -s 0 "jit-$SERVER_PID.dump"
	serve late
	stop_server
	expect_match server.log 'something else has changed it'
}

check_java "perf shows an inlined chain, with each call's line" shows_the_inlined_chain
check_java "names and lines survive kill -9" survives_kill
check_java "perf annotate finds sources from any folder" annotates_from_anywhere
check_java "names read as Java does" spells_names
check_java "stock's folders, variables and raw names work" keeps_stock_conventions
check_java "classes that come and go keep their own samples" follows_reused_addresses
check_java "the agent attaches, stops and starts again" attaches
check_java "a failure gives one warning, and the program runs" goes_quiet
check_java "emptying the dump does not harm the JVM" survives_truncation
