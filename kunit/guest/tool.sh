# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Checks on rdma-caps, for scenarios; source it after lib.sh.

# The outcome of COMMAND...: its exit status, a space, and all that it printed.
outcome()
{
	local status=0

	"$@" &>/run/guest/printed || status=$?
	outcome="$status $(</run/guest/printed)"
}

# answers TITLE STATUS TEXT COMMAND...
answers()
{
	outcome "${@:4}"
	check_eq "$1" "$2 $3" "$outcome"
}

# says TITLE STATUS REGEX COMMAND...
says()
{
	outcome "${@:4}"
	check_match "$1" "^$2 .*$3" "$outcome"
}

# json_value KEY COMMAND...: the first number or string with that key.
json_value()
{
	[[ $("${@:2}") =~ \"$1\":\"?([^\",\}]*) ]] && echo "${BASH_REMATCH[1]}"
}

as_nobody()
{
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# stock_cm_mode DEVICE: a stock RDMA CM's own default on port 1.
stock_cm_mode()
{
	mkdir "/sys/kernel/config/rdma_cm/$1" &&
	cat "/sys/kernel/config/rdma_cm/$1/ports/1/default_roce_mode" &&
	rmdir "/sys/kernel/config/rdma_cm/$1"
}

# records_agree: the module knows all that is known without it, and no more than was left open.
records_agree()
{
	{ rdma-caps -j --no-module show && rdma-caps -j show; } | jq -se 'transpose | map(select(
		map(.protocols + .mgmt_proto + .capabilities) as [$sure, $real] |
		$sure - $real != [] or $real - $sure - .[0].unknown != [] or
		(map({device, port, state, netdev, mtu, user_capabilities}) | .[0] != .[1]))) |
		if . == [] then true else debug | false end'
}
