#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Nothing that we write can be read by others, and what is handed on holds no secret of the program.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"

MARKER=k7Qm4rker9Zx

# Prints those of the files on standard input that the other user can read.
readable() {
	# shellcheck disable=SC2016 # for the stranger's shell
	"${STRANGER[@]}" sh -c 'while read -r file; do [ ! -r "$file" ] || echo "$file"; done'
}

# perf's cache also has its own copies of programs and libraries, which are no secret. Nor are the
# two files that switch logs on, which a child that becomes another user must still read.
written_files() {
	find "$PWD" "$HOME" "$TMPDIR" -type f -newer "$SOURCES/stamp" \
		\( ! -path "$HOME/.debug/*" -o -path '*/jit-[0-9]*.so/*' \) ! -name 'probe.data*' \
		! -name rules ! -name perf-jit.ini
}

# The files that a process has written, and has open or mapped. Runtimes put their logs in /tmp.
files_of() {
	{
		find "/proc/$1/fd" -type l -printf '%l\n'
		awk '{ print $6 }' "/proc/$1/maps"
		echo "/tmp/perf-$1.map"
	} | sort -u | while read -r file; do
		[[ ! -f $file || $file == /proc/* || ! $file -nt $SOURCES/stamp ]] || echo "$file"
	done
}

has_pid() {
	grep -qs '^ready [0-9]' "$SOURCES/said"
}

OPTIONS=()

# The program prints "ready PID" once it has worked, and ends when there is a file "go" beside it.
keeps_secrets() {
	local recorder pid
	need tar
	need_stranger
	export TMPDIR=$HOME/../tmp
	umask 022
	mkdir -m 1777 "$TMPDIR"
	chmod 755 . "$HOME"
	chmod 600 "$HOME/../log"
	touch "$SOURCES/stamp" open
	expect_equal "what the other user can read of ours" "$(readable <<<"$PWD/open")" "$PWD/open"
	rm open

	PASSWORD=$MARKER jit_record "${OPTIONS[@]}" -- "$@" >"$SOURCES/said" &
	recorder=$!
	wait_until has_pid
	pid=$(awk '/^ready/ { print $2 }' "$SOURCES/said")
	files_of "$pid" >"$SOURCES/during"
	written_files >>"$SOURCES/during"
	readable <"$SOURCES/during" >"$SOURCES/leaked"
	touch "$SOURCES/go"
	wait $recorder
	[[ -n ${WRITES_NO_LOG:-} ]] || expect_match "$SOURCES/during" '\.(dump|map)$'
	expect_equal "readable during the run" "$(cat "$SOURCES/leaked")" ""
	expect_no_litter

	"$PERF_JIT" flamegraph
	"$PERF_JIT" flamegraph --folded -o found
	expect_stack_share . 'secretive' 10
	"$PERF_JIT" archive -o files.tar
	"$PERF_JIT" inject -i perf.data -o again.data
	{ "$PERF_JIT" check --all && "$PERF_JIT" check --json; } >"$SOURCES/report" || true
	expect_equal "readable afterwards" "$(written_files | readable)" ""
	expect_equal "files with the marker" "$(grep -rla $MARKER . "$SOURCES/report" || true)" ""
}

make_sources() {
	SOURCES=$HOME/../sources
	mkdir -m 700 "$SOURCES"
	SOURCES=$(realpath "$SOURCES")
}

java_keeps_secrets() {
	need_java
	make_sources
	cat >"$SOURCES/Vault.java" <<-EOF
		public class Vault {
		    static int secretive(String key) { return (key + "$MARKER").hashCode(); } // $MARKER
		    public static void main(String[] args) throws Exception {
		        var threads = java.lang.management.ManagementFactory.getThreadMXBean();
		        int sum = 0;
		        while (threads.getCurrentThreadCpuTime() < 800_000_000)
		            for (int i = 0; i < 9999; i++) sum += secretive(System.getenv("PASSWORD") + sum);
		        System.out.println("ready " + ProcessHandle.current().pid());
		        while (!new java.io.File("$SOURCES/go").exists()) Thread.sleep(20);
		    }
		}
	EOF
	javac -g -d "$SOURCES" "$SOURCES/Vault.java"
	keeps_secrets java -cp "$SOURCES" Vault
}

node_keeps_secrets() {
	need node
	need_recording
	make_sources
	cat >"$SOURCES/vault.mjs" <<-EOF
		import fs from 'node:fs';
		const source = 'export function secretive(key) { let x = 0;' +
		    'for (let i = 0; i < 1e5; i++) x = (x * 31 + key.length + "$MARKER".length) % 9973;' +
		    'return x; }';
		const { secretive } = await import('data:text/javascript,' + encodeURIComponent(source));
		for (const start = process.cpuUsage(); process.cpuUsage(start).user < 400000;)
		    secretive(process.env.PASSWORD); // $MARKER
		fs.writeSync(1, 'ready ' + process.pid + '\n');
		const timer = setInterval(() => fs.existsSync('$SOURCES/go') && clearInterval(timer), 20);
	EOF
	keeps_secrets node "$SOURCES/vault.mjs"
}

python_keeps_secrets() {
	need_python_with_dumps
	make_sources
	cat >"$SOURCES/vault.py" <<-EOF
		import os, time
		def secretive(key):
		    return sum(len(key + "$MARKER") for _ in range(9999))  # $MARKER
		while time.process_time() < 0.5:
		    secretive(os.environ["PASSWORD"])
		print("ready", os.getpid(), flush=True)
		while not os.path.exists("$SOURCES/go"):
		    time.sleep(0.02)
	EOF
	OPTIONS=("$@")
	(($#)) || WRITES_NO_LOG=1
	keeps_secrets "$PYTHON" "$SOURCES/vault.py"
}

for runtime in java node python; do
	check "private: no command gives away a secret of $runtime" "${runtime}_keeps_secrets"
done
check "private: nor of python with its trampolines" python_keeps_secrets -e major-faults
