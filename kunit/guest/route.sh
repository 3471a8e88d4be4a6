# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Asking kunit/fixtures/route_probe.c and qp_probe.c.

# ask QUESTION: sets $answer.  One with a slash is a conversation between two QPs.
ask()
{
	local file=/sys/module/route_probe/parameters/ask

	[[ $1 != */* ]] || file=${file/route/qp}
	echo "$1" >"$file" && read -r answer <"$file"
}

# answers QUESTION GLOB
answers()
{
	# shellcheck disable=SC2053 # a glob
	ask "$1" && [[ $answer = $2 ]]
}

# settle: wait until the set-up so far has taken effect.
settle()
{
	read -r </sys/module/settle/parameters/now
}

# expect TITLE QUESTION GLOB
expect()
{
	settle
	if answers "$2" "$3"; then
		pass "$1"
	else
		fail "$1" "asked:  $2"$'\n'"wanted: $3"$'\n'"actual: ${answer-}"
	fi
}

# route TITLE ARGUMENTS GLOB: the answer starts so.
route()
{
	expect "$1" "route $2" "$3*"
}

# talk TITLE "ARGUMENTS / ARGUMENTS" GLOB: the answer ends so.
talk()
{
	expect "$1" "$2" "*$3"
}

# new_namespace NAME: $NAME becomes its descriptor, for "ns=".
new_namespace()
{
	local fd

	ip netns add "$1"
	exec {fd}<"/run/netns/$1"
	printf -v "$1" %s $fd
}

# set_default DEVICE PROTOCOL
set_default()
{
	put "/sys/class/infiniband/$1/ports/1/caps/default_protocol" "$2"
}

# start_probe: netdevs get only the addresses that a test gives them, at once.
start_probe()
{
	modprobe -a dummy veth 8021q macvlan bridge vrf route_probe qp_probe settle
	modprobe bonding max_bonds=0
	put /proc/sys/net/ipv6/conf/default/accept_dad 0
	put /proc/sys/net/ipv6/conf/default/addr_gen_mode 1
}
