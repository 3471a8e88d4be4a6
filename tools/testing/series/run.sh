#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh [PART]...: the tests of the kernel with the series, or those named.
# Documentation/series.rst says what each shows.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"
# shellcheck source=scripts/jobs.sh
. "$top/scripts/jobs.sh"

ORDER=(records cost as-stock rdma-core pyverbs mended mended-9p data-rxe data-siw data-ib)
declare -A PARTS=(
	[records]='series/records.sh' [cost]='series/cost.sh' [as-stock]='scenarios/as-stock.sh'
	[rdma-core]='peers.sh' [mended]='ulps/mended.sh' [data-rxe]='ulps/data.sh rxe'
	[data-siw]='ulps/data.sh siw' [data-ib]='ulps/data.sh ib' [pyverbs]='series/pyverbs.sh'
	[mended-9p]='ulps/mended-9p.sh'
)
logs=$top/build/series-logs

# Instructions are counted on a kernel without KASAN and lockdep.
kernel_for()
{
	if [ "$1" = cost ]; then echo plain-7.3; else echo ulps-7.3; fi
}

# run_part PART: one that checks nothing fails.
run_part()
{
	local script options=(-n -c 1 -m 2048 -k "series-$(kernel_for "$1")" -l "$logs/$1.console")

	read -ra script <<<"${PARTS[$1]}"
	[ "$1" != cost ] || options+=(-i)
	[ "$1" != data-siw ] || options+=(-a thread_backlog_napi)
	"$top/scripts/guest.sh" "${options[@]}" "$top/tools/testing/${script[0]}" "${script[@]:1}" &&
		grep -aq '^ok ' "$logs/$1.out"
}

[ $# != 0 ] || set -- "${ORDER[@]}"
declare -A kernels
for part; do
	[ -n "${PARTS[$part]-}" ] || die "'$part' is not one of ${ORDER[*]}"
	kernels[$(kernel_for "$part")]=1
done
rm -rf "$logs"
mkdir -p "$logs"
for kernel in "${!kernels[@]}"; do
	"${0%/*}/build.sh" "$kernel"
done

say "Testing; the logs are in build/series-logs"
for part; do
	in_background judge "$part" "$logs/$part.out" run_part "$part"
done
wait
grep -sa '^# ' "$logs/cost.out" || true
sum_up "$logs"
