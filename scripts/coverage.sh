#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# coverage.sh: run every scenario on a debug kernel, and print which share of
# rdma_caps.ko's lines they reach, and which they miss.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

TARGET=95
export COVERAGE=$top/build/coverage
objects=$top/build/ulps-6.12/src/drivers/infiniband/caps

rm -rf "$COVERAGE"
mkdir -p "$COVERAGE"
ALSO='stock|debug' "$top/scripts/run-tests.sh" ulps-6.12

# gcov reads one guest's counts at a time, from beside the objects.
filter=(--root "$top" --filter "$top/drivers/infiniband/caps/")
for guest in "$COVERAGE"/guest.*; do
	cp -r "$guest"/. "$objects"
	gcovr "${filter[@]}" --delete --json "$guest.json" "$objects"
done
gcovr "${filter[@]}" --add-tracefile "$COVERAGE/*.json" --fail-under-line $TARGET
