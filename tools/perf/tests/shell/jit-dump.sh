#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit dump: listings, warnings and exit codes.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

samples() {
	need python3
	python3 "$WORKLOADS/dump-samples.py"
}

# query EXPRESSION: prints it, with the JSON objects on the lines of the input as `records`.
query() {
	python3 -c 'import json, sys
records = [json.loads(line) for line in sys.stdin]
print(eval(sys.argv[1]))' "$1"
}

lists_text() {
	samples
	"$PERF_JIT" dump --strict good.dump >out.txt
	expect_equal types "$(cut -d' ' -f1 out.txt | xargs)" \
		"header inlines lines unwinding tier load late_lines move unload thread interpreter \
methods methods_end close"
	expect_match out.txt '^load .* pid=77 tid=77 index=1 address=0x7f0000001000 size=32 name=f$'
	expect_match out.txt '^move .* address=0x7f0000001040 size=32 old_address=0x7f0000001000$'
	"$PERF_JIT" dump -v good.dump >long.txt
	expect_match long.txt '^  row address=0x7f0000001008 line=3 discriminator=0 file=a.x$'
	expect_match long.txt '^  position caller=-1 name=0 file=-1 function_line=1 .* line=5 '
	expect_match long.txt '^thread .* tid=78 stack=0x7000 stack_size=4096 name=a thread with a long'
	expect_match long.txt '^  method id=0x5000 bytecodes=0x4f00 size=12 name=A.f\(\)$'
	"$PERF_JIT" dump --strict -v big-endian.dump | sed 's/order=big/order=little/' | diff long.txt -
}

lists_json() {
	samples
	"$PERF_JIT" dump --json good.dump >out.json 2>errors.txt
	expect_no_match errors.txt .
	expect_equal records "$(query 'len(records), records[0]["type"]' <out.json)" "(14, 'header')"
	expect_equal row "$(query 'records[2]["rows"][2]["address"]' <out.json)" 0x7f0000001020
	expect_equal range "$(query 'records[1]["ranges"][1]' <out.json)" "{'offset': 8, 'position': 1}"
	expect_equal string "$(query 'records[1]["strings"][0]["text"]' <out.json)" f
	expect_equal method "$(query 'records[11]["methods"][0]["lines"][1]' <out.json)" \
		"{'offset': 6, 'line': 26}"
	expect_equal summary "$("$PERF_JIT" dump -s --json good.dump | query 'records[0]["load"]')" 1
}

flags_faults() {
	local file warning
	samples
	expect_at_least faults "$(wc -l <faults.txt)" 40
	while IFS=$'\t' read -r file warning; do
		expect_status 3 "$PERF_JIT" dump --strict --json "$file" >>all.json 2>errors.txt
		expect_match errors.txt "warning: $file, $warning"
		expect_equal "warnings for '$warning'" "$(wc -l <errors.txt)" 1
		"$PERF_JIT" dump -v "$file" >>all.txt 2>&1
	done <faults.txt
	expect_at_least "valid JSON lines" "$(query 'len(records)' <all.json)" 100
	expect_match all.txt 'name=\\x1b\[2J\\x07'
	cat all.json >>all.txt
	LC_ALL=C expect_no_match all.txt $'[\x01-\x09\x0b-\x1f\x7f\x9b\xff]'
	cp good.dump jit-78.dump
	"$PERF_JIT" dump jit-78.dump >/dev/null 2>errors.txt
	expect_match errors.txt "the pid is 77, not the one in the file's name"
}

any_prefix() {
	local size status
	samples
	for ((size = 0; size < $(stat -c %s good.dump); size += 7)); do
		head -c "$size" good.dump >part.dump
		status=0
		"$PERF_JIT" dump --json part.dump >>all.json 2>errors.txt || status=$?
		expect_equal "the status at $size bytes" "$status" $((size < 40))
	done
	expect_at_least "valid JSON lines" "$(query 'len(records)' <all.json)" 100
}

lists_maps() {
	need python3
	printf '\xef\xbb\xbf1000 20 first one\r\n\nnonsense\n0x2A00\t0X8 esc\x1b[0m' >perf-5.map
	"$PERF_JIT" dump perf-5.map >out.txt 2>errors.txt
	diff - out.txt <<-'EOF'
		load      line=1 address=0x1000 size=32 name=first one
		invalid   line=3 text=nonsense
		load      line=4 address=0x2a00 size=8 name=esc\x1b[0m
	EOF
	expect_match errors.txt 'perf-5.map, line 3: the line does not start with'
	expect_match errors.txt 'perf-5.map, line 4: the name has control characters'
	cp perf-5.map renamed
	expect_equal names "$("$PERF_JIT" dump --json renamed | query '[r.get("name") for r in records]')" \
		"['first one', None, 'esc\\x1b[0m']"
}

flags_no_code() {
	local file
	samples
	: >empty.map
	printf '\n\n' >blank.map
	head -c 40 good.dump >header.dump
	for file in empty.map blank.map header.dump; do
		"$PERF_JIT" dump "$file"
		expect_status 3 "$PERF_JIT" dump --strict "$file" 2>errors.txt
		expect_match errors.txt "warning: $file describes no code"
	done
}

refuses() {
	local file
	echo 'plain text' >text
	: >empty.dump
	mkfifo pipe
	for file in text empty.dump pipe missing "$PWD"; do
		expect_status 1 "$PERF_JIT" dump -s "$file" >out.txt 2>errors.txt
		expect_match errors.txt "$file"
		expect_no_match out.txt .
	done
	echo '10 1 bad'$'\x01' >one.map
	expect_status 1 "$PERF_JIT" dump one.map >/dev/full
	expect_status 1 "$PERF_JIT" dump --strict one.map >/dev/full
}

own_dumps_are_clean() {
	local file
	[[ $(uname -m) == x86_64 ]] || skip "the workloads are for x86-64"
	export JITDUMPDIR=.
	"$BUILD/example-toy" "$ROOT/tools/perf/libjitdump/examples/demo.toy"
	"$BUILD/opagent-client"
	"$BUILD/library-tables"
	for file in jit-*.dump; do
		"$PERF_JIT" dump --strict "$file"
	done >out.txt
	expect_equal dumps "$(grep -c ^header out.txt)" 3
}

# public FILE REGEX: what the summary of another project's file must match.
public() {
	local path=$SHARED/public/ddprof/$1
	[[ -f $path ]] || skip "$path is absent"
	if [[ $1 == *.xz ]]; then
		need xz
		xz -dc "$path" >"${1%.xz}"
		path=${1%.xz}
	fi
	"$PERF_JIT" dump --summary "$path" >out.txt 2>&1
	expect_match out.txt "$2"
}

check "dump lists each type of record, in either byte order" lists_text
check "dump --json gives an object a line" lists_json
check "dump flags each fault once, and lets no control character through" flags_faults
check "dump reads a file that is cut off anywhere" any_prefix
check "dump lists a map" lists_maps
check "dump flags a map or a dump that holds no code" flags_no_code
check "dump refuses what it cannot read or write" refuses
check "dump finds no fault in libjitdump's files" own_dumps_are_clean
check "dump counts Julia's records" public jit-simple-julia.dump 'lines=8 load=13 '
check "dump counts more of Julia's records" public jit-1560413.dump 'lines=13 load=20 '
check "dump counts a cut-off .NET dump" public jit-dotnet-partial.dump.xz ' load=8424 '
check "dump flags the cut in it" public jit-dotnet-partial.dump.xz 'ends inside a record'
check "dump flags a damaged Julia dump" public jit-julia-partial.dump 'byte [0-9]+: the dump '
check "dump counts a short map" public perf-1.map ' load=2 invalid=3 '
check "dump counts a longer map" public perf-42.map ' load=2268 '
check "dump counts a long map" public perf-8.map.xz ' load=33206 '
