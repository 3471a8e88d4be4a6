#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
# Every KUnit suite that needs no set-up, or those named as arguments.
# Those with random input run longer with STRESS.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"

# A scenario of its own runs a suite that has "Run by" at its top.
[ $# != 0 ] || mapfile -t suites < <(grep -L 'Run by ' "$TOP"/kunit/suites/*.c | xargs basename -s .c)
for suite in "$@" "${suites[@]}"; do
	run_kunit "$suite"
done
