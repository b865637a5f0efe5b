# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# For tests of `perf jit record` and of what becomes of its recordings. Source it after harness.sh.

SPIN=$WORKLOADS/record

jit_record() {
	"$PERF_JIT" record -e cpu-clock -F 499 "$@"
}

need_java() {
	need java javac
	need_recording
	[[ -f $BUILD/libperf-jvmti.so ]] || skip "the Java agent is not built"
	[[ -d $SCRATCH/classes ]] || javac -g -d "$SCRATCH/classes" "$SPIN/Spin.java"
	# A JVM can't load a sanitized library unless the sanitizer's comes first.
	if [[ -n ${SANITIZE:-} ]]; then
		export PERF_JIT_AGENT=$ROOT/build/libperf-jvmti.so
		[[ -f $PERF_JIT_AGENT ]] || skip "there is no agent without sanitizers; run make"
	fi
	SPIN_JAVA=(java -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,Spin::*'
		-cp "$SCRATCH/classes" Spin)
	export SPIN_JAVA
}

# Sets PYTHON to one that writes a jitdump, or skips.
need_python_with_dumps() {
	need_recording
	PYTHON=${JIT_TEST_PYTHON:-python3}
	need "$PYTHON"
	"$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 13))' ||
		skip "$PYTHON is older than 3.13; set JIT_TEST_PYTHON"
}

# stacks [perf script options]: a line for each sample, innermost frame first, with ; between.
stacks() {
	"$PERF" script -F ip,sym --no-inline "$@" |
		awk -v RS= '{ gsub(/(^|\n)[ \t]*[0-9a-f]+ /, ";"); print }'
}

# expect_stacks REGEX [perf script options]: 50 samples or more match.
expect_stacks() {
	stacks "${@:2}" >"$HOME/stacks"
	(($(grep -acE -- "$1" "$HOME/stacks" || true) >= 50)) ||
		fail "few stacks match '$1':"$'\n'"$(sort "$HOME/stacks" | uniq -c | sort -rn | head -n 5)"
}

# No process of perf.data has left a log in /tmp, and our own folders are gone.
expect_no_litter() {
	local pid file
	for pid in $("$PERF" script -G -F pid | sort -u); do
		for file in "/tmp/jit-$pid.dump" "/tmp/perf-$pid.map"; do
			[[ ! $file -nt $HOME/probe.data ]] || fail "$file is left"
		done
	done
	expect_equal "left in HOME" "$(find "$HOME" -name 'jit-*.dump' -o -name 'perfjit.*')" ""
}

end_with_test() {
	started=$1
	trap 'kill -KILL "$started" 2>/dev/null || true' EXIT
}

# start COMMAND...: runs it until the test ends, and waits for its "ready". Sets started.
start() {
	"$@" >"$HOME/started.log" 2>&1 &
	end_with_test $!
	until grep -qs '^ready' "$HOME/started.log"; do
		kill -0 "$started" || fail "$1 ended early: $(cat "$HOME/started.log")"
		sleep 0.1
	done
}
