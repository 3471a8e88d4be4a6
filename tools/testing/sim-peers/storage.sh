#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's own ULPs, on its own RDMA CM and IPoIB, pass the simulator's checks.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

modprobe rdma_sim hosts=2
sim_opensm sim0 sim1
modprobe_stock ib_ipoib
modprobe_stock rdma_cm
sim_ipoib_pair ''
ulp_join ib0 ib1

for name in nvme nfs rds srp iser; do
	before=$(sim_counter sim1 ib rx)
	ulp_load stock $name
	check "stock $name moves verified data" ulp_round_trip $name
	check "through the switch" test $(($(sim_counter sim1 ib rx) - before)) -ge 128
	check_eq "with no misuse" 0 "$(sim_misuses)"
done
