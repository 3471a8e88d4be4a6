#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The completion readers, beside ib_core's helpers under the same validity checks.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

add_netdev eth0 192.0.2.1/24
add_soft_device rxe rxe0 eth0
wait_for sim_has_gid rxe0 192.0.2.1
measure wc_bench

# source_rows KIND TITLE [TARGET]
source_rows()
{
	ratio "source: $2" "${count[task.$1.mainline]}" "${count[task.$1.ours]}" "${3-}"
	ratio "  in softirq" "${count[softirq.$1.mainline]}" "${count[softirq.$1.ours]}" "${3-}"
}

# path_rows KIND TITLE [TARGET]
path_rows()
{
	ratio "rdma_wc_path(): $2" "${count[task.$1.mainline-path]}" "${count[task.$1.path]}" "${3-}"
	ratio "  five single reads instead" - "${count[task.$1.five]}"
}

source_rows ipv4 'RoCE v2, IPv4' 2
source_rows stale 'RoCE v2, IPv4 behind a stale IPv6 header' 2
source_rows ipv6 'RoCE v2, IPv6' 2
source_rows v1 'RoCE v1' 2
source_rows ipv4-flag "RoCE v2, IPv4, with the driver's flag" 2
source_rows ipv6-flag "RoCE v2, IPv6, with the driver's flag" 2
source_rows v1-flag "RoCE v1, with the driver's flag" 2
source_rows grh 'InfiniBand, GRH' 2
# The port's addresses do not tell, so both sides sum the header.
source_rows contested 'RoCE v2, IPv4, stale, to an unknown address'
# Here mainline calls no helper, and reads one member.
source_rows lid 'InfiniBand, LID alone'
source_rows opa 'OPA, wide LID'

path_rows grh 'InfiniBand, GRH' 2
path_rows ipv4 IPv4 2
path_rows ipv6 IPv6 2
# With nothing to decode, both sides only check and copy.
path_rows lid 'InfiniBand, LID alone'
path_rows ipv4-flag 'IPv4, flag'
path_rows ipv6-flag 'IPv6, flag'

for field in src_qp sl path_bits pkey_index vlan dst_addr; do
	ratio "rdma_wc_$field()" - "${count[$field]}"
done
ratio "reader set-up and release: InfiniBand" - "${count[set-up.ib]}"
ratio "reader set-up and release: RoCE, 1 GID slot" - "${count[set-up.roce]}"
ratio "reader set-up and release: RoCE, 1,024 GID slots" - "${count[set-up.rxe]}"
