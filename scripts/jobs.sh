# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running tests side by side, each with a log of its own, and counting their results.

# judge TITLE LOG COMMAND...: the log ends in a verdict on COMMAND as a whole.
judge()
{
	local start=$SECONDS

	if "${@:3}" &>"$2" && ! grep -aq '^not ok ' "$2"; then
		echo "ok - $1 ($((SECONDS - start)) s)" | tee -a "$2"
	else
		echo "not ok - $1" >>"$2"
		grep -av '^ok ' "$2"
		return 1
	fi
}

# No more than there are cores: a starved guest spends its share on timer ticks.
in_background()
{
	while [ "$(jobs -pr | wc -l)" -ge "${JOBS:-$(nproc)}" ]; do
		wait -n || true
	done
	"$@" &
}

# sum_up DIR: wait for the tests, and count the checks in their logs there.
sum_up()
{
	wait
	passed=$(cat "$1"/*.out | grep -ac '^ok ') || true
	failed=$(cat "$1"/*.out | grep -ac '^not ok ') || true
	echo "$passed passed, $failed failed"
	[ "$failed" = 0 ]
}
