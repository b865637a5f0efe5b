#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the commands of perf jit share: help, answers to bad usage, and completion.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"

help_and_version() {
	local command
	"$PERF_JIT" -h >commands
	for command in record report flamegraph export check inject archive dump; do
		expect_match commands "^  $command "
		"$PERF_JIT" "$command" --help >out
		expect_match out "^usage: perf.jit $command "
	done
	"$PERF_JIT" --version >out
	expect_match out '^perf-jit version [0-9]'
	expect_status 1 "$PERF_JIT" -h >/dev/full
	expect_status 2 "$PERF_JIT"
}

# refused REGEX WORD...: with one line that points to the help, and no file made.
refused() {
	expect_status 2 "$PERF_JIT" "${@:2}" 2>"$HOME/said"
	expect_match "$HOME/said" "^perf-jit: error: $1.*; see .perf jit .*-h.$"
	expect_equal "lines about $*" "$(wc -l <"$HOME/said")" 1
	expect_equal "files after $*" "$(ls -A)" ""
}

bad_usage() {
	local command
	refused "'frobnicate' is not a command" frobnicate
	for command in report flamegraph export check archive dump inject; do
		refused 'unknown option --bogus' "$command" --bogus
		refused 'unknown option -X' "$command" -Xh
	done
	for command in flamegraph check archive; do
		refused 'a value must follow -i' "$command" -fi
		refused 'a value must follow --input' "$command" --input
	done
	for command in check archive inject; do
		refused 'only one recording .* a.data and b.data' "$command" -i a.data --input=b.data
	done
	refused 'unexpected argument a.data .*named with -i' check a.data
	refused 'unexpected argument -f .*named with -i' flamegraph -- -f
	refused 'unexpected argument \\x1b' dump one $'\x1b'
	refused 'unexpected argument two' archive one two
	refused 'unexpected argument two' archive two -i one
	refused '-o must name a file' archive -o folder/
	refused 'name a dump or a map' dump -v
	refused '--annotate goes with --folded' flamegraph --annotate
	refused 'x.svg would hold an HTML page' flamegraph -o x.svg
	refused 'x.pb.gz is named like an export; .perf jit export' flamegraph -o x.pb.gz
	refused '--folded has no place for --base' flamegraph --folded --base a.data
	for command in report flamegraph export; do
		refused "'1,x' is not a list of ids" "$command" --tid 1,x
		refused "'3,2' is not a span of seconds" "$command" --time 3,2
		refused "--frames takes user or all" "$command" --frames mine
		refused 'standard input can be read only once' "$command" -i - -i -
	done
	refused '--fail-above goes with --base' report --fail-above 5
	refused "'-5' is not a percentage" report --base a.data --fail-above=-5
	refused '--source goes with --function' report --source
	refused 'name a file with -o' export
	refused 'x.html has no ending that names a format' export -o x.html
	refused "no format is called 'svg'" export -o x.json --format svg
}

bad_usage_of_record() {
	refused 'name a command' record
	refused 'a value must follow -o' record -o
	refused 'a value must follow --jit-images' record --jit-images= true
	refused 'the recording must go to a file' record -o - true
	refused "'1x' is not a list of pids" record -p 1x
	refused "no runtime is called 'cobol'" record --jit-runtimes=cobol true
	refused "Mono can't be switched on" record --jit-runtimes=node,mono true
	refused '--switch-output .* not supported' record --switch-output true
	refused 'unknown option --jit-per-function' record --jit-per-function true
}

completion() {
	PATH=$(perf_jit_folder):$PATH
	source "$ROOT/tools/perf/perf-jit-completion.sh"
	COMP_WORDS=(perf-jit arc) COMP_CWORD=1 && _perf_jit
	expect_equal commands "${COMPREPLY[*]}" archive
	COMP_WORDS=(perf jit record --jit-r) COMP_CWORD=3 && _perf_or_perf_jit perf
	expect_equal options "${COMPREPLY[*]}" --jit-runtimes
	COMP_WORDS=(perf-jit record --jit-runtimes '') COMP_CWORD=3 && _perf_jit
	expect_equal runtimes "${COMPREPLY[*]}" 'java node python dotnet julia erlang php ruby deno bun none'
}

check "each command has help" help_and_version
check "bad usage is explained in a line" bad_usage
check "so is bad usage of record" bad_usage_of_record
check "bash completes commands and options" completion
