#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the stock ULPs get wrong, and the converted ones do not.  InfiniBand, raw
# Ethernet and RoCE v1 are simulated.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

# differs TITLE STOCK CONVERTED TEXT: what TEXT must match, for each kind of module.
differs()
{
	local wanted=$3

	[ "$kind" = converted ] || wanted=$2
	check_match "$kind: $1" "$wanted" "$4"
}

# outcome COMMAND...: "done" or "failed", with what it and the kernel have said.
outcome()
{
	local said

	dmesg -C
	if "$@" &>/run/said; then said='done'; else said=failed; fi
	echo "$said: $(</run/said) $(dmesg -t)"
}

login_by_gid()
{
	local status=0

	srp_serve && srp_connect "$(srp_by_gid)" && ulp_transfer srp || status=1
	srp_close
	return $status
}

make_portal()
{
	local portal status=0

	portal=$TARGET/srpt/0x$(gid_of "$1")
	mkdir -p "$portal" || status=1
	remove_if_there "$portal" $TARGET/srpt
	return $status
}

check_srp()
{
	ulp_load "$kind" srp
	client_port=sim0/1 server_port=sim1/2
	differs "srpt takes a login on an InfiniBand port 2, after a RoCE port 1" \
		'^failed.*REJ' '^done' "$(outcome login_by_gid)"

	differs "srpt keeps a device whose RoCE port has no GID" \
		'MAD registration failed' '^done: *$' "$(outcome sim_add no-gid ib roce-v1,gids=4)"
	differs "and serves its other port" '^failed' '^done' "$(outcome make_portal no-gid/1)"
	differs "srpt leaves raw Ethernet alone" 'SR-IOV' '^done: *$' "$(outcome sim_add raw raw-eth)"

	sim_add no-rc ib,rc=0
	differs "srp makes no host for a port that it cannot use" \
		'srp-no-rc-1.*srp-raw-1' '^(srp-(no-gid|sim.)-. ?)+$' "$(cd /sys/class/infiniband_srp && echo *)"
	client_port=sim1/1
	differs "srp says why it cannot log in by GID on RoCE" 'temporarily unavailable' \
		'not supported.*cannot log in by GID: missing sa' "$(outcome srp_connect "$(srp_by_gid)")"
	sim_remove no-gid raw no-rc
	ulp_unload srp
}

check_adding()
{
	ulp_load "$kind" rds
	differs "RDS leaves raw Ethernet alone" 'raw: added' '^done: *$' "$(outcome sim_add raw raw-eth)"
	differs "and a device without RC" 'no-rc: added' '^done: *$' "$(outcome sim_add no-rc ib,rc=0)"
	# RDS frees a device's PD too late for ib_core if the device goes first.
	ulp_unload rds
	sim_remove raw no-rc

	ulp_load "$kind" smc
	differs "SMC leaves raw Ethernet alone" 'adding ib device raw' '^done: *$' "$(outcome sim_add raw raw-eth)"
	differs "and InfiniBand" 'adding ib device lids' '^done: *$' "$(outcome sim_add lids ib)"
	sim_remove raw lids
	ulp_unload smc
}

# check_order FIRST SECOND STOCK: the drivers as they register, and what the stock RDS does.
check_order()
{
	add_soft_device "$1" "${1}0" eth1
	add_soft_device "$2" "${2}0" eth1
	wait_for sim_has_gid rxe0 $SERVER
	ulp_load "$kind" rds
	differs "RDS takes rxe when $1 has registered first" "$3" '^done' "$(outcome ulp_transfer rds 1)"
	! ulp_unloads_in_use rds || ulp_unload rds
	rdma link delete rxe0
	rdma link delete siw0
	ulp_unloads_in_use rds || ulp_unload rds
}

check_atomics()
{
	add_soft_device rxe rxe0 eth1
	wait_for sim_has_gid rxe0 $SERVER
	ulp_load "$kind" rds
	differs "RDS refuses an atomic that rxe cannot post, and carries on" \
		'^failed: atomic: accepted.*atomic ib_post_send' '^done: atomic: Operation not supported' \
		"$(outcome timeout 15 rds-transfer $CLIENT $SERVER atomic)"
	# The stock module cannot be unloaded now.
	[ "$kind" = converted ] || return 0
	differs "also once it is connected" '' '^done: atomic: Operation not supported' \
		"$(outcome timeout 15 rds-transfer $CLIENT $SERVER atomic)"
	ulp_unload rds
	rdma link delete rxe0
}

add_netdev eth0 198.51.100.1/24
sim_add sim0 ib
sim_add sim1 roce-v1,gids=8,netdev=eth0 ib,cable=sim0
sim_opensm sim0 sim1/2
modprobe rdma_cm
for kind in stock converted; do
	[[ $KERNEL/$kind != series-*/stock ]] || continue
	check_srp
	check_adding
done
sim_opensm_stop
sim_remove sim0 sim1

ip link add eth1 up type veth peer name peer1
ip link set peer1 up
ip address add $CLIENT/24 dev eth1
ip address add $SERVER/24 dev eth1
for kind in converted stock; do
	[[ $KERNEL/$kind != series-*/stock ]] || continue
	check_order siw rxe '^failed.*Protocol not available'
	check_order rxe siw '^done'
	[[ $KERNEL = series-* ]] || check_atomics
done
