#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On the kernel with the series: KUnit, and the records as sysfs, RDMA netlink and the
# tool show them.  InfiniBand, raw Ethernet and RoCE v1 are simulated.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

IMM='rdma-read rdma-write send-imm write-imm'

# in_sysfs DEVICE PORT: "PROTOCOLS / CAPABILITIES", as the next two print it.
in_sysfs()
{
	echo "$(<"$(caps_file "$@" protocols)") /" "$(<"$(caps_file "$@" mgmt_proto)")" \
		"$(<"$(caps_file "$@" capabilities)")" | xargs
}

in_netlink()
{
	/usr/bin/python3 "$TOP/tools/testing/series/port_get.py" "$TOP/build/$KERNEL/rdma_netlink.h" \
		"$(rdma -j dev show "$1" | jq '.[0].ifindex')" "$2"
}

in_tool()
{
	rdma-caps -j show "$1/$2" | jq -r '.. | objects | select(.protocols) |
		.protocols + ["/"] + .mgmt_proto + .capabilities + (.unknown | map(select(test("^user:") | not))) | join(" ")'
}

# check_record DEVICE PORT REGEX
check_record()
{
	local record

	record=$(in_sysfs "$1" "$2")
	check_match "$1/$2 in sysfs" "^$3\$" "$record"
	check_eq "and in RDMA netlink" "$record" "$(in_netlink "$1" "$2")"
	check_eq "and in the tool, with nothing unknown" "$record" "$(in_tool "$1" "$2")"
}

check_records()
{
	check_record siw0 1 'iwarp / iw-cm tcp-address kernel-verbs rc rdma-read rdma-write fast-reg srq local-inv direct-read'
	check_record rxe0 1 "roce-v2 / gs cm roce-v2-address af-ib grh-required kernel-verbs rc uc ud mcast-attach $IMM atomics fast-reg srq local-inv (odp )?direct-read"

	# Without the series the tool sees neither a driver's statement, nor the versions of a port without GIDs.
	sim_add mixed raw-eth ib,lacks=ud roce-v1
	check_record mixed 1 'raw-eth / kernel-verbs'
	check_record mixed 2 "ib / sm sa gs cm ib-address af-ib kernel-verbs rc uc $IMM .*"
	check_record mixed 3 'roce-v1 / gs cm roce-v1-address .*'
	check_fails "the tool says why IPoIB cannot use a port" 'missing ud, ib-multicast' rdma-caps check ipoib mixed/2
	modprobe ib_ipoib
	check_fails "and IPoIB has not started there" 'No such file' ls /sys/class/net/ib0
	ip netns add other
	check_eq "another namespace sees the files too" roce-v2 "$(ip netns exec other cat "$(caps_file rxe0 1 protocols)")"
	rmmod ib_ipoib
	sim_remove mixed
}

check_request()
{
	ip link add veth0 type veth peer name veth1
	sim_add sim0 roce-v2,netdev=veth0
	sim_add sim1 roce-v2 roce-v2,lacks=rdma-read,netdev=veth1,cable=sim0
	sim_address veth0 1
	sim_address veth1 2
	ulp_join veth0 veth1
	wait_for sim_has_gid sim0 $CLIENT
	wait_for grep -rqs ffff:c000:0202 /sys/class/infiniband/sim1/ports/2/gids
	ulp_load converted nvme

	check_fails "a listener cannot bind a port that falls short" 'not supported' nvme_serve
	check_match "and the log says why" 'nvmet-rdma refuses sim1/2: missing rdma-read' "$(dmesg)"
	nvme_close
	dmesg -C
	SERVER=0.0.0.0 nvme_serve
	check_fails "a wildcard listener on that device gets no request through that port" '' nvme_connect
	check_match "and the log says why" 'nvmet-rdma refuses sim1/2: missing rdma-read' "$(dmesg)"
	nvme_close
}

# excluded FILE KDIR: the kernels that this dkms.conf is then limited to.
excluded()
{
	# shellcheck disable=SC2016 # that shell expands them
	kernelver=$(uname -r) kernel_source_dir=$2 bash -c '. "$0"; echo "${BUILD_EXCLUSIVE_KERNEL-any}"' "$1"
}

check_packages()
{
	local kdir conf

	kdir=/lib/modules/$(uname -r)/build
	mount -t tmpfs include /usr/include
	install -D -t /usr/include/rdma-caps "$TOP/compat/find-stack.sh"
	install -D /bin/echo /run/stand-in/dkms
	check_eq "the packages' hook says why, and does not call DKMS" \
		"rdma-caps: Linux $(uname -r) keeps ports' records in ib_core, and needs no rdma_caps" \
		"$(PATH=/run/stand-in:$PATH bash "$TOP/dist/kernel-hook.sh" "$(uname -r)" 2>&1 | grep -v select-modules)"
	for conf in "$TOP"/debian/*.dkms; do
		check_eq "${conf##*/} leaves this kernel out, and no other" '^$ any' \
			"$(excluded "$conf" "$kdir") $(excluded "$conf" "$TOP/build/$KERNEL/stock/build")"
	done
}

check_fails "there is no rdma_caps.ko" 'not found' modprobe rdma_caps
run_kunit caps_test
run_kunit drivers_test

add_netdev eth0 192.0.2.1/24
add_soft_device siw siw0 eth0
add_soft_device rxe rxe0 eth0
modprobe rdma_cm
check "the RDMA CM is the series'" is_converted rdma_cm
run_kunit cm_needs_test
check "rping on siw" rping_works 192.0.2.1
check_records
rdma link delete siw0
rdma link delete rxe0
ip link delete eth0

check_request
check_packages
