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

serve()
{
	mkdir -p /run/{export,mount} /var/lib/nfs/v4recovery
	touch /var/lib/nfs/etab
	mount -t tmpfs export /run/export
	mount -t nfsd nfsd /proc/fs/nfsd
	head -c 1M /dev/urandom >/run/export/file
	put /proc/fs/nfsd/nfsv4gracetime 10
	exportfs -i -o ro,fsid=0,insecure,no_root_squash,no_subtree_check 192.0.2.2:/run/export
	rpc.mountd -N 3
	rpc.nfsd -N 3 --rdma=20049 1
}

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
modprobe -a nfsd rpcrdma
ip link set lo up
serve
# The first mount loads modules and programs, so it is of a server that needs no fallback.
new_pair roce roce far
mount_export
umount /run/mount
check_mount roce-v1 roce-v2
check_mount roce-v2 roce-v1
