#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"

# Loads differ by up to a tenth.
LOADS=31

# record NAME: the cost on the loaded RDMA CM, which it unloads.  Objects cost
# more as their numbers rise, so each load has a new device and ib_cm.
record()
{
	add_quiet_rxe 192.0.2.1/24
	measure connect_bench
	sample "$1" "${count[connection]}"
	rdma link delete rxe0
	ip link delete eth0
	rmmod cm_link rdma_cm ib_cm
}

for ((load = 0; load < LOADS; load++)); do
	modprobe_stock rdma_cm
	record stock
	modprobe rdma_cm
	is_converted rdma_cm
	record converted
done
ratio "connect and disconnect on rxe | stock RDMA CM" "$(median stock)" "$(median converted)" 0.99

measure cm_bench
ratio "rdma_set_protocol()" - "${count[set_protocol]}"
ratio "rdma_set_needs()" - "${count[set_needs]}"
