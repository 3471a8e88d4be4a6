#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cost.sh NAME...: the instructions that the stock and the converted ULPs run for a write
# and a read, or a message, on simulated RoCE.  count-pages.c counts those in the ULP's
# modules, at both ends, and in rdma_caps.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

FIRST_PAGE=0xffffffffa0000
SAMPLES=20

# Set $code to the first page of each module's code and the number of them.  The last
# function may run on into the page after its own.
find_code()
{
	local module first last

	code=()
	grep -P '^\S+ [tT] .*\]$' /proc/kallsyms | sort >/run/functions
	for module in ${ULP_MODULES[$name]} rdma_caps; do
		read -r first last < <(grep -F "[${module//-/_}]" /run/functions | sed -n '1p; $p' | cut -c-13 | xargs)
		code+=("$((0x$first - FIRST_PAGE)):$((0x$last - 0x$first + 2))")
	done
}

# Set $counted to the instructions run there so far.
read_counts()
{
	local range count

	counted=0
	for range in "${code[@]}"; do
		for count in $(od -An -v -tu8 -j $((${range%:*} * 8)) -N $((${range#*:} * 8)) /run/out/pages); do
			counted=$((counted + count))
		done
	done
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

# Set $usual to the commonest count for an I/O.  Timers and batches add to some.
measure()
{
	local sample before

	[[ ! $name =~ ^(rds|smc)$ ]] || coproc sender { exec "$name-transfer" $CLIENT $SERVER paced; }
	one_io
	find_code
	read_counts
	for ((sample = 0; sample < SAMPLES; sample++)); do
		one_io
		sleep 0.05
		before=$counted
		read_counts
		echo $((counted - before))
	done >/run/samples
	read -r _ usual < <(sort -n /run/samples | uniq -c | sort -k1,1nr -k2,2n)
	stop "${sender_PID-}"
}

sim_roce_pair roce-v1 roce-v1
ulp_join veth0 veth1
modprobe rdma_cm

declare -A cost
for name; do
	for kind in stock converted; do
		ulp_load $kind "$name"
		"${name}_serve"
		"${name}_connect"
		measure
		cost[$kind]=$usual
		"${name}_close"
		ulp_unload "$name"
	done
	echo "# $name: stock ${cost[stock]}, converted ${cost[converted]}"
	check "$name costs no more than stock" test 0 -lt "${cost[converted]}" -a "${cost[converted]}" -le "${cost[stock]}"
done
