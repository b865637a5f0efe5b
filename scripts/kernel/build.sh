#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# build.sh [--if-changed] FOLDER [ARGUMENT...]: run perf's make on the tree FOLDER/src, writing to
# FOLDER/obj. With ccache, trees in different folders share what they compile.
set -eu

if_changed=false
if [[ $1 == --if-changed ]]; then
	if_changed=true
	shift
fi
folder=$(realpath "$1")
shift

# perf's build remembers the features that it found, so other settings need a fresh start.
settings=$(cat "$folder/src/PERF-VERSION-FILE" 2>/dev/null || true
	printf '%s\n' "$@" | grep '=' | grep -vE '^(V|DESTDIR|prefix)=' || true)
if [[ ! -f $folder/obj/settings || $(<"$folder/obj/settings") != "$settings" ]]; then
	rm -rf "$folder/obj"
	mkdir "$folder/obj"
	echo "$settings" >"$folder/obj/settings"
fi

# What the last run was given, if it succeeded.
given=$({ printf '%s\n' "$@" && find "$folder/src" ! -type d -printf '%P %s %T@\n' | sort; } | cksum)
if $if_changed && [[ -f $folder/obj/perf && $(cat "$folder/obj/given" 2>/dev/null) == "$given" ]]; then
	exit 0
fi
rm -f "$folder/obj/given"

if command -v ccache >/dev/null; then
	mkdir -p "$folder/bin"
	for compiler in gcc g++; do
		ln -sf "$(dirname "$(realpath "$0")")/cached-cc.sh" "$folder/bin/$compiler"
	done
	# In its depend mode ccache runs no preprocessor of its own, which would slow a first build.
	export PATH=$folder/bin:$PATH CCACHE_BASEDIR=$folder CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
fi
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES
make --no-print-directory -j"$(nproc)" -C "$folder/src/tools/perf" -f Makefile.perf \
	O="$folder/obj" "$@"
echo "$given" >"$folder/obj/given"
