#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Call stacks through node and Python with each of perf's unwinders, and beside stock perf.

# shellcheck source=tools/perf/tests/shell/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tools/perf/tests/shell/lib/stacks.sh
. "$(dirname "$0")/../lib/stacks.sh"

# python_beside_stock STOCK-PERF: of the same release, since an older one can't read the recording.
python_beside_stock() {
	local ours stock

	need "$1"
	record_python
	"$1" inject --jit -i perf.data -o stock.data
	ours=$(grep -acE "$PYTHON_CHAIN" found)
	stock=$(stacks stock.data | grep -acE "$PYTHON_CHAIN") || true
	echo "whole stacks: $ours, and with stock $stock"
	expect_at_least "whole stacks" "$ours" "$stock"
}

for build in perf:libunwind:perf-stock perf-7.3:libdw:newest/perf; do
	IFS=: read -r patched unwinder stock <<<"$build"
	PERF=$BUILD/$patched
	check_stacks "$unwinder"
	check "Python unwinds at least as well as with stock ($unwinder)" python_beside_stock "$BUILD/$stock"
done
