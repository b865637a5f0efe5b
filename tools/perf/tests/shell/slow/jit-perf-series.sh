#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The series for the newest kernel, as a maintainer would try it. The cases build on each other.
# THOROUGH=1 checks and builds every patch, makes every page, and turns each library off alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/perf-test.sh"
source "$(dirname "$0")/../lib/series.sh"

VERSION=7.3
STAGED=$BUILD/trees/perf-$VERSION
TREE=$SCRATCH/tree
PATCHES=$SCRATCH/patches
PREFIX_DIR=$SCRATCH/prefix
export CCACHE_DIR=${CCACHE_DIR:-$BUILD/ccache}

# build [ARGUMENT...]: perf's own make, with the settings that the staged tree was built with.
build() {
	local settings
	mapfile -t settings < <(grep '=' "$STAGED/obj/settings")
	"$ROOT/scripts/kernel/build.sh" "$TREE" "${settings[@]}" prefix="$PREFIX_DIR" "$@" >built 2>&1 ||
		fail "$(grep -aE -A 3 'error|undefined|\*\*\*' built)"
}

reads_like_a_series() {
	local patch
	make_series $VERSION
	mkdir "$TREE"
	mv linux "$TREE/src"
	mv patches "$PATCHES"
	cp "$STAGED/src/PERF-VERSION-FILE" "$TREE/src"

	expect_match "$PATCHES/0000-cover-letter.txt" '^Subject: \[PATCH 00/[0-9]+\] perf: '
	expect_no_match "$PATCHES/0000-cover-letter.txt" '\*\*\*'
	for patch in "$PATCHES"/*.patch; do
		expect_at_least "room in $patch" 2100 "$(wc -l <"$patch")"
		expect_equal "author and sign-off of $patch" \
			"$(grep -cE "^(From|Signed-off-by): $GIT_AUTHOR_NAME <$GIT_AUTHOR_EMAIL>$" "$patch")" 2
		expect_at_least "words in the message of $patch" \
			"$(sed -n '/^$/,/^Signed-off-by/ { /^Signed-off-by/ q; p }' "$patch" | wc -w)" 10
	done
}

# `make lint` has checkpatch read our files, so the patches that only add those can wait.
passes_checkpatch() {
	local patches=("$PATCHES"/*.patch)
	[[ -n ${THOROUGH:-} ]] || mapfile -t patches < <(grep -L '^This patch holds:' "${patches[@]}" |
		grep -v Remove-the-old)
	printf '%s\0' "${patches[@]}" | xargs -0 -n 4 -P "$(nproc)" \
		perl "$TREE/src/scripts/checkpatch.pl" --no-tree --show-types >found || true
	expect_equal "patches read" "$(grep -c '^total: ' found)" "${#patches[@]}"
	expect_no_match found '^ERROR:'
}

# Unless thorough, it builds halfway through the engine, where the old one must still work.
builds_along_the_way() {
	local patch
	for patch in "$PATCHES"/*.patch; do
		echo "${patch##*/}"
		git -C "$TREE/src" am -q --whitespace=error "$patch"
		[[ -n ${THOROUGH:-} || $patch == *Vet-and-write-unwinding* ]] || continue
		build
		expect_status 130 "$TREE/obj/perf" inject --list-opts >options
		expect_match options '--jit '
	done
	expect_match options .
	diff -r "$TREE/src/tools/perf" "$STAGED/src/tools/perf"
	diff -r "$TREE/src/tools/build" "$STAGED/src/tools/build"
}

installs_and_passes() {
	build install-bin
	unset PERF_JIT_AGENT
	runs_our_tests "$PREFIX_DIR/bin/perf"
	"$PREFIX_DIR/bin/perf" --help >help
	expect_match help '^ +jit +[A-Z]'
}

# Debian's asciidoc runs the first python3 on PATH, and fails if that is another than Debian's. If it
# were installed, perf's `make install` would then fail too, where it now only leaves out the pages.
use_asciidoc() {
	local root=$BUILD/asciidoc
	[[ -d $root ]] || "$ROOT/scripts/unpack-debs.sh" "$root" asciidoc-base asciidoc-common
	# Without this folder, asciidoc looks for its settings in the machine's /etc.
	ln -sfn "$root/etc/asciidoc" "$root/usr/lib/python3/dist-packages/asciidoc/resources"
	export PATH=$root/usr/bin:$PATH PYTHONPATH=$root/usr/lib/python3/dist-packages
}

# The usual tools take two seconds a page, so unless thorough, they get only the pages we touch.
installs_manual() {
	local docs=tools/perf/Documentation page
	need xmlto apt-get
	use_asciidoc
	cp -r "$TREE/src/tools" .
	[[ -n ${THOROUGH:-} ]] ||
		find "$docs" -name 'perf-*.txt' ! -name 'perf-jit*' ! -name perf-inject.txt -delete
	env -u MAKEFLAGS KBUILD_BUILD_TIMESTAMP=now \
		make -s -j"$(nproc)" -C "$docs" prefix="$PWD/usr" man install-man
	for page in 1/perf-jit.1 1/perf-jit-record.1 5/perf-jit-maps.5 7/perf-jit-java.7; do
		expect_match "usr/share/man/man$page" '^\.TH'
	done
	expect_match usr/share/man/man1/perf-inject.1 'jit\\-per\\-function'

	[[ ! -e $docs/perf-jit-building.txt ]]
	expect_no_match "$docs/perf-jit.txt" 'make (deb|install)'
	grep -ohE 'linkperf:[a-z0-9-]+' "$docs"/*jit*.txt | cut -d: -f2 | sort -u >linked
	while read -r page; do
		[[ -f $TREE/src/$docs/$page.txt ]] || fail "a page links to $page, which the tree lacks"
	done <linked
}

record_both_ways() {
	need_recording
	record -z true
	mv perf.data packed.data
	record true
}

# builds_without MESSAGE SETTING...
builds_without() {
	build "${@:2}"
	expect_match built "$1"
	record_both_ways
}

expect_only_compressed_refused() {
	"$TREE/obj/perf" jit check -i perf.data
	"$TREE/obj/perf" inject --jit -i perf.data -o out.data
	expect_status 1 "$TREE/obj/perf" inject --jit -i packed.data -o out.data 2>said
	expect_match said 'packed\.data is compressed, and this perf was built without libzstd'
}

# A switch such as NO_LIBZSTD=1 has all of perf compiled again, so this chooses the files itself.
with_every_stand_in() {
	local file
	sed -i 's/^ifdef CONFIG_.*/ifdef NOTHING/' "$TREE/src/tools/perf/util/jit/Build"
	build
	git -C "$TREE/src" checkout -q tools/perf/util/jit/Build
	for file in "$ROOT"/tools/perf/util/jit/*/*-no-*.c; do
		expect_match built "CC .*/$(basename "$file" .c)\.o"
	done
	record_both_ways
	expect_only_compressed_refused
}

without_optional_libraries() {
	builds_without 'No libzstd, disables compressed recordings' "$@"
	expect_only_compressed_refused
}

without_zlib() {
	build NO_ZLIB=1
	record_both_ways
	"$TREE/obj/perf" jit export -i packed.data -o out.jsonl
	expect_status 1 "$TREE/obj/perf" jit export -i perf.data -o out.pb.gz 2>said
	expect_match said 'built without zlib'
}

without_libtraceevent() {
	build NO_LIBTRACEEVENT=1
	expect_match built 'CC .*/tracepoint-no-libtraceevent\.o'
	record_both_ways
	"$TREE/obj/perf" inject --jit -i packed.data -o out.data
}

# without_engine LIBRARY SETTING
without_engine() {
	builds_without "No $1, disables 'perf jit' and 'perf inject --jit'" "$2"
	expect_status 129 "$TREE/obj/perf" inject --jit -i perf.data -o out.data 2>said
	expect_match said "jit' is not available because .*$1"
	"$TREE/obj/perf" inject -i perf.data -o out.data
}

check "the series has a cover letter, and small patches with reasons, by the user" reads_like_a_series
check "checkpatch finds no error in the patches" passes_checkpatch
check "git am applies them to $VERSION, and perf builds along the way" builds_along_the_way
check "the patched tree installs a perf that passes perf test jitdump" installs_and_passes
check "it makes and installs man pages, for what it has and no more" installs_manual
check "it builds and runs with the stand-in for each optional library" with_every_stand_in
if [[ -n ${THOROUGH:-} ]]; then
	check "without libzstd, libiberty and json-c, only compressed recordings are refused" \
		without_optional_libraries NO_LIBZSTD=1 NO_DEMANGLE=1 NO_LIBJSONC=1
	check "so it is with NO_LIBZSTD=1 alone" without_optional_libraries NO_LIBZSTD=1
	check "with NO_ZLIB=1 only compressed exports are refused" without_zlib
	check "with NO_LIBTRACEEVENT=1 recordings are still read" without_libtraceevent
	check "with NO_LIBDW=1 the build goes on without JIT support" without_engine libdw NO_LIBDW=1
	check "and so it does with NO_LIBELF=1" without_engine libelf NO_LIBELF=1
fi
