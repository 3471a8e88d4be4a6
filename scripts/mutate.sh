#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# mutate.sh [REGEX]: put each fault of tools/testing/mutations, or those that match, into
# a copy of the project, and check that a test notices.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

copy=$top/build/mutant
caught=0 survived=0

mkdir -p "$copy"
tar -C "$top" --exclude=./build --exclude=.git -c . | tar -C "$copy" -x
cd "$copy"
# An earlier run's last fault may still be in an object that is newer than its source.
grep -oP '^\w\S+' tools/testing/mutations | xargs touch

while IFS=$'\t' read -r file edit test; do
	read -ra test <<<"$test"
	sed -i "$edit" "$file"
	[ "$(diff "$top/$file" "$file" | grep -c '^<')" = 1 ] || die "'$edit' must change one line of $file"

	# A fault that does not compile proves nothing, so that ends the run.
	if [ "${test[0]}" = host ]; then
		make -s build/rules/seeded 2>build.log || die "'$edit' in $file: $(<build.log)"
		command=("tools/testing/host/${test[1]}.sh")
	else
		scripts/build.sh "${test[0]}" 2>build.log || die "'$edit' in $file: $(<build.log)"
		scenario=tools/testing/scenarios/${test[1]}.sh
		read -ra options < <(sed -n 's/^# guest: //p' "$scenario") || true
		command=(scripts/guest.sh -n -c 1 -k "${test[0]}" "${options[@]}" "$scenario" "${test[@]:2}")
	fi
	output=$("${command[@]}" 2>&1 </dev/null) || true
	if notice=$(grep -am1 -E '^not ok|the kernel reported a fault|: expected |ERROR: Address' <<<"$output"); then
		echo "ok - ${file##*/} $edit: ${notice#not ok - }"
		caught=$((caught + 1))
	else
		echo "not ok - ${file##*/} $edit survived"
		survived=$((survived + 1))
	fi
	cp "$top/$file" "$file"
done < <(grep -v -e '^#' -e '^$' "$top/tools/testing/mutations" | grep -E -- "${1-}")

echo "$caught passed, $survived failed"
[ $survived = 0 ] && [ $caught != 0 ]
