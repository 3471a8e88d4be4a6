#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# data.sh rxe|siw|ib|roce [NAME]...: each converted ULP moves verified data on that
# fabric, or refuses it where the stock one cannot run either.  InfiniBand and RoCE v1
# are simulated.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

TRACING=/sys/kernel/tracing
declare -A REFUSALS=(
	[siw/rds]='rds refuses siw0/1: missing cm'
	[siw/rtrs]='rtrs-client refuses siw0/1: missing write-imm'
	[siw/smc]='smc refuses siw0/1: missing one of roce-v1-address, roce-v2-address'
	[ib/smc]='smc refuses sim0/1: missing one of roce-v1-address, roce-v2-address'
)

# At the server, in packets of 4 KiB at most.
arrived()
{
	case $fabric in
	rxe) sim_read rxe1 hw_counters/rcvd_pkts ;;
	siw) echo $(($(</sys/class/net/veth1/statistics/rx_bytes) / 4096)) ;;
	*) sim_counter sim1 "${fabric/roce/roce-v1}" rx ;;
	esac
}

# The series has a debug message in place of the tracepoint.
refusals()
{
	if [[ $KERNEL = series-* ]]; then dmesg; else cat $TRACING/trace; fi
}

fabric=$1
names=("${@:2}")
[ $# -gt 1 ] || names=(smc rds nvme srp rtrs 9p nfs smb iser)

case $fabric in
rxe)
	ulp_soft_pair rxe
	;;
siw)
	# siw_accept() overlooks a Send that arrives before it returns.  On a wire none is so
	# quick, so let packets wait for an idle CPU.  This needs "thread_backlog_napi".
	chrt --idle -p 0 "$(pgrep backlog_napi)"
	ulp_soft_pair siw
	;;
ib)
	modprobe rdma_sim pair=ib
	sim_opensm sim0 sim1
	modprobe ib_ipoib
	sim_ipoib_pair ''
	ulp_join ib0 ib1
	;;
roce)
	sim_roce_pair roce-v1 roce-v1
	ulp_join veth0 veth1
	;;
esac
modprobe rdma_cm
if [[ $KERNEL = series-* ]]; then
	put /sys/kernel/debug/dynamic_debug/control 'func report_refusal +p'
else
	put $TRACING/events/rdma_caps/enable 1
fi

for name in "${names[@]}"; do
	: >$TRACING/trace
	ulp_load converted "$name"
	module=${ULP_MODULES[$name]##* }
	check "$name is the converted one" is_converted "${module/-/_}"
	if [ -n "${REFUSALS[$fabric/$name]-}" ]; then
		check_fails "$name moves nothing on $fabric" '' ulp_round_trip "$name"
		check_match "and says why" "${REFUSALS[$fabric/$name]}" "$(refusals)"
		# The kernel with the series has no stock ULPs.
		if [[ $KERNEL != series-* ]]; then
			ulp_unload "$name"
			ulp_load stock "$name"
			check_fails "nor does the stock one" '' ulp_round_trip "$name"
		fi
	else
		before=$(arrived)
		check "$name moves verified data on $fabric" ulp_round_trip "$name"
		check "which crossed the cable" test $(($(arrived) - before)) -ge 128
	fi
	! ulp_unloads_in_use "$name" || check "$name unloads" ulp_unload "$name"
done
