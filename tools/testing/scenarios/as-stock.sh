#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock debug
# quick: stock
# The same seeded cases on the stock and on the converted RDMA CM and IPoIB.  Each
# step that succeeds on stock must succeed converted, with the same port and GID,
# but for the exceptions in Documentation/consumers.rst.  $STRESS adds cases.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/cm.sh
. "$TOP/kunit/guest/cm.sh"

# A site is two hosts, "near" and "far".  Site N has 10.N.PATH.HOST and 2001:db8:N:PATH::HOST.
declare -A PATHS=([link]=0 [vlan]=1 [hop]=2 [router]=3)
declare -A VERSIONS=([roce-v1]=v1 [roce-v2]=v2 [roce]='v1 v2')
declare -A namespace_fd seen
sites=0 cases=() stock_stories=()
fabric=() traits=() near_port=() far_port=() near_versions=() far_versions=() home=()

families=(4)
[ ! -e /proc/sys/net/ipv6/conf ] || families+=(6)

# pick VARIABLE CHOICE...
pick()
{
	local choices=("${@:2}")

	printf -v "$1" %s "${choices[RANDOM % ${#choices[@]}]}"
}

# address VARIABLE FAMILY SITE PATH HOST
address()
{
	if [ "$2" = 4 ]; then
		printf -v "$1" 10.%d.%d.%d "$3" "${PATHS[$4]}" "$5"
	else
		printf -v "$1" 2001:db8:%d:%d::%d "$3" "${PATHS[$4]}" "$5"
	fi
}

# group VARIABLE FAMILY SITE PATH
group()
{
	if [ "$2" = 4 ]; then
		printf -v "$1" 239.%d.%d.1 "$3" "${PATHS[$4]}"
	else
		printf -v "$1" ff0e::%d:%d "$3" "${PATHS[$4]}"
	fi
}

add_namespace()
{
	local fd

	[ -e "/run/netns/$1" ] || ip netns add "$1"
	exec {fd}<"/run/netns/$1"
	namespace_fd[$1]=$fd
	[ ${#families[@]} = 1 ] || ip netns exec "$1" sysctl -q net.ipv6.conf.default.{accept_dad=0,addr_gen_mode=1}
	ip -n "$1" link set lo up
}

# host_commands SITE HOST NETDEV VLAN: for "ip -batch".  The far host, 2, is also behind
# two gateways: "hop", which is that host itself, and "router", which is another.
host_commands()
{
	local site=$1 host=$2 netdev=$3 vlan=$4 family length table own peer router to

	for family in "${families[@]}"; do
		length=$((family == 4 ? 24 : 64)) table=local
		[ "$family" = 6 ] || table=main
		address own "$family" "$site" vlan "$host"
		echo "address add $own/$length dev $vlan"
		address own "$family" "$site" link "$host"
		echo "address add $own/$length dev $netdev"
		[ "$family" = 4 ] || printf "address add fe80::$host/64 dev %s\n" "$netdev" "$vlan"

		address peer "$family" "$site" link 2
		address router "$family" "$site" link 254
		if [ "$host" = 2 ]; then
			address own "$family" "$site" hop 2
			address to "$family" "$site" router 2
			printf "address add %s dev $netdev\n" "$own" "$to"
			continue
		fi
		[ "${fabric[site]}" = ib ] || echo "neighbour add $router lladdr 02:00:00:00:00:fe dev $netdev"
		address to "$family" "$site" hop 2
		echo "route add $to via $peer"
		address to "$family" "$site" router 2
		echo "route add $to via $router"
		group to "$family" "$site" link
		echo "route add $to dev $netdev table $table"
		group to "$family" "$site" vlan
		echo "route add $to dev $vlan table $table"
		group to "$family" "$site" hop
		echo "route add $to via $peer table $table"
	done
}

# add_roce_site NEAR FAR [TRAIT]...: two simulated ports of these personalities.
#   bond    the near port's netdev is under a bond
#   spare   a later near port, with both versions and no way out, has the same netdev
#   dead    an earlier near port, whose link is down, is under one bridge with it
#   second  the near port is its device's second, after an InfiniBand one
#   full    the near port's table has no room for the v2 GID of its IPv4 address
add_roce_site()
{
	local site=$((++sites)) ports=() gids=32 netdev mac

	fabric[site]=roce traits[site]=${*:3} netdev=n$site
	near_versions[site]=${VERSIONS[$1]} far_versions[site]=${VERSIONS[$2]}
	home[site]=host
	(((site + SEED) % 2)) || home[site]=near
	[[ ${traits[site]} != *second* ]] || ports=(ib)
	[[ ${traits[site]} != *full* ]] || gids=5
	near_port[site]=near$site/$((${#ports[@]} + 1)) far_port[site]=far$site/1

	printf -v mac 02:00:00:00:%02d $site
	ip link add "n$site" address "$mac:01" type veth peer name "f$site" address "$mac:02"
	if [[ ${traits[site]} = *dead* ]]; then
		ip link add "d$site" type dummy
		sim_add "dead$site" "roce-v2,gids=32,netdev=d$site"
		echo "link set d$site netns ${home[site]}" >>/run/moves
	fi
	sim_add "near$site" "${ports[@]}" "$1,gids=$gids,netdev=n$site"
	sim_add "far$site" "$2,gids=32,netdev=f$site,cable=${near_port[site]}"
	[[ ${traits[site]} != *spare* ]] || sim_add "spare$site" "roce,gids=32,netdev=n$site,cable=spare$site"

	printf 'link set %s netns %s\n' "n$site" "${home[site]}" "f$site" far >>/run/moves
	if [[ ${traits[site]} = *bond* ]]; then
		netdev=b$site
		printf '%s\n' "link add $netdev type bond mode active-backup" "link set n$site master $netdev"
	elif [[ ${traits[site]} = *dead* ]]; then
		netdev=b$site
		printf '%s\n' "link add $netdev address $mac:01 type bridge" \
			"link set n$site master $netdev up" "link set d$site master $netdev up carrier off"
	fi >>"/run/${home[site]}.batch"
	ethernet_commands "$site" 1 "$netdev" >>"/run/${home[site]}.batch"
	ethernet_commands "$site" 2 "f$site" >>/run/far.batch
	neighbour_commands "$site" 2 "$mac:02" "$netdev" >>"/run/${home[site]}.batch"
	neighbour_commands "$site" 1 "$mac:01" "f$site" >>/run/far.batch
}

# neighbour_commands SITE HOST MAC NETDEV: ib_core misses an answer that comes at
# once, as it does over a veth, and then waits out its time limit.
neighbour_commands()
{
	local family link vlan

	for family in "${families[@]}"; do
		address link "$family" "$1" link "$2"
		address vlan "$family" "$1" vlan "$2"
		printf "neighbour add %s lladdr $3 dev %s\n" "$link" "$4" "$vlan" "$4v"
		[ "$family" = 4 ] || echo "neighbour add fe80::$2 lladdr $3 dev $4"
	done
}

# ethernet_commands SITE HOST NETDEV
ethernet_commands()
{
	echo "link set $3 up"
	echo "link add $3v link $3 up type vlan id 7"
	host_commands "$@" "$3v"
}

# add_soft_site rxe|siw: it talks to itself, as older drivers keep to the initial namespace.
add_soft_site()
{
	local site=$((++sites))

	fabric[site]=$1 home[site]=host near_port[site]=${1}0/1
	ip link add "n$site" type veth peer name "f$site"
	add_soft_device "$1" "${1}0" "n$site"
	echo "link set f$site up" >>/run/host.batch
	ethernet_commands "$site" 1 "n$site" >>/run/host.batch
}

# Its netdevs come and go with IPoIB.  A P_Key child takes the place of the VLAN.
add_ib_site()
{
	ib_site=$((++sites))
	fabric[ib_site]=ib home[ib_site]=host near_port[ib_site]=ibnear/1 far_port[ib_site]=ibfar/1
	sim_add ibnear lso=on ib
	sim_add ibfar ib,cable=ibnear
	printf '%s\n' 'Default=0x7fff,ipoib:ALL=full;' 'blue=0x0005,ipoib:ALL=full;' >/run/partitions
	sim_opensm ibnear ibfar -P /run/partitions
}

add_sites()
{
	local near far trait namespace site last

	mkdir -p /run/netns
	ip netns attach host $$
	for namespace in host near far; do
		add_namespace $namespace
	done
	add_ib_site
	for near in roce-v1 roce-v2 roce; do
		for far in roce-v1 roce-v2 roce; do
			trait=bond
			(((sites + SEED) % 3 == 0)) || trait=
			add_roce_site $near $far $trait
		done
	done
	add_roce_site roce-v1 roce spare
	add_roce_site roce-v2 roce dead
	add_roce_site roce roce second
	add_roce_site roce roce full
	add_soft_site rxe
	[[ $KERNEL = stock-* ]] || add_soft_site siw

	ip -batch /run/moves
	for namespace in host near far; do
		ip -n $namespace -batch /run/$namespace.batch
	done
	# One ordered queue fills every GID table, so the last address comes last.
	for ((site = 1; site <= sites; site++)); do
		[ "${fabric[site]}" = roce ] || continue
		wait_for sim_is ACTIVE "${near_port[site]}" "${far_port[site]}"
		last=$site
	done
	ip -n far address add 192.0.2.99 dev "f$last"
	wait_for sim_has_gid "far$last" 192.0.2.99
}

# start_ipoib stock|converted: sets $ipoib to what a user sees of it.
start_ipoib()
{
	local path peer file

	if [ "$1" = stock ]; then
		modprobe_stock ib_ipoib
	else
		modprobe ib_ipoib
	fi
	ip -batch - <<-EOF
		link add ib0v link ib0 type ipoib pkey 0x8005
		link add ib1v link ib1 type ipoib pkey 0x8005
		link set ib1 netns far
		link set ib1v netns far
	EOF
	ip -batch <(printf 'link set %s up\n' ib0 ib0v && host_commands $ib_site 1 ib0 ib0v)
	ip -n far -batch <(printf 'link set %s up\n' ib1 ib1v && host_commands $ib_site 2 ib1 ib1v)
	for path in link vlan; do
		address peer 4 $ib_site $path 2
		wait_for ping -c 1 -W 1 "$peer"
	done

	ipoib=$(ethtool -k ib0 && ip -d link show ib0 | grep -o 'tso_max_size [0-9]*')
	for file in /sys/class/net/ib0{/mode,/pkey,{,v}/{mtu,broadcast,dev_port}}; do
		ipoib+=$'\n'$(<"$file")
	done
	# Between these lies the QP's number.
	ipoib+=$'\n'$(cut -d: -f1,5- /sys/class/net/ib0/address)
}

# A packet of this size fits only in connected mode.
connected_mode_works()
{
	put /sys/class/net/ib0/mode $'connected\n' && ip link set ib0 mtu 65520 &&
	ip netns exec far sh -c 'echo connected >/sys/class/net/ib1/mode && ip link set ib1 mtu 65520' &&
	ip neighbour flush dev ib0 && ip -n far neighbour flush dev ib1 &&
	ping -c 1 -w 20 -M 'do' -s 30000 "10.$ib_site.0.2"
}

# add_case SITE KIND [NAME=VALUE]...: what is not given is drawn.
#   KIND      rc, ud or group
#   path      one of $PATHS; "scope" for link-local addresses; "gid" for AF_IB;
#             "self" for the near host's own address; "loopback"
#   source    none; given to rdma_resolve_addr(); bound before; wildcard, bound before
#   listener  wildcard or address
#   near far  each port's default
#   later     the near port's default once the client is bound
add_case()
{
	local site=$1 kind=$2 paths=(link link vlan hop hop) family path source listener near far later

	[ "$kind" = group ] || paths+=(router self loopback scope)
	[ "${fabric[site]}" != ib ] || paths=(link vlan)
	[ "${fabric[site]}" != ib ] || [ "$kind" = group ] || paths+=(gid gid self loopback scope)
	[ -n "${far_port[site]-}" ] || paths=(self)
	pick path "${paths[@]}"
	pick family 4 "${families[@]}"
	pick source none given bound bound wildcard
	pick listener wildcard address
	# shellcheck disable=SC2086 # lists
	pick near ${near_versions[site]:--} && pick later ${near_versions[site]:--} &&
		pick far ${far_versions[site]:--}
	[ $# = 2 ] || local "${@:3}"
	[ "$path" != scope ] || family=${families[-1]}
	[ "$path$family" != scope4 ] || path='link'
	# An id that is bound to a wildcard loses its destination's scope, on stock too.
	[ "$path,$source" != scope,wildcard ] || source=none
	[ "$source" = bound ] || later=$near
	cases+=("$site $kind $path $family $source $listener $near $far $later")
}

add_cases()
{
	local site kind round rounds=4 near far path

	[[ $KERNEL = stock-* ]] || rounds=2
	[ -z "$STRESS" ] || rounds=60
	RANDOM=$SEED
	for ((site = 1; site <= sites; site++)); do
		for kind in rc ud group; do
			[ "${fabric[site]}" != siw ] || kind=rc
			[ "${fabric[site]}$kind" != rxegroup ] || continue
			for ((round = 0; round < rounds * (site == ib_site ? 3 : 1); round++)); do
				add_case $site $kind
			done
			[ "${fabric[site]}" = roce ] || continue
			# The rarer corners, whatever the seed.
			near=${near_versions[site]%% *} far=${far_versions[site]%% *}
			[[ ${far_versions[site]} != *$near* ]] || far=$near
			add_case $site $kind path=hop family=4 source=given near="$near" far="$far"
			[ "${near_versions[site]}" != 'v1 v2' ] ||
				add_case $site $kind path=link family=4 source=bound near=v2 later=v1 far="$far"
		done
		[ "${fabric[site]}" != roce ] || [ -z "${traits[site]}" ] ||
			add_case $site rc path=self family=4 source=given listener=address
		[[ ${traits[site]-} != *dead* ]] || add_case $site rc path=link source=given
	done
	for kind in rc ud; do
		for path in gid loopback vlan; do
			add_case "$ib_site" $kind path=$path source=given listener=address
		done
	done
}

# read_case NUMBER: into the caller's variables.
read_case()
{
	# shellcheck disable=SC2086 # a list
	set -- ${cases[$1]}
	site=$1 kind=$2 path=$3 family=$4 source=$5 listener=$6 near=$7 far=$8 later=$9
}

# Whether the case's packets are bound to be lost.  That only shortens the wait for them.
is_hopeless()
{
	[ "${fabric[site]}" = roce ] || return
	[[ ${traits[site]} != *dead* ]] || return 0
	case $kind,$path in
	group,*) [ "$later" != "$far" ] ;;
	*,self) false ;;
	*,loopback) [[ $source = given || $source = bound ]] ;;
	*) [[ ${far_versions[site]} != *$near* || $path,$near =~ (router|scope),v1 ]] ;;
	esac
}

# Sets $own, $peer and $any, and $there to the listener's namespace.
find_addresses()
{
	local netdevs=("n$site" "f$site")

	[[ ! ${traits[site]-} =~ bond|dead ]] || netdevs[0]=b$site
	[ "${fabric[site]}" != ib ] || netdevs=(ib0 ib1)
	any=0.0.0.0 there=far
	[ "$family" = 4 ] || any=::
	address own "$family" "$site" link 1
	case $path in
	vlan) address own "$family" "$site" vlan 1 ;;&
	link | vlan | hop | router) address peer "$family" "$site" "$path" 2 && listen_on=$peer ;;
	scope) own=fe80::1%${netdevs[0]} peer=fe80::2%${netdevs[0]} listen_on=fe80::2%${netdevs[1]} ;;
	gid)
		own=ib:$(sim_read ibnear gids/0) peer=ib:$(sim_read ibfar gids/0)
		listen_on=$peer any=ib::: there=host
		;;
	self) peer=$own listen_on=$own there=${home[site]} ;;
	loopback) peer=${any/0.0.0.0/127.0.0.1} listen_on=$any there=${home[site]} ;;
	esac
}

# peer_step STEP: one that needs the peer.  It takes $patience milliseconds at most, and is
# left out if $needed is set and lacks it.
peer_step()
{
	[[ ${needed- $1=} = *" $1="* ]] && cm_step "$1" "$patience"
}

# Tells its steps in $story, up to the first that fails.
run_case()
{
	local own peer any listen_on there given=-

	find_addresses
	if [ "${fabric[site]}" = roce ]; then
		cm_default "${near_port[site]}" "$near" && cm_default "${far_port[site]}" "$far" || exit
	fi
	cm_step open "${kind/group/ud}" "${namespace_fd[${home[site]}]}" "${namespace_fd[$there]}" || exit
	story=

	if [ "$kind" = group ]; then
		group peer "$family" "$site" "$path"
	elif [ "$listener" = wildcard ]; then
		cm_step listen "$any" || return
	else
		cm_step listen "$listen_on" || return
	fi
	case $source in
	given) given=$own ;;
	bound) cm_step bind "$own" || return ;;
	wildcard) cm_step bind "$any" || return ;;
	esac
	[ "$later" = "$near" ] || cm_default "${near_port[site]}" "$later" || exit
	cm_step resolve "$given" "$peer" || return
	if [ "$kind" = group ]; then
		cm_step join "$peer" && cm_step member "$listen_on" "$peer" && peer_step send
	else
		peer_step connect && peer_step send
	fi
}

run_on_stock()
{
	local number site kind path family source listener near far later patience story tag

	for number in "${!cases[@]}"; do
		read_case "$number"
		patience=5000
		! is_hopeless || patience=100
		if run_case; then
			for tag in "$kind" "${fabric[site]}" "${fabric[site]}-$kind" "$path" "ipv$family" \
				"source-$source" "listener-$listener" "from-${home[site]}" "$kind-$path-$near" \
				"${near_versions[site]-}/${far_versions[site]-}" ${traits[site]-}; do
				seen[$tag]=$((${seen[$tag]-0} + 1))
			done
			[ "$later" = "$near" ] || seen[changed-$kind]=$((${seen[changed-$kind]-0} + 1))
		elif [[ $patience != 100 && $story =~ -(ETIMEDOUT|110)$ ]]; then
			echo "# a slow failure on stock: ${cases[number]}:$story"
		fi
		# Stock resolves a loopback address, but seldom accepts a request for one.
		[[ $path != loopback || $story = *resolve=failed* ]] || seen[resolved]=$((${seen[resolved]-0} + 1))
		stock_stories[number]=$story
	done
	cm_step close
}

# Sets $wanted to the steps that succeeded on stock, and $allowed to how the converted
# CM may differ, by the exceptions in the manual.  The series has none.
find_expectation()
{
	wanted=${1% *=failed*} allowed=$wanted
	[[ $KERNEL != series-* ]] || return 0
	if [[ $kind != group && $path =~ hop|router && $near = v1 && ${near_versions[site]} = *v2 &&
	      ($path = router || ${far_versions[site]} = v2) && $wanted =~ (.* resolve=[^ ]*,)v1(.*) ]]; then
		# v1 does not reach the peer, so a gateway raises it to v2.
		allowed=${BASH_REMATCH[1]}v2
		[ "${far_versions[site]}" = v1 ] || allowed+=${BASH_REMATCH[2]/%,v1/,v2}
	elif [[ ${traits[site]-} = *dead* && $1 = *failed* && $source != bound &&
		! $path =~ self|loopback ]]; then
		# Stock bound a port that is down, and got nothing through it.
		wanted=${wanted//dead/near} allowed=$wanted
	fi
}

run_converted()
{
	local number site kind path family source listener near far later patience=20000 story
	local wanted allowed needed differences=

	for number in "${!cases[@]}"; do
		read_case "$number"
		find_expectation "${stock_stories[number]}"
		needed=$allowed
		run_case || true
		[[ "$story " = "$wanted "* || "$story " = "$allowed "* ]] ||
			differences+="${cases[number]}"$'\n'"  stock:    ${stock_stories[number]}"$'\n'"  converted:$story"$'\n'
	done
	cm_step close
	check_eq "each of ${#cases[@]} cases does converted what it did on stock" '' "$differences"
}

# enough COUNT TAG...: so many cases of each carried data on stock.
enough()
{
	local tag counts='' short=

	for tag in "${@:2}"; do
		counts+=", $tag ${seen[$tag]-0}"
		[ "${seen[$tag]-0}" -ge "$1" ] || short+=" $tag"
	done
	check_eq "at least $1 of each carried data on stock:${counts#,}" '' "$short"
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe -a veth 8021q bridge rdma_sim
modprobe dummy numdummies=0
modprobe bonding max_bonds=0
add_sites
add_cases
echo "# set up after $SECONDS s"

for modules in stock converted; do
	start_ipoib $modules
	cm_load $modules
	loaded=$(for module in rdma_cm ib_ipoib; do is_converted $module && echo converted || echo stock; done)
	check_eq "the $modules modules are loaded" $modules$'\n'$modules "$loaded"
	if [ $modules = stock ]; then
		run_on_stock
		stock_ipoib=$ipoib
	else
		run_converted
		check_eq "IPoIB's netdevs have the same features" "$stock_ipoib" "$ipoib"
	fi
	check "the $modules IPoIB carries data in connected mode" connected_mode_works
	cm_unload
	sim_ipoib_unload far
	echo "# $modules done after $SECONDS s"
done

enough 15 rc ud group
enough 6 "${families[@]/#/ipv}"
enough 4 source-{none,given,bound,wildcard} listener-{wildcard,address} from-{host,near} link vlan hop bond
enough 2 ib-{rc,ud,group} rxe-{rc,ud} gid self {rc,ud,group}-hop-{v1,v2} changed-{rc,ud,group}
enough 2 {v1,'v1 v2'}/{v1,'v1 v2'} v2/v2 v2/'v1 v2' 'v1 v2'/v2 spare second full
[[ $KERNEL = stock-* ]] || enough 4 siw
check "stock resolved ${seen[resolved]-0} loopback addresses" test "${seen[resolved]-0}" -ge 2
