#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# demo.sh PERF_JIT FOLDER: record a node program in FOLDER, and show its hot function and line.
set -euo pipefail

perf=${PERF:-perf}
perf_jit=$(realpath "$1")
program=$(realpath "$(dirname "$0")/../tools/perf/tests/workloads/jit/collatz.js")

show() {
	printf '\n$ %s\n' "${1##*/} ${*:2}" >&2
	"$@"
}

top_rows() {
	awk '!/^#/ && NF && rows++ < 3 { sub(/[ -]+$/, ""); print }'
}

for tool in "$perf" node; do
	if ! command -v "$tool" >/dev/null; then
		echo "$tool is not installed: run \`make deps\`" >&2
		exit 1
	fi
done
[[ $perf != */* ]] || perf=$(realpath "$perf")
mkdir -p "$2"
cd "$2"
rm -rf jit-*.dump isolate-*.log perf.data* perf.jit.data*
cp "$program" .

if ! "$perf" record -q -N -B -e cpu-clock -o /dev/null true; then
	cat >&2 <<-EOF
		perf may not record here. Allow it with
		    sudo sysctl kernel.perf_event_paranoid=1
		A container also needs --cap-add PERFMON.
	EOF
	exit 1
fi

show "$perf" record -q -e cpu-clock -k mono -o perf.data node --perf-prof collatz.js
show "$perf_jit" inject -i perf.data -o perf.jit.data
show "$perf" report -i perf.jit.data --stdio --sort symbol | top_rows | tee functions.txt

# `perf report --sort srcline` would also read node's own DWARF, which can take a minute.
hot=$(sed -n '1s/.*\[\.\] \(.*collatz\.js[:0-9]*\).*/\1/p' functions.txt)
show "$perf" script -i perf.jit.data --symbols "$hot" -F ip,srcline |
	awk '/collatz/ { print $1 }' | sort | uniq -c | sort -rn | top_rows | tee lines.txt

line=$(sed -n '1s/.*collatz\.js:\([0-9]*\).*/\1/p' lines.txt)
if [[ -z $line ]]; then
	echo "The hottest line should have been in collatz.js." >&2
	exit 1
fi
printf '\nThe hot line is collatz.js:%s\n' "$line"
sed -n "${line}s/^\t*/    /p" collatz.js
printf '\nExplore further with: perf report -i %s/perf.jit.data\n' "$2"
