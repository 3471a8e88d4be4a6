#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdma-core's whole Python suite on simulated InfiniBand, and on rxe to compare with.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/rdma-core.sh
. "$TOP/kunit/guest/rdma-core.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

# Every reason for a skip: another vendor's device, another link layer, and verbs that
# are not claimed.  "With(out) extended attrs" is ibv_create_qp_ex(), the huge pages
# are for on-demand paging and parent domains, and the port that is not up is mlx5's RoCE.
UNCLAIMED='(MLX5|EFA|PCI) device|CUDA|dmabuf|Ethernet link layer|skip RoCE test|No supported port is up'
UNCLAIMED+='|All gid indices populated|Extended (QP|CQ)|QP with(out)? extended attrs|ODP|[Hh]uge pages'
UNCLAIMED+='|Device memory|XRCD|Create (MW|memory window)|Rereg MR|Parent Domain|real time'

modprobe rdma_sim hosts=2 user_verbs=1
modprobe ib_ipoib
sim_opensm sim0 sim1
sim_ipoib_pair far
rdma_core_tests sim0 >/run/sim0.log
echo "# $(rdma_core_tally sim0)"
grep -A25 -E '^(FAIL|ERROR):' /run/sim0.log || true
check_match "no test fails on the simulator" ' [1-9][0-9]+ pass, [0-9]+ skip, 0 fail' "$(rdma_core_tally sim0)"
check_eq "each skip is for something that it does not claim" '' \
	"$(grep -o "skipped ['\"].*" /run/sim0.log | grep -vE "$UNCLAIMED" || true)"
rmmod rdma_sim
sim_opensm_stop

# rxe is not on trial here, and a debug kernel would report on it.
if [[ $KERNEL = stock-* ]]; then
	add_rxe_for_rdma_core
	rdma_core_tests rxe0 >/run/rxe0.log
	echo "# $(rdma_core_tally rxe0)"
fi
