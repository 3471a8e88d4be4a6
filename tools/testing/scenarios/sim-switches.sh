#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# Switches under opensm: the diagnostic tools, partitions, a second path, loops, and
# mutated management packets.  With STRESS, or 64 as the argument, there are 64 hosts.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

hosts=${1:-$((STRESS ? 64 : 4))}
width=$((hosts > 8 ? 8 : 2))
last=sim$((hosts - 1))
# An emulated host answers slowly.
diag=(-C sim0 -t 30000)
declare -A lid

read_lids()
{
	local name number

	while read -r name number; do
		lid[$name]=$number
	done < <(ibnetdiscover "${diag[@]}" | tee /run/topology |
		 sed -nE 's/^\[.* "(\w+)" lid ([0-9]+) .*/\1 \2/p')
}

# counter NODE PORT NAME [OPTION]
counter()
{
	perfquery "${diag[@]}" "${@:4}" "${lid[$1]}" "$2" 2>/dev/null | sed -n "s/^$3:\.*//p"
}

# spine_between HOST HOST
spine_between()
{
	ibtracert "${diag[@]}" "${lid[$1]}" "${lid[$2]}" | grep -o 'spine[01]'
}

check_one_switch()
{
	local sent

	read_lids
	check_eq "ibnetdiscover finds the switch and four hosts" 'sim0 sim1 sim2 sim3 switch0' \
		"$(printf '%s\n' "${!lid[@]}" | sort | xargs)"
	check_match "ibtracert goes through the switch" '\[1\] -> switch.*\[2\].*\[4\] -> ca.*sim3' \
		"$(ibtracert "${diag[@]}" "${lid[sim1]}" "${lid[sim3]}")"
	check_match "a route can start by LID and go on by ports" sim2 \
		"$(smpquery "${diag[@]}" -c nodedesc "${lid[switch0]}" 0,3)"

	perfquery "${diag[@]}" -R "${lid[switch0]}" 3 >/dev/null
	check "ibv_rc_pingpong crosses it" sim_client_server sim2 sim3 ibv_rc_pingpong -c -n 25 -s 4096 -m 1024
	sent=$(counter switch0 3 PortRcvPkts -x)
	check "perfquery shows its 100 packets at the switch" test "$sent" -ge 100 -a "$sent" -lt 150
	check "and their data at the host" test "$(counter sim3 1 PortRcvData)" -ge $((25 * 1024))
	check "as does sysfs" test "$(sim_read sim3 counters/port_xmit_packets)" -ge 100

	check "members of a partition talk" in_partition sim0 sim1
	check_fails "a member does not reach another host" 'Completion with error' in_partition sim0 sim3
	check "since the switch stops it" test "$(counter switch0 4 PortXmitConstraintErrors)" -gt 0
}

# Clears PortStateChange, and prints what is left of it.
acknowledge()
{
	sim-mads acknowledge "${lid[switch0]}"
	smpquery "${diag[@]}" switchinfo "${lid[switch0]}" | sed -n 's/^StateChange:\.*//p'
}

# opensm reads the ports first and clears the bit afterwards.  A cable can come in between.
check_change_during_sweep()
{
	sim_pull sim3
	smpquery "${diag[@]}" portinfo "${lid[switch0]}" 4 >/dev/null
	check_eq "a change that was read can be acknowledged" 0 "$(acknowledge)"
	sim_cable sim3 switch0/4
	check_eq "a later one stays for the next sweep" 1 "$(acknowledge)"
}

in_partition()
{
	sim_client_server "$1" "$2" ib_write_bw -F -n 5 -s 64 -u 8 --pkey_index=1
}

pings()
{
	wait_for ping -c 1 -W 1 -I ib0 192.0.2.2
}

echoes()
{
	awk '$1 == "Icmp6InEchos" { print $2 }' /proc/net/dev_snmp6/ib[1-9]*
}

# The second ping follows the first through the send queue.
each_host_hears_once()
{
	echoes >/run/echoes && ping -c 1 -I ib0 ff02::1 && pings &&
		[ "$(echoes | paste - /run/echoes | awk '$1 == $2 + 1' | wc -l)" = $((hosts - 1)) ]
}

disk_is_intact()
{
	timeout 600 dd if=/dev/nvme0n1 bs=256k count=4 iflag=direct status=none | cmp - /run/written
}

# The cable to pull is between the first leaf and the spine that its traffic takes.
check_second_path()
{
	local spine reader

	nvme_serve 192.0.2.2
	nvme_connect 192.0.2.2 192.0.2.1
	head -c 1M /dev/urandom >/run/written
	dd if=/run/written of=/dev/nvme0n1 bs=256k oflag=direct status=none
	while [ ! -e /run/stop ]; do disk_is_intact; done &
	reader=$!

	spine=$(spine_between sim0 $last)
	kill -STOP "$sim_opensm_pid"
	sim_pull "$spine/1"
	check_fails "no ping crosses while the tables still use a pulled cable" '100% packet loss' \
		ping -c 1 -W 0.5 -I ib0 192.0.2.2
	kill -CONT "$sim_opensm_pid"
	check "IPoIB recovers once opensm has swept" pings
	check_eq "by the other spine" "spine$((1 - ${spine#spine}))" "$(spine_between sim0 $last)"
	check "NVMe-oF reads what it wrote before" disk_is_intact

	sim_cable "$spine/1" "leaf0/$((width + 1 + ${spine#spine}))"
	wait_for is_active "$spine" 1
	spine=$(spine_between sim0 $last)
	check "a switch is removed under that traffic" sim_remove "$spine"
	check "and IPoIB recovers again" pings
	touch /run/stop
	check "no read has failed meanwhile" wait $reader
	nvme_disconnect
	nvme_unserve
}

# is_active SWITCH PORT
is_active()
{
	smpquery "${diag[@]}" portinfo "${lid[$1]}" "$2" | grep -q 'LinkState:\.*Active'
}

relay_errors()
{
	local switch sum=0

	for switch in spine0 spine1 leaf0 leaf1; do
		sum=$((sum + $(counter $switch 255 PortRcvSwitchRelayErrors -a)))
	done
	echo $sum
}

# leaf0, spine0, leaf1, spine1 and round again.
check_loops()
{
	local before switch

	kill -STOP "$sim_opensm_pid"
	before=$(relay_errors)
	sim-mads route "${lid[spine0]}" "${lid[sim1]}" 2
	sim-mads route "${lid[leaf1]}" "${lid[sim1]}" $((width + 2))
	sim-mads route "${lid[spine1]}" "${lid[sim1]}" 1
	sim-mads route "${lid[leaf0]}" "${lid[sim1]}" $((width + 1))
	check_fails "a packet in a loop gets nowhere" failed smpquery -C sim0 -t 100 nodedesc "${lid[sim1]}"
	check "and a switch drops it" test "$(relay_errors)" -gt "$before"
	sim-mads route "${lid[leaf0]}" "${lid[sim1]}" 2

	for switch in spine0 spine1 leaf0 leaf1; do
		sim-mads flood "${lid[$switch]}"
	done
	before=$(relay_errors)
	check "a multicast packet in a loop reaches each host once" each_host_hears_once
	check "and is then dropped" test "$(relay_errors)" -gt "$before"
	kill -CONT "$sim_opensm_pid"
}

check_mutated()
{
	local count=$((STRESS ? 100000 : 2000)) before

	sim_opensm_stop
	before=$(sim_counter sim0 ib rx)
	sim-mads mutate "${lid[leaf0]}" $count
	check "a switch answers mutated packets" test $(($(sim_counter sim0 ib rx) - before)) -gt $((count / 50))
	check "opensm then sets the fabric right" sim_opensm sim0 sim1 -r
	check "and data crosses it" wait_for sim_client_server sim0 sim1 ibv_rc_pingpong -c -n 5
}

sim_hide_providers
modprobe ib_core recv_queue_size=64
modprobe rdma_sim hosts=4 user_verbs=1
printf '%s\n' 'Default=0x7fff,ipoib: ALL=full;' \
	"Two=0x123: $(sim_guid sim0)=full, $(sim_guid sim1)=full;" >/run/partitions
sim_opensm sim0 sim3 -P /run/partitions
check "opensm brings four hosts on a switch to ACTIVE" wait_for sim_all_active
check_one_switch
check_eq "opensm has logged no error" '' "$(grep -h ' ERR ' /run/opensm/*/log || true)"
kill -STOP "$sim_opensm_pid"
check_change_during_sweep
rmmod rdma_sim
sim_opensm_stop

modprobe rdma_sim user_verbs=1
sim_two_tiers $((hosts / width)) $width
# A sweep waits for each switch that it can no longer reach.
sim_opensm sim0 $last -t $((hosts > 8 ? 5000 : 1000)) --retries 1
check "$hosts hosts come up on two tiers" wait_for sim_all_active
read_lids
check_eq "ibnetdiscover finds them" "$hosts" "$(grep -c ^Ca /run/topology)"

put /proc/sys/net/ipv6/conf/default/accept_dad 0
# Its usual receive buffers take 17 MiB for each host.
modprobe_stock ib_ipoib recv_queue_size=32
sim_address ib0 1
for ((host = 1; host < hosts; host++)); do
	echo "link set ib$host up"
done | ip -batch -
sim_address "$(sim_ipoib $last)" 2
check "IPoIB crosses three switches" pings
check "a multicast ping reaches every host" wait_for each_host_hears_once
check_loops
check_second_path
check_eq "no ULP has misused a port" 0 "$(sim_misuses)"
rmmod ib_ipoib
check_mutated
