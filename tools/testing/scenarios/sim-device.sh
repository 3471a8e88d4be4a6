#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# The simulator itself: configfs, netdevs, verbs, management packets and failed allocations.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/faults.sh
. "$TOP/kunit/guest/faults.sh"

# refuses FILE VALUE ERROR: and the file reads as before.
refuses()
{
	local before

	before=$(<"$SIM/$1")
	check_fails "$1 refuses '${2:0:20}'" "$3" put "$SIM/$1" "$2"
	[ "$before" = "$(<"$SIM/$1")" ] || fail "$1 is unchanged" "it was $before"
}

# reads_as FILE VALUE TEXT
reads_as()
{
	put "$SIM/$1" "$2"
	check_eq "$1 takes ${2@Q}" "$3" "$(<"$SIM/$1")"
}

check_configfs()
{
	local name

	check_fails "pair= refuses an unknown kind" 'Invalid argument' modprobe rdma_sim pair=token-ring
	check_fails "hosts= refuses more than a switch has ports" 'Invalid argument' modprobe rdma_sim hosts=255
	modprobe rdma_sim pair=roce
	check_match "a RoCE pair says what it needs" 'down until each has a netdev' "$(dmesg)"
	check_eq "a pair is cabled" sim0/1 "$(<"$SIM/sim1/1/cable")"

	mkdir "$SIM"/a{,/3}
	for name in 0 02 +2 1025 port; do
		check_fails "no port is called $name" 'Invalid argument' mkdir "$SIM/a/$name"
	done
	check_fails "a name is no format" 'Invalid argument' mkdir "$SIM/a%d"
	check_fails "a name has a limit" 'too long' mkdir "$SIM/$(printf %064d 0)"
	refuses a/enable 1 'Invalid argument'
	mkdir "$SIM/a/256"
	refuses a/256/personality ib 'Invalid argument'
	rmdir "$SIM/a/256"
	mkdir "$SIM/a/2"
	refuses a/1/personality roce-v3 'Invalid argument'
	refuses a/1/personality "$(printf %0200d 0)" 'Invalid argument'
	refuses a/1/rc 2 'Invalid argument'
	refuses a/1/gids 1025 'Invalid argument'
	refuses a/lso 4095 'Invalid argument'
	refuses a/1/lacks 'srq wings' 'Invalid argument'
	refuses a/1/max_mtu 1500 'Invalid argument'
	refuses a/1/drop_ppm 1000001 'Invalid argument'
	refuses a/max_send_sge 33 'Invalid argument'
	refuses a/node_type router 'Invalid argument'
	reads_as a/1/lacks $'SRQ, RDMA_read\r\n' 'rdma-read srq'
	refuses a/1/cable sim0 'No such device'
	reads_as a/2/personality $'RoCE v2\r\n' roce-v2
	reads_as a/3/personality IBoE roce-v1
	reads_as a/3/personality OPAv2 opa-v2
	reads_as a/lso $'ON\n' on

	put "$SIM/a/enable" 1
	check_eq "each port has its own protocols" 'ib roce-v2 opa' \
		"$(cat "$(caps_file a 1 protocols)" /sys/class/infiniband/a/ports/[23]/caps/protocols | xargs)"
	refuses a/enable nonsense 'Invalid argument'
	refuses a/1/personality opa busy
	refuses a/lso off busy
	refuses a/1/lacks rc busy
	refuses a/user_verbs 1 busy
	check_fails "an enabled device takes no more ports" busy mkdir "$SIM/a/4"
	refuses a/1/cable nothing 'No such device'
	refuses a/1/cable a/4 'Invalid argument'
	refuses a/1/cable sim0 busy
	refuses a/1/netdev lo 'not supported'
	refuses a/2/netdev lo 'Invalid argument'
	refuses a/2/netdev nothing 'No such device'
	sim_cable a/1 a/3
	check "IB and OPA bring no link up" sim_is DOWN a/1 a/3

	rdma dev set a name b
	mkdir "$SIM/b"
	refuses b/enable 1 'File exists'
	rmdir "$SIM/a/3"
	check "a device that loses a port is disabled" test ! -e /sys/class/infiniband/b
	sim_remove a b
}

lacks_gid()
{
	! sim_has_gid "$@"
}

# With the RoCE pair, which it removes.
check_netdevs()
{
	ip netns attach near $$
	modprobe veth
	ip link add veth0 type veth peer name veth1
	sim_set sim0 netdev veth0
	sim_address veth0 1
	refuses sim0/1/netdev veth1 busy
	check "a RoCE port is down without carrier" sim_is DOWN sim0
	sim_address veth1 2 far
	refuses sim1/1/netdev veth1 'No such device'
	check "a netdev is found in the writer's namespace" \
		nsenter --net=/run/netns/far sh -c "echo veth1 >$SIM/sim1/1/netdev"
	check "RoCE ports are active with carrier and cable" wait_for sim_is ACTIVE sim0 sim1
	check "a port has the GIDs that its netdev already had" sim_has_gid sim1 192.0.2.2

	rdma dev set sim1 netns far
	check_match "a device moves to a namespace, and stays active" 'sim1/1 state ACTIVE' \
		"$(ip netns exec far rdma link)"
	nsenter --net=/run/netns/far rdma dev set sim1 netns near

	ip -n far link set veth1 netns near
	sim_address veth1 3
	check "a port keeps a netdev that moves" wait_for sim_has_gid sim1 192.0.2.3
	ip link delete veth0
	check "a port outlives its netdev" sim_is DOWN sim0 sim1
	check "and loses its GIDs" wait_for lacks_gid sim0 192.0.2.1
	add_netdev dummy0 192.0.2.4/24
	sim_set sim0 netdev dummy0
	check "and takes another" wait_for sim_has_gid sim0 192.0.2.4
	rmmod rdma_sim
	ip link delete dummy0
}

# The fabric that sim_rig.h describes.
check_verbs()
{
	local host run runs=$((STRESS ? 20 : 1))

	modprobe -a veth 8021q
	ip link add veth1 address 2:0:0:0:0:1 type veth peer name veth2 address 2:0:0:0:0:2
	sim_add sim0 lso=8192 ib roce,netdev=veth1,gids=16 \
		roce,netdev=veth1,gids=16,lacks=fast-reg,max_msg_sz=$((2 * $(getconf PAGESIZE))) ib,rc=0
	sim_add sim1 lso=on ib,cable=sim0/1 roce,netdev=veth2,gids=16,cable=sim0/2 \
		roce-v1,netdev=veth2,gids=16,header_type=1,cable=sim0/3 ib,cable=sim0/4
	for host in 1 2; do
		sim_address veth$host $host
		ip link add link veth$host name vlan$host up type vlan id 100
		ip address add 198.51.100.$host/24 dev vlan$host
	done
	# ib_core handles addresses in order, and the last port last.
	wait_for sim_has_gid sim1/3 198.51.100.2
	wait_for sim_is ACTIVE sim0/2 sim0/3 sim1/2 sim1/3

	run_kunit sim_connected_test
	run_kunit sim_keys_test
	run_kunit sim_queues_test
	run_kunit sim_datagram_test
	# In the long form each run has 5,000 packets.
	for ((run = 0; run < runs; run++)); do
		SEED=$((SEED * runs + run)) run_kunit sim_mad_test
	done
	rmmod sim_rig
	sim_remove sim0 sim1
	ip link delete veth1
}

# check_many PORTS DEVICES
check_many()
{
	local kinds=(ib opa 'roce,gids=4' raw-eth) ports=() names=() i

	for ((i = 0; i < $1; i++)); do
		ports+=("${kinds[i < 255 && i < $1 - 1 ? i % 3 : 3]}")
	done
	sim_add wide "${ports[@]}"
	check_eq "a device has $1 ports" raw-eth "$(<"$(caps_file wide "$1" protocols)")"
	sim_remove wide

	for ((i = 0; i < $2; i++)); do
		names+=("many$i")
	done
	mkdir "${names[@]/#/$SIM/}"
	for i in "${names[@]}"; do
		put "$SIM/$i/enable" 1
	done
	sim_cable many0 "$i"
	check "there are $2 devices" sim_is INIT many0 "$i"
	sim_remove "${names[@]}"
}

# ib_core goes on without a client that failed, so the write may succeed.
verify_enable()
{
	if [ "$1" = 0 ]; then
		sim_is DOWN faulty/1 faulty/2 && put "$SIM/faulty/enable" 0 || return
	fi
	[ "$(<"$SIM/faulty/enable")" = 0 ] && [ ! -e /sys/class/infiniband/faulty ]
}

verify_netdev()
{
	[ "$1" = 0 ] && [ "$(<"$SIM/faulty/2/netdev")" = dummy0 ] &&
		put "$SIM/faulty/enable" 0 && put "$SIM/faulty/enable" 1
}

fail_each_mkdir()
{
	for ((faults = 0; faults < 20; faults++)); do
		bash -c 'echo "$0" >/proc/self/fail-nth && exec mkdir "$1"' $((faults + 1)) "$1" \
			2>/run/error && break
		[[ ! -e $1 && $(</run/error) = *'Cannot allocate memory' ]] || return
	done
	[ $faults != 0 ] && [ -d "$1" ]
}

check_faults()
{
	local faults long=$SIM/a-name-too-long-for-configfs-to-keep-in-place

	# The quick form leaves out what ib_core and its clients allocate further down.
	aim_faults rdma_sim $((STRESS ? 32 : 8))
	check "each allocation of a new device fails cleanly" fail_each_mkdir "$long"
	check "each allocation of a new port fails cleanly" fail_each_mkdir "$long/2"
	sim_remove "${long##*/}"

	sim_add faulty ib,rc=0 roce,gids=4
	put "$SIM/faulty/enable" 0
	check "each allocation of enabling fails cleanly" fail_each "$SIM/faulty/enable" 1 verify_enable
	echo "# $faults allocations"
	add_netdev dummy0 192.0.2.1/24
	put "$SIM/faulty/enable" 1
	check "each allocation of taking a netdev fails cleanly" \
		fail_each "$SIM/faulty/2/netdev" dummy0 verify_netdev
	echo "# $faults allocations"
	sim_remove faulty
}

# The shortest management queues make devices cheap, and only unshared ones move.
modprobe ib_core netns_mode=0 recv_queue_size=64 send_queue_size=64
check_configfs
check_netdevs
# Debian's kernels have no KUnit.
[[ $KERNEL = stock-* ]] || check_verbs
if ((STRESS)) && [[ $KERNEL = stock-* ]]; then
	check_many 1024 1000
else
	check_many 4 4
fi
[ ! -e /proc/self/fail-nth ] || check_faults
rmmod rdma_sim
