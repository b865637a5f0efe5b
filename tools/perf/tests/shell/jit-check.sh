#!/bin/bash
# perf jit check
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

scenario() {
	need node
	node "$ROOT/tools/perf/tests/shell/lib/check.js" "$@"
}

# report [OPTIONS]: writes the files "text" and "json".
report() {
	"$PERF_JIT" check "$@" >text
	"$PERF_JIT" check --json "$@" >json
}

# value EXPRESSION, in which r is the report and p its busiest process.
value() {
	node -p "const r = JSON.parse(fs.readFileSync('json')), p = r.processes[0];
		const gaps = (of) => of.gaps.filter((gap) => gap.id !== 'kernel-hidden')
			.map((gap) => gap.id + ':' + gap.samples).sort();
		String($1)"
}

expect_value() {
	expect_equal "$1" "$(value "$1")" "$2"
}

expect_figures() {
	expect_value '[p.command, p.runtime, p.samples, p.kernel]' demo,node,100,6
	expect_value 'Object.values(p.jit)' 77,67,47
	expect_value 'Object.values(p.native)' 17,0,0
	expect_value 'gaps(p)' \
		file-missing:13,no-frame-pointers:7,no-lines:20,undescribed:10,unmapped:4
	expect_value 'p.recompiled.map((item) => JSON.stringify(item.function) + item.times)' \
		'"f a.js:1:1"3,"a\u001b[0m\"b"2'
	expect_match text 'JIT code +77 samples: 87\.0% with a name, 61\.0% with a line'
	expect_match text '2 times: a\\x1b\[0m"b'
	expect_value '[p.callers.stacks, p.callers.named, p.callers.unnamed.map((item) => item.reason)]' \
		83,0,file-missing,unmapped
	expect_equal "fixes" "$(grep -c '^ *fix  ' text)" "$(grep -c '^ *gap  ' text)"
}

test_raw() {
	scenario
	mkdir "$HOME/tmp"
	TMPDIR=$HOME/tmp report
	expect_figures
	expect_value '[r.injected, r.clock, r.stacks, gaps(r)]' false,monotonic,fp,not-injected:67
	expect_value '[p.dump.found, p.dump.functions, p.map.path]' true,8,
	expect_equal "files" "$(echo *)" "jit-4190000.dump json perf.data text"
	expect_equal "left behind" "$(find "$HOME" -mindepth 1)" "$HOME/tmp"
}

test_injected() {
	scenario
	"$PERF_JIT" inject -i perf.data -o jit.data
	rm jit-*.dump
	report -i jit.data
	expect_figures
	expect_value '[r.injected, p.dump.found, r.warnings.length, gaps(r)]' true,false,0,
	rm -r jit.data.jit
	report -i jit.data
	expect_figures
	rm -r "$HOME/.debug"
	report -i jit.data
	expect_value '[p.jit.named, gaps(p).includes("image-missing:67")]' 0,true
}

test_copied() {
	need "$PERF"
	scenario
	"$PERF_JIT" inject -i perf.data -o jit.data
	rm -r jit-*.dump "$HOME/.debug"
	mkdir "it's moved"
	mv jit.data jit.data.jit "it's moved"
	report -i "it's moved/jit.data"
	expect_value '[p.jit.named, gaps(p).includes("image-moved:67")]' 67,true
	bash -ec "perf() { command \"\$PERF\" \"\$@\"; }
		$(value 'p.gaps.find((gap) => gap.id === "image-moved").fix')"
	report -i "it's moved/jit.data"
	expect_figures
	"$PERF" script -i "it's moved/jit.data" -F ip,sym --no-inline >names
	expect_match names ' lined$'
}

test_launcher() {
	scenario plain perf-jit
	report
	expect_value 'r.processes.map((each) => each.command + ":" + each.samples)' demo:102
	scenario plain sh
	report
	expect_value 'r.processes.map((each) => each.command + ":" + each.samples)' demo:100,sh:2
}

test_single_sample() {
	scenario single
	report
	expect_match text 'gap +1 sample at addresses'
	expect_no_match text '\b1 samples'
}

test_moved_dump() {
	scenario
	mkdir moved
	mv jit-*.dump moved
	report
	expect_value '[p.dump.found, p.jit.named, gaps(p).includes("dump-missing:77")]' false,0,true
	expect_match text 'jit-4190000.dump, not found'
	report --jit-search moved
	expect_figures
}

test_damaged_dump() {
	scenario
	truncate -s -100 jit-*.dump
	report
	expect_value '[r.warnings.length, r.warnings[0].includes("jit-4190000.dump")]' 1,true
	expect_match text '^  warning .*jit-4190000.dump'
}

test_clock() {
	scenario other-clock
	report
	expect_value '[r.clock, gaps(r).includes("clock:77")]' other,true
	expect_match text 'fix .*-k mono'
}

test_interpreted() {
	scenario interpreted
	report
	expect_value 'gaps(p).filter((gap) => /^(interpreter|no-lines|stack-limit)/.test(gap))' \
		interpreter:30,no-lines:20,stack-limit:20
}

test_python() {
	need node python3
	need_recording
	record -g -- "$(python3 -c 'import sys; print(sys.executable)')" -c 'sum(range(10 ** 7))'
	report
	expect_value '[p.runtime, gaps(p).includes("no-log:" + p.native.samples)]' Python,true
	expect_match text 'fix .*-X perf_jit'
}

# record_node [perf record options] -- [node options]
record_node() {
	need node
	need_recording
	record -c 2000000 "$@" -e 'function spin(x) {
		for (let i = 0; i < 3000; i++) x = (x * 31 + i) % 1000003; return x; }
		for (let i = 0; i < 15000; i++) spin(i);'
}

test_no_switch() {
	record_node -- node
	report
	expect_value '[p.runtime, p.jit.named, gaps(p).includes("no-log:" + p.jit.samples)]' node,0,true
	expect_value 'gaps(r)' "no-stacks:$(script_only -F tid | wc -l)"
	expect_match text 'fix .*--perf-prof'
}

test_node() {
	record_node --call-graph dwarf,32768 -- node --perf-prof
	report
	"$PERF_JIT" inject -i perf.data -o jit.data
	"$PERF" script -i jit.data -G -F ip,sym,dso >samples
	expect_value p.samples "$(wc -l <samples)"
	expect_value p.jit.named "$(grep -c '/jit-[0-9-]*\.so)$' samples)"
	expect_at_least "named" "$(value p.jit.named)" 20
	expect_at_least "share with a line" "$(value 'p.jit.with_line / p.jit.samples')" 0.5
	expect_at_least "whole stacks" "$(value 'p.dwarf_stacks.whole / p.dwarf_stacks.unwound')" 0.8
}

# record_native ARGUMENT
record_native() {
	need node cc objcopy strip
	need_recording
	[[ $(uname -m) == x86_64 ]] || skip "the workload is written for x86-64"
	cc -O2 -g -o unwindable "$WORKLOADS/unwindable.c"
	record -c 2000000 --call-graph dwarf,8192 -- ./unwindable "$1"
	report
	expect_at_least "lines" "$(value 'p.native.with_line / p.native.samples')" 0.8
}

test_whole() {
	record_native whole
	expect_at_least "whole stacks" "$(value 'p.dwarf_stacks.whole / p.samples')" 0.8
	strip -R .note.gnu.build-id -o stripped unwindable
	record -c 2000000 -- ./stripped
	report
	expect_match text 'gap .* parts of .*/stripped that have no symbol'
}

# test_stop FUNCTION REASON GAP
test_stop() {
	record_native "$1"
	expect_value 'Object.values(p.dwarf_stacks.stops[0]).slice(1)' "$1,$PWD/unwindable,$2"
	expect_at_least "stopped" "$(value "p.gaps.find((gap) => gap.id === '$3').samples / p.samples")" 0.8
	expect_match text "[0-9]+ stop in $1: "
	objcopy --redefine-sym "$1=_ZN2ns${#1}$1EPFvvE" unwindable
	report
	expect_match text "[0-9]+ stop in ns::$1: "
}

test_errors() {
	expect_status 1 "$PERF_JIT" check 2>log
	expect_match log 'perf.data.*No such file'
	seq 1000 >junk.data
	expect_status 1 "$PERF_JIT" check -i junk.data 2>log
	expect_match log 'error: .*junk.data'
	expect_status 1 "$PERF_JIT" check -i - </dev/null
	scenario
	"$PERF_JIT" inject -i perf.data | "$PERF_JIT" check -i - >text
	expect_match text '100 samples, injected'
}

check "check: a raw recording gets exact figures, and nothing is left behind" test_raw
check "check: an injected recording is judged by its images, wherever they are" test_injected
check "check: images that were copied with it get a fix that works" test_copied
check "check: the launcher of perf jit record counts with its command" test_launcher
check "check: a single sample" test_single_sample
check "check: a moved dump" test_moved_dump
check "check: a damaged dump" test_damaged_dump
check "check: the wrong clock" test_clock
check "check: interpreters, stubs and the kernel's limit on stacks" test_interpreted
check "check: Python without its switch" test_python
check "check: node without its switch" test_no_switch
check "check: node with DWARF stacks agrees with perf script" test_node
check "check: whole native stacks, and a stripped program" test_whole
check "check: stacks deeper than their copy" test_stop deep cut stack-cut
check "check: stacks that stop in code without rules" test_stop opaque no-rules stack-stops
check "check: bad input" test_errors
