#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run-tests.sh [-q] [-s] KERNEL... [-- SCENARIO...]: build for each kernel, run the
# scenarios that ask for its flavour, and count the results.
#
#   -q   run a scenario that has a "# quick:" line only on the flavour named there
#   -s   run the static checks and the host's too
#
# $JOBS tests run at once, $STRESS asks for their long forms, $COVERAGE is a
# directory for their gcov data, and $ALSO names more flavours, as A|B, whose
# scenarios the first kernel runs.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/jobs.sh
. "$top/scripts/jobs.sh"

logs=$top/build/logs

# run_scenario KERNEL FILE LOG: a scenario that checks nothing fails.  Emulating
# two CPUs costs much more, so those that race ask for them.
run_scenario()
{
	local options ulps

	read -ra ulps < <(sed -n 's/^# ulps: //p' "$2") || true
	[ ${#ulps[@]} = 0 ] || "$top/scripts/build-ulps.sh" "$1" "${ulps[@]}" || return
	read -ra options < <(sed -n 's/^# guest: //p' "$2") || true
	[ -z "${COVERAGE-}" ] || options+=(-o "$(mktemp -d "$COVERAGE/guest.XXXX")")
	"$top/scripts/guest.sh" -n -c 1 -k "$1" -l "$3.console" "${options[@]}" ${STRESS:+-t 14400} "$2" &&
		grep -aq '^ok ' "$3.out"
}

# start_scenario KERNEL FILE
start_scenario()
{
	local name

	name=$(basename "$2" .sh)
	in_background judge "$name on $1" "$logs/$name.$1.out" run_scenario "$1" "$2" "$logs/$name.$1"
}

# run_scenarios KERNEL FLAVOURS: all but the long races, which it adds to $races.
run_scenarios()
{
	local scenario

	for scenario in "${scenarios[@]}"; do
		grep -qE "^# kernels:.* ($2)( |\$)" "$scenario" || continue
		[ -z "$quick" ] || [[ $(sed -n 's/^# quick: //p' "$scenario") =~ ^($2|)$ ]] || continue
		if [ -n "${STRESS-}" ] && grep -q '^# guest:.* -c 2' "$scenario"; then
			races+=("$1" "$scenario")
		else
			start_scenario "$1" "$scenario"
		fi
	done
}

quick='' static=''
while getopts qs option; do
	case $option in
	q) quick=yes ;;
	s) static=yes ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))
kernels=()
while [ $# != 0 ] && [ "$1" != -- ]; do
	kernels+=("$1")
	shift
done
scenarios=("${@:2}")
[ ${#scenarios[@]} != 0 ] || scenarios=("$top"/tools/testing/scenarios/*.sh)
unlabelled=$(grep -L '^# kernels: ' "${scenarios[@]}") || true
[ -z "$unlabelled" ] || die "no '# kernels:' line in $unlabelled"

rm -rf "$logs"
mkdir -p "$logs"

built=()
for kernel in "${kernels[@]}"; do
	"$top/scripts/kernel.sh" "$kernel" >/dev/null
	say "Building for $kernel"
	if judge "a build for $kernel with W=1${static:+ and sparse}" "$logs/build.$kernel.out" \
		"$top/scripts/build.sh" ${static:+-s} "$kernel"; then
		built+=("$kernel")
	fi
done

say "Testing; the logs are in build/logs"
races=()
for kernel in "${built[@]}"; do
	run_scenarios "$kernel" "${kernel%-*}${ALSO:+|$ALSO}"
	ALSO=
done
# A long race has the host to itself, so that its CPUs really run at once.
for ((i = 0; i < ${#races[@]}; i += 2)); do
	wait
	start_scenario "${races[@]:i:2}"
done
if [ -n "$static" ]; then
	for check in "$top"/scripts/lint.sh "$top"/tools/testing/host/*.sh; do
		name=$(basename "$check" .sh)
		in_background judge "$name on the host" "$logs/$name.host.out" "$check"
	done
fi
sum_up "$logs" && [ "$passed" -gt ${#kernels[@]} ]
