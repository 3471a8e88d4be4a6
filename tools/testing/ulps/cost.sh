#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cost.sh NAME...: the instructions that the stock and the converted ULPs run for a write
# and a read, or a message, on simulated RoCE.  count-code.c counts them, at both ends.
#
# The count for whole modules varies with the order of their threads.  So the verdict rests
# on the code that differs: rdma_caps, and the functions whose size the conversion changes.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

MODULES_START=0xffffffffa0000000
IOS=16

# functions FILE: the name and size of each.
functions()
{
	nm -S "$1" | awk '$3 ~ /^[tT]$/ { print $4, $2 }' | sort
}

# slots FIRST LAST: the first count for that range of addresses, and how many there are.
slots()
{
	echo "$((($1 - MODULES_START) >> 4)):$((($2 >> 4) - ($1 >> 4) + 1))"
}

# all_code MODULE: its last function is taken to end within a page, as a guard page follows.
all_code()
{
	local first last

	read -r first last < <(grep -F "[${1//-/_}]" /run/functions | sed -n '1p; $p' | cut -c-16 | xargs)
	slots "0x$first" $((0x$last + 4096))
}

# changed_code MODULE: in the $kind of it that is loaded, whose init functions have gone.
changed_code()
{
	local stock loaded other function size address

	stock=$(modinfo -n "$1") loaded=$CONVERTED/$1.ko other=$stock
	[ "$kind" = converted ] || other=$loaded loaded=$stock
	while read -r function size; do
		while read -r address _; do
			slots "0x$address" $((0x$address + 0x$size - 1))
		done < <(grep -F " $function"$'\t'"[${1//-/_}]" /run/functions || true)
	done < <(comm -23 <(functions "$loaded") <(functions "$other"))
}

# count SLOTS...: the instructions run there so far.
count()
{
	local range

	for range; do
		dd if=/run/out/counts bs=256k skip=$((${range%:*} * 8))B count=$((${range#*:} * 8))B status=none
	done | od -An -v -tu8 | awk '{ sum += $1 + $2 } END { printf "%.0f\n", sum }'
}

# Of one page, which is never split.
one_io()
{
	case $name in
	rds | smc)
		echo >&"${sender[1]}" && read -r -u "${sender[0]}"
		;;
	*)
		dd if=/dev/zero of="$near" bs=4k count=1 oflag=direct conv=notrunc status=none
		dd if="$near" of=/dev/null bs=4k count=1 iflag=direct status=none
		;;
	esac
}

measure()
{
	local module whole=() differing=() before io

	grep -P '^\S+ [tT] .*\]$' /proc/kallsyms | sort >/run/functions
	for module in ${ULP_MODULES[$name]}; do
		whole+=("$(all_code "$module")")
		mapfile -t -O ${#differing[@]} differing < <(changed_code "$module")
	done

	# An earlier module may have left counts at these addresses.
	before=$(count "${differing[@]}")
	"${name}_serve"
	"${name}_connect"
	[[ ! $name =~ ^(rds|smc)$ ]] || coproc sender { exec "$name-transfer" $CLIENT $SERVER paced; }
	one_io
	check "$name, $kind: the set-up has run changed code" test "$(count "${differing[@]}")" -gt "$before"
	differing+=("$(all_code rdma_caps)")

	before=("$(count "${whole[@]}")" "$(count "${differing[@]}")")
	for ((io = 0; io < IOS; io++)); do
		one_io
	done
	total[$kind]=$((($(count "${whole[@]}") - before[0]) / IOS))
	changed[$kind]=$(($(count "${differing[@]}") - before[1]))
	stop "${sender_PID-}"
	"${name}_close"
}

sim_roce_pair roce-v1 roce-v1
ulp_join veth0 veth1
modprobe rdma_cm

declare -A total changed
for name; do
	for kind in stock converted; do
		ulp_load $kind "$name"
		measure
		ulp_unload "$name"
	done
	echo "# $name: stock ${total[stock]}, converted ${total[converted]};" \
		"in changed code $((changed[stock] / IOS)) and $((changed[converted] / IOS))"
	check "$name costs no more than stock" test "${changed[converted]}" -le "${changed[stock]}" -a "${total[converted]}" -gt 0
done
