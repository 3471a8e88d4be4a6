#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The product compiles against Debian 12's own kernel.  "make test-matrix" runs it there.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

kdir=$("$top/scripts/kernel.sh" stock-6.1)/build
work=$top/build/headers-6.1

link_sources "$work"
make -s -C "$kdir" M="$work" -j "$(nproc)" RDMA_STACK=kernel \
	W=1 KCFLAGS='-Werror -g0' CONFIG_DEBUG_INFO_BTF_MODULES= modules
