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
	JAVA_AGENT=${PERF_JIT_AGENT:-$BUILD/libperf-jvmti.so}
	SPIN_JAVA=(java -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,Spin::*'
		-cp "$SCRATCH/classes" Spin)
	export JAVA_AGENT SPIN_JAVA
}

# Sets PYTHON to one that writes a jitdump, or skips.
need_python_with_dumps() {
	need_recording
	PYTHON=${JIT_TEST_PYTHON:-python3}
	need "$PYTHON"
	"$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 13))' ||
		skip "$PYTHON is older than 3.13; set JIT_TEST_PYTHON"
}

# Debian and others keep it out of PATH.
need_hotspot() {
	HOTSPOT_PARSER=$(find /usr/lib/*/libexec /usr/libexec /usr/lib64/libexec \
		-name hotspot-perfparser -print -quit 2>/dev/null || true)
	[[ -n $HOTSPOT_PARSER ]] || skip "hotspot is not installed"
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
		fail "few stacks match '$1':"$'\n'"$(sort "$HOME/stacks" | uniq -c | sort -rn | sed -n 1,5p)"
}

# No process of perf.data has left a log in /tmp, and our own folders are gone.
expect_no_litter() {
	local pids pid file
	pids=$(script_only -F pid | sort -u)
	[[ -n $pids ]] || fail "perf.data has no samples"
	for pid in $pids; do
		for file in "/tmp/jit-$pid.dump" "/tmp/perf-$pid.map"; do
			[[ ! $file -nt $BEGAN ]] || fail "$file is left"
		done
	done
	expect_equal "left in HOME" "$(find "$HOME" -name 'jit-*.dump' -o -name 'perfjit.*')" ""
}

end_with_test() {
	started=$1
	trap 'kill -KILL "$started" 2>/dev/null || true' EXIT
}

is_ready() {
	grep -qs '^ready' "$HOME/started.log" && return
	kill -0 "$started" || fail "it ended early: $(cat "$HOME/started.log")"
	return 1
}

# start COMMAND...: runs it until the test ends, and waits for its "ready". Sets started.
start() {
	"$@" >"$HOME/started.log" 2>&1 &
	end_with_test $!
	wait_until is_ready
}

# For sh -c: a command that lasts until process $1 has had half a second more of CPU time.
# shellcheck disable=SC2016
export BUSY_FOR_A_WHILE='ticks() { cut -d" " -f14 "/proc/$1/stat"; }; end=$(($(ticks "$1") + 50))
	for _ in $(seq 1200); do [ "$(ticks "$1")" -lt $end ] || exit 0; sleep 0.1; done; exit 1'

# For sh -c: makes the file $1, and lasts until there is a file $2.
# shellcheck disable=SC2016
export UNTIL_FILE=': >"$1"; for _ in $(seq 2400); do [ ! -e "$2" ] || exit 0; sleep 0.05; done; exit 1'

STRANGER=(setpriv --reuid 54321 --regid 54321 --clear-groups)

# Lets "${STRANGER[@]}" run commands as another user, who can enter our folders; or skips.
need_stranger() {
	need setpriv
	"${STRANGER[@]}" true || skip "only root can act as another user"
	chmod 755 "$SCRATCH" "$HOME/.."
}

has_ended() {
	[[ $(ps -o stat= -p "$1") != [^Z]* ]]
}
