#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
# The real software drivers, rxe and siw, under the converted RDMA CM.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"

add_netdev eth0 192.0.2.1/24
add_netdev eth1 198.51.100.1/24
add_soft_device siw siw0 eth0
add_soft_device rxe rxe0 eth0
add_soft_device rxe rxe1 eth1
modprobe rdma_cm

check "the RDMA CM is the converted one" is_converted rdma_cm
check_eq "siw's protocol" iwarp "$(<"$(caps_file siw0 1 protocols)")"
check "rping on siw" rping_works 192.0.2.1
check "rping on rxe" rping_works 198.51.100.1
run_kunit soft_verbs_test address=192.0.2.1
run_kunit soft_verbs_test address=198.51.100.1
run_kunit cm_needs_test
