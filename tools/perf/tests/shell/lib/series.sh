# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# For tests of the patch series. Source it after harness.sh.

export GIT_AUTHOR_NAME='perf-jit tests' GIT_AUTHOR_EMAIL=tests@example.org
export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL

# make_series VERSION: a git checkout of that kernel in ./linux, and its series in ./patches.
make_series() {
	need git
	cp -r "$BUILD/linux/$1/." linux
	git -C linux init -q
	git -C linux config gc.auto 0
	git -C linux config core.compression 0
	git -C linux add --all --force
	git -C linux commit -qm Linux
	make -s -C "$ROOT" patches KERNEL="$PWD/linux" PATCHES="$PWD/patches" >/dev/null
}
