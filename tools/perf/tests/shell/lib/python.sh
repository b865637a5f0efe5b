# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# For tests of Python's frames. Source it after recording.sh and views.sh.

PROGRAMS=$WORKLOADS/python
AS_USER=()

# need_python VERSION: sets PYTHON to that one, such as 314, from the folders in JIT_TEST_PYTHONS.
need_python() {
	need_recording
	PYTHON=${JIT_TEST_PYTHONS:-}/python$1/bin/python3
	[[ -x $PYTHON ]] || skip "there is no $PYTHON; set JIT_TEST_PYTHONS"
	export OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1
}

# Has py_record run as an ordinary user, whose readers get no real-time class. For root that takes
# copies of the programs, as its folders may be closed to others.
as_ordinary_user() {
	local prefix=${PYTHON%/bin/*} copy
	((EUID == 0)) || return 0
	need_stranger
	copy=$SCRATCH/${prefix##*/}
	[[ -d $copy ]] || cp -al "$prefix" "$copy" 2>/dev/null || cp -aT "$prefix" "$copy"
	cp -r "$PROGRAMS" "$PERF_JIT" "$BUILD/libperf-jit-logs.so" .
	chmod 777 . "$HOME"
	# A perf in the build folder may be out of reach too.
	if [[ $PERF == */* ]]; then
		cp "$PERF" ./perf && PERF=$PWD/perf
	fi
	PYTHON=$copy/bin/python3 PROGRAMS=$PWD/python PERF_JIT=$PWD/perf-jit AS_USER=("${STRANGER[@]}")
}

py_record() {
	rm -rf perf.data perf.data.jit
	"${AS_USER[@]}" "$PERF_JIT" record -e cpu-clock -F "${RATE:-999}" "$@"
	chown -R "$EUID" perf.data perf.data.jit
}

# Like fold, but a stack is the file and line of its innermost Python frame, by perf and addr2line.
fold_lines() {
	"$PERF" script -F ip,dso --no-inline |
		awk -v RS= 'match($0, /[0-9a-f]+ \([^\n]*jit-0-0\.so/) { split(substr($0, RSTART), word, " ")
			print substr(word[1], length(word[1]) > 14 ? length(word[1]) - 13 : 1) }' |
		addr2line -e perf.data.jit/*/jit-0-0.so | sort | uniq -c | awk '{ print $2 ";", $1 }' >found
}

# worst_error CASE SECONDS [WRAPPER...]: by how many points the profile of shares.py and its own clock
# differ at most. The figures of each part go to standard error.
worst_error() {
	local part percent
	py_record -q -- "${@:3}" "$PYTHON" "$PROGRAMS/shares.py" "$1" "$2" >truth
	if [[ $1 == lines ]]; then fold_lines; else fold; fi
	while read -r part percent; do
		echo "$part $percent $(samples "$part")"
	done <truth | awk '{ part[NR] = $1; wanted[NR] = $2; found[NR] = $3; all += $3 } END {
		worst = all < 100 ? 100 : 0
		for (i = 1; all && i <= NR; i++) {
			error = 100 * found[i] / all - wanted[i]
			printf "%s has %d of %d samples, and %s%% of the time\n", part[i], found[i], all,
				wanted[i] >"/dev/stderr"
			if (error * error > worst * worst)
				worst = error < 0 ? -error : error
		}
		printf "%.1f\n", worst }'
}

# Makes the readers of the record under process $1 wait until nothing else wants to run.
slow_readers_down() {
	local tids
	tids=$(ps -L -o tid=,comm= -p "$1,$(pgrep -d, -P "$1")" | awk '$2 == "jit-reader" { print $1 }')
	[[ -n $tids ]] || fail "process $1 has no readers"
	for tid in $tids; do
		chrt --idle -p 0 "$tid"
	done
}

# take_turns SECONDS [slow]: records turns.py, and sets all, joined and falsely to numbers of samples.
take_turns() {
	need cc chrt
	cc -O2 -shared -fPIC -o turns.so "$PROGRAMS/turns.c"
	start py_record -q -- "$PYTHON" "$PROGRAMS/turns.py" ./turns.so "$1"
	# shellcheck disable=SC2154 # start sets it
	[[ -z ${2:-} ]] || slow_readers_down "$started"
	wait "$started"
	fold
	all=$(samples 'py::main:|not read|changed while')
	joined=$((all - $(samples 'not joined|not read|changed while')))
	falsely=$(samples 'py::first:.*spin_second|py::second:.*spin_first')
	echo "$joined of $all samples are joined, $falsely of them falsely" >&2
}
