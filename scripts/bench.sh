#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench.sh [SCRIPT]...: count instructions on the stock kernel, beside mainline's, and
# print the tables of Documentation/performance.rst.  Fails if a row misses its target.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ $# != 0 ] || set -- "$top"/tools/testing/bench/*.sh

run_guest()
{
	"$top/scripts/guest.sh" -i -t 3600 -m 3072 "$top/tools/testing/bench/run" "$@"
}

# Booting costs more than most scripts do, so they share a guest unless they ask for their own.
mapfile -t together < <(grep -L '^# guest: its own' "$@")
mapfile -t apart < <(grep -l '^# guest: its own' "$@")
{
	[ ${#together[@]} = 0 ] || run_guest "${together[@]}"
	for script in "${apart[@]}"; do
		run_guest "$script"
	done
} | awk -f "$top/tools/testing/bench/tables.awk"
