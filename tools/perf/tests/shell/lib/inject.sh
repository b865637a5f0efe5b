# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# For tests of what inject makes of real recordings. Source it after harness.sh.

HOT_JS=$WORKLOADS/hot-line.js
HOT_LINE=$(grep -n '// HOT$' "$HOT_JS" | cut -d: -f1)
NODE=(node --perf-prof --no-turbo-inlining "$HOT_JS")
export HOT_LINE

# record_node [perf record options]
record_node() {
	need node
	need_recording
	record "$@" -- "${NODE[@]}"
}

inject() {
	"$PERF_JIT" inject "$@"
}

# Prints a folder with an addr2line that reads only images: node's own lines take it minutes.
quick_addr2line() {
	mkdir -p "$HOME/bin"
	cat >"$HOME/bin/addr2line" <<-END
		#!/bin/bash
		readelf -SW "\$2" 2>&1 | grep -q '\.dynamic' && set -- -e /bin/true "\${@:3}"
		exec $(command -v addr2line) "\$@"
	END
	chmod +x "$HOME/bin/addr2line"
	echo "$HOME/bin"
}

# expect_hot_function FILE: at least 200 samples, and no JIT sample without a name.
expect_hot_function() {
	"$PERF" script --no-inline --no-demangle -G -F ip,sym,dso -i "$1" >names
	expect_at_least "samples in hotLine" "$(grep -cE "$JS\*hotLine .*/jit.*\.so\)" names)" 200
	expect_no_match names '\[unknown\] \((.*/jit[^/]*\.so|/tmp/perf-.*map)\)'
}

# The records of a recording, a line for each kind with its count, but for mappings.
records_of() {
	"$PERF" report --no-inline --stats -i "$1" | awk '/^Aggregated/ { on = 1; next } /stats:/ { on = 0 }
		on && $1 != "TOTAL" && $1 != "MMAP2" { print $1, $3 }'
}

# expect_nothing_lost IN OUT: the same records, samples and header, and all of IN's mappings.
expect_nothing_lost() {
	local side file
	for side in 1 2; do
		file=${!side}
		records_of "$file" >"records.$side"
		script_only --show-mmap-events -F pid,tid,time,event,period --ns -i "$file" >all
		grep -v MMAP all >"samples.$side"
		grep MMAP all | sort >"maps.$side"
		"$PERF" report --no-inline --header-only -I -i "$file" |
			grep -vE 'captured on|data (offset|size)|feat offset|features:' >"header.$side"
	done
	expect_match records.1 '^FINISHED_ROUND'
	diff records.1 records.2
	diff header.1 header.2
	cmp samples.1 samples.2
	expect_equal "lost mappings" "$(comm -23 maps.1 maps.2)" ""
}
