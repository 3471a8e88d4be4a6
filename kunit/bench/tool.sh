#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: -m 2048
# Each command of rdma-caps, from exec to exit, beside the usual way to its
# answer.  The ports are simulated, one to a device; the one asked about is last.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

SYSFS=/sys/class/infiniband
CM=/sys/kernel/config/rdma_cm

# All programs run from memory: the host's files would cost more than they do.
make_root()
{
	local programs directory

	mapfile -t programs < <(type -P count-run rdma-caps rdma ibstat ip grep sh mkdir rmdir true)
	mkdir -p /run/root/{dev,proc,sys}
	{ printf '%s\n' "${programs[@]}" /etc/ld.so.cache; ldd "${programs[@]}" | grep -oP '\s\K/\S+'; } |
		sort -u | xargs cp -L --parents -t /run/root
	cp "$TOP/build/tool/rdma-caps-static" /run/root/static
	for directory in dev proc sys; do
		mount --rbind /$directory /run/root/$directory
	done
}

# cost PROGRAM ARG...
cost()
{
	chroot /run/root count-run "$(type -P "$1")" "${@:2}"
}

# ours ARG...: the build that $build names.
ours()
{
	chroot /run/root count-run "$build" "$@"
}

# grow_to PORTS
devices=1
grow_to()
{
	for (( ; devices < $1; devices++)); do
		sim_add sim$devices roce,gids=16,netdev=eth0,cable=sim$devices
	done
	[ ! -e $SIM/last ] || sim_remove last
	sim_add last roce,gids=16,netdev=eth1,cable=last
	wait_for rdma-caps route 192.0.2.2
}

# rows SIZE [TARGET]
rows()
{
	local all ibstat link gids

	all=$(ours show) ibstat=$(cost ibstat) link=$(cost rdma link)
	ratio "show, $1: ibstat" "$ibstat" "$all" "${2-}"
	ratio "show, $1: rdma link" "$link" "$all" "${2-}"
	ratio "-j show, $1: rdma -j link" "$(cost rdma -j link)" "$(ours -j show)" "${2-}"
	ratio "show DEV/PORT, $1: rdma link show" "$(cost rdma link show last/1)" \
		"$(ours show last/1)" "${2-}"
	ratio "check nfs, $1: rdma link, for the state alone" "$link" "$(ours check nfs)" "${2-}"
	ratio "check, every ULP, $1" - "$(ours check)"

	# The least that a script must read: it still has each match's type and netdev to go.
	gids=$(cost grep -r ffff:c000:0201 $SYSFS/*/ports/1/gids)
	ratio "route, $1: ip route get, and grep in sysfs" \
		$(($(cost ip route get 192.0.2.2) + gids)) "$(ours route 192.0.2.2)" 2
	ratio "gid, $1: grep in sysfs" "$gids" "$(ours gid)" "${2-}"
	ratio "endpoint, $1" - "$(ours endpoint last/1)"
	ratio "match, $1" - "$(ours match last/1 "$(rdma-caps endpoint last/1)")"

	modprobe_stock rdma_cm
	ratio "set, stock CM, $1: mkdir, echo and rmdir" \
		"$(cost sh -ec "mkdir $CM/last; echo RoCE v2 >$CM/last/ports/1/default_roce_mode; rmdir $CM/last")" \
		"$(ours set last/1 default roce-v2)" 2
	ratio "show, stock CM, $1: ibstat" "$ibstat" "$(ours show)" "${2-}"
	rmmod rdma_cm
}

build=$(type -P rdma-caps)
make_root
modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe rdma_caps
add_netdev eth0 198.51.100.1/24
add_netdev eth1 192.0.2.1/24

# With few ports, starting a dynamically linked program is most of the cost on both sides.
ratio "a program that does nothing" - "$(cost true)"
grow_to 2
few=$(ours show)
rows '2 ports'
build=/static rows '2 ports, static' 2
grow_to 100
some=$(ours show)
grow_to 1000
ratio "show, each further port: up to 100, then up to 1,000" \
	$(((some - few) / 98)) $((($(ours show) - some) / 900)) 0.9
rows '1,000 ports' 2
