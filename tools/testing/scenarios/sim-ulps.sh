#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# opensm, the diagnostic tools, IPoIB and NVMe-oF over the simulated fabric.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

UNBOUND_CPUS=/sys/devices/virtual/workqueue/cpumask
all_cpus=$(<$UNBOUND_CPUS)

far()
{
	ip netns exec far "$@"
}

reaches()
{
	wait_for ping -c 1 -W 1 "$@"
}

# make_data FILE MIB: random, and with a period that no packet size divides.
make_data()
{
	local blocks=() i

	head -c 1048583 /dev/urandom >/run/block
	for ((i = 0; i < $2; i++)); do
		blocks+=(/run/block)
	done
	cat "${blocks[@]}" >"$1"
	truncate -s "$2M" "$1"
	cksum <"$1" >"$1.sum"
}

# transfer FILE ADDRESS: by TCP, to a checksum in the far namespace.
transfer()
{
	local receiver

	ip netns exec far timeout 600 \
		socat -u TCP6-LISTEN:9,reuseaddr SYSTEM:'cksum >/run/received',nofork &
	receiver=$!
	wait_for grep -q ':0009 0*:0000 0A' /proc/$receiver/net/tcp6 &&
		cat "$1" >"/dev/tcp/$2/9" && wait $receiver && cmp "$1.sum" /run/received
}

set_mode()
{
	echo "$1" >/sys/class/net/ib0/mode && far sh -c "echo $1 >/sys/class/net/ib1/mode" &&
		ip link set ib0 mtu "$2" && ip -n far link set ib1 mtu "$2"
}

ibping_answered()
{
	local server

	ibping -S -C sim1 &
	server=$!
	wait_for bash -c "ibping -C sim0 -f -c 3 $(($(sim_read sim1 lid))) | grep ' 3 received'"
	set -- $?
	kill $server
	return "$1"
}

check_tools()
{
	check_match "ibstat shows an active port with a LID" 'State: Active.*Base lid: [1-9]' \
		"$(ibstat sim1)"
	check_match "ibnetdiscover finds the cable" 'lmc 0 "sim1" lid [0-9]+ 4xQDR' "$(ibnetdiscover)"
	check_match "saquery, across the cable, lists both nodes" 'sim0.*sim1|sim1.*sim0' \
		"$(saquery -C sim1 -t 30000)"
	check "ibping is answered" ibping_answered
}

# check_ipoib KIND: of the loaded module, which it unloads.
check_ipoib()
{
	sim_ipoib_pair far
	check "$1 IPoIB, datagram: IPv4 ping" reaches -s 2000 192.0.2.2
	check "$1 IPoIB, datagram: IPv6 ping" reaches -s 1900 2001:db8::2
	check "$1 IPoIB, datagram: $mib MiB arrive intact" transfer /run/large 192.0.2.2
	check "$1 IPoIB, datagram: no RC QP" sim_has_no_rc_qp

	set_mode connected 65520
	check "$1 IPoIB, connected: IPv4 ping" reaches -M 'do' -s 60000 192.0.2.2
	check "$1 IPoIB, connected: IPv6 ping" reaches -M 'do' -s 60000 2001:db8::2
	check "$1 IPoIB, connected: $mib MiB arrive intact" transfer /run/large 2001:db8::2
	check_match "$1 IPoIB, connected: over RC" 'state RTS' "$(rdma resource show qp type RC)"

	# Mainline's ipoib_mcast_join_complete() signals a failed join after it has let go of
	# the group, which a flush on another CPU may free.  Port events cause both.
	put $UNBOUND_CPUS 1
	sim_pull sim1
	check "$1 IPoIB: a pulled cable takes both ports down" sim_is DOWN sim0 sim1
	check_fails "$1 IPoIB: and no ping crosses" '100% packet loss|unreachable' \
		ping -c 1 -W 0.2 192.0.2.2
	sim_cable sim0 sim1
	check "$1 IPoIB: ping recovers with the cable" reaches 192.0.2.2

	# The new manager knows no groups or paths until the ports register again.
	sim_opensm_stop
	sim_opensm sim1 sim0 -P /run/partitions
	wait_for bash -c 'saquery -m | grep -q ff12:401b'
	ip neighbour flush dev ib0
	check "$1 IPoIB: ping recovers with a restarted opensm" reaches 192.0.2.2
	sim_ipoib_unload far
	put $UNBOUND_CPUS "$all_cpus"
}

# check_nvme TITLE PROTOCOL [OTHER]: 1 MiB is at least 256 packets each way.
check_nvme()
{
	local sent received

	sent=$(sim_counter sim0 "$2" tx)
	received=$(sim_counter sim0 "$2" rx)
	check "NVMe-oF over $1 reads back what it wrote" nvme_round_trip 192.0.2.2 192.0.2.1
	check "NVMe-oF over $1: the data crossed as $2" \
		test $(($(sim_counter sim0 "$2" tx) - sent)) -ge 256 -a \
		$(($(sim_counter sim0 "$2" rx) - received)) -ge 256
	[ $# = 2 ] || check_eq "NVMe-oF over $1: and nothing as $3" 0 "$(sim_counter sim0 "$3" tx)"
}

has_sent_since()
{
	[ "$(sim_counter sim1 "$1" tx)" -gt $(($2 + 200)) ]
}

# check_removal PROTOCOL DEVICE: the leak scan at the end does the rest.
check_removal()
{
	local reader pinger

	nvme_serve 192.0.2.2
	nvme_connect 192.0.2.2 192.0.2.1
	while dd if=/dev/nvme0n1 of=/dev/null bs=64k iflag=direct; do :; done 2>/dev/null &
	reader=$!
	ping -q -i 0.01 -I 192.0.2.1 192.0.2.2 &>/dev/null &
	pinger=$!
	wait_for has_sent_since "$1" "$(sim_counter sim1 "$1" tx)"

	check "$2 is removed under $1 traffic" put "$SIM/$2/enable" 0
	check "and is gone" test ! -e "/sys/class/infiniband/$2"
	[ "$2" = sim0 ] || nvme_disconnect
	wait $reader
	kill $pinger 2>/dev/null || true
	nvme_unserve
}

# The larger MTU halves the packets of a transfer.
printf '%s\n' 'Default=0x7fff,ipoib,mtu=5: ALL=full;' 'Guests=0x0123: ALL=limited;' >/run/partitions

modprobe rdma_sim pair=ib
check "a cabled pair waits for a subnet manager" sim_is INIT sim0 sim1
check "opensm brings both ports to ACTIVE" sim_opensm sim0 sim1 -P /run/partitions
check_eq "opensm sets a limited P_Key" 0x0123 "$(sim_read sim1 pkeys/1)"
check_tools

# A debug kernel is many times slower, so there the whole run is the long form.
mib=64
[[ $KERNEL = stock-* ]] || ((STRESS)) || mib=2
make_data /run/large $mib
if [ $mib = 64 ]; then
	modprobe_stock ib_ipoib
	check_ipoib stock
fi
modprobe ib_ipoib
check "the converted IPoIB is loaded" is_converted ib_ipoib
check_ipoib converted
rm /run/large

modprobe -a ib_ipoib rdma_cm
check "the converted RDMA CM is loaded" is_converted rdma_cm
sim_ipoib_pair
check_nvme IB ib
check_removal ib sim0
rmmod rdma_sim
sim_opensm_stop

# The far end checks the near end's offloads in software.
make_data /run/small 2
sim_add sim0 lso=8192 ib,rc=0
sim_add sim1 ib,cable=sim0
sim_opensm sim0 sim1
sim_ipoib_pair far
check "without RC, IPoIB runs in datagram mode" reaches 2001:db8::2
check_fails "without RC, IPoIB refuses connected mode" 'Invalid argument' \
	put /sys/class/net/ib0/mode $'connected\n'
check_match "segmentation is offloaded" 'tcp-segmentation-offload: on' "$(ethtool -k ib0)"
check "data sent with LSO arrives intact" transfer /run/small 192.0.2.2
least=$((2 * 1024 * 1024 / $(</sys/class/net/ib0/mtu)))
check "IPoIB sent fewer packets than its MTU allows, and the port cut them up" \
	test "$(</sys/class/net/ib0/statistics/tx_packets)" -lt $least -a "$(sim_counter sim0 ib tx)" -gt $least
check_match "IPoIB keeps to the stated limit" 'gso_max_size 8192 ' "$(ip -d link show ib0)"
check_match "with no checksum wrong" 'TcpInCsumErrors +0 ' "$(far nstat -asz TcpInCsumErrors)"
sim_remove sim1 sim0
sim_opensm_stop

if [[ $KERNEL = stock-* ]]; then
	modprobe ib_srpt
	sim_add target ib
	portal=/sys/kernel/config/target/srpt/0x$(sim_read target gids/0 | tr -d :)
	check "the SRP target attaches, and listens on its GUID" \
		mkdir -p "$portal"
	[ ! -d "$portal" ] || rmdir "$portal"
	sim_remove target
fi

sim_add opa opa
sim_add opa-v2 opa-v2
check "the converted IPoIB binds to opa" sim_ipoib opa
check_fails "the converted IPoIB does not bind to opa-v2" '^$' sim_ipoib opa-v2
rmmod ib_ipoib
modprobe_stock ib_ipoib
check "the stock IPoIB binds to opa-v2" sim_ipoib opa-v2
sim_remove opa opa-v2

sim_roce_pair roce-v1 roce-v1
check_nvme "RoCE v1" roce-v1 roce-v2
sim_remove sim0 sim1
ip link delete veth0

sim_roce_pair roce roce-v2
check_nvme "RoCE v2" roce-v2 roce-v1
check_removal roce-v2 sim1
sim_remove sim0 sim1
rmmod rdma_sim
