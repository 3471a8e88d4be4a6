#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# Where the converted IPoIB starts, and what the converted RDMA CM puts on the
# simulated wire.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/cm.sh
. "$TOP/kunit/guest/cm.sh"
# shellcheck source=kunit/guest/probe.sh
. "$TOP/kunit/guest/probe.sh"

# The debug kernels print an error's number, and Debian's its name.
V1_TIMES_OUT='v1 connect=failed,-(ETIMEDOUT|110)$'
DEFAULT=$(caps_file sim0 1 default_protocol)
MODE=/sys/kernel/config/rdma_cm/sim0/ports/1/default_roce_mode

check_ipoib_gate()
{
	local odd=$'r"\e\n1'

	sim_add mixed ib opa opa-v2 roce-v1,gids=4
	sim_add plain roce-v2,gids=4
	rdma dev set plain name "$odd"
	dmesg -C
	put /sys/kernel/tracing/events/rdma_caps/enable 1
	modprobe ib_ipoib
	check_eq "IPoIB starts on the IB and the OPA port" $'0\n1' "$(sort /sys/class/net/ib*/dev_port)"
	check_eq "the tracepoint gives every missing need, and a name as text" \
		'ipoib refuses mixed/3: missing ib-address; granted cm, rc
ipoib refuses mixed/4: missing sa, ib-address, ib-multicast; granted cm, rc
ipoib refuses r"\x1b\x0a1/1: missing sa, ib-address, ib-multicast; granted cm, rc' \
		"$(grep -o 'ipoib refuses .*' /sys/kernel/tracing/trace)"
	check_eq "a refusal makes no noise" '' "$(dmesg | grep refuses || true)"

	rmmod ib_ipoib
	put /sys/kernel/debug/dynamic_debug/control 'module rdma_caps +p'
	modprobe ib_ipoib
	check_match "until the debug line is turned on" 'ipoib refuses mixed/3: missing ib-address' "$(dmesg)"
	rmmod ib_ipoib
	sim_remove mixed plain
}

# on_wire COMMAND...: the protocols that cross the cable, either way, while it runs.
on_wire()
{
	local protocol used=()
	local -A before

	for protocol in roce-v1 roce-v2; do
		before[$protocol]=$(crossed $protocol)
	done
	"$@" >&2 || echo "failed:"
	for protocol in roce-v1 roce-v2; do
		[ "$(crossed $protocol)" = "${before[$protocol]}" ] || used+=("$protocol")
	done
	echo "${used[*]}"
}

crossed()
{
	echo $(($(sim_counter sim0 "$1" rx) + $(sim_counter sim1 "$1" rx)))
}

# connect ADDRESS [PARAMETER]...
connect()
{
	modprobe cm_override address="$1" "${@:2}" && rmmod cm_override
}

without_net_admin()
{
	setpriv --bounding-set -net_admin "$@"
}

check_spellings()
{
	local text

	for text in $'IB/RoCE v1\n:roce-v1' $'RoCE v2\r\n:roce-v2' IBoE:roce-v1 ROCE-V2:roce-v2; do
		put "$1" "${text%:*}"
		check_eq "${1##*/} takes $(printf %q "${text%:*}")" "${text#*:}" "$(<"$DEFAULT")"
	done
}

check_default()
{
	check_spellings "$DEFAULT"
	check_spellings $MODE
	check_fails "an unknown name is invalid" 'Invalid argument' put "$DEFAULT" roce
	check_fails "in configfs too" 'Invalid argument' put $MODE ib
	check_fails "another fabric's is not supported" 'not supported' put "$DEFAULT" iwarp
	check_fails "root without CAP_NET_ADMIN is not allowed" 'not permitted' \
		without_net_admin tee "$DEFAULT" <<<roce-v1
	check_fails "nor with a user namespace's privilege" 'not permitted' \
		unshare -Ur tee "$DEFAULT" <<<roce-v1
	check_eq "none of which changed anything" 'RoCE v2' "$(<$MODE)"
	check "configfs goes by its file's permissions, as on stock" without_net_admin tee $MODE <<<'RoCE v2'

	ip netns add other
	check "another namespace sees the port, without these files" \
		ip netns exec other test -e "${DEFAULT%caps/*}state" -a ! -e "$DEFAULT"
}

check_wire()
{
	local near=source=192.0.2.1 far=198.51.100.3

	check_eq "NVMe-oF goes by RoCE v2 at first" roce-v2 "$(on_wire nvme_round_trip 192.0.2.2 192.0.2.1)"
	put "$DEFAULT" roce-v1
	check_eq "configfs shows the new default" 'IB/RoCE v1' "$(<$MODE)"
	check_eq "NVMe-oF goes by it, to a target whose default is v2" roce-v1 \
		"$(on_wire nvme_round_trip 192.0.2.2 192.0.2.1)"

	check_eq "rdma_set_protocol() overrides it" roce-v2 "$(on_wire connect 192.0.2.2 $near protocol=roce-v2)"
	check_eq "for that id only" roce-v1 "$(on_wire connect 192.0.2.2 $near)"
	check_fails "not for a user without privilege" 'not permitted' \
		without_net_admin modprobe cm_override address=192.0.2.2 $near protocol=roce-v2
	check_fails "nor to a protocol that the port lacks" 'not supported' \
		connect 192.0.2.2 $near protocol=iwarp

	check_eq "a router raises v1 to v2" roce-v2 "$(on_wire nvme_round_trip $far 192.0.2.1)"
	check_fails "a named v1 is refused behind a gateway" 'unreachable' connect $far $near protocol=roce-v1
	check_eq "the default is as it was" roce-v1 "$(<"$DEFAULT")"
}

# reach ADDRESS MILLISECONDS: the steps of a connection from sim0, by a default of v1.
reach()
{
	local story host

	exec {host}</proc/self/ns/net
	cm_default sim0/1 v1
	cm_step open rc $host $host
	cm_step listen 0.0.0.0
	if cm_step resolve 192.0.2.1 "$1" && cm_step connect "$2"; then
		cm_step send "$2"
	fi
	echo "$story"
}

# check_v1_gateways PERSONALITY CONVERTED: what the converted CM does behind the router.
check_v1_gateways()
{
	local modules outcome patience story

	sim_roce_pair "$1,gids=16" "$1,gids=16"
	add_gateways ''
	for modules in stock converted; do
		cm_load $modules
		outcome=$V1_TIMES_OUT
		[ $modules = stock ] || outcome=$2
		patience=20000
		[[ $outcome != *ETIMEDOUT* ]] || patience=1000
		check_match "$1, $modules: v1 by default, behind a router" "$outcome" "$(reach 198.51.100.3 $patience)"
		cm_step close
		# Under lockdep the target's ports stay open, and would keep the CM loaded.
		if [ "$1" = roce-v1 ] && [ ! -e /proc/lockdep ]; then
			check_eq "$1, $modules: NVMe-oF reaches a peer that is its own gateway" roce-v1 \
				"$(on_wire nvme_round_trip 198.51.100.2 192.0.2.1)"
			rmmod nvme_rdma nvmet_rdma
		fi
		cm_unload
	done
	sim_remove sim0 sim1
	ip link delete veth0
}

# Once sim1 has an IB port too, a listener that needs the SA is on that device.
check_listener()
{
	put "$SIM/sim1/enable" 0
	mkdir "$SIM/sim1/2"
	sim_set sim1/2 personality ib
	put "$SIM/sim1/enable" 1
	sim_set sim1 netdev veth1
	sim_cable sim0 sim1
	wait_for sim_has_gid sim1 192.0.2.2
	check "a listener hears a port that meets its needs" connect 192.0.2.2 source=192.0.2.1
	check_fails "and not one that falls short" 'refused' connect 192.0.2.2 source=192.0.2.1 need=sa
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe rdma_caps default_protocol=IBoE
sim_add both roce,gids=4 roce-v2,gids=4
check_eq "default_protocol= applies to each port that has it" $'roce-v1\nroce-v2' \
	"$(cat /sys/class/infiniband/both/ports/*/caps/default_protocol)"
sim_remove both
check_ipoib_gate
rmmod rdma_sim rdma_caps

check_v1_gateways roce-v1 "$V1_TIMES_OUT"
check_v1_gateways roce 'send=sim0/1,::ffff:192.0.2.1,v2$'

sim_roce_pair roce,gids=16 roce,gids=16
add_gateways ''
cm_load converted
check_default
check_wire
check_listener
