#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make perf and make patches, given a user's kernel checkout.
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/inject-options.sh
. "$(dirname "$0")/../lib/inject-options.sh"
# shellcheck source=../lib/perf-test.sh
. "$(dirname "$0")/../lib/perf-test.sh"

export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@localhost
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@localhost
export CCACHE_DIR=${CCACHE_DIR:-$BUILD/ccache}

# make_checkout VERSION: a git checkout in ./linux.
make_checkout() {
	need git
	cp -r "$BUILD/linux/$1/." linux
	git -C linux init -q
	git -C linux config gc.auto 0
	git -C linux config core.compression 0
	git -C linux add --all --force
	git -C linux commit -qm Linux
}

expect_untouched() {
	expect_equal "changes to the checkout" "$(git -C linux status --porcelain --ignored)" ""
}

# series_applies VERSION PERF_NAME: and gives the very tree that PERF_NAME was built from.
series_applies() {
	make_checkout "$1"
	make -s -C "$ROOT" patches KERNEL="$PWD/linux" PATCHES="$PWD/patches"
	expect_untouched
	git -C linux am --whitespace=error "$PWD"/patches/*.patch
	diff -r linux/tools/perf "$BUILD/trees/$2/src/tools/perf"
}

# With perf's own make, as a kernel developer would.
patched_tree_builds() {
	series_applies 6.12 perf
	mkdir tree
	mv linux tree/src
	cp "$BUILD/trees/perf/src/PERF-VERSION-FILE" tree/src
	rm -rf tree/src/.git
	# shellcheck disable=SC2046 # a setting a line
	"$ROOT/scripts/kernel/build.sh" tree $(grep '=' "$BUILD/trees/perf/obj/settings")
	PERF=$PWD/tree/obj/perf
	runs_our_suites "$PERF"
	passes_genelf_test "$PERF"
	record_node
	"$PERF" inject --jit -i perf.data -o out.data
	expect_named out.data
	expect_match "$HOME/samples" '/out\.data\.jit/'
}

# A checkout that already has the series, and the leftovers of a build, gives the same perf.
builds_from_checkout() {
	series_applies 6.1 perf-6.1
	echo stale >linux/tools/perf/util/jitdump.o
	git -C linux status --porcelain --ignored >before
	make -s -C "$ROOT" perf KERNEL="$PWD/linux" BUILD="$PWD/build"
	git -C linux status --porcelain --ignored | diff before -
	diff -r build/trees/perf/src/tools/perf "$BUILD/trees/perf-6.1/src/tools/perf"
	passes_genelf_test build/perf
}

unfit_trees() {
	mkdir empty
	expect_status 2 make -s -C "$ROOT" perf KERNEL="$PWD/empty" BUILD="$PWD/build" 2>said
	expect_match said 'empty: .*not a kernel tree'

	cp -r "$BUILD/linux/6.1/." linux
	sed -i /symbol__validate_sym_arguments/d linux/tools/perf/builtin-inject.c
	expect_status 2 make -s -C "$ROOT" perf KERNEL="$PWD/linux" BUILD="$PWD/build" 2>said
	expect_match said 'builtin-inject\.c has 0 places like .*symbol__validate'
}

# expect_runs COUNT [SETTING...]: how often the stand-in for perf's make has run after this build.
expect_runs() {
	"$ROOT/scripts/kernel/build.sh" --if-changed tree "${@:2}" || true
	expect_equal "runs of make" "$(wc -l <runs)" "$1"
}

builds_only_after_changes() {
	local perf=tree/src/tools/perf
	mkdir -p "$perf"
	# shellcheck disable=SC2016 # make expands it
	printf 'all: ; echo >>%q && touch $(O)/perf && test ! -e broken\n' "$PWD/runs" \
		>"$perf/Makefile.perf"
	expect_runs 1
	expect_runs 1
	echo one >"$perf/file.c"
	expect_runs 2
	echo two >"$perf/file.c"
	expect_runs 3
	rm "$perf/file.c"
	expect_runs 4
	expect_runs 5 DEBUG=1
	"$ROOT/scripts/kernel/build.sh" tree DEBUG=1
	expect_runs 6 DEBUG=1
	touch "$perf/broken"
	expect_runs 7 DEBUG=1
	expect_runs 8 DEBUG=1
}

check "perf's make is skipped only if it succeeded on the same input" builds_only_after_changes
check "git am applies the series to 6.12, and the patched tree builds" patched_tree_builds
check "git am applies the series to 6.1, and make perf leaves the checkout alone" \
	builds_from_checkout
check "a tree that can't be wired is refused, with the reason" unfit_trees
