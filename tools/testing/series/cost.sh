#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On the kernel with the series, under "guest.sh -i": what a test costs, in instructions.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"

# median NAME SIDE
median()
{
	cut -d' ' -f2 <<<"${count[$1.$2]}"
}

add_bench_port
measure caps_bench
for name in kept port device needs_kept needs_port; do
	echo "# $name: mainline ${count[$name.mainline]}, ours ${count[$name.ours]}"
done
check "a test from (device, port) takes at most 5" test "$(median port ours)" -le 5
check "four needs on a kept record take at most a third of the test by hand" \
	test $((3 * $(median needs_kept ours))) -le "$(median needs_kept mainline)"
check "and from (device, port), less than by hand" test "$(median needs_port ours)" -lt "$(median needs_port mainline)"
