#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make install, make uninstall and make deb, from a clone that is gone when the result is used.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"

PREFIX_DIR=$SCRATCH/prefix
chmod 755 "$SCRATCH"

build_clone() {
	need git dpkg-shlibdeps asciidoctor
	need_java
	git -C "$ROOT" rev-parse HEAD || skip "this is not a git checkout"
	unset BUILD SANITIZE MAKEFLAGS
	# What is installed where does not depend on optimising, which takes most of a build.
	export CFLAGS=-O0
	git clone -q "file://$ROOT" clone
	make -C clone -j"$(nproc)" deb
	cp clone/build/perf-jit_*.deb "$SCRATCH/perf-jit.deb"
	make -C clone install prefix="$PREFIX_DIR"

	make -C clone install DESTDIR="$PWD/a stage" prefix=/opt/x
	find 'a stage' ! -type d >files
	for file in bin/perf-jit lib/perf-jit/libperf-jvmti.so lib/libjitdump.so.1 lib/libopagent.so \
		include/jitdump.h lib/pkgconfig/libjitdump.pc share/man/man1/perf-jit-record.1 \
		share/bash-completion/completions/perf-jit; do
		expect_match files "^a stage/opt/x/$file$"
	done
	make -C clone uninstall DESTDIR="$PWD/a stage" prefix=/opt/x
	expect_equal "left by uninstall" "$(find 'a stage' ! -type d)" ""
	rm -rf clone
}

need_built() {
	[[ -f $SCRATCH/perf-jit.deb ]] || skip "the clone was not built"
}

# gives_names PREFIX [COMMAND THAT CHANGES USER]
gives_names() {
	need_java
	PATH=$1/bin:$PATH "${@:2}" "$PERF" jit record -e cpu-clock -- "${SPIN_JAVA[@]}"
	expect_stacks '^;[^;]*Spin\.leaf' -f
	expect_folder perf.data perf.data.jit
}

installed() {
	need_built
	gives_names "$PREFIX_DIR"
}

library_and_manual() {
	need_built
	need pkg-config man
	echo '#include <jitdump.h>
		int main(void) { return !jitdump_open; }' >use.c
	read -ra flags < <(PKG_CONFIG_PATH=$PREFIX_DIR/lib/pkgconfig pkg-config --cflags --libs libjitdump)
	cc -w use.c "${flags[@]}"
	MANPATH=$PREFIX_DIR/share/man man perf-jit-record >page
	expect_match page '--jit-runtimes'
	expect_no_match page 'linkperf'
}

packaged() {
	need_built
	dpkg-deb --field "$SCRATCH/perf-jit.deb" Depends >"$HOME/depends"
	expect_match "$HOME/depends" 'libelf1.*libzstd1'
	dpkg-deb --extract "$SCRATCH/perf-jit.deb" "$SCRATCH/root"
	gives_names "$SCRATCH/root/usr"
}

packaged_without_root() {
	local as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	[[ -d $SCRATCH/root ]] || skip "the package was not unpacked"
	((EUID == 0)) || skip "the other cases ran without root"
	need setpriv
	chmod 755 ..
	chown 65534 . "$HOME"
	"${as_nobody[@]}" "$PERF" record -q -e cpu-clock -o "$HOME/user.data" true ||
		skip "only root may record here"
	gives_names "$SCRATCH/root/usr" "${as_nobody[@]}"
}

check "a clone builds, installs and uninstalls" build_clone
check "the installed command finds its agent" installed
check "the installed library and man pages work" library_and_manual
check "so does the package's command" packaged
check "also for a user who is not root" packaged_without_root
