#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each call of the API, on a host with one rxe device.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"

records()
{
	measure caps_bench
	table "Capability tests" Mainline Ours
	pair "one test, on a kept record" kept 'ours<=2'
	pair "one test, mainline keeping its flags too" both_kept 'ours<=2'
	pair "one test, from (device, port)" port
	pair "one test, of any port of a device" device
	pair "four needs, on a kept record" needs_kept '>=2'
	pair "four needs, from (device, port)" needs_port
}

# header_rows helper|source|path [TARGET]: no helper reads a LID.
header_rows()
{
	pair "IPv4" "$1.ipv4" "${2-}"
	pair "IPv6" "$1.ipv6" "${2-}"
	pair "RoCE v1" "$1.v1" "${2-}"
	pair "IPv4, with the driver's flag" "$1.ipv4-flag" "${2-}"
	pair "IPv6, with the driver's flag" "$1.ipv6-flag" "${2-}"
	pair "RoCE v1, with the driver's flag" "$1.v1-flag" "${2-}"
	pair "IPv4 behind a stale IPv6 header" "$1.stale" "${2-}"
	pair "InfiniBand, with a GRH" "$1.grh" "${2-}"
	[ "$1" = helper ] || pair "InfiniBand, a LID alone" "$1.lid"
}

completions()
{
	measure wc_bench
	table "Source address, by ib_core's helpers" Mainline Ours
	header_rows helper '>=2'
	table "Source address, by hand" Mainline Ours
	header_rows source
	table "Source address, rare or contrived" Mainline Ours
	pair "OPA, a wide LID" source.opa
	pair "stale header, to an address not the port's" source.foreign
	table "Whole path, by hand" Mainline Ours
	header_rows path
}

queue_pairs()
{
	measure qp_bench
	table "Queue pairs" Mainline Ours
	# A wrapper cannot cost less than the call that it wraps, unless the method is at fault.
	pair "rdma_qp_create()" create '<=1'
	pair "rdma_qp_create_ah()" ah '>=2'
	pair "rdma_qp_create_reply_ah()" reply '>=2'
	pair "rdma_qp_modify_rtr()" rtr '>=2'
}

# route_rows TITLE ADDRESS [TARGET]: the target is for the RDMA CM's row.
route_rows()
{
	measure route_bench to="$2"
	pair "$1: RDMA CM" cm "${3-}"
	pair "$1: look-up by hand" look_up
}

# fill_table ADDRESS...: 1,023 addresses, beside the default GID.  A new device
# reads a netdev's addresses in one go, which is far quicker than one by one.
fill_table()
{
	rdma link delete rxe0
	{
		echo "address flush dev eth0"
		printf 'address add %s dev eth0\n' "$@"
	} | ip -batch -
	rdma link add rxe0 type rxe netdev eth0
	settle
}

routes()
{
	table "Routes, 1 device" Mainline Ours
	route_rows IPv4 192.0.2.2 '>=2'
	route_rows IPv6 2001:db8::2 '>=2'
	measure route_bench
	pair "no destination: scan" scan
	ip address delete 192.0.2.1/24 dev eth0
	settle
	measure route_bench
	pair "no destination, no IPv4 address: scan" scan
	pair "rdma_route_stale()" stale '>=2'

	fill_table 10.{1..3}.{0..255}.1/24 10.4.{0..254}.1/24
	ip neighbour add 10.4.254.2 lladdr 02:00:00:00:00:02 dev eth0
	route_rows "last of 1,024 GIDs, IPv4" 10.4.254.2
	[ "${count[index]}" = 1023 ]

	# IPv6 lists addresses newest first, and so does the table.
	fill_table 2001:db8:{1..1023}::1/64
	ip neighbour add 2001:db8:1::2 lladdr 02:00:00:00:00:02 dev eth0
	route_rows "last of 1,024 GIDs, IPv6" 2001:db8:1::2
	[ "${count[index]}" = 1023 ]
}

unmatched()
{
	table "Calls that mainline has no equal of"
	row "rdma_needs_check(), met" "${count[check_met.ours]}"
	row "rdma_needs_check(), refused" "${count[check_refused.ours]}"
	row "one field of a completion" "${count[one_field.ours]}"
	row "four fields one by one, with a GRH" "${count[four_fields.ours]}"
	row "a reader's set-up and release" "${count[reader.ours]}"
	row "rdma_endpoint_describe()" "${count[describe.ours]}"
	row "an endpoint encoded, decoded and matched" "${count[exchange.ours]}"
}

modprobe_stock rdma_cm
add_bench_port
settle
records
completions
queue_pairs
routes
unmatched
remove_bench_port
rmmod rdma_cm
