#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record --loop: files for every interval, for as long as it runs.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"
source "$(dirname "$0")/../lib/python.sh"

PHASES=$WORKLOADS/loop

intervals() {
	python3 "$ROOT/tools/perf/tests/shell/lib/intervals.py" "$@"
}

count_files() {
	find "${1:-out}" -name 'perf-jit-*.pb.gz' 2>/dev/null | wc -l
}

has_files() {
	(($(count_files) >= $1))
}

# loop OPTION... -- COMMAND...: starts it in the background. Sets started.
loop() {
	need_recording
	need python3
	mkdir -p tmp
	TMPDIR=$PWD/tmp "$PERF_JIT" record --loop 1s -o out "$@" 2>said &
	end_with_test $!
}

IDLE=(sh -c "$UNTIL_FILE" sh began stop)

finish() {
	touch stop
	wait "$started"
}

keeps_compiling() {
	need_java
	need node python3
	javac -d . "$PHASES/Phases.java"
	"$PERF_JIT" record --loop 1s -o out --label service=shop -- \
		sh -c 'echo own output; java Phases 3 & node "$0" 1.5; node "$0" 1.5; wait' \
		"$PHASES/phases.js" >printed
	expect_equal "standard output" "$(<printed)" "own output"
	intervals phases out
	intervals stacks out >found
	expect_stack_share . ",host=$(uname -n),.*,service=shop," 100
	expect_stack_share ',process=java,.*phase[0-9]' ',thread=main,.*;Phases.main' 90
	expect_equal "files that are not private" "$(find out -perm /077)" ""
	expect_equal "other files" "$(find out -type f ! -name 'perf-jit-*Z-*.pb.gz')" ""
}

# The child starts work when its parent is long gone, and the first logs of frames too.
outlived_parent() {
	need_python 314
	cat >forks.py <<-'END'
		import os, time
		def spin(seconds):
		    while time.process_time() < seconds:
		        sum(range(2000))
		if not os.fork():
		    spin(0.3)
		    files = len(os.listdir("out"))
		    while len(os.listdir("out")) < files + 6:
		        time.sleep(0.1)
		    spin(1.8)
		    open("stop", "w")
	END
	"$PERF_JIT" record --loop 1s -o out -- sh -c '"$0" forks.py; exec "$@"' "$PYTHON" "${IDLE[@]}"
	intervals stacks out >found
	expect_stack_share '^#([6-9]|[0-9][0-9]+) .*,process=python' 'py::<module>.*py::spin:' 50
}

attaches() {
	need_java
	javac -d . "$PHASES/Phases.java"
	java Phases 1000 &
	local jvm=$!
	end_with_test $jvm
	sh -c "$BUSY_FOR_A_WHILE" sh $jvm
	sh -c "$BUSY_FOR_A_WHILE" sh $jvm
	"$PERF_JIT" record --loop 1s -o out -p $jvm -- \
		sh -c 'sleep 2; for _ in 1 2 3 4 5 6; do sh -c "$BUSY_FOR_A_WHILE" sh "$0"; done' $jvm
	intervals stacks out >found
	expect_stack_share '^#([2-9]|[0-9][0-9]+) .*,thread=main,' 'Phases.main.*phase[0-9]' 60
}

lasting_code() {
	local size used
	need_recording
	need node python3
	TMPDIR=$PWD "$PERF_JIT" record --loop 1s -o out -- node --expose-gc "$PHASES/lasting.js" 60 >sizes 2>said
	intervals stacks out >found
	expect_stack_share ';again .*;outer ' ';outer [^;]*lasting.js[^;]*;inner [^;]*lasting.js' 30
	expect_stack_share ';again .*;lazyOuter ' ';lazyOuter [^;]*;lazyInner ' 30
	expect_equal "warnings" "$(grep warning said)" ""
	read -r size used <sizes
	fallocate --punch-hole --length 1 sizes || skip "this file system can't make holes"
	expect_at_least "bytes of the dump, less a megabyte that was reclaimed" $((size - 1000000)) "$used"
}

# Like LLVM, the program maps its dump long before it writes the header.
begins_late() {
	need cc
	cat >late.c <<-'END'
		#include <fcntl.h>
		#include <stdio.h>
		#include <sys/mman.h>
		#include <time.h>
		#include <unistd.h>
		int main(void) {
			char name[64];
			sprintf(name, "jit-%d.dump", getpid());
			mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(name, O_CREAT | O_RDWR, 0600), 0);
			while (clock() < CLOCKS_PER_SEC / 5);
			close(creat("began", 0600));
			for (int i = 0; i < 2400 && access("stop", F_OK); i++)
				usleep(50000);
		}
	END
	cc -o late late.c
	loop -- ./late
	wait_until test -e began
	wait_until has_files $(($(count_files) + 3))
	expect_no_match said 'is empty'
	finish
}

survives_lost_worker() {
	need node
	loop -- node "$PHASES/phases.js" 1e6
	wait_until has_files 2
	kill -KILL "$(pgrep -n -P "$started")"
	wait_until has_files $(($(count_files) + 4))
	kill "$started"
	wait "$started" || true
	# The interval that it was working on may be lost.
	find out -type f | sort | head -n -4 | xargs rm
	intervals stacks out >found
	expect_stack_share . 'phase[0-9]' 50
}

has_no_dumps() {
	[[ -z $(find tmp -name '*.dump' -o -name '*.map' -o -name '*.log' -o -name '*.times') ]]
}

clears_logs() {
	local descriptors
	need node
	loop -- sh -c 'node "$0" 0.6; node "$0" 0.6; exec "$@"' "$PHASES/phases.js" "${IDLE[@]}"
	wait_until test -e began
	wait_until has_no_dumps
	descriptors=$(find "/proc/$started/fd" | wc -l)
	wait_until has_files $(($(count_files) + 3))
	expect_at_least "descriptors before, and 6" $((descriptors + 6)) "$(find "/proc/$started/fd" | wc -l)"
	finish
	intervals stacks out >found
	expect_at_least "named samples" "$(samples 'phase[0-9]')" 5
	expect_equal "left in TMPDIR" "$(ls tmp)" ""
}

# keeps LIMIT MOST: with --keep LIMIT, at most MOST files of ours stay.
keeps() {
	local others old
	old=out/perf-jit-20200101T000000.000Z
	others=(out/notes.txt "$old-elsewhere-1.pb.gz" "$old-$(uname -n)-$$.pb.gz" "$old-$(uname -n)-4194304.pb.gz.bak")
	mkdir out
	touch "${others[@]}"
	echo earlier >"$old-$(uname -n)-4194304.pb.gz"
	loop --keep "$1" --exec 'echo "$1" >>seen' -- "${IDLE[@]}"
	wait_until sh -c '[ "$(cat seen 2>/dev/null | wc -l)" -ge 5 ]'
	finish
	rm "${others[@]}"
	expect_equal "an earlier run's" "$(find out -name '*-4194304.pb.gz')" ""
	expect_at_least "files" "$(count_files)" 1
	expect_at_least "files allowed" "$2" "$(count_files)"
}

runs_commands() {
	local folder='a b;touch spliced;$(touch spliced)'
	need_recording
	printf '#!/bin/sh\ngzip -t "$2" && echo "$1 $# ${NODE_OPTIONS:-}${LD_PRELOAD:-}" >>seen; exit 3\n' >hook
	chmod +x hook
	"$PERF_JIT" record --loop 1s -o "$folder" --exec './hook first' -- sleep 2 2>said
	expect_equal "calls" "$(grep -cx 'first 2 ' seen)" "$(count_files "$folder")"
	expect_equal "warnings" "$(grep -c 'warning: --exec failed for .*status 3' said)" "$(wc -l <seen)"
	[[ ! -e spliced ]] || fail "the path was taken for a command"
}

survives_hangs() {
	local pid perf
	loop --exec 'echo $$ >>hooks; exec sleep 1000 # "$1"' -- "${IDLE[@]}"
	wait_until has_files 6
	perf=$(pgrep -P "$started" -f 'record -k')
	touch stop
	wait_until test ! -e "/proc/$perf"
	kill "$started"
	wait "$started" || true
	intervals stacks out >found
	expect_no_match said 'perf record: Captured'
	expect_match said 'warning: --exec took too long for .*, and was killed'
	while read -r pid; do
		wait_until has_ended "$pid"
	done <hooks
}

survives_kill() {
	need node
	loop -- node "$PHASES/phases.js" 4
	wait_until has_files 2
	local program
	program=$(pgrep -P "$(pgrep -d, -P "$started")")
	kill -KILL "$started"
	wait "$started" || true
	kill "$program" 2>/dev/null || true
	intervals stacks out >found
	expect_equal "files" "$(find out -type f | wc -l)" "$(count_files)"
	wait_until has_no_dumps
}

survives_full_disk() {
	need_recording
	need unshare python3
	unshare --mount true 2>/dev/null || skip "only root can make a small disk"
	mkdir small
	cat >run <<-'END'
		await() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done; exit 1; }
		mount -t tmpfs -o size=4m none small
		"$@" 2>said &
		await '[ "$(ls small/out | wc -l)" -ge 1 ]'
		await 'cat /dev/zero >>small/filler; grep -q "is lost: No space left" said'
		rm small/filler
		before=$(ls small/out | wc -l)
		await '[ "$(ls small/out | wc -l)" -gt $before ]'
		touch stop
		wait $!
		echo $? >status
		cp -r small/out .
	END
	unshare --mount sh run "$PERF_JIT" record --loop 1s -o small/out -- "${IDLE[@]}" 2>/dev/null
	expect_equal "status" "$(<status)" 1
	expect_match said 'error: [0-9]+ intervals? could not be written'
	gzip -t out/*
	expect_equal "files" "$(find out -type f | wc -l)" "$(count_files)"
}

refuses() {
	local options
	touch file
	for options in '--loop 5s' '--loop 5x -o o' '--loop 10ms -o o' '--loop 5s -o o --keep 7' \
		'--keep 7d' '--exec ls' '--label a=b' '--loop 5s -o o --label pid=1' \
		'--loop 5s -o o --label a' '--loop 5s -o o --wall' '--loop 5s -o o -z'; do
		# shellcheck disable=SC2086 # they are several words
		expect_status 2 "$PERF_JIT" record $options -- touch ran
	done
	expect_status 1 "$PERF_JIT" record --loop 5s -o file -- touch ran 2>said
	expect_match said 'writes to a folder, and file is none'
	expect_folder file said
}

check "loop: code that keeps changing is named rightly, with no gap" keeps_compiling
check "loop: a forked Python keeps its frames after its parent has gone" outlived_parent
check "loop: with -p, later intervals have their names too" attaches
check "loop: old code keeps its inlined calls, while what was replaced leaves the disk" lasting_code
check "loop: a dump that is still empty draws no warning" begins_late
check "loop: if its worker is killed, a new one goes on" survives_lost_worker
check "loop: the logs of processes that have ended are removed" clears_logs
check "loop: --keep with a time removes only its own old files" keeps 2s 4
check "loop: so does --keep with a size" keeps 1B 1
check "loop: --exec gets each path as an argument, and may fail" runs_commands
check "loop: an --exec that hangs costs no interval" survives_hangs
check "loop: after kill -9, every file is whole" survives_kill
check "loop: so it is after a full disk, and the recording goes on" survives_full_disk
check "loop: bad options are refused" refuses
