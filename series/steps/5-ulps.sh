# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2016 # make-patches.sh sets $top and $ulp; other "$" are for Perl and make
# One patch for each other ULP.

# declare_needs NAME MACRO FILE FUNCTION: put the declaration above that function.
declare_needs()
{
	local header=("$ulp/$1"/*_needs.h)

	edit above "$3" "$4" <<<"@needs ${header[0]} $2 ${2,,}"
}

# steer VARIABLE FILE [SITES]: give the needs to each id, as soon as it exists.
steer()
{
	rules "$2" <<-END
		// Sites: ${3-1}
		@steer@
		expression id;
		statement fail;
		@@
		 id = rdma_create_id(...);
		 if (IS_ERR(id)) fail
		+rdma_set_needs(id, &$1);
	END
	perl -0pi -e 's/\n+(\trdma_set_needs\(.*)\n+/\n\n$1\n\n/g' "$2"
}

# convert_cm_user NAME MACRO FILE FUNCTION: the function makes the file's one id.
convert_cm_user()
{
	declare_needs "$@"
	steer "${2,,}" "$3"
	ask_records "$3"
}

convert_cm_user nvme NVME_RDMA_NEEDS drivers/nvme/host/rdma.c nvme_rdma_alloc_queue
commit <<'END'
nvme-rdma: Declare what the host needs of a port

The host binds the first port that has the address, and learns only while
it sets up a queue that the port lacks fast registration or has too short
a queue. Tell the RDMA CM, which then takes a port that will do, or says
what is missing.

Ask the record for the optional features too.
END

convert_cm_user nvme NVMET_RDMA_NEEDS drivers/nvme/target/rdma.c nvmet_rdma_enable_port
commit <<'END'
nvmet-rdma: Declare what the target needs of a port

A target can be enabled on a port that cannot serve it, and then fails
each connection. Tell the RDMA CM what is needed, so that enabling fails
with a reason, and a wildcard listener keeps off such ports.

Ask the record for the optional features too.
END

xprtrdma=net/sunrpc/xprtrdma
convert_cm_user nfs NFS_NEEDS $xprtrdma/verbs.c rpcrdma_create_id
ask_records $xprtrdma/frwr_ops.c
perl -0pi -e 's/cap_fast_reg.*\K \|\|\s+.*_list_len == 0// or die "$ARGV has no such test\n"' $xprtrdma/frwr_ops.c
commit <<'END'
xprtrdma: Declare what the client needs of a port

The client tests the device only after the RDMA CM has chosen it, so a
mount fails even if another port has the same address and would do. Tell
the RDMA CM beforehand.
END

rules_of ulp/nfs/nfs.cocci list_of_fabrics | rules $xprtrdma/svc_rdma_transport.c
edit replace include/trace/events/rpcrdma.h '^DEFINE_ACCEPT_EVENT\(fabric\)' </dev/null
convert_cm_user nfs NFSD_NEEDS $xprtrdma/svc_rdma_transport.c svc_rdma_create_listen_id
commit <<'END'
svcrdma: Declare what the server needs of a port

svc_rdma_accept() checks the port against a list of fabrics, after it has
made the QP. Tell the RDMA CM what the server needs instead, so that no
request arrives through a port that falls short. The list and its
tracepoint go.
END

convert_cm_user iser ISER_NEEDS drivers/infiniband/ulp/iser/iser_verbs.c iser_connect
ask_records drivers/infiniband/ulp/iser/iscsi_iser.c
commit <<'END'
IB/iser: Declare what the initiator needs of a port

The initiator tests for fast registration only after the RDMA CM has chosen
a device. Tell the RDMA CM about that and the other needs, so that a login
takes a port that will do, or fails with a reason.
END

convert_cm_user iser ISERT_NEEDS drivers/infiniband/ulp/isert/ib_isert.c isert_setup_id
commit <<'END'
IB/isert: Declare what the target needs of a port

A portal can be made on a port that cannot serve it, and then fails each
login. Tell the RDMA CM what is needed, so that making the portal fails
with a reason, and a wildcard portal keeps off such ports.
END

srp=drivers/infiniband/ulp/srp/ib_srp.c
edit above $srp srp_new_ib_cm_id <<'END'
@take drivers/infiniband/ulp/srp/srp_needs.h SRP_WITH_FAST_REG

@take drivers/infiniband/ulp/srp/srp_needs.h SRP_LOGIN_BY_GID

@needs drivers/infiniband/ulp/srp/srp_needs.h SRP_NEEDS srp_needs

@static drivers/infiniband/ulp/srp/srp_glue.h srp_check_port

@static drivers/infiniband/ulp/srp/srp_glue.h srp_check_login_by_gid
END
rules_of ulp/srp/srp.cocci initiator_{device,port} login_by_gid | rules $srp
edit before $srp '= rdma_resolve_addr\(' <<<$'\trdma_set_needs(new_cm_id, &srp_needs);'
ask_records $srp
commit <<'END'
RDMA/srp: Make hosts only for ports that can be used

The initiator makes a host for every port, raw Ethernet included. A login
through one that cannot work fails late, with "QP creation failed" or with
a bare -EAGAIN.

Declare what is needed, and pass over the ports that lack it. A login by
GID also needs the SA: on a port without one, say so, and point to dest=.
END

srpt=drivers/infiniband/ulp/srpt/ib_srpt.c
declare_needs srp SRPT_NEEDS $srpt srpt_refresh_port
edit redefine $srpt srpt_has_ib_port </dev/null
{
	rules_of ulp/srp/srp.cocci target_{device,port} management_agent
	rules_of ulp/srp/srp.cocci listen_by_gid | sed 's/^-.*/- srpt_has_ib_port(device)/'
} | rules $srpt
steer srpt_needs $srpt
ask_records $srpt
commit <<'END'
RDMA/srpt: Serve only ports that can be used

The target takes every port but iWARP's for one that has QP1. On raw
Ethernet it then fails to register its MAD agent, and blames SR-IOV.

Declare what is needed and pass over the ports that lack it. Register the
agent where the port has general services.
END

rtrs=drivers/infiniband/ulp/rtrs
convert_cm_user rtrs RTRS_CLIENT_NEEDS $rtrs/rtrs-clt.c create_cm
convert_cm_user rtrs RTRS_SERVER_NEEDS $rtrs/rtrs-srv.c rtrs_srv_cm_init
edit above $rtrs/rtrs-srv.c rtrs_server_needs <<<'@take drivers/infiniband/ulp/rtrs/rtrs_needs.h RTRS_SERVER_TO_INVALIDATE'
sed -i 's/^static const \(struct rdma_needs rtrs_server_needs\)/static \1 __ro_after_init/' $rtrs/rtrs-srv.c
rules_of ulp/rtrs/rtrs.cocci server_option | rules $rtrs/rtrs-srv.c
commit <<'END'
RDMA/rtrs: Declare what the client and the server need of a port

RTRS signals with immediate data, which plain iWARP lacks, and never tests
for it. Tell the RDMA CM, which then takes a port that will do, or says
what is missing.

The server needs less if always_invalidate is off.
END

edit above net/rds/ib.c rds_ib_add_one <<'END'
@needs drivers/infiniband/ulp/rds/rds_needs.h RDS_NEEDS rds_needs
@edit s/^static //m
END
edit after net/rds/ib.h '^extern struct ib_client' <<<'extern const struct rdma_needs rds_needs;'
for comment in 'no iWARP' 'must support FRWR' 'claim to support iWARP'; do
	edit recomment net/rds/ib.c "$comment" </dev/null
done
edit recomment net/rds/ib.c 'will only succeed for' <<<$'\t/* This succeeds only if a port that meets rds_needs has the address. */'
for comment in 'Only the IB transport' 'resolved to a device'; do
	edit recomment net/rds/rdma_transport.c "$comment" </dev/null
done
{
	rules_of ulp/rds/rds.cocci gate_in_add gates_in_handler
	cat <<'END'
// Sites: 1
@gate_in_bind@
expression id, unbound;
@@
-	unbound || id->device->node_type != RDMA_NODE_IB_CA
+	unbound
END
} | rules net/rds/{ib,rdma_transport}.c
for file in net/rds/{ib,ib_cm,rdma_transport}.c; do
	steer rds_needs "$file"
done
ask_records net/rds/ib.c
perl -0pi -e 's/=\s+cap_odp/= cap_odp/' net/rds/ib.c
commit <<'END'
net/rds: Declare what the IB transport needs of a port

RDS tests for an "IB CA" in four places, to keep off iWARP. That lets in
raw Ethernet devices and those without RC. And the RDMA CM has chosen by
then: if siw was registered before rxe on one netdev, RDS cannot use the
address at all.

Declare the needs, among them the IB CM, and give them to every id. No
event can then come from a port that falls short, so the handler's tests
go.
END

smc=net/smc/smc_ib.c
edit after $smc '^#include <rdma/ib_cache.h>' <<<'#include <rdma/rdma_needs.h>'
declare_needs smc SMC_NEEDS $smc smc_ib_determine_gid
rules_of ulp/smc/smc.cocci gate_{in_add,of_port} | rules $smc
commit <<'END'
net/smc: Take only the RDMA ports that SMC-R can use

SMC-R needs RoCE, but adds every "IB CA", which includes InfiniBand and
raw Ethernet devices. Declare what it needs. Pass over a device that has
no such port, and never choose a GID of a port that falls short.
END

convert_cm_user 9p P9_RDMA_NEEDS net/9p/trans_rdma.c rdma_create_trans
commit <<'END'
9p/trans_rdma: Declare what the transport needs of a port

The transport asks for four SGEs in each direction without looking at the
device, and fails in rdma_create_qp() if there are fewer. Tell the RDMA
CM, which then takes a port that will do, or says what is missing.
END

smbdirect=fs/smb/smbdirect
for name in smbdirect_{ib_needs,iw_needs,frwr_is_supported}; do
	edit redefine $smbdirect/socket.c "$name" </dev/null
done
edit redefine include/linux/smbdirect.h smbdirect_frwr_is_supported </dev/null
edit before $smbdirect/internal.h '^int smbdirect_socket_init_new' <<'END'
extern const struct rdma_needs smbdirect_server_needs;

void smbdirect_socket_set_needs(struct smbdirect_socket *sc,
				const struct rdma_needs *role);

END
edit above $smbdirect/socket.c smbdirect_socket_set_initial_parameters <<'END'
@needs drivers/infiniband/ulp/smb/smb_needs.h KSMBD_NEEDS smbdirect_server_needs
@edit s/^static //m
@edit s/\(send_sge\)/SMBDIRECT_SEND_IO_MAX_SGE/

/* This has no effect once the socket is bound. */
void smbdirect_socket_set_needs(struct smbdirect_socket *sc,
				const struct rdma_needs *role)
{
	struct rdma_needs needs = *role;

	if (sc->parameters.flags & SMBDIRECT_FLAG_PORT_RANGE_ONLY_IB)
		needs.required |= RDMA_CAP_IB_CM;
	if (sc->parameters.flags & SMBDIRECT_FLAG_PORT_RANGE_ONLY_IW)
		needs.required |= RDMA_CAP_IW_CM;
	rdma_set_needs(sc->rdma.cm_id, &needs);
}
END
perl -0pi -e 's/\telse if .*\n\t\trdma_set_needs.*\n//g == 2 or die "$ARGV: not two calls\n"' $smbdirect/socket.c
edit above $smbdirect/connect.c smbdirect_connect_resolve_addr <<<'@needs drivers/infiniband/ulp/smb/smb_needs.h CIFS_NEEDS smbdirect_client_needs'
edit before $smbdirect/socket.c '= rdma_bind_addr\(' <<<$'\tsmbdirect_socket_set_needs(sc, &smbdirect_server_needs);'
edit before $smbdirect/listen.c '= rdma_listen\(' <<<$'\tsmbdirect_socket_set_needs(sc, &smbdirect_server_needs);'
edit before $smbdirect/connect.c '= rdma_resolve_addr\(' <<<$'\tsmbdirect_socket_set_needs(sc, &smbdirect_client_needs);'
edit after $smbdirect/devices.c '^#include "internal.h"' <<<'#include <rdma/ib_cache.h>'
{
	rules_of ulp/smbdirect/smbdirect.cocci gates_of_ids kind_of_device ipoib_{helper,netdev} |
		sed 's/ksmbd_shared_needs/smbdirect_server_needs/; s/^@ipoib_helper@/&\ntypedef bool, u8;/'
	for cm in IB IW; do
		cat <<-END
			// Sites: 2
			@gates_of_${cm,,}@
			expression flags;
			statement refuse;
			@@
			-if (flags & SMBDIRECT_FLAG_PORT_RANGE_ONLY_$cm && ...) refuse
		END
	done
} | rules $smbdirect/{connect,devices,listen}.c
perl -0pi -e 's/smbdirect_listen_connect_request\([^;]*?\{\n\K.*\*lsp = .*\n//' $smbdirect/listen.c
edit before $smbdirect/devices.c 'memcpy\(&gid, ' <<<$'\t/* The link address has 4 bytes of flags and QPN, then the GID. */'
rules $smbdirect/{connect,connection}.c <<'END'
// The read depths go by the connection manager.
// Sites: 3
@iw_cm@
identifier caller !~ "rw_send_wrs";
expression device, port;
@@
 caller(...) {
 <+...
-	rdma_protocol_iwarp(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))
 ...+>
 }
END
commit <<'END'
smb: smbdirect: Declare what the client and the server need of a port

SMB Direct tests for fast registration once the RDMA CM has chosen a
device, and for none of its other needs. It also takes every IPoIB netdev
as capable, so ksmbd offers RDMA on interfaces where it cannot work.

Declare each side's needs and give them to the id. Find the port behind an
IPoIB netdev by the GID in its link address, and hold it to the same
needs. The tests after the RDMA CM's choice go, and with them
smbdirect_frwr_is_supported().
END
