#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The checks that guard the project fail when they should: layers, skips, and the harness itself.
# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

# lint_include FILE HEADER: the rule of layers, on a file below tools/perf with that one include.
lint_include() {
	mkdir -p "$(dirname "tools/perf/$1")"
	echo "#include \"$2\"" >"tools/perf/$1"
	python3 -B "$ROOT/scripts/kernel/layers.py" "tools/perf/$1"
}

# refused FILE HEADER REGEX
refused() {
	expect_status 1 lint_include "$1" "$2" 2>said
	expect_match said "^tools/perf/$1.*: $3"
}

layers() {
	need python3
	lint_include util/jit/stacks/a.c ../symbols/b.h
	lint_include util/jit/commands/check/a.c ../../views/b.h
	lint_include arch/x86/util/a.c ../../../util/jit/stacks/b.h
	lint_include util/genelf.c jit/image/b.h
	lint_include tests/jit/a.c ../../util/jit/runtimes/b.h
	refused util/jit/base/a.h ../model/b.h 'model/ is above base/'
	refused util/jit/model/a.c ../recording/b.h 'recording/ is beside model/'
	refused util/jitdump.c jit/analysis/b.h 'analysis/ is above logs/'
	refused util/genelf_debug.c jit.h 'inject/ is above image/'
	refused util/jit/runtimes/a.c ../profile/b.h 'profile/ is above runtimes/'
	refused util/jit/commands/record/a.c ../../runtimes/b.h 'runtimes/ is reached only through'
	refused util/jit/cfi/a.c ../../../arch/x86/util/b.h 'arch/ is reached only through'
	refused util/jit/extra/a.c b.h 'extra/ is not among the layers'
}

skips() {
	"$ROOT/.ci/judge-skips.sh" >judged <<-EOF
		ok - passes
		ok - listed # SKIP there is no ../shared/java
		ok - unlisted # SKIP node is not installed
	EOF
	expect_equal "verdicts" "$(sed 's/ - .*//' judged | paste -sd ,)" "ok,ok,not ok"
	expect_match judged '^not ok - unlisted: .*node is not installed$'

	printf '#!/bin/sh\necho "ok - nothing # SKIP why"\n' >skips-all
	chmod +x skips-all
	expect_status 1 "$ROOT/scripts/run-tests.sh" ./skips-all
}

# sums JOBS
sums() {
	printf '#!/bin/sh\necho "ok - one"; echo "ok - two # SKIP why"\n' >passes
	printf '#!/bin/sh\necho "ok - three"; exit 3\n' >dies
	printf '#!/bin/sh\necho "not ok - four"\n' >fails
	chmod +x passes dies fails
	TEST_JOBS=$1 "$ROOT/scripts/run-tests.sh" ./passes ./passes >out
	expect_match out '^2 passed, 0 failed, 2 skipped$'
	TEST_JOBS=$1 expect_status 1 "$ROOT/scripts/run-tests.sh" ./passes ./dies ./fails true >out
	expect_match out '^2 passed, 3 failed, 1 skipped$'
	expect_match out '^not ok - ./dies: exit status 3 after 1 tests$'
}

# verdict COMMANDS: the first word or two that the harness prints for a test of those.
verdict() {
	MATCH='' bash -c ". '$ROOT/tools/perf/tests/shell/lib/harness.sh'; it() { $1; }; check it it" |
		sed -n '1 { s/ - it//; s/SKIP.*/SKIP/; p }' || true
}

harness() {
	printf '#!/bin/sh\necho "Consider adjusting perf_event_paranoid" >&2; exit 255\n' >forbidden
	chmod +x forbidden
	expect_equal "a pipeline that succeeds" "$(verdict 'true | cat')" "ok"
	expect_equal "a pipeline whose start fails" "$(verdict 'false | cat')" "not ok"
	expect_equal "a broken perf" "$(PERF=false verdict need_recording)" "not ok"
	expect_equal "a forbidden perf" "$(PERF=$PWD/forbidden verdict need_recording)" "ok # SKIP"
}

check "lint refuses an include that points up or across the layers" layers
check "CI fails on a skip that is not listed, and make test if all skip" skips
check "make test counts a program that dies or says nothing as failed" sums 1
check "also when programs run side by side" sums 3
check "the harness fails a broken pipeline or perf, and skips only where it is forbidden" harness
