#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# unpack-debs.sh [-a ARCHITECTURE] [-b RELEASE] [-d] FOLDER PACKAGE...: make FOLDER anew of the
# files of Debian packages. apt is given package lists of its own, so this needs no root, installs
# nothing and leaves the machine's lists alone.
#
#   -a   the packages are for another processor
#   -b   they come from RELEASE and its backports, on the mirror that this machine uses
#   -d   with everything that they depend on
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/root"
touch "$work/status"
apt=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3
	-o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status"
	-o "Dir::Cache=$work/cache" -o Debug::NoLocking=true)
fetch=(download)

use_backports() {
	local mirror
	# shellcheck disable=SC2016 # this is apt's variable
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
	if [[ -z $mirror ]]; then
		echo "apt knows no mirror of Debian; on Debian, run \`apt-get update\` first" >&2
		exit 1
	fi
	printf 'deb %s %s main\n' "$mirror" "$1" "$mirror" "$1-backports" >"$work/sources.list"
	apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o "APT::Default-Release=$1-backports")
}

while getopts a:b:d option; do
	case $option in
	a) apt+=(-o "APT::Architecture=$OPTARG" -o "APT::Architectures::=$OPTARG") ;;
	b) use_backports "$OPTARG" ;;
	d) fetch=(install --download-only --no-install-recommends --yes) ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))
root=$(realpath -m "${1:?name a folder and packages}")

cd "$work/cache/archives"
"${apt[@]}" --error-on=any update
"${apt[@]}" "${fetch[@]}" "${@:2}"
for package in *.deb; do
	dpkg-deb --extract "$package" "$work/root"
done
# Links that name absolute paths would lead out of the folder.
cd "$work"
find root -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
	ln -sfnr "root$(readlink "$link")" "$link"
done
mkdir -p "$(dirname "$root")"
rm -rf "$root"
mv root "$root"
