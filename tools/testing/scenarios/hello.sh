#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# guest: -M drivers/infiniband/ulp/minimal
# The guide's client and server, as one binary on the stock and the converted RDMA CM.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/cm.sh
. "$TOP/kunit/guest/cm.sh"

TRACING=/sys/kernel/tracing

# serve [PARAMETER]...: in the far namespace.
serve()
{
	[ ! -d /sys/module/rdma_hello ] || rmmod rdma_hello
	dmesg -C
	: >$TRACING/trace
	ip netns exec far modprobe rdma_hello "$@"
}

# greet ADDRESS: print the protocol that the server saw.
greet()
{
	put /sys/module/rdma_hello/parameters/greet "$1" && dmesg -ct | sed -n 's/.*greeted by //p'
}

# knock: connect by the port's default, and succeed if the server accepts.
knock()
{
	local story host status=0

	exec {host}</proc/self/ns/net
	put /sys/module/cm_steps/parameters/port 7470
	cm_step open rc $host $host && cm_step resolve 192.0.2.1 192.0.2.2 && cm_step dial 20000 || status=$?
	echo "$story"
	cm_step close
	return $status
}

sim_roce_pair roce,gids=16 roce,gids=16 far
# ib_core misses an answer to ARP that comes at once, as over a veth.
wait_for ping -c 1 -W 1 192.0.2.2
add_netdev eth0 198.51.100.1/24
sim_add no-rc roce-v2,gids=8,rc=0,netdev=eth0
sim_cable no-rc no-rc
wait_for sim_has_gid no-rc 198.51.100.1
put $TRACING/events/rdma_caps/enable 1

for cm in stock converted; do
	cm_load $cm
	cm_default sim0/1 v2
	serve
	check_eq "$cm: a greeting comes back" roce-v2 "$(greet $'192.0.2.2\r\n')"
	cm_default sim0/1 v1
	check_eq "$cm: the server sees the request's protocol, not its own default" roce-v1 "$(greet 192.0.2.2)"
	check_fails "$cm: a port that falls short is refused" 'not supported' greet 198.51.100.1
	check_match "$cm: and the log says why" 'hello refuses no-rc/1: missing rc' "$(dmesg)"

	serve protocol=roce-v2
	if [ $cm = stock ]; then
		check_fails "$cm: a client cannot have another protocol than the default" 'not supported' greet 192.0.2.2
		check_match "$cm: and is told so" 'hello refuses sim0/1: uses roce-v1, not roce-v2' "$(dmesg)"
	else
		check_eq "$cm: a client gets the protocol that it names" roce-v2 "$(greet 192.0.2.2)"
	fi
	check_fails "$cm: a server that names v2 rejects v1" 'dial=failed,-(ECONNREFUSED|111)' knock
	check_match "$cm: and says why" 'hello refuses sim1/1: uses roce-v1, not roce-v2' "$(<$TRACING/trace)"
	cm_default sim0/1 v2
	check "$cm: it accepts v2" knock

	serve protocol=iwarp
	check_match "$cm: a listener that no port satisfies says so" \
		'hello refuses sim0/1: uses roce-v2, not iwarp.*waiting for a port' "$(dmesg)"
	rmmod rdma_hello
	cm_unload
done

check_fails "an unknown protocol is refused" 'Invalid argument' modprobe rdma_hello protocol=v3
modprobe rdma_hello
check_fails "so is what is no address" 'Invalid argument' greet 192.0.2.2x
add_netdev eth1 203.0.113.1/24
sim_add first roce-v2,gids=8,rc=0,netdev=eth1
add_soft_device rxe rxe0 eth1
wait_for sim_has_gid first 203.0.113.1
wait_for sim_has_gid rxe0 203.0.113.1
check_eq "the converted CM passes over the first port, for the real rxe" roce-v2 "$(greet 203.0.113.1)"

check "a module of one's own is there for modprobe" modprobe my_ulp
check_match "and runs" 'rxe0: my_ulp runs on port 1' "$(dmesg)"
