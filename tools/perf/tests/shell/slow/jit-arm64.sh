#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The standalone parts cross-compile for arm64, and their C suites pass under qemu-user.

# shellcheck source=tools/perf/tests/shell/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

TRIPLET=aarch64-linux-gnu
CROSS=$BUILD/arm64
SYSROOT=$CROSS/sysroot
LIBRARIES=$SYSROOT/usr/lib/$TRIPLET:$SYSROOT/lib/$TRIPLET
PACKAGES=(libdw-dev libdw1 libelf-dev libelf1 libzstd-dev libzstd1 zlib1g-dev zlib1g liblzma5
	libbz2-1.0 libiberty-dev libinih-dev libinih1 libjson-c-dev libjson-c5 libtraceevent-dev
	libtraceevent1)

cross_make() {
	need "$TRIPLET-gcc" apt-get
	[[ -d $SYSROOT ]] || "$ROOT/scripts/unpack-debs.sh" -a arm64 "$SYSROOT" "${PACKAGES[@]}"
	env -u MAKEFLAGS -u SANITIZE make -C "$ROOT" -j"$(nproc)" BUILD="$CROSS" WERROR=1 \
		CC="$TRIPLET-gcc" AR="$TRIPLET-ar" CFLAGS=-O1 CPPFLAGS="-isystem $SYSROOT/usr/include" \
		LDFLAGS="-L$SYSROOT/usr/lib/$TRIPLET -Wl,-rpath-link,$LIBRARIES" "$@"
}

emulate() {
	qemu-aarch64 -L "/usr/$TRIPLET" -E "LD_LIBRARY_PATH=$LIBRARIES" "$@"
}

products_build() {
	local product found=0

	cross_make all
	for product in "$CROSS"/perf-jit "$CROSS"/*.so; do
		readelf -h "$product" >header
		expect_match header 'Machine: +AArch64'
		found=$((found + 1))
	done
	expect_at_least "products" "$found" 3
}

suites_pass() {
	need qemu-aarch64
	cross_make "$CROSS/jit-tests"
	emulate "$CROSS/jit-tests" >results || fail "$(grep -v '^ok' results)"
	expect_match results '^ok - .*unwinds .* to its known callers$'
	# One test reads the machine's own C library.
	expect_equal "tests run" "$(grep -c '^ok' results)" \
		"$("$BUILD/jit-tests" | grep -v "objdump's sizes" | grep -c '^ok')"
}

check "the standalone parts cross-compile for arm64" products_build
check "the C suites pass on arm64, under qemu-user" suites_pass
