# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Call stacks through node and Python, as $PERF's unwinder finds them. Sourced after harness.sh.

NODE=${NODE:-node}
export LEAST_SAMPLES=100
NO_INLINING=(--no-turbo-inlining --max-inlined-bytecode-size=0)

# Stack copies fill the default buffer quickly, but only root may lock a larger one.
BUFFER=()
((EUID)) || BUFFER=(-m 8M)

# stacks FILE: a line for each sample, its frames from the leaf up, each ending in ";".
stacks() {
	"$PERF" script -i "$1" -F ip,sym --no-inline --max-stack 1024 2>/dev/null |
		awk -v RS= -F '\n' '{
			for (i = 1; i <= NF; i++) {
				sub(/^[ \t]*[0-9a-f]+ /, "", $i)
				printf "%s;", $i
			}
			print ""
		}'
}

record_node() {
	need "$NODE"
	need_recording
	record -F 1999 "${BUFFER[@]}" --call-graph dwarf,16384 -- \
		"$NODE" --perf-prof "${NO_INLINING[@]}" "$@"
	"$PERF_JIT" inject -i perf.data -o out.data
	stacks out.data >found
}

node_reaches_start() {
	record_node "$WORKLOADS/stacks.js" steady 0.6
	expect_share found "^$JS" ';node::Start' 98
	expect_share found "^${JS}[^;]*leaf" \
		'^[^;]*;[^;]*(middle|Interpreter)[^;]*;([^;]*ArrayMap;)?[^;]*(outer|Interpreter)' 98
}

# Compiled code calls a second mapping of V8's builtins, which the dump does not mention.
node_through_builtins() {
	record_node "$WORKLOADS/stacks.js" library 0.8
	expect_share found "^$JS" ';node::Start' 97
	expect_share found '^Builtin' ';node::Start' 95
}

# Prints how often a sampled address had another function than at its last sample.
count_reuse() {
	"$PERF" script -i out.data -F ip,sym -G --no-inline | awk '
		match($0, /leaf_[0-9]+/) {
			name = substr($0, RSTART, RLENGTH)
			if ($1 in tenant && tenant[$1] != name)
				reused++
			tenant[$1] = name
		}
		END { print reused + 0 }'
}

# When addresses are reused is up to V8's collector, so it gets more time if it needs that.
node_with_reuse() {
	local seconds reused
	for seconds in 1 4 16; do
		record_node --expose-gc "$WORKLOADS/stacks.js" churn "$seconds"
		reused=$(count_reuse)
		((reused == 0)) || break
	done
	expect_at_least "sampled addresses that changed hands" "$reused" 1
	# perf 7 may end such stacks early, as the manual says. Our own walk must not.
	if is_perf_7; then
		"$PERF_JIT" flamegraph --folded -i out.data |
			awk '{ for (i = 0; i < $NF; i++) print }' >ours
		expect_share ours ';leaf_[0-9]+ ' ';node::Start' 98
	else
		expect_share found "^$JS" ';node::Start' 98
	fi
	# No frame has the name of another round's function.
	sed -E 's/^[^;]*leaf(_[0-9]+) [^;]*;[^;]*middle\1 /same;/' found >rounds
	expect_no_match rounds '^[^;]*leaf_[0-9]+ [^;]*;[^;]*middle_'
}

node_tracepoint() {
	local event=(-e syscalls:sys_enter_write --filter 'count == 17')

	need "$NODE"
	need_recording
	"$PERF" record -q -N --no-bpf-event "${event[@]}" -o probe.data true ||
		skip "no system call tracepoints: they need root, and tracefs mounted"
	"$PERF" record -q -N --no-bpf-event -k mono "${BUFFER[@]}" "${event[@]}" \
		--call-graph dwarf,16384 -- \
		"$NODE" --perf-prof --interpreted-frames-native-stack "$WORKLOADS/stacks.js" write 300
	"$PERF_JIT" inject -i perf.data -o out.data
	stacks out.data >found
	expect_share found . "write.*;${JS}[^;]*writeSync[^;]*;${JS}[^;]*emit .*;node::Start" 98
}

record_python() {
	local python=${JIT_TEST_PYTHON:-python3}

	need "$python"
	need_recording
	"$python" -c 'import sys, sysconfig
sys.exit(sys.version_info < (3, 13) or not sysconfig.get_config_var("PY_HAVE_PERF_TRAMPOLINE"))' ||
		skip "$python has no -X perf_jit; set JIT_TEST_PYTHON to a Python 3.13 or later"
	# Python writes its dump to /tmp, under its pid.
	trap '[[ ! -s pid ]] || rm -f "/tmp/jit-$(<pid).dump" /tmp/jitted-"$(<pid)"-*.so' EXIT
	# shellcheck disable=SC2016
	record -F 999 "${BUFFER[@]}" --call-graph dwarf,16384 -- \
		sh -c 'echo $$ >pid; exec "$@"' sh "$python" -X perf_jit "$WORKLOADS/stacks.py"
	"$PERF_JIT" inject -i perf.data -o out.data
	stacks out.data >found
}

PYTHON_CHAIN='py::leaf:.*;py::middle:.*;py::outer:.*;py::<module>:.*;Py_(RunMain|BytesMain);'

python_unwinds() {
	record_python
	expect_share found 'py::leaf:' "$PYTHON_CHAIN" 98
}

# check_stacks UNWINDER
check_stacks() {
	check "JavaScript samples unwind to node::Start ($1)" node_reaches_start
	check "samples unwind through V8's builtins and node's own code ($1)" node_through_builtins
	check "JavaScript samples unwind where addresses are reused ($1)" node_with_reuse
	check "a system call's tracepoint shows the JavaScript that made it ($1)" node_tracepoint
	check "Python's frames unwind, in order ($1)" python_unwinds
}
