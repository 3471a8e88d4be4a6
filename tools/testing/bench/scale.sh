#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: its own
# A host with a thousand devices.  All but the last, rxe0, are simulated.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

declare -A figure

# survey DEVICES: the figures whose growth is judged go into $figure, as NAME/DEVICES.
survey()
{
	figure[show/$1]=$(count_run rdma-caps show)
	modprobe_stock rdma_cm
	figure[show-stock/$1]=$(count_run rdma-caps show 2>/dev/null)
	measure caps_bench
	figure[test/$1]=${count[port.ours]}
	measure route_bench to=192.0.2.2
	figure[route/$1]=${count[look_up.ours]}
	rmmod rdma_cm
}

# each_row TITLE NAME [TARGET]
each_row()
{
	row "$1" "$(each "${figure[$2/1]}" "${figure[$2/100]}" 99)" \
		"$(each "${figure[$2/1]}" "${figure[$2/1000]}" 999)" "${3-}"
}

# growth_row TITLE devices|ports instructions|bytes: from scale_bench.
growth_row()
{
	row "$1" "${count[${2}100.$3]}" "${count[${2}1000.$3]}" "$LINEAR"
}

# grow_to DEVICES: rxe0 registers last, so that a search in order meets it last.
simulated=0
grow_to()
{
	local first=$((simulated + 1)) n

	simulated=$(($1 - 1))
	rdma link delete rxe0
	seq -f 'link add other%g up type dummy' $first $simulated | ip -batch -
	seq -f "$SIM/sim%g" $first $simulated | xargs mkdir
	for ((n = first; n <= simulated; n++)); do
		sim_set "sim$n" personality roce
		put "$SIM/sim$n/enable" 1
		sim_set "sim$n" netdev "other$n"
	done
	rdma link add rxe0 type rxe netdev eth0
	settle
}

measure scale_bench

modprobe rdma_sim
modprobe dummy numdummies=0
make_root rdma-caps
add_bench_port
# The other netdevs need no address.
put /proc/sys/net/ipv6/conf/default/addr_gen_mode 1
settle
for ulps in 1 100 1000; do
	modprobe many_ulps count=$ulps
	figure[check/$ulps]=$(count_run rdma-caps check)
	rmmod many_ulps
done
survey 1
grow_to 100
survey 100
grow_to 1000
survey 1000

table "Routes, 1,000 devices" Mainline Ours
pair "IPv4: RDMA CM" cm '>=2'
pair "IPv4: look-up by hand" look_up
modprobe_stock rdma_cm
measure route_bench to=2001:db8::2
pair "IPv6: RDMA CM" cm '>=2'
pair "IPv6: look-up by hand" look_up

table "Growth" "Among 100" "Among 1,000"
row "one test, from (device, port)" "${figure[test/100]}" "${figure[test/1000]}" '>=1'
each_row "a route, for each further device" route "$LINEAR"
each_row "rdma-caps show, for each further device" show '>=0.9'
each_row "the same, with the stock RDMA CM loaded" show-stock "$LINEAR"
each_row "rdma-caps check, for each further ULP" check "$LINEAR"
growth_row "adding a device" devices instructions
growth_row "adding a device, in bytes allocated" devices bytes
growth_row "each port of a new device" ports instructions
growth_row "each port, in bytes allocated" ports bytes
