#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# static-libmnl.sh: print the directory of libmnl.a.  Debian 12 does not ship
# one, so where the compiler finds none it is taken from Debian 13's package.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "$0")/debian-kernel.sh"

read -ra compiler <<<"${CC:-cc}"

fetch_libmnl()
{
	say "Fetching libmnl.a from Debian 13"
	fetch_lists trixie
	apt-get -qq -c apt.conf -o APT::Sandbox::User="$(id -un)" download libmnl-dev
	dpkg-deb -x libmnl-dev_*.deb package
	cp package/usr/lib/*/libmnl.a .
	rm -r lists cache package libmnl-dev_*.deb
}

found=$("${compiler[@]}" -print-file-name=libmnl.a)
if [ -e "$found" ]; then
	dirname "$found"
else
	dir=$cache/libmnl-$("${compiler[@]}" -dumpmachine)
	once "$dir" fetch_libmnl
	echo "$dir"
fi
