#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On the kernel with the series: rdma-core's whole Python suite, on rxe.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/rdma-core.sh
. "$TOP/kunit/guest/rdma-core.sh"

add_rxe_for_rdma_core
rdma_core_tests rxe0 >/run/rxe0.log
echo "# $(rdma_core_tally rxe0)"
grep -A25 -E '^(FAIL|ERROR):' /run/rxe0.log || true
check_match "no test fails" ' [1-9][0-9]+ pass, [0-9]+ skip, 0 fail' "$(rdma_core_tally rxe0)"
