#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian serves no kernel between 5.10, which is too old, and 6.1.  So 5.10's
# headers stand in for RHEL 9's and Ubuntu 22.04's: once given the
# few names that 5.14 has added, they need the same shims.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "$0")/../../../scripts/debian-kernel.sh"

unpack_headers()
{
	local headers options=(-c "$cache/bullseye/apt.conf" -o APT::Sandbox::User="$(id -un)") deb

	once "$cache/bullseye" fetch_lists bullseye
	headers=$(apt-cache "${options[@]}" show linux-headers-amd64 | grep -oPm1 '^Depends: \K\S+')
	apt-get -qq "${options[@]}" download "$headers" "${headers%-amd64}-common" linux-kbuild-5.10
	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
	sed -i "s|/usr/src/|$PWD/usr/src/|" "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" build
}

compile()
{
	make -sk -C "$cache/headers-5.10/build" M="$work" -j "$(nproc)" CC=gcc RDMA_STACK=kernel "$@" 2>&1
}

once "$cache/headers-5.10" unpack_headers
work=$top/build/headers-5.10
link_sources "$work"

! output=$(compile modules) || die "Linux 5.10 was accepted"
[[ $(grep -v '^make' <<<"$output") =~ ^[^$'\n']*'Linux 5.10.'[^\ ]*' is too old: rdma-caps needs 5.14 or later.  Stop.'$ ]] ||
	die "wanted one clear message, got: $output"

cat >"$work/linux-5.14.h" <<-'END'
	#define RDMA_DRIVER_IRDMA		RDMA_DRIVER_I40IW
	#define IB_QP_ATTR_STANDARD_BITS	GENMASK(20, 0)
	#define alloc_hw_port_stats		alloc_hw_stats
	#define ib_create_named_qp(pd, attr, caller)	ib_create_qp(pd, attr)
	#define ib_port_immutable_read(device, port)	(&(device)->port_data[port].immutable)
END
# Its port numbers have 8 bits, so a provider's operations have other types.
flags="-g0 -include $work/linux-5.14.h -Wno-error=incompatible-pointer-types"
objects=(drivers/infiniband/{caps/{client,facts,record,rules/derive,route/port,verbs/{probe,qp},netlink/gen},sw/sim/{counters,cq,qp}}.o)
(cd "$work" && rm -f "${objects[@]}")
output=$(compile compat-oldest=5.10 KCFLAGS="$flags" "${objects[@]}") || die "$output"
! grep 'warning:' <<<"$output" | grep -vwE 'u8|minmax' || die "a shim has the wrong type"
