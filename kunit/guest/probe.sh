# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Peers to probe, and kunit/fixtures/peer_probe.c; source it after lib.sh and sim.sh.

RESPONDER=/sys/module/probe_responder/parameters

# timed COMMAND...: sets $took, in milliseconds.
timed()
{
	local start=${EPOCHREALTIME/./} status=0

	"$@" || status=$?
	# shellcheck disable=SC2034 # for the caller
	took=$(((${EPOCHREALTIME/./} - start) / 1000))
	return $status
}

# ask_peer QUESTION: prints peer_probe's answer.
ask_peer()
{
	local file=/sys/module/peer_probe/parameters/ask

	echo "$*" >$file && echo "$(<$file)"
}

# respond HOW [NUMBER]: how probe_responder answers from now on, and which request it loses.
respond()
{
	put $RESPONDER/reply "$1" && put $RESPONDER/requests 0 && put $RESPONDER/lose "${2-0}"
}

# new_pair NEAR FAR [NAMESPACE]: sim_roce_pair, in place of the last one.  The ends know
# each other: ib_core waits out its time limit for a veth, which answers ARP too soon.
new_pair()
{
	if [ -d "$SIM/sim0" ]; then
		sim_remove sim0 sim1
		ip link delete veth0
	fi
	sim_roce_pair "$1,gids=16" "$2,gids=16" "${3-}"
	ping -c 1 -I veth0 192.0.2.2 >/dev/null
	[ -z "${3-}" ] || ping -c 1 2001:db8::2 >/dev/null
}

# add_gateways [NAMESPACE]: 198.51.100.2 is behind a gateway that is the peer itself, and
# 198.51.100.3 behind a router.
add_gateways()
{
	ip ${1:+-n "$1"} -batch - <<-END
		address add 198.51.100.2/32 dev veth1
		address add 198.51.100.3/32 dev veth1
	END
	ip -batch - <<-END
		route add 198.51.100.2 via 192.0.2.2 dev veth0
		route add 198.51.100.3 via 192.0.2.254 dev veth0
		neighbour add 192.0.2.254 lladdr 02:00:00:00:00:fe dev veth0
	END
	wait_for sim_has_gid sim1 198.51.100.3
}
