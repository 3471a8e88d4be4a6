#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# install-deps.sh LIST...: install what is missing of scripts/packages/LIST.
#
# A package marked "guest-only" would start a service on the host, such as a
# second subnet manager on a real fabric.  It is unpacked for guests instead.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

command -v apt-get >/dev/null || die "apt-get not found: this needs Debian 12"

unpack_for_guests()
{
	say "Unpacking for guests only: $1"
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1"
	# As on the host, /sbin and the like are links into /usr.
	mkdir -p usr/{bin,sbin,lib}
	ln -s usr/{bin,sbin,lib} .
	dpkg-deb --fsys-tarfile ./*.deb | tar -x --no-same-owner --keep-directory-symlink
	rm ./*.deb
}

listed=$(cd "$top/scripts/packages" && sed -e 's/#.*//' -e '/^$/d' "$@" | sort -u)
wanted=$(sed '/^guest-only /d' <<<"$listed")
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' |
	sed -n 's/^installed //p' | sort -u)
mapfile -t missing < <(comm -23 <(echo "$wanted") <(echo "$installed"))

as_root=()
[ "$EUID" = 0 ] || as_root=(sudo)

# Kernels come through apt too, so its lists are needed even if nothing else is.
if [ ${#missing[@]} != 0 ] || [ -z "$(apt-cache pkgnames linux-source-6)" ]; then
	say "Updating apt's package lists${as_root:+ with sudo}"
	"${as_root[@]}" apt-get -qq update
fi

if [ ${#missing[@]} != 0 ]; then
	say "Installing${as_root:+ with sudo}: ${missing[*]}"
	log=$("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -q -y --no-install-recommends install "${missing[@]}" 2>&1) ||
		die "apt-get failed: $(tail <<<"$log")"
fi

while read -r package; do
	once "$cache/guest-only/$package" unpack_for_guests "$package"
done < <(sed -n 's/^guest-only //p' <<<"$listed")
