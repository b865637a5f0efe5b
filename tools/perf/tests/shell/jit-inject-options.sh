#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The command line of perf-jit inject, and its second pass through perf.
# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/inject-options.sh
. "$(dirname "$0")/lib/inject-options.sh"

inject() {
	"$PERF_JIT" inject "$@"
}

through_perf() {
	copy_recording
	mkdir bin
	ln -s "$PERF_JIT" bin/perf-jit
	PATH=$PWD/bin:$PATH "$PERF" --buildid-dir "$PWD/cache" jit inject -j -b -i perf.data -o out.data
	expect_named out.data
	find cache -path '*/out.data.jit/*' -name elf >cached
	expect_match cached .
	[[ ! -e $HOME/.debug$PWD ]]
}

configured_cache() {
	local long
	long=$(printf 'x%.0s' {1..220})
	copy_recording
	printf '[report]\n\tchildren = true\n[buildid] # c\n\tother = 1\n\tdir = %s/"a ;\\"b" c/%s # d\n' \
		"$PWD" "$long" >"$HOME/.perfconfig"
	inject -i perf.data -o out.data
	expect_equal "as perf reads it" "$("$PERF" config buildid.dir)" "buildid.dir=$PWD/a ;\"b c/$long"
	[[ -d "a ;\"b c/$long/.build-id" ]]
	printf '[buildid]\ndir=%s/only\n' "$PWD" >config
	PERF_CONFIG=config inject -i perf.data -o out.data
	[[ -d only/.build-id ]]
	PERF_CONFIG=config PERF_BUILDID_DIR=$PWD/chosen inject -i perf.data -o out.data
	[[ -d chosen/.build-id ]]
}

help_text() {
	inject -h >help
	expect_match help '^usage: perf-jit inject'
	expect_match help '--jit-search DIR'
}

# refused REGEX WORD...
refused() {
	expect_status 2 inject "${@:2}" 2>"$HOME/said"
	expect_match "$HOME/said" "$1"
	expect_folder
}

bad_usage() {
	refused 'unknown option --nonsense' -o out.data --nonsense
	refused 'unknown option -X' -fX
	refused 'unexpected argument perf.data' perf.data
	refused 'unexpected argument -i' -- -i
	refused 'must follow -o' -i perf.data -o
	refused 'must follow --jit-images' --jit-images=
	refused 'changes the input' --vm-time-correlation
}

# mock_perf COMMANDS: writes part of the output, whose name is in $out, and then runs COMMANDS.
mock_perf() {
	cat >"$HOME/perf" <<-EOF
		#!/bin/bash
		printf '%s\n' "\$@" >"$HOME/words"
		while [[ \$1 != --output ]]; do shift; done
		echo partial >"\$2"
		$1
	EOF
	chmod +x "$HOME/perf"
}

words_stay_whole() {
	copy_recording
	mock_perf true
	PERF=$HOME/perf inject -fbk 'my vmlinux' --known-build-ids 'ab c, de f' --itrace=i1ms \
		-i perf.data -o out.data
	expect_equal "words" "$(tail -n +6 "$HOME/words" | paste -sd '|')" \
		'--force|--build-ids|--vmlinux=my vmlinux|--known-build-ids=ab c, de f|--itrace=i1ms'
}

# shellcheck disable=SC2016 # for the mock to expand
newer_options() {
	copy_recording
	mock_perf true
	sed -i '2i [[ $2 != --list-opts ]] || { echo --aslr --unwind-style; exit 129; }' "$HOME/perf"
	PERF=$HOME/perf inject --unwind-style libdw -i perf.data --aslr -o out.data
	expect_equal "words" "$(tail -n +6 "$HOME/words" | xargs)" '--unwind-style libdw --aslr'
	PERF=$HOME/perf expect_status 2 inject --aslt -i perf.data -o out.data
	PERF=$HOME/perf expect_status 2 inject --aslr -o out.data perf.data
}

# second_pass_ends STATUS REGEX COMMANDS
second_pass_ends() {
	copy_recording
	echo earlier >out.data
	mock_perf "$3"
	PERF=$HOME/perf expect_status "$1" inject -b -i perf.data -o out.data 2>"$HOME/said"
	expect_match "$HOME/said" "$2"
	expect_equal "output" "$(<out.data)" earlier
	expect_folder out.data out.data.jit perf.data
}

no_perf() {
	copy_recording
	PERF=$PWD/no-perf expect_status 1 inject -s -i perf.data -o out.data 2>said
	expect_match said 'cannot run .*no-perf for --sched-stat'
	[[ ! -e out.data ]]
}

check_inject_options "perf-jit inject"
check "perf jit inject runs through PATH and uses perf's build-id cache" through_perf
check "buildid.dir is read as perf reads it" configured_cache
check "perf-jit inject -h" help_text
check "bad usage is explained" bad_usage
check "perf's options reach it word for word" words_stay_whole
check "so do those that only a newer perf has" newer_options
check "a failed second pass leaves the earlier output" \
	second_pass_ends 1 'perf inject failed with status 3' 'exit 3'
# shellcheck disable=SC2016 # for the mock to expand
check "a second pass that is stopped but claims success leaves the earlier output" \
	second_pass_ends 143 samples 'kill -TERM $PPID; exit 0'
check "a missing perf is named" no_perf
