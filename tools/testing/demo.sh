#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make demo" shows.  Any step that fails ends it with an error.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

heading()
{
	printf '\n=== %s\n' "$*"
}

show()
{
	printf '\n$ %s\n' "$*"
	"$@"
}

heading "Debian's stock kernel $(uname -r), with one real device (rxe0) and five simulated"
add_netdev eth0 198.51.100.1/24
add_soft_device rxe rxe0 eth0
modprobe rdma_sim pair=ib
sim_add opa0 opa
sim_add opa2 opa-v2
sim_add roce0 roce
show rdma-caps show

heading "The kernel's IPoIB, converted, starts where its needs are met and says why not"
put /sys/kernel/tracing/events/rdma_caps/enable 1
show modprobe ib_ipoib
for device in sim0 sim1 opa0; do
	netdev=$(sim_ipoib $device)
	echo "ipoib runs on $device/1 as $netdev"
done
grep -o 'ipoib refuses .*' /sys/kernel/tracing/trace

heading "IPoIB over the simulated InfiniBand link, once opensm has configured it"
sim_opensm sim0 sim1
sim_ipoib_pair far
show rdma-caps check ipoib
show ping -c 3 -i 0.2 192.0.2.2

heading "The kernel's RDMA CM, converted, under stock programs and modules on rxe"
show rdma-caps route 198.51.100.1
rping_works 198.51.100.1 2>/dev/null
is_converted rdma_cm
echo
echo "rping: three round trips, data verified"
nvme_round_trip 198.51.100.1
echo "NVMe-oF: wrote 1 MiB and read the same back"

heading "A simulated port that prefers RoCE v2, and an NVMe-oF target that has only v1"
ip link add eth1 up type veth peer name eth2
sim_set roce0 netdev eth1
sim_add old0 roce-v1,netdev=eth2,cable=roce0
sysctl -q net.ipv4.conf.all.accept_local=1
ip -batch - <<-END
	address add 203.0.113.1/24 dev eth1
	address add 203.0.113.2/24 dev eth2
	link set eth2 up
END
wait_for sim_has_gid old0 203.0.113.2
wait_for ping -c 1 -I eth1 203.0.113.2
show rdma-caps probe 203.0.113.2 from 203.0.113.1 && exit 1
show rdma-caps set roce0/1 fallback on
nvme_round_trip 203.0.113.2 203.0.113.1
echo
dmesg | grep -o 'roce0: .* falls back.*'
echo "NVMe-oF: wrote 1 MiB and read the same back"
