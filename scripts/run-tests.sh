#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run-tests.sh [-s] KERNEL... [-- SCENARIO...]: build for each kernel, run the
# scenarios that ask for its flavour, and count the results.
#
#   -s   run the static checks too
#
# $JOBS guests run at once, $STRESS asks for their long forms, and $COVERAGE is
# a directory for their gcov data.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

logs=$top/build/logs
passed=0 failed=0

# step TITLE COMMAND...: a check on the host.
step()
{
	local start=$SECONDS

	if "${@:2}"; then
		echo "ok - $1 ($((SECONDS - start)) s)"
		passed=$((passed + 1))
	else
		echo "not ok - $1"
		failed=$((failed + 1))
		return 1
	fi
}

# run_scenario KERNEL FILE: its log ends in a verdict on the guest as a whole.
run_scenario()
{
	local name start=$SECONDS log options

	name=$(basename "$2" .sh)
	log=$logs/$name.$1
	read -ra options < <(sed -n 's/^# guest: //p' "$2") || true
	[ -z "${COVERAGE-}" ] || options+=(-o "$(mktemp -d "$COVERAGE/$name.XXX")")
	if "$top/scripts/guest.sh" -n -k "$1" -l "$log.console" ${STRESS:+-t 14400} "${options[@]}" "$2" \
		&>"$log.out" && grep -aq '^ok ' "$log.out" && ! grep -aq '^not ok ' "$log.out"; then
		echo "ok - $name on $1: $(grep -ac '^ok ' "$log.out") checks ($((SECONDS - start)) s)" |
			tee -a "$log.out"
	else
		echo "not ok - $name on $1" >>"$log.out"
		grep -av '^ok ' "$log.out"
	fi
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
[ ${#scenarios[@]} != 0 ] || scenarios=("$top"/kunit/scenarios/*.sh)

rm -rf "$logs"
mkdir -p "$logs"

if [ -n "$static" ]; then
	shopt -s nullglob
	for check in "$top"/scripts/lint.sh "$top"/kunit/host/*.sh; do
		step "$(basename "$check" .sh)" "$check" || true
	done
fi

built=()
for kernel in "${kernels[@]}"; do
	if step "a build for $kernel with W=1${static:+ and sparse}" \
		"$top/scripts/build.sh" ${static:+-s} "$kernel"; then
		built+=("$kernel")
	fi
done

say "Running the guests"
for kernel in "${built[@]}"; do
	for scenario in "${scenarios[@]}"; do
		grep -q '^# kernels: ' "$scenario" || die "$scenario has no '# kernels:' line"
		grep -qE "^# kernels:.* (${kernel%-*}|$kernel)( |\$)" "$scenario" || continue
		while [ "$(jobs -pr | wc -l)" -ge "${JOBS:-$(nproc)}" ]; do
			wait -n
		done
		run_scenario "$kernel" "$scenario" &
	done
done
wait

results=$(find "$logs" -name '*.out' -exec cat {} +)
[ -n "$results" ] || step "some scenario ran" false || true
passed=$((passed + $(grep -ac '^ok ' <<<"$results" || true)))
failed=$((failed + $(grep -ac '^not ok ' <<<"$results" || true)))
echo "$passed passed, $failed failed"
[ $failed = 0 ]
