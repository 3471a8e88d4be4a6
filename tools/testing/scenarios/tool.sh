#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# Each command of rdma-caps as an administrator types it, on simulated ports.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/tool.sh
. "$TOP/kunit/guest/tool.sh"

# json_list FILE: a line of names in sysfs, as JSON.
json_list()
{
	local names

	names=$(<"$1")
	echo "[\"${names// /\",\"}\"]"
}

default_of()
{
	cat "$(caps_file "$1" 1 default_protocol)"
}

# completions WORD...: of the last word.
completions()
{
	local COMP_WORDS=(rdma-caps "$@") COMP_CWORD=$# COMPREPLY

	_rdma_caps rdma-caps "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

says "with no RDMA in the kernel" 0 'there is no RDMA device' rdma-caps show
check "which loads nothing" test ! -e /sys/module/ib_core
says "help" 0 'Examples:' rdma-caps --help
modprobe rdma_caps
answers "no device: JSON" 0 '[]' rdma-caps -j show
says "no device: no port will do" 1 'there is no RDMA device' rdma-caps check nfs

sim_roce_pair roce roce-v1 peer
sim_add ib0 ib
sim_add ib1 ib
sim_add mixed roce-v2 opa-v2

# show
record='"device":"sim0","port":1,"state":"active","netdev":"veth0","mtu":1024'
record+=',"protocols":["roce-v1","roce-v2"],"default_protocol":"roce-v2"'
record+=",\"mgmt_proto\":$(json_list "$(caps_file sim0 1 mgmt_proto)")"
record+=",\"capabilities\":$(json_list "$(caps_file sim0 1 capabilities)")"
record+=',"user_capabilities":[],"unknown":[]'
modprobe ib_uverbs
answers "show agrees with sysfs" 0 "[{$record}]" rdma-caps -j show sim0/1
answers "a netdev for its port" 0 "[{$record}]" rdma-caps -j show veth0
answers "iproute2's options, anywhere" 0 "$(rdma-caps -j -p show sim0)" rdma-caps show sim0 -json -pretty
answers "show aligns its columns" 0 \
'PORT     STATE   NETDEV  MTU   PROTOCOLS        DEFAULT  RDMA-CM
sim0/1   active  veth0   1024  roce-v1,roce-v2  roce-v2  -
sim1/1   active  -       -     roce-v1          roce-v1  -
ib0/1    down    -       4096  ib               ib       -
ib1/1    down    -       4096  ib               ib       -
mixed/1  down    -       -     roce-v2          roce-v2  -
mixed/2  down    -       4096  opa              opa      -' rdma-caps
says "the details" 0 'ib0/1.*MANAGEMENT +sm sa gs cm.*KERNEL VERBS +kernel-verbs rc uc .*USER VERBS +-' \
	rdma-caps -d show ib0
check_eq "fit 100 columns" '' "$(rdma-caps show -d | grep -E '.{101}' || true)"
check_eq "a device alone is all its ports" 3 "$(rdma-caps show mixed | wc -l)"
says "an unknown device" 2 'mlx5_0/1: no such device; rdma-caps show lists' rdma-caps show mlx5_0/1
says "an unknown port" 2 'no such port' rdma-caps show sim0/2
for typed in sim0/x sim0/-1 sim0/1/1 sim0/4294967297; do
	says "$typed is no port" 2 'expected DEV/PORT' rdma-caps show $typed
done
says "a name past the limit" 2 'at most 63 bytes' rdma-caps show "$(printf '%064d' 0)"
says "an unknown command" 2 'no such command' rdma-caps list
says "an unknown option" 2 '-x: no such option' rdma-caps -x show
# shellcheck disable=SC2016 # for eval
says "and it makes an eval fail" 1 'no such option' eval 'eval "$(rdma-caps --gid env ucx)"'
says "too few arguments" 2 'usage: rdma-caps set DEV/PORT\|all default P' rdma-caps set sim0/1 roce-v1
says "a full disk" 2 'cannot write' sh -c 'rdma-caps show >/dev/full'
says "a closed output" 2 'cannot write' sh -c 'rdma-caps show >&-'
answers "an abbreviation, and DEV:PORT" 0 "[{$record}]" rdma-caps -j s sim0:1
answers "the version" 0 "$(sed -n '1s/(\(.*\)).*/\1/p' "$TOP/debian/changelog")" rdma-caps -V

# check
says "IPoIB on RoCE" 1 'no +missing sa, ib-address, ib-multicast .*roce-v2.*use an InfiniBand port' \
	rdma-caps check ipoib sim0/1
says "IPoIB on a future OPA" 1 'missing ib-address .*speaks opa' rdma-caps check ipoib mixed/2
says "IPoIB not loaded" 1 'no +not loaded: run modprobe ib_ipoib' rdma-caps check ipoib ib0/1
verdict='"ulp":"ipoib","device":"ib0","port":1,"ok":true,"capable":true,"missing":[]'
says "obstacles in JSON" 1 '"ok":false,"capable":true.*"obstacles":\["not-loaded","link-down"\],"cause":"down"' \
	rdma-caps -j check ipoib ib0/1
says "the bare needs" 0 'yes +not loaded' rdma-caps check --capable ipoib ib0/1
says "umad needs no link" 1 '"obstacles":\["not-loaded"\]' rdma-caps -j check umad ib0/1
modprobe_stock ib_ipoib
says "IPoIB with no cable" 1 'no +the link is down: check the cable' rdma-caps check ipoib ib0/1
sim_cable ib0 ib1
wait_for sim_is INIT ib0
for command in 'check ipoib' gid endpoint; do
	read -ra words <<<"$command"
	says "$command with no manager" 1 'no subnet manager: start one.*"cause":"no-subnet-manager"' \
		rdma-caps -j "${words[@]}" ib0/1
done
sim_opensm ib0 ib1
sim_opensm_stop "$sim_opensm_pid"
answers "nothing in IPoIB's way" 0 "[{$verdict}]" rdma-caps -j check ipoib ib0/1
by_table=$(rdma-caps check ipoib)
rmmod ib_ipoib
modprobe ib_ipoib
check "the converted IPoIB is loaded" is_converted ib_ipoib
answers "the table has the needs that IPoIB declares" 0 "$by_table" rdma-caps check ipoib

for typed in nvme-rdma:nvme-rdma nvme_rdma:nvme-rdma NVMe-oF:nvme-rdma NFS:nfs NFS/RDMA:nfs \
	rpcrdma:nfs ib_ipoib:ipoib $'IPoIB\r\n:ipoib' svcrdma:nfsd 9pnet_rdma:9p; do
	check_eq "${typed@Q}" "${typed#*:}" "$(json_value ulp rdma-caps -j check "${typed%:*}")"
done
check_eq "a port alone is asked about every ULP" 20 "$(rdma-caps check ib0/1 | wc -l)"
says "SMC needs RoCE" 1 '"missing":\["roce-v1-address","roce-v2-address"\],"reason":"missing one of' \
	rdma-caps -j check smc ib0
modprobe fake_hns
for ulp in srp nfs rtrs; do
	says "$ulp invalidates locally, which hns cannot" 1 'no +missing local-inv' rdma-caps check $ulp fake0
done
says "NVMe-oF leaves that to its target" 0 'yes' rdma-caps check --capable nvme-rdma fake0
says "so do iSER and SMB Direct, which only this fake's limits stop" 1 'iser .* no +wr: .*cifs .* no +send-sge: ' \
	rdma-caps check iser,cifs fake0
says "SRP runs where it can" 0 'yes' rdma-caps check --capable srp ib0
rmmod fake_hns
if [[ $KERNEL = stock-* ]]; then
	says "SMB Direct is not in Debian's cifs" 1 'no RDMA in cifs.*"obstacles":\["not-built"\]' \
		rdma-caps -j check cifs sim0
	says "nor is RTRS built" 1 'has no rtrs_client.*"not-built"' rdma-caps -j check rtrs sim0
else
	says "this kernel's cifs has SMB Direct" 0 yes rdma-caps check cifs sim0
	says "and its RTRS is only not loaded" 1 'modprobe rtrs_client.*"not-loaded"' rdma-caps -j check rtrs sim0
fi
says "mounting loads NFS's transport" 0 'yes' rdma-caps check nfs sim0
says "but IPoIB has no address for it" 1 '"obstacles":\["no-address"\]' rdma-caps -j check nfs ib0
says "in another namespace it runs" 0 'sim1/1 +yes' ip netns exec peer rdma-caps check nfs
says "and NVMe-oF does not" 1 '"initial-namespace-only"' ip netns exec peer rdma-caps -j check nvme sim1
says "capabilities, as typed" 0 'ib0/1 +yes.*mixed/1 +no +missing sa' rdma-caps check 'RC, SA,RDMA read'
says "a protocol" 0 'sim0/1 +yes.*sim1/1 +no +missing roce-v2 \(this port speaks roce-v1' rdma-caps check RoCE v2
says "a protocol and a capability" 1 '"missing":\["ib","sa"\],"reason":"missing ib; missing sa"' \
	rdma-caps -j check ib,sa sim0:1
says "each ULP must have a port" 1 'nfs .* yes .*smc .* no ' rdma-caps check --capable nfs,smc ib0/1
says "an unknown name" 2 'no such ULP or capability.*nvme-rdma.*ib-address' rdma-caps check rc,lustre
says "a list past the limit" 2 'at most 64' rdma-caps check "$(printf 'rc,%.0s' {1..65})"

# route and gid
index_of()
{
	local entry

	for entry in /sys/class/infiniband/sim0/ports/1/gids/*; do
		[[ $(<"$entry") = *$1 && $(<"${entry/gids/gid_attrs/types}") = *$2 ]] || continue
		echo "${entry##*/}"
	done
}
v2="\"device\":\"sim0\",\"port\":1,\"protocol\":\"roce-v2\",\"gid_index\":$(index_of c000:0201 v2)"
v1="\"device\":\"sim0\",\"port\":1,\"protocol\":\"roce-v1\",\"gid_index\":$(index_of c000:0201 v1)"
row='"gid":"::ffff:192.0.2.1","netdev":"veth0","pkey":"0xffff","pkey_index":0,"mtu":1024,"source":"192.0.2.1"'
source=$row',"next_hop":"192.0.2.2","assumed":["peer"]'
answers "route" 0 "{$v2,$source}" rdma-caps -j route 192.0.2.2
answers "route with every keyword" 0 "{$v1,$source}" \
	rdma-caps -j route ' 192.0.2.2' protocol 'RoCE v1' dev veth0 from 192.0.2.1
answers "route by a port" 0 "{$v2,$source}" rdma-caps -j route 192.0.2.2 dev sim0/1
for typed in sim0/1 veth0 'sim0 192.0.2.0/24' '-4 dev veth0 proto v2' 'sim0 subnet 192.0.2.1 RoCE v2'; do
	read -ra words <<<"$typed"
	answers "gid $typed" 0 "[{$v2,$row,\"assumed\":[\"peer\"]}]" rdma-caps -j gid "${words[@]}"
done
says "gid by family and protocol" 0 'roce-v1 +[0-9]+ +2001:db8::1 ' rdma-caps -6 gid sim0 roce-v1
says "gid in a subnet that it lacks" 1 '"cause":"no-address"' rdma-caps -j gid sim0 192.0.3.0/24
says "a bad subnet" 2 'expected a subnet' rdma-caps gid 192.0.2.0/33
says "an IPv4 length after a GID" 2 'expected a subnet' rdma-caps gid ::ffff:198.51.100.0/24
says "a GID's own length" 0 '::ffff:192.0.2.1 ' rdma-caps gid sim0 ::ffff:192.0.2.0/120
says "env fails the eval on bad usage too" 2 'usage: .*false$' rdma-caps env
check_eq "gid all says why" \
	'["IPv6",1] ["link-local",2] ["not the default protocol",2] [null,1]' "$(rdma-caps -j gid all sim0 |
	jq -c 'group_by(.reason) | sort_by(.[0].chosen)[] | [.[0].reason, length]' | paste -sd ' ')"
says "and keeps another namespace's addresses to itself" 1 '^[^:]*$' rdma-caps gid all sim1
says "IPv6 in brackets" 0 'sim0/1 +roce-v2 +[0-9]+ +2001:db8::1 +veth0 .* default' \
	rdma-caps route '[2001:DB8::2]'
says "a scope" 0 'fe80:.* veth0' rdma-caps route fe80::2%veth0
says "no scope" 2 'needs a netdev' rdma-caps route fe80::2
says "two netdevs" 2 'named already' rdma-caps route fe80::2%veth0 dev lo
says "no route" 1 '\{"error":"no IP route[^"]*","cause":"unreachable"\}$' rdma-caps -j route 198.51.100.1
says "an unknown host" 2 "node7: expected an IP address or a known host's name" rdma-caps route node7
printf '%s node7\n' 192.0.2.2 2001:db8::2 >/run/hosts
mount --bind /run/hosts /etc/hosts
ip link property add dev veth0 altname a-name-longer-than-15
for typed in 192.0.2.2:4420 '[::ffff:192.0.2.2]' '-4 node7' '-4 NODE7:4420' 'node7 from 192.0.2.1' \
	'get 192.0.2.2' 'get to 192.0.2.2 src 192.0.2.1 oif veth0 proto RoCE v2' '192.0.2.2 p v2' \
	'192.0.2.2 dev a-name-longer-than-15'; do
	read -ra words <<<"$typed"
	answers "route $typed" 0 "{$v2,$source}" rdma-caps -j r "${words[@]}"
done
for typed in '[2001:db8::2]:4420' '-6 node7' 'node7 from 2001:db8::1' 2001:db8::2:4420; do
	read -ra words <<<"$typed"
	says "route $typed" 0 ' 2001:db8::1 ' rdma-caps route "${words[@]}"
done
for typed in 192.0.2 192.0.2.256 0xc0000202 192.0.2.2:65536 192.0.2.2: :4420 '[' ''; do
	says "'$typed' is no address" 2 'expected an IP address, such' rdma-caps route "$typed"
done
says "an address against -6" 2 'families differ' rdma-caps -6 route 192.0.2.2
says "-4 where it would do nothing" 2 'show does not take -4' rdma-caps -4 show
says "a netdev that has a module's name" 2 'no such netdev' rdma-caps route 192.0.2.2 dev macvlan
check "does not load that module" test ! -e /sys/module/macvlan
says "a refusal that cannot be written" 2 'cannot write' sh -c 'rdma-caps -j route 198.51.100.1 >/dev/full'
says "an unknown netdev" 2 'eth9: no such netdev' rdma-caps route 192.0.2.2 dev eth9
says "an unknown protocol" 2 'the protocols are ib, opa, roce-v1' rdma-caps route 192.0.2.2 protocol roce
says "a keyword twice" 2 usage rdma-caps route 192.0.2.2 dev veth0 dev veth0
says "a port without a GID" 1 '\[\{"device":"mixed","port":1,"error":"' rdma-caps -j gid mixed/1
says "an InfiniBand GID" 0 '"protocol":"ib","gid_index":0,"gid":"fe80::[^"]*","netdev":null' \
	rdma-caps -j gid ib0

# endpoint and match
token=$(ip netns exec peer rdma-caps endpoint sim1/1)
says "v2 to a v1-only peer" 1 'no +mismatch.*roce-v1 would work' rdma-caps match sim0/1 "$token"
says "v1 to a peer with both" 0 'yes .*compatible on roce-v1; assumes' \
	ip netns exec peer rdma-caps match sim1/1 "$(json_value token rdma-caps -j endpoint sim0)"
token=$(rdma-caps endpoint ib1/1)
for typed in "$token" "${token^^}" " $token"$'\r\n' "${token:0:72}"$'\r\n  '"${token:72}" \
	$'\xef\xbb\xbf'"$token" "\"$token\""; do
	says "a token as pasted: ${typed@Q}" 0 '"device":"ib0","port":1,"ok":true,"reason":"compatible on ib"' \
		rdma-caps -j match ib0/1 "$typed"
done
says "a token of version 1" 0 'compatible on ib' rdma-caps match ib0/1 "01${token:2:102}"
says "a token cut short" 2 'bad token: .*too short' rdma-caps match ib0/1 "${token%??}"
says "half a byte of it" 2 'odd number' rdma-caps match ib0/1 "${token%?}"
says "no token" 2 'byte 3 of the token' rdma-caps match ib0/1 abort
says "a token past the limit" 2 'at most 1024' rdma-caps match ib0/1 "$(printf '%02000d' 0)"
says "a device with two ports" 2 'several ports' rdma-caps endpoint mixed

# Users and namespaces
answers "a user may ask" 0 "{$v2,$source}" as_nobody rdma-caps -j route 192.0.2.2
answers "about any protocol" 0 "{$v1,$source}" as_nobody rdma-caps -j route 192.0.2.2 protocol roce-v1
says "but not set" 1 CAP_NET_ADMIN as_nobody rdma-caps set sim0/1 default roce-v1
says "nor root in a user namespace" 1 CAP_NET_ADMIN unshare -Ur rdma-caps set sim0/1 default roce-v1
says "nor root in another network namespace" 1 'another network namespace' \
	ip netns exec peer rdma-caps set sim0/1 default roce-v1
says "a protocol that the port lacks" 1 'not supported.*sim0/1 has roce-v1, roce-v2' \
	rdma-caps set sim0/1 default iwarp
says "a protocol that does not exist" 2 'no such protocol' rdma-caps set sim0/1 default roce
check_eq "none of those changed the default" roce-v2 "$(default_of sim0)"
for command in gid endpoint; do
	says "another namespace: $command" 1 ' no GID in this namespace$' unshare -n rdma-caps $command sim0/1
done
outcome unshare -n rdma-caps route 192.0.2.2 from 203.0.113.9
answers "it cannot tell the host's address from any other" 1 "${outcome#1 }" \
	unshare -n rdma-caps route 192.0.2.2 from 192.0.2.1
check_eq "a namespace with addresses sees only its own" ::ffff:192.0.2.2 \
	"$(ip netns exec peer rdma-caps gid | grep -oE '::ffff:[0-9.]+|2001:[0-9a-f:]+')"

# set, and the two kinds of RDMA CM
says "set says what changed" 0 'sim0/1 +roce-v1 +roce-v2 +yes' rdma-caps set sim0/1 default $'RoCE v1\r\n'
answers "route follows the default" 0 "{$v1,$source}" rdma-caps -j route 192.0.2.2
modprobe_stock rdma_cm
says "a stock CM that cannot be seen" 0 'roce-v1 +stock:unknown.*takes rdma_ucm' rdma-caps show sim0
says "is assumed" 0 '"protocol":"roce-v1".*"assumed":\["peer","cm-default"\]' rdma-caps -j route 192.0.2.2
modprobe rdma_ucm
chmod 666 /dev/infiniband/rdma_cm
says "a stock CM that differs" 0 'roce-v1 +stock:roce-v2.*which answers follow' as_nobody rdma-caps show sim0
says "the same in JSON" 0 '"roce-v1","rdma_cm":"stock","rdma_cm_default":"roce-v2"' rdma-caps -j show sim0
answers "route follows the CM" 0 "{$v2,$source}" as_nobody rdma-caps -j route 192.0.2.2
mount -o remount,ro /sys/kernel/config
says "root's question needs no directory in configfs" 0 'stock:roce-v2' rdma-caps show sim0
mount -o remount,rw /sys/kernel/config
answers "sync" 0 '' rdma-caps sync
answers "brings the CM into step" 0 "{$v1,$source}" as_nobody rdma-caps -j route 192.0.2.2
says "set all" 0 'sim0/1 +roce-v2 +roce-v1 +yes.mixed/1 +roce-v2 +roce-v2 +no$' rdma-caps set all default v2
check_eq "replaces what was stored for each" all "$(ls /etc/rdma-caps/default)"
says "set, with a stock CM" 0 '"previous":"roce-v2","changed":true' rdma-caps -j set veth0 default roce-v1
check_eq "sets both" 'roce-v1 IB/RoCE v1' "$(default_of sim0) $(stock_cm_mode sim0)"
says "and show agrees" 0 'roce-v1 +stock$' rdma-caps show sim0
rdma-caps set --runtime sim0 default roce-v2 >/dev/null
rdma-caps restore
check_eq "restore gives both what was stored" 'roce-v1 IB/RoCE v1' "$(default_of sim0) $(stock_cm_mode sim0)"
says "nowhere to store it" 2 'cannot store.*--runtime' \
	unshare -m sh -c 'mount -o bind,ro /etc /etc && rdma-caps set sim0/1 default roce-v2'
says "without configfs" 2 'with configfs mounted' \
	unshare -m sh -c 'umount /sys/kernel/config && rdma-caps set sim0/1 default roce-v2'
mkdir /sys/kernel/config/rdma_cm/sim0
mount --bind /dev/full /sys/kernel/config/rdma_cm/sim0/ports/1/default_roce_mode
says "the CM refuses" 2 "cannot set the stock RDMA CM's default" rdma-caps set sim0/1 default roce-v2
umount /sys/kernel/config/rdma_cm/sim0/ports/1/default_roce_mode
check "an administrator's directory stays" rmdir /sys/kernel/config/rdma_cm/sim0
check_eq "a failed set changes neither" 'roce-v1 IB/RoCE v1' "$(default_of sim0) $(stock_cm_mode sim0)"
check "nothing is left that pins the CM" rmmod rdma_ucm rdma_cm
modprobe rdma_cm
says "back to the default for all, with the converted CM" 0 'roce-v2 +roce-v1 +yes' rdma-caps set sim0 default auto
says "which show names" 0 'roce-v2 +converted' rdma-caps show sim0
says "also where no module holds the core, as when both are built in" 0 'roce-v2 +converted' \
	unshare -m sh -c 'mount -t tmpfs none /sys/module/rdma_caps/holders && rdma-caps show sim0'
rdma-caps se sim0:1 def RoCE v1 >/dev/null
check_eq "set, as typed" roce-v1 "$(default_of sim0)"

# shellcheck source=tools/rdma-caps/rdma-caps.bash
. "$TOP/tools/rdma-caps/rdma-caps.bash"
set +e
trap - ERR
check_eq "completion of commands" 'show set sync' "$(completions -j s)"
check_eq "of ports" 'mixed/1 mixed/2' "$(completions show m)"
check_eq "of ULPs" 'nvme-rdma nvmet-rdma' "$(completions check nv)"
check_eq "of capabilities" 'rc,rdma-read rc,rdma-write' "$(completions check rc,rdma-)"
check_eq "of protocols" 'roce-v1 roce-v2' "$(completions set sim0/1 default ro)"
check_eq "of gid's keyword" protocol "$(completions gid p)"
set -e

# Names stay text
name=$'a"\\\e[2J\n\xc3\xa9\xff$(x)'
rdma dev set ib1 name "$name"
says "a hostile name in JSON" 0 '' rdma-caps -j show "$name/1"
check_eq "reads back, but for the byte that is not UTF-8" $'a"\\\e[2J\n\xc3\xa9\\xff$(x)' \
	"$(jq -j '.[0].device' <<<"${outcome#0 }")"
# shellcheck disable=SC2016 # a name
check_eq "in a table" 'PORT                       STATE
a"\\x1b[2J\x0aé\xff$(x)/1  active' "$(rdma-caps show "$name" | sed -E 's/(STATE|active) .*/\1/')"
says "in an error" 2 '\\x1b\[2J\\x0a.*no such port' rdma-caps show "$name/2"
check_eq "in completion" "$(printf %q "$name/1")" "$(completions show a)"
rdma dev set sim0 name "'$name"
eval "$(rdma-caps env perftest 192.0.2.2 2>/dev/null)"
check_eq "in the shell" "'$name unset" "$RDMA_DEVICE ${PERFTEST_ARGS-unset}"
rdma dev set "$name" name c:2
says "a name that looks like DEV:PORT" 0 c:2/1 rdma-caps show c:2
rdma dev set c:2 name a/b
says "a slash in a name reads as in sysfs" 0 'a!b/1' rdma-caps show 'a!b/1'
