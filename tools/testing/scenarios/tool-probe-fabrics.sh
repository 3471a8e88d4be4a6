#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# "rdma-caps probe" on InfiniBand across a switch, on iWARP, and beside the converted RDMA CM.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/cm.sh
. "$TOP/kunit/guest/cm.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"
# shellcheck source=kunit/guest/probe.sh
. "$TOP/kunit/guest/probe.sh"

check_infiniband()
{
	local service

	modprobe rdma_sim hosts=3
	modprobe -a ib_ipoib ib_umad
	sim_address ib0 1
	finds "no subnet manager" 1 no-subnet-manager 'start one' 192.0.2.2

	printf '%s\n' 'Default=0x7fff,ipoib:ALL=full;' 'blue=0x0005,ipoib:ALL=full;' >/run/partitions
	sim_opensm sim2 sim0 -P /run/partitions
	wait_for sim_is ACTIVE sim1
	sim_address ib1 2 far
	wait_for ping -c 1 -W 1 192.0.2.2
	listen_in far
	finds "all is well" 0 ok '"protocol":"ib","answers":\["ib"\],"mtu":[0-9]+,"listener":true' \
		"192.0.2.2:$service"
	finds "nothing listens" 1 no-listener '"listener":false' '[2001:db8::2]:4420'
	check_listener_is_fresh

	ip -batch - <<-END
		link add blue link ib0 up type ipoib pkey 0x8005
		address add 10.5.0.1/24 dev blue
		link add red link ib0 up type ipoib pkey 0x8006
		address add 10.6.0.1/24 dev red
		neighbour add 192.0.2.7 dev ib0 lladdr $UNKNOWN_IPOIB_ADDRESS
	END
	ip -n far address add 10.5.0.2/24 dev ib1
	wait_for grep -q 1 /sys/class/net/blue/carrier
	finds "the peer is in another partition" 1 wrong-partition \
		'10.5.0.2 answers on ib0, but the route leaves by blue' 10.5.0.2
	finds "this port is not in the partition" 1 no-pkey 'add it at the subnet manager' 10.6.0.2
	finds "the subnet manager knows no such port" 1 no-path 'in partition 0xffff' 192.0.2.7

	ip link delete blue
	ip link delete red
	sim_ipoib_unload far
	sim_opensm_stop
	rmmod rdma_sim
}

check_fallback()
{
	local service

	new_pair roce roce-v1 far
	listen_in far
	finds "a mismatch" 1 protocol-mismatch 'rdma-caps set sim0/1 fallback on' "192.0.2.2:$service"
	says "the switch takes privilege" 1 'not allowed' as_nobody rdma-caps set sim0/1 fallback on
	says "and a port with both versions" 1 'both RoCE versions' rdma-caps set sim1/1 fallback on
	says "and on or off" 2 'expected on or off' rdma-caps set sim0/1 fallback maybe
	answers "it is turned on for all that can" 0 \
		'[{"device":"sim0","port":1,"fallback":true,"changed":true}]' rdma-caps -j set all fallback ON
	check_eq "as sysfs shows" on "$(<"$(caps_file sim0 1 fallback)")"
	finds "the mismatch is then crossed" 0 ok '"protocol":"roce-v1".*"listener":true' "192.0.2.2:$service"
	answers "and off again, by its netdev" 0 $'PORT    FALLBACK  CHANGED\nsim0/1  no        yes' \
		rdma-caps set veth0 fallback off
	cm_step close
}

check_iwarp()
{
	local service

	add_netdev eth0 198.18.0.1/24
	add_soft_device siw siw0 eth0
	listen_in '' 198.18.0.1
	finds "iWARP has a listener" 0 ok '"protocol":"iwarp".*"listener":true' "198.18.0.1:$service"
	finds "or none" 1 no-listener '"listener":false' 198.18.0.1:4420
	finds "and without a port it cannot tell" 2 unconfirmed 'name a port' 198.18.0.1
	cm_step close
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe -a rdma_ucm cm_steps
ip link set lo up
put /proc/sys/net/ipv6/conf/default/accept_dad 0
check_infiniband
check_fallback
if modinfo siw &>/dev/null; then
	check_iwarp
fi
