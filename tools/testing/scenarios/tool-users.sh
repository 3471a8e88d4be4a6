#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# What others do with the answers: Debian's verbs programs on rxe, stock NVMe-oF
# on a simulated link, and the kernel's ynl client with nothing but the spec.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

tcp_listens()
{
	grep -q ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp{,6}
}

# talks NETDEV INDEX0 INDEX1 PROGRAM... GID-OPTION: between rxe0 and rxe1, over NETDEV.
tcp_port=18515
talks()
{
	local counter=/sys/class/net/$1/statistics/tx_bytes before server

	before=$(<"$counter") tcp_port=$((tcp_port + 1))
	timeout 120 "${@:4}" "$3" -d rxe1 -p $tcp_port -n 5 -s 4096 &
	server=$!
	wait_for tcp_listens $tcp_port &&
		timeout 120 "${@:4}" "$2" -d rxe0 -p $tcp_port -n 5 -s 4096 127.0.0.1 &&
		wait $server && [ $(($(<"$counter") - before)) -ge $((5 * 4096)) ]
}

# uses_answers NETDEV NETWORK: host 1 is on rxe0, and host 2 on rxe1.
uses_answers()
{
	local near far

	wait_for sim_has_gid rxe0 "$2.1"
	wait_for sim_has_gid rxe1 "$2.2"
	near=$(json_value gid_index rdma-caps -j route "$2.2" dev "$1")
	far=$(json_value gid_index rdma-caps -j route "$2.1" dev "${1/veth0/veth1}")
	check_eq "$1: gid agrees with route" "$near $far" \
		"$(json_value gid_index rdma-caps -j gid rxe0/1) $(json_value gid_index rdma-caps -j gid rxe1/1)"
	check "$1: ibv_rc_pingpong -g $near" talks "$1" "$near" "$far" ibv_rc_pingpong -e -g
	check "$1: ib_write_bw -x $near" talks "$1" "$near" "$far" ib_write_bw -F -x
}

reload_stock_cm()
{
	rmmod rdma_cm
	modprobe_stock rdma_cm
}

ynl()
{
	/usr/bin/python3 "$TOP/build/tool/ynl" --no-schema --output-json \
		--spec "$TOP/Documentation/netlink/specs/rdma_caps.yaml" "$@"
}

# The two ends share a subnet.
put /proc/sys/net/ipv4/conf/all/arp_ignore 1
modprobe rdma_caps
modprobe_stock rdma_cm
sim_roce_pair roce roce
rdma-caps set --no-module sim0/1 default roce-v1 >/dev/null
reload_stock_cm
rdma-caps sync --no-module
check_eq "sync restores the default of a CM that was loaded again" 'IB/RoCE v1' "$(stock_cm_mode sim0)"

reload_stock_cm
says "NVMe-oF is not loaded" 1 'run modprobe nvme_rdma' rdma-caps check nvme sim0
check "so there is nothing to connect with" test ! -e /dev/nvme-fabrics
modprobe nvme_fabrics
says "the fabrics module would load it" 0 yes rdma-caps check nvme sim0
check_eq "stock NVMe-oF on the stock CM" roce-v2 "$(on_the_wire)"
rdma-caps set --no-module sim0/1 default roce-v1 >/dev/null
check_eq "after rdma-caps set, without the module" roce-v1 "$(on_the_wire)"

says "ynl: do" 0 '"default-protocol": "roce-v2".*"gid": "::ffff:(c000:201|192.0.2.1)".*"ok": true' \
	ynl --multi port-set '{"device": "sim0", "port": 1, "default-protocol": "RoCEv2"}' \
	--multi route-get '{"dst": "c0000202", "src": "c0000201"}' \
	--multi match "{\"device\": \"sim0\", \"endpoint\": \"$(rdma-caps endpoint sim1)\"}"
says "ynl: dump" 0 '"sim0".*"limit": \[\{"name": "wr", "wanted": 999999999.*"missing": \["sa"\].*"sim1"' \
	ynl --dump check --json '{"required": ["rc", "sa"], "limit": [{"name": "wr", "wanted": 999999999}]}'
says "ynl: an extended ack" 1 "no such capability" ynl --dump check --json '{"required": ["ipoib"]}'
sim_remove sim0 sim1

modprobe -a ib_uverbs 8021q
add_soft_device rxe rxe0 veth0
add_soft_device rxe rxe1 veth1
uses_answers veth0 192.0.2
for end in 0 1; do
	ip address flush dev veth$end scope global
	ip link add veth$end.100 link veth$end up type vlan id 100
	put /proc/sys/net/ipv4/conf/veth$end.100/accept_local 1
	ip address add 198.51.100.$((end + 1))/24 dev veth$end.100
done
wait_for eval '! sim_has_gid rxe0 192.0.2.1 && ! sim_has_gid rxe1 192.0.2.2'
uses_answers veth0.100 198.51.100
