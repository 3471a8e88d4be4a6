#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
# Fail each allocation of loading and of adding a device in turn, until none is
# left.  Each run ends in a right record or a clear error; the guest's end finds leaks.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/faults.sh
. "$TOP/kunit/guest/faults.sh"

FAILSLAB=/sys/kernel/debug/failslab

# Loading is slow, so the quick form fails every seventh allocation of it.
step=$((STRESS ? 1 : 7))

# record_or_complaint DEVICE PROTOCOLS
record_or_complaint()
{
	local file log

	file=$(caps_file "$1" 1 protocols)
	log=$(dmesg -c)
	if [ -e "$file" ]; then
		[ "$(<"$file")" = "$2" ]
	else
		[[ $log =~ rdma_caps:\ $1:\ (out\ of\ memory|port\ 1:\ cannot\ add) ]]
	fi
}

# fail_each_load "MODULE [PARAMETER]" VERIFY...: VERIFY runs whenever the module did load.
fail_each_load()
{
	local module parameter file

	read -r module parameter <<<"$1"
	file=$(modinfo -n "$module")
	for ((faults = 0; ; faults += step)); do
		put $FAILSLAB/times 1
		if bash -c 'echo "$0" >/proc/self/fail-nth && exec insmod "$@"' $((faults + 1)) \
			"$file" "$parameter" 2>/run/error; then
			"${@:2}" && rmmod "$module" || return
		else
			[[ $(</run/error) = *'Cannot allocate memory' && ! -e /sys/module/$module ]] || return
		fi
		[ "$(<$FAILSLAB/times)" = 0 ] || break
	done
	[ $faults -ge $step ] && [ ! -s /run/error ]
}

verify_add()
{
	[ "$1" = 0 ] && record_or_complaint sim0 'roce-v1 roce-v2' && put "$SIM/sim0/enable" 0
}

modprobe ib_core recv_queue_size=64 send_queue_size=64
add_netdev eth0 192.0.2.1/24
add_soft_device rxe rxe0 eth0

# Where rdma_caps will lie is not known yet, so aim at every module.
aim_faults ib_core 32
ib_core_text=("$(<$FAILSLAB/require-start)" "$(<$FAILSLAB/require-end)")
put $FAILSLAB/require-start 0xffffffffa0000000
put $FAILSLAB/require-end 0xffffffffff000000
check "each allocation of loading rdma_caps" fail_each_load rdma_caps record_or_complaint rxe0 roce-v2
echo "# at most $faults allocations"

# What ib_core allocates for a simulated device is swept in sim-device.sh.
modprobe rdma_caps
put $FAILSLAB/reject-start "${ib_core_text[0]}"
put $FAILSLAB/reject-end "${ib_core_text[1]}"
check "each allocation of loading the simulator with a pair" \
	fail_each_load "rdma_sim pair=raw-eth" grep -qx sim0/1 "$SIM/sim1/1/cable"
echo "# at most $faults allocations"
put $FAILSLAB/reject-end 0

sim_add sim0 roce,gids=4
put "$SIM/sim0/enable" 0
aim_faults rdma_caps 32
check "each allocation of adding a device" fail_each "$SIM/sim0/enable" 1 verify_add
echo "# at most $faults allocations"

# These run under rdma_needs_register_client().
modprobe -a ib_cm iw_cm
check "each allocation of starting the converted RDMA CM" fail_each_load rdma_cm is_converted rdma_cm
echo "# at most $faults allocations"
check "each allocation of starting the converted IPoIB" fail_each_load ib_ipoib is_converted ib_ipoib
echo "# at most $faults allocations"
