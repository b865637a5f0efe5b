#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# build.sh FOLDER [ARGUMENT...]: run perf's make on the tree FOLDER/src, writing to FOLDER/obj.
# With ccache, trees in different folders share what they compile.
set -eu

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

if command -v ccache >/dev/null; then
	mkdir -p "$folder/bin"
	for compiler in gcc g++; do
		ln -sf "$(dirname "$(realpath "$0")")/cached-cc.sh" "$folder/bin/$compiler"
	done
	export PATH=$folder/bin:$PATH CCACHE_BASEDIR=$folder CCACHE_NOHASHDIR=1
fi
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES
exec make --no-print-directory -j"$(nproc)" -C "$folder/src/tools/perf" -f Makefile.perf \
	O="$folder/obj" "$@"
