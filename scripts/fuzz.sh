#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fuzz.sh PROGRAMS RESULTS TARGETS [libFuzzer options]: run the TARGETS, which are built in the
# folder PROGRAMS, side by side. The folder RESULTS keeps corpus/TARGET, TARGET.log, and each
# input that fails; to run one again, give it to fuzz-TARGET in an empty folder.
set -eu

programs=$(realpath "$1")
mkdir -p "$2/corpus"
results=$(realpath "$2")
read -ra targets <<<"$3"
shift 3

scratch=$(mktemp -d)
# shellcheck disable=SC2046 # one word for each job
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$scratch"' EXIT
export HOME=$scratch UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=quarantine_size_mb=64
unset DEBUGINFOD_URLS

# Real recordings have events, features and records that the made-up ones lack.
record_seeds() {
	local record=(perf record -q -N -B --no-bpf-event -k mono -e cpu-clock) seed
	"${record[@]}" -e task-clock -g -o two-events true &&
		"${record[@]}" --call-graph dwarf,64 -F 999 -o unwound true &&
		"${record[@]}" -z -o compressed true &&
		"${record[@]}" -e '{cpu-clock,task-clock}:S' -o - true >piped || return 0
	for seed in two-events unwound compressed piped; do
		{ printf '\0' && cat "$seed"; } |
			tee "$results/corpus/stacks/real-$seed" >"$results/corpus/recording/real-$seed"
	done
}

# A small library with an inlined call, a call through the PLT and a mangled name.
compile_seeds() {
	local version
	mkdir -p "$results/corpus/symbols"
	for version in 4 5; do
		cc -O2 -gdwarf-$version -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro -xc - \
			-o "$results/corpus/symbols/dwarf-$version.so" <<-'EOF'
				int other(int);
				static inline int inner(int x) { return other(x) * 3; }
				int _ZN2ns5outerEi(int x) { char room[x]; return inner(x) + other(*room); }
			EOF
	done
}

(cd "$results/corpus" && "$programs/fuzz-seeds" >/dev/null)
compile_seeds
(cd "$scratch" && record_seeds >/dev/null 2>&1)

jobs=()
for target in "${targets[@]}"; do
	mkdir -p "$scratch/$target" "$results/corpus/$target"
	env -C "$scratch/$target" "$programs/fuzz-$target" -max_len=32768 -timeout=30 \
		-rss_limit_mb=1024 -malloc_limit_mb=256 -print_final_stats=1 \
		-artifact_prefix="$results/$target-" "$@" "$results/corpus/$target" \
		>"$results/$target.log" 2>&1 &
	jobs+=($!)
done

status=0
for i in "${!targets[@]}"; do
	log=$results/${targets[i]}.log
	if wait "${jobs[i]}"; then
		echo "${targets[i]}: $(grep -a '^Done ' "$log")"
	else
		grep -av '^#[0-9]' "$log" | tail -n 60 | cut -c 1-200
		echo "${targets[i]}: failed; see $log"
		status=1
	fi
done
exit $status
