#!/bin/bash
# Most versions of perf poll without pause once a thread of -p has ended. Under record they must not.
# SPDX-License-Identifier: GPL-2.0
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"

cpu_ticks() {
	awk '{ print $14 + $15 }' "/proc/$1/stat"
}

# is_calm PID: it takes under a tenth of a processor.
is_calm() {
	local before
	before=$(cpu_ticks "$1")
	sleep 2
	(($(cpu_ticks "$1") - before < 20))
}

# stays_calm OUTPUT RATE [OPTION...]
stays_calm() {
	local target recorder
	need python3
	need_recording
	cat >threads.py <<-'END'
		import os, threading, time
		def wait_for(name):
		    while not os.path.exists(name):
		        time.sleep(0.05)
		def work():
		    end = time.thread_time() + 2
		    while time.thread_time() < end:
		        sum(range(20000))
		thread = threading.Thread(target=wait_for, args=["recording"])
		thread.start()
		open("began", "w")
		thread.join()
		open("ended", "w")
		wait_for("work")
		work()
		open("worked", "w")
		wait_for("never")
	END
	python3 threads.py &
	target=$!
	end_with_test $target
	wait_until test -e began
	"$PERF_JIT" record -e cpu-clock -o "$1" -F "$2" "${@:3}" -p $target -- \
		sh -c "$UNTIL_FILE" sh recording worked 2>said &
	recorder=$!
	wait_until test -e ended
	wait_until is_calm "$(pgrep -P $recorder -f 'record -k')"
	touch work
	wait $recorder
	expect_no_match said 'lost'
	fold -i "$1"
	expect_at_least "samples of two seconds" "$(samples .)" $((2 * $2 * 8 / 10))
}

check "-p: perf stays calm after a thread has ended, and a burst of work is whole" \
	stays_calm perf.data 299
check "-p: so it is with --loop" stays_calm out 49 --loop 1s
