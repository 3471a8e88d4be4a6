# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The in-tree ULPs, stock or converted, as sources of traffic; source it after lib.sh
# and sim.sh.  For each NAME in drivers/infiniband/ulp:
#
#   ulp_load stock|converted NAME
#   NAME_serve                      start the server on $SERVER
#   NAME_connect                    connect from $CLIENT; $near is then the client's
#                                   file or disk, and $far the server's
#   NAME_close                      undo as much of those as was done
#   ulp_unload NAME
#
# Queues are as short as each ULP allows, so that what it needs of a port is the least.

CLIENT=192.0.2.1
SERVER=192.0.2.2
CLIENT6=2001:db8::1
SERVER6=2001:db8::2
CONVERTED=$TOP/build/$KERNEL/ulps/modules
TARGET=/sys/kernel/config/target
SRP_GUID=0002c90300a0b0c0
ULP_TIMEOUT=60
ULP_BLOCKS=8
ULP_IO_SIZE=64k
IQN=iqn.2027-01.org.example

# In the order of loading.
declare -gA ULP_MODULES=(
	[nvme]='nvme-rdma nvmet-rdma' [nfs]=rpcrdma [iser]='ib_iser ib_isert' [srp]='ib_srp ib_srpt'
	[rds]='rds rds_rdma' [smc]=smc [rtrs]='rtrs-core rtrs-client rtrs-server' [smb]='cifs ksmbd'
	[9p]=9pnet_rdma
)
# From Linux 7.3 the RDMA code of both is in one module.
[ ! -e "$CONVERTED/smbdirect.ko" ] || ULP_MODULES[smb]=smbdirect
declare -gA ULP_OPTIONS=([ib_srpt]=srpt_service_guid=0x$SRP_GUID [rtrs-server]=sess_queue_depth=4)

ulp_load()
{
	local module depends

	for module in ${ULP_MODULES[$2]}; do
		# shellcheck disable=SC2086 # lists
		if [ "$1" = stock ]; then
			modprobe "$module" ${ULP_OPTIONS[$module]-}
		else
			depends=$(modinfo -F depends "$CONVERTED/$module.ko") &&
			{ [ -z "$depends" ] || modprobe -a ${depends//,/ }; } &&
			insmod "$CONVERTED/$module.ko" ${ULP_OPTIONS[$module]-}
		fi || return
	done
}

# ulp_unloads_in_use NAME: from Linux 7.3 RDS, stock or converted, warns if it is unloaded
# with a connection, and keeps each until its device goes.
ulp_unloads_in_use()
{
	[[ $1 != rds || $KERNEL != *-7.3 ]]
}

ulp_unload()
{
	local module modules=()

	for module in ${ULP_MODULES[$1]}; do
		modules=("$module" "${modules[@]}")
	done
	for module in "${modules[@]}"; do
		wait_for rmmod "$module" || return
	done
}

# ulp_join NETDEV NETDEV [-6]: make all traffic between $CLIENT, on the first, and $SERVER,
# on the second, cross the cable.  Most ULPs run only in the initial namespace.
ulp_join()
{
	local client=$CLIENT server=$SERVER

	[ $# = 2 ] || client=$CLIENT6 server=$SERVER6
	ip "${@:3}" -batch - <<-END || return
		route replace $server dev $1 src $client table 100
		route replace $client dev $2 src $server table 100
		rule add pref 2 table local
		rule add pref 1 iif lo table 100
		rule delete pref 0
	END
	# ib_core misses a neighbour's answer that comes at once, as over a veth.
	wait_for ping -c 1 -W 1 $server
}

# ulp_soft_pair rxe|siw: rxe0 and rxe1, say, at the ends of a veth pair.
ulp_soft_pair()
{
	client_port=${1}0/1 server_port=${1}1/1
	ip link add veth0 type veth peer name veth1 && sim_address veth0 1 && sim_address veth1 2 &&
	add_soft_device "$1" "${1}0" veth0 && add_soft_device "$1" "${1}1" veth1 && ulp_join veth0 veth1 ||
		return
	if [ "$1" = rxe ]; then
		wait_for sim_has_gid rxe0 $CLIENT && wait_for sim_has_gid rxe1 $SERVER
	else
		# srpt listens on IPv6, and there the RDMA CM drops siw's requests from IPv4.
		srp_path="src=[$CLIENT6],dest=[$SERVER6]:5555"
		ulp_join veth0 veth1 -6
	fi
}
client_port=sim0/1 server_port=sim1/1 srp_path=src=$CLIENT,dest=$SERVER:5555

# ulp_transfer NAME [BLOCKS]: of 64 KiB.  They reach the server's storage, and read back.
ulp_transfer()
{
	local blocks=${2:-$ULP_BLOCKS}

	case $1 in
	rds | smc)
		timeout $ULP_TIMEOUT "$1-transfer" $CLIENT $SERVER $((blocks * 4))
		;;
	*)
		head -c $((blocks * 65536)) /dev/urandom >/run/written &&
		timeout $ULP_TIMEOUT dd if=/run/written of="$near" bs=$ULP_IO_SIZE oflag=direct conv=notrunc status=none &&
		cmp -n $((blocks * 65536)) /run/written <(dd if="$far" bs=64k "${far_flags[@]}" status=none) &&
		timeout $ULP_TIMEOUT dd if="$near" bs=$ULP_IO_SIZE count=$((blocks * 64))KiB iflag=direct status=none |
			cmp - /run/written &&
		# Unlike a read or a write, NFS registers a listing in several regions.
		{ [ "$1" != nfs ] || [ "$(timeout $ULP_TIMEOUT ls "${near%/*}")" = file ]; }
		;;
	esac
}

# ulp_round_trip NAME: of the modules that are loaded.
ulp_round_trip()
{
	local status=0

	"$1_serve" && "$1_connect" && ulp_transfer "$1" || status=1
	"$1_close" || status=2
	return $status
}

serve_disk()
{
	far=/dev/ram0 far_flags=(iflag=direct)
	modprobe brd rd_nr=1 rd_size=8192
}

serve_directory()
{
	far=/run/export/file far_flags=() near=/run/mount/file
	mkdir -p /run/{export,mount} && { mountpoint -q /run/export || mount -t tmpfs export /run/export; } &&
	install -m 666 /dev/null $far
}

unmount()
{
	! grep -q ' /run/mount ' /proc/mounts || umount -i -f /run/mount
}

# stop PID: a daemon that this shell has started.
stop()
{
	[ -z "$1" ] || { kill -KILL "$1" && wait "$1"; } 2>/dev/null || true
}

# remove_if_there PATH...: links and directories in configfs.
remove_if_there()
{
	local path

	for path; do
		if [ -L "$path" ]; then
			rm "$path"
		elif [ -d "$path" ]; then
			rmdir "$path"
		fi || return
	done
}

find_disk()
{
	local disks=("/sys/block/$1"*)

	near=/dev/${disks[0]##*/}
	[ -e "${disks[0]}" ] && dd if="$near" of=/dev/null bs=4k count=1 iflag=direct
}

nvme_serve()
{
	local subsystem=/sys/kernel/config/nvmet/subsystems/disk port=/sys/kernel/config/nvmet/ports/1

	serve_disk && mkdir $subsystem $subsystem/namespaces/1 $port &&
	put $subsystem/attr_allow_any_host 1 && put $subsystem/namespaces/1/device_path $far &&
	put $subsystem/namespaces/1/enable 1 &&
	put $port/addr_trtype rdma && put $port/addr_adrfam ipv4 && put $port/addr_traddr $SERVER &&
	put $port/addr_trsvcid 4420 && put $port/param_inline_data_size 0 &&
	ln -s $subsystem $port/subsystems/disk
}

nvme_connect()
{
	local options=nr_io_queues=1,queue_size=16,keep_alive_tmo=120,ctrl_loss_tmo=0

	put /dev/nvme-fabrics "transport=rdma,nqn=disk,traddr=$SERVER,trsvcid=4420,$options" &&
	PATIENCE=15 wait_for find_disk nvme0n
}

nvme_close()
{
	local controller

	for controller in /sys/class/nvme/nvme*; do
		[ ! -e "$controller" ] || put "$controller/delete_controller" 1
		wait_for test ! -e "$controller"
	done
	remove_if_there /sys/kernel/config/nvmet/{ports/1{/subsystems/disk,},subsystems/disk{/namespaces/1,}}
}

nfs_serve()
{
	serve_directory && modprobe -a nfsd nfsv4 && mkdir -p /var/lib/nfs/v4recovery && touch /var/lib/nfs/etab &&
	mount -t nfsd nfsd /proc/fs/nfsd && put /proc/fs/nfsd/nfsv4gracetime 10 &&
	exportfs -i -o rw,fsid=0,insecure,no_root_squash,no_subtree_check 192.0.2.0/24:/run/export || return
	rpc.mountd -F -N 3 &>/run/mountd.log &
	mountd=$!
	put /proc/fs/nfsd/versions $'-3\n' && put /proc/fs/nfsd/portlist $'rdma 20049\n' &&
	put /proc/fs/nfsd/threads $'1\n' || return
	# A kernel that tracks no clients refuses this, and waits out its grace period.
	put /proc/fs/nfsd/v4_end_grace $'Y\n' || true
}

nfs_connect()
{
	timeout $ULP_TIMEOUT mount -i -t nfs4 -o "vers=4.1,proto=rdma,port=20049,addr=$SERVER,clientaddr=$CLIENT,soft,timeo=100" \
		$SERVER:/ /run/mount
}

nfs_close()
{
	unmount
	stop "${mountd-}"
	mountd=
	! mountpoint -q /proc/fs/nfsd || { put /proc/fs/nfsd/threads $'0\n' && umount /proc/fs/nfsd; }
}

# serve_lun GROUP: the RAM disk, in that portal group of the SCSI target.
serve_lun()
{
	local disk=$TARGET/core/iblock_0/disk

	serve_disk && modprobe -a target_core_iblock sd_mod && mkdir -p $disk "$1/lun/lun_0" &&
	put $disk/control udev_path=$far && put $disk/enable 1 && ln -s $disk "$1/lun/lun_0/disk"
}

close_lun()
{
	remove_if_there "$1"/lun/lun_0{/disk,} "$1" "${1%/*}" "${1%/*/*}" $TARGET/core/iblock_0{/disk,}
}

# A portal always listens on TCP too, at the port that iWARP needs: so do that elsewhere.
iser_serve()
{
	local group=$TARGET/iscsi/$IQN:disk/tpgt_1

	serve_lun $group && put $group/attrib/authentication 0 && put $group/attrib/generate_node_acls 1 &&
	put $group/attrib/demo_mode_write_protect 0 &&
	unshare -n mkdir $group/np/$SERVER:3260 && put $group/np/$SERVER:3260/iser 1 && put $group/enable 1
}

iser_node()
{
	timeout 100 iscsiadm -m node -T $IQN:disk -p $SERVER:3260,1 -I iser "$@" >/dev/null
}

iser_connect()
{
	mkdir -p /etc/iscsi /run/lock/iscsi && echo "InitiatorName=$IQN:client" >/etc/iscsi/initiatorname.iscsi &&
	printf 'node.%s\n' session.{'initial_login_retry_max = 1','cmds_max = 16','timeo.replacement_timeout = 5'} \
		"conn[0].timeo.login_timeout = $((ULP_TIMEOUT / 4 + 1))" >/etc/iscsi/iscsid.conf || return
	iscsid -f &>/run/iscsid.log &
	iscsid=$!
	wait_for grep -q ISCSIADM /proc/net/unix && iser_node -o new && iser_node --login &&
	PATIENCE=15 wait_for find_disk sd
}

iser_close()
{
	local group=$TARGET/iscsi/$IQN:disk/tpgt_1

	# The target goes first: it warns if the client leaves before its last answer has completed.
	[ ! -d $group ] || put $group/enable 0
	[ -z "$(ls /sys/class/iscsi_session)" ] || iser_node --logout
	stop "${iscsid-}"
	iscsid=
	remove_if_there $group/np/$SERVER:3260 && close_lun $group
}

gid_of()
{
	sim_read "$1" gids/0 | tr -d :
}

srp_serve()
{
	local acl

	srp_group=$TARGET/srpt/0x$(gid_of $server_port)/tpgt_1
	acl=$(gid_of $client_port)
	acl=$srp_group/acls/0x0000000000000000${acl:16}
	serve_lun "$srp_group" && put $TARGET/srpt/discovery_auth/rdma_cm_port 5555 &&
	put "$srp_group/attrib/srp_sq_size" 64 && mkdir -p "$acl/lun_0" &&
	ln -s "$srp_group/lun/lun_0" "$acl/lun_0/disk" && put "$srp_group/enable" 1
}

# srp_connect [WHERE]: by the RDMA CM, unless WHERE names a GID.
srp_connect()
{
	put "/sys/class/infiniband_srp/srp-${client_port/\//-}/add_target" \
		"id_ext=$SRP_GUID,ioc_guid=$SRP_GUID,queue_size=2,ch_count=1,${1:-$srp_path}" &&
	PATIENCE=15 wait_for find_disk sd
}

srp_by_gid()
{
	echo "dgid=$(gid_of $server_port),pkey=ffff,service_id=$SRP_GUID"
}

srp_close()
{
	local port

	# On iWARP the target waits for ever if the client leaves first.
	[[ $server_port != siw* ]] || put "$srp_group/enable" 0
	for port in /sys/class/srp_remote_ports/*; do
		[ ! -e "$port" ] || put "$port/delete" 1
		wait_for test ! -e "$port"
	done
	[ ! -d $TARGET/srpt ] || put $TARGET/srpt/discovery_auth/rdma_cm_port 0
	remove_if_there "$srp_group"/acls/*/lun_0{/disk,} "$srp_group"/acls/* && close_lun "$srp_group"
}

rtrs_serve()
{
	serve_disk && modprobe rnbd_server
}

rtrs_connect()
{
	modprobe rnbd_client && put /sys/class/rnbd-client/ctl/map_device \
		"sessname=disk path=ip:$CLIENT,ip:$SERVER device_path=$far" &&
	PATIENCE=15 wait_for find_disk rnbd
}

rtrs_close()
{
	local module

	[ ! -e /sys/block/rnbd0 ] || put /sys/block/rnbd0/rnbd/unmap_device force
	for module in rnbd_client rnbd_server; do
		[ ! -d /sys/module/$module ] || wait_for rmmod $module || return
	done
}

# smb_serve [SETTING]...
smb_serve()
{
	serve_directory && modprobe -a ksmbd cifs && : >/run/ksmbd.users &&
	printf '%s\n' '[global]' "$@" 'map to guest = bad user' 'guest account = root' 'smb2 max read = 1048576' \
		'smb2 max write = 1048576' 'smbd max io size = 524288' '[disk]' 'path = /run/export' 'guest ok = yes' \
		'read only = no' >/run/ksmbd.conf || return
	setsid ksmbd.mountd --nodetach --config=/run/ksmbd.conf --users=/run/ksmbd.users &>/run/ksmbd.log &
	ksmbd=$!
	PATIENCE=30 wait_for is_listening '5?445'
}

smb_connect()
{
	timeout $ULP_TIMEOUT mount -i -t cifs -o "ip=$SERVER,rdma,vers=3.1.1,user=guest,pass=,cache=none,soft" \
		//$SERVER/disk /run/mount
}

smb_close()
{
	unmount
	[ -z "${ksmbd-}" ] || { kill -KILL -- "-$ksmbd" && wait "$ksmbd"; } 2>/dev/null || true
	ksmbd=
	rm -f /tmp/ksmbd.lock /run/ksmbd.lock
	# In Linux 7.3 a listener's thread that ends before ksmbd stops it is used after its end.
	chrt -f 1 sh -c 'echo hard >/sys/class/ksmbd-control/kill_server' &&
	{ [ "${ULP_MODULES[smb]}" != smbdirect ] || { wait_for rmmod cifs && wait_for rmmod ksmbd; }; }
}

9p_serve()
{
	serve_directory || return
	diod -f -n -N -c /dev/null -l 127.0.0.1:564 -e /run/export &>/run/diod.log &
	diod=$!
	wait_for grep -q ':0234 ' /proc/net/tcp && modprobe p9_relay address=$SERVER
}

9p_connect()
{
	timeout $ULP_TIMEOUT mount -i -t 9p -o trans=rdma,port=5640,msize=65536,aname=/run/export,uname=root,sq=2,rq=2 \
		$SERVER /run/mount
}

9p_close()
{
	unmount
	[ ! -d /sys/module/p9_relay ] || rmmod p9_relay
	stop "${diod-}"
	diod=
}

# Sockets need no set-up.
rds_serve() { :; }
rds_connect() { :; }
rds_close() { :; }
smc_serve() { :; }
smc_connect() { :; }
smc_close() { :; }
