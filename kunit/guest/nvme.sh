# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Stock NVMe-oF as a source of traffic; source it after lib.sh.

NVMET=/sys/kernel/config/nvmet

# The newest target port's directory is named after its service.
nvme_service()
{
	local ports=("$NVMET"/ports/4*)

	[ -e "${ports[0]}" ] && echo "${ports[-1]##*/}"
}

# nvme_serve ADDRESS: export a RAM disk through the stock NVMe-oF target.
nvme_serve()
{
	local subsystem=$NVMET/subsystems/disk family=ipv4 service port

	[[ $1 != *:* ]] || family=ipv6
	if [ ! -d $subsystem ]; then
		modprobe brd rd_nr=1 rd_size=8192 &&
		modprobe -a nvmet-rdma nvme-rdma &&
		mkdir $subsystem $subsystem/namespaces/1 &&
		put $subsystem/attr_allow_any_host 1 &&
		put $subsystem/namespaces/1/device_path /dev/ram0 &&
		put $subsystem/namespaces/1/enable 1 || return
	fi

	service=$(($(nvme_service || echo 4419) + 1))
	port=$NVMET/ports/$service
	mkdir $port &&
	put $port/addr_trtype rdma &&
	put $port/addr_adrfam $family &&
	put $port/addr_traddr "$1" &&
	put $port/addr_trsvcid $service &&
	ln -s $subsystem $port/subsystems/disk
}

# nvmet_rdma closes a port under a lock that it also takes in a CM handler, when a
# command overtakes the end of a handshake.  lockdep objects, so there ports stay open.
nvme_unserve()
{
	[ ! -e /proc/lockdep ] || return 0
	rm $NVMET/ports/*/subsystems/disk &&
	rmdir $NVMET/ports/* $NVMET/subsystems/disk/namespaces/1 $NVMET/subsystems/disk
}

# nvme_connect ADDRESS [SOURCE]: the disk becomes /dev/nvme0n1.
nvme_connect()
{
	local options=nr_io_queues=1,queue_size=16,keep_alive_tmo=120

	options+=,traddr=$1,trsvcid=$(nvme_service)${2:+,host_traddr=$2}
	put /dev/nvme-fabrics "transport=rdma,nqn=disk,$options" &&
	wait_for dd if=/dev/nvme0n1 of=/dev/null bs=4k count=1 iflag=direct
}

nvme_disconnect()
{
	put /sys/class/nvme/nvme0/delete_controller 1 &&
	wait_for test ! -e /sys/class/nvme/nvme0
}

# nvme_round_trip ADDRESS [SOURCE]: write 1 MiB; it reads back, and is on the target's disk.
nvme_round_trip()
{
	nvme_serve "$1" && nvme_connect "$@" &&
	head -c 1M /dev/urandom >/run/written &&
	dd if=/run/written of=/dev/nvme0n1 bs=256k oflag=direct status=none &&
	dd if=/dev/nvme0n1 bs=256k count=4 iflag=direct status=none | cmp - /run/written &&
	dd if=/dev/ram0 bs=256k count=4 iflag=direct status=none | cmp - /run/written &&
	nvme_disconnect && nvme_unserve
}

# on_the_wire: after sim_roce_pair, the protocols by which sim0 sends in a round trip.
on_the_wire()
{
	local v1 v2

	v1=$(sim_counter sim0 roce-v1 tx) v2=$(sim_counter sim0 roce-v2 tx)
	nvme_round_trip 192.0.2.2 192.0.2.1
	[ "$(sim_counter sim0 roce-v1 tx)" = "$v1" ] || echo roce-v1
	[ "$(sim_counter sim0 roce-v2 tx)" = "$v2" ] || echo roce-v2
}
