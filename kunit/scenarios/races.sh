#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug kcsan
# guest: -c 2
# Devices come, are renamed, move and go, addresses change and modules reload,
# against look-ups in every context, readers and live CM ids.  The module that
# looks up warns of any wrong record.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

# Two devices go through their rounds at once, and all modules reload between batches.
batch=$((STRESS ? 50 : 6))
rounds=${1:-$((STRESS ? 2000 : 6))}
tallies=(0 0 0 0 0)
RANDOM=$SEED

# Addresses change in the background, and a pause starts no program.
mkfifo /run/{ip,never}
exec {ip}<>/run/ip {never}<>/run/never
ip -force -batch /run/ip &

pause()
{
	read -rt "$1" -u "$never" || true
}

# churn NUMBER SEED: sim0 is host 1 and sim1 is host 2.
churn()
{
	local device=sim$1 round

	RANDOM=$2$1
	for ((round = 0; round < batch / 2; round++)); do
		put "$SIM/$device/enable" 1
		put "$SIM/$device/1/netdev" "veth$1"
		sim_cable sim0 sim1 2>/dev/null || true
		((RANDOM % 2)) || put "$(caps_file "$device" 1 default_protocol)" roce-v1
		echo "address add 198.51.100.$(($1 + 1))/32 dev veth$1" >&"$ip"
		pause "0.$((RANDOM % 3))"

		# A batch knows devices by the names that they had at its start.
		rdma --batch - <<<"dev set $device name new$1"$'\n'"dev set $device netns blue"
		test ! -e "/sys/class/infiniband/new$1" -a ! -e "/sys/class/infiniband/$device"
		if ((RANDOM % 8 == 0)); then
			nsenter --net=/run/netns/blue rdma dev set "new$1" netns host
			test -e "$(caps_file "new$1" 1 protocols)"
		fi
		echo "address del 198.51.100.$(($1 + 1))/32 dev veth$1" >&"$ip"
		put "$SIM/$device/enable" 0
	done
}

read_sysfs()
{
	local file line

	while [ ! -e /run/stop ]; do
		for file in /sys/class/infiniband/*/ports/1/caps/protocols; do
			read -r line 2>/dev/null <"$file" || continue
			[[ $line =~ ^(roce-v1\ )?roce-v2$ ]] || echo "$file: $line" >>/run/wrong
		done
		pause 0.05
	done
}

read_netlink()
{
	local command

	while [ ! -e /run/stop ]; do
		for command in show gid check; do
			rdma-caps $command || true
			pause 0.5
		done
	done &>/dev/null
}

run_batch()
{
	local workers=() now i

	modprobe -a rdma_sim lookup_storm
	sim_add sim0 roce,gids=8,netdev=veth0
	sim_add sim1 roce,gids=8,netdev=veth1,cable=sim0
	# A connection is up when the first device goes.
	wait_for grep -qE ' [1-9][0-9]* $' /sys/module/lookup_storm/parameters/tallies
	for i in 0 1; do
		churn $i "$RANDOM" &
		workers+=($!)
	done
	wait "${workers[0]}"
	wait "${workers[1]}"

	read -ra now </sys/module/lookup_storm/parameters/tallies
	for i in "${!now[@]}"; do
		tallies[i]=$((tallies[i] + now[i]))
	done
	sim_remove sim0 sim1
	# A netlink request holds the module for a moment.
	rmmod lookup_storm cm_link rdma_cm rdma_sim
	wait_for rmmod rdma_caps
}

modprobe ib_core recv_queue_size=64 send_queue_size=64 netns_mode=0
modprobe veth
ip link add veth0 type veth peer name veth1
sim_address veth0 1
sim_address veth1 2
ip netns add blue
ip netns attach host 1
add_netdev eth0 203.0.113.1/24
add_soft_device rxe rxe0 eth0

[ ! -e /sys/kernel/debug/kcsan ] || put /sys/kernel/debug/kcsan on
read_sysfs &
read_netlink &
for ((done = 0; done < rounds; done += batch)); do
	run_batch
	echo "# $((done + batch)) rounds after $SECONDS s"
done
touch /run/stop

echo "# look-ups in process, softirq and hard-irq context, routes, connections: ${tallies[*]}"
check_match "every kind of reader took part" '^([1-9][0-9]* ?){5}$' "${tallies[*]}"
check "sysfs never showed a wrong record" test ! -e /run/wrong
if [ -e /sys/kernel/debug/kcsan ]; then
	check_match "KCSAN was watching" 'enabled: 1.*setup_watchpoints: [1-9]' "$(</sys/kernel/debug/kcsan)"
fi
