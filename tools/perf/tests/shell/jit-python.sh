#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Python's frames, read from outside. slow/ measures their shares, and how truly they are joined.
# shellcheck source-path=SCRIPTDIR disable=SC2016
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"
source "$(dirname "$0")/lib/views.sh"
source "$(dirname "$0")/lib/python.sh"

STACKS=$PROGRAMS/stacks.py
AT=":$STACKS"
MIXED="py::main$AT;.*py::serve$AT;.*py::produce$AT;.*py::Box.__init__$AT;.*py::größe$AT;py::spin$AT"

# A busy machine may keep an ordinary user's reader waiting, so only joined samples have native frames.
in_their_place() {
	need_python "$1"
	need addr2line
	jit_record -- "$PYTHON" "$STACKS" mixed >out 2>said
	expect_no_match said warning
	expect_equal "what it saw of our switch" "$(<out)" 'done []'
	fold
	expect_stack_share 'py::spin' "$MIXED" 100
	expect_stack_share 'Py_BytesMain.*py::spin' "__init__$AT;[^;]*;(.*;)?list_sort[^;]*;(.*;)?py::größe" 100
	expect_no_match found '__init__:__init__|_PyEval_EvalFrameDefault;py::spin'
	expect_stacks "py::spin$AT;py::größe$AT;"
	fold_lines
	expect_stack_share stacks.py "stacks.py:($(grep -n -B1 '# HOT' "$STACKS" | grep -o '^[0-9]*' | paste -sd'|'));" 75

	"$PERF_JIT" check >report || true
	expect_match report '^  frames +[0-9]+ read from outside: [0-9.]+% joined'
	expect_no_match report 'no-log|wrote no dump'
}

# Debian's is stripped, and has no trampolines.
system_python() {
	need /usr/bin/python3
	need_recording
	/usr/bin/python3 -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' ||
		skip "/usr/bin/python3 is not of a version that is read"
	"$PERF_JIT" record -- /usr/bin/python3 -I "$STACKS" mixed 2>said
	expect_no_match said warning
	fold
	expect_stack_share 'py::spin' "$MIXED" 100
}

shared_library() {
	local prefix
	need_python 314
	need cc
	prefix=${PYTHON%/bin/*}
	echo 'int Py_BytesMain(int, char **); int main(int c, char **v) { return Py_BytesMain(c, v); }' |
		cc -xc - -o host -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lpython3.14
	# Nothing shows that this starts Python, so stacks are taken by frame pointer.
	cp "$STACKS" script
	PYTHONHOME=$prefix jit_record -- ./host script mixed
	fold
	expect_stack_share 'py::spin' "${MIXED//"$STACKS"/$PWD/script}" 100
	expect_match found 'py::spin[^;]*;\[native callers not unwound\];[^;]* [0-9]+$'
}

deep() {
	need_python "$1"
	jit_record -- "$PYTHON" "$STACKS" deep 500
	fold
	awk -F';' '/py::spin/ { print gsub(/py::descend:/, "&"), /py::main:/ }' found | sort -u >depths
	expect_equal "depths, and whether main is there" "$(<depths)" '501 1'
	expect_at_least samples "$(samples py::spin)" 100

	jit_record -- "$PYTHON" "$STACKS" deep 10000 >out
	expect_match out '^done'
	# In UTF-8, grep takes seconds over lines this long.
	LC_ALL=C expect_stacks 'py::descend:[^;]*;\[cut: too many frames\]$' --max-stack 8192
}

reused_addresses() {
	need_python "$1"
	jit_record -- "$PYTHON" "$STACKS" tenants
	fold
	# One that is not joined may have been read when the next tenant had its turn.
	awk -F';' '/py::tenant[0-9].*py::spin/ && !/not joined/ && !index($0, "py::" $1 ":")' found >wrong
	expect_no_match wrong .
	expect_at_least tenants "$(grep -oE 'py::tenant[0-9]+' found | sort -u | wc -l)" 100

	jit_record -- "$PYTHON" "$STACKS" jobs
	fold
	expect_stack_share 'py::spin' 'job_a.py;py::work_a|job_b.py;py::work_b' 100
}

# 3.11 runs each comprehension as a function, and has a way of its own to mark native calls.
thrown_into() {
	need_python 311
	jit_record -- "$PYTHON" "$STACKS" thrown
	fold
	expect_stack_share 'py::spin' 'Py_BytesMain.*outer:.*inner:.*<listcomp>' 25
	expect_equal comprehensions "$(grep -oE 'inner.<locals>.<listcomp>[^;]*;' found | sort -u | wc -l)" 2
}

subinterpreters() {
	need_python 314
	jit_record -- "$PYTHON" "$STACKS" interpreters
	fold
	expect_stack_share 'py::in_older' 'py::interpreters:.*py::in_newer:.*py::in_older:' 100
}

restless_children() {
	need_python 314
	RATE=1999 py_record -- "$PYTHON" "$STACKS" restless >out
	expect_match out '^done'
	fold
	expect_at_least "samples of children" "$(samples 'py::restless.<locals>.end:.*py::spin')" 50
	expect_at_least "samples after them" "$(samples "py::restless$AT;py::spin")" 50
}

beside_node() {
	need_python 314
	need node
	jit_record -- sh -c '"$0" "$1" mixed & node "$2"; wait' "$PYTHON" "$STACKS" "$SPIN/spin.js"
	fold
	expect_stack_share 'py::spin' "$MIXED" 100
	expect_stack_share ';(leaf|middle) ' ';outer ' 90
}

# attaches [COMMAND...]: to a Python that was started through that.
attaches() {
	local pid
	need_python 314
	"$@" true || skip "$1 may not make a pid namespace here"
	start "$@" "$PYTHON" "$STACKS" forever
	pid=$(pgrep -P "$started" || echo "$started")
	for _ in 1 2; do
		jit_record -p "$pid" -- sh -c "$BUSY_FOR_A_WHILE" sh "$pid" 2>said
		expect_no_match said warning
		fold
		expect_stack_share 'py::spin' "py::<module>$AT;py::main$AT;.*py::größe$AT;py::spin" 100
		expect_stack_share . 'py::spin' 80
	done
}

# falls_back VERSION REGEX [OPTION...]: to trampolines, and says so once.
falls_back() {
	need_python "$1"
	jit_record "${@:3}" -- sh -c '"$0" "$@"; "$0" "$@"' "$PYTHON" "$STACKS" mixed 2>said
	expect_equal "messages in $(<said)" "$(grep -cE "not read from outside: $2.*trampolines" said)" 1
	expect_stacks "py::spin$AT;"
	expect_no_litter
}

users_own_trampolines() {
	need_python 314
	jit_record -- sh -c 'echo $$ >pid; exec "$@"' sh "$PYTHON" -X perf_jit "$STACKS" mixed
	rm "/tmp/jit-$(<pid).dump"
	fold
	expect_stack_share 'py::spin' "py::main$AT;.*py::größe$AT;.*py::spin$AT" 90
	expect_no_match found 'py::spin.*py::spin'
}

no_readers_for_others() {
	need node
	need_recording
	jit_record -- sh -c 'node -e 0; cat "/proc/$(ps -o ppid= -p $PPID | xargs)"/task/*/comm' >threads
	expect_match threads jit-scout
	expect_no_match threads jit-reader
}

for version in 311 312 313 314; do
	check "python: the frames of $version have their names, lines and place" in_their_place $version
done
for version in 311 314; do
	check "python: deep stacks of $version are whole, and very deep ones cut" deep $version
	check "python: code at reused addresses has its own name in $version" reused_addresses $version
done
check "python: a generator that was thrown into is joined, and comprehensions differ" thrown_into
check "python: interpreters that call each other are in their order" subinterpreters
check "python: the system's own is read, with no option at all" system_python
check "python: so is a shared library in another program" shared_library
check "python: children may exit, exec and stop while they are read" restless_children
check "python: node loses nothing beside it" beside_node
check "python: -p needs no restart" attaches env
check "python: not in a container either" attaches unshare --pid --mount-proc --kill-child
check "python: a free-threaded build gets trampolines" falls_back 314t 'it is a free-threaded build'
check "python: so does any build with another event" falls_back 314 'that takes -e cpu-clock' -e faults
check "python: and with stacks that are not resolved" \
	falls_back 314 'that takes --jit-stacks' --call-graph dwarf
check "python: the user's own trampolines give no frame twice" users_own_trampolines
check "python: a command without one wakes no reader" no_readers_for_others
