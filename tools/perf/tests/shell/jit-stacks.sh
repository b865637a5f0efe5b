#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Call stacks through node and Python, read by the installed perf.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/stacks.sh
. "$(dirname "$0")/lib/stacks.sh"

check_stacks "installed perf"
