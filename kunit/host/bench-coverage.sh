#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make bench" calls everything that the project exports to ULPs and drivers.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

"$top/scripts/build.sh" stock-6.12
cd "$top/build/stock-6.12"

# shellcheck disable=SC2016 # awk's
exported=$(awk 'NR == FNR { stock[$2]; next } $3 ~ /\/rdma_(caps|cm)$/ && !($2 in stock) { print $2 }' \
	kernel/build/Module.symvers src/Module.symvers)
[[ $exported = *rdma_route_get* && $exported = *rdma_set_needs* ]] || die "cannot list the exports"
! grep -vxFf <(nm -uj src/kunit/bench/*.ko) <<<"$exported" || die "no benchmark calls these"
