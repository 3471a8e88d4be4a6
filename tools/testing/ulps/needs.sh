#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# needs.sh NAME [ULP [NEED]]: the declarations of NAME's client and server are true of the
# stock module, on a simulated RoCE port.  With NEED, try just that line of the file "fatal".
#
# The least port has only the verbs that are required, and each limit at its minimum.
# There both modules move data: once with the shortest queues, and once with the smallest
# regions, as those take more work requests.  With one verb fewer, or one limit lower,
# the stock module fails, and the converted one refuses and names the need.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

TRACING=/sys/kernel/tracing
VERBS=(rc uc ud mcast-attach rdma-read rdma-write send-imm write-imm atomics fast-reg srq local-inv)
declare -A KNOBS=(
	[send-sge]=max_send_sge [recv-sge]=max_recv_sge [read-sge]=max_sge_rd [wr]=max_qp_wr
	[cqe]=max_cqe [srq-wr]=max_srq_wr [fast-reg-pages]=max_fast_reg_page_list_len
	[read-depth]=max_qp_rd_atom [responder-depth]=max_qp_rd_atom
)
# Unless declared.
LOWEST=(max_send_sge=1 max_recv_sge=1 max_sge_rd=1 max_srq_wr=1 max_qp_rd_atom=0)
SHORTEST=(max_qp_wr=32 max_cqe=128)
SMALLEST=max_fast_reg_page_list_len=1
# With fewer entries in each, ksmbd takes more work requests.
declare -A FOR_SHORT_QUEUES=([ksmbd]='max_send_sge=32 max_sge_rd=32')
# Each side's ULP and device.
declare -A SIDES=(
	[nvme]='nvme-rdma:sim0 nvmet-rdma:sim1' [nfs]='nfs:sim0 nfsd:sim1' [iser]='iser:sim0 isert:sim1'
	[srp]='srp:sim0 srpt:sim1' [rds]='rds:sim0' [smc]=smc:sim0 [smb]='cifs:sim0 ksmbd:sim1'
	[rtrs]='rtrs-client:sim0 rtrs-server:sim1' [9p]=9p:sim0
)
# What a ULP logs on the least port, as it goes without an optional verb.
declare -A LOSSES=([nvmet-rdma]='SRQ requested but not supported' [srp]='FR is not supported')
# nvmet answers with a send that invalidates if the host asks for one, as Linux's does.
declare -A FOR_THE_PEER=([nvmet-rdma]=fast-reg)

# The settings that only a loaded module has.
ask_for_least()
{
	case $name in
	nvme) put /sys/module/nvme_core/parameters/admin_timeout $ULP_TIMEOUT ;;
	rds) sysctl -q net.rds.ib.max_{send_wr=2,unsignaled_wr=1,recv_wr=16} ;;
	smc) sysctl -q net.smc.{r,w}mem=16384 ;;
	smb) echo 32 | tee /proc/fs/cifs/smbd_{send_credit_target,receive_credit_max} >/dev/null ;;
	esac
}

# set_up stock|converted LACKED SETTING...: with such a port on $device.
set_up()
{
	local side

	for side in 0 1; do
		if [ sim$side = "$device" ]; then
			sim_add sim$side "${@:3}" "roce-v1,gids=8,lacks=$2,netdev=veth$side"
		else
			sim_add sim$side roce-v1,gids=8,netdev=veth$side
		fi || return
	done
	sim_cable sim0 sim1 && wait_for sim_is ACTIVE sim0 sim1 &&
	wait_for sim_has_gid sim0 $CLIENT && wait_for sim_has_gid sim1 $SERVER &&
	: >$TRACING/trace && dmesg -C && ulp_load "$1" "$name" && ask_for_least
}

# trial stock|converted LACKED SETTING...: a round trip.
trial()
{
	local status=0

	set_up "$@" && { ulp_round_trip "$name" || status=$?; } || status=2
	if [ $status = 2 ] || ! ulp_unload "$name" || ! sim_remove sim0 sim1; then
		echo "not ok - $ulp: the trial cannot be set up or undone" >&3
		exit 1
	fi
	return $status
}

# works TITLE LACKED SETTING...
works()
{
	local start=$SECONDS kind

	ULP_TIMEOUT=$longest_timeout
	for kind in stock converted; do
		check "$ulp, $kind: moves data $1" trial $kind "${@:2}"
		[ -z "${LOSSES[$ulp]-}" ] || check_match "$ulp, $kind: and loses a feature" "${LOSSES[$ulp]}" "$(dmesg)"
		[ -z "$fatal_need" ] || break
	done
	# Some ULPs retry for ever, so a step has failed once it takes as long as all that.
	ULP_TIMEOUT=$((SECONDS - start + 2))
}

# last_trial TITLE LACKED SETTING...: of the stock module, which may never return.
last_trial()
{
	set_up stock "${@:2}"
	echo "# $ulp, stock: tried $1" >/dev/ttyS1
	{ "${name}_serve" && "${name}_connect" && ulp_transfer "$name" && touch /run/moved; } &>/dev/null &
	PATIENCE=$((2 * ULP_TIMEOUT)) wait_for test ! -e /proc/$! || true
	check "$ulp, stock: fails $1" test ! -e /run/moved >/dev/ttyS1
	# Nothing can be cleaned up.  Setting the port's mode waits for the result to leave.
	stty -F /dev/ttyS1 raw
	busybox reboot -f
}

# is_needed NEED TITLE REASON LACKED SETTING...
is_needed()
{
	if [ -n "$fatal_need" ]; then
		[ "$1" != "$fatal_need" ] || last_trial "$2" "${@:4}"
		return
	fi
	grep -qx "$name $ulp $1" "$TOP/tools/testing/ulps/fatal" ||
		check_fails "$ulp, stock: fails $2" '' trial stock "${@:4}"
	check_fails "$ulp, converted: fails $2" '' trial converted "${@:4}"
	check_match "$ulp, converted: and names the need" "$ulp refuses $device/1: [^"$'\n'"]*$3" "$(<$TRACING/trace)"
}

try_declaration()
{
	local required minimums verb minimum limit value more spare=()
	local short=("${LOWEST[@]}" "${SHORTEST[@]}") small=("${LOWEST[@]}" "$SMALLEST")

	IFS=, read -r _ required _ _ minimums < <(grep "^$ulp," "$TOP/Documentation/ulp-needs.csv")
	for verb in "${VERBS[@]}"; do
		[[ " $required ${FOR_THE_PEER[$ulp]-} " = *" $verb "* ]] || spare+=("$verb")
	done
	lacked=$(IFS=+ && echo "${spare[*]}")

	for minimum in $minimums; do
		limit=${minimum%=*} value=${minimum#*=}
		[ "$limit" = fast-reg-pages ] || short+=("${KNOBS[$limit]}=$value")
		[[ $limit =~ ^(wr|cqe)$ ]] || small+=("${KNOBS[$limit]}=$value")
	done
	read -ra more <<<"${FOR_SHORT_QUEUES[$ulp]-}"
	short+=("${more[@]}")
	works "with the shortest queues" "$lacked" "${short[@]}"
	[ -n "$fatal_need" ] || works "with the smallest regions" "$lacked" "${small[@]}"

	for verb in "${VERBS[@]}"; do
		[[ " $required " != *" $verb "* ]] || is_needed "$verb" "without $verb" "missing.* $verb\\b" "$verb"
	done
	for minimum in $minimums; do
		limit=${minimum%=*} value=${minimum#*=}
		set -- "${short[@]}"
		[ "$limit" != fast-reg-pages ] || set -- "${small[@]}"
		is_needed "$limit" "with $limit $((value - 1))" "$limit: needs $value, has $((value - 1))" \
			"$lacked" "$@" "${KNOBS[$limit]}=$((value - 1))"
	done
}

exec 3>&1
name=$1 only=${2-} fatal_need=${3-} longest_timeout=$ULP_TIMEOUT
ULP_BLOCKS=2
ULP_OPTIONS[nvmet-rdma]=use_srq=1
ULP_OPTIONS[rtrs-server]+=' max_chunk_size=8192'
# With so short a queue, RTRS fails some of the requests that a larger I/O is split into.
[ "$name" != rtrs ] || ULP_IO_SIZE=4k
modprobe -a veth rdma_sim rdma_cm
ip link add veth0 type veth peer name veth1
sim_address veth0 1
sim_address veth1 2
ulp_join veth0 veth1
put $TRACING/events/rdma_caps/enable 1

for side in ${SIDES[$name]}; do
	ulp=${side%:*} device=${side#*:}
	[ "${only:-$ulp}" = "$ulp" ] || continue
	options=${ULP_OPTIONS[rtrs-server]}
	[ "$ulp" != rtrs-client ] || ULP_OPTIONS[rtrs-server]+=' always_invalidate=0'
	try_declaration
	ULP_OPTIONS[rtrs-server]=$options

	case $ulp in
	srp)
		is_needed local-inv "with fast-reg but without local-inv" 'missing local-inv' local-inv
		;;
	rtrs-server)
		ULP_OPTIONS[rtrs-server]+=' always_invalidate=0'
		works "without local-inv and send-imm, if it need not invalidate" local-inv+send-imm
		;;
	esac
done
[ -z "$fatal_need" ] || fail "$only has the need $fatal_need" "it is not declared"
