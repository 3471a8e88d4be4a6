#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# build-converted.sh KDIR DIR [SOURCE.deb]: build rdma_cm.ko and ib_ipoib.ko for
# exactly that kernel, into DIR.  See convert.sh for SOURCE.deb.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ $# -ge 2 ] || die "usage: ${0##*/} KDIR DIR [SOURCE.deb]"
stack=$("$top/compat/find-stack.sh" "$(kernel_release "$1")" "$1") || die "$stack"
[ -z "$stack" ] ||
	die "the converted modules are made from the kernel's own, and do not fit the RDMA stack in ${stack% *}"
converted=$("$top/scripts/convert.sh" "$1" "${3-}")
work=$top/build/converted/$(kernel_release "$1")

link_sources "$work"
link_converted "$work" "$converted"
make -s -C "$1" M="$work" -j "$(nproc)" CONFIG_RDMA_SIM=n RDMA_CAPS_CONVERTED=m modules
check_exports "$1" "$work"
install -D -m 644 -t "$2" "$work"/converted/{rdma_cm,ipoib/ib_ipoib}.ko
