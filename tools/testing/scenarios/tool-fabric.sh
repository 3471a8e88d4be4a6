#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # some commands are for eval
# kernels: stock
# Traffic judges the tool on simulated InfiniBand: partitions, and separate fabrics.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/cm.sh
. "$TOP/kunit/guest/cm.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

# both TITLE STATUS REGEX ARGUMENT...: with the module and without.
both()
{
	says "$1" "$2" "$3" rdma-caps -j "${@:4}"
	says "$1, without the module" "$2" "$3" rdma-caps -j --no-module "${@:4}"
}

# connects SOURCE ADDRESS MILLISECONDS
connects()
{
	story=
	cm_step open rc "$host" "$far" && cm_step patience "$3" && cm_step listen 0.0.0.0 &&
		cm_step resolve "$1" "$2" && cm_step connect "$3" && cm_step send "$3"
	echo "$story"
	cm_step close
	[[ $story != *failed* ]]
}

# add_child NETDEV PARTITION HOST [NAMESPACE]: as 10.PARTITION.0.HOST.
add_child()
{
	ip ${4:+-n "$4"} -batch - <<-END
		link add $1.$2 link $1 type ipoib pkey 0x800$2
		address add 10.$2.0.$3/24 dev $1.$2
		link set $1 up
		link set $1.$2 up
	END
}

token()
{
	ip netns exec far rdma-caps endpoint "$1"
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe ib_uverbs
modprobe rdma_sim pair=ib user_verbs=1
sim_add other0 ib
sim_add other1 ib,cable=other0
ip netns add far
exec {host}</proc/self/ns/net {far}</run/netns/far

# sim0 runs the manager, which is always a full member.  sim1 is limited by default, and both
# are full in partition 1, limited in 2, and alone in 3 or 4.
cat >/run/partitions <<END
Default=0x7fff,ipoib:ALL=limited,SELF=full;
one=0x0001,ipoib:ALL=full;
two=0x0002,ipoib:ALL=limited;
three=0x0003,ipoib:$(sim_guid sim0)=full;
four=0x0004,ipoib:$(sim_guid sim1)=full;
END
# No cable moves, and under KASAN two managers' sweeps can take the whole CPU.
sim_opensm sim0 sim1 -s 0 -P /run/partitions
sim_opensm other1 other0 -s 0
modprobe_stock ib_ipoib
ip link set ib1 netns far

says "a port without addresses may use its whole table" 0 '"ok":true.*"pkey":"0x8001","pkey_index":[1-9]' \
	eval 'add_child ib1 1 2 far && wait_for token ib1.1 && rdma-caps -j match sim0 "$(token ib1.1)"'
add_child ib0 1 1
for partition in 2 3 4; do
	add_child ib0 $partition 1
	add_child ib1 $partition 2 far
done
wait_for ping -c 1 -W 1 10.1.0.2
wait_for token ib1.2
wait_for token ib1.4

check "the records agree" records_agree
both "a route gives the partition and the MTU" 0 '"netdev":"ib0.1","pkey":"0x8001","pkey_index":[1-9],"mtu":4096' \
	route 10.1.0.2
both "the partition in use matches" 0 '"ok":true.*"pkey":"0x8001"' match sim0 "$(token sim1)"
both "two limited members do not" 1 'neither is a full member' match sim0 "$(token ib1.2)"
both "nor a partition that this port is not in" 1 '"cause":"no-pkey"' match sim0 "$(token ib1.4)"
for command in 'route 10.4.0.2 dev' gid endpoint 'check nfs'; do
	read -ra words <<<"$command"
	says "$command names the missing P_Key" 1 '"cause":"no-pkey"' rdma-caps -j "${words[@]}" ib0.4
done
says "the peer that lacks one has no token" 1 'not in the netdev.s partition' token ib1.3
both "another fabric" 1 'different fabrics' match other0 "$(token ib1.1 | sed 's/^\(.\{12\}\)..../\1ffff/')"
says "UCX and NCCL get the partition" 0 "UCX_IB_PKEY='0x0001'.*NCCL_IB_PKEY='[1-9]'" \
	eval 'rdma-caps env ucx 10.1.0.2 && rdma-caps env nccl 10.1.0.2'

ip address add 10.1.0.3/32 dev ib2
ip -batch - <<<$'link set ib2 up\nrule add from 10.1.0.3 table 3\nroute add 10.1.0.0/24 dev ib2 table 3'
for cm in stock converted; do
	cm_load $cm
	check "$cm CM: the partition in use connects" connects 10.1.0.1 10.1.0.2 20000
	for partition in 2 3 4; do
		check_fails "$cm CM: partition $partition does not" failed connects 10.$partition.0.{1,2} 500
	done
	check_fails "$cm CM: nor does the other fabric" failed connects 10.1.0.3 10.1.0.2 500
	cm_unload
done
