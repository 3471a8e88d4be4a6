#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
# Routes and QPs on the real software drivers, rxe and siw, and with failing allocations.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/route.sh
. "$TOP/kunit/guest/route.sh"

declare container1 container2 bare

ranking()
{
	route "no device at all" "" "refused namespace"
	ip -batch - <<-EOF
		link add eth0 address 02:00:00:00:00:01 up type dummy
		link add plain up type dummy
		address add 203.0.113.1/24 dev plain
	EOF
	add_soft_device rxe rxe0 eth0
	route "a GID that ib_core made, with no address" "" "refused no-address"
	ip address add fe80::ff:fe00:1/64 dev eth0
	route "only a link-local GID" "" "rxe0/1 0 v2 fe80::ff:fe00:1 eth0 roce-v2 only"
	ip address add 169.254.0.1/16 dev eth0
	route "link-local IPv4 before link-local IPv6" "" "rxe0/1 1 v2 169.254.0.1 eth0"
	ip address add 192.0.2.1/24 dev eth0
	route "global before link-local" "" "rxe0/1 2 v2 192.0.2.1 eth0"
	ip -batch - <<-EOF
		address add 2001:db8::1/64 dev eth0
		address add 10.0.0.1/24 dev eth0
		address add fe80::1/64 dev eth0
	EOF
	route "a source alone" from=10.0.0.1 "rxe0/1 4 v2 10.0.0.1 eth0"
	route "the lowest index" "" "rxe0/1 2 v2 192.0.2.1"
	route "a wildcard fixes the family" from=:: "rxe0/1 3 v2 2001:db8::1"
	ip address del 192.0.2.1/24 dev eth0
	route "past a hole; private IPv4 before global IPv6" "" "rxe0/1 4 v2 10.0.0.1"
	ip address del 10.0.0.1/24 dev eth0
	route "global IPv6 before link-local IPv4" device=rxe0 "rxe0/1 3 v2 2001:db8::1"
	route "a wildcard destination" to=0.0.0.0 "rxe0/1 1 v2 169.254.0.1"
	ip -batch - <<-EOF
		address add 192.0.2.1/24 dev eth0
		route add 198.51.100.0/24 via 192.0.2.254
		route add 2001:db8:100::/64 via fe80::fe dev eth0
	EOF
}

destinations()
{
	local eth0

	read -r eth0 </sys/class/net/eth0/ifindex
	route "on-link" to=192.0.2.2 "rxe0/1 * v2 192.0.2.1 eth0 roce-v2 only src=::ffff:192.0.2.1"
	route "through a gateway" to=198.51.100.1 "rxe0/1 * v2 192.0.2.1 eth0"
	route "v4-mapped" "to=::ffff:192.0.2.2 from=192.0.2.1" "rxe0/1 * v2 192.0.2.1 eth0"
	route "IPv6" to=2001:db8::2 "rxe0/1 3 v2 2001:db8::1 eth0"
	route "IPv6 through a gateway" to=2001:db8:100::2 "rxe0/1 3 v2 2001:db8::1 eth0"
	route "link-local with a scope" "to=fe80::2%$eth0" "rxe0/1 * v2 fe80::1 eth0"
	route "link-local with a netdev" "to=fe80::2 dev=eth0" "rxe0/1 * v2 fe80::1 eth0"
	route "a local address" to=192.0.2.1 "rxe0/1 * v2 192.0.2.1 eth0"
	route "a local IPv6 address" to=2001:db8::1 "rxe0/1 3 v2 2001:db8::1 eth0"
	route "a local link-local address" "to=fe80::1%$eth0" "rxe0/1 * v2 fe80::1 eth0"
	route "a group" "to=239.1.1.1 from=192.0.2.1" "rxe0/1 * v2 192.0.2.1 eth0"
	route "an IPv6 group" "to=ff02::1%$eth0" "rxe0/1 * v2 fe80::1 eth0"

	route "no scope" to=fe80::2 "refused no-scope -EINVAL final"
	route "no scope for a source" from=fe80::1 "refused no-scope"
	route "two scopes" "to=fe80::2%$eth0 dev=plain" "refused invalid -EINVAL final"
	route "two families" "to=192.0.2.2 from=2001:db8::1" "refused family -EAFNOSUPPORT final"
	route "another family" to=af-ib "refused family"
	route "a group as source" from=239.1.1.1 "refused invalid"
	route "no such protocol" protocol=none "refused invalid"
	route "no such need" needs=none "refused invalid"
	route "a port without a device" port=1 "refused invalid"
	route "no such port" "device=rxe0 port=2" "refused no-port -ENODEV final"
	route "no such netdev" dev=9999 "refused no-netdev -ENODEV final"
	route "broadcast" to=255.255.255.255 "refused broadcast"
	route "a subnet's broadcast" to=192.0.2.255 "refused broadcast"
	route "the loopback" to=127.0.0.1 "refused not-rdma -ENODEV final: lo: "
	route "another netdev" to=203.0.113.2 "refused not-rdma -ENODEV final: plain: "
	route "another netdev's local address" to=203.0.113.1 "refused not-rdma * plain: "
	route "no route" to=10.9.9.9 "refused unreachable -ENETUNREACH retry: no IP route"
	route "no IPv6 route" to=2001:db8:9::9 "refused unreachable"
	route "a foreign source" "to=192.0.2.2 from=192.0.2.9" "refused no-source -EADDRNOTAVAIL retry"
	route "a source of another netdev" "from=203.0.113.1 dev=eth0" "refused no-source"
	route "an absent protocol" "to=192.0.2.2 protocol=iboe" \
		"refused unsupported -EOPNOTSUPP final: eth0: rxe0/1: roce-v1 is not supported"
	route "unmet needs" "to=192.0.2.2 needs=sa sge=99" \
		"refused needs -EOPNOTSUPP final: eth0: rxe0/1: missing sa; send-sge: needs 99, has "
	ip -batch - <<-EOF
		route add prohibit 10.1.0.0/16
		route add blackhole 2001:db8:8::/64
		route add 10.2.0.0/16 dev eth0 src 203.0.113.1
		route add 10.3.0.0/16 via 192.0.2.254 table 7
		route add 10.3.0.0/16 via 203.0.113.254
		rule add to 10.3.3.0/24 table 7
		address add 192.0.2.7/24 dev eth0
		address add 192.0.2.7/32 dev lo
		address add 2001:db8::7/64 dev plain metric 1
	EOF
	route "a prohibited route" to=10.1.0.1 "refused prohibited -EHOSTUNREACH final"
	route "an IPv6 black hole" to=2001:db8:8::1 "refused prohibited"
	route "a source borrowed from another netdev" to=10.2.0.1 "refused no-source"
	route "a policy rule" to=10.3.3.1 "rxe0/1 * v2 192.0.2.1 eth0"
	route "beside the rule" to=10.3.4.1 "refused not-rdma"
	route "a source that the loopback has too" "to=192.0.2.2 from=192.0.2.7" "rxe0/1 * 192.0.2.7 eth0"
	route "one IPv6 subnet on two netdevs" to=2001:db8::2 "refused not-rdma * plain: "
	route "the source picks between them" "to=2001:db8::2 from=2001:db8::1" "rxe0/1 3 v2 2001:db8::1"
	ip address del 2001:db8::7/64 dev plain
}

stacks()
{
	ip -batch - <<-EOF
		link add vlan link eth0 up type vlan id 100
		link add deep link vlan up type macvlan
		address add 10.10.0.1/24 dev vlan
		address add fe80::1/64 dev vlan
		address add 10.11.0.1/24 dev deep
		link add red up type vrf table 10
		link add redvlan link eth0 master red up type vlan id 200
		address add 192.0.2.1/24 dev redvlan
		address add 2001:db8::1/64 dev redvlan
		link add eth1 up type dummy
		link add br0 up type bridge
		link set eth1 master br0
		address add 10.12.0.1/24 dev br0
	EOF
	route "a VLAN" to=10.10.0.2 "rxe0/1 * v2 10.10.0.1 vlan"
	route "one link-local address on two VLANs" "to=fe80::2 dev=vlan" "rxe0/1 * v2 fe80::1 vlan"
	route "a macvlan on a VLAN" to=10.11.0.2 "rxe0/1 * v2 10.11.0.1 deep"
	route "a netdev alone" dev=deep "rxe0/1 * v2 10.11.0.1 deep"
	route "in a VRF" "to=192.0.2.2 dev=red" "rxe0/1 * v2 192.0.2.1 redvlan"
	route "IPv6 in a VRF" "to=2001:db8::2 dev=red" "rxe0/1 * v2 2001:db8::1 redvlan"
	route "by a VRF's netdev" "to=192.0.2.2 dev=redvlan" "rxe0/1 * v2 192.0.2.1 redvlan"
	route "local in a VRF" "to=192.0.2.1 dev=red" "rxe0/1 * v2 192.0.2.1 redvlan"
	route "local IPv6 in a VRF" "to=2001:db8::1 dev=red" "rxe0/1 * v2 2001:db8::1 redvlan"
	route "a source in a VRF" "from=192.0.2.1 dev=red" "rxe0/1 * v2 192.0.2.1 redvlan"
	route "a VRF alone" dev=red "rxe0/1 * v2 192.0.2.1 redvlan"
	route "the same source outside the VRF" from=192.0.2.1 "rxe0/1 * v2 192.0.2.1 eth0"
	route "the same local address outside it" to=192.0.2.1 "rxe0/1 * v2 192.0.2.1 eth0"
	route "a bridge without RDMA" to=10.12.0.2 \
		"refused not-rdma -ENODEV final: br0: no RDMA port has a GID for the netdev"
	add_soft_device rxe rxe1 eth1
	route "a bridge" to=10.12.0.2 "rxe1/1 * v2 10.12.0.1 br0"
	route "not by the named device" "to=10.12.0.2 device=rxe0" "refused not-rdma"

	ip -batch - <<-EOF
		link add bond0 type bond mode active-backup
		link add eth2 type dummy
		link add eth3 type dummy
		link set eth2 master bond0
		link set eth3 master bond0
		link set bond0 up
		address add 10.13.0.1/24 dev bond0
	EOF
	add_soft_device rxe rxe2 eth2
	add_soft_device rxe rxe3 eth3
	route "a bond's active link" to=10.13.0.2 "rxe2/1 * v2 10.13.0.1 bond0"
	route "not its backup" "to=10.13.0.2 device=rxe3" "refused backup -EADDRNOTAVAIL retry"
	ip link set bond0 type bond active_slave eth3
	route "after a failover" to=10.13.0.2 "rxe3/1 * v2 10.13.0.1 bond0"

	ip link set eth1 carrier off
	route "no carrier" to=10.12.0.2 "refused down -ENETDOWN retry: br0: rxe1/1: the link is down"
	route "no carrier and no destination" device=rxe1 "refused down"
	ip link set vlan down
	route "a netdev that is down" "to=10.10.0.2 dev=vlan" "refused down"
	route "a source that is down" from=10.10.0.1 "refused down"
}

namespaces()
{
	local n

	new_namespace bare
	ip -n bare -batch - <<-EOF
		link add veth0 up type veth peer name veth1
		link set veth1 up
		address add 192.0.2.5/24 dev veth0
	EOF
	for n in "" to=192.0.2.2 to=10.9.9.9 from=192.0.2.1 device=rxe0 dev=veth0; do
		expect "a namespace with only a veth: ${n:-no address}" "route ns=$bare $n" \
			"refused namespace -ENODEV final: ?(veth0: )no GID in this namespace"
	done

	for n in 1 2; do
		new_namespace container$n
		ip link add net1 link eth0 netns container$n type macvlan mode bridge
		ip -n container$n -batch - <<<"address add 10.20.0.$n/24 dev net1"$'\n'"link set net1 up"
	done
	route "a macvlan in a namespace" "ns=$container1 to=10.20.0.2" "rxe0/1 * v2 10.20.0.1 net1"
	route "its namesake in another" "ns=$container2 to=10.20.0.1" "rxe0/1 * v2 10.20.0.2 net1"
	route "only rows of the namespace are ranked" "ns=$container2" "rxe0/1 * v2 10.20.0.2 net1"
	route "the host does not see them" from=10.20.0.1 "refused no-source"
}

staleness()
{
	local held

	ip address add 10.30.0.1/24 dev eth0
	expect "hold a route" "hold to=10.30.0.2" "rxe0/1 * v2 10.30.0.1 *"
	held=${answer%% v2*}
	expect "it is fresh" stale fresh
	ip address del 10.30.0.1/24 dev eth0
	expect "stale once its address goes" stale stale
	route "in between" to=10.30.0.2 "refused * retry"
	ip address add 10.30.0.1/24 dev eth0
	route "a new row when it is back" to=10.30.0.2 "!($held) v2 10.30.0.1 eth0"
	expect "the old one stays stale" stale stale

	expect "hold another" "hold to=10.13.0.2" "rxe3/1 *"
	check "a holder that puts in remove() lets its device go" rdma link delete rxe3
	expect "a route that was put is stale" stale stale
}

iwarp()
{
	ip -batch - <<-EOF
		link add eth4 up type dummy
		link add eth4.100 link eth4 up type vlan id 100
		link add over4 link eth4 up type macvlan
		address add 10.40.0.1/24 dev eth4.100
		address add 10.41.0.1/24 dev over4
	EOF
	add_soft_device siw siw0 eth4
	route "iWARP through a VLAN's parent" to=10.40.0.2 "siw0/1 0 ib * eth4.100 iwarp only src=::ffff:10.40.0.1"
	route "iWARP without a destination" device=siw0 "siw0/1 0 ib * eth4 iwarp"
	route "iWARP serves no macvlan" to=10.41.0.2 "refused not-rdma"
	route "iWARP has no groups" "to=239.1.1.1 from=10.40.0.1" "refused needs * missing mcast-attach"
	route "iWARP of another namespace" "ns=$bare device=siw0" "refused namespace"
	expect "hold an iWARP route" "hold to=10.40.0.2" "siw0/1 *"
	expect "it is fresh" stale fresh

	add_soft_device rxe rxe4 eth4
	route "two devices on one netdev: the first" to=10.40.0.2 "siw0/1"
	expect "as the RDMA CM has it" "cm to=10.40.0.2" "siw0/1 0 *"
	route "the one that meets the needs" "to=10.40.0.2 needs=rc,cm" "rxe4/1"
	route "the one that has the protocol" "to=10.40.0.2 protocol=roce-v2" "rxe4/1"
	route "the nearer miss is told" "to=10.40.0.2 needs=cm protocol=iwarp" "refused unsupported * rxe4/1"
	ip link set eth4 carrier off
	route "iWARP without carrier" device=siw0 "refused down"
}

queue_pairs()
{
	local v4="from=192.0.2.1 dev=eth0" v6="from=2001:db8::1 dev=eth0"

	talk "a datagram and its reply" "$v4 / from=10.30.0.1" \
		"roce-v2 lso=0, roce-v2 lso=0, by v2 from ::ffff:192.0.2.1 by v2 from ::ffff:10.30.0.1 done"
	talk "a connection" "type=rc $v4 / type=rc from=10.30.0.1" \
		"by v2 from ::ffff:192.0.2.1 by v2 from ::ffff:10.30.0.1 done"
	talk "an IPv6 connection" "type=rc $v6 / type=rc $v6" "from 2001:db8::1 done"
	talk "a QP of an absent protocol" "protocol=roce-v1 $v4 / $v4" "refused -EOPNOTSUPP"
}

# sweep TITLE QUESTION LEAST GLOB: fail each allocation in turn, of which there are LEAST or more.
sweep()
{
	local n=1 wrong=

	while ask "${2/FAIL/fail=$n}" && [[ $answer = fault:* ]]; do
		# shellcheck disable=SC2053 # a glob
		[[ $answer = *refused*@(-ENOMEM|retry)* || ${answer#fault: } = $4 ]] ||
			wrong+="$n: $answer"$'\n'
		n=$((n + 1))
	done
	# shellcheck disable=SC2053 # a glob
	[[ $n -gt $3 && $answer = $4 ]] || wrong+="$n, the last: $answer"
	check_eq "$1: $((n - 1)) allocations failed in turn" "" "$wrong"
}

faults()
{
	local kind

	for kind in /sys/kernel/debug/fail{slab,_page_alloc}; do
		put "$kind/ignore-gfp-wait" N
		put "$kind/verbose" 0
	done
	# The routing table allocates for a route's first use on each CPU.
	ip -batch - <<-EOF
		route add 10.50.0.0/16 via 192.0.2.250
		route add 2001:db8:50::/64 via 2001:db8::50 dev eth0
	EOF
	sweep "an IPv4 route" "route FAIL to=10.50.0.1" 1 "rxe0/1 * v2 192.0.2.1 eth0*"
	sweep "an IPv6 route" "route FAIL to=2001:db8:50::1" 1 "rxe0/1 * v2 2001:db8::1 eth0*"

	# On the simulator, since rxe's queues come from vmalloc(), which reports a failure.
	add_netdev eth5 10.51.0.1/24
	sim_add sim0 roce,netdev=eth5,cable=sim0
	route "a simulated port" from=10.51.0.1 "sim0/1 * v2"
	sweep "UD QPs and handles" "FAIL from=10.51.0.1 pin=0 / from=10.51.0.1" 5 "*done"
	sweep "RC QPs" "FAIL type=rc from=10.51.0.1 / type=rc from=10.51.0.1" 5 "*done"
}

shopt -s extglob
start_probe
ranking
destinations
stacks
namespaces
staleness
queue_pairs
# Debian's kernels have neither siw nor fault injection.
if [ -d /sys/kernel/debug/failslab ]; then
	iwarp
	faults
fi
