#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run-tests.sh [-s] KERNEL... [-- SCENARIO...]: build for each kernel, run the
# scenarios that ask for its flavour, and count the results.
#
#   -s   run the static checks and the host's too
#
# $JOBS tests run at once, $STRESS asks for their long forms, $COVERAGE is a
# directory for their gcov data, and $ALSO is one more flavour whose scenarios
# the first kernel runs.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

logs=$top/build/logs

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

# run_scenario KERNEL FILE LOG: a scenario that checks nothing fails.  Emulating
# two CPUs costs much more, so those that race ask for them.
run_scenario()
{
	local options ulps

	read -ra ulps < <(sed -n 's/^# ulps: //p' "$2") || true
	[ ${#ulps[@]} = 0 ] || "$top/scripts/build-ulps.sh" "$1" "${ulps[@]}" || return
	read -ra options < <(sed -n 's/^# guest: //p' "$2") || true
	[ -z "${COVERAGE-}" ] || options+=(-o "$(mktemp -d "$COVERAGE/guest.XXXX")")
	"$top/scripts/guest.sh" -n -c 1 -k "$1" -l "$3.console" ${STRESS:+-t 14400} "${options[@]}" "$2" &&
		grep -aq '^ok ' "$3.out"
}

# run_scenarios KERNEL FLAVOURS
run_scenarios()
{
	local scenario name alone

	for scenario in "${scenarios[@]}"; do
		name=$(basename "$scenario" .sh)
		grep -qE "^# kernels:.* ($2)( |\$)" "$scenario" || continue
		# A long race has the host to itself, so that its CPUs really run at once.
		alone=${STRESS:+$(sed -n '/^# guest:.* -c 2/p' "$scenario")}
		[ -z "$alone" ] || wait
		in_background judge "$name on $1" "$logs/$name.$1.out" \
			run_scenario "$1" "$scenario" "$logs/$name.$1"
		[ -z "$alone" ] || wait
	done
}

static=
if [ "${1-}" = -s ]; then
	static=yes
	shift
fi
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
for kernel in "${built[@]}"; do
	run_scenarios "$kernel" "${kernel%-*}${ALSO:+|$ALSO}"
	ALSO=
done
if [ -n "$static" ]; then
	for check in "$top"/scripts/lint.sh "$top"/tools/testing/host/*.sh; do
		name=$(basename "$check" .sh)
		in_background judge "$name on the host" "$logs/$name.host.out" "$check"
	done
fi
wait

passed=$(cat "$logs"/*.out | grep -ac '^ok ') || true
failed=$(cat "$logs"/*.out | grep -ac '^not ok ') || true
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" -gt ${#kernels[@]} ]
