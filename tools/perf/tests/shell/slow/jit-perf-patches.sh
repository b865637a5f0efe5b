#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make perf and make patches, given a user's kernel checkout.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/series.sh"

# series_applies VERSION PERF_NAME: and gives the very tree that PERF_NAME was built from.
series_applies() {
	make_series "$1"
	expect_equal "changes to the checkout" "$(git -C linux status --porcelain --ignored)" ""
	git -C linux am -q --whitespace=error "$PWD"/patches/*.patch
	diff -r linux/tools/perf "$BUILD/trees/$2/src/tools/perf"
	diff -r linux/tools/build "$BUILD/trees/$2/src/tools/build"
}

# stage KERNEL [OPTION...]: what `make perf` does before it builds.
stage() {
	PYTHONDONTWRITEBYTECODE=1 "$ROOT/scripts/kernel/wire.py" stage "$1" staged "${@:2}"
}

patched_checkout() {
	series_applies 6.1 perf-6.1
	tr -s ' \n' ' ' <patches/0000-cover-letter.txt >cover
	expect_match cover 'It leaves out: .*objdump is the only disassembler'
	echo stale >linux/tools/perf/util/jitdump.o
	git -C linux status --porcelain --ignored >before
	stage linux 2>said
	expect_match said 'has the series already'
	git -C linux status --porcelain --ignored | diff before -
	diff -r staged/tools/perf "$BUILD/trees/perf-6.1/src/tools/perf"
	expect_status 2 make -s -C "$ROOT" patches KERNEL="$PWD/linux" PATCHES="$PWD/again" 2>said
	expect_match said 'has the series already'
}

needs_an_author() {
	unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL
	mkdir -p linux/tools/perf
	echo tools/perf >linux/tools/perf/MANIFEST
	GIT_CONFIG_NOSYSTEM=1 expect_status 2 make -s -C "$ROOT" patches KERNEL="$PWD/linux" \
		PATCHES="$PWD/patches" 2>said
	expect_match said 'git config --global user\.name'
}

unfit_trees() {
	mkdir empty
	expect_status 2 make -s -C "$ROOT" perf KERNEL="$PWD/empty" BUILD="$PWD/build" 2>said
	expect_match said 'empty: .*not a kernel tree'

	cp -r "$BUILD/linux/7.3/." linux
	sed -i 's/dwfl_report_offline/dwfl_report_otherwise/' linux/tools/perf/util/libdw.c
	expect_status 1 stage linux 2>said
	expect_match said 'first 64 KiB.*libdw\.c has 0 places like .*WITHOUT=libdw_lines$'
	stage linux --without libdw_lines

	sed -i /symbol__validate_sym_arguments/d linux/tools/perf/builtin-inject.c
	expect_status 2 make -s -C "$ROOT" perf KERNEL="$PWD/linux" BUILD="$PWD/build" \
		WITHOUT=libdw_lines 2>said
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

trees_share_objects() {
	local tree
	need ccache readelf
	export CCACHE_DIR=$PWD/cache
	for tree in one two; do
		mkdir -p "$tree/src/tools/perf"
		echo 'int answer = 42;' >"$tree/src/tools/perf/file.c"
		# shellcheck disable=SC2016 # make expands it
		printf '%s\n' 'to = $(O)/file.o' \
			'all: ; gcc -Wp,-MD,$(to).d -Wp,-MT,$(to) $(EXTRA_CFLAGS) -g -c -o $(to) file.c' \
			>"$tree/src/tools/perf/Makefile.perf"
		"$ROOT/scripts/kernel/build.sh" "$tree" EXTRA_CFLAGS=-gtoggle
	done
	ccache --print-stats >counts
	expect_match counts '^direct_cache_hit\s+1$'
	readelf -SW two/obj/file.o >sections
	expect_no_match sections '\.debug_info'
}

check "two trees share what they compile, also without debug information" trees_share_objects
check "perf's make is skipped only if it succeeded on the same input" builds_only_after_changes
check "git am applies the series to 6.1, and the patched checkout is taken as it is" patched_checkout
check "git am applies the series to 6.12" series_applies 6.12 perf
check "make patches invents no author" needs_an_author
check "a tree that a step does not fit is refused, with the reason and any way out" unfit_trees
