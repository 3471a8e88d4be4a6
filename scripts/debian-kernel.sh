# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's kernel packages, downloaded and unpacked but never installed.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# fetch_lists SUITE [deb-src]: apt state of our own, here, for "apt-get -c apt.conf".
fetch_lists()
{
	local mirror

	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ -n "$mirror" ] || die "apt knows no Debian mirror"
	mkdir -p lists/partial sources.list.d cache
	echo "${2-deb} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
		"$mirror $1 main" >sources.list
	cat >apt.conf <<-END
		Dir::Etc::SourceList "$PWD/sources.list";
		Dir::Etc::SourceParts "$PWD/sources.list.d";
		Dir::State::Lists "$PWD/lists";
		Dir::State::status "/dev/null";
		Dir::Cache "$PWD/cache";
	END
	apt-get -qq -c apt.conf -o APT::Sandbox::User="$(id -un)" --error-on=any update
}

# series_apt SERIES TOOL ARG...: run an apt tool on the suite that has SERIES.
series_apt()
{
	local series=$1 tool=$2 options=(-o APT::Sandbox::User="$(id -un)")

	shift 2
	if dpkg --compare-versions "$series" gt 6.12; then
		once "$cache/backports" fetch_lists trixie-backports
		options+=(-c "$cache/backports/apt.conf")
	fi
	"$tool" "${options[@]}" "$@"
}

# package_field SERIES PACKAGE FIELD
package_field()
{
	series_apt "$1" apt-cache show --no-all-versions "$2" | sed -n "s/^$3: //p" |
		grep . || die "apt does not offer $2: is this Debian 12 with its security suite?"
}

# unpack_packages SERIES PACKAGE[=VERSION]...: into the current directory.
unpack_packages()
{
	local series=$1 deb

	shift
	series_apt "$series" apt-get -qq download "$@" || die "cannot download $*"
	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}

unpack_source()
{
	say "Unpacking linux-source-$1 $2"
	if [ -n "$3" ]; then
		dpkg-deb -x "$3" .
	else
		unpack_packages "$1" "linux-source-$1=$2"
	fi
	mv usr package
	xz -T0 -dc "package/src/linux-source-$1.tar.xz" | tar -x --no-same-owner --strip-components=1
	rm -r package
}

# kernel_source SERIES VERSION [FILE.deb]: print where that package's source tree is.
kernel_source()
{
	once "$cache/source-$2" unpack_source "$1" "$2" "${3-}"
	echo "$cache/source-$2"
}
