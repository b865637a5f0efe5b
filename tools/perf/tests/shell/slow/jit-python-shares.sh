#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Python's profile against the program's own clock, as an ordinary user. These short runs on a busy
# machine have wide margins; bench/jit/python.sh makes longer ones.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"
source "$(dirname "$0")/../lib/python.sh"

# shares VERSION CASE
shares() {
	need_python "$1"
	as_ordinary_user
	expect_at_least "the margin, less the error" 7 "$(worst_error "$2" 1.5)"
}

joins_truly() {
	need_python 314
	as_ordinary_user
	take_turns 3
	expect_at_least "samples" "$all" 2000
	((200 * falsely <= all)) || fail "too many are joined falsely"
	local prompt=$joined
	take_turns 3 slow
	expect_at_least "samples" "$all" 2000
	((200 * falsely <= all)) || fail "too many are joined falsely"
	((joined < prompt)) || fail "a slow reader joined no fewer"
}

for version in 311 314; do
	for case in calls lines numpy threads; do
		check "python: the shares of $version are true: $case" shares $version $case
	done
done
check "python: so they are of forked workers" shares 311 fork
check "python: and of spawned ones" shares 314 spawn
check "python: native frames are joined to the right caller or to none" joins_truly
