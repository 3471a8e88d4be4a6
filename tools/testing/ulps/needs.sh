#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# needs.sh NAME [ULP]...: the declarations of NAME's client and server are true of the
# stock module, on a simulated RoCE port.
#
# The least port has only the verbs that are required, and each limit at its minimum.
# There both modules move data.  With one verb fewer, or one limit lower, the stock
# module fails, and the converted one refuses and names the need.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

TRACING=/sys/kernel/tracing
[[ $KERNEL != stock-* ]] || ULP_TIMEOUT=30
VERBS=(rc uc ud mcast-attach rdma-read rdma-write send-imm write-imm atomics fast-reg srq local-inv)
declare -A KNOBS=(
	[send-sge]=max_send_sge [recv-sge]=max_recv_sge [read-sge]=max_sge_rd [wr]=max_qp_wr
	[cqe]=max_cqe [srq-wr]=max_srq_wr [fast-reg-pages]=max_fast_reg_page_list_len
	[read-depth]=max_qp_rd_atom [responder-depth]=max_qp_rd_atom
)
# Unless declared.  Queues and regions that are not declared are sized by a ULP's settings.
LOWEST=(max_send_sge=1 max_recv_sge=1 max_sge_rd=1 max_srq_wr=1 max_qp_rd_atom=0)
# Each side's ULP and device.
declare -A SIDES=(
	[nvme]='nvme-rdma:sim0 nvmet-rdma:sim1' [nfs]='nfs:sim0 nfsd:sim1' [iser]='iser:sim0 isert:sim1'
	[srp]='srp:sim0 srpt:sim1' [rds]='rds:sim0' [smc]=smc:sim0 [smb]='cifs:sim0 ksmbd:sim1'
	[rtrs]='rtrs-client:sim0 rtrs-server:sim1' [9p]=9p:sim0
)
# The stock module is not tried in these.  ib_cq_pool_get() allocates CQs that are too small
# for ever, NVMe retries for ever, and rdma_rw_mr_factor() divides by a read-sge of 0.
FATAL='^((nvme-rdma|nvmet-rdma|iser|isert) cqe|nvme-rdma fast-reg-pages):|^(nvmet-rdma|nfsd|isert) .*rdma-read'
# After these the stock module cannot be unloaded, so such a trial is the guest's last.
WEDGING='^(rds send-sge|srp responder-depth):'
# nvmet answers with a send that invalidates if the host asks for one, as Linux's does.
declare -A FOR_THE_PEER=([nvmet-rdma]=fast-reg)

# trial stock|converted LACKED SETTING...: a round trip, with such a port on $device.
trial()
{
	local side status=0

	for side in 0 1; do
		if [ sim$side = "$device" ]; then
			sim_add sim$side "${@:3}" "roce-v1,gids=8,lacks=$2,netdev=veth$side"
		else
			sim_add sim$side roce-v1,gids=8,netdev=veth$side
		fi || exit
	done
	sim_cable sim0 sim1 && wait_for sim_is ACTIVE sim0 sim1 &&
	wait_for sim_has_gid sim0 $CLIENT && wait_for sim_has_gid sim1 $SERVER &&
	: >$TRACING/trace && ulp_load "$1" "$name" || exit
	if [ -n "${is_last-}" ]; then
		"${name}_serve" && "${name}_connect" && ulp_transfer "$name"
		return
	fi
	ulp_round_trip "$name" || status=$?
	if [ $status = 2 ] || ! ulp_unload "$name" || ! sim_remove sim0 sim1; then
		echo "not ok - $ulp: the trial cannot be undone" >&3
		exit 1
	fi
	return $status
}

# works TITLE LACKED SETTING...
works()
{
	check "$ulp, stock: moves data $1" trial stock "${@:2}"
	check "$ulp, converted: so does it" trial converted "${@:2}"
}

# is_needed TITLE REASON LACKED SETTING...
is_needed()
{
	if [[ "$ulp $2" =~ $WEDGING ]]; then
		last=("$ulp" "$device" "$1" "${@:3}")
	elif ! [[ "$ulp $2" =~ $FATAL ]]; then
		check_fails "$ulp, stock: fails $1" '' trial stock "${@:3}"
	fi
	check_fails "$ulp, converted: fails $1" '' trial converted "${@:3}"
	check_match "$ulp, converted: and names the need" "$ulp refuses $device/1: [^"$'\n'"]*$2" "$(<$TRACING/trace)"
}

try_declaration()
{
	local required minimums verb minimum limit value spare=() least=("${LOWEST[@]}") roomy

	IFS=, read -r _ required _ _ minimums < <(grep "^$ulp," "$TOP/Documentation/ulp-needs.csv")
	for verb in "${VERBS[@]}"; do
		[[ " $required ${FOR_THE_PEER[$ulp]-} " = *" $verb "* ]] || spare+=("$verb")
	done
	lacked=$(IFS=+ && echo "${spare[*]}")

	# Small regions take more work requests, so they are tried with long queues.
	roomy=("${least[@]}")
	for minimum in $minimums; do
		limit=${minimum%=*} value=${minimum#*=}
		[ "$limit" = fast-reg-pages ] || least+=("${KNOBS[$limit]}=$value")
		[[ $limit =~ ^(wr|cqe)$ ]] || roomy+=("${KNOBS[$limit]}=$value")
	done
	works "on the least port" "$lacked" "${least[@]}"
	[[ $minimums != *fast-reg-pages* ]] || works "with the smallest regions" "$lacked" "${roomy[@]}"

	for verb in "${VERBS[@]}"; do
		[[ " $required " != *" $verb "* ]] || is_needed "without $verb" "missing.* $verb\\b" "$verb"
	done
	for minimum in $minimums; do
		limit=${minimum%=*} value=${minimum#*=}
		set -- "${least[@]}"
		[ "$limit" != fast-reg-pages ] || set -- "${roomy[@]}"
		is_needed "with $limit $((value - 1))" "$limit: needs $value, has $((value - 1))" "$lacked" \
			"$@" "${KNOBS[$limit]}=$((value - 1))"
	done
}

exec 3>&1
name=$1 last=()
modprobe -a veth rdma_sim rdma_cm
ip link add veth0 type veth peer name veth1
sim_address veth0 1
sim_address veth1 2
ulp_join veth0 veth1
put $TRACING/events/rdma_caps/enable 1

for side in ${SIDES[$name]}; do
	ulp=${side%:*} device=${side#*:}
	[[ $# = 1 || " ${*:2} " = *" $ulp "* ]] || continue
	options=${ULP_OPTIONS[rtrs-server]}
	[ "$ulp" != rtrs-client ] || ULP_OPTIONS[rtrs-server]+=' always_invalidate=0'
	try_declaration
	ULP_OPTIONS[rtrs-server]=$options

	case $ulp in
	srp)
		is_needed "with fast-reg but without local-inv" 'missing local-inv' local-inv
		;;
	rtrs-server)
		ULP_OPTIONS[rtrs-server]+=' always_invalidate=0'
		works "without local-inv and send-imm, if it need not invalidate" local-inv+send-imm
		;;
	esac
done

if [ ${#last[@]} != 0 ]; then
	ulp=${last[0]} device=${last[1]} is_last=yes
	check_fails "$ulp, stock: fails ${last[2]}" '' trial stock "${last[@]:3}"
fi
