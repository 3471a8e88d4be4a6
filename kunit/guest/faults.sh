# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Failing allocations one by one, on a debug kernel; source it after lib.sh.

# aim_faults MODULE DEPTH: count only allocations that have the loaded MODULE among
# their last DEPTH callers.  About 8 reach its own; 32, the most, what it calls too.
aim_faults()
{
	local text kind

	mapfile -t text < <(grep " [tT] .*\[$1\]" /proc/kallsyms | sort)
	for kind in /sys/kernel/debug/{failslab,fail_page_alloc}; do
		put "$kind/verbose" 0
		put "$kind/ignore-gfp-wait" N
		put "$kind/require-start" "0x${text[0]%% *}"
		put "$kind/require-end" "0x${text[-1]%% *}"
		put "$kind/stacktrace-depth" "$2"
	done
}

# fail_each FILE VALUE VERIFY: fail each allocation of the write in turn, until none is
# left.  VERIFY is given the write's status, and undoes it.  $faults says how many.
fail_each()
{
	local nth left=0 status

	for ((nth = 1; left == 0; nth++)); do
		put /proc/$$/fail-nth $nth
		put "$1" "$2" 2>/run/error && status=0 || status=$?
		read -r left </proc/$$/fail-nth
		put /proc/$$/fail-nth 0
		[[ $status = 0 || $(</run/error) = *'Cannot allocate memory' ]] || return
		"$3" $status || return
	done
	faults=$((nth - 2))
	[ $faults != 0 ] && [ $status = 0 ]
}
