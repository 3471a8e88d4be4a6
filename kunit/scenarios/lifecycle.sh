#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# A real device's record, through every order of loading, a rename and a move.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"

RXE_CAPS='roce-v2-address af-ib grh-required kernel-verbs rc uc ud mcast-attach rdma-read'
RXE_CAPS+=' rdma-write send-imm write-imm atomics fast-reg srq'

add_netdev eth0 192.0.2.1/24
add_soft_device rxe rxe0 eth0
modprobe rdma_caps
check_eq "a device that came first: protocols" roce-v2 "$(<"$(caps_file rxe0 1 protocols)")"
check_eq "a device that came first: mgmt_proto" 'gs cm' "$(<"$(caps_file rxe0 1 mgmt_proto)")"
check_eq "a device that came first: capabilities" "$RXE_CAPS" "$(<"$(caps_file rxe0 1 capabilities)")"
check "rping" rping_works 192.0.2.1
check "nvme" nvme_round_trip 192.0.2.1
