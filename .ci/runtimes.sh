# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Sourced by .ci/run: runtimes newer than Debian's, which micromamba installs from conda-forge.

RUNTIMES=${RUNTIMES:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-jit/runtimes}

# runtime NAME PACKAGE...: installs the packages in $RUNTIMES/NAME, unless that is done.
runtime() {
	local folder=$RUNTIMES/$1
	shift
	[[ -f $folder/ready && $(<"$folder/ready") == "$*" ]] && return
	rm -rf "$folder"
	timeout 600 micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" &&
		echo "$*" >"$folder/ready" && return
	echo "not ok - micromamba could not install $*"
	return 1
}

# npm_tools NAME PACKAGE...: the same for packages from npm. They run no scripts of their own.
npm_tools() {
	local folder=$RUNTIMES/$1
	shift
	[[ -f $folder/ready ]] && return
	rm -rf "$folder"
	timeout 600 npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" "$@" &&
		touch "$folder/ready" && return
	echo "not ok - npm could not install $*"
	return 1
}

install_runtimes() {
	local status=0
	runtime jdk25 openjdk=25 || status=1
	runtime python311 python=3.11 numpy || status=1
	runtime python312 python=3.12 || status=1
	runtime python313 python=3.13 || status=1
	runtime python314 python=3.14 numpy pygments || status=1
	runtime python314t python-freethreading=3.14 || status=1
	runtime samply samply || status=1
	runtime julia julia || status=1
	runtime dotnet dotnet-sdk || status=1
	runtime deno deno || status=1
	runtime bun bun || status=1
	runtime ruby ruby=4 || status=1
	runtime kotlin kotlin || status=1
	runtime node nodejs || status=1
	npm_tools javascript esbuild@0.28.2 jest@30.5.2 terser@5.51.4 tsx@4.23.16 typescript@5.9.3 \
		webpack@5.114.4 || status=1
	npm_tools viewers @firefox-devtools/profiler-cli@0.10.0 speedscope@1.25.0 || status=1
	return $status
}

export JIT_TEST_JDKS=${JIT_TEST_JDKS:+$JIT_TEST_JDKS:}$RUNTIMES/jdk25/lib/jvm
export JIT_TEST_NODE=${JIT_TEST_NODE:-$RUNTIMES/node/bin/node}
export JIT_TEST_NODE_MODULES=${JIT_TEST_NODE_MODULES:-$RUNTIMES/javascript/node_modules}
export JIT_TEST_VIEWERS=${JIT_TEST_VIEWERS:-$RUNTIMES/viewers/node_modules}
export JIT_TEST_PYTHON=${JIT_TEST_PYTHON:-$RUNTIMES/python314/bin/python3}
export JIT_TEST_PYTHONS=${JIT_TEST_PYTHONS:-$RUNTIMES}
export JIT_TEST_RUBY=${JIT_TEST_RUBY:-$RUNTIMES/ruby/bin/ruby}
PATH+=:$RUNTIMES/deno/bin:$RUNTIMES/bun/bin:$RUNTIMES/kotlin/libexec/kotlin/bin
PATH+=:$RUNTIMES/samply/bin:$RUNTIMES/julia/bin:$RUNTIMES/dotnet/lib/dotnet
