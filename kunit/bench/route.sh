#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Routes against a scan of rxe's 1,024 slots and against the stock RDMA CM, and the
# QP wrapper against the plain verbs.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/route.sh
. "$TOP/kunit/guest/route.sh"

DEVICES=1000

# against_scan TITLE ARGUMENTS ROW [TARGET]
against_scan()
{
	wait_for answers "route $2" "$3 *"
	measure route_bench "query=${2// /+}"
	[ "${count[cause]}" = ok ]
	ratio "route, $1" "${count[scan]}" "${count[route]}" "${4-}"
}

# against_cm TITLE [TARGET]: the last query, against the kernel's own way to a port and a GID.
against_cm()
{
	ratio "route, $1: rdma_resolve_addr()" "${count[cm]}" "${count[route]}" "${2-}"
}

# add_port NETDEV ADDRESS...: rxe0, on a new netdev.
add_port()
{
	add_netdev "$1"
	printf "address add %s dev $1\n" "${@:2}" | ip -batch -
	add_soft_device rxe rxe0 "$1"
}

one_device()
{
	add_port eth0 192.0.2.1/24 2001:db8::1/64
	against_scan "IPv4" to=192.0.2.2 rxe0/1 20
	against_cm IPv4 2
	ratio "rdma_route_stale()" "${count[stale_mainline]}" "${count[stale]}" 2
	ratio "rdma_route_protocol()" - "${count[protocol]}"
	against_scan "IPv6" to=2001:db8::2 rxe0/1 20
	against_cm IPv6 2
	against_scan "IPv4, source and needs" "to=192.0.2.2 from=192.0.2.1 needs=rc" rxe0/1 20
	against_scan "no destination" device=rxe0 rxe0/1 2
	against_scan "no destination, IPv6 only" "device=rxe0 from=::" rxe0/1 2
	measure route_bench query=to=192.0.2.2+needs=sa
	ratio "route, refused" - "${count[route]}"
	ratio "rdma_route_text()" - "${count[text]}"
	ratio "a cause's name and a reason's" - "${count[names]}"

	measure route_bench verbs=1 query=from=192.0.2.1+to=192.0.2.2
	ratio "rdma_qp_create() and _destroy(), a wrapper" "${count[create_mainline]}" "${count[create]}"
	ratio "rdma_qp_query()" - "${count[query]}"
	ratio "rdma_qp_create_ah()" "${count[ah_mainline]}" "${count[ah]}" 2
	ratio "rdma_qp_create_ah(), choosing the source too" - "${count[ah_unpinned]}"
	ratio "rdma_qp_create_reply_ah()" "${count[reply_mainline]}" "${count[reply]}" 2
	measure route_bench verbs=1 query=type=rc+from=192.0.2.1+to=192.0.2.2
	ratio "rdma_qp_modify_rtr()" $((count[rtr_mainline] - count[reset])) $((count[rtr] - count[reset])) 2

	ip -batch - <<<$'link add vlan link eth0 up type vlan id 7\naddress add 10.7.0.1/24 dev vlan'
	wait_for answers "route to=10.7.0.2" "rxe0/1 *"
	measure route_bench verbs=1 query=type=rc+from=10.7.0.1+to=10.7.0.2
	ratio "rdma_qp_modify_rtr(), on a VLAN" $((count[rtr_mainline] - count[reset])) \
		$((count[rtr] - count[reset])) 2
	ip link delete eth0
}

# Slot 0 is the default GID.  IPv6 lists addresses newest first, and so does the table.
full_tables()
{
	wait_for test ! -e /sys/class/infiniband/rxe0
	add_port eth0 10.{1..3}.{0..255}.1/24 10.4.{0..254}.1/24
	against_scan "IPv4, table full, hit last" to=10.4.254.2 "rxe0/1 1023" 1
	against_cm "IPv4, table full"
	ip link delete eth0

	wait_for test ! -e /sys/class/infiniband/rxe0
	add_port eth0 2001:db8:{1..1023}::1/64
	against_scan "IPv6, table full, hit last, source given" "to=2001:db8:1::2 from=2001:db8:1::1" \
		"rxe0/1 1023" 1
	# A scan needs the source too, and IPv6 weighs each of the host's addresses to choose it.
	against_scan "IPv6, table full, against the scan alone" to=2001:db8:1::2 "rxe0/1 1023"
	ratio "route, IPv6, table full, both choosing the source" $((count[scan] + count[source])) \
		"${count[route]}" 1
	against_cm "IPv6, table full" 1
	ip link delete eth0
	wait_for test ! -e /sys/class/infiniband/rxe0
}

many_devices()
{
	local n

	for ((n = 1; n < DEVICES; n++)); do
		echo "link add other$n up type dummy"
	done | ip -batch -
	# shellcheck disable=SC2046 # a list
	mkdir $(seq -f "$SIM/sim%g" $((DEVICES - 1)))
	for ((n = 1; n < DEVICES; n++)); do
		sim_set "sim$n" personality roce
		put "$SIM/sim$n/enable" 1
		sim_set "sim$n" netdev "other$n"
	done
	add_port eth0 192.0.2.1/24 2001:db8::1/64
	for n in IPv4=192.0.2.2 IPv6=2001:db8::2; do
		against_scan "${n%=*}, 1,000 devices, against the one table" "to=${n#*=}" rxe0/1
		ratio "route, ${n%=*}, 1,000 devices, against all tables" "${count[scan_all]}" "${count[route]}" 20
		against_cm "${n%=*}, 1,000 devices" 2
	done
	against_scan "IPv4, a named one of 1,000 devices" "to=192.0.2.2 device=rxe0" rxe0/1 20
	against_scan "no destination, a named one of 1,000 devices" device=rxe0 rxe0/1 2
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe rdma_sim
modprobe_stock rdma_cm
start_probe
put /proc/sys/net/ipv6/conf/default/router_solicitations 0
one_device
full_tables
many_devices
