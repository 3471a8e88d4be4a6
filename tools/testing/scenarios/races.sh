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
RECORD='(sim|new)[01]/1 .* PROTOCOLS roce-v1 roce-v2 DEFAULT roce-v[12] RDMA-CM \S+ MANAGEMENT gs cm '
RECORD+='ADDRESSING roce-v1-address .* fast-reg srq local-inv .*direct-read.*'
RANDOM=$SEED

# Addresses change in the background, and a pause starts no program.
mkfifo /run/{ip,never}
exec {ip}<>/run/ip {never}<>/run/never
ip -force -batch /run/ip &

pause()
{
	read -rt "$1" -u "$never" || true
}

# rename_and_move DEVICE NAME: a batch knows devices by the names that they had at its start.
rename_and_move()
{
	rdma --batch - <<<"dev set $1 name $2"$'\n'"dev set $1 netns blue"
}

# move NUMBER: to another namespace under a new name, and sometimes back.
#
# Mainline's cm_add_one() oopses on a message that arrives before it has stored its
# agent, and a move runs it again.  So the cable is out meanwhile.
move()
{
	put "/run/moving$1" yes
	sim_pull "sim$1"
	# ib_core resumes its list of devices by position, so "rdma" can miss one as another goes.
	wait_for rename_and_move "sim$1" "new$1"
	test ! -e "/sys/class/infiniband/new$1" -a ! -e "/sys/class/infiniband/sim$1"
	if ((RANDOM % 3 == 0)); then
		wait_for nsenter --net=/run/netns/blue rdma dev set "new$1" netns host
		test -e "$(caps_file "new$1" 1 protocols)"
	fi
	put "/run/moving$1" ''
}

# plug_in NUMBER: and give a connection time to form, unless the other device is away.
plug_in()
{
	[ ! -s "/run/moving$((1 - $1))" ] && sim_cable sim0 sim1 2>/dev/null || return 0
	[ ! -s "/run/moving$((1 - $1))" ] || sim_pull "sim$1"
	pause "0.$((RANDOM % 3))"
}

# churn NUMBER SEED: sim0 is host 1 and sim1 is host 2.
churn()
{
	local device=sim$1 round

	RANDOM=$2$1
	for ((round = 0; round < batch / 2; round++)); do
		put "$SIM/$device/enable" 1
		put "$SIM/$device/1/netdev" "veth$1"
		put "$(caps_file "$device" 1 default_protocol)" roce-v1
		echo "address add 198.51.100.$(($1 + 1))/32 dev veth$1" >&"$ip"
		plug_in "$1"
		move "$1"
		echo "address del 198.51.100.$(($1 + 1))/32 dev veth$1" >&"$ip"
		[ ! -e "/sys/class/infiniband/new$1" ] || plug_in "$1"
		put "$SIM/$device/enable" 0
	done
}

# In 6.12, kernfs_fop_readdir() can use a name that a rename has freed, and the tool lists
# the devices' directory.  So links to every name that they can have stand in for it.
cover_device_list()
{
	mkdir /run/sys
	mount -t sysfs sysfs /run/sys
	mount -t tmpfs names /sys/class/infiniband
	ln -s /run/sys/class/infiniband/{rxe0,{sim,new}{0,1}} /sys/class/infiniband
}

read_sysfs()
{
	local file line

	while [ ! -e /run/stop ]; do
		for file in /sys/class/infiniband/*/ports/1/caps/protocols; do
			read -r line 2>/dev/null <"$file" || continue
			echo "$line" >>/run/read
		done
		pause 0.05
	done
}

# Prints each simulated port of "show -d" on one line.
records()
{
	awk '/^[^ ]/ { printf "\n" } { $1 = $1; printf "%s ", $0 }' /run/answer | grep -vE '^( *$|rxe0/1 )'
}

# Commands fail while their device is away.  What they show of the module's records must be whole.
read_netlink()
{
	local command before

	while [ ! -e /run/stop ]; do
		for command in 'show -d' gid 'show -d sim0' check 'endpoint sim1' 'route 192.0.2.9'; do
			before=$(</run/loaded)
			# shellcheck disable=SC2086 # its words
			rdma-caps $command >/run/answer || echo "$command: $?" >>/run/statuses
			if [[ $command = show* && $before && $before = "$(</run/loaded)" ]]; then
				records >>/run/shown || true
			fi
			pause 0.3
		done
	done 2>/dev/null
}

# A new default sends a uevent, which reads the name that a rename frees.
rename_while_choosing()
{
	local default i

	modprobe rdma_sim
	sim_add sim0 roce
	exec {default}>"$(caps_file sim0 1 default_protocol)"
	while [ ! -e /run/renamed ]; do
		echo roce-v1
		echo roce-v2
	done >&"$default" &
	# Each command of a batch leaks a file descriptor.
	for ((i = 0; i < (STRESS ? 20 : 1); i++)); do
		printf 'dev set sim0 name %s\n' name{1..499} sim0 | rdma --batch -
	done
	touch /run/renamed
	wait $!
	exec {default}>&-
	check_eq "a default changes while its device is renamed" roce-v2 \
		"$(<"$(caps_file sim0 1 default_protocol)")"
	sim_remove sim0
}

run_batch()
{
	local workers=() now i

	modprobe -a rdma_sim lookup_storm
	put /run/loaded "batch $done"
	sim_add sim0 roce,gids=8,netdev=veth0
	sim_add sim1 roce,gids=8,netdev=veth1,cable=sim0
	# Netlink and sysfs have shown them, and a connection is up, when the first device moves.
	wait_for test -s /run/shown
	wait_for grep -qx 'roce-v1 roce-v2' /run/read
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
	: >/run/loaded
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
add_quiet_rxe 203.0.113.1/24

[ ! -e /sys/kernel/debug/kcsan ] || put /sys/kernel/debug/kcsan on
rename_while_choosing
cover_device_list
touch /run/{statuses,loaded}
read_sysfs &
readers=($!)
read_netlink &
readers+=($!)
for ((done = 0; done < rounds; done += batch)); do
	run_batch
	echo "# $((done + batch)) rounds after $SECONDS s"
done
touch /run/stop
wait "${readers[0]}"
wait "${readers[1]}"

echo "# look-ups in process, softirq and hard-irq context, routes, connections: ${tallies[*]}"
check_match "every kind of reader took part" '^([1-9][0-9]* ?){5}$' "${tallies[*]}"
check_eq "netlink never showed a wrong record" '' "$(grep -vxE "$RECORD" /run/shown || true)"
check_eq "the tool ended only with one of its own statuses" '' "$(grep -v ': [12]$' /run/statuses || true)"
check_eq "sysfs showed both kinds of record, and no other" $'roce-v1 roce-v2\nroce-v2' "$(sort -u /run/read)"
if [ -e /sys/kernel/debug/kcsan ]; then
	check "KCSAN saw the race that the test plants" grep -q 'KCSAN: .*read_planted_race' <(dmesg)
fi
