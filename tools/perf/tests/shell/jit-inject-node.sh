#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Inject on real recordings of node, judged by an unmodified perf and by other readers of ELF.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

names_lines_and_source() {
	local before
	record_node -g
	before=$(cksum perf.data)
	inject -i perf.data -o out.data 2>said
	expect_equal "the input" "$(cksum perf.data)" "$before"
	expect_match said '^perf-jit: ([0-9]+) samples in JIT code, \1 named, [0-9]+ functions, [1-9] images?$'
	expect_equal "lines on stderr" "$(wc -l <said)" 1
	expect_hot_function out.data
	expect_nothing_lost perf.data out.data

	"$PERF" report --no-inline -i out.data --stdio --no-children -g none --sort sym |
		awk '/%/ && !rows++' >top
	expect_match top "$JS\*hotLine"
	PATH=$(quick_addr2line):$PATH "$PERF" report --no-inline -i out.data --stdio --no-children \
		-g none --sort srcline | awk '/%/ && !rows++' >top
	expect_match top " hot-line.js:$HOT_LINE\\b"
	"$PERF" annotate -i out.data --stdio -s "$(grep -m1 -oE "$JS\*hotLine [^(]*[0-9]" names)" >annotated
	expect_match annotated '0x7ffff000.*// HOT'
	expect_match annotated ' i?div +%'
}

# eu-addr2line adds the column, and "(null)" before a relative name.
readers_agree() {
	local image reader
	need addr2line llvm-addr2line eu-addr2line eu-elflint
	record_node
	inject -q --jit-all -i perf.data -o out.data
	for image in out.data.jit/*.so; do
		eu-elflint --strict "$image"
		nm -S -t d "$image" |
			awk -v js="$JS" '$0 ~ js { for (i = 0; i < $2; i += 7) printf "%#x\n", $1 + i }' >addrs
		for reader in addr2line llvm-addr2line eu-addr2line; do
			"$reader" -e "$image" <addrs |
				sed -E 's/^\(null\)//; s/^(.*[^0-9]:[0-9]+):[0-9]+$/\1/; s/.*:[0?]$/none/' >>"$reader.txt"
		done
	done
	expect_at_least "addresses on the hot line" "$(grep -cx "$HOT_JS:$HOT_LINE" addr2line.txt)" 5
	diff addr2line.txt llvm-addr2line.txt
	diff addr2line.txt eu-addr2line.txt
}

build_ids() {
	local image id
	record_node
	inject -q -i perf.data -o out.data 2>said
	expect_equal "what -q said" "$(cat said)" ""
	"$PERF" buildid-list -i out.data >ids
	for image in "$PWD"/out.data.jit/*.so; do
		id=$(readelf -n "$image" | awk '/Build ID/ { print $3 }')
		expect_match ids "^$id $image\$"
		cmp "$image" "$HOME/.debug/.build-id/${id:0:2}/${id:2}/elf"
	done
	rm -r out.data.jit jit-*.dump
	expect_hot_function out.data
}

configured_cache() {
	record_node
	printf '[buildid]\n\tdir = %s\n' "$PWD/cache" >"$HOME/.perfconfig"
	inject -i perf.data -o out.data
	rm -r out.data.jit
	expect_hot_function out.data
}

all_code() {
	record_node
	inject -i perf.data -o some.data
	inject --jit-all --jit-images elsewhere/images -i perf.data -o all.data
	[[ ! -e all.data.jit ]]
	# Most of what V8 logs is builtins that this workload never runs.
	expect_at_least "symbols" "$(nm elsewhere/images/*.so | grep -c ' T ')" \
		$((2 * $(nm some.data.jit/*.so | grep -c ' T ')))
	expect_hot_function all.data
}

per_function() {
	local pid
	record_node
	pid=$(echo jit-*.dump | tr -dc 0-9)
	mkdir results
	inject --jit-per-function -i perf.data -o results/out.data
	expect_hot_function results/out.data
	mkdir ours
	mv jitted-* ours
	"$PERF" inject --jit -i perf.data -o stock.data
	expect_equal "files" "$(cd ours && echo jitted-*)" "$(echo jitted-"$pid"-*.so)"
}

in_place_and_twice() {
	record_node
	cp perf.data original.data
	inject -i perf.data -o perf.data
	expect_hot_function perf.data
	inject -i perf.data -o again.data
	expect_hot_function again.data
	expect_hot_function perf.data
	expect_nothing_lost original.data again.data
}

# perf takes a file whose path starts with /tmp/perf- for a perf map.
output_named_like_a_map() {
	local folder
	record_node
	folder=$(mktemp -d /tmp/perf-XXXXXX)
	# shellcheck disable=SC2064 # the variable is local
	trap "rm -r $folder" EXIT
	inject -i perf.data -o "$folder/out.data"
	expect_hot_function "$folder/out.data"
}

without_k_mono() {
	need node
	need_recording
	"$PERF" record -q -N --no-bpf-event -e cpu-clock -o perf.data -- "${NODE[@]}"
	inject -i perf.data -o out.data 2>said
	expect_match said 'perf.data was recorded without -k mono'
	expect_hot_function out.data
}

check "node's samples get their function, line and source, and nothing is lost" names_lines_and_source
check "three addr2lines agree on our images, and eu-elflint accepts them" readers_agree
check "build-ids are in the header, and the cache alone is enough" build_ids
check "the cache is where perf's configuration says" configured_cache
check "--jit-all takes all code, and --jit-images names the folder" all_code
check "--jit-per-function writes the files that stock perf does" per_function
check "a recording can be injected in place, and again" in_place_and_twice
check "images work under /tmp/perf-*" output_named_like_a_map
check "a recording without -k mono is rescued" without_k_mono
