#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# Routes and QPs where only the simulator can show them: RoCE v1, InfiniBand and OPA.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/route.sh
. "$TOP/kunit/guest/route.sh"

declare guest far

# The mode can change only while there is one namespace.
exclusive_mode()
{
	rdma system set netns exclusive
	new_namespace guest
	add_netdev own0
	sim_add own roce,netdev=own0,cable=own
	ip link add child link own0 netns guest type macvlan
	ip -n guest -batch - <<<$'address add 10.9.0.1/24 dev child\nlink set child up'
	wait_for sim_has_gid own 10.9.0.1
	route "exclusive: the host's device is hidden" "ns=$guest to=10.9.0.2" "refused namespace"
	route "exclusive: by name too" "ns=$guest device=own" "refused no-port"
	route "exclusive: the host has it, but not that row" "" "own/1 0 v1 fe80::* own0"
	rdma dev set own netns guest
	route "exclusive: a device of the namespace" "ns=$guest to=10.9.0.2" "own/1 * v2 10.9.0.1 child"
	route "exclusive: the host has lost it" "" "refused namespace"
	sim_remove own
	exec {guest}<&-
	ip netns delete guest
	ip link delete own0
	wait_for rdma system set netns shared
}

versions()
{
	local nobody=(setpriv --reuid 65534 --inh-caps +dac_override --ambient-caps +dac_override)

	ip -batch - <<-EOF
		link add bond0 address 02:00:00:00:00:01 type bond
		link add slave0 master bond0 type dummy
		link set bond0 up arp off
		address add fe80::ff:fe00:1/64 dev bond0
		address add 192.0.2.1/24 dev bond0
		route add 198.51.100.0/24 via 192.0.2.254
	EOF
	sim_add both roce,netdev=slave0,cable=both
	route "through a gateway" to=198.51.100.1 "both/1 ? v2 192.0.2.1 bond0 roce-v2 default"
	route "link-local" "to=fe80::2 dev=bond0" "both/1 1 v2 fe80::ff:fe00:1 bond0 roce-v2 default"
	route "v1 named" "to=192.0.2.2 protocol=roce-v1" "both/1 2 v1 192.0.2.1 bond0 roce-v1 override"
	route "v1 named, through a gateway" "to=198.51.100.1 protocol=roce-v1" \
		"refused not-routable -ENETUNREACH final: bond0: both/1: roce-v1 is not routable"
	route "the default version before the lowest index" "" "both/1 3 v2 192.0.2.1 bond0"
	route "a named version without a destination" protocol=roce-v1 "both/1 2 v1 192.0.2.1"

	set_default both roce-v1
	route "default v1, on-link" to=192.0.2.2 "both/1 2 v1 192.0.2.1 bond0 roce-v1 default"
	route "default v1, through a gateway" "to=198.51.100.1 user=plain" \
		"both/1 3 v2 192.0.2.1 bond0 roce-v2 gateway"
	route "default v1, without a destination" "" "both/1 2 v1 192.0.2.1 bond0 roce-v1 default"
	route "v2 for a user with privilege" "to=192.0.2.2 protocol=roce-v2 user=self" \
		"both/1 3 v2 192.0.2.1 bond0 roce-v2 override"
	route "v2 for a user without" "to=192.0.2.2 protocol=roce-v2 user=plain" \
		"refused not-allowed -EPERM final: bond0: both/1: roce-v2 is not allowed"
	route "naming the default takes none" "to=192.0.2.2 protocol=roce-v1 user=plain" \
		"both/1 2 v1 192.0.2.1 bond0 roce-v1 default"
	"${nobody[@]}" sh -c 'echo route protocol=roce-v2 user=self >/sys/module/route_probe/parameters/ask'
	check_match "nor does a real user get it" "^refused not-allowed" \
		"$(</sys/module/route_probe/parameters/ask)"
	ip route add 224.0.0.0/4 via 192.0.2.254
	route "a group is never behind a gateway" to=239.1.1.1 "both/1 2 v1 192.0.2.1 bond0 roce-v1 default"

	expect "hold row 3" "hold to=198.51.100.1" "both/1 3 v2 *"
	ip address del 192.0.2.1/24 dev bond0
	expect "row 3 goes stale" stale stale
	route "meanwhile" to=198.51.100.1 "refused * retry"
	ip -batch - <<<$'address add 192.0.2.1/24 dev bond0\nroute add 198.51.100.0/24 via 192.0.2.254'
	route "the new row" to=198.51.100.1 "both/1 [245] v2 192.0.2.1"
	expect "row 3 is still stale" stale stale
	sim_remove both

	sim_add old roce-v1,netdev=slave0,cable=old
	check_fails "v2 as a v1-only port's default" "not supported" set_default old roce-v2
	route "a v1-only port" to=192.0.2.2 "old/1 1 v1 192.0.2.1 bond0 roce-v1 only"
	route "a v1-only port and a gateway" to=198.51.100.1 \
		"refused not-routable *: it works only if the gateway is the peer"
	ip address add 2001:db8::1/64 dev bond0
	sim_add two ib roce,gids=5,netdev=slave0,cable=two/2
	route "a later port that has v2" to=198.51.100.1 "two/2 3 v2 192.0.2.1 bond0 roce-v2 default"
	expect "the RDMA CM keeps to the first, as on stock" "cm to=198.51.100.1 from=192.0.2.1" "old/1 1 v1 *"
	route "a table without room for the v2 row" "to=2001:db8::2 device=two" \
		"refused table-full -EADDRNOTAVAIL final: bond0: two/2: "
	route "global before the default version" "device=two from=::" \
		"two/2 4 v1 2001:db8::1 bond0 roce-v1 only"
	route "one port of two" "device=two port=1" "refused down -ENETDOWN retry: two/1: "
	sim_remove old two
	ip link delete bond0
}

# No IPv4 address, since a search ends at the first one.
ties()
{
	add_netdev shared 2001:db8::1/64 2001:db8::5/64
	sim_add early roce-v1,netdev=shared,cable=early
	sim_add late roce-v2,netdev=shared,cable=late
	route "a tie goes to the first port, and there to the lowest index" "" "early/1 1 v1 2001:db8::"
	sim_pull late
	route "a later port came nearer" protocol=roce-v2 "refused down * late/1"
	sim_pull early
	route "an earlier port came nearer" protocol=roce-v1 "refused down * early/1"
	sim_remove early late
	ip link delete shared
}

# Both ports have the bridge's GIDs.
dead_link()
{
	local question

	ip -batch - <<-EOF
		link add br0 up type bridge
		link add dead master br0 up type dummy
		link add live master br0 up type dummy
		link set br0 arp off
		address add 192.0.2.1/24 dev br0
	EOF
	sim_add first roce,netdev=dead,cable=first
	sim_add second roce,netdev=live,cable=second
	expect "the RDMA CM binds the first port" "cm to=192.0.2.2" "first/1 *"
	sim_pull first
	for question in route cm; do
		expect "past a port that is down, though its netdev has a carrier: $question" \
			"$question to=192.0.2.2" "second/1 *"
	done
	route "that port has no best GID either" device=first "refused down"
	sim_cable first first
	route "until it is up again" to=192.0.2.2 "first/1"
	ip link set dead carrier off
	for question in {route,cm}" to=192.0.2.2"{," from=192.0.2.1"}; do
		expect "past a port that is down: $question" "$question" "second/1 *"
	done
	sim_remove second
	expect "with no other, the RDMA CM binds it" "cm to=192.0.2.2 from=192.0.2.1" "first/1 *"
	sim_remove first
	printf 'link delete %s\n' br0 dead live | ip -batch -
}

roce_queue_pairs()
{
	local a=from=192.0.2.1 b v1_before

	new_namespace far
	b="ns=$far from=192.0.2.2"
	sim_roce_pair roce roce far
	# Neighbour discovery solicits from a link-local address.
	ip address add fe80::1/64 dev veth0
	talk "datagrams by the default" "$a / $b" \
		"by v2 from ::ffff:192.0.2.1 by v2 from ::ffff:192.0.2.2 done"
	v1_before=$(sim_counter sim0 roce-v1 rx)
	talk "a reply follows the datagram, not its QP" "$a protocol=roce-v1 / $b" \
		"roce-v1 lso=0, roce-v2 lso=0, by v1 from ::ffff:192.0.2.1 by v1 from ::ffff:192.0.2.2 done"
	check_eq "as the wire shows" $((v1_before + 1)) "$(sim_counter sim0 roce-v1 rx)"
	talk "a connection by v1" "type=rc $a protocol=roce-v1 / type=rc $b protocol=roce-v1" \
		"by v1 from ::ffff:192.0.2.1 by v1 from ::ffff:192.0.2.2 done"
	talk "ends that prefer different families agree" "type=rc from=2001:db8::1 / type=rc $b" \
		"by v2 from ::ffff:192.0.2.1 by v2 from ::ffff:192.0.2.2 done"
	talk "a source from the routing table" "pin=0 $a / ns=$far from=2001:db8::2" \
		"by v2 from 2001:db8::1 by v2 from 2001:db8::2 done"
	talk "an override without privilege" "$a protocol=roce-v1 user=plain / $b" "refused -EPERM"
	talk "a peer of another family" "$a to=2001:db8::2 / $b" "refused -EAFNOSUPPORT"
	talk "a group as peer" "$a to=239.1.1.1 / $b" "refused -EHOSTUNREACH"
	talk "everyone as peer" "$a to=255.255.255.255 / $b" "refused -EHOSTUNREACH"
	talk "a silent neighbour" "$a to=192.0.2.99 / $b" "refused -EHOSTUNREACH"

	ip -batch - <<-EOF
		route add 198.51.100.0/24 via 192.0.2.2
		link add vlan link veth0 up type vlan id 7
		address add fe80::1/64 dev vlan
		address add 10.7.0.1/24 dev vlan
	EOF
	ip -n far -batch - <<-EOF
		address add 198.51.100.1/32 dev veth1
		link add vlan link veth1 up type vlan id 7
		address add fe80::2/64 dev vlan nodad
		address add fe80::2/64 dev veth1 nodad
		address add 10.7.0.2/24 dev vlan
	EOF
	wait_for sim_has_gid sim1 10.7.0.2
	talk "v2 crosses a gateway" "$a to=198.51.100.1 / $b" "from ::ffff:198.51.100.1 done"
	talk "v1 does not" "$a to=198.51.100.1 protocol=roce-v1 / $b" "refused -ENETUNREACH"
	talk "on a VLAN" "pin=0 $a / ns=$far from=10.7.0.2" \
		"from ::ffff:10.7.0.1 vlan 7 by v2 from ::ffff:10.7.0.2 vlan 7 done"
	talk "a reply keeps the priority and the class" "pin=0 sl=3 class=104 $a / ns=$far from=10.7.0.2" \
		"vlan 7 sl 3 class 104 by v2 from ::ffff:10.7.0.2 vlan 7 sl 3 class 104 done"
	talk "Ethernet has eight priorities" "sl=8 $a / $b" "refused -EINVAL"
	talk "a link-local peer" "pin=0 $a / ns=$far from=fe80::2 dev=veth1" "by v2 from fe80::2 done"
	talk "a reply keeps to its VLAN" "from=fe80::1 dev=vlan / ns=$far from=fe80::2 dev=vlan" \
		"from fe80::1 vlan 7 by v2 from fe80::2 vlan 7 done"
	talk "a connection keeps to its VLAN" \
		"type=rc from=fe80::1 dev=vlan / type=rc ns=$far from=fe80::2 dev=vlan" \
		"from fe80::1 vlan 7 by v2 from fe80::2 vlan 7 done"
	talk "an untagged datagram gets an untagged reply" \
		"from=fe80::1 dev=veth0 / ns=$far from=fe80::2 dev=vlan" "from fe80::1 by v2 from fe80::2 done"
	sim_remove sim0 sim1
	ip link delete veth0

	# Without any IP address, and on two ports of one namespace.
	add_netdev left
	add_netdev right
	sim_add sim0 roce-v1,netdev=left
	sim_add sim1 roce,netdev=right,cable=sim0
	talk "default GIDs alone" "device=sim0 / device=sim1" "by v1 from fe80::* by v1 from fe80::* done"
	talk "a peer without the protocol" "device=sim1 / device=sim0" "refused -EPROTONOSUPPORT"
	ip -batch - <<<$'address add 10.8.0.1/24 dev left\naddress add 10.8.0.2/24 dev right'
	talk "a peer on this host" "from=10.8.0.1 / from=10.8.0.2" "by v1 from ::ffff:10.8.0.2 done"
	talk "a port that the routing table would not pick" \
		"pin=0 device=sim1 protocol=roce-v1 / from=10.8.0.1" "by v1 from ::ffff:10.8.0.1 done"
	sim_remove sim0 sim1
}

infiniband()
{
	local near other netdev

	modprobe ib_ipoib
	sim_add sim1 ib
	sim_add sim0 lso=4096 ib,cable=sim1
	near=$(sim_ipoib sim0)
	other=$(sim_ipoib sim1)
	ip -batch - <<<"address add 192.0.2.1/24 dev $near"$'\n'"link set $near up"
	route "IPoIB before the subnet manager" to=192.0.2.2 \
		"refused no-subnet-manager -ENETDOWN retry: $near: sim0/1"
	printf '%s\n' 'Default=0x7fff,ipoib:ALL=full;' 'blue=0x0005,ipoib:ALL=full;' >/run/partitions
	sim_opensm sim0 sim1 -P /run/partitions
	ip -batch - <<-EOF
		link add blue link $near up type ipoib pkey 0x8005
		address add 10.5.0.1/24 dev blue
		address add 2001:db8:5::1/64 dev blue
		route add 198.51.100.0/24 via 192.0.2.254
		link add ibbond type bond mode active-backup
		link set $other master ibbond
		link set ibbond up
		address add 10.6.0.1/24 dev ibbond
	EOF
	# IPoIB has a carrier once it has joined its broadcast group.
	for netdev in "$near" blue ibbond; do
		wait_for grep -qx 1 "/sys/class/net/$netdev/carrier"
	done
	route "IPoIB" to=192.0.2.2 "sim0/1 0 ib fe80::* $near ib only src=::ffff:192.0.2.1 pkey=ffff"
	route "a P_Key child" to=10.5.0.2 "sim0/1 0 ib fe80::* blue ib only src=::ffff:10.5.0.1 pkey=8005"
	route "IPv6 over IPoIB" to=2001:db8:5::2 "sim0/1 0 ib * blue ib only src=2001:db8:5::1"
	route "a bond of IPoIB" to=10.6.0.2 "sim1/1 0 ib * ibbond"
	route "a local IPoIB address" to=10.5.0.1 "sim0/1 0 ib * blue"
	expect "as the RDMA CM has it" "cm to=10.5.0.1" "sim0/1 0 ib *"
	route "IPoIB and an IP gateway" to=198.51.100.1 "refused not-routable * ib is not routable"
	route "InfiniBand without a destination" device=sim0 "sim0/1 0 ib fe80::* - ib only src=:: pkey=ffff"
	route "InfiniBand by its netdev" dev=blue "sim0/1 0 ib fe80::* blue"

	talk "datagrams by LID, and the LSO limit" "device=sim0 / device=sim1" \
		"ib lso=4096, ib lso=0, by LID by LID done"
	talk "a service level" "sl=9 device=sim0 / device=sim1" "by LID sl 9 class 0 by LID sl 9 class 0 done"
	talk "a reply from the SA's well-known GID" "device=sim0 / sa=1 device=sim1" \
		"by LID by GRH from fe80::* done"
	talk "a connection has no LSO" "type=rc device=sim0 / type=rc device=sim1" \
		"ib lso=0, ib lso=0, by LID by LID done"
	talk "a peer in another subnet" "device=sim0 to=fec0::1 / device=sim1" "refused -ENETUNREACH"
	check_eq "no QP has been misused" 0 "$(sim_misuses)"
	sim_pull sim0
	route "a pulled cable" device=sim0 "refused down"
	sim_opensm_stop
}

start_probe
modprobe rdma_sim
exclusive_mode
versions
ties
dead_link
roce_queue_pairs
infiniband
