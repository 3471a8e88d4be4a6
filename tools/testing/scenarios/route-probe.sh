#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# rdma_route_probe(), against peers on which only ib_mad answers, and against one that cheats.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/probe.sh
. "$TOP/kunit/guest/probe.sh"
# shellcheck source=kunit/guest/faults.sh
. "$TOP/kunit/guest/faults.sh"

BOTH='ok: the peer answers on roce-v1 and roce-v2'
ONLY_V1='protocol-mismatch: the peer answers only on roce-v1, not on roce-v2'
SILENT='silent: the peer does not answer on roce-v1 or roce-v2'

# probe TITLE ARGUMENTS ANSWER
probe()
{
	check_eq "$1" "$3" "$(ask_peer probe "$2")"
}

check_versions()
{
	new_pair roce roce-v2 far
	probe "a v2-only peer" to=192.0.2.2 'ok: the peer answers on roce-v2'
	probe "is a mismatch for a route by v1" "to=2001:db8::2 protocol=roce-v1" \
		'protocol-mismatch: the peer answers only on roce-v2, not on roce-v1'
	probe "no host" to=192.0.2.9 "no-host: no host answers for the next hop's address"
	probe "a refusal cannot be probed" to=203.0.113.1 'refused -EINVAL'
	probe "nor a group" "to=224.0.0.9 dev=veth0" 'refused -EINVAL'
	probe "nor a route without a peer" dev=veth0 'refused -EINVAL'

	new_pair roce roce-v1 far
	add_gateways far
	probe "a v1-only peer" to=192.0.2.2 "$ONLY_V1"
	probe "by IPv6" to=2001:db8::2 "$ONLY_V1"
	probe "as its own gateway" to=198.51.100.2 "$ONLY_V1"

	new_pair roce roce far
	add_gateways far
	probe "a peer with both" to=192.0.2.2 "$BOTH"
	probe "v1 does not cross a router" to=198.51.100.3 'ok: the peer answers on roce-v2'
	probe "this host's own address" to=192.0.2.1 "$BOTH"
}

check_cheats()
{
	local lost how before

	ip -n far address add 192.0.2.3/24 dev veth1
	wait_for sim_has_gid sim1 192.0.2.3
	modprobe probe_responder device=sim1
	for lost in 1 2; do
		respond true $lost
		probe "losing packet $lost changes nothing" to=192.0.2.2 "$BOTH"
		check_eq "and it alone is sent again" 3 "$(<$RESPONDER/requests)"
	done
	for how in late version address; do
		respond $how
		before=$(sim_counter sim0 roce-v2 rx)
		probe "a reply that is wrong ($how) is ignored" to=192.0.2.2 "$SILENT"
		check_eq "though each arrived" 4 $(($(sim_counter sim0 roce-v2 rx) - before))
	done
}

# The asker is killed, so the answer is read apart.
start_probe()
{
	ask_peer probe "$1" >/dev/null &
	asker=$!
	wait_for "${@:2}"
}

is_asked()
{
	[ "$(<$RESPONDER/requests)" != 0 ]
}

# The search takes three seconds, which a debug kernel can need to start "ip".
is_sought()
{
	[[ $(</proc/net/arp) = *"$1 "* ]]
}

last_answer()
{
	wait "$asker" 2>/dev/null || true
	cat /sys/module/peer_probe/parameters/ask
}

check_interruptions()
{
	local asker

	respond none
	start_probe to=192.0.2.2 is_asked
	kill -KILL "$asker"
	last_answer >/run/answer
	check_eq "a kill ends the wait" 'refused -EINTR' "$(</run/answer)"

	respond none
	start_probe to=192.0.2.2 is_asked
	put "$SIM/sim0/enable" 0
	last_answer >/run/answer
	check_eq "so does the device's removal" 'refused -ESTALE' "$(</run/answer)"

	new_pair roce roce far
	start_probe to=192.0.2.10 is_sought 192.0.2.10
	put "$SIM/sim0/enable" 0
	last_answer >/run/answer
	check_eq "also while the neighbour is sought" 'refused -ESTALE' "$(</run/answer)"
	rmmod probe_responder
}

check_faults()
{
	local count=0 answer=fault:

	new_pair roce roce far
	aim_faults rdma_caps 32
	while [[ $answer = fault:* ]]; do
		count=$((count + 1))
		answer=$(ask_peer probe to=192.0.2.2 fail=$count)
		[[ $answer = @(fault: |)@(refused -ENOMEM|"$BOTH") ]] || break
	done
	check_eq "each of $count allocations may fail" "$BOTH" "$answer"
	check "and some did" test $count -gt 10
}

check_infiniband()
{
	sim_remove sim0 sim1
	ip link delete veth0
	sim_add sim0 ib
	sim_add sim1 ib,cable=sim0
	modprobe ib_ipoib
	sim_opensm sim1 sim0
	sim_ipoib_pair far
	probe "InfiniBand" to=192.0.2.2 'ok: the peer answers on ib'
	probe "by IPv6" to=2001:db8::2 'ok: the peer answers on ib'
	ip neighbour add 192.0.2.7 dev ib0 lladdr $UNKNOWN_IPOIB_ADDRESS
	probe "a port that the subnet manager does not know" to=192.0.2.7 \
		'no-path: the subnet manager gives no path to the peer in this partition'
	sim_ipoib_unload far
	sim_opensm_stop
	sim_remove sim0 sim1
}

check_rxe()
{
	add_quiet_rxe 198.18.0.1/24
	wait_for sim_has_gid rxe0 198.18.0.1
	probe "rxe answers itself" to=198.18.0.1 'ok: the peer answers on roce-v2'
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe peer_probe
check_versions
check_cheats
check_interruptions
if [[ ${STRESS-} = 1 && -e /proc/self/fail-nth ]]; then
	check_faults
fi
check_eq "no QP is left" '' "$(rdma resource show qp type UD)"
check_infiniband
check_rxe
