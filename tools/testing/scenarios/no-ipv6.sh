#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# guest: -a ipv6.disable=1
# With IPv6 off, built in or as a module, a RoCE port still has link-local GIDs.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

ECHO=/sys/kernel/debug/rdma_echo

check "IPv6 is off" test ! -e /proc/sys/net/ipv6
modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe -a 8021q rdma_echo
add_netdev eth0
ip link add link eth0 name vlan up type vlan id 7
sim_add old roce-v1,gids=8,netdev=vlan,cable=old
sim_add new roce-v2,gids=8,netdev=eth0,cable=new
wait_for sim_is ACTIVE old new

check "RoCE v1 echoes between link-local GIDs on a VLAN" dd if=$ECHO/old/1 of=$ECHO/old/1
check_fails "RoCE v2 needs an IP address" 'assign requested address' dd if=$ECHO/new/1 of=$ECHO/new/1
says "an IPv6 destination is refused" 2 'not available' rdma-caps route 2001:db8::2
says "and an IPv6 source" 2 'not available' rdma-caps route fe80::2%vlan from fe80::1

ip address add 192.0.2.1/24 dev eth0
wait_for sim_has_gid new 192.0.2.1
says "IPv4 has its route" 0 '::ffff:192.0.2.1 +eth0' rdma-caps route 192.0.2.2
check "and its echo" dd if=$ECHO/new/1 of=$ECHO/new/1
