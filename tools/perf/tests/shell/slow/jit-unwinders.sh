#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Call stacks through node and Python with each of perf's unwinders, and beside stock perf.

# shellcheck source=tools/perf/tests/shell/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tools/perf/tests/shell/lib/stacks.sh
. "$(dirname "$0")/../lib/stacks.sh"

python_beside_stock() {
	local ours stock

	need "$BUILD/perf-stock"
	record_python
	"$BUILD/perf-stock" inject --jit -i perf.data -o stock.data
	ours=$(grep -acE "$PYTHON_CHAIN" found)
	stock=$(stacks stock.data | grep -acE "$PYTHON_CHAIN") || true
	echo "whole stacks: $ours, and with stock $stock"
	expect_at_least "whole stacks" "$ours" "$stock"
}

for build in perf:libunwind perf-libdw:libdw; do
	PERF=$BUILD/${build%:*}
	check_stacks "${build#*:}"
	check "Python unwinds at least as well as with stock (${build#*:})" python_beside_stock
done
