# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What scenarios are written with.  Each check prints one "ok" or "not ok" line;
# any other command that fails ends the scenario.

set -euE -o pipefail
: "${TOP:?run this with scripts/guest.sh}"
shopt -s inherit_errexit

failures=0
trap 'echo "# ${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
trap '[ $failures = 0 ] || exit 1' EXIT

pass()
{
	echo "ok - $1"
}

# fail TITLE DETAIL
fail()
{
	echo "not ok - $1"
	echo "#   ${2//$'\n'/$'\n'#   }"
	failures=$((failures + 1))
}

# check TITLE COMMAND...: COMMAND succeeds.  It runs in this shell, without -e.
check()
{
	if "${@:2}" &>/run/guest/check; then
		pass "$1"
	else
		fail "$1" "${*:2}: $(tail -n 30 /run/guest/check)"
	fi
}

# check_fails TITLE REGEX COMMAND...: COMMAND fails, and says why.
check_fails()
{
	if "${@:3}" &>/run/guest/check; then
		fail "$1" "${*:3}: succeeded"
	else
		check_match "$1" "$2" "$(</run/guest/check)"
	fi
}

# check_eq TITLE WANTED ACTUAL
check_eq()
{
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "wanted: $2"$'\n'"actual: $3"
	fi
}

# check_match TITLE REGEX TEXT
check_match()
{
	if [[ $3 =~ $2 ]]; then
		pass "$1"
	else
		fail "$1" "wanted: /$2/"$'\n'"actual: $3"
	fi
}

# wait_for COMMAND...: until it succeeds, for $PATIENCE seconds at most.
wait_for()
{
	local deadline=$((SECONDS + ${PATIENCE:-90}))

	until "$@" &>/dev/null; do
		[ $SECONDS -lt $deadline ] || { echo "timed out: $*" >&2; return 1; }
		sleep 0.1
	done
}

# put FILE TEXT: a write as a command, whose error a check can see.
put()
{
	printf '%s' "$2" >"$1"
}

# caps_file DEVICE PORT NAME
caps_file()
{
	echo "/sys/class/infiniband/$1/ports/$2/caps/$3"
}

# modprobe_stock MODULE: load the kernel's own build, not the converted one.
modprobe_stock()
{
	local file depends

	file=$(find "/lib/modules/$(uname -r)/kernel/drivers/infiniband" -name "$1.ko")
	depends=$(modinfo -F depends "$file")
	# shellcheck disable=SC2086 # a list
	modprobe -a ${depends//,/ }
	insmod "$file"
}

# is_converted MODULE: whether the loaded module asks rdma_caps.
is_converted()
{
	[ -e "/sys/module/rdma_caps/holders/$1" ]
}

# add_netdev NAME ADDRESS/LENGTH...: an Ethernet netdev that leads nowhere.
add_netdev()
{
	local address

	modprobe dummy numdummies=0
	ip link add "$1" up type dummy
	for address in "${@:2}"; do
		ip address add "$address" dev "$1"
	done
}

# add_soft_device rxe|siw NAME NETDEV
add_soft_device()
{
	modprobe "${1/rxe/rdma_rxe}"
	rdma link add "$2" type "$1" netdev "$3"
}

# rping_works ADDRESS: a user-space connection moves and verifies data.
rping_works()
{
	local server

	modprobe rdma_ucm || return
	timeout 120 rping -s -a "$1" -C 3 -V &
	server=$!
	wait_for is_listening 7174 &&
		timeout 120 rping -c -a "$1" -C 3 -V -v | grep -c 'ping data' | grep -qx 3 &&
		wait $server
}

# is_listening PORT
is_listening()
{
	[[ $(rdma resource show cm_id) =~ LISTEN[^$'\n']*:$1\  ]]
}

NVMET=/sys/kernel/config/nvmet

# The newest target port's directory is named after its service.
nvme_service()
{
	local ports=("$NVMET"/ports/4*)

	[ -e "${ports[0]}" ] && echo "${ports[-1]##*/}"
}

# nvme_serve ADDRESS: export a RAM disk through the stock NVMe-oF target.
nvme_serve()
{
	local subsystem=$NVMET/subsystems/disk family=ipv4 service port

	[[ $1 != *:* ]] || family=ipv6
	if [ ! -d $subsystem ]; then
		modprobe brd rd_nr=1 rd_size=8192 &&
		modprobe -a nvmet-rdma nvme-rdma &&
		mkdir $subsystem $subsystem/namespaces/1 &&
		put $subsystem/attr_allow_any_host 1 &&
		put $subsystem/namespaces/1/device_path /dev/ram0 &&
		put $subsystem/namespaces/1/enable 1 || return
	fi

	service=$(($(nvme_service || echo 4419) + 1))
	port=$NVMET/ports/$service
	mkdir $port &&
	put $port/addr_trtype rdma &&
	put $port/addr_adrfam $family &&
	put $port/addr_traddr "$1" &&
	put $port/addr_trsvcid $service &&
	ln -s $subsystem $port/subsystems/disk
}

# nvmet_rdma closes a port under a lock that it also takes in a CM handler, when a
# command overtakes the end of a handshake.  lockdep objects, so there ports stay open.
nvme_unserve()
{
	[ ! -e /proc/lockdep ] || return 0
	rm $NVMET/ports/*/subsystems/disk &&
	rmdir $NVMET/ports/* $NVMET/subsystems/disk/namespaces/1 $NVMET/subsystems/disk
}

# nvme_connect ADDRESS [SOURCE]: the disk becomes /dev/nvme0n1.
nvme_connect()
{
	local options=nr_io_queues=1,queue_size=16,keep_alive_tmo=120

	options+=,traddr=$1,trsvcid=$(nvme_service)${2:+,host_traddr=$2}
	put /dev/nvme-fabrics "transport=rdma,nqn=disk,$options" &&
	wait_for dd if=/dev/nvme0n1 of=/dev/null bs=4k count=1 iflag=direct
}

nvme_disconnect()
{
	put /sys/class/nvme/nvme0/delete_controller 1 &&
	wait_for test ! -e /sys/class/nvme/nvme0
}

# nvme_round_trip ADDRESS [SOURCE]: write 1 MiB; it reads back, and is on the target's disk.
nvme_round_trip()
{
	nvme_serve "$1" && nvme_connect "$@" &&
	head -c 1M /dev/urandom >/run/written &&
	dd if=/run/written of=/dev/nvme0n1 bs=256k oflag=direct status=none &&
	dd if=/dev/nvme0n1 bs=256k count=4 iflag=direct status=none | cmp - /run/written &&
	dd if=/dev/ram0 bs=256k count=4 iflag=direct status=none | cmp - /run/written &&
	nvme_disconnect && nvme_unserve
}

# run_kunit MODULE [PARAMETER]...: one check for each case of the module's suites.
run_kunit()
{
	local results line cases=0 detail=

	if grep -qs seeded.h "$TOP/kunit/suites/$1.c"; then
		set -- "$@" seed="$SEED" stress="${STRESS:-0}"
	fi
	modprobe "$@"
	results=$(cat /sys/kernel/debug/kunit/*/results)
	while IFS= read -r line; do
		if [[ $line =~ ^\ {4}(not\ )?ok\ [0-9]+\ (-\ )?(.*) ]]; then
			if [ -n "${BASH_REMATCH[1]}" ] || [[ $line = *'# SKIP'* ]]; then
				fail "$1: ${BASH_REMATCH[3]}" "$detail"
			else
				pass "$1: ${BASH_REMATCH[3]}"
			fi
			cases=$((cases + 1))
			detail=
		elif [[ $line =~ ^not\ ok && $failures = 0 ]]; then
			fail "$1: $line" "$detail"
		elif [[ ! $line =~ ^\ *ok\  ]]; then
			detail+=$line$'\n'
		fi
	done <<<"$results"
	[ $cases != 0 ] || fail "$1" "no case ran: $results"
	rmmod "$1"
}

# ratio TITLE MAINLINE OURS [TARGET]: a row of "make bench", from two counts.
# TARGET is the least MAINLINE / OURS that will do; "-" for MAINLINE if it has no way.
ratio()
{
	awk -v title="$1" -v mainline="$2" -v ours="$3" -v target="${4-}" 'BEGIN {
		ratio = mainline == "-" ? "-" : sprintf("%.3f", mainline / ours)
		missed = target != "" && mainline / ours < target
		printf "%-58s %11s %11s %9s %6s%s\n", title, mainline, ours, ratio, target,
		       missed ? "  MISSED" : ""
		exit missed
	}' || failures=$((failures + 1))
}

# measure MODULE [PARAMETER]...: run a benchmark module; $count has its figures by name.
declare -gA count
measure()
{
	local name value

	dmesg -C
	modprobe "$@"
	rmmod "$1"
	while read -r name value; do
		# shellcheck disable=SC2034 # for the caller
		count[$name]=$value
	done < <(dmesg -t | sed -n 's/^bench: //p')
}

# add_bench_rxe: rxe0 at 192.0.2.1.  On a netdev without a speed, each query of
# the port would log a warning, which is not what mainline costs.
add_bench_rxe()
{
	ip link add eth0 up type veth peer name peer0
	ip link set peer0 up
	ip address add 192.0.2.1/24 dev eth0
	add_soft_device rxe rxe0 eth0
}
