#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# guest: -t 3600
# Traffic judges the tool, on seeded topologies, with the stock and the converted RDMA CM.
# After each yes, data moves from that very port and GID; after each no, an attempt fails.
# With and without the module, the answers are the same.  $STRESS adds topologies.
#
# Rail R joins this host, 10.R.0.1 and 2001:db8:R::1, to a peer at .2 and ::2.  The peer is
# also behind a router, as 172.16.R.2 and 2001:db8:R:1::2.  rxe and siw keep to the initial
# namespace, so their peers are on this host.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/cm.sh
. "$TOP/kunit/guest/cm.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

STACKS=(plain vlan bond xor pod vrf) ROUTES=(none main rule blackhole)
STATES=(preferred deprecated tentative absent lo-too lo-only)
# Debian's kernel has no siw.
RXE=7 RAILS=({1..7})
[[ $KERNEL = stock-* ]] || RAILS+=(8)
declare -A fd=() met=()
declare -a stack route state4 state6 near far version cable home netdev away

pick()
{
	local choices=("${@:2}")

	printf -v "$1" %s "${choices[RANDOM % ${#choices[@]}]}"
}

# address VARIABLE FAMILY RAIL own|peer|router|remote
address()
{
	local -A v4=([own]=10.$3.0.1 [peer]=10.$3.0.2 [router]=10.$3.0.254 [remote]=172.16.$3.2)
	local -A v6=([own]=::1 [peer]=::2 [router]=::fe [remote]=:1::2)

	if [ "$2" = 4 ]; then
		printf -v "$1" %s "${v4[$4]}"
	else
		printf -v "$1" %s "2001:db8:$3${v6[$4]}"
	fi
}

# run NAMESPACE COMMAND...: queue commands for "ip".
run()
{
	printf '%s\n' "${@:2}" >>"/run/$1.batch"
}

flush()
{
	local namespace

	for namespace in host pod far; do
		[ ! -s /run/$namespace.batch ] || ip -n $namespace -batch /run/$namespace.batch
		: >/run/$namespace.batch
	done
}

# Each kind of stack comes once, and the other traits turn with the round.
invent_rail()
{
	local r=$1 turn=$(($1 + round + SEED))

	stack[r]=${STACKS[r - 1]-plain} route[r]=${ROUTES[turn % 4]} home[r]=host away[r]=far
	state6[r]=${STATES[turn % 6]}
	pick "state4[$r]" preferred preferred preferred preferred absent lo-too lo-only
	pick "near[$r]" roce roce roce roce-v1 roce-v2
	pick "far[$r]" roce roce roce roce roce-v1 roce-v2
	pick "version[$r]" v1 v2 v2
	pick "cable[$r]" in in in in in out
	[ "${near[r]}" = roce ] || version[r]=${near[r]#roce-}
	[ "${stack[r]}" != pod ] || home[r]=pod
	if [ "$r" -ge $RXE ]; then
		pick "stack[$r]" plain vlan
		near[r]=soft far[r]=soft version[r]=v2 away[r]=host route[r]=none cable[r]=in
	fi
}

# The far end is fR, or its VLAN.  In a bond, an earlier port has a link that leads nowhere.
stack_rail()
{
	local r=$1 mac=02:00:00:00:0$1

	netdev[r]=u$r
	run host "link add n$r address $mac:01 type veth peer name f$r address $mac:02"
	case ${stack[r]} in
	plain) netdev[r]=n$r ;;
	vlan) run host "link add u$r link n$r type vlan id 7" ;;
	pod) run host "link add u$r link n$r address 02:00:00:01:0$r:01 type macvlan" ;;
	vrf)
		netdev[r]=n$r
		run host "link add u$r up type vrf table $((100 + r))" "link set n$r master u$r" ;;
	bond | xor)
		run host "link add d$r type dummy" "link add u$r address $mac:01 type bond mode $(
			[ "${stack[r]}" = xor ] && echo balance-xor || echo active-backup)" \
			"link set n$r master u$r" "link set d$r master u$r" ;;
	esac
}

add_ports()
{
	local r=$1 driver=siw

	if [ "${near[r]}" = soft ]; then
		[ "$r" != $RXE ] || driver=rxe
		add_soft_device $driver "near$r" "n$r"
		add_soft_device $driver "far$r" "f$r"
		return
	fi
	[[ ${stack[r]} != @(bond|xor) ]] || sim_add "idle$r" "${near[r]},gids=16,netdev=d$r"
	sim_add "near$r" "${near[r]},gids=16,netdev=n$r"
	sim_add "far$r" "${far[r]},gids=16,netdev=f$r,cable=near$r"
	[ "${cable[r]}" = in ] || sim_pull "near$r"
	run host "link set f$r netns far"
	[ "${stack[r]}" != pod ] || run host "link set u$r netns pod"
}

# Neighbours are static: ib_core misses an answer that comes at once, as over a veth.
address_rail()
{
	local r=$1 family=$2 at=${home[$1]} dev=${netdev[$1]} there=$3 mac=02:00:00:00:0$1
	local length=$((family == 4 ? 24 : 64)) state=${state4[r]} own peer router remote table='' flags=''
	local name

	for name in own peer router remote; do
		address $name "$family" "$r" $name
	done
	[ "$family" = 4 ] || state=${state6[r]} flags=nodad
	[ "${stack[r]}" != vrf ] || table="table $((100 + r))"
	case $state in
	deprecated) run "$at" "address add $own/$length dev $dev $flags preferred_lft 0" ;;
	tentative) run "$at" "address add $own/$length dev $dev" ;;
	preferred | lo-too) run "$at" "address add $own/$length dev $dev $flags" ;;
	*) run "$at" "route add ${own/%.1/.0}/$length dev $dev $table" ;;
	esac
	[[ $state != lo-* ]] || run "$at" "address add $own dev lo"

	run "$at" "neighbour add $peer lladdr $mac:02 dev $dev" \
		"neighbour add $router lladdr 02:00:00:00:00:fe dev $dev"
	case ${route[r]} in
	main) run "$at" "route add $remote via $router dev $dev $table" ;;
	blackhole) run "$at" "route add blackhole $remote $table" ;;
	rule)
		run "$at" "route add $remote via $router dev $dev onlink table $((200 + r))"
		echo "$at -$family rule add from $own to $remote priority 10 table $((200 + r))" >>/run/rules ;;
	esac

	[ "${stack[r]}" != pod ] || mac=02:00:00:01:0$r
	run "${away[r]}" "address add $peer/$length dev $there $flags" \
		"neighbour add $own lladdr $mac:01 dev $there"
	[ "${near[r]}" = soft ] || run far "address add $remote dev $there $flags"
}

build_topology()
{
	local r there words

	: >/run/rules
	for r in "${RAILS[@]}"; do
		invent_rail "$r"
		stack_rail "$r"
	done
	flush
	for r in "${RAILS[@]}"; do
		add_ports "$r"
	done
	flush
	for r in "${RAILS[@]}"; do
		there=f$r
		run host "link set n$r up"
		run "${home[r]}" "link set ${netdev[r]} up"
		run "${away[r]}" "link set f$r up"
		if [ "${stack[r]}" = vlan ]; then
			there=v$r
			run "${away[r]}" "link add v$r link f$r up type vlan id 7"
		fi
		address_rail "$r" 4 "$there"
		address_rail "$r" 6 "$there"
	done
	flush
	while read -ra words; do
		ip -n "${words[@]}"
	done </run/rules
	put /proc/sys/net/ipv4/conf/all/accept_local $(((round + SEED) % 4 != 0))
	read -r </sys/module/settle/parameters/now
}

remove_topology()
{
	local r namespace words

	while read -ra words; do
		ip -n "${words[@]/#add/delete}"
	done </run/rules
	for r in "${RAILS[@]:RXE-1}"; do
		rdma link delete "near$r"
		rdma link delete "far$r"
	done
	rmdir "$SIM"/*/
	ip -o link show | sed -nE 's/^[0-9]+: ([a-z][0-9]+)[:@].*/link set \1 group 1/p' | ip -batch -
	ip link delete group 1
	for namespace in host pod; do
		run $namespace "address flush dev lo scope global" "route flush table all type blackhole"
		ip -n $namespace -6 route flush table all type blackhole
	done
	flush
}

# ask NAMESPACE ARGUMENT...: sets $status and $json.
ask()
{
	local enter=() with

	[ "$1" = host ] || enter=(ip netns exec "$1")
	status=0
	json=$("${enter[@]}" rdma-caps -j "${@:2}" 2>&1) || status=$?
	asked="$cm, ${*:2}: $status $json"
	[ "$cm" = stock ] || return 0

	with=$json
	json=$("${enter[@]}" rdma-caps -j --no-module "${@:2}" 2>&1) || true
	# A port without GIDs hides its versions and its CM's default.
	[[ $json = "$with" || $with$json = *@(cm-default|\"unknown\")* ]] ||
		wrong+="$asked"$'\n'"  but without the module: $json"$'\n'
	json=$with
}

# take KEY...: set a variable of each name from $json.
take()
{
	local key

	for key; do
		[[ $json =~ \"$key\":\"?([^\",\}]*) ]] || BASH_REMATCH=()
		printf -v "$key" %s "${BASH_REMATCH[1]-}"
	done
}

# attempt RAIL SOURCE|- ADDRESS PATIENCE: sets $story.
attempt()
{
	local listener=${away[$1]} worked=0 any=0.0.0.0

	[[ $3 != *:* ]] || any=::
	# A wildcard listener of siw's hears nothing on a VLAN.
	[ "$1" -le $RXE ] || any=$3
	[[ $3 != *[.:]1 ]] || listener=${home[$1]}
	story=
	cm_step open rc "${fd[${home[$1]}]}" "${fd[$listener]}" && cm_step patience "$4" &&
		cm_step listen "$any" &&
		cm_step resolve "$2" "$3" && cm_step connect "$4" && cm_step send "$4" || worked=1
	cm_step close
	return $worked
}

# The GID of $json, as cm_steps names it.  Its index must hold that in sysfs.
answered_gid()
{
	local device port protocol gid_index gid type full ending

	take device port protocol gid_index gid
	answered=$device/$port
	[ "$protocol" != iwarp ] || return 0
	read -r type <"/sys/class/infiniband/$device/ports/$port/gid_attrs/types/$gid_index"
	read -r full <"/sys/class/infiniband/$device/ports/$port/gids/$gid_index"
	ending=${gid##*:}
	# shellcheck disable=SC2086 # four numbers
	[[ $gid != *.* ]] || printf -v ending %02x%02x:%02x%02x ${ending//./ }
	[[ $full = *$ending ]] && answered+=",$gid,${type##* }"
}

# judge RAIL SOURCE|- ADDRESS [excusable]: hold $status and $json against an attempt.
judge()
{
	local protocol cause answered=none

	take protocol cause
	if [ "$status" = 2 ]; then
		[[ $json =~ \"obstacles\":\[\"([a-z-]*) ]] || wrong+="$asked: no obstacle is named"$'\n'
		met[${BASH_REMATCH[1]-none}]=1
	elif [ "$status" = 1 ]; then
		! attempt "$@" 400 || wrong+="$asked"$'\n'"  but it worked:$story"$'\n'
		met[${cause:-mismatch}]=1 noes=$((noes + 1))
	elif [[ $json = *cm-default* && roce-${version[$1]} != "$protocol" ]]; then
		met[cm-default]=1
	elif [[ $excusable && ${far[$1]} = roce-v? && ${far[$1]} != "$protocol" && $3 != *[.:]1 ]]; then
		[[ $json = *'"assumed":["peer"'* ]] || wrong+="$asked: the peer is not assumed"$'\n'
		met[assumed]=1
	else
		answered_gid || true
		attempt "$@" 20000 && [[ $story = *" send=$answered"* ]] ||
			wrong+="$asked"$'\n'"  wanted $answered:$story"$'\n'
		yeses=$((yeses + 1))
	fi
}

question_routes()
{
	local r=$1 family whom how own to source excusable=yes

	for ((i = 0; i < QUESTIONS; i++)); do
		pick family 4 6
		pick whom peer remote remote own
		pick how none from dev
		[ "${near[r]}" != soft ] || whom=${whom/remote/peer}
		# A connection to oneself needs no link, and is not what a route is asked for.
		[[ $whom != own || (${cable[r]} = in && ${stack[r]} != xor) ]] || whom=peer
		address own "$family" "$r" own
		address to "$family" "$r" "$whom"
		case $how in
		none) ask "${home[r]}" route "$to" && own=- ;;
		from) ask "${home[r]}" route "$to" from "$own" ;;
		dev) ask "${home[r]}" route "$to" dev "${netdev[r]}" ;;
		esac
		judge "$r" "$own" "$to"
	done
}

question_ports()
{
	local r=$1 source peer own token gid_status excusable=yes family=4

	# The CM cannot be told which of a bond's ports to take.
	if [ "${stack[r]}" != xor ]; then
		ask "${home[r]}" gid "near$r"
		take source
		gid_status=$status
		[[ $source != *:* ]] || family=6
		address peer $family "$r" peer
		address own $family "$r" own
		# RoCE v1 has a GID without any address, which only verbs can use.
		[[ $source != fe80* ]] || gid_status=1
		[[ $source = fe80* || ${near[r]} = soft ]] || judge "$r" "${source:-$own}" "$peer"
		ask "${home[r]}" check rdma_cm "near$r"
		[ "$status" = "$gid_status" ] || wrong+="$asked"$'\n'"  but gid gave $gid_status"$'\n'
	fi

	token=$(ip netns exec "${away[r]}" rdma-caps endpoint "far$r" 2>/dev/null) || return 0
	ask "${home[r]}" match "near$r" "$token"
	[ "${stack[r]}" != xor ] || ask "${home[r]}" match "${netdev[r]}" "$token"
	take source peer
	[ -n "$source" ] || address source 4 "$r" own
	[ -n "$peer" ] || address peer 4 "$r" peer
	excusable='' judge "$r" "$source" "$peer"
}

question_topology()
{
	local r idle

	cm_load "$cm"
	modprobe rdma_ucm
	for r in {1..6}; do
		for idle in near idle; do
			[ ! -d "$CM/$idle$r" ] || cm_default "$idle$r/1" "${version[r]}"
		done
	done
	# Without these directories, the tool must find the defaults for itself.
	rmdir "$CM"/*/
	for r in "${RAILS[@]}"; do
		question_routes "$r"
		question_ports "$r"
	done
	rmmod rdma_ucm cm_steps cm_link rdma_cm
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe -a veth 8021q macvlan vrf settle
modprobe rdma_sim user_verbs=$((SEED % 2))
modprobe dummy numdummies=0
modprobe bonding max_bonds=0
mkdir -p /run/netns
ip netns attach host $$
ip netns add pod
ip netns add far
for namespace in host pod far; do
	exec {descriptor}</run/netns/$namespace
	fd[$namespace]=$descriptor
	# An address without "nodad" stays tentative.
	ip netns exec $namespace sysctl -q net.ipv6.conf.default.{addr_gen_mode=1,dad_transmits=100000} \
		net.ipv4.conf.all.arp_ignore=2
	ip -n $namespace link set lo up
done

RANDOM=$SEED yeses=0 noes=0 QUESTIONS=$((${STRESS:-0} ? 8 : 3))
for ((round = 1; round <= (${STRESS:-0} ? 12 : 1); round++)); do
	[ $round = 1 ] || remove_topology
	build_topology
	check "topology $round of seed $SEED: the records agree" records_agree
	for cm in stock converted; do
		wrong=
		question_topology
		[ -z "$wrong" ] || declare -p stack route state4 state6 near far version cable
		check_eq "topology $round of seed $SEED, with the $cm RDMA CM" "" "$wrong"
	done
done
check "data moved $yeses times, and $noes attempts failed" test $yeses -ge 10 -a $noes -ge 10
check "the questions met five causes or more: ${!met[*]}" test ${#met[@]} -ge 5
