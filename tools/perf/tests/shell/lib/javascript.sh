# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# For tests of JavaScript's names, lines and inlined calls. Source it after recording.sh and views.sh.

SCRIPTS=$WORKLOADS/javascript
# Other programs have a function of this name too.
RUN=';run [^;]*/(inlined.js|main.ts)'
# Up to a tenth of its time goes to its own loop, to V8's warming up and to interrupts.
MOSTLY_INLINED=75

# need_node system|newest: makes that one "node".
need_node() {
	if [[ $1 == newest ]]; then
		[[ -x ${JIT_TEST_NODE:-} ]] || skip "there is no newer node; set JIT_TEST_NODE"
		PATH=${JIT_TEST_NODE%/*}:$PATH
	fi
	need node addr2line
	need_recording
}

# need_tools PACKAGE...: puts their programs on PATH.
need_tools() {
	local package
	for package; do
		[[ -d ${JIT_TEST_NODE_MODULES:-}/$package ]] ||
			skip "npm's $package is not installed; set JIT_TEST_NODE_MODULES"
	done
	PATH=$JIT_TEST_NODE_MODULES/.bin:$PATH
	export TMPDIR=$HOME
}

# Copies the TypeScript program to ./src.
copy_sources() {
	mkdir -p src
	cp "$SCRIPTS"/*.ts src
}

# line_of MARK FILE
line_of() {
	grep -n "// $1" "$2" | cut -d: -f1
}

# Writes "FUNCTION FILE:LINE" to the file "lines" for each sample in JIT code, as perf and addr2line
# see the innermost frame of a resolved recording. Its image is mapped at 1 << 56.
innermost_lines() {
	"$PERF" script -F ip,dso --no-inline --max-stack 1 |
		awk '/jit-0-0\.so/ { print substr($1, length($1) > 14 ? length($1) - 13 : 1) }' |
		addr2line -f -e perf.data.jit/*/jit-0-0.so | paste -d ' ' - - >lines
}

# expect_inlined FILE CALLER: the time is in mix() and fold() of FILE, on their lines and under their
# callers. The one of mix() is called CALLER.
expect_inlined() {
	local file=$1 at=" [^;]*/${1##*/}:[0-9:]+" name
	fold
	expect_stack_share "$RUN" ";(mix|fold)$at [0-9]+\$" "$MOSTLY_INLINED"
	expect_stack_share "$RUN.*;(mix|fold) " "${RUN}[^;]*;($2$at;mix$at|total$at;fold$at)[; ]" 95
	innermost_lines
	for name in mix fold; do
		expect_share lines "^JS:$name " " $file:$(line_of "${name^^}" "$file")\$" 90
	done
}

# expect_warnings FILE COUNT
expect_warnings() {
	[[ $(grep -c 'warning:' "$1") == "$2" ]] || fail "wanted $2 warnings: $(cat "$1")"
}
