#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The simulator beside rxe, by perftest's own clock, and what each host of a fabric costs.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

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

# Instructions for which the guest has not been idle, to 10 million.
busy()
{
	awk '{ printf "%.0f\n", ($1 - $2) * 1e9 }' /proc/uptime
}

used_kib()
{
	local cache

	settle
	put /proc/sys/vm/drop_caches 2
	for cache in /sys/kernel/slab/*/shrink; do
		put "$cache" 1
	done
	put /proc/sys/vm/stat_refresh 1
	awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# measure_fabric HOSTS: from an empty module until opensm has made every port active.
measure_fabric()
{
	local before start

	before=$(used_kib)
	start=$(busy)
	sim_two_tiers $(($1 / 8)) 8
	sim_opensm sim0 sim$(($1 - 1)) -s 0
	wait_for sim_all_active
	time[$1]+=" $(($(busy) - start))"
	sim_opensm_stop
	memory[$1]+=" $(($(used_kib) - before))"
	# shellcheck disable=SC2046 # names
	sim_remove $(ls "$SIM")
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
compare "ib_send_lat -e, 64 bytes" '' ib_send_lat 64 200 -e
rmmod rdma_sim
sim_opensm_stop
remove_bench_port

modprobe rdma_sim
# This run only fills the caches.
measure_fabric 8
time=() memory=()
for hosts in 8 32 64 8 32 64 8 32 64; do
	measure_fabric $hosts
done
table "Each further host, on two tiers" "From 8 to 32" "From 32 to 64"
row "Set-up, in instructions" "$(growth 8 32 "${time[8]}" "${time[32]}")" \
	"$(growth 32 64 "${time[32]}" "${time[64]}")" '>=0.8'
row "Kernel memory, in KiB" "$(growth 8 32 "${memory[8]}" "${memory[32]}")" \
	"$(growth 32 64 "${memory[32]}" "${memory[64]}")" '>=0.8'
rmmod rdma_sim ib_umad ib_uverbs
