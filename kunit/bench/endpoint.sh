#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Describing, encoding and matching endpoints.  Mainline has none of this.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

add_netdev eth0 192.0.2.1/24
for slots in 8 1024; do
	sim_add sim0 "roce-v2,gids=$slots,netdev=eth0,cable=sim0"
	wait_for sim_has_gid sim0 192.0.2.1
	measure endpoint_bench
	ratio "rdma_endpoint_describe(): $slots GID slots" - "${count[describe]}"
	sim_remove sim0
done

ratio "rdma_endpoint_encode()" - "${count[encode]}"
ratio "rdma_endpoint_decode()" - "${count[decode]}"
ratio "rdma_endpoint_decode(): refusing 1 GiB" - "${count[oversized]}"
ratio "rdma_endpoint_fault_text()" - "${count[fault_text]}"
ratio "rdma_endpoint_dgid()" - "${count[dgid]}"
ratio "rdma_endpoint_match(): compatible" - "${count[match]}"
ratio "rdma_endpoint_match(): three mismatches" - "${count[mismatch]}"
ratio "rdma_match_text(): compatible" - "${count[match_text]}"
ratio "rdma_match_text(): three mismatches" - "${count[mismatch_text]}"
