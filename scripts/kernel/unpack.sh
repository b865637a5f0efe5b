#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# unpack.sh VERSION FOLDER [RELEASE]: unpack what we need of Debian's linux-source-VERSION. Unless
# that is installed, it is fetched from the backports of RELEASE.
set -eu

version=$1 folder=$2 release=${3:-}
tarball=/usr/src/linux-source-$version.tar.xz

mkdir -p "$(dirname "$folder")"
scratch=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$scratch" "$scratch.package"' EXIT

if [[ ! -f $tarball && -n $release ]]; then
	"$(dirname "$0")/../unpack-debs.sh" -b "$release" "$scratch.package" "linux-source-$version"
	tarball=$scratch.package$tarball
elif [[ ! -f $tarball ]]; then
	echo "$tarball is missing: run \`make deps\`, or name a kernel tree with KERNEL=PATH" >&2
	exit 1
fi

tar -C "$scratch" --strip-components=1 --no-same-owner -I 'xz -T0' -xf "$tarball" \
	--wildcards --no-wildcards-match-slash --exclude='*/tools/testing' \
	'*/Makefile' '*/tools' '*/scripts' '*/kernel/bpf' '*/arch/arm64/tools' \
	'*/arch/*/include/uapi' '*/include/uapi/asm-generic' '*/COPYING' '*/LICENSES'
touch "$scratch/Makefile"
chmod a+rx "$scratch"
rm -rf "$folder"
mv "$scratch" "$folder"
