#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A filter for the output of tests: a skip that allowed-skips.txt does not list becomes "not ok".
set -eu

allowed=$(grep -vE '^(#|$)' "$(dirname "$0")/allowed-skips.txt" | paste -sd '|')
LC_ALL=C exec sed -u -E "\\%^ok .* # SKIP% {
	\\%$allowed% b
	s/^ok (.*) # SKIP(.*)/not ok \\1: skipped, which CI does not allow:\\2/
}"
