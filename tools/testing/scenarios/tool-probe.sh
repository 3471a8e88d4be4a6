#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# "rdma-caps probe" names each fault on the way to a RoCE peer that has the stock RDMA CM.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/cm.sh
. "$TOP/kunit/guest/cm.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"
# shellcheck source=kunit/guest/probe.sh
. "$TOP/kunit/guest/probe.sh"

ALL_WELL='"protocol":"roce-v2","answers":\["roce-v1","roce-v2"\],"mtu":1024'

check_without_module()
{
	add_quiet_rxe 198.18.0.1/24
	wait_for sim_has_gid rxe0 198.18.0.1
	says "with nothing loaded to ask by, it says what to load" 2 \
		'unconfirmed.*modprobe ib_umad.*modprobe rdma_ucm' rdma-caps probe 198.18.0.1
	modprobe ib_umad
	finds "rxe answers" 0 ok '"device":"rxe0","port":1,.*"answers":\["roce-v2"\]' 198.18.0.1
	check "and rdma_caps was not loaded" test ! -e /sys/module/rdma_caps
	rdma link delete rxe0
	ip link delete eth0
}

check_listeners()
{
	local service before

	listen_in far
	before=$(dmesg; rdma resource show; ip netns exec far rdma resource show)
	finds "all is well" 0 ok "$ALL_WELL"',"listener":true.*"skipped":\[\]' "192.0.2.2:$service"
	finds "by IPv6" 0 ok "$ALL_WELL"',"listener":true' "[2001:db8::2]:$service"
	finds "nothing listens" 1 no-listener '"listener":false' 192.0.2.2:4420
	finds "nor by IPv6" 1 no-listener '"listener":false' '[2001:db8::2]:4420'
	listen_on_tcp far 2049
	finds "a listener on TCP alone" 1 tcp-only '"listener":false.*RDMA transport' 192.0.2.2:2049
	check_eq "which accepted nothing" '' "$(</run/accepted)"
	check_eq "the peer has logged nothing, and keeps nothing" "$before" \
		"$(dmesg; rdma resource show; ip netns exec far rdma resource show)"

	says "without privilege, the RDMA CM is asked instead" 0 \
		'roce-v2 +roce-v2 +- +yes       ok.*skipped protocols: .*as root.*skipped mtu: .*as root' \
		as_nobody rdma-caps probe "192.0.2.2:$service"
	check_listener_is_fresh
}

check_lost_packets()
{
	modprobe probe_responder device=sim1
	respond true 2
	finds "a lost packet changes nothing" 0 ok "$ALL_WELL" 192.0.2.2
	respond version
	finds "a peer that answers only the RDMA CM is well" 0 ok '"skipped":\["protocols"\]' 192.0.2.2
	rmmod probe_responder
}

check_vlans()
{
	ip link add blue link veth0 up type vlan id 5
	ip address add 10.5.0.1/24 dev blue
	ip -n far -batch - <<-END
		link add blue link veth1 up type vlan id 5
		address add 192.0.2.5/24 dev blue
		address add 2001:db8::5/64 dev blue nodad
	END
	wait_for sim_has_gid sim1 192.0.2.5
	finds "the wrong VLAN, where ARP is answered all the same" 1 wrong-vlan \
		'192.0.2.5 answers on blue, but the route leaves by veth0' 192.0.2.5
	finds "and by IPv6, where it is not" 1 wrong-vlan 'answers on blue' 2001:db8::5
	finds "no host there" 1 no-host 'check that 192.0.2.9 is up' 192.0.2.9
	ip link delete blue
	ip -n far link delete blue
}

# The router's far side has an MTU of 1500, and both ends have 9000.
check_mtus()
{
	ip link set veth0 mtu 9000
	finds "an MTU of 9000 against the peer's 1500" 1 mtu '"mtu":1024.*raise the MTU to 9000' 192.0.2.2
	ip -n far link set veth1 mtu 9000
	finds "and against 9000" 0 ok '"mtu":4096' 2001:db8::2

	ip netns add beyond
	ip -n far -batch - <<-END
		link add narrow up type veth peer name wide mtu 9000 netns beyond
		address add 10.9.0.1/24 dev narrow
		address add 2001:db8:9::1/64 dev narrow nodad
	END
	ip netns exec far sysctl -q net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	ip -n beyond -batch - <<-END
		link set wide up
		address add 10.9.0.2/24 dev wide
		address add 2001:db8:9::2/64 dev wide nodad
		route add default via 10.9.0.1
		route add default via 2001:db8:9::1
	END
	ip route add 10.9.0.0/24 via 192.0.2.2
	ip route add 2001:db8:9::/64 via 2001:db8::2
	finds "a host without RDMA" 1 no-rdma 'a host is there' 10.9.0.2

	sim_remove sim1
	sim_add sim1 roce-v2,gids=16,cable=sim0
	nsenter --net=/run/netns/beyond tee "$SIM/sim1/1/netdev" <<<wide >/dev/null
	wait_for sim_has_gid sim1 10.9.0.2
	wait_for ping -c 1 -W 1 2001:db8:9::2
	finds "an MTU of 1500 on the way" 1 mtu '"answers":\["roce-v2"\],"mtu":1024' 10.9.0.2
	finds "by IPv6" 1 mtu '"mtu":1024' 2001:db8:9::2
}

check_versions()
{
	new_pair roce roce-v1 far
	finds "a v1-only peer" 1 protocol-mismatch \
		'"answers":\["roce-v1"\].*"remedy":"run rdma-caps set sim0/1 default roce-v1"' 192.0.2.2
	rdma-caps --runtime set sim0/1 default roce-v1 >/dev/null
	finds "the remedy works" 0 ok '"protocol":"roce-v1"' 192.0.2.2
	add_gateways far
	finds "also where the peer is its own gateway" 0 ok '"protocol":"roce-v1"' 198.51.100.2

	new_pair roce roce-v2 far
	rdma-caps --runtime set sim0/1 default roce-v1 >/dev/null
	finds "a v2-only peer" 1 protocol-mismatch 'only on roce-v2, not on roce-v1' 2001:db8::2
	finds "no route" 1 unreachable '"device":null.*add one' 203.0.113.1
	ip -n far link set veth1 down
	wait_for sim_is DOWN sim0
	finds "the link is down" 1 down 'check the cable' 192.0.2.2
	says "a group is no peer" 2 'one host' rdma-caps probe 224.0.0.9
	says "nor is 65536 a port" 2 'expected an IP address' rdma-caps probe 192.0.2.2:65536
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
ip link set lo up
put /proc/sys/net/ipv6/conf/default/accept_dad 0
check_without_module
# The simulator needs rdma_caps, so from here on the tool is told to do without.
blind=1
modprobe_stock rdma_cm
modprobe -a rdma_ucm cm_steps 8021q
new_pair roce roce far
check_listeners
check_lost_packets
check_vlans
check_mtus
check_versions
