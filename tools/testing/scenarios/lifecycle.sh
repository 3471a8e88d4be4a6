#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# A device's record, through every order of loading, a rename, a move to
# another namespace, and removal under a held route and the converted RDMA CM.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/nvme.sh
. "$TOP/kunit/guest/nvme.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/route.sh
. "$TOP/kunit/guest/route.sh"

# record DEVICE [COMMAND]...: the four files, as COMMAND sees them.
record()
{
	"${@:2}" cat "$(caps_file "$1" 1 '')"{protocols,mgmt_proto,capabilities,default_protocol}
}

add_netdev eth0 192.0.2.1/24
add_soft_device rxe rxe0 eth0

# Newer rxe pages on demand, if the kernel is built for it.
grep -q ' rxe_odp_' /proc/kallsyms && odp=' odp' || odp=
RXE='roce-v2
gs cm
roce-v2-address af-ib grh-required kernel-verbs rc uc ud mcast-attach rdma-read rdma-write'
RXE+=" send-imm write-imm atomics fast-reg srq local-inv$odp direct-read
roce-v2"

rdma_uevents=/run/uevents
udevadm monitor --kernel --subsystem-match=infiniband >$rdma_uevents &
wait_for grep -q '^KERNEL - ' $rdma_uevents
modprobe rdma_caps
check_eq "the device first, then the module" "$RXE" "$(record rxe0)"
check "a change uevent follows" wait_for grep -q 'change .*/rxe0 ' $rdma_uevents
kill $!

rmmod rdma_caps
check "unloading removes the files" test ! -e "$(caps_file rxe0 1 '')"

# loads_with ARGUMENT READS-BACK: the module stays loaded.
loads_with()
{
	[ ! -d /sys/module/rdma_caps ] || rmmod rdma_caps
	check "$1 stops nothing" modprobe rdma_caps "$1"
	check_eq "and reads back" "$2" "$(cat /sys/module/rdma_caps/parameters/default_protocol)"
}
loads_with default_protocol=v2 roce-v2
loads_with default_protocol=1 roce-v1
loads_with default_protocol=none none
loads_with default_protocol 'ignored ""'
loads_with default_protocol=roce-v3 'ignored "roce-v3"'
check_match "the log lists the names" 'roce-v3": it must be one of ib, opa, roce-v1' "$(dmesg)"
check_match "and so does the tool" 'rxe0/1.*ignored default_protocol="roce-v3": the protocols are ib' \
	"$(rdma-caps show 2>&1)"

sed 's/import_ns=RDMA_CAPS_./import_ns=RDMA_CAPS_0/' "$(modinfo -n many_ways)" >/run/stale.ko
check_fails "a consumer built for other layouts is refused" 'Invalid parameters|Unknown symbol' \
	insmod /run/stale.ko
[ ! -d /sys/module/many_ways ] || rmmod many_ways
[ ! -d /sys/module/rdma_caps ] || rmmod rdma_caps

rdma link delete rxe0
modprobe rdma_caps default_protocol='"RoCE v1"'
check_eq "the parameter reads back" roce-v1 "$(</sys/module/rdma_caps/parameters/default_protocol)"
add_soft_device rxe rxe0 eth0
check_eq "the module first, with a default that rxe lacks" "$RXE" "$(record rxe0)"

rdma dev set rxe0 name renamed
check_eq "after a rename" "$RXE" "$(record renamed)"
rdma dev set renamed name rxe0

# An open device holds its removal up in ib_uverbs.  Clients are removed newest first,
# so in this order that comes after the probe's remove() and before that of rdma_caps.
# Newer rxe lets go of its programs at once, so siw serves where the kernel has it.
rdma link delete rxe0
rmmod rdma_rxe
[ ! -d /sys/module/ib_uverbs ] || rmmod ib_uverbs
modprobe ib_uverbs
add_soft_device rxe rxe0 eth0
modprobe -a route_probe settle
add_netdev eth1 198.51.100.1/24
modinfo siw &>/dev/null && driver=siw || driver=rxe
add_soft_device "$driver" held eth1
expect "a route is held" "hold to=198.51.100.2" 'held/1 *'
stdbuf -oL ibv_asyncwatch -d held >/run/watch &
watcher=$!
wait_for grep -q 'async event FD' /run/watch
rdma link delete held &
remover=$!
wait_for answers stale stale
ask "hold to=198.51.100.2"
check_match "after its remove(), a ULP is not given the device again" '^refused' "$answer"
check "though the removal is still held up" test -e /sys/class/infiniband/held
kill $watcher
check "and the removal ends" wait_for test ! -e /sys/class/infiniband/held
rmmod route_probe
wait $remover

check "rping through the converted RDMA CM" rping_works 192.0.2.1
check "it is the converted one" is_converted rdma_cm
check "stock NVMe-oF on top of it" nvme_round_trip 192.0.2.1

# Older rxe cannot change its namespace, so a simulated device does.
rdma system set netns exclusive
ip netns add blue
ip netns attach host 1
sim_add sim0 opa-v2 roce
udevadm monitor --kernel --property --subsystem-match=infiniband >$rdma_uevents.default &
wait_for grep -q '^KERNEL - ' $rdma_uevents.default
put "$(caps_file sim0 2 default_protocol)" roce-v2
wait_for grep -q ^RDMA_CAPS_EVENT=default $rdma_uevents.default
kill $!
check_eq "a new default is announced for its device alone" NAME=sim0 "$(grep ^NAME= $rdma_uevents.default)"
before=$(record sim0)
check_match "a provider's statement is in the record" $'\nopa-address ' "$before"
rdma dev set sim0 netns blue
check_eq "after a move to another namespace" "$before" "$(record sim0 ip netns exec blue)"
ip netns exec blue rdma dev set sim0 netns host
check_eq "after a move back" "$before" "$(record sim0)"
check_eq "a default stays through both" roce-v2 "$(<"$(caps_file sim0 2 default_protocol)")"
sim_remove sim0
rmmod rdma_sim

nvme_serve 192.0.2.1
nvme_connect 192.0.2.1
rping -s -a 0.0.0.0 &>/dev/null &
wait_for is_listening 7174
check_match "there are live ids" 'state CONNECT' "$(rdma resource show cm_id)"
check "removing the device under them returns" timeout 120 rdma link delete rxe0
kill $!
wait
check "NVMe gives up its controller" wait_for test ! -e /sys/class/nvme/nvme0
nvme_unserve
# Elsewhere the NVMe target stays, and holds them.
if [[ $KERNEL = stock-* ]]; then
	for module in nvme_rdma nvmet_rdma rdma_ucm rdma_cm rdma_caps; do
		check "no id is left: $module unloads" wait_for rmmod $module
	done
fi
