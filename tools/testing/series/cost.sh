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
# By hand they take 12 on Debian's 6.12, and fewer on this kernel.
check "four needs on a kept record take at most a third of 12" test "$(median needs_kept ours)" -le 4
check "and from (device, port), less than by hand" test "$(median needs_port ours)" -lt "$(median needs_port mainline)"
