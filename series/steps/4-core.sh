# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2016 # make-patches.sh sets $top and $ulp; other "$" are for Perl and make
# IPoIB, the RDMA CM, and the rest of the core.

core=drivers/infiniband/core
ipoib=drivers/infiniband/ulp/ipoib

edit after $ipoib/ipoib.h '^#include <rdma/ib_sa.h>' <<<'#include <rdma/rdma_needs.h>'
edit above $ipoib/ipoib.h ipoib_ah <<'END'
@take drivers/infiniband/ulp/ipoib/ipoib_needs.h IPOIB_CONNECTED_MODE

static inline struct rdma_caps ipoib_caps(const struct ipoib_dev_priv *priv)
{
	return rdma_port_caps(priv->ca, priv->port);
}
END
edit above $ipoib/ipoib_cm.c ipoib_cm_dev_init <<<'@static drivers/infiniband/ulp/ipoib/ipoib_record.h ipoib_can_connect'
edit above $ipoib/ipoib_main.c ipoib_set_dev_features <<<'@static drivers/infiniband/ulp/ipoib/ipoib_caps.h ipoib_has_checksums'
edit above $ipoib/ipoib_main.c ipoib_add_port <<<'@needs drivers/infiniband/ulp/ipoib/ipoib_needs.h IPOIB_NEEDS ipoib_needs'
rules_of ulp/ipoib/ipoib.cocci gate_in_{add,lookup} opa_path_records {checksum,segmentation}_offload connected_mode |
	grep -v ipoib_limit_lso | rules $ipoib/ipoib_{main,cm}.c
commit <<'END'
RDMA/ipoib: Ask for what IPoIB needs of a port

IPoIB starts on every port that speaks InfiniBand. What it needs is UD,
LIDs, the SA and multicast groups that the SA manages. Declare that.

Take the offloads and connected mode from the port's record too, so that a
port without RC no longer offers connected mode to its peers. The test in
ipoib_get_net_dev_by_params() goes: the search that follows finds nothing
on a port where IPoIB has no netdev.

No in-tree driver gains or loses a netdev.
END

edit above $core/cma.c rdma_reject_msg <<'END'
static struct rdma_caps cma_id_caps(const struct rdma_cm_id *id)
{
	return rdma_port_caps(id->device, id->port_num);
}
END
{
	rules_of core/checks.cocci {ib,iw}_cm_on_device iw_cm_by_node_type notify {ib,iw}_reject_codes \
		{ib,iw}_cm=6 subnet_administrator {lid,opa}_address 'roce_address=11 +RDMA_DRIVER_RXE' \
		{roce_v1,roce_v2,tcp}_address af_ib
	rules_of core/records.cocci in_validation
	rules_of core/records.cocci of_private_id=6 of_id | sed 's/^ *expression id;/&\nidentifier caller != cma_id_caps;/
		/^@of_id/,$ { s/^-.*/ caller(...) {\n <+...\n&/; s/^+.*/&\n ...+>\n }/ }'
} | rules $core/cma.c
edit before $core/cma.c 'int bound_if_index = ' <<<$'\tstruct rdma_caps caps = rdma_port_caps(device, port);'
perl -0pi -e 's/\n\t+&& (cap_roce_address\(caps\))/ &&\n\t\t    $1/;
	s/\((dev_type .= ARPHRD_INFINIBAND)\)( && !?cap_lid)/$1$2/g; s/\((cap_lid_address.*)\) \?/$1 ?/' $core/cma.c
# Braces for all arms of rdma_resolve_route()'s choice, which checkpatch now sees.
perl -0pi -e 's/(\tif \(cap_ib_sa.*)\n(.*_route.*\n)\telse if/$1 {\n$2\t} else if/;
	s/\}\n\t(else if \(cap_tcp.*)\n(.*\n)\telse\n(.*\n)/} $1 {\n$2\t} else {\n$3\t}\n/' $core/cma.c
commit <<'END'
RDMA/cma: Ask for the capability that each test means

The RDMA CM tests a port's protocol to learn three different things: which
connection manager runs on it, which form its addresses have, and whether
it has an SA. Ask the port's record for the one that is meant.

Where an id may have no port, the code asked port 1. Ask the whole device,
so that a port without a connection manager does not hide a later port
that has one. There is no other change in behaviour.
END

rules $core/{cache,device,multicast,roce_gid_mgmt,ucma,verbs}.c <<'END'
// Sites: 10
@roce_address@
expression device, port;
@@
-	rdma_protocol_roce(device, port)
+	cap_roce_address(rdma_port_caps(device, port))

// Sites: 1
@tcp_address@
expression id;
@@
-	rdma_protocol_iwarp(id->device, id->port_num)
+	cap_tcp_address(rdma_port_caps(id->device, id->port_num))

// Sites: 1
@lid_address@
expression device, port;
@@
 ib_init_ah_from_mcmember(...) {
 <+...
-	rdma_protocol_ib(device, port)
+	cap_lid_address(rdma_port_caps(device, port))
 ...+>
 }
END
commit <<'END'
RDMA/core: Ask for the address format where that is what is meant

These tests of a port's protocol decide how a GID, a route or an address
handle is made. Ask the port's record for its address format, as the RDMA
CM now does.

No change in behaviour.
END

for helper in rdma_cap_{af_ib,iw_cm}; do
	edit redefine include/rdma/ib_verbs.h "$helper" </dev/null
done
commit <<'END'
RDMA/core: Remove rdma_cap_af_ib() and rdma_cap_iw_cm()

The RDMA CM was their only caller.
END
