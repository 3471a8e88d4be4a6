#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh [PART]...: the tests of the kernel with the series, or those named.
# Documentation/series.rst says what each shows.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

ORDER=(records cost as-stock rdma-core mended data-rxe data-siw data-ib)
declare -A PARTS=(
	[records]='series/records.sh' [cost]='series/cost.sh' [as-stock]='scenarios/as-stock.sh'
	[rdma-core]='peers.sh' [mended]='ulps/mended.sh' [data-rxe]='ulps/data.sh rxe'
	[data-siw]='ulps/data.sh siw' [data-ib]='ulps/data.sh ib'
)
logs=$top/build/series-logs
failed=0

[ $# != 0 ] || set -- "${ORDER[@]}"
for part; do
	[ -n "${PARTS[$part]-}" ] || die "'$part' is not one of ${ORDER[*]}"
done
mkdir -p "$logs"
"${0%/*}/build.sh"

for part; do
	read -ra script <<<"${PARTS[$part]}"
	options=(-n -c 1 -m 2048 -t 1800 -k series-7.3 -l "$logs/$part.console")
	[ "$part" != cost ] || options+=(-i)
	[ "$part" != data-siw ] || options+=(-a thread_backlog_napi)
	start=$SECONDS
	if "$top/scripts/guest.sh" "${options[@]}" "$top/tools/testing/${script[0]}" "${script[@]:1}" \
		&>"$logs/$part.out" && grep -aq '^ok ' "$logs/$part.out"; then
		grep -a '^# ' "$logs/$part.out" || true
		echo "ok - $part ($(grep -ac '^ok ' "$logs/$part.out") checks, $((SECONDS - start)) s)"
	else
		grep -av '^ok ' "$logs/$part.out" || true
		echo "not ok - $part"
		failed=1
	fi
done
exit $failed
