# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Peers to probe, and kunit/fixtures/peer_probe.c; source it after lib.sh and sim.sh.

RESPONDER=/sys/module/probe_responder/parameters
# shellcheck disable=SC2034 # for scenarios
UNKNOWN_IPOIB_ADDRESS=00:00:00:48:fe:80:00:00:00:00:00:00:02:00:00:00:00:00:00:07

# timed COMMAND...: sets $took, in milliseconds.
timed()
{
	local start=${EPOCHREALTIME/./} status=0

	"$@" || status=$?
	# shellcheck disable=SC2034 # for the caller
	took=$(((${EPOCHREALTIME/./} - start) / 1000))
	return $status
}

# awake COMMAND...: under "guest.sh -i", the clock leaps whenever the guest idles, as it
# does to read a file of the host's.  So keep it busy, at the lowest priority.
awake()
{
	local spinner status=0

	while :; do :; done &
	spinner=$!
	chrt --idle -p 0 $spinner
	"$@" || status=$?
	kill $spinner
	wait $spinner || true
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

# add_gateways NAMESPACE|'': 198.51.100.2 is behind a gateway that is the peer itself, and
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

# The rest also takes tool.sh and cm.sh.

# finds TITLE STATUS CAUSE REGEX HOST: what "rdma-caps probe" says.  With $blind set,
# it does without rdma_caps.
finds()
{
	local outcome

	outcome rdma-caps -j ${blind:+--no-module} probe "$5"
	if [[ $outcome = "$2 "*\"cause\":\"$3\"* && $outcome =~ $4 ]]; then
		pass "$1"
	else
		fail "$1" "wanted: $2 $3 /$4/"$'\n'"actual: $outcome"
	fi
}

# listen_in NAMESPACE|'' [ADDRESS]: cm_steps listens there, on the port $service.
listen_in()
{
	local here there

	exec {here}</proc/self/ns/net {there}<"${1:+/run/netns/}${1:-/proc/self/ns/net}"
	cm_step open rc $here $there
	cm_step listen "${2-::}"
	exec {here}<&- {there}<&-
	# shellcheck disable=SC2034 # for the caller
	service=$(</sys/module/cm_steps/parameters/port)
}

# That listener takes one request in its life, so none has reached it if it takes this one.
check_listener_is_fresh()
{
	cm_step resolve - 192.0.2.2
	check "no probe has reached the listener" cm_step connect 5000
	cm_step close
}

# listen_on_tcp NAMESPACE PORT: it notes each connection in /run/accepted.
listen_on_tcp()
{
	# shellcheck disable=SC2016 # perl's
	ip netns exec "$1" perl -MIO::Socket::INET -e '$| = 1;
		$listener = IO::Socket::INET->new(LocalPort => shift, Listen => 1) or die;
		print "accepted\n" while $listener->accept' "$2" >/run/accepted &
	wait_for ip netns exec "$1" grep -q "$(printf ':%04X .* 0A ' "$2")" /proc/net/tcp
}
