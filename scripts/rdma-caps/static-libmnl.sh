#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# static-libmnl.sh: print the directory of libmnl.a.  Debian 12 does not ship
# one, so where the compiler finds none it is taken from Debian 13's package.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra compiler <<<"${CC:-cc}"

fetch_libmnl()
{
	local mirror apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$PWD/apt"
			  -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=-
			  -o Dir::State::Lists="$PWD/apt/lists" -o Dir::State::status=/dev/null)

	say "Fetching libmnl.a from Debian 13"
	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ -n "$mirror" ] || die "install a static libmnl, or let apt know a Debian mirror"
	mkdir -p apt/lists/partial
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
		>apt/sources.list
	"${apt[@]}" --error-on=any update
	"${apt[@]}" download libmnl-dev
	dpkg-deb -x libmnl-dev_*.deb apt/package
	cp apt/package/usr/lib/*/libmnl.a .
	rm -r apt libmnl-dev_*.deb
}

found=$("${compiler[@]}" -print-file-name=libmnl.a)
if [ -e "$found" ]; then
	dirname "$found"
else
	dir=$cache/libmnl-$("${compiler[@]}" -dumpmachine)
	once "$dir" fetch_libmnl
	echo "$dir"
fi
