#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"

# Flat: ten times as many cost at most a quarter more for each port.
for many in devices ports; do
	measure scale_bench $many=100
	instructions=${count[instructions]} bytes=${count[bytes]}
	measure scale_bench $many=1000
	ratio "adding a port, 1,000 $many | 100 $many" "$instructions" "${count[instructions]}" 0.8
	ratio "bytes allocated for it, 1,000 $many | 100 $many" "$bytes" "${count[bytes]}" 0.8
done
