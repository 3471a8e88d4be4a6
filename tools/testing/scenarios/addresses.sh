#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
# Endpoints and completion readers on real GID tables, and the sample ULP under
# the debug kernel's checks.  The random headers run longer with STRESS.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

modprobe ib_core recv_queue_size=64 send_queue_size=64
# The link-local addresses come first in the tables, and must not be preferred.
add_netdev eth0 169.254.0.1/16 192.0.2.1/24 2001:db8::1/64
add_netdev eth1
modprobe 8021q
ip link add link eth0 name eth0.100 type vlan id 100
ip link set eth0.100 addrgenmode none up
ip address add 2001:db8:100::1/64 dev eth0.100

add_soft_device siw siw0 eth0
add_soft_device siw siw1 eth1
sim_add sim0 roce,gids=16,netdev=eth0,cable=sim0 ib opa
# In place of rxe, whose 1,024 GID slots are slow to make and search on this kernel.
sim_add sim1 roce-v2,gids=16,netdev=eth0
for device in sim0 sim1; do
	wait_for sim_has_gid $device 2001:0db8:0100:0000:0000:0000:0000:0001
done

run_kunit addresses_test

modprobe rdma_echo
ECHO=/sys/kernel/debug/rdma_echo
check "the sample leaves iWARP alone" test ! -e $ECHO/siw0/1
check "it echoes on a simulated port" dd if=$ECHO/sim0/1 of=$ECHO/sim0/1
check "a device can go from under it" sim_remove sim0
check "it unloads" rmmod rdma_echo
