#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: its own
# The tool's commands, from exec to exit, on 8, 100 and 1,000 simulated RoCE ports that each
# have an address.  ib_uverbs takes 512 devices at most, so after the first 8 each has two ports.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

shopt -s extglob
declare -A figure
port_count=0

# Port N has 10.A.B.1, where A.B is N.  The peer is on the last one's subnet.
grow_to()
{
	local first=$((port_count + 1)) per_device=$(($1 > 8 ? 2 : 1)) n port kinds

	port_count=$1 peer=10.$(($1 / 256)).$(($1 % 256)).2
	for ((n = first; n <= port_count; n++)); do
		echo "link add net$n up type dummy"
		echo "address add 10.$((n / 256)).$((n % 256)).1/24 dev net$n"
	done | ip -batch -
	for ((n = first; n <= port_count; n += per_device)); do
		kinds=()
		for ((port = 0; port < per_device; port++)); do
			kinds+=("roce,netdev=net$((n + port)),cable=sim$n/$((port + 1))")
		done
		sim_add "sim$n" "${kinds[@]}"
	done
	settle
	wait_for rdma-caps route "$peer"
}

survey()
{
	[ "$(rdma-caps -j --no-module gid | jq -r '.[] | "\(.device)/ports/\(.port) \(.gid_index)"' | sort)" = \
		"$(gid-scan all | cut -d / -f 5- | cut -d ' ' -f 1,2 | sort)" ]

	figure[gid/$port_count]=$(count_run rdma-caps --no-module gid)
	figure[route/$port_count]=$(count_run rdma-caps --no-module route "$peer")
	[ "$port_count" != 100 ] || return 0

	figure[devinfo]=$(count_run ibv_devinfo -v)
	figure[scan]=$(count_run gid-scan all)
	figure[first]=$(count_run gid-scan first)
	table "The tool without the module, $port_count ports" Today Ours
	for command in gid route; do
		row "$command: ibv_devinfo -v" "${figure[devinfo]}" "${figure[$command/$port_count]}" '>=2'
		row "$command: a scan of sysfs" "${figure[scan]}" "${figure[$command/$port_count]}" '>=2'
		row "$command: a scan that stops early" "${figure[first]}" "${figure[$command/$port_count]}"
	done
}

both_ways()
{
	local token command words

	token=$(rdma-caps endpoint "net$port_count")
	table "Each command, $port_count ports" "Without the module" "With it"
	for command in show "-j show" "check nfs" gid "route $peer" "env ucx $peer" "endpoint net$port_count" \
		"match net$port_count $token"; do
		read -ra words <<<"$command"
		row "${command%% @(net|10.)*}" "$(count_run rdma-caps --no-module "${words[@]}" 2>/dev/null)" \
			"$(count_run rdma-caps "${words[@]}" 2>/dev/null)"
	done
}

modprobe rdma_sim user_verbs=1
modprobe dummy numdummies=0
modprobe_stock rdma_cm
modprobe -a rdma_ucm rpcrdma
put /proc/sys/net/ipv6/conf/default/addr_gen_mode 1
make_root rdma-caps gid-scan ibv_devinfo

for size in 8 100 1000; do
	grow_to $size
	survey
	[ $size = 100 ] || both_ways
done

table "The tool's growth, for each further port" "Among 100" "Among 1,000"
for command in gid route; do
	row $command "$(each "${figure[$command/8]}" "${figure[$command/100]}" 92)" \
		"$(each "${figure[$command/100]}" "${figure[$command/1000]}" 900)" "$LINEAR"
done
