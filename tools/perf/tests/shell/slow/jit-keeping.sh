#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What people do with recordings, in a seeded order. Each recording shows its own names or says what
# is missing, and never shows another's.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"

STEPS=${STEPS:-18}

# A recording is known by its checksum, whatever it is called by now.
declare -A native_name js_name is_cached
serial=0 built='' id=''

sum_of() {
	sha1sum <"$1" | cut -c -40
}

recordings() {
	find "$PWD/home" -type f \( -name '*.data' -o -name '*.data.old' \) | sort
}

# Sets picked to one of the recordings.
pick() {
	local all
	mapfile -t all < <(recordings)
	picked=${all[RANDOM % ${#all[@]}]}
}

# Half of the builds have no build-id, and half are written into the old file. perf's cache has only
# a link to a file with a build-id, which that changes too.
rebuild() {
	local ids=(none sha1) sum
	if ((RANDOM % 2)); then
		rm -f native
	elif [[ $id == sha1 ]]; then
		for sum in "${!native_name[@]}"; do
			[[ ${native_name[$sum]} != "$built" ]] || is_cached[$sum]=
		done
	fi
	built=build_$((++serial)) id=${ids[RANDOM % 2]}
	cc -O1 -g -fno-omit-frame-pointer "-DWORK=$built" "-Wl,--build-id=$id" -o new \
		"$WORKLOADS/native.c"
	cp new native
}

record_again() {
	local output=home/now/perf.data before='' sum modes=(--jit-stacks --no-jit-stacks)
	((RANDOM % 3)) || output=home/now/other.data
	mkdir -p home/now
	[[ ! -e $output ]] || before=$(sum_of $output)
	echo "(function run_$((++serial))(x) {
		for (const start = process.cpuUsage(); process.cpuUsage(start).user < 100000;)
			for (let i = 0; i < 1e5; i++) x = x * 7 % 991;
		})(1)" >job.js
	"$PERF_JIT" record -q -e cpu-clock:u -F 199 "${modes[RANDOM % 2]}" -o $output -- \
		sh -c './native && node job.js' >/dev/null
	sum=$(sum_of $output)
	native_name[$sum]=$built js_name[$sum]=run_$serial is_cached[$sum]=yes
	[[ -z $before ]] || expect_equal "the earlier recording" "$(sum_of $output.old)" "$before"
}

rename() {
	pick
	mv "$picked" "${picked%/*}/renamed-$((++serial)).data"
	[[ ! -d $picked.jit ]] || ((RANDOM % 2)) || mv "$picked.jit" "${picked%/*}/renamed-$serial.data.jit"
}

move_folder() {
	[[ ! -d home/now ]] || mv home/now "home/moved-$((++serial))"
}

clear_cache() {
	rm -rf "$HOME/.debug"
	is_cached=()
}

# expect_own FAMILY OWN MUST: of that family of names, "found" has its own or says why not.
expect_own() {
	local shown
	shown=$(grep -oE "$1" found | sort -u | xargs) || true
	[[ $shown != "$2" ]] || return 0
	expect_equal "names in place of $2" "$shown" ""
	[[ -z $3 ]] || fail "$2 is lost: $(cat said)"
	expect_match said 'gone or ha(s|ve) changed'
}

# judge FILE [MUST]: with MUST, no name may be missing.
judge() {
	local sum must
	sum=$(sum_of "$1")
	must=${2:-${is_cached[$sum]:-}}
	fold -i "$1" 2>said
	expect_own 'build_[0-9]+' "${native_name[$sum]}" "$must"
	expect_own 'run_[0-9]+' "${js_name[$sum]}" "$must"
	"$PERF" script -i "$1" -G -F ip,sym 2>/dev/null | grep -oE 'run_[0-9]+' | sort -u >theirs || true
	expect_equal "others' names in perf" "$(grep -vx "${js_name[$sum]}" theirs || true)" ""
}

take_elsewhere() {
	pick
	if ! "$PERF_JIT" archive -i "$picked" -o files.tar 2>said; then
		[[ -z ${is_cached[$(sum_of "$picked")]:-} ]] || fail "archive failed: $(cat said)"
		expect_match said '(/native|\.so).* is gone or has changed'
		return
	fi
	rm -rf elsewhere && mkdir -p elsewhere/.debug
	cp "$picked" elsewhere/perf.data
	tar xf files.tar -C elsewhere/.debug
	mv home home.away && mv native native.away
	HOME=$PWD/elsewhere judge elsewhere/perf.data must
	mv home.away home && mv native.away native
}

holds_for() {
	local actions=(record_again record_again rename move_folder clear_cache rebuild rebuild
		take_elsewhere) action file step
	need cc node tar
	need_recording
	RANDOM=$1
	rebuild
	record_again
	for ((step = 0; step < STEPS; step++)); do
		action=${actions[RANDOM % ${#actions[@]}]}
		echo "step $step: $action"
		$action
		for file in $(recordings); do
			judge "$file"
		done
	done
}

for seed in ${SEEDS:-1}; do
	check "keeping: recordings keep their names, or say what is missing (seed $seed)" holds_for "$seed"
done
