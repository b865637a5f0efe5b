# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Sourced by .ci/run: runtimes newer than Debian's, from conda-forge where micromamba is installed.
# Without them, the tests that want them skip.

RUNTIMES=${RUNTIMES:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-jit/runtimes}

# runtime NAME PACKAGE...: succeeds if $RUNTIMES/NAME is ready.
runtime() {
	local folder=$RUNTIMES/$1
	shift
	[[ -f $folder/ready ]] && return
	command -v micromamba >/dev/null || return
	rm -rf "$folder"
	timeout 600 micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" &&
		touch "$folder/ready" && return
	echo "Could not install $*; its tests will skip." >&2
	return 1
}

if runtime jdk25 openjdk=25; then
	export JIT_TEST_JDKS=${JIT_TEST_JDKS:+$JIT_TEST_JDKS:}$RUNTIMES/jdk25/lib/jvm
fi
if runtime python314 python=3.14; then
	export JIT_TEST_PYTHON=${JIT_TEST_PYTHON:-$RUNTIMES/python314/bin/python3}
fi
if runtime samply samply; then
	PATH+=:$RUNTIMES/samply/bin
fi
if runtime julia julia; then
	PATH+=:$RUNTIMES/julia/bin
fi
if runtime dotnet dotnet-sdk; then
	PATH+=:$RUNTIMES/dotnet/lib/dotnet
fi
