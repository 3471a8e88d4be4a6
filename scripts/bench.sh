#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench.sh [SCRIPT]...: count instructions on the stock kernel, beside mainline's.
# Fails if a ratio misses its target.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ $# != 0 ] || set -- "$top"/kunit/bench/*.sh
"$top/scripts/build.sh" stock-6.12
make -s -C "$top" tool-static

status=0
printf '%-58s %11s %11s %9s %6s\n' Instructions mainline rdma-caps ratio target
for script; do
	read -ra options < <(sed -n 's/^# guest: //p' "$script") || true
	"$top/scripts/guest.sh" -n -i -t 3600 "${options[@]}" "$script" || status=1
done
exit $status
