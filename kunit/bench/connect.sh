#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"

add_bench_rxe

modprobe_stock rdma_cm
measure connect_bench
is_converted rdma_cm && exit 1
stock=${count[connection]}
rmmod cm_link rdma_cm

measure connect_bench
is_converted rdma_cm
ratio "connect and disconnect on rxe | stock RDMA CM" "$stock" "${count[connection]}" 0.99
