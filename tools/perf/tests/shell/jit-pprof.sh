#!/bin/bash
# perf jit: pprof files and their folders as input, and rows of JSON as output
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/views.sh
. "$(dirname "$0")/lib/views.sh"

pprof_file() {
	need node
	node "$ROOT/tools/perf/tests/shell/lib/pprof-files.js" "$@"
}

# expect_rows FILE EXPRESSION WANTED: in the JavaScript, the lines of the file are `rows`.
expect_rows() {
	expect_equal "$2" "$(node -p "const rows = fs.readFileSync('$1', 'utf8').trim().split('\n')
		.map((line) => JSON.parse(line)); String($2)")" "$3"
}

# same_from_both COMMAND [OPTIONS]: for jit.data and for cpu.pb.gz, but for the file's name.
same_from_both() {
	"$PERF_JIT" "$@" -i jit.data >wanted
	"$PERF_JIT" "$@" -i cpu.pb.gz | sed 's/cpu\.pb\.gz/jit.data/' | diff -u wanted -
	test -s wanted
}

test_round_trip() {
	made_up jit.data "$1"
	"$PERF_JIT" export -i jit.data -o cpu.pb.gz
	same_from_both flamegraph --folded --annotate
	same_from_both flamegraph --folded --frames=user
	same_from_both flamegraph --folded --no-inline
	same_from_both report --json --top 0
}

test_filters() {
	made_up jit.data shop
	"$PERF_JIT" export -i jit.data -o cpu.pb.gz
	same_from_both report --function tax
	same_from_both flamegraph --folded --thread worker
	same_from_both flamegraph --folded --pid 4190000
	expect_status 1 fold -i cpu.pb.gz --tid 1
	zcat cpu.pb.gz >plain
	fold -i plain
	expect_equal samples "$(samples .)" 200
	"$PERF_JIT" report --base jit.data -i cpu.pb.gz --fail-above 0 >found
	expect_no_match found 'slower|faster'
}

# Four intervals of ten seconds from 10:00, of two hosts. The names are not in the order of time.
make_folder() {
	local row name second hot host
	mkdir loop
	for row in 'd 00 1 a' 'c 10 20 a' 'b 20 300 b' 'a 30 4000 b'; do
		read -r name second hot host <<<"$row"
		made_up "$name.data" counts "$hot=hot" 5=cold
		"$PERF_JIT" export -q -i "$name.data" -o one.pb.gz --label "host=$host"
		pprof_file dated one.pb.gz "2026-03-01T10:00:${second}Z" 10 >"loop/$name.pb.gz"
	done
	echo unfinished >loop/e.tmp
}

# expect_hot COUNT [OPTIONS]
expect_hot() {
	fold -i loop "${@:2}"
	expect_equal "samples with ${*:2}" "$(samples ';hot ')" "$1"
}

test_folder() {
	make_folder
	expect_hot 4321
	expect_equal "stacks" "$(wc -l <found)" 2
	expect_hot 320 --time 10,30
	expect_hot 4300 --time 10.5,
	expect_hot 320 --time 2026-03-01T10:00:10Z,2026-03-01T10:00:30Z
	TZ=EET-2 expect_hot 21 --time 2026-03-01T12:00,2026-03-01T12:00:20
	expect_hot 4321 --time 2026-03-01Z,
	expect_status 1 fold -i loop --time ,2026-03-01Z 2>log
	expect_match log 'loop has no samples that pass the filters'
	expect_status 2 fold -i loop --time 2026-02-30,
	expect_status 2 fold -i loop --time 1,2026-03-01

	"$PERF_JIT" flamegraph -i loop
	expect_match flamegraph.html '"sliceMs":10000,"slices":5'
	expect_status 3 "$PERF_JIT" report -i loop --time 30, --base-time 20,30 --fail-above 15 2>log
	expect_match log 'got 1213.1% slower.*; hot grew most'

	# A file outside the span is not read past its start.
	truncate -s -9 loop/a.pb.gz
	expect_hot 321 --time ,30
	expect_status 1 fold -i loop 2>log
	expect_match log 'loop/a.pb.gz is cut short'
}

test_dates_of_recording() {
	build_native
	record -- ./native
	fold
	mv found all
	fold --time "$(date -ud '-1 day' +%FZ),$(date -ud '+2 days' +%FZ)"
	cmp all found
	expect_status 1 fold --time ",$(date -ud '-1 day' +%FZ)"
}

test_rows() {
	make_folder
	"$PERF_JIT" export -i loop -o all.jsonl --label $'note=a"\n\\b'
	expect_rows all.jsonl 'rows.filter((it) => it.frames.at(-1) === "hot")
		.map((it) => [it.time - 1772359200, it.host, it.samples, it.value / 1e6].join(":"))' \
		0:a:1:1,10:a:20:20,20:b:300:300,30:b:4000:4000
	expect_rows all.jsonl '[rows.length, rows[0].note, rows[0].event, rows[0].unit]' \
		'8,a"\x0a\b,cpu-clock,nanoseconds'
	"$PERF_JIT" export -i loop -o merged.pb.gz
	"$PERF_JIT" export -i merged.pb.gz -o merged.jsonl
	expect_rows merged.jsonl 'rows.map((it) => it.host + it.samples).sort()' a10,a21,b10,b4300
	"$PERF_JIT" export -i loop -o all.jsonl.gz --label host=x --label host=c
	zcat all.jsonl.gz >found
	expect_rows found '[...new Set(rows.map((it) => it.host))]' c
	"$PERF_JIT" export -i loop --time 99, --format jsonl -o - >found
	expect_equal "rows of no samples" "$(wc -c <found)" 0
	for label in host 1a=b a-b=c time=1 host=; do
		expect_status 2 "$PERF_JIT" export -i loop -o x.jsonl --label "$label"
	done

	made_up jit.data shop
	fold -i jit.data
	"$PERF_JIT" export -i jit.data -o shop.jsonl
	expect_rows shop.jsonl '[...new Set(rows.map((it) => [it.thread, ...it.frames].join(";")))]
		.sort().join("\n")' "$(sed 's/ [0-9]*$//' found | sort)"
}

test_foreign() {
	pprof_file foreign >go.prof
	fold -i go.prof --annotate
	diff -u - found <<-EOF
		shop;main.main 1
		shop;main.main;[libc.so.6] 2
		shop;main.main;main.work;main.add_[i] 3
	EOF
	"$PERF_JIT" report -i go.prof >found
	expect_match found '60.0 ms in 6 samples of cpu$'
	expect_match found '30.0 ms  main.add  at main.go:21$'
	"$PERF_JIT" report -i go.prof -e samples >found
	expect_match found ' samples of samples$'
	"$PERF_JIT" export -i go.prof -o go.jsonl
	expect_rows go.jsonl 'rows.map((it) => [it.time, it.zone, it.value])' \
		1700000000,eu,30000000,1700000000,,20000000,1700000000,,10000000
}

# refused FILE REGEX
refused() {
	expect_status 1 fold -i "$1" 2>log
	expect_match log "$1.*$2"
}

test_damaged() {
	local row
	for row in 'values:one value for each' 'negative:negative values' 'endless:too many frames' \
		'location:location that it lacks' 'function:function that it lacks' \
		'string:string that it lacks'; do
		pprof_file foreign "${row%:*}" >bad.pb
		refused bad.pb "${row#*:}"
	done
	pprof_file foreign >good.pb
	head -c -3 good.pb >short.pb
	refused short.pb 'damaged or cut short'
	{ gzip <good.pb | head -c -8 && printf 12345678; } >sum.pb.gz
	refused sum.pb.gz 'is damaged: incorrect data check'
	echo PERFILE2 | gzip >perf.data.gz
	refused perf.data.gz 'gzipped recording'
	head -c 1M /dev/zero | gzip >part
	for _ in {1..257}; do cat part; done >huge.pb.gz
	refused huge.pb.gz 'holds over 256 MiB'
	mkdir empty
	refused empty 'no recording, and no file that ends in .pb.gz'
}

for scene in shop kinds tiers roles dotnet unsampled; do
	check "pprof: an export of '$scene' reads as the recording does" test_round_trip $scene
done
check "pprof: lines, tiers and filters work on an export" test_filters
check "pprof: a folder is one run, and spans choose among its files" test_folder
check "pprof: dates choose among the samples of a recording too" test_dates_of_recording
check "pprof: rows keep the time and the labels of each file" test_rows
check "pprof: another tool's file is read" test_foreign
check "pprof: a damaged file is refused, with the cause" test_damaged
