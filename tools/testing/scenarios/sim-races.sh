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

# On a debug kernel, starting a program costs more than all else in a round.  So the rounds
# keep to bash's own commands where they can, and this serves wait_for too.
mkfifo /run/silent
sleep()
{
	read -rt "$1" <>/run/silent || true
}

has_no_pinned_page()
{
	put /proc/sys/vm/stat_refresh 1
	[[ $(</proc/vmstat) =~ nr_foll_pin_acquired\ ([0-9]+).nr_foll_pin_released\ ([0-9]+) ]] &&
		[ "${BASH_REMATCH[1]}" = "${BASH_REMATCH[2]}" ]
}

is_clean()
{
	local device

	has_no_pinned_page && rdma resource show >/run/resources || return
	while read -r device; do
		[[ $device = *' ctx 0'* ]] || return
	done </run/resources
}

is_up()
{
	sim_all_active &&
		smpquery -C sim0 -t 500 nodedesc $(($(</sys/class/infiniband/sim1/ports/1/lid)))
}

is_churning()
{
	[[ $(</run/churn0) = ..* && $(</run/churn1) = ..* ]]
}

# start_traffic: two programs, whose ids go in $programs.
start_traffic()
{
	local i

	programs=()
	for i in 0 1; do
		: >/run/churn$i
		sim-verbs churn &>/run/churn$i &
		programs+=($!)
	done
	wait_for is_churning && sleep "0.$((RANDOM % 3))$((RANDOM % 10))"
}

stop_traffic()
{
	kill -KILL "${programs[@]}" 2>/dev/null
	wait "${programs[@]}" 2>/dev/null || true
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

# survives COMMAND...: under traffic, on a fabric that is up.
survives()
{
	start_traffic && "$@" && stop_traffic && wait_for is_clean
}

# recovers COMMAND...: and opensm brings the fabric up again.
recovers()
{
	survives "$@" && wait_for is_up
}

sim_hide_providers
modprobe ib_core recv_queue_size=64
modprobe rdma_sim hosts=2 user_verbs=1
sim_opensm sim0 sim1 -t 1000 --retries 1
wait_for is_up
check "each completion names its QP, though another thread destroys them" \
	sim-verbs churn $((STRESS ? 5000 : 20))
check "a program that ends leaves nothing behind" is_clean

for ((round = 0; round < rounds; round++)); do
	check "programs are killed" survives true
	case $((round % 3)) in
	0) check "the device of the responder goes" recovers remove_device 1 ;;
	1) check "the switch goes" recovers remove_switch ;;
	2) check "a cable fails" recovers shake_cable ;;
	esac
done

check "the device of the requester and of opensm goes" survives remove_device 0
sim_opensm_stop
sim_opensm sim0 sim1 -t 1000 --retries 1
wait_for is_up
check "the module is unloaded" survives rmmod rdma_sim
