#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# For every ordered pair of simulated ports, and each GID and P_Key of both, the
# match verdict equals whether a request and its reply cross.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

# PERSONALITY:IP FAMILIES.  Simulated OPA ports carry no traffic.
KINDS=(ib: roce-v1:46 roce-v2:46 roce:46 roce:4 roce:6)
PROBE=/sys/module/pair_probe/parameters
# A choice is one of 5 P_Keys, or a version with the link-local or another address.
CHOICES=$((5 + 3 + 3 + 6 + 4 + 4))

# add_side DEVICE TENS: port N has host number TENS, then N.
add_side()
{
	local kind host=${2}0 addresses ports=()

	for kind in "${KINDS[@]}"; do
		host=$((host + 1)) addresses=()
		[[ $kind != *:*4* ]] || addresses+=("192.0.2.$host/24")
		[[ $kind != *:*6 ]] || addresses+=("2001:db8::$host/64")
		if [ "$kind" = ib: ]; then
			ports+=(ib)
		else
			add_netdev "eth$host" "${addresses[@]}"
			ports+=("${kind%:*},gids=8,netdev=eth$host")
		fi
	done
	sim_add "$1" "${ports[@]}"
	wait_for has_roce_gids "$1" $((CHOICES - 5))
}

# has_roce_gids DEVICE COUNT
has_roce_gids()
{
	[ "$(cat /sys/class/infiniband/"$1"/ports/[2-9]/gids/* | grep -c '[1-9a-f]')" = "$2" ]
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
add_side near 1
add_side far 2

compatible=0 mismatched=0
for shift in "${!KINDS[@]}"; do
	for i in "${!KINDS[@]}"; do
		sim_pull "near/$((i + 1))"
	done
	for i in "${!KINDS[@]}"; do
		sim_cable "near/$((i + 1))" "far/$(((i + shift) % ${#KINDS[@]} + 1))"
	done

	dmesg -C
	modprobe pair_probe shift="$shift"
	check_eq "each port to the one $shift further: no verdict is wrong" \
		0 "$(<$PROBE/wrong)$(dmesg -t | grep pair_probe:.port || true)"
	compatible=$((compatible + $(<$PROBE/compatible)))
	mismatched=$((mismatched + $(<$PROBE/mismatched)))
	rmmod pair_probe
done

check_eq "every pair of choices was tried" $((CHOICES * CHOICES)) $((compatible + mismatched))
check "both verdicts are common ($compatible compatible, $mismatched not)" \
	test $compatible -gt 100 -a $mismatched -gt 100
