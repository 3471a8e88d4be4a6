#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"

add_bench_rxe

# record NAME: the least cost so far, of the loaded RDMA CM, which it unloads.
declare -A least
record()
{
	measure connect_bench
	[ "${least[$1]:-${count[connection]}}" -lt "${count[connection]}" ] || least[$1]=${count[connection]}
	rmmod cm_link rdma_cm
}

for _ in 1 2 3 4; do
	modprobe_stock rdma_cm
	record stock
	modprobe rdma_cm
	is_converted rdma_cm
	record converted
done
ratio "connect and disconnect on rxe | stock RDMA CM" "${least[stock]}" "${least[converted]}" 0.99
