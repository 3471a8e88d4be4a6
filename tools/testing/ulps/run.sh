#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh [data|mended|needs|cost]...: the tests of the converted in-tree ULPs, or those
# named.  Documentation/in-tree-ulps.rst says what each shows.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

# Debian's kernel is many times faster, but lacks these two.
ON_STOCK=(nvme nfs iser srp rds smc 9p)
ON_DEBUG=(rtrs smb)
logs=$top/build/ulp-logs
failed=0

# run KERNEL GUEST-OPTION SCRIPT [ARG]...
run()
{
	local title="${*:3} on $1" start=$SECONDS log

	log=$logs/${title// /-}
	if "$top/scripts/guest.sh" -n -c 1 -m 2048 -t 1800 -k "$1" "$2" -l "$log.console" \
		"$top/tools/testing/ulps/$3.sh" "${@:4}" &>"$log.out" && grep -aq '^ok ' "$log.out"; then
		grep -a '^# ' "$log.out" || true
		echo "ok - $title ($(grep -ac '^ok ' "$log.out") checks, $((SECONDS - start)) s)"
	else
		grep -av '^ok ' "$log.out" || true
		echo "not ok - $title"
		failed=1
	fi
}

[ $# != 0 ] || set -- data mended needs cost
for part; do
	[[ $part =~ ^(data|mended|needs|cost)$ ]] || die "'$part' is not one of data, mended, needs and cost"
done
mkdir -p "$logs"
"$top/scripts/build-ulps.sh" ulps-6.12
"$top/scripts/build-ulps.sh" stock-6.12

for part; do
	case $part in
	data)
		for fabric in rxe siw ib; do
			run ulps-6.12 -n data $fabric
		done
		run stock-6.12 -n data roce "${ON_STOCK[@]}"
		;;
	mended)
		run ulps-6.12 -n mended
		;;
	needs)
		for name in "${ON_STOCK[@]}"; do
			run stock-6.12 -n needs "$name"
		done
		for name in "${ON_DEBUG[@]}"; do
			run ulps-6.12 -n needs "$name"
		done
		;;
	cost)
		run stock-6.12 -i cost "${ON_STOCK[@]}"
		run ulps-6.12 -i cost "${ON_DEBUG[@]}"
		;;
	esac
done
exit $failed
