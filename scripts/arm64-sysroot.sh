#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpacks Debian's arm64 builds of the engine's libraries into DIR, for cross-compiling.
# It keeps its own package lists, so it needs no root and leaves the machine's alone.
set -euo pipefail

root=$(realpath -m "${1:?usage: $0 DIR}")
packages=(libdw-dev libdw1 libelf-dev libelf1 libzstd-dev libzstd1 zlib1g-dev zlib1g
	liblzma5 libbz2-1.0)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache" "$work/root" "$(dirname "$root")"
touch "$work/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64
	-o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none
	-o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status"
	-o "Dir::Cache=$work/cache")

cd "$work"
"${apt[@]}" update
"${apt[@]}" download "${packages[@]}"
for package in *.deb; do
	dpkg-deb --extract "$package" root
done
# The links for the linker name absolute paths.
find root -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
	ln -sfr "root$(readlink "$link")" "$link"
done
rm -rf "$root"
mv root "$root"
