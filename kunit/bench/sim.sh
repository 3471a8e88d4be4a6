#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The converted IPoIB beside the stock one, and NVMe-oF over the simulator beside rxe.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

# The clock leaps whenever the guest idles.
PATIENCE=600
LOADS=7
packets=(datagram/64 datagram/2000 connected/64 connected/60000)
reads=(4096 1048576)

# record KEY PARAMETER...: one more sample.  opensm's sweeps are no part of it.
record()
{
	kill -STOP "$sim_opensm_pid"
	measure sim_bench "${@:2}"
	kill -CONT "$sim_opensm_pid"
	sample "$1" "${count[io]}"
}

# record_packets NAME: of the loaded IPoIB, which it unloads.
record_packets()
{
	local packet

	sim_ipoib_pair ''
	for packet in "${packets[@]}"; do
		echo "${packet%/*}" | tee /sys/class/net/ib{0,1}/mode >/dev/null
		wait_for ping -c 2 -i 0.1 -w 1 -M 'do' -s "${packet#*/}" -I ib0 192.0.2.2
		record "$1/$packet" size="${packet#*/}"
	done
	sim_ipoib_unload ''
}

# record_reads NAME ADDRESS [SOURCE]
record_reads()
{
	local size

	nvme_serve "$2"
	nvme_connect "${@:2}"
	dd if=/dev/zero of=/dev/nvme0n1 bs=1M count=1 oflag=direct status=none
	for size in "${reads[@]}"; do
		record "$1/$size" disk=/dev/nvme0n1 size="$size"
	done
	nvme_disconnect
	nvme_unserve
}

modprobe rdma_sim pair=ib
sim_opensm sim0 sim1
for ((load = 0; load < LOADS; load++)); do
	modprobe_stock ib_ipoib
	record_packets stock
	modprobe ib_ipoib
	is_converted ib_ipoib
	record_packets converted
done

modprobe ib_ipoib
sim_ipoib_pair ''
record_reads IB 192.0.2.2 192.0.2.1
sim_ipoib_unload ''

# rxe at its best: the largest MTU, and looped back without a netdev's help.
add_netdev dummy0 198.51.100.1/24
ip link set dummy0 mtu 9000
add_soft_device rxe rxe0 dummy0
record_reads rxe 198.51.100.1

for packet in "${packets[@]}"; do
	ratio "IPoIB, ${packet%/*} mode, a UDP packet of ${packet#*/} bytes" \
		"$(median "stock/$packet")" "$(median "converted/$packet")" 0.99
done
for size in "${reads[@]}"; do
	ratio "NVMe-oF read of $((size / 1024)) KiB, simulated IB against rxe" \
		"$(median "rxe/$size")" "$(median "IB/$size")" 2
done
