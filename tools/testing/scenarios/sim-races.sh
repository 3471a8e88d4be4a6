#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug kcsan
# guest: -c 2
# Programs destroy QPs while they poll, and are killed or lose their device, cable
# or switch at random times.  With STRESS there are more rounds.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

rounds=${1:-$((STRESS ? 200 : 3))}
RANDOM=$SEED

# The pages that are pinned, for any reason.
pinned()
{
	echo $(($(sed -n 's/^nr_foll_pin_acquired //p' /proc/vmstat) -
		$(sed -n 's/^nr_foll_pin_released //p' /proc/vmstat)))
}

is_clean()
{
	put /proc/sys/vm/stat_refresh 1
	[ "$(pinned)" = 0 ] && ! rdma resource show | grep -v ' ctx 0'
}

is_up()
{
	sim_all_active && smpquery -C sim0 -t 500 nodedesc "$(($(sim_read sim1 lid)))"
}

# start_traffic: two programs, whose ids go in $programs.
start_traffic()
{
	local i

	programs=()
	for i in 0 1; do
		sim-verbs churn &>/run/churn$i &
		programs+=($!)
	done
	wait_for grep -q '^\.\.' /run/churn0 && wait_for grep -q '^\.\.' /run/churn1 &&
		sleep "0.$((RANDOM % 30 / 10))$((RANDOM % 10))"
}

stop_traffic()
{
	kill -KILL "${programs[@]}" 2>/dev/null
	wait "${programs[@]}" 2>/dev/null
	rm /run/churn[01]
}

# A program learns that its device has gone, and ends by itself.
remove_device()
{
	put "$SIM/sim$1/enable" 0 && ! wait "${programs[0]}" && ! wait "${programs[1]}" &&
		put "$SIM/sim$1/enable" 1 && sim_cable "sim$1" "switch0/$(($1 + 1))"
}

remove_switch()
{
	put "$SIM/switch0/enable" 0 && put "$SIM/switch0/enable" 1 &&
		sim_cable sim0 switch0/1 && sim_cable sim1 switch0/2
}

shake_cable()
{
	sim_set switch0/2 drop_ppm 200000 && sim_set switch0/2 jitter_ms 10 && sleep 0.2 &&
		sim_pull sim1 && sim_cable sim1 switch0/2 &&
		sim_set switch0/2 drop_ppm 0 && sim_set switch0/2 jitter_ms 0
}

# survives COMMAND...: under traffic.
survives()
{
	wait_for is_up && start_traffic && "$@" && stop_traffic && wait_for is_clean
}

sim_hide_providers
modprobe ib_core recv_queue_size=64
modprobe rdma_sim hosts=2 user_verbs=1
sim_opensm sim0 sim1 -t 1000 --retries 1
check "each completion names its QP, though another thread destroys them" \
	sim-verbs churn $((STRESS ? 5000 : 20))
check "a program that ends leaves nothing behind" is_clean

for ((round = 0; round < rounds; round++)); do
	check "programs are killed" survives true
	case $((round % 3)) in
	0) check "the device of the responder goes" survives remove_device 1 ;;
	1) check "the switch goes" survives remove_switch ;;
	2) check "a cable fails" survives shake_cable ;;
	esac
done

check "the device of the requester and of opensm goes" survives remove_device 0
sim_opensm_stop
sim_opensm sim0 sim1 -t 1000 --retries 1
check "the module is unloaded" survives rmmod rdma_sim
