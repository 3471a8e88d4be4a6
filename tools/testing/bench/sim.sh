#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The simulator beside rxe, by perftest's own clock, and what each host of a fabric costs.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

# The guest's clock leaps whenever it waits for one of the host's files.
PATIENCE=10000

# per_message CLIENT SERVER TEST BYTES COUNT [OPTION]...: of three runs.  The programs give
# way to the kernel's workers, so that they do not spin while those have work.
per_message()
{
	local run

	for ((run = 0; run < 3; run++)); do
		sim_client_server "$1" "$2" chrt -i 0 "$3" -F -s "$4" -n "${@:5}" |
			awk -v test="$3" -v size="$4" '$1 == size {
				count = test == "ib_write_bw" ? size / $4 / 2^20 * 1e9 : $5 * 1000
			} END { printf "%d\n", count; exit !count }'
	done | sort -n | xargs
}

# compare TITLE TARGET TEST BYTES COUNT [OPTION]...
compare()
{
	local rxe ours

	rxe=$(per_message rxe0 rxe0 "${@:3}" -x 1)
	ours=$(per_message sim0 sim1 "${@:3}")
	row "$1" "$rxe" "$ours" "$2"
}

# Instructions for which the guest has not been idle.
busy()
{
	awk '$1 == "cpu0" { print $8 }' /proc/schedstat
}

# Idle workers and their stacks go after five minutes.  Slabs count by objects, not pages.
used_kib()
{
	local cache

	sleep 310
	put /proc/sys/vm/drop_caches 2
	settle
	for cache in /sys/kernel/slab/*/shrink; do
		put "$cache" 1
	done
	awk '/^(VmallocUsed|Percpu):/ { sum += $2 }
	     / : tunables / { sum += $2 * $4 / 1024 }
	     END { printf "%d\n", sum }' /proc/meminfo /proc/slabinfo
}

# bring_up HOSTS: opensm ends after one sweep, so nothing spends instructions on waiting.
bring_up()
{
	sim_two_tiers $(($1 / 8)) 8
	OSM_CACHE_DIR=/run OSM_TMP_DIR=/run opensm -F /dev/null -t 5000 -f /dev/null --once >/dev/null
	rm /run/guid2*
}

take_down()
{
	sim_all_active
	# shellcheck disable=SC2046 # names
	sim_remove $(ls "$SIM")
}

measure_time()
{
	local start

	settle
	start=$(busy)
	bring_up "$1"
	settle
	time[$1]+=" $(($(busy) - start))"
	take_down
}

measure_memory()
{
	local before

	before=$(used_kib)
	bring_up "$1"
	memory[$1]+=" $(($(used_kib) - before))"
	take_down
}

# growth FROM TO FROM-FIGURES TO-FIGURES: for each further host, in each of the runs.
growth()
{
	awk -v hosts=$(($2 - $1)) '{
		for (i = 1; i <= NF / 2; i++)
			printf "%d\n", ($(NF / 2 + i) - $i) / hosts
	}' <<<"$3 $4" | sort -n | xargs
}

add_bench_port
ip link set eth0 mtu 9000
ip link set peer0 mtu 9000
modprobe rdma_sim hosts=2 user_verbs=1
sim_opensm sim0 sim1 -s 0

table "Instructions for each message" rxe Simulator
compare "ib_write_bw, 64 bytes" '>=2' ib_write_bw 64 2000
compare "ib_write_bw, 1 MiB" '>=2' ib_write_bw 1048576 10
compare "ib_send_lat, 64 bytes" '>=2' ib_send_lat 64 20
compare "ib_send_lat, 1 MiB" '>=2' ib_send_lat 1048576 10
# It posts its first 512 receives before it starts the clock, so a short run would omit that verb.
compare "ib_send_lat -e, 64 bytes" '' ib_send_lat 64 2000 -e
rmmod rdma_sim
sim_opensm_stop
remove_bench_port

modprobe rdma_sim
# This run only fills the caches, which measuring memory empties.
bring_up 8
take_down
time=() memory=()
for measure in measure_time measure_memory; do
	for hosts in 8 32 64 8 32 64 8 32 64; do
		$measure $hosts
	done
done
table "Each further host, on two tiers" "From 8 to 32" "From 32 to 64"
row "Set-up, in instructions" "$(growth 8 32 "${time[8]}" "${time[32]}")" \
	"$(growth 32 64 "${time[32]}" "${time[64]}")" '>=0.8'
row "Kernel memory, in KiB" "$(growth 8 32 "${memory[8]}" "${memory[32]}")" \
	"$(growth 32 64 "${memory[32]}" "${memory[64]}")" '>=0.8'
rmmod rdma_sim ib_umad ib_uverbs
