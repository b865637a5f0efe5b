#!/bin/bash
# perf jit report and perf jit export, on recordings with known answers
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/views.sh
. "$(dirname "$0")/lib/views.sh"

# expect_json FILE EXPRESSION WANTED: the expression is JavaScript, in which the file is `it`.
expect_json() {
	expect_equal "$2" "$(node -p "const it = JSON.parse(fs.readFileSync('$1')); String($2)")" "$3"
}

test_summary() {
	made_up jit.data shop
	"$PERF_JIT" report -i jit.data --top 3 >found
	diff -u - found <<-EOF
		jit.data: 200 ms in 200 samples of cpu-clock

		  45.0%  own code             ##################
		  30.0%  rest of the runtime  ############
		  25.0%  kernel               ##########

		   self  total     time  by self time
		  30.0%  30.0%  60.0 ms  Builtin:Call
		  25.0%  25.0%  50.0 ms  [kernel]
		  23.0%  23.0%  46.0 ms  tax app.js:10:1  at app.js:13

		   self  total     time  by total time, without the runtime's functions
		   0.0%  50.0%   100 ms  main app.js:1:1  at app.js:3
		   7.0%  32.0%  64.0 ms  parse app.js:20:1
		  15.0%  25.0%  50.0 ms  walk app.js:30:1
	EOF
	"$PERF_JIT" report -i jit.data --json --frames=user --thread worker >found
	expect_json found 'it.by_self.map((f) => [f.name, f.self, f.line])' \
		'parse app.js:20:1,50000000,,tax app.js:10:1,10000000,'
	expect_json found '[it.samples, it.unit, it.activities.kernel.total]' 60,nanoseconds,50000000
	expect_status 1 "$PERF_JIT" report -i jit.data >/dev/full
}

test_activities() {
	made_up jit.data roles
	"$PERF_JIT" report -i jit.data --json >found
	expect_json found 'Object.entries(it.activities).map(([key, { total }]) => key + total / 1000)' \
		own3,libraries8,gc64,compiling128,runtime48,kernel4,unknown0,waiting0
}

test_unsampled() {
	made_up jit.data unsampled
	"$PERF_JIT" report -i jit.data --json --frames=user >found
	expect_json found '[it.samples, it.activities.kernel.total_percent]' 250,40
	"$PERF_JIT" export -i jit.data -o all.json
	expect_json all.json 'it.threads.flatMap((t) => t.samples.weight).reduce((a, b) => a + b)' 250
	"$PERF_JIT" report -i jit.data --json --pid 4190000 >found
	expect_json found it.samples 160
}

test_function() {
	made_up jit.data shop
	"$PERF_JIT" report -i jit.data --function tax --top 1 --source >found
	diff -u - <(sed '1d; s/ <.script.*//' found) <<-EOF

		tax app.js:10:1

		   self  total
		  23.0%  23.0%  of all samples
		   5.0%   5.0%  interpreted
		  18.0%  18.0%  optimized tier

		   self  total  line of app.js
		   6.0%   6.0%    11      text of 11
		  12.0%  12.0%    13      text of 13
		   5.0%   5.0%  none

		         total  called by
		          1.5%  a app.js:40:1
	EOF
	expect_no_match found '[[:cntrl:]]'
	# A sample counts once, however deep the recursion.
	"$PERF_JIT" report -i jit.data --function walk --json >found
	expect_json found '[it.function.total_percent, it.function.self_percent]' 25,15
	expect_json found '[...it.function.callers, ...it.function.callees].map((f) => f.name[0] + f.total_percent)' \
		m25,w15,w15,B10
	expect_status 1 "$PERF_JIT" report -i jit.data --function app.js:4 2>log
	expect_match log "'app.js:4' fits 10 functions"
	expect_match log ' j app.js:49:1$| a app.js:40:1$'
	expect_status 1 "$PERF_JIT" report -i jit.data --function absent 2>log
	expect_match log "no function with samples is called 'absent'"
}

test_hostile() {
	made_up jit.data hostile
	"$PERF_JIT" report -i jit.data >found
	"$PERF_JIT" report -i jit.data --function main >>found
	expect_match found '%s%n'
	expect_no_match found $'\x1b|\t'
	"$PERF_JIT" report -i jit.data --json >found
	expect_json found 'it.by_self.length' 5
}

# runs SIDE HOT...: a recording for each count of samples in hot(). cold() has 200 in each.
runs() {
	local count number=0
	rm -rf "$1"-*
	for count in "${@:2}"; do
		made_up "$1-$((++number)).data" counts "$count=hot" "${COLD:-200}=cold"
	done
}

# gate STATUS [OPTIONS]
gate() {
	expect_status "$1" "$PERF_JIT" report --base before-*.data -i after-*.data --fail-above 15 \
		"${@:2}" >found 2>log
}

test_gate() {
	runs before 790 800 810
	runs after 1030 1040 1050
	gate 3
	expect_match log 'the whole got 24.0% slower, which is above 15%; hot grew most$'
	expect_match found '^ +800 ms +1.04 s +\+240 ms +\+30.0% .* slower  hot$'
	gate 3 --function hot --json
	expect_json found '[it.failed, it.grew_most, it.function.total_change.percent]' true,hot,30
	gate 0 --function cold
	gate 0 --fail-above 24.5
	# This is no noise, but is within the limit.
	runs after 900 910
	gate 0
	expect_match found 'slower  in all$'
}

test_noise() {
	runs before 500 800 1100
	runs after 700 1040 1380
	gate 0
	expect_match log 'warning: the whole got slower by more than 15%, but within the noise'
	# The spread is 320.6 ms, and Student's t for 4 degrees of freedom is 2.776.
	expect_match found '\+24.0% +727 ms  noise   in all$'
	COLD=2 runs before 18
	COLD=2 runs after 28
	gate 0
	# 1.96 times the root of 50 samples.
	expect_match found '\+50.0% +13.9 ms  noise   in all$'
	expect_match found '^One run a side'
}

test_time_not_share() {
	COLD=1600 runs before 400
	runs after 300
	gate 0 --function hot
	expect_match found '\-25.0% .* faster  total time$'
	made_up after-1.data counts 300=new
	gate 3 --function new
	expect_match log 'new has no time in the base'
	gate 0 --function hot
	# A run that lacks the samples must not pass for a fast one.
	gate 1 --time 1,
	made_up after-2.data counts 3000=hot
	gate 1 --time 1,
	expect_match log 'after-1.data has no samples of cpu-clock that pass the filters'
}

test_export() {
	made_up jit.data shop
	"$PERF_JIT" export -i jit.data -o all.json.gz
	"$PERF_JIT" export -i jit.data -o - --format firefox >all.json
	zcat all.json.gz | cmp - all.json
	expect_json all.json 'it.threads.map((t) => [t.name, t.samples.length, Math.round(t.samples.time[0])])' \
		demo,100,0,worker,60,100,demo,40,160
	"$PERF_JIT" export -i jit.data -o user.pprof --frames=user
	zcat <user.pprof >found
	expect_match found 'tax app.js:10:1'
	expect_no_match found Builtin
	expect_equal modes "$(stat -c %a all.json.gz user.pprof | xargs)" '600 600'
	cp user.pprof kept
	expect_status 1 "$PERF_JIT" export -i jit.data -o user.pprof --tid 1
	cmp kept user.pprof
	expect_status 1 "$PERF_JIT" export -i jit.data -o jit.data --format pprof 2>log
	expect_match log 'jit.data is a recording'
	expect_status 1 "$PERF_JIT" export -i jit.data -o /dev/full --format pprof 2>log
	expect_match log 'cannot write /dev/full: No space'
}

check "report: activities, and functions with their hottest lines" test_summary
check "report: each sample has one activity" test_activities
check "report: time that was not sampled counts, unless threads are chosen" test_unsampled
check "report: one function's tiers, lines, callers and callees" test_function
check "report: hostile names stay text" test_hostile
check "report: the gate fails what got slower, and names it" test_gate
check "report: what is within the spread or the sampling error is noise" test_noise
check "report: time is compared, and not shares" test_time_not_share
check "export: files are whole, private and filtered" test_export
