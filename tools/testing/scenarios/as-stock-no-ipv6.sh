#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# guest: -a ipv6.disable=1
# as-stock.sh where IPv6 is off.  $STRESS adds cases here too.

# shellcheck source=tools/testing/scenarios/as-stock.sh
. "$TOP/tools/testing/scenarios/as-stock.sh"

check_eq "IPv6 was off" 4 "${families[*]}"
