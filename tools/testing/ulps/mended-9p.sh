#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A 9p mount on rxe loses one request on the wire.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

has_sent_since()
{
	[ "$(sim_read rxe0 hw_counters/sent_pkts)" != "$1" ]
}

has_ended()
{
	[ -s /run/answer ] || [[ $(rdma resource show qp link rxe0) =~ type\ RC\ state\ ERR ]]
}

# lose_a_request KIND: /run/answer stays empty if the mount dies.  Its user then waits for ever.
lose_a_request()
{
	local sent

	ulp_load "$1" 9p
	9p_serve
	echo arrived >"$far"
	9p_connect
	sent=$(sim_read rxe0 hw_counters/sent_pkts)
	: >/run/answer
	ip rule add pref 0 iif veth1 blackhole
	cat "$near" &>/run/answer &
	wait_for has_sent_since "$sent"
	ip rule delete pref 0
	wait_for has_ended
}

ulp_soft_pair rxe
modprobe rdma_cm
lose_a_request converted
check_eq "converted: the request is sent again" arrived "$(</run/answer)"

# The kernel with the series has no stock ULPs.
[[ $KERNEL != series-* && -s /run/answer ]] || exit 0
wait $!
9p_close
ulp_unload 9p
lose_a_request stock
check_eq "stock: the mount is dead" '' "$(</run/answer)"
