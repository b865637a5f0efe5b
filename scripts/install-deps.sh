#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install-deps.sh KIND...: install the missing Debian packages of scripts/deps/KIND.txt.
# Nothing that is there already is upgraded or replaced.
set -euo pipefail

lists=$(dirname "$0")/deps
wanted=$(for kind; do cat "$lists/$kind.txt"; done | sed 's/#.*//' | xargs -n 1 | sort -u)

if ! command -v apt-get >/dev/null; then
	echo "This is not Debian. Install what corresponds to: ${wanted//$'\n'/ }" >&2
	exit 1
fi

# shellcheck disable=SC2016 # these are dpkg's variables
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${binary:Package} ${Provides}\n' |
	sed -n 's/^installed //p' | tr -s ' ,' '\n')

# People often have these from somewhere other than Debian.
found_elsewhere() {
	case $1 in
	nodejs) command -v node ;;
	linux-perf) perf version ;;
	default-jdk*) command -v javac ;;
	*) false ;;
	esac >/dev/null 2>&1
}

missing=()
for package in $wanted; do
	grep -qxF -- "$package" <<<"$installed" || found_elsewhere "$package" ||
		missing+=("$package")
done
if ((${#missing[@]} == 0)); then
	echo "All packages are installed."
	exit 0
fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update || echo "Going on with the package lists as they are." >&2

offered=$(LC_ALL=C apt-cache policy "${missing[@]}" |
	awk '/^[^ ]/ { name = $0 } /^  Candidate: [0-9]/ { print name }')
available=()
for package in "${missing[@]}"; do
	if grep -qxF -- "$package:" <<<"$offered"; then
		available+=("$package")
	else
		echo "This system offers no $package; what needs it will say so." >&2
	fi
done
"${apt[@]}" install -y --no-install-recommends --no-upgrade --no-remove "${available[@]}"
