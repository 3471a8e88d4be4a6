# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Setting up the simulated fabric, for scenarios; source it after lib.sh.
# A PORT is DEVICE/NUMBER, or DEVICE for its first port.

SIM=/sys/kernel/config/rdma_sim

# sim_set PORT ATTRIBUTE VALUE
sim_set()
{
	[[ $1 = */* ]] || set -- "$1/1" "${@:2}"
	echo "$3" >"$SIM/$1/$2"
}

# sim_add DEVICE [ATTRIBUTE=VALUE]... PERSONALITY[,ATTRIBUTE=VALUE]...: one port for each
# personality, as in "sim_add sim0 max_cqe=64 ib,lacks=srq+uc roce,netdev=eth0,cable=sim1".
sim_add()
{
	local device=$1 own=() directories=("$SIM/$1") late=() port number=0 setting

	shift
	while [[ ${1%%,*} = *=* ]]; do
		own+=("$1")
		shift
	done
	for ((port = 2; port <= $#; port++)); do
		directories+=("$SIM/$device/$port")
	done
	[ -d $SIM ] || modprobe rdma_sim || return
	mkdir "${directories[@]}" || return

	for port; do
		number=$((number + 1))
		port=personality=$port
		for setting in ${port//,/ }; do
			case $setting in
			netdev=* | cable=*) late+=("$number/$setting") ;;
			lacks=*) setting=${setting//+/ } ;&
			*) sim_set "$device/$number" "${setting%%=*}" "${setting#*=}" || return ;;
			esac
		done
	done
	for setting in "${own[@]}" enable=1 "${late[@]}"; do
		echo "${setting#*=}" >"$SIM/$device/${setting%%=*}" || return
	done
}

# sim_add_switch NAME PORTS
sim_add_switch()
{
	local ports=()

	while [ ${#ports[@]} -lt "$2" ]; do
		ports+=(ib)
	done
	sim_add "$1" node_type=switch "${ports[@]}"
}

# sim_two_tiers LEAVES WIDTH: hosts sim0 and up, WIDTH of them on each of leaf0 and up.
# Leaf L's last two ports lead to port L + 1 of spine0 and of spine1.
sim_two_tiers()
{
	local leaf port

	sim_add_switch spine0 "$1" && sim_add_switch spine1 "$1" || return
	for ((leaf = 0; leaf < $1; leaf++)); do
		sim_add_switch leaf$leaf $(($2 + 2)) &&
		sim_cable leaf$leaf/$(($2 + 1)) spine0/$((leaf + 1)) &&
		sim_cable leaf$leaf/$(($2 + 2)) spine1/$((leaf + 1)) || return
		for ((port = 1; port <= $2; port++)); do
			sim_add sim$((leaf * $2 + port - 1)) ib,cable=leaf$leaf/$port || return
		done
	done
}

# sim_remove DEVICE...: or switches.  Not for those of "pair=" or "hosts=", which go
# with the module.
sim_remove()
{
	local device port directories=()

	for device; do
		for port in "$SIM/$device"/*/; do
			[[ $port = */1/ ]] || directories+=("$port")
		done
		directories+=("$SIM/$device")
	done
	rmdir "${directories[@]}"
}

# sim_cable PORT PORT: the same port twice is a loopback plug.
sim_cable()
{
	sim_set "$1" cable "$2"
}

# sim_pull PORT
sim_pull()
{
	sim_set "$1" cable ''
}

# sim_read PORT FILE: from the port's directory in sysfs, by its device's present name.
sim_read()
{
	local value

	[[ $1 = */* ]] || set -- "$1/1" "$2"
	read -r value <"/sys/class/infiniband/${1%/*}/ports/${1##*/}/$2" && echo "$value"
}

# sim_counter PORT PROTOCOL tx|rx|drop|loopback: in packets.
sim_counter()
{
	sim_read "$1" "hw_counters/${2//-/_}_$3"
}

# sim_is STATE PORT...: DOWN, INIT, ARMED or ACTIVE.
sim_is()
{
	local port

	for port in "${@:2}"; do
		[[ $(sim_read "$port" state) = *": $1" ]] || return
	done
}

sim_all_active()
{
	local file state

	for file in /sys/class/infiniband/*/ports/*/state; do
		read -r state <"$file" && [[ $state = *ACTIVE ]] || return
	done
}

# sim_misuses: on all ports together.
sim_misuses()
{
	echo $(($(cat /sys/class/infiniband/*/ports/*/hw_counters/misuse | paste -sd+)))
}

# sim_guid PORT
sim_guid()
{
	local gid

	gid=$(sim_read "$1" gids/0) && gid=${gid:20} && echo "0x${gid//:/}"
}

# sim_has_gid PORT IPV4ADDRESS|GID: ib_core adds GIDs some time after addresses.
sim_has_gid()
{
	local gid=$2

	[[ $1 = */* ]] || set -- "$1/1"
	# shellcheck disable=SC2086 # four numbers
	[[ $gid = *:* ]] || printf -v gid 'ffff:%02x%02x:%02x%02x' ${gid//./ }
	grep -qsr "$gid\$" "/sys/class/infiniband/${1%/*}/ports/${1##*/}/gids"
}

# sim_opensm PORT PEER [OPTION]...: run opensm on PORT until both ends are active.
# $sim_opensm_pid is the newest one.
sim_opensm()
{
	local guid

	modprobe ib_umad && guid=$(sim_guid "$1") || return
	mkdir -p "/run/opensm/$guid"
	# Time-outs are long for an emulated host, and sweeps frequent for pulled cables.
	OSM_CACHE_DIR=/run/opensm/$guid OSM_TMP_DIR=/run/opensm/$guid \
		opensm -F /dev/null -g "$guid" -t 5000 -s 1 -f "/run/opensm/$guid/log" "${@:3}" \
		&>"/run/opensm/$guid/output" &
	sim_opensm_pid=$!
	wait_for grep -q 'MASTER state' "/run/opensm/$guid/output" &&
		wait_for sim_is ACTIVE "$1" "$2"
}

# sim_opensm_stop: kill $sim_opensm_pid, as an orderly exit takes ten seconds.
sim_opensm_stop()
{
	kill -KILL "$sim_opensm_pid"
	wait "$sim_opensm_pid" 2>/dev/null || true
}

# sim_activate DEVICE DEVICE: give a cabled pair LIDs 1 and 2, with no subnet manager.
sim_activate()
{
	local step lid device

	for step in arm active; do
		lid=0
		for device; do
			lid=$((lid + 1))
			ibportstate -C "$device" -D 0 1 lid $lid $step >/dev/null || return
		done
	done
}

# sim_hide_providers: but the simulator's.  Each program would load them all, which is slow.
sim_hide_providers()
{
	local own

	own=$(</etc/libibverbs.d/ipathverbs.driver) && mount -t tmpfs providers /etc/libibverbs.d &&
		echo "$own" >/etc/libibverbs.d/ipathverbs.driver
}

# Starts no program, which would slow the server down.
sim_tcp_listens()
{
	local port

	printf -v port %04X "$1"
	[[ $(</proc/net/tcp)$(</proc/net/tcp6) =~ :$port\ 0*:0000\ 0A ]]
}

# sim_client_server CLIENT SERVER COMMAND...: run a pingpong or a perftest between two devices.
sim_client_server()
{
	local server limit=${PATIENCE:-600}

	[ "$(</sys/class/net/lo/operstate)" != down ] || ip link set lo up
	timeout "$limit" "${@:3}" -d "$2" &
	server=$!
	wait_for sim_tcp_listens 18515 && timeout "$limit" "${@:3}" -d "$1" 127.0.0.1 &&
		wait $server && return
	kill $server
	return 1
}

# sim_ipoib DEVICE: the name of its first IPoIB netdev in this namespace.
sim_ipoib()
{
	local netdevs=("/sys/class/infiniband/$1/device/net"/*)

	[ -e "${netdevs[0]}" ] && echo "${netdevs[0]##*/}"
}

# sim_address NETDEV HOST [NAMESPACE]: move it there and bring it up as 192.0.2.HOST
# and 2001:db8::HOST.  Two such netdevs in one namespace reach each other over
# the cable by IPv4, when the sender binds to its address.
sim_address()
{
	local inside=()

	if [ -n "${3-}" ]; then
		[ -e "/run/netns/$3" ] || ip netns add "$3" || return
		ip link set "$1" netns "$3" || return
		inside=(ip netns exec "$3")
	fi
	"${inside[@]}" sysctl -q "net.ipv4.conf.$1.accept_local=1" "net.ipv6.conf.$1.accept_dad=0" &&
	"${inside[@]}" ip -batch - <<-END
		link set lo up
		address add 192.0.2.$2/24 dev $1
		address add 2001:db8::$2/64 dev $1 nodad
		link set $1 up
	END
}

# sim_roce_pair PERSONALITY PERSONALITY [NAMESPACE]: sim0 on veth0, as host 1, cabled
# to sim1 on veth1, as host 2 in NAMESPACE.
sim_roce_pair()
{
	modprobe veth && ip link add veth0 type veth peer name veth1 &&
	sim_add sim0 "$1,netdev=veth0" && sim_add sim1 "$2,netdev=veth1,cable=sim0" &&
	sim_address veth0 1 && sim_address veth1 2 "${3-}" &&
	wait_for sim_is ACTIVE sim0 sim1 &&
	wait_for sim_has_gid sim0 192.0.2.1 && wait_for sim_has_gid sim1 192.0.2.2 &&
	wait_for sim_has_gid sim0 2001:0db8:0000:0000:0000:0000:0000:0001 &&
	wait_for sim_has_gid sim1 2001:0db8:0000:0000:0000:0000:0000:0002
}

# sim_ipoib_pair [NAMESPACE]: with ib_ipoib loaded and opensm running, sim0's netdev
# as host 1 and sim1's as host 2 in NAMESPACE.
sim_ipoib_pair()
{
	local near far

	near=$(sim_ipoib sim0) && far=$(sim_ipoib sim1) &&
	sim_address "$near" 1 && sim_address "$far" 2 "${1-}" &&
	wait_for ping -c 1 -W 1 -I "$near" 192.0.2.2
}

sim_has_no_rc_qp()
{
	[ -z "$(rdma resource show qp type RC)" ]
}

# sim_ipoib_unload [NAMESPACE]: undo sim_ipoib_pair.  Mainline's IPoIB destroys its
# CQs without waiting for the work that reaps its connections, so wait for that here.
sim_ipoib_unload()
{
	ip link set ib0 down && ip ${1:+-n "$1"} link set ib1 down &&
	wait_for sim_has_no_rc_qp && rmmod ib_ipoib
}
