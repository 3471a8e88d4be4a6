#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kunit-results.sh LOG: have the kernel's kunit.py read what each run_kunit left in a
# guest's log, and print a line for each case.  A case that was skipped fails.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

grep -aq '] run_kunit: ' "$1" || exit 0
kunit=$("$top/scripts/kernel.sh" source-6.12)/tools/testing/kunit/kunit.py
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# kunit.py stops at the end of one module's results.
csplit -s -f "$work/run" "$1" '%] run_kunit: %' '/] run_kunit: /' '{*}' -z
status=0
for run in "$work"/run*; do
	if ! /usr/bin/python3 -B "$kunit" parse --json="$run.json" "$run" >"$run.out"; then
		cat "$run.out"
		echo "not ok - $(head -n 1 "$run" | grep -oP 'run_kunit: \K\w+'): kunit.py reports a failure"
		status=1
	fi
	jq -r '.. | objects | select(.test_cases) | .name as $group | .test_cases[] |
	       "\(if .status == "PASS" then "ok" else "not ok" end) - \($group): \(.name)"' \
		"$run.json" | tee "$run.cases"
	! grep -q '^not ok' "$run.cases" || status=1
done
exit $status
