#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# install-deps.sh LIST...: install what is missing of scripts/packages/LIST.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

command -v apt-get >/dev/null || die "apt-get not found: this needs Debian 12"

wanted=$(cd "$top/scripts/packages" && sed -e 's/#.*//' -e '/^$/d' "$@" | sort -u)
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
[ ${#missing[@]} != 0 ] || exit 0

say "Installing${as_root:+ with sudo}: ${missing[*]}"
log=$(mktemp)
trap 'rm -f "$log"' EXIT
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get -q -y --no-install-recommends install "${missing[@]}" >"$log" 2>&1 ||
	die "apt-get failed: $(tail "$log")"
