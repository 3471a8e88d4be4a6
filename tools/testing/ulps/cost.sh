#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cost.sh NAME...: the instructions for each I/O of the stock and the converted ULPs,
# in a guest that counts them.  Both ends and the simulated RoCE ports are counted.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

RUNS=2

# Set $busy to the nanoseconds that the CPU has not been idle.
read_busy()
{
	local now idle waiting

	read -r now idle waiting < <(awk '/^now at/ { now = $3 } /idle_sleeptime/ { idle = $(NF - 1) }
		/iowait_sleeptime/ { print now, idle, $(NF - 1); exit }' /proc/timer_list)
	busy=$((now - idle - waiting))
}

# run_ios COUNT: messages, or direct reads and writes of one page, which is never split.
run_ios()
{
	case $name in
	rds | smc)
		"$name-transfer" $CLIENT $SERVER "$1"
		;;
	*)
		dd if=/dev/zero of="$near" bs=4k count=$(($1 / 2)) oflag=direct conv=notrunc status=none
		dd if="$near" of=/dev/null bs=4k count=$(($1 / 2)) iflag=direct status=none
		;;
	esac
}

# measure KIND COUNT: keep the least that so many I/Os take, since timers only add.
measure()
{
	local start run

	for ((run = 0; run < RUNS; run++)); do
		read_busy
		start=$busy
		run_ios "$2"
		read_busy
		((${least[$1$2]-1 << 62} <= busy - start)) || least[$1$2]=$((busy - start))
	done
}

# What starting a program costs drops out of the difference.
per_io()
{
	echo $(((${least[$1$((ios + 2))]} - ${least[${1}2]}) / ios))
}

sim_roce_pair roce-v1 roce-v1
ulp_join veth0 veth1
modprobe rdma_cm

for name; do
	declare -A least=()
	# Enough to drown what starting a program varies by.  A message is dearer than a page.
	ios=4000
	[[ ! $name =~ ^(rds|smc)$ ]] || ios=256
	for kind in stock converted converted stock; do
		ulp_load $kind "$name"
		"${name}_serve"
		"${name}_connect"
		measure $kind $((ios + 2))
		measure $kind 2
		"${name}_close"
		ulp_unload "$name"
	done
	stock=$(per_io stock) converted=$(per_io converted)
	echo "# $name: stock $stock, converted $converted"
	# Timers and the allocator's state move the count a little.
	check "$name costs no more than stock, within 1%" test $((converted * 100)) -le $((stock * 101)) -a "$stock" -gt 0
done
