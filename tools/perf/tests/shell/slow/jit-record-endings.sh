#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Programs that reuse code addresses end at random moments, in four ways. The name of a sample's
# thread says which function it can be in. SEED=N tries other moments.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"

# Prints the samples with another round's function, those of round $1 with its own, and those that
# are in generated code without a name.
tally() {
	"$PERF" script -F comm,ip,sym,dso --no-inline | awk -v RS= -v last="T$1" '{
		count = split($0, lines, "\n")
		unnamed += lines[2] ~ /\[unknown\] \((\/tmp\/perf-|.*\/jit-|\/\/anon)/
		for (i = 2; i <= count; i++) {
			if (!match(lines[i], /Gen[0-9]+/))
				continue
			if ($1 != "T" (substr(lines[i], RSTART + 3, RLENGTH - 3) + 0) && $1 ~ /^T[0-9]/) {
				wrong++
				print $1, lines[i] >"/dev/stderr"
			} else if ($1 == last) {
				right++
			}
			break
		}
	} END { print wrong + 0, right + 0, unnamed + 0 }'
}

# endings COMMAND...
endings() {
	local ending rounds wrong right unnamed all named
	local -A status=([exit]=0 [INT]=130 [TERM]=143 [KILL]=137)
	RANDOM=${SEED:-1}
	for ending in exit INT TERM KILL; do
		rounds=$((10 + RANDOM % 30))
		echo "$ending in round $rounds"
		expect_status "${status[$ending]}" jit_record -- "$@" "$rounds" "$ending" 2>said
		read -r wrong right unnamed < <(tally "$rounds")
		expect_equal "samples with a wrong name" "$wrong" 0
		expect_at_least "samples of the last function" "$right" 20
		read -r all named < <(sed -n 's/.* \([0-9]*\) samples* in JIT code, \([0-9]*\) named.*/\1 \2/p' said) ||
			all=0 named=0
		expect_equal "samples that the summary leaves unnamed" "$((all - named))" "$unnamed"
	done
}

node_endings() {
	need node
	need_recording
	endings node --expose-gc "$SPIN/ends.js"
}

java_endings() {
	need_java
	javac -d classes "$SPIN/Ends.java"
	endings java -XX:-UsePerfData -XX:+UseSerialGC -cp classes Ends
}

python_endings() {
	need_python_with_dumps
	endings "$PYTHON" "$SPIN/ends.py"
}

check "node has no wrong name, however it ends" node_endings
check "nor has Java" java_endings
check "nor has Python" python_endings
