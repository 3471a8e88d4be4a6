#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# On seeded random topologies, routes agree with a naive model, the RDMA CM and the tool.
#
# Netdev nN may have 10.N.0.1, 10.N.0.5 and fd00:1N::1.  Remote network R is
# 172.16.R.0/24 and fd01:0:0:R::/64; one shorter prefix may cover them all.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/route.sh
. "$TOP/kunit/guest/route.sh"

LINKS=4 NETDEVS=10 REMOTES=4 QUESTIONS=60
declare -a under addressed via link_of versions default
declare -A outcomes=()

# Sets ${under[N]}, the links below each netdev, and writes the commands for "ip".
invent_netdevs()
{
	local n lower free=()

	under=()
	for ((n = 0; n < LINKS; n++)); do
		echo "link add n$n up type dummy"
		under[n]=" $n "
	done
	echo "link add n4 up type bridge"$'\n'"link add n5 up type bond"
	under[4]=' ' under[5]=' '
	for ((n = 0; n < LINKS; n++)); do
		lower=$((4 + RANDOM % 4))
		if [ $lower -gt 5 ]; then
			free+=("$n")
			continue
		fi
		printf 'link set n%s\n' "$n down" "$n master n$lower" "$n up"
		under[lower]+="$n "
	done
	for n in 4 5; do
		[ "${under[n]}" = ' ' ] || free+=("$n")
	done
	for ((n = 6; n < NETDEVS; n++)); do
		lower=${free[RANDOM % ${#free[@]}]}
		if ((RANDOM % 2)); then
			echo "link add n$n link n$lower up type vlan id $n"
		else
			echo "link add n$n link n$lower up type macvlan"
		fi
		under[n]=${under[lower]}
		free+=("$n")
	done
	addressed=("${free[@]}")
}

# Sets ${via[R]}, the netdev with each remote network's gateway; the last is the shorter prefix's.
invent_addresses()
{
	local n r v4 v6

	for n in "${addressed[@]}"; do
		printf "address add %s dev n$n\n" "10.$n.0.1/24" "10.$n.0.5/24" "fd00:1$n::1/64 nodad"
		echo "link set n$n arp off"
	done
	via=()
	for ((r = 0; r <= REMOTES; r++)); do
		((RANDOM % 3)) || continue
		n=${addressed[RANDOM % ${#addressed[@]}]}
		via[r]=$n v4=172.16.$r.0/24 v6=fd01:0:0:$r::/64
		[ $r != $REMOTES ] || v4=172.16.0.0/16 v6=fd01::/32
		echo "route add $v4 via 10.$n.0.254"$'\n'"route add $v6 via fd00:1$n::fe"
	done
}

add_devices()
{
	local d kinds=(roce roce roce-v1 roce-v2) kind

	link_of=()
	for ((d = 0; d < 5; d++)); do
		link_of[d]=$((RANDOM % LINKS)) kind=${kinds[RANDOM % 4]}
		versions[d]=${kind#roce-} default[d]=${kind#roce-}
		sim_add "sim$d" "$kind,netdev=n${link_of[d]},cable=sim$d"
		if [ "$kind" = roce ]; then
			versions[d]=v1v2 default[d]=v$((1 + RANDOM % 2))
			set_default "sim$d" "roce-${default[d]}"
		fi
	done
}

# model NETDEV SOURCE GATEWAY WISH: sets $wanted.
model()
{
	local d version reason

	wanted="refused not-rdma"
	for d in "${!link_of[@]}"; do
		[[ ${under[$1]} = *" ${link_of[d]} "* ]] || continue
		version=${4:-${default[d]}} reason=default
		[ "$version" = "${default[d]}" ] || reason=override
		[ "${versions[d]}" = v1v2 ] || reason=only
		if [[ ${versions[d]} != *$version* ]]; then
			[[ $wanted = *not-routable ]] || wanted="refused unsupported"
			continue
		fi
		if [[ $3 && $version = v1 ]]; then
			wanted="refused not-routable"
			[[ ! $4 && ${versions[d]} = v1v2 ]] || continue
			version=v2 reason=gateway
		fi
		wanted="sim$d/1 * $version $2 n$1 roce-$version $reason"
		return
	done
}

# first_port_lacks_v2 NETDEV: sets $first, the device that the stock RDMA CM would bind.
first_port_lacks_v2()
{
	for first in "${!link_of[@]}"; do
		[[ ${under[$1]} = *" ${link_of[first]} "* ]] || continue
		[ "${versions[first]}" = v1 ]
		return
	done
	return 1
}

# agree QUESTION GLOB
agree()
{
	answers "$1" "$2" || wrong+="$1: wanted $2, got $answer"$'\n'
}

# tool_agrees ARGUMENT...: with the kernel's last answer, in its port, index and netdev, or its cause.
tool_agrees()
{
	local json row

	read -ra row <<<"$answer"
	json=$(rdma-caps -j route "$@") || true
	if [ "${row[0]}" = refused ]; then
		[[ $json != *"\"cause\":\"${row[1]}\""* ]] || return 0
	else
		[[ $json != *"\"${row[0]%/1}\""*"\"gid_index\":${row[1]},"*"\"${row[4]}\""* ]] || return 0
	fi
	wrong+="rdma-caps route $*: wanted $answer, got $json"$'\n'
}

ask_at_random()
{
	local n=${addressed[RANDOM % ${#addressed[@]}]} r=$((RANDOM % REMOTES)) v6=$((RANDOM % 2))
	local wishes=('' '' v1 v2) wish gateway='' to from question row first
	local no_module=('' --no-module)

	wish=${wishes[RANDOM % 4]}
	case $((RANDOM % 4)) in
	0) to=("10.$n.0.2" "fd00:1$n::2") ;;
	1) to=("10.$n.0.1" "fd00:1$n::1") ;;
	*) to=("172.16.$r.9" "fd01:0:0:$r::9") gateway=yes n=${via[r]-${via[REMOTES]-}} ;;
	esac
	question=to=${to[v6]}
	from=("10.$n.0.1" "fd00:1$n::1")
	if [[ $n ]] && ((RANDOM % 3 == 0)); then
		from[0]=10.$n.0.5
		question+=" from=${from[v6]}"
	fi

	wanted="refused unreachable"
	[[ ! $n ]] || model "$n" "${from[v6]}" "$gateway" "$wish"
	outcomes[${wanted##* }]=1
	agree "route $question${wish:+ protocol=roce-$wish}" "$wanted *"

	# Where no protocol is named, the tool follows the CM, which tool-traffic.sh tests.
	if [[ $wish ]]; then
		question=${question#to=}
		# shellcheck disable=SC2086 # several words
		tool_agrees ${question/=/ } protocol "$wish" ${no_module[RANDOM % 2]}
		return 0
	fi
	read -ra row <<<"$answer"
	# The gateway may be the peer itself, so the CM keeps to that port, as on stock.
	if [[ $gateway && $n ]] && first_port_lacks_v2 "$n"; then
		row=("sim$first/1" '*' v1 "${from[v6]}")
	fi
	[ "${row[0]}" = refused ] && row=('refused*') || bound=$((bound + 1))
	agree "cm $question" "${row[*]:0:4}"
}

# The best row of a device's table, from sysfs.
rank_table()
{
	local port=/sys/class/infiniband/sim$1/ports/1 index gid type rank best=8

	for ((index = 0; index < 64; index++)); do
		read -r type 2>/dev/null <"$port/gid_attrs/types/$index" || continue
		read -r gid <"$port/gids/$index"
		rank=0
		[[ $gid != fe80:* ]] || rank=$((rank + 4))
		[[ $type = *${default[$1]} ]] || rank=$((rank + 2))
		[[ $gid = 0000:* ]] || rank=$((rank + 1))
		[ $rank -ge $best ] || best=$rank wanted="sim$1/1 $index *"
	done
	answers "route device=sim$1" "$wanted"
}

start_probe
RANDOM=$SEED bound=0
for ((round = 1; round <= (${STRESS:-0} ? 40 : 2); round++)); do
	wrong=
	{ invent_netdevs && invent_addresses; } >/run/commands
	ip -batch /run/commands
	add_devices
	settle
	for ((i = 0; i < QUESTIONS && ${#wrong} < 500; i++)); do
		ask_at_random
	done
	for i in "${!link_of[@]}"; do
		rank_table "$i" || wrong+="ranking: wanted $wanted, got $answer"$'\n'
	done
	check_eq "topology $round of seed $SEED" "" "$wrong"

	sim_remove sim{0..4}
	{ printf 'link set n%s group 1\n' "${!under[@]}" && echo 'link delete group 1'; } | ip -batch -
done
check "the questions met four outcomes or more: ${!outcomes[*]}" test ${#outcomes[@]} -ge 4
check "the RDMA CM bound $bound times" test $bound -gt 0
