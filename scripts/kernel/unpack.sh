#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# unpack.sh VERSION FOLDER: unpack what we need of Debian's linux-source-VERSION.
set -eu

version=$1 folder=$2
tarball=/usr/src/linux-source-$version.tar.xz

if [[ ! -f $tarball ]]; then
	echo "$tarball is missing: run \`make deps\`, or name a kernel tree with KERNEL=PATH" >&2
	exit 1
fi
mkdir -p "$(dirname "$folder")"
scratch=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

tar -C "$scratch" --strip-components=1 --no-same-owner -I 'xz -T0' -xf "$tarball" \
	--wildcards --no-wildcards-match-slash --exclude='*/tools/testing' \
	'*/Makefile' '*/tools' '*/scripts' '*/kernel/bpf' '*/arch/arm64/tools' \
	'*/arch/*/include/uapi'
touch "$scratch/Makefile"
chmod a+rx "$scratch"
rm -rf "$folder"
mv "$scratch" "$folder"
