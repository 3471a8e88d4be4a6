#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# The sample ULP, unchanged, over simulated InfiniBand and RoCE and over real rxe.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"

ECHO=/sys/kernel/debug/rdma_echo

# ask CLIENT FILE: the file holds the server's endpoint.  Prints what the client logged.
ask()
{
	local status=0

	dmesg -C
	dd if="$2" of="$ECHO/$1/1" status=none || status=$?
	dmesg -t | sed -n 's/^rdma_echo: //p'
	return $status
}

# check_echo TITLE CLIENT SERVER LOGGED
check_echo()
{
	check_match "$1" "^echo by $4\$" "$(ask "$2" "$ECHO/$3/1" 2>&1)"
}

# roce_pair PERSONALITY PERSONALITY: in place of the last pair.
roce_pair()
{
	sim_remove sim0 sim1
	[ ! -e /sys/class/net/veth0 ] || ip link del veth0
	sim_roce_pair "$@"
}

modprobe rdma_echo
sim_add sim0 ib
sim_add sim1 ib,cable=sim0
sim_opensm sim0 sim1
sim_opensm_stop "$sim_opensm_pid"
check_echo "simulated InfiniBand" sim0 sim1 "ib from GID ::, LID $(($(sim_read sim1 lid)))"
check_echo "simulated InfiniBand, back" sim1 sim0 "ib from GID ::, LID $(($(sim_read sim0 lid)))"

cat $ECHO/sim1/1 >/run/ib
head -c -1 /run/ib >/run/short
cat /run/ib /run/ib >/run/long
check_fails "a short endpoint" 'too short' ask sim0 /run/short
check_fails "a long endpoint" 'too long' ask sim0 /run/long
check_fails "something else" 'version is unknown' ask sim0 "$TOP/COPYING"

roce_pair roce-v2 roce-v2
check_echo "simulated RoCE v2" sim0 sim1 'roce-v2 from GID ::ffff:192.0.2.2, LID 0'
check_fails "RoCE v2 to InfiniBand" 'uses roce-v2, responder supports ib \(none' ask sim0 /run/ib

modprobe qp_probe
# Bytes 12 to 15 of an endpoint are its QP number.
put /sys/module/qp_probe/parameters/ask \
	"device=sim0 qpn=0x$(od -An -j12 -N4 -tx1 $ECHO/sim1/1 | tr -d ' ') qkey=0x0ec40ec4 / device=sim1"
check_match "a stranger sends the sample too long a datagram" 'done$' \
	"$(</sys/module/qp_probe/parameters/ask)"
check_echo "and it still answers" sim0 sim1 'roce-v2 from GID ::ffff:192.0.2.2, LID 0'

rdma dev set sim1 name renamed
sim_add other roce-v1
rdma dev set other name sim1
check_echo "a renamed device's file follows it" sim0 renamed 'roce-v2 from GID ::ffff:192.0.2.2, LID 0'
check_fails "and its old name is the new owner's" 'No such device' cat $ECHO/sim1/1
sim_remove other
rdma dev set renamed name sim1

roce_pair roce-v1 roce
check_eq "the server's default is v2" roce-v2 "$(<"$(caps_file sim1 1 default_protocol)")"
check_echo "a v1-only client has its answer" sim0 sim1 'roce-v1 from GID ::ffff:192.0.2.2, LID 0'
check_eq "the answer went by v1" '1 0' "$(sim_counter sim1 roce-v1 tx) $(sim_counter sim1 roce-v2 tx)"
check_fails "the other way round, v1 would work" '\(roce-v1 would work\)' ask sim1 $ECHO/sim0/1

roce_pair roce-v1 roce-v1
check_echo "simulated RoCE v1" sim0 sim1 'roce-v1 from GID ::ffff:192.0.2.2, LID 0'
sim_remove sim0 sim1

add_soft_device rxe rxe0 veth0
add_soft_device rxe rxe1 veth1
for host in 1 2; do
	wait_for sim_has_gid "rxe$((host - 1))" "192.0.2.$host"
	wait_for sim_has_gid "rxe$((host - 1))" "2001:0db8:0000:0000:0000:0000:0000:000$host"
done
check_echo "rxe, IPv4" rxe0 rxe1 'roce-v2 from GID ::ffff:192.0.2.2, LID 0'

# Older rxe cannot leave this namespace, where IPv6 would take the loopback netdev.
ip -6 -batch - <<-END
	rule add pref 1 oif veth0 lookup main
	rule add pref 1 oif veth1 lookup main
	rule add pref 2 lookup local
	rule del pref 0
END
ip address del 192.0.2.1/24 dev veth0
wait_for eval '! sim_has_gid rxe0 192.0.2.1'
check_echo "rxe, IPv6, to a server that has both" rxe0 rxe1 'roce-v2 from GID 2001:db8::2, LID 0'
check_fails "rxe, IPv4 to a server without it" 'family.*IPv6 would work' ask rxe1 $ECHO/rxe0/1

check "the sample unloads under live devices" rmmod rdma_echo
check_fails "and names no protocol" '^$' \
	grep -iE 'RDMA_PROTO_|rdma_protocol_(ib|roce|iwarp)|roce|infiniband|iwarp' \
	"$TOP/drivers/infiniband/ulp/echo/rdma_echo.c"
