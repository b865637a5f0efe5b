#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# deb.sh TREE VERSION OUT: make OUT/perf-jit_VERSION_ARCH.deb of what `make install` has put in
# TREE/debian/perf-jit. dpkg's tools expect that layout.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
version=$2 out=$3 root=debian/perf-jit
maintainer=${DEBEMAIL:+${DEBFULLNAME:-$DEBEMAIL} <$DEBEMAIL>}
cd "$1"

mapfile -t binaries < <(find "$root/usr/bin" "$root/usr/lib" -type f \
	\( -name perf-jit -o -name '*.so' -o -name '*.so.*' \))
strip --strip-unneeded "${binaries[@]}"
find "$root/usr/lib" -name '*.a' -exec strip --strip-debug {} +
find "$root/usr/share" -path '*/man/*' -type f -exec gzip -9n {} +
install -m 644 "$here/copyright" "$root/usr/share/doc/perf-jit/"

# Completion is loaded on demand by a command's name, which would never cover `perf jit`.
mkdir -p "$root/DEBIAN" "$root/etc/bash_completion.d"
ln -s /usr/share/bash-completion/completions/perf-jit "$root/etc/bash_completion.d/perf-jit"

cp "$here/control" debian/control
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
printf '%s\n' "libjitdump 1 perf-jit (>= $version)" "libopagent 1 perf-jit (>= $version)" \
	>"$root/DEBIAN/shlibs"
echo "perf-jit ($version) unstable; urgency=medium

  * perf-jit $version.

 -- ${maintainer:=perf-jit <root@localhost>}  $(date -R)" >debian/changelog
dpkg-shlibdeps "${binaries[@]}"
dpkg-gencontrol -P"$root" -DMaintainer="$maintainer"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
find "$root" -type d -exec chmod 755 {} +

package=$out/perf-jit_${version}_$(dpkg-architecture -qDEB_HOST_ARCH).deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
printf '  %-8s %s\n' DEB "$package"
