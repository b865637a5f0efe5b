# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The options that `perf-jit inject` and `perf inject --jit` share. The caller defines inject(),
# sets PERF, and calls check_inject_options.

HOT_FUNCTION='[A-Za-z]*:[~^*+]*longestSequence'

# record_node [perf record options]: writes perf.data and a dump.
record_node() {
	need node
	need_recording
	# shellcheck disable=SC2016 # for sh to expand
	record "$@" -- sh -c 'exec node --perf-prof "$0" 0.2 >&2' "$WORKLOADS/collatz.js"
}

# Most cases can share one recording, whose dump stays where it was written.
copy_recording() {
	local folder=$SCRATCH/recording-${PERF##*/}
	if [[ ! -e $folder/done ]]; then
		mkdir -p "$folder"
		cd "$folder" || return
		record_node
		touch "done"
		cd "$OLDPWD" || return
	fi
	cp "$folder/perf.data" .
}

# expect_named RECORDING: the hot function has its samples.
expect_named() {
	"$PERF" script -i "$1" -F ip,sym,dso >"$HOME/samples"
	expect_at_least "samples in the hot function" \
		"$(grep -c "$HOT_FUNCTION.*/jit[^/]*\.so)" "$HOME/samples")" 20
}

count_functions() {
	readelf -sW "$1"/*.so | grep -c ' FUNC '
}

names_in_and_out() {
	copy_recording
	inject --input=perf.data --output out.data 2>"$HOME/said"
	expect_named out.data
	expect_folder out.data out.data.jit perf.data
	expect_match "$HOME/said" 'samples'
}

quiet_and_verbose() {
	copy_recording
	inject -fqi perf.data -oquiet.data 2>quiet
	inject -i perf.data -o plain.data 2>plain
	inject -v -i perf.data -o verbose.data 2>verbose
	expect_named quiet.data
	expect_no_match quiet 'samples in'
	expect_at_least "lines more than with -q" $(($(wc -l <plain) - $(wc -l <quiet))) 1
	expect_at_least "lines more with -v" $(($(wc -l <verbose) - $(wc -l <plain))) 1
}

# pipes [option...]
pipes() {
	export TMPDIR=$HOME/tmp
	mkdir "$TMPDIR"
	record_node -o - >"$HOME/piped"
	inject "$@" < <(cat "$HOME/piped") | cat >"$HOME/out"
	expect_named - < <(cat "$HOME/out")
	expect_equal "temporary files" "$(ls -A "$TMPDIR")" ""
}

all_code() {
	copy_recording
	inject -i perf.data -o some.data
	inject --jit-all -i perf.data -o all.data
	expect_named all.data
	expect_at_least "functions with --jit-all" "$(count_functions all.data.jit)" \
		$((2 * $(count_functions some.data.jit)))
}

# images_folder [option...]
images_folder() {
	copy_recording
	inject "$@" --jit-images "my images" -i perf.data -o out.data
	expect_named out.data
	expect_match "$HOME/samples" "$HOT_FUNCTION.*\($PWD/my images/"
	[[ ! -e out.data.jit ]]
}

per_function() {
	record_node
	inject --jit-per-function -i perf.data -o out.data
	expect_named out.data
	expect_match "$HOME/samples" "$HOT_FUNCTION.*\($PWD/jitted-[0-9]+-[0-9]+\.so\)"
}

search_folders() {
	mkdir empty moved recorded
	cd recorded || return
	record_node
	cd ..
	mv recorded/jit-*.dump moved
	inject --jit-search moved --jit-search=empty -i recorded/perf.data -o out.data
	expect_named out.data
}

build_ids() {
	local image
	need node
	need_recording
	record_node --no-buildid
	rm -f isolate-*.log
	inject -b -i perf.data -o out.data
	expect_named out.data
	expect_folder jit-*.dump out.data out.data.jit perf.data

	"$PERF" buildid-list -i out.data >"$HOME/ids"
	expect_match "$HOME/ids" '^[0-9a-f]{16,} .*/(lib)?node'
	image=$(sed -n "/$HOT_FUNCTION/{s/.*(\(.*\))$/\1/p;q}" "$HOME/samples")
	expect_equal "folder of the image" "${image%/*}" "$PWD/out.data.jit"
	expect_match "$HOME/ids" "^$(readelf -n "$image" | sed -n 's/.*Build ID: //p') +$image"
}

# perf inject -s holds back sched_switch samples, to merge them with sched_stat ones.
sched_stat() {
	need_recording
	record -e sched:sched_switch true || skip "tracepoints are not open to this user"
	record_node -e sched:sched_switch
	inject -i perf.data -o plain.data
	inject -s -i perf.data -o merged.data
	script_only -i plain.data -F event >plain
	script_only -i merged.data -F event >merged
	expect_match plain sched_switch
	expect_no_match merged sched_switch
	expect_named merged.data
}

# Without trace hardware nothing is synthesised, so --strip leaves no sample.
instruction_trace() {
	copy_recording
	inject --itrace=i100us -i perf.data -o out.data
	expect_named out.data
	inject --itrace --strip -i perf.data -o stripped.data
	"$PERF" script -i stripped.data --show-mmap-events >events
	expect_match events 'MMAP2.*/stripped\.data\.jit/'
	expect_no_match events cpu-clock
}

# failure_keeps_files [option...]
failure_keeps_files() {
	copy_recording
	cp perf.data "$HOME/original"
	echo earlier >out.data
	expect_status 1 inject "$@" -i missing.data -o out.data 2>"$HOME/said"
	expect_match "$HOME/said" 'missing\.data'
	expect_equal "output" "$(<out.data)" earlier
	expect_folder out.data perf.data
	cmp perf.data "$HOME/original"

	inject "$@" -i perf.data -o ./perf.data
	expect_named perf.data
	expect_folder out.data perf.data perf.data.jit
}

# keeps_old [option...]
keeps_old() {
	copy_recording
	inject -i perf.data -o out.data
	cp out.data "$HOME/earlier"
	inject "$@" --jit-all -i perf.data -o out.data
	cmp out.data.old "$HOME/earlier"
	rm -rf "$HOME/.debug"
	expect_named out.data.old
	expect_named out.data
}

# check_inject_options COMMAND_NAME
check_inject_options() {
	check "$1 names JIT code and sums up" names_in_and_out
	check "$1 -q and -v" quiet_and_verbose
	check "$1 reads and writes pipes by default" pipes
	check "$1 -b between pipes" pipes -b -i - -o -
	check "$1 --jit-all" all_code
	check "$1 --jit-images" images_folder
	check "$1 --jit-images -b" images_folder -b
	check "$1 --jit-per-function" per_function
	check "$1 --jit-search" search_folders
	check "$1 -b lists the images and the program" build_ids
	check "$1 -s" sched_stat
	check "$1 --itrace" instruction_trace
	check "$1 harms no file when it fails, and works in place" failure_keeps_files
	check "$1 keeps an earlier output as FILE.old" keeps_old
	check "$1 -b keeps it too" keeps_old -b
	check "$1 -b harms no file when it fails" failure_keeps_files -b
}
