#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Runs the perf that is unpacked in root/ beside this file. It is built for a newer C library than
# the machine's, so it starts through the loader that came with it.
# perf puts the folder of its argv[0] on PATH, and the programs in root/ would not start that way.
root=$(dirname "$(realpath "$0")")/root
loader=$(find "$root/usr/lib" -mindepth 2 -maxdepth 2 -name 'ld-linux*.so.?' -print -quit)
exec "$loader" --argv0 "$0" --library-path "${loader%/*}" "$root/usr/bin/perf" "$@"
