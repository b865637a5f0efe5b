# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2034 # the tests use these variables
#
# Sourced after harness.sh by the Java tests. They run on one JDK of each version: those that
# JIT_TEST_JDKS lists (homes, with colons between), the one on PATH, and those in /usr/lib/jvm.

AGENT=$BUILD/libperf-jvmti.so
CLASSES=$SCRATCH/classes
JUDGES=$ROOT/tools/perf/tests/jvmti
JAVA_SOURCES=$WORKLOADS/java
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS JITDUMP_USE_ARCH_TIMESTAMP

# Prints "VERSION HOME" lines, oldest first.
list_jdks() {
	local home homes
	IFS=: read -ra homes <<<"${JIT_TEST_JDKS:-}"
	home=$(realpath -q "$(command -v javac)")
	for home in "${homes[@]}" "${home%/bin/javac}" /usr/lib/jvm/*; do
		[[ -x $home/bin/javac && -f $home/release ]] || continue
		echo "$(sed -nE 's/^JAVA_VERSION="(1\.)?([0-9]+).*/\2/p' "$home/release") $home"
	done | sort -s -n -u -k1,1
}

mapfile -t JDKS < <(list_jdks)

# compile_java FILE...: into $CLASSES, with the oldest JDK.
compile_java() {
	mkdir -p "$CLASSES"
	((${#JDKS[@]} == 0)) || "${JDKS[0]#* }/bin/javac" -J-XX:TieredStopAtLevel=1 -nowarn \
		-encoding UTF-8 -d "$CLASSES" "$@"
}

# Sets JDK, VERSION, and JAVA: the command for a JVM, with nothing but its class path.
use_jdk() {
	local asan
	VERSION=${1%% *} JDK=${1#* }
	JAVA=("$JDK/bin/java" -Xcheck:jni -XX:+UseSerialGC -XX:CompileCommand=quiet -cp "$CLASSES")
	[[ -n ${SANITIZE:-} ]] || return 0
	asan=$(ldd "$AGENT" | awk '/libasan/ { print $3 }')
	[[ -n $asan ]] || skip "this compiler's sanitizers cannot be loaded into a JVM"
	# The JVM handles its own faults, and frees little before it exits.
	JAVA=(env "LD_PRELOAD=$asan" ASAN_OPTIONS=handle_segv=0:handle_sigfpe=0:detect_leaks=0
		"${JAVA[@]}")
}

on_jdk() {
	[[ -f $AGENT ]] || skip "the agent was not built"
	need_recording
	use_jdk "$1"
	"${@:2}"
}

# check_java TITLE FUNCTION [ARG...]: a check on each JDK.
check_java() {
	local jdk
	((${#JDKS[@]})) || check "$1" skip "no JDK is installed"
	for jdk in "${JDKS[@]}"; do
		check "JDK ${jdk%% *}: $1" on_jdk "$jdk" "${@:2}"
	done
}

# check_one TITLE FUNCTION [ARG...]: a check on the oldest JDK, or with THOROUGH=1 on each.
check_one() {
	[[ -n ${THOROUGH:-} ]] || local JDKS=("${JDKS[@]:0:1}")
	check_java "$@"
}

# check_java_stacks TITLE FUNCTION [ARG...]: the same, with UNWINDERS set to the perfs that can judge it.
check_java_stacks() {
	check_java "$1" with_unwinders "${@:2}"
}

with_unwinders() {
	local perf
	[[ $(uname -m) == x86_64 ]] || skip "inject knows HotSpot's frames only on x86-64"
	UNWINDERS=("$PERF")
	for perf in "$BUILD"/perf{,-libdw}; do
		[[ -x $perf && ! $perf -ef $PERF ]] || continue
		# A perf may not read what a newer one has recorded.
		if { "$PERF" version && "$perf" version; } | cut -d. -f1,2 | sort -V -C; then
			UNWINDERS+=("$perf")
		fi
	done
	"$@"
}

inject() {
	"$PERF_JIT" inject -i perf.data -o jit.data
}

# profile [RECORD OPTION...] -- [JVM OPTION...] CLASS [ARG...]: writes jit.data.
profile() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	record "${options[@]}" -- "${JAVA[@]}" "-agentpath:$AGENT=dir=.,${AGENT_OPTIONS:-}" "${@:2}" \
		>java.log 2>&1 || fail "the JVM failed: $(cat java.log)"
	# JDK 8 warns about its own calls into Java; the agent makes none.
	((VERSION > 8)) || sed -i '/when required to from Call/d' java.log
	expect_no_match java.log 'WARNING|perf-jvmti|runtime error'
	inject
}

# The names of the sampled functions, in order of time.
symbols() {
	"$PERF" script -i jit.data -F ip,sym -G | sed -E 's/^ *[0-9a-f]+ //'
}

# perf script, on the samples in Java code: it takes half a minute over the lines of the JVM's own.
script_java() {
	"$PERF" script --dsos "$(find . -name 'jit-*.so' -printf '%f\n' | paste -sd ,)" "$@"
}

# A line for each such sample: the sampled function, after those that are inlined in it there.
inlined_chains() {
	script_java -i jit.data -F ip,sym,srcline --inline --max-stack 1 | tr -d '\t' |
		awk -v RS= '{ gsub(/\n */, " "); print }'
}

# inlined_frame CLASS METHOD LINE: matches one frame of such a line.
inlined_frame() {
	echo " *[0-9a-f]+ $1\.$2\([^:]*$1\.java:$3( \(inlined\))?"
}

# stacks PERF [SCRIPT OPTION...]: a line for each sample, "leaf < caller < ...".
stacks() {
	"$1" script -i jit.data -F ip,sym --max-stack 1024 --no-inline "${@:2}" |
		awk 'NF { sub(/^[ \t]*[0-9a-f]+ /, ""); stack = stack (stack ? " < " : "") $0 }
			!NF && stack { print stack; stack = "" } END { if (stack) print stack }'
}

# main_stacks PERF: those of the thread that runs main(), which is the launcher's second.
main_stacks() {
	local tid
	tid=$(script_only -i perf.data -F comm,tid | awk '$1 ~ /^javac?$/ { n[$2]++ }
		END { for (tid in n) if (n[tid] > most) { most = n[tid]; best = tid }; print best }')
	stacks "$1" --tid "$tid"
}

# start_server [JVM OPTION...]: runs Server until the test ends, and sets SERVER_PID.
start_server() {
	mkfifo requests replies
	"${JAVA[@]}" -Xbatch -XX:-Inline "$@" Server <requests >replies 2>server.log &
	SERVER_PID=$!
	exec 7>requests 8<replies
}

# serve WORD: returns when the server has run that method.
serve() {
	local reply
	echo "$1" >&7
	while read -r -t 120 reply <&8; do
		[[ $reply != "$1" ]] || return 0
	done
	fail "the server did not answer '$1': $(cat server.log)"
}

stop_server() {
	exec 7>&-
	wait "$SERVER_PID"
}

# attach OPTIONS [RETURN CODE]
attach() {
	"$JDK/bin/jcmd" -J-XX:TieredStopAtLevel=1 "$SERVER_PID" JVMTI.agent_load "$AGENT" "\"$1\"" \
		>jcmd.log 2>&1 || true
	expect_match jcmd.log "return code: ${2:-0}\$"
}

# folded FILE [FLAMEGRAPH OPTION...]
folded() {
	"$PERF_JIT" flamegraph -q --folded -i "$@"
}

# Writes stacks.txt from perf.data and its dump. jit.data must give the same without the dump.
fold_both_ways() {
	folded perf.data >stacks.txt
	mkdir -p "$HOME/dumps"
	mv jit-*.dump "$HOME/dumps"
	folded jit.data | diff stacks.txt -
}

# count_samples FILE REGEX: the samples of the folded stacks that match.
count_samples() {
	{ grep -aE -- "$2" "$1" || true; } | awk '{ all += $NF } END { print all + 0 }'
}

# Makes Shifting.java an agent, and sets SHIFTING to the JVM's arguments that run it.
use_shifting() {
	printf '%s\n' 'Premain-Class: Shifting' 'Can-Redefine-Classes: true' \
		'Can-Retransform-Classes: true' >manifest.txt
	"$JDK/bin/jar" -J-XX:TieredStopAtLevel=1 cfm shifting.jar manifest.txt
	SHIFTING=(-javaagent:shifting.jar Shifting)
}

# expect_own_jobs LEAST-SAMPLES: in stacks.txt of Shifting, each job runs on the thread of its name.
expect_own_jobs() {
	# shellcheck disable=SC2016 # Java names have dollar signs
	grep -aE 'Shifting\$Job[0-9]+\.run' stacks.txt >jobs.txt
	expect_at_least "samples in jobs" "$(count_samples jobs.txt .)" "$1"
	# shellcheck disable=SC2016
	grep -avE '^(Job[0-9]+);.*Shifting\$\1\.run' jobs.txt >wrong.txt || true
	expect_no_match wrong.txt .
}

# In stacks.txt of Workers, each job has samples, and only on the thread that has its number.
expect_workers() {
	local job name
	for job in 1 2 3; do
		name="http-nio-127\.0\.0\.1-8080-exec-$job"
		((job != 2)) || name+=' \(größer\)'
		grep -a "Workers\.job$job" stacks.txt >job.txt
		expect_at_least "samples of job $job" "$(count_samples job.txt .)" 20
		expect_equal "those on its thread" "$(count_samples job.txt "^$name;")" \
			"$(count_samples job.txt .)"
	done
}
