# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Counting and printing the rows of "make bench"; source it after lib.sh.

# ratio TITLE MAINLINE OURS [TARGET]: a row of "make bench", from two counts.
# TARGET is the least MAINLINE / OURS that will do; "-" for MAINLINE if it has no way.
ratio()
{
	awk -v title="$1" -v mainline="$2" -v ours="$3" -v target="${4-}" 'BEGIN {
		ratio = mainline == "-" ? "-" : sprintf("%.3f", mainline / ours)
		missed = target != "" && mainline / ours < target
		printf "%-58s %11s %11s %9s %6s%s\n", title, mainline, ours, ratio, target,
		       missed ? "  MISSED" : ""
		exit missed
	}' || failures=$((failures + 1))
}

# measure MODULE [PARAMETER]...: run a benchmark module; $count has its figures by name.
declare -gA count
measure()
{
	local name value

	dmesg -C
	modprobe "$@"
	rmmod "$1"
	while read -r name value; do
		# shellcheck disable=SC2034 # for the caller
		count[$name]=$value
	done < <(dmesg -t | sed -n 's/^bench: //p')
}

# Where the allocator puts a module's objects moves a count, up or down, from one load to the next.
declare -gA samples

# sample KEY COUNT
sample()
{
	samples[$1]+=$2$'\n'
}

# median KEY
median()
{
	printf %s "${samples[$1]}" | sort -n | awk '{ sorted[NR] = $1 } END { print sorted[int(NR / 2) + 1] }'
}
