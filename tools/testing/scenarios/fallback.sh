#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# The converted RDMA CM reaches a peer that has only the other RoCE version.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/probe.sh
. "$TOP/kunit/guest/probe.sh"

SWITCH=$(caps_file sim0 1 fallback)
DEFAULT=$(caps_file sim0 1 default_protocol)
PEER='from=192.0.2.1 to=192.0.2.2'

# resolves TITLE COUNT ARGUMENTS VERSIONS PACKETS: so many ids at once get those versions,
# and sim0 sends so many packets for them.
resolves()
{
	local before answer

	before=$(packets_sent)
	answer=$(ask_peer crowd "$2" "$3")
	check_eq "$1" "$4 failed=0, $5 packets" "$answer, $(($(packets_sent) - before)) packets"
}

packets_sent()
{
	echo $(($(sim_counter sim0 roce-v1 tx) + $(sim_counter sim0 roce-v2 tx)))
}

check_switch()
{
	local text

	check_eq "fallback= applies to each port with both versions" 'on off' \
		"$(<"$SWITCH") $(<"$(caps_file sim1 1 fallback)")"
	for text in $'OFF\r\n:off' 1:on no:off $' On\n:on' 0:off; do
		put "$SWITCH" "${text%:*}"
		check_eq "the switch takes $(printf %q "${text%:*}")" "${text#*:}" "$(<"$SWITCH")"
	done
	check_fails "but no other word" 'Invalid argument' put "$SWITCH" onward
	check_fails "nor a user without CAP_NET_ADMIN" 'not permitted' \
		setpriv --bounding-set -net_admin tee "$SWITCH" <<<on
	check_fails "nor a port with one version" 'not supported' put "$(caps_file sim1 1 fallback)" on
	check_eq "none of which changed anything" off "$(<"$SWITCH")"
}

check_log()
{
	check_eq "the log says why, once" "sim0: port 1 falls back for 192.0.2.2: $1" \
		"$(dmesg | grep -o 'sim0: .* falls back.*')"
}

check_v1_peer()
{
	resolves "off, the default is used and nothing is sent" 1 "$PEER" 'v1=0 v2=1' 0
	put "$SWITCH" on
	dmesg -C
	# One by v1, and three by v2.
	resolves "on, a thousand ids share one probe" 1000 "$PEER" 'v1=1000 v2=0' 4
	check_log 'the peer answers only on roce-v1, not on roce-v2'
	check "NVMe-oF reaches a v1-only peer" nvme_round_trip 192.0.2.2 192.0.2.1
	resolves "a named version stays" 1 "$PEER protocol=roce-v2" 'v1=0 v2=1' 0

	put "$SWITCH" off
	resolves "off again, what is remembered is not used" 1 "$PEER" 'v1=0 v2=1' 0
	put "$DEFAULT" roce-v1
	resolves "behind a gateway, a default of v1 stays for a peer that answers on it" 1 \
		'from=192.0.2.1 to=198.51.100.2' 'v1=1 v2=0' 4
	check "and NVMe-oF reaches that peer" nvme_round_trip 198.51.100.2 192.0.2.1
}

check_v2_peer()
{
	new_pair roce roce-v2
	add_gateways ''
	put "$SWITCH" off
	put "$DEFAULT" roce-v1
	check "and one with v2 beyond a router" nvme_round_trip 198.51.100.3 192.0.2.1
	put "$SWITCH" on
	dmesg -C
	check "a default of v1 reaches a v2-only peer" nvme_round_trip 192.0.2.2 192.0.2.1
	check_log 'the peer answers only on roce-v2, not on roce-v1'
}

# A silent peer takes two seconds, and gets eight packets.
check_many_peers()
{
	local before took

	ip route add 10.0.0.0/8 via 192.0.2.254 dev veth0
	before=$(packets_sent)
	timed ask_peer spread 1100 to=10.0.0.1 >/run/answer
	check_eq "more silent peers than there is room for all get an address" 'v1=0 v2=1100 failed=0' \
		"$(</run/answer)"
	check "and no more than 64 are asked at once" \
		test $(($(packets_sent) - before)) -le $((64 * 8 * (took / 2000 + 1)))
}

check_changing_peer()
{
	local remembered left

	new_pair roce roce far
	ip -n far address add 2001:db8::3/64 dev veth1 nodad
	ping -c 1 2001:db8::3 >/dev/null
	modprobe probe_responder device=sim1
	respond none
	resolves "a silent peer gets the default" 1 to=2001:db8::2 'v1=0 v2=1' 8
	remembered=$SECONDS
	respond true
	put "$DEFAULT" roce-v1
	resolves "which is remembered" 1 to=2001:db8::2 'v1=1 v2=0' 0

	respond none
	check_eq "ids can be destroyed while they wait" 'v1=0 v2=0 failed=0' \
		"$(ask_peer abandon 10 to=2001:db8::3)"
	rmmod probe_responder
	put "$SIM/sim1/enable" 0
	sim_set sim1 personality roce-v2
	put "$SIM/sim1/enable" 1
	nsenter --net=/run/netns/far tee "$SIM/sim1/1/netdev" <<<veth1 >/dev/null
	sim_cable sim0 sim1
	wait_for sim_has_gid sim1 2001:0db8:0000:0000:0000:0000:0000:0002
	left=$((remembered + 11 - SECONDS))
	sleep $((left > 0 ? left : 0))
	resolves "ten seconds later, a peer that has changed is noticed" 1 to=2001:db8::2 'v1=0 v2=1' 4
}

has_sent()
{
	[ "$(packets_sent)" -ge "$1" ]
}

# The ids wait for two seconds, in which a debug kernel may not even start "rdma" to show
# them.  They are all there when the probe tries again.
check_removal()
{
	local before

	sim_pull sim1
	sim_cable sim0 sim0
	before=$(packets_sent)
	ask_peer crowd 10 to=192.0.2.2 >/run/answer &
	wait_for has_sent $((before + 4))
	put "$SIM/sim0/enable" 0
	wait $!
	# The probe ends with the device, so an id may get its address just before the removal.
	check "each waiting id gets an event when the device goes" \
		test $(($(tr ' ' + </run/answer | sed 's/[a-z][a-z12]*=//g'))) -ge 10
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe rdma_caps fallback=on
modprobe peer_probe
new_pair roce roce-v1
add_gateways ''
check_switch
check_v1_peer
check_v2_peer
check_many_peers
check_changing_peer
check_removal
