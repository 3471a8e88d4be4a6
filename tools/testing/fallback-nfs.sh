#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With the fallback on, stock NFS/RDMA mounts a server that has only the other RoCE version.
# Run it with "guest.sh -i", so that the times do not depend on the host's load.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/probe.sh
. "$TOP/kunit/guest/probe.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

mount_export()
{
	nsenter --net=/run/netns/far \
		mount -t nfs4 -o ro,vers=4.2,proto=rdma,port=20049,retry=0 192.0.2.1:/ /run/mount
}

# check_mount SERVER DEFAULT: the client is sim1, in the far namespace.
check_mount()
{
	local took

	new_pair "$1" roce far
	put "$(caps_file sim1 1 default_protocol)" "$2"
	dmesg -C
	check "a default of $2 mounts a $1 server" awake timed mount_export
	check "in $took ms, which is within 3 s" test "$took" -le 3000
	check "and reads from it" cmp /run/mount/file /run/export/file
	check_match "the log says why" "falls back for 192.0.2.1: the peer answers only on $1" "$(dmesg)"
	umount /run/mount
}

modprobe rdma_caps fallback=on
ulp_load stock nfs
ip link set lo up
nfs_serve
head -c 1M /dev/urandom >/run/export/file
# The first mount loads modules and programs, so it is of a server that needs no fallback.
new_pair roce roce far
mount_export
umount /run/mount
check_mount roce-v1 roce-v2
check_mount roce-v2 roce-v1
