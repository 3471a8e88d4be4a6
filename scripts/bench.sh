#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench.sh [SCRIPT]...: count instructions on the stock kernel, beside mainline's, and
# print the tables of Documentation/performance.rst.  Fails if a row misses its target.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ $# != 0 ] || set -- "$top"/tools/testing/bench/*.sh

# One guest for all, since booting it costs more than any script.
"$top/scripts/guest.sh" -i -t 3600 -m 2048 "$top/tools/testing/bench/run" "$@" |
	awk -f "$top/tools/testing/bench/tables.awk"
