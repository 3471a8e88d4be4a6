#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# peer-suites.sh: other projects' tests and ULPs, on the converted RDMA CM.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "$0")/debian-kernel.sh"

fetch_rdma_core()
{
	say "Fetching the source of rdma-core $version"
	fetch_lists deb-src bookworm
	apt-get -qq -c apt.conf -o APT::Sandbox::User="$(id -un)" source --download-only "rdma-core=$version"
	tar -xf rdma-core_*.orig.tar.?z --no-same-owner --strip-components=1 --wildcards '*/tests'
}

# shellcheck disable=SC2016 # dpkg expands it
version=$(dpkg-query -W -f '${source:Version}' python3-pyverbs)
once "$cache/rdma-core-$version" fetch_rdma_core
"$top/scripts/build.sh" stock-6.12
mkdir -p "$top/build/stock-6.12/root/usr/local/bin"
cc -O2 -Wall -Wextra -Werror -o "$top/build/stock-6.12/root/usr/local/bin/rds-transfer" \
	"$top/kunit/guest/rds-transfer.c"
"$top/scripts/guest.sh" -n -t 3600 "$top/kunit/guest/peers.sh" "$cache/rdma-core-$version"
