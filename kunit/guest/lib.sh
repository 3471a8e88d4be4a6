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

# modprobe_stock MODULE [PARAMETER]...: load the kernel's own build, not the converted one.
modprobe_stock()
{
	local file depends

	file=$(find "/lib/modules/$(uname -r)/kernel/drivers/infiniband" -name "$1.ko")
	depends=$(modinfo -F depends "$file")
	# shellcheck disable=SC2086 # a list
	modprobe -a ${depends//,/ }
	insmod "$file" "${@:2}"
}

# is_converted MODULE: whether the loaded module asks rdma_caps.  On the kernel with the
# series, the stock ones are those that were built outside its tree.
is_converted()
{
	if [[ $KERNEL = series-* ]]; then
		grep -qsv O "/sys/module/$1/taint"
	else
		[ -e "/sys/module/rdma_caps/holders/$1" ]
	fi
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

# add_quiet_rxe ADDRESS/LENGTH: rxe0, on a netdev that has a speed.  Without one,
# each query of the port logs a warning, which floods the log and distorts a count.
add_quiet_rxe()
{
	ip link add eth0 up type veth peer name peer0
	ip link set peer0 up
	ip address add "$1" dev eth0
	add_soft_device rxe rxe0 eth0
}

# rping_works ADDRESS: a user-space connection moves and verifies data.
#
# siw_accept() sends its MPA reply before it takes the socket's data, and overlooks a
# Send that arrives in between.  So the client must not preempt the server.
rping_works()
{
	local server

	modprobe rdma_ucm || return
	timeout 120 chrt -f 1 rping -s -a "$1" -C 3 -V &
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

# run_kunit MODULE [PARAMETER]...: run the module's suites.  Their results go to the
# kernel's log, where the host judges them once the guest has ended.
run_kunit()
{
	if grep -qs seeded.h "$TOP/kunit/suites/$1.c"; then
		set -- "$@" seed="$SEED" stress="${STRESS:-0}"
	fi
	echo "run_kunit: $1" >/dev/kmsg
	modprobe "$@"
	rmmod "$1"
}
