#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Stands first on PATH as gcc or g++, and compiles through ccache. perf's build names the object
# in a -Wp option, which ccache would hash, so that no two trees shared anything.
no_debug=
case "$1 $2" in
"-Wp,-MD,"*" -Wp,-MT,"*)
	depfile=${1#-Wp,-MD,} target=${2#-Wp,-MT,}
	shift 2
	set -- -MD -MF "$depfile" -MT "$target" "$@"
	;;
esac
# QUICK=1 undoes perf's -g with -gtoggle, which ccache refuses. A last -g0 does the same.
for word; do
	shift
	if [ "$word" = -gtoggle ]; then no_debug=-g0; else set -- "$@" "$word"; fi
done
PATH=${PATH#*"${0%/*}":} exec ccache "${0##*/}" "$@" ${no_debug:+"$no_debug"}
