#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # some commands are for eval
# kernels: stock
# The manual's examples, run as they are written, with Debian's UCX and perftest, on three
# simulated rails whose GID indexes differ.  Each rail leads to the peer, 192.0.2.2.
# A fourth port leads to a peer that has only RoCE v1.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

# add_rail N: mlx5_N has N further rows before its IPv4 address.  Its table is its source's.
add_rail()
{
	local n=$1 i

	ip link add eth"$n" up address 02:00:00:00:0"$n":01 type veth peer name far"$n" address 02:00:00:00:0"$n":02
	sim_add "mlx5_$n" "roce,gids=16,netdev=eth$n"
	sim_add "peer$n" "roce,gids=16,netdev=far$n,cable=mlx5_$n"
	ip link set far"$n" netns peer
	rdma dev set "peer$n" netns peer
	for ((i = 0; i < n; i++)); do
		ip address add "2001:db8:$n:$i::1/64" dev eth"$n" nodad
	done
	ip -batch - <<-END
		address add 10.$n.0.1/24 dev eth$n
		neighbour add 10.$n.0.2 lladdr 02:00:00:00:0$n:02 dev eth$n
		route add 192.0.2.2 via 10.$n.0.2 metric $((3 - n))
	END
	ip -n peer -batch - <<-END
		link set far$n up
		address add 10.$n.0.2/24 dev far$n
		neighbour add 10.$n.0.1 lladdr 02:00:00:00:0$n:01 dev far$n
	END
	wait_for sim_has_gid "mlx5_$n" "10.$n.0.1"
}

# ssh peer COMMAND...: the peer's devices have other names.
ssh()
{
	set -- "${@/mlx5_/peer}"
	ip netns exec "$@"
}

# serve PORT COMMAND: on the peer, with the settings that the tool gives there.
serve()
{
	ip netns exec peer timeout 200 bash -c "$2" >/run/server 2>&1 &
	server=$!
	wait_for ip netns exec peer grep -q ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp{,6}
}

# The programs that the examples name, with a server to talk to and a short transfer.
ib_write_bw()
{
	local short='ib_write_bw -F -n 5 -s 4096'

	# shellcheck disable=SC2086 # several words
	serve 18515 "eval \"\$(rdma-caps env perftest 10.2.0.1)\" && $short \$PERFTEST_ARGS" &&
		timeout 200 $short "$@" && wait $server
}

ucx_perftest()
{
	export UCX_TLS=rc_verbs,ud_verbs UCX_MAX_RNDV_RAILS=3
	serve 13337 'eval "$(rdma-caps env ucx)" && ucx_perftest' &&
		timeout 200 ucx_perftest "$@" -n 4 -w 1 -s 1048576 && wait $server
}

# run_examples FILE: each line that starts with a prompt is run, and must not fail to ask.  It
# must print the lines that follow it, in which "..." stands for anything.
run_examples()
{
	local indented line status output='' wrong='' shown=''

	while IFS= read -r indented; do
		line=${indented#    }
		if [[ $line = '$ '* ]]; then
			status=0 shown=yes examples=$((examples + 1))
			eval "${line:2}" &>/run/output </dev/null || status=$?
			output=$'\n'$(</run/output)$'\n'
			[[ $status = 0 || ($status = 1 && $line = '$ rdma-caps '*) ]] ||
				wrong+="$line: $status$output"
		elif [[ $line = '```' || ($1 = *.rst && $indented = "$line" && $line) ]]; then
			shown=
		elif [[ $shown && $line && $output != *$'\n'${line//.../*}$'\n'* ]]; then
			wrong+="no '$line' in$output"
		fi
	done <"$1"
	check_eq "the examples of ${1##*/}" '' "$wrong"
}

sent()
{
	echo "$(sim_counter mlx5_0 roce-v2 tx) $(sim_counter mlx5_1 roce-v2 tx) $(sim_counter mlx5_2 roce-v2 tx)"
}

modprobe ib_core netns_mode=0 recv_queue_size=64 send_queue_size=64
modprobe veth
modprobe_stock rdma_cm
modprobe -a rdma_ucm ib_umad
modprobe rdma_sim user_verbs=1
put /proc/sys/net/ipv6/conf/default/addr_gen_mode 1
ip netns add peer
ip link set lo up
ip -n peer -batch - <<<$'link set lo up\naddress add 192.0.2.2 dev lo'
for n in 0 1 2; do
	add_rail $n
done
check_eq "the rails' indexes differ" '3 5 7' "$(rdma-caps -j gid | jq -r 'map(.gid_index) | join(" ")')"
says "UCX is told that the rails do not reach one another" 0 "export UCX_IB_ROCE_LOCAL_SUBNET='?y" \
	rdma-caps env ucx 192.0.2.2
says "but not where it has one rail" 0 'unset UCX_IB_ROCE_LOCAL_SUBNET' rdma-caps env ucx 10.0.0.2

ip link add eth3 up type veth peer name far3
sim_add mlx5_3 roce,gids=16,netdev=eth3
sim_add old roce-v1,gids=16,netdev=far3,cable=mlx5_3
ip netns add old
ip link set far3 netns old
rdma dev set old netns old
ip address add 198.51.100.1/24 dev eth3
ip -n old -batch - <<<$'address add 198.51.100.2/24 dev far3\nlink set far3 up'
wait_for ping -c 1 -W 1 198.51.100.2

man -l "$TOP/tools/rdma-caps/rdma-caps.8" | sed -n '/^EXAMPLES/,/^[A-Z]/s/^ \{14\}/$ /p' >/run/rdma-caps.8
rdma-caps --help | sed -nE '/^Examples/,/^$/s/^  (([^ ]| [^ ])*).*/$ \1/p' >/run/--help
examples=0
for file in $(grep -lE '^(    )?\$ rdma-caps' "$TOP"/README.md "$TOP"/Documentation/*.rst) /run/{rdma-caps.8,--help}; do
	run_examples "$file"
	rdma-caps set all default auto >/dev/null
done
check "there were $examples of them" test $examples -ge 30
read -ra packets <<<"$(sent)"
check "UCX has used every rail: ${packets[*]} packets" \
	test "${packets[0]}" -gt 100 -a "${packets[1]}" -gt 100 -a "${packets[2]}" -gt 100
