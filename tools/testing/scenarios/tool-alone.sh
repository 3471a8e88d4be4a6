#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # some commands are for eval
# kernels: stock
# The tool on a host that has loaded no module of ours: real rxe, the stock RDMA CM, an
# ordinary user, and a pod.  Debian's programs judge the answers.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

user()
{
	as_nobody rdma-caps "$@"
}

in_pod()
{
	ip netns exec "$1" setpriv --reuid 65534 --regid 65534 --clear-groups rdma-caps "${@:2}"
}

# pings SOURCE ADDRESS SECONDS: messages of several packets, through the RDMA CM.
service=7200
pings()
{
	local server status=0

	service=$((service + 1))
	rping -s -a "$2" -p $service -C 2 -S 8000 &
	server=$!
	wait_for is_listening $service &&
		timeout -s KILL "$3" rping -c -I "$1" -a "$2" -p $service -C 2 -S 8000 -V -v |
		grep -c 'ping data' | grep -qx 2 || status=1
	kill -KILL $server 2>/dev/null
	wait $server
	return $status
}

# answering_macs ADDRESS: how many netdevs answer the peer's ARP request.
answering_macs()
{
	busybox arping -b -c 1 -w 1 -I net9 -s 192.0.2.9 "$1" | grep -c reply
}

# index_of DEVICE GID
index_of()
{
	grep -ls "$2\$" "/sys/class/infiniband/$1/ports/1/gids/"{?,??} | sed 's|.*/||'
}

# Three rails and their peer, host 9, share a bridge.  IPv6 addresses push the indexes apart.
modprobe -a veth macvlan bridge vrf rdma_rxe ib_uverbs
modprobe_stock rdma_cm
insmod "$(modinfo -n rdma_ucm)"
sysctl -q net.ipv6.conf.default.accept_dad=0 net.ipv4.conf.all.{accept_local,arp_ignore}=1
ip -batch - <<<$'link set lo up\nlink add switch up type bridge'
for n in 1 2 3 9; do
	ip link add net$n up type veth peer name port$n
	ip link set port$n master switch up
	rdma link add rxe$n type rxe netdev net$n
	for ((i = 1; i < n % 9; i++)); do
		ip address add 2001:db8:$i::$n/64 dev net$n
	done
	ip address add 192.0.2.$n/24 dev net$n
	wait_for sim_has_gid rxe$n 192.0.2.$n
done
chmod 666 /dev/infiniband/*
modules=$(cut -d ' ' -f 1 /proc/modules)

says "show" 0 'rxe1/1 +active +net1 +1024 +roce-v2 +roce-v2 +stock' user show
says "what cannot be seen is unknown" 0 \
	'"capabilities":\[[^]]*"rc"[^]]*"atomics".*"user_capabilities":\["rc".*"unknown":\[[^]]*"sg-gaps"' \
	user -j show net1
says "check" 0 'nfs +rxe1/1 +yes' user check nfs
says "check for a program" 0 yes user check user:rc,user:atomics rxe1
says "check says no" 1 'missing sa' user check ipoib
says "check cannot tell" 2 '"ok":null,"capable":null,"missing":\[\].*"unknown":\["t10-pi"\]' user -j check t10-pi
says "nor without the device's node" 2 'cannot see.*atomics' \
	unshare -m sh -c 'mount -t tmpfs none /dev/infiniband && rdma-caps check atomics'
for n in 1 2 3; do
	index=$(index_of rxe$n c000:020$n)
	indexes+=("$index")
	says "gid and route, on rail $n" 0 "(rxe$n/1 +roce-v2 +$index +::ffff:192.0.2.$n .*){2}" \
		eval "user gid net$n && user route 192.0.2.9 dev rxe$n"
done
check_eq "the rails' indexes differ" '1 2 3' "${indexes[*]}"
says "a refusal names the rails that do reach the peer" 1 \
	'no IP route.*; but it is reached by rxe3/1 from 2001:db8:2::3 dev net3$' \
	user route 2001:db8:2::9 dev net1

put /proc/sys/net/ipv6/conf/net1/accept_dad 1
ip address add 2001:db8:1::2/64 dev net1
wait_for eval 'ip address show dev net1 | grep -q dadfailed && sim_has_gid rxe1 0001:0000:0000:0000:0000:0002'
says "a duplicate address has a row, which is not offered" 1 '"cause":"no-address"' \
	user -j gid net1 2001:db8::/32

token=$(user endpoint rxe9)
says "match" 0 'rxe2/1 +yes +roce-v2 +2 ' user match rxe2 "$token"
check "and data moves" pings 192.0.2.2 192.0.2.9 60
ip -batch - <<<$'link set net2 mtu 9000\nlink set port2 mtu 9000'
says "a larger MTU than the peer's" 1 'MTU: initiator has 4096, responder 1024' user match rxe2 "$token"
check_fails "and none does" '' pings 192.0.2.2 192.0.2.9 3

check_eq "one netdev answers ARP" 1 "$(answering_macs 192.0.2.1)"
put /proc/sys/net/ipv4/conf/all/arp_ignore 0
check "now several do" test "$(answering_macs 192.0.2.1)" -gt 1
for command in 'route 192.0.2.9 dev' gid 'check nfs' endpoint; do
	read -ra words <<<"$command"
	says "$command names that" 2 '"obstacles":\["arp-flux"\]' user -j "${words[@]}" net1
done
says "with the setting" 2 'net.ipv4.conf.all.arp_ignore=1' user gid net1
says "and an eval fails" 1 '' eval 'eval "$(user env ucx 192.0.2.0/29)"'
put /proc/sys/net/ipv4/conf/all/arp_ignore 1

answers "NCCL gets no index where none serves every rail" 0 "export NCCL_IB_HCA='=rxe1:1,rxe2:1,rxe3:1'
unset NCCL_IB_PKEY
unset NCCL_IB_GID_INDEX
export NCCL_IB_ROCE_VERSION_NUM='2'
export NCCL_IB_ADDR_FAMILY='AF_INET'
export NCCL_IB_ADDR_RANGE='192.0.2.0/30'" user env nccl 192.0.2.0/29
says "and one where it does" 0 '"NCCL_IB_HCA":"=rxe3:1".*"NCCL_IB_GID_INDEX":"3".*"NCCL_IB_ADDR_RANGE":null' \
	user -j env nccl 192.0.2.3/32

# A pod's GIDs are told from the host's, whose netdev has the same name.
for pod in 1 2; do
	ip netns add pod$pod
	ip link add link net1 name pod netns pod$pod type macvlan
	ip -n pod$pod -batch - <<<$'link set pod name net1 up\n'"address add 198.51.100.$pod/24 dev net1"
	wait_for sim_has_gid rxe1 198.51.100.$pod
done
row="rxe1/1 +roce-v2 +$(index_of rxe1 c633:6402) +::ffff:198.51.100.2 +net1"
says "in a pod: show" 0 'rxe1/1 +active +net1 .*rxe2/1 +active +- ' in_pod pod2 show
says "gid" 0 "$row.*rxe2/1.*no GID in this namespace" in_pod pod2 gid
says "route" 0 "$row" in_pod pod2 route 198.51.100.1
says "check" 0 'rxe1/1 +yes.*rxe2/1 +no ' in_pod pod2 check nfs
says "env" 0 "UCX_NET_DEVICES='rxe1:1'" in_pod pod2 env ucx
says "endpoint and match" 0 'compatible' in_pod pod2 match net1 "$(in_pod pod1 endpoint net1)"
says "the host keeps to its own" 0 '::ffff:192.0.2.1 ' user gid net1
ip -n pod1 address add 198.51.100.2/24 dev net1
wait_for eval '[ "$(index_of rxe1 c633:6402 | wc -l)" = 2 ]'
says "two pods with one name and address cannot be told apart" 2 '"namesake-gid"' in_pod pod2 -j gid

# "ip vrf exec" needs BPF, which only Debian's kernels have.
if [[ $KERNEL = stock-* ]]; then
	mount -t cgroup2 none /sys/fs/cgroup
	ip -batch - <<<$'link add red up type vrf table 7\nlink set net3 master red'
	wait_for user gid net3 192.0.2.3
	says "ip vrf exec" 0 'rxe3/1' ip vrf exec red rdma-caps route 192.0.2.77
fi

says "only root sets" 1 'not allowed' user set all default roce-v2
says "a protocol that rxe lacks" 1 'rxe1/1 has roce-v2' rdma-caps set rxe1 default roce-v1
check_eq "no question has loaded a module" "$modules" "$(cut -d ' ' -f 1 /proc/modules)"
check "least of all ours" test ! -e /sys/module/rdma_caps

modprobe rdma_caps
says "the module tells the pods apart" 0 "$row" in_pod pod2 gid
check "and its records agree" records_agree
