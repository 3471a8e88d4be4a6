#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
# The netlink family under malformed and mutated requests, failing allocations,
# and devices that come and go during a dump.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

# interrupted DUMP COMMAND: "DEVICE/FIRST-LAST" for each run of ports in the dump, if it
# had more than one part.  The kernel is one part ahead when COMMAND runs.
interrupted()
{
	caps-requests interrupt "$@" | awk -F/ '
		$0 == "--" { parts++; next }
		$1 == device && $2 == last + 1 { last++; next }
		{ runs = runs (device ? last " " : "") $0 "-"; device = $1; last = $2 }
		END { print parts ? runs last : "one part" }'
}

add_wide()
{
	# shellcheck disable=SC2046 # a word for each port
	sim_add "$1" $(printf 'roce-v1 %.0s' {1..60})
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
modprobe -a rdma_caps many_ways
add_netdev eth0 192.0.2.1/24 2001:db8::1/64
sim_add dual roce,netdev=eth0,cable=dual
sim_add unplugged ib
add_netdev eth1 198.51.100.1/24
add_soft_device siw siw0 eth1
wait_for sim_has_gid dual 192.0.2.1
wait_for rdma-caps route 2001:db8::2

says "any of a ULP's declarations will do; else the nearest is told" 0 \
	'dual/1 +no +missing sa .*unplugged/1 +no +the link is down.*siw0/1 +yes +met' rdma-caps check many_ways
says "iWARP has no immediate data" 1 'missing send-imm, write-imm' rdma-caps check rtrs-server siw0/1
says "a route by iWARP" 0 '"siw0","port":1,"protocol":"iwarp","gid_index":0' rdma-caps -j route 198.51.100.2
says "iWARP to RoCE" 1 'none in common' rdma-caps match siw0/1 "$(rdma-caps endpoint dual/1)"
says "no endpoint on a link that is down" 1 'link is down' rdma-caps endpoint unplugged/1
sim_cable unplugged unplugged
wait_for sim_is INIT unplugged
says "no subnet manager" 1 'no subnet manager' rdma-caps check sa unplugged/1
ip link set eth1 down
says "an iWARP link that is down" 1 'link is down' rdma-caps check rc siw0/1
says "another namespace cannot set" 1 'another network' unshare -n rdma-caps set dual/1 default roce-v1

check "each malformed request gets its error and a text" caps-requests malformed dual
for allocator in failslab fail_page_alloc; do
	put /sys/kernel/debug/$allocator/ignore-gfp-wait 0
	put /sys/kernel/debug/$allocator/verbose 0
done
says "each allocation fails in turn" 0 'faults in 14 requests' caps-requests faults dual
echo "# ${outcome#0 }"
says "mutated requests" 0 refused caps-requests mutate dual "$SEED" $((${STRESS:-0} ? 100000 : 1500))
echo "# ${outcome#0 }"

rdma link delete siw0
wait_for rdma system set netns exclusive
ip netns add own
rdma dev set unplugged netns own
check_eq "exclusive namespaces each see their own devices" 'dual unplugged' \
	"$({ rdma-caps show && ip netns exec own rdma-caps show; } | sed -n 's|/1 .*||p' | xargs)"
says "and no other, even by name" 2 'no such device' ip netns exec own rdma-caps gid dual/1
says "a device is set from its own namespace" 0 'ib +ib +no' ip netns exec own rdma-caps set unplugged/1 default ib
sim_remove dual unplugged
add_wide first
add_wide second
sim_add last ib
for dump in port check gid; do
	check_eq "$dump: a dump spans messages" 'first/1-60 second/1-60 last/1-1' "$(interrupted $dump true)"
done
check_eq "a dump of ULPs spans messages" '2 many_ways 398 filler' \
	"$(caps-requests interrupt ulp true | grep -v -- -- | uniq -c | xargs)"
says "a ULP that goes ends the dump on it" 1 'no such ULP' caps-requests interrupt check 'rmmod many_ways'
runs=$(interrupted port 'rdma dev set first name renamed')
renamed_at=${runs#*renamed/} renamed_at=${renamed_at%%-*}
check_eq "a dump goes on under a device's new name" \
	"first/1-$((renamed_at - 1)) renamed/$renamed_at-60 second/1-60 last/1-1" "$runs"
check_match "it skips a device that goes, and takes in one that comes" \
	'^renamed/1-[1-5][0-9] second/1-60 last/1-1 first/1-1$' \
	"$(interrupted port "cd $SIM/first && echo 0 >enable && rmdir [2-9] ?? && echo 1 >enable")"
says "a device with several ports must be given one" 2 'several ports' rdma-caps endpoint second
sim_remove first second

churn()
{
	local round

	for ((round = 0; round < (${STRESS:-0} ? 50 : 4); round++)); do
		put "$SIM/last/enable" 0
		put "$SIM/last/enable" 1
	done
}
churn &
churner=$!
while kill -0 $churner 2>/dev/null; do
	rdma-caps -j show
done >/run/seen
wait $churner
check_eq "a device that comes and goes is shown whole, or not at all" "$(rdma-caps -j show)" \
	"$({ grep -vxF '[]' /run/seen || rdma-caps -j show; } | sort -u)"
sim_remove last
check "the module unloads" rmmod rdma_sim rdma_caps
