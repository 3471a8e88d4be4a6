#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdma-core's tests of the RDMA CM, which Debian ships with pyverbs, give the same
# results on the stock and the converted module; NFS/RDMA and RDS move data.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/rdma-core.sh
. "$TOP/kunit/guest/rdma-core.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

# One line for each test.
rdma_core_results()
{
	rdma_core_tests rxe0 test_rdmacm >/run/rdma-core.log
	perl -0ne 'print "$1 $2\n" while /^(test_\w+) \(.*?\.\.\. .*?(ok|skipped|FAIL|ERROR)\b/gms' /run/rdma-core.log
}

rds_moves_data()
{
	modprobe rds_rdma && timeout 120 rds-transfer 192.0.2.1 192.0.2.2 &&
	[[ $(rdma resource show cm_id) =~ state\ CONNECT[^$'\n']*rds ]]
}

add_rxe_for_rdma_core
ip address add 192.0.2.2/24 dev eth0

modprobe_stock rdma_cm
stock=$(rdma_core_results)
check_fails "the first run was on the stock RDMA CM" '' is_converted rdma_cm
rmmod rdma_ucm rdma_cm

converted=$(rdma_core_results)
check "the second on the converted one" is_converted rdma_cm
echo "# ${converted//$'\n'/$'\n'# }"
check_match "some of rdma-core's tests pass" ' ok' "$stock"
check_eq "each gives the same result on both" "$stock" "$converted"

ulp_load stock nfs
ULP_BLOCKS=64 ULP_IO_SIZE=256k
check "stock NFS/RDMA writes and reads back" ulp_round_trip nfs
check "stock RDS moves verified data" rds_moves_data
