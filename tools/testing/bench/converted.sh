#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The converted RDMA CM and IPoIB beside the stock ones.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"

MODULES=/lib/modules/$(uname -r)

# Objects cost more as their numbers rise, so the two take turns in an order that favours neither.
TURNS=(stock converted converted stock)
LOADS=28

# quartiles NUMBER...
quartiles()
{
	local sorted

	mapfile -t sorted < <(printf '%s\n' "$@" | sort -n)
	echo "${sorted[$# / 4]} ${sorted[$# / 2]} ${sorted[$# * 3 / 4]}"
}

# load stock|converted FILE: FILE is the stock module's place under drivers/infiniband.
load()
{
	local name=${2##*/}

	if [ "$1" = stock ]; then
		insmod "$MODULES/kernel/drivers/infiniband/$2.ko"
	else
		insmod "$MODULES/updates/$name.ko"
		is_converted "$name"
	fi
}

# A count moves with where a module's objects lie, so the figure is of several loads.
connections()
{
	local -A medians
	local turn side median answer

	# The first load brings in what the module depends on, and is not counted.
	modprobe connect_bench
	rmmod connect_bench cm_link rdma_cm
	read_counts
	answer=${count[answer]}

	for ((turn = 0; turn < LOADS; turn++)); do
		side=${TURNS[turn % 4]}
		load "$side" core/rdma_cm
		insmod "$MODULES/updates/cm_link.ko"
		insmod "$MODULES/updates/connect_bench.ko"
		rmmod connect_bench cm_link rdma_cm
		read_counts
		[ "${count[answer]}" = "$answer" ]
		read -r _ median _ <<<"${count[connection.ours]}"
		medians[$side]+=" $median"
	done
	# shellcheck disable=SC2086 # lists
	row "RDMA CM: connect and disconnect" "$(quartiles ${medians[stock]})" \
		"$(quartiles ${medians[converted]})" '>=0.99'
}

ipoib()
{
	local -A figure
	local side

	modprobe rdma_sim pair=ib
	modprobe ib_cm
	for side in stock converted; do
		load $side ulp/ipoib/ib_ipoib
		measure ipoib_bench
		[ "${count[answer]}" = ib0 ]
		figure[$side]=${count[netdev.ours]}
		rmmod ib_ipoib
	done
	rmmod rdma_sim
	row "IPoIB: find a request's netdev" "${figure[stock]}" "${figure[converted]}"
}

add_bench_port
settle
table "Converted modules" Stock Converted
connections
remove_bench_port
ipoib
