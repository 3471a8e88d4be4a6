#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Others' programs, unmodified, on four simulated hosts and a switch, and then on RoCE.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

limit=600
[[ $KERNEL != stock-* ]] || limit=60

# crosses TITLE PORT PROTOCOL PACKETS COMMAND...: it passes, and PORT receives that many by cable.
crosses()
{
	check "$1" receives "${@:2}"
}

receives()
{
	local before

	before=$(sim_counter "$1" "$2" rx)
	"${@:4}" && [ $(($(sim_counter "$1" "$2" rx) - before)) -ge "$3" ]
}

# check_pingpongs PROTOCOL [OPTION]...
check_pingpongs()
{
	local kind

	for kind in rc uc ud srq; do
		crosses "ibv_${kind}_pingpong over $1" sim1 "$1" 100 \
			sim_client_server sim0 sim1 "ibv_${kind}_pingpong" -c -n 100 -s 1024 "${@:2}"
	done
}

# in_pair READY... -- SERVER... -- CLIENT...: the server is in the far namespace.
in_pair()
{
	local words=("$@") marks=() i server

	for i in "${!words[@]}"; do
		[ "${words[i]}" != -- ] || marks+=("$i")
	done
	ip netns exec far timeout "$limit" "${words[@]:marks[0] + 1:marks[1] - marks[0] - 1}" &
	server=$!
	PATIENCE=$limit wait_for "${words[@]:0:marks[0]}" && timeout "$limit" "${words[@]:marks[1] + 1}" &&
		wait $server && return
	kill $server
	return 1
}

far_listens()
{
	ip netns exec far ss -Hltn "sport = $1" | grep -q .
}

far_cm_listens()
{
	ip netns exec far rdma resource show cm_id | grep -q "LISTEN.*:$1 "
}

# ucx TRANSPORT
ucx()
{
	in_pair far_listens 13337 -- env UCX_TLS="$1" UCX_NET_DEVICES=sim1:1 ucx_perftest -- \
		env UCX_TLS="$1" UCX_NET_DEVICES=sim0:1 \
		ucx_perftest 192.0.2.2 -t tag_lat -s 20000 -n 100 -w 10
}

# libfabric ENDPOINT PROVIDER DOMAIN-SUFFIX
#
# When its peer disconnects, libfabric 1.17's rxm destroys the QP before it polls the CQ, and
# so loses a last message that came since its previous poll.  Neither end may preempt the other.
libfabric()
{
	local pingpong=(chrt -f 1 fi_pingpong -p "$2" -e "$1" -I 50 -S 1024 -c)

	in_pair far_listens 47592 -- "${pingpong[@]}" -d "sim1$3" -- \
		"${pingpong[@]}" -d "sim0$3" 192.0.2.2
}

# Each rank has a host of its own, and nothing but the fabric to reach the others by.
allreduce()
{
	# shellcheck disable=SC2016 # for each rank's shell
	timeout $((3 * limit)) mpirun --allow-run-as-root --oversubscribe -n 4 --mca pml ucx --mca btl self \
		--mca pml_ucx_tls any --mca pml_ucx_devices any -x UCX_TLS=rc_v,ud_v,self \
		sh -c 'UCX_NET_DEVICES=sim$OMPI_COMM_WORLD_RANK:1 exec "$0"' "$TOP/build/sim-peers/allreduce" |
		grep -c 'of 4 has the right sums' | grep -qx 4
}

# gid_index DEVICE VERSION: of its IPv4 address.
gid_index()
{
	local file

	for file in "/sys/class/infiniband/$1"/ports/1/gids/*; do
		[[ $(<"$file") = *:ffff:c000:* && $(sim_read "$1" "gid_attrs/types/${file##*/}") = *$2 ]] ||
			continue
		echo "${file##*/}"
		return
	done
	return 1
}

modprobe rdma_sim hosts=4 user_verbs=1
modprobe -a ib_ipoib rdma_ucm
sim_opensm sim0 sim1
wait_for sim_all_active
sim_ipoib_pair far

check_eq "ibv_devinfo shows four active ports" 4 "$(ibv_devinfo | grep -c PORT_ACTIVE)"
check_pingpongs ib
crosses rping sim1 ib 10 in_pair far_cm_listens 7174 -- rping -s -a 192.0.2.2 -C 10 -V -- \
	rping -c -a 192.0.2.2 -C 10 -V
for test in {write,read,send,atomic}_{bw,lat}; do
	crosses "ib_$test" sim1 ib 50 sim_client_server sim0 sim1 "ib_$test" -F -n 50
done
crosses "UCX's RC transport" sim1 ib 100 ucx rc_v
crosses "UCX's UD transport" sim1 ib 100 ucx ud_v
crosses "libfabric's connected endpoints" sim1 ib 50 libfabric msg verbs ''
crosses "libfabric's reliable datagrams" sim1 ib 50 libfabric rdm 'verbs;ofi_rxm' ''
crosses "libfabric's datagrams" sim1 ib 50 libfabric dgram verbs -dgram
crosses "Open MPI's allreduce on four ranks" sim3 ib 100 allreduce
check_eq "none has misused a port" 0 "$(sim_misuses)"
rmmod rdma_sim
sim_opensm_stop

modprobe rdma_sim user_verbs=1
sim_roce_pair roce roce
for version in 1 2; do
	check_eq "both ends have their v$version GID at one index" \
		"$(gid_index sim0 $version)" "$(gid_index sim1 $version)"
	check_pingpongs roce-v$version -g "$(gid_index sim0 $version)"
done
