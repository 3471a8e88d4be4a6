#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How long an administrator waits: for the stock NVMe-oF host to give up, and for us.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/probe.sh
. "$TOP/kunit/guest/probe.sh"

# milliseconds STATUS REGEX COMMAND...: the figure of one run, which must end so.
milliseconds()
{
	local took status=0

	timed "${@:3}" &>/run/printed || status=$?
	[[ $status = "$1" && $(</run/printed) =~ $2 ]] || { cat /run/printed >&2 && return 1; }
	echo "$took $took $took"
}

connect()
{
	put /dev/nvme-fabrics \
		"transport=rdma,nqn=disk,nr_io_queues=1,traddr=192.0.2.2,trsvcid=4420,host_traddr=192.0.2.1"
}

# stock_wait FAR [MTU]: NVMe-oF works only in the first namespace, so both ends are there.
stock_wait()
{
	new_pair roce "$1"
	ip link set veth0 mtu "${2-1500}"
	nvme_serve 192.0.2.2
	milliseconds 1 'write error' connect
	nvme_unserve
}

# probe_wait FAR STATUS CAUSE [MTU]
probe_wait()
{
	new_pair roce "$1" far
	ip link set veth0 mtu "${4-1500}"
	rdma-caps --version >/dev/null
	awake milliseconds "$2" "\"cause\":\"$3\"" rdma-caps -j probe 192.0.2.2
}

# fallback_wait DEFAULT FAR
fallback_wait()
{
	new_pair roce "$2"
	put "$(caps_file sim0 1 default_protocol)" "$1"
	put "$(caps_file sim0 1 fallback)" on
	nvme_serve 192.0.2.2
	awake milliseconds 0 '' connect
	nvme_disconnect
	nvme_unserve
}

modprobe -a rdma_sim ib_umad
rmmod rdma_cm 2>/dev/null || true
modprobe_stock rdma_cm
stock_mismatch=$(stock_wait roce-v1)
stock_mtu=$(stock_wait roce 9000)
mismatch=$(probe_wait roce-v1 1 protocol-mismatch)
mtu=$(probe_wait roce 1 mtu 9000)
both=$(probe_wait roce 0 ok)
only_v2=$(probe_wait roce-v2 0 ok)
rmmod nvme_rdma nvmet_rdma rdma_cm
to_v1=$(fallback_wait roce-v2 roce-v1)
to_v2=$(fallback_wait roce-v1 roce-v2)

table "Milliseconds to a fault" Stock Probe
row "a v1-only peer" "$stock_mismatch" "$mismatch" '>=25'
row "an MTU of 9000 against 1500" "$stock_mtu" "$mtu" '>=25'
table "Milliseconds to a success"
row "probe a peer with both versions" "$both"
row "probe a v2-only peer" "$only_v2"
row "NVMe-oF connects, falling back on v1" "$to_v1"
row "NVMe-oF connects, falling back on v2" "$to_v2"
((${mismatch%% *} <= 3000 && ${mtu%% *} <= 3000 && ${both%% *} <= 100 && ${only_v2%% *} <= 100 &&
  ${to_v1%% *} <= 3000 && ${to_v2%% *} <= 3000))

sim_remove sim0 sim1
ip link delete veth0
ip netns delete far
rmmod nvme_rdma nvmet_rdma rdma_cm ib_umad rdma_sim
