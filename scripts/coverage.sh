#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# coverage.sh: run every scenario on the debug kernel, and print which share of
# rdma_caps.ko's lines they reach.  The others go to build/coverage/missed.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

TARGET=95
export COVERAGE=$top/build/coverage
objects=$top/build/debug-6.12/src/drivers/infiniband/caps

rm -rf "$COVERAGE"
mkdir -p "$COVERAGE"
ALSO=stock "$top/scripts/run-tests.sh" debug-6.12

for guest in "$COVERAGE"/*/; do
	compgen -G "$guest*.gcda" >/dev/null || continue
	cp "$objects"/*.gcno "$guest"
	(cd "$guest" && gcov --stdout ./*.gcda)
done | awk -F: -v target=$TARGET -v missed="sort -t: -k1,1 -k2,2n >'$COVERAGE/missed'" '
	$2 == 0 && $3 == "Source" { ours = sub(".*/infiniband/caps/", "", $4); file = $4 }
	ours && $1 ~ /[0-9#]\*?$/ && $2 > 0 {
		line = file ":" ($2 + 0)
		reached[line] += $1 !~ /#/
		text[line] = substr($0, length($1 $2) + 3)
	}
	END {
		for (line in reached) {
			lines++
			if (reached[line])
				covered++
			else
				print line ":" text[line] | missed
		}
		printf "rdma_caps.ko: %d of %d lines, %.1f%% (target %d%%)\n",
		       covered, lines, 100 * covered / lines, target
		exit !(100 * covered >= target * lines && lines)
	}'
