#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libjitdump and libopagent through real perf, injected both by our engine and by stock perf.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

LIBRARY=$ROOT/tools/perf/libjitdump
SYMBOLS=first,second,in_place,copied,no_bytes,reused
export JITDUMPDIR=.

need_machine() {
	[[ " $* " == *" $(uname -m) "* ]] || skip "the workload has no code for $(uname -m)"
}

# choose engine|stock|stock-built: who injects. The last is the perf of `make perf-stock`.
choose() {
	injector=$1
	if [[ $injector == stock-built ]]; then
		PERF=$BUILD/perf-stock
		need_stock_build "$PERF"
	fi
	need_recording
}

is_stock_7() {
	[[ $injector == stock ]] && is_perf_7
}

inject() {
	if [[ $injector == engine ]]; then
		"$PERF_JIT" inject -i perf.data -o out.data
	else
		"$PERF" inject --jit -i perf.data -o out.data
	fi
}

# Prints "BLOCK SYMBOL" for each stretch of samples in one 64-byte block of JIT code.
stretches() {
	"$PERF" script -i out.data -F ip,sym,dso | awk '
		$NF !~ /\/jit(ted)?-[0-9]|perf-[0-9]+\.map|anon/ { next }
		{ digit = index("0123456789abcdef", substr($1, length($1) - 1, 1)) - 1
		  block = substr($1, 1, length($1) - 2) ":" int(digit / 4) }
		block $2 != last { print block, $2 }
		{ last = block $2 }'
}

# expect_line SYMBOL FILE:LINE: where most of the function's samples are.
expect_line() {
	# A stock perf that is linked with LLVM finds no lines in its own images, and nor does 7.3.
	[[ $injector != stock-built ]] && ! is_stock_7 || return 0
	[[ -f lines.txt ]] || "$PERF" script -i out.data -F ip,sym,srcline --symbols "$SYMBOLS" >lines.txt
	awk -v name="$1" '$2 == name { getline; print $1 }' lines.txt | sort | uniq -c | sort -rn >hot.txt
	expect_equal "the hot line of $1" "$(awk '{ print $2; exit }' hot.txt)" "$2"
}

toy() {
	local names blocks after_unload='[unknown]'
	need_machine x86_64 aarch64
	choose "$1"
	! is_stock_7 || skip "perf 7's own inject crashes on any code that moves"
	record -- "$BUILD/example-toy" "$LIBRARY/examples/demo.toy" >results.txt 2>errors.txt
	expect_equal results "$(xargs <results.txt)" "first = 3 first = 3 second = 5 _unlogged = 0"
	expect_no_match errors.txt 'not logged'
	inject
	stretches >stretches.txt
	mapfile -t blocks < <(cut -d' ' -f1 stretches.txt)
	names=$(cut -d' ' -f2 stretches.txt | xargs)
	if [[ $injector == engine ]]; then
		expect_equal "names in turn" "$names" "first first second $after_unload"
		expect_equal "the unlogged code's address" "${blocks[3]}" "${blocks[0]}"
	else
		expect_equal "names in turn" "$names" "first first second"
	fi
	[[ ${blocks[1]} != "${blocks[0]}" ]] || fail "the code did not move"
	expect_equal "the reused address" "${blocks[2]}" "${blocks[0]}"
	expect_line first demo.toy:4
	expect_line second demo.toy:13
}

opagent() {
	local last=copied
	need_machine x86_64 aarch64
	choose "$1"
	record -- "$BUILD/opagent-client"
	inject
	[[ $injector == engine ]] && last='[unknown]'
	expect_equal "names in turn" "$(stretches | cut -d' ' -f2 | xargs)" \
		"in_place copied no_bytes reused $last"
	expect_line in_place client.x:10
	expect_line copied client.x:20
	expect_line no_bytes client.x:30
	expect_line reused client.x:40
}

stacks() {
	need_machine x86_64
	choose "$1"
	! is_stock_7 || skip "perf 7's own inject writes an image of this code that it can't unwind"
	record -F 499 --call-graph dwarf,4096 -- "$BUILD/library-tables" "${@:2}"
	inject
	"$PERF" script -i out.data -F ip,sym --no-inline |
		awk -v RS= '$2 == "outer" { print $4 }' | sort -u >callers.txt
	expect_equal "callers of the JIT code" "$(xargs <callers.txt)" main
	[[ $injector == engine ]] || return 0
	# A child's image has no room below its code, which perf 7 needs to find lines.
	[[ ${2:-} != fork ]] || ! is_perf_7 || return 0
	"$PERF" script -i out.data -F ip,sym --inline >stacks.txt
	expect_match stacks.txt ' inner \(inlined\)'
}

attach_and_kill() {
	need_machine x86_64
	choose "$1"
	mkfifo ready
	"$BUILD/library-tables" forever >ready &
	pid=$!
	trap 'kill -9 "$pid" 2>/dev/null' EXIT
	read -r -t 120 _ <>ready
	record -p "$pid" -- sleep 0.5
	kill -9 "$pid"
	expect_status 137 wait "$pid"
	trap - EXIT
	inject 2>messages.txt
	[[ $injector != engine ]] || expect_no_match messages.txt warning
	expect_equal names "$(stretches | cut -d' ' -f2 | xargs)" outer
}

exports() {
	nm -D --defined-only "$BUILD/$1" | awk '$2 != "A" { print $3 }' | sort >found.txt
	grep -oE '^[a-z].* \*?(jitdump|op)_[a-z_]+\(' "$LIBRARY/$2" |
		sed -E "s/.* \*?([a-z_]+)\(/\1@@$3/" | sort >wanted.txt
	expect_at_least "functions in $2" "$(wc -l <wanted.txt)" 7
	diff wanted.txt found.txt
	readelf -d "$BUILD/$1" >dynamic.txt
	expect_match dynamic.txt "SONAME.*\[$1\]"
	grep NEEDED dynamic.txt | grep -vE 'lib(c|pthread|asan|ubsan)\.so|ld-linux' >others.txt || true
	expect_no_match others.txt .
}

# link_client COMPILER FLAGS...
link_client() {
	need "$1" pkg-config
	[[ -z ${SANITIZE:-} ]] || skip "the libraries need the sanitizers' runtime"
	cat >client.c <<-EOF
		#include <jitdump.h>
		#include <opagent.h>
		int main(void)
		{
			struct jitdump *dump;
			return jitdump_open(&dump, NULL) || jitdump_close(dump);
		}
	EOF
	read -ra flags < <(PKG_CONFIG_PATH=$BUILD pkg-config --static --cflags --libs libjitdump)
	"$@" -Wall -Wextra -pedantic -Werror client.c -o client "${flags[@]}" -Wl,--gc-sections
	LD_LIBRARY_PATH=$BUILD ./client
	expect_equal "the size of an empty dump" "$(stat -c %s jit-*.dump)" 56
	[[ $* != *-static* ]] || expect_match <(readelf -n client) libjitdump
}

for by in engine stock stock-built; do
	check "toy JIT: names, lines, move, unload and reuse ($by)" toy "$by"
	check "OProfile client in C++: names and late lines ($by)" opagent "$by"
	check "unwinding data and inlined calls ($by)" stacks "$by"
	check "perf attaches later, and the program is killed ($by)" attach_and_kill "$by"
done
check "code that a forked child moves keeps its name and tables" stacks engine fork
check "libjitdump exports its header and needs only libc" \
	exports libjitdump.so.1 jitdump.h LIBJITDUMP_1.0
check "libopagent exports its header and needs only libc" \
	exports libopagent.so.1 opagent.h OPAGENT_1.0
check "a static C99 client builds with pkg-config" link_client cc -std=c99 -static
check "a C++ client builds with pkg-config" link_client c++ -std=c++11 -x c++
