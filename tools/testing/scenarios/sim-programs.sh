#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# Programs on the simulated fabric: rdma-core's own, and a careless one of ours.
# With STRESS, there are more mutated requests, and every verb is taken away in turn.
# An argument is the number of those requests.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/faults.sh
. "$TOP/kunit/guest/faults.sh"

VERBS='rc uc ud mcast-attach rdma-read rdma-write send-imm write-imm atomics srq'

as_nobody()
{
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# remake_sim0 [SETTING]... PORT: as for sim_add, with a LID of 1.
remake_sim0()
{
	[ ! -d "$SIM/sim0" ] || sim_remove sim0
	sim_add sim0 user_verbs=1 "$@" && sim_cable sim0 sim1 && sim_activate sim0 sim1
}

# check_lacks VERB...
check_lacks()
{
	local verb left=" $VERBS " lacks=$* srq=' srq'

	for verb; do
		left=${left/ $verb / }
	done
	[[ $left = *' ud '* ]] || left=${left/ mcast-attach / }
	# The record counts an SRQ only with RC.
	[[ $left = *' rc '* ]] || left=${left/ rdma-read * srq/ srq} srq=
	remake_sim0 "ib,lacks=${lacks// /+}"
	check_eq "without $*, the other verbs work" "$(xargs <<<"$left")" "$(sim-verbs verbs | xargs)"
	check_eq "and they are those that rdma_caps lists" "$(xargs <<<"${left/ srq/$srq}")" \
		"$(grep -owE "${VERBS// /|}" "$(caps_file sim0 1 capabilities)" | xargs)"
}

is_charged_to_its_cgroup()
{
	local group=/run/cgroup/hoarder

	mkdir /run/cgroup && mount -t cgroup2 none /run/cgroup &&
		put /run/cgroup/cgroup.subtree_control +memory && mkdir $group || return
	(put $group/cgroup.procs 0 && exec sim-verbs hoard 2>/run/hoard) &
	wait_for grep -q holding /run/hoard || return
	[ "$(sed -n 's/^kernel //p' $group/memory.stat)" -gt $((200000 * 64)) ] && kill $! && ! wait $!
}

arrivals()
{
	sim_set sim0 seed "$1" && sim-verbs datagrams
}

check_cable_faults()
{
	local first

	sim_set sim0 drop_ppm 500000
	first=$(arrivals 7)
	check_match "a cable drops some datagrams" '0.*0.*1.*1|1.*1.*0.*0' "$first"
	check_eq "the same ones for the same seed" "$first" "$(arrivals 7)"
	check "and others for another" test "$first" != "$(arrivals 8)"
	sim_set sim0 drop_ppm 1000000
	check_fails "RC gives up on a cable that drops all" RDMA_WRITE sim-verbs transfer
	sim_set sim0 drop_ppm 50000
	sim_set sim1 drop_ppm 50000
	check "RC moves a long message both ways, though one packet in 20 is lost" sim-verbs transfer
	check "the far ports count the losses" test "$(sim_read sim0 counters/port_rcv_errors)" -gt 0
	sim_set sim0 drop_ppm 0
	sim_set sim1 drop_ppm 0
	sim_set sim0 delay_ms 700
	check "a cable delays a write" test "$(sim-verbs transfer)" -ge 700
	sim_set sim0 delay_ms 0
}

sim_hide_providers
modprobe ib_core recv_queue_size=64
modprobe -a rdma_sim ib_umad ib_uverbs
sim_add sim1 ib
check "by default no program can open a device" test ! -e /sys/class/infiniband/sim1/device/infiniband_verbs
sim_remove sim1
sim_add sim1 user_verbs=1 ib
check "with user_verbs one can" test -e /sys/class/infiniband/sim1/device/infiniband_verbs
remake_sim0 ib

for kind in rc uc ud srq; do
	check "ibv_${kind}_pingpong" sim_client_server sim0 sim1 "ibv_${kind}_pingpong" -c -n 20 -s 2000
done
check_eq "every verb works" "$VERBS" "$(sim-verbs verbs)"
check "a program reaches only memory that was registered for it" as_nobody sim-verbs memory
check "its objects count against its limit, until it lets go of them" as_nobody sim-verbs limits
check "mutated requests leave the bytes around an MR alone" \
	as_nobody sim-verbs mutated "${1:-$((STRESS ? 100000 : 300))}"
if [ -e /proc/self/fail-nth ]; then
	aim_faults ib_uverbs 16
	check "each allocation of each verb fails cleanly" sim-verbs faults
fi

# A debug kernel is many times slower, so there the rest is for the long form.
[[ $KERNEL = stock-* ]] || ((STRESS)) || exit 0

[[ $KERNEL = debug-* ]] || check "its queues count against its cgroup" is_charged_to_its_cgroup
check_cable_faults
check_lacks uc mcast-attach rdma-read send-imm srq
check_lacks ud rdma-write write-imm atomics
check_lacks rc
((!STRESS)) || for verb in $VERBS; do
	check_lacks "$verb"
done

remake_sim0 max_qp_wr=63 max_srq_wr=63 max_cqe=256 ib,max_mtu=1024,lacks=atomics
check_match "a program sees lower limits" \
	'max_qp_wr:\s+63\s.*max_cqe:\s+256\s.*ATOMIC_NONE.*max_mtu:\s+1024' "$(ibv_devinfo -v -d sim0)"
check_eq "and gets no QP or SRQ beyond them" "" "$(sim-verbs verbs || echo failed)"
sim_remove sim0 sim1
rmmod rdma_sim
