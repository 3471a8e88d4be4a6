# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2016 # make-patches.sh sets $top and $ulp; other "$" are for Perl and make
# The record, and the drivers' say in it.

core=drivers/infiniband/core
verbs=include/rdma/ib_verbs.h

stage record include/rdma/rdma_{caps,cap_list}.h $core/caps.c
edit before $verbs '^#include <rdma/rdma_counter.h>' <<<'#include <rdma/rdma_caps.h>'
edit after $verbs '^\tstruct ib_port_data \*port_data;' <<'END'
	/* By port number too, but dense, for the sake of rdma_port_caps() */
	struct rdma_caps *port_caps;
	struct rdma_caps any_port_caps;
END
edit above $verbs rdma_is_grh_required <<'END'
/**
 * rdma_port_caps - Return the record of what a port is and can do
 * @device: Device to query
 * @port_num: Port number, which must be valid, or 0
 *
 * The record is complete before any client is given the device, and never
 * changes. Unless the device is a switch, that of port 0 is empty.
 *
 * Return: the record, for the cap_*() tests.
 */
static inline struct rdma_caps rdma_port_caps(const struct ib_device *device,
					      u32 port_num)
{
	return device->port_caps[port_num];
}

/**
 * rdma_device_caps - Return what any of a device's ports can do
 * @device: Device to query
 *
 * Return: the union of the ports' records.
 */
static inline struct rdma_caps rdma_device_caps(const struct ib_device *device)
{
	return device->any_port_caps;
}
END
edit before $core/core_priv.h '^int ib_cache_setup_one' <<'END'
int ib_setup_port_caps(struct ib_device *device);

END
sed -i '/^ib_core-y :=/,/[^\\]$/s/[^\\]$/& caps.o/' $core/Makefile
rules $core/device.c <<'END'
// Sites: 1
@derive@
identifier device;
@@
 setup_device(struct ib_device *device) {
 <+...
-	return 0;
+	return ib_setup_port_caps(device);
 ...+>
 }
END
edit after-if $core/device.c 'if \(!pdata_rcu\)' <<'END'

	device->port_caps = kzalloc_objs(*device->port_caps,
					 size_add(rdma_end_port(device), 1));
	if (!device->port_caps) {
		kfree(pdata_rcu);
		return -ENOMEM;
	}

END
edit after $core/device.c 'rdma_counter_release\(dev\)' <<<$'\t\tkfree(dev->port_caps);'
commit <<'END'
RDMA/core: Keep a record of each port's protocols and capabilities

Whether a ULP can use a port depends on the port's core_cap_flags, and on
the device's capability flags, limits and operations. The latter three
describe the whole device, though a raw Ethernet port can use next to none
of them. So ULPs guess from the node type, the link layer or port 1, and
each guesses differently.

Derive one 64-bit record for each port at registration. It holds

 - the set of protocols that the port speaks, by the new enum
   rdma_protocol, since a port may speak several;
 - mgmt_proto, the management protocols that run on it;
 - its address formats, and the verbs that a kernel ULP can use on it.

Each capability is one entry in rdma_cap_list.h, which gives its bit, its
cap_*() test, the facts that show it and the capabilities that it rests
on. No driver is called, and nothing reads the records yet.

The records are an array of their own, and not in struct ib_port_data, so
that a test needs no multiplication by that structure's size.
END

stage op include/rdma/rdma_caps.h $core/caps.c
edit before $verbs '\(\*get_link_layer\)' <<'END'
	/*
	 * Optional. Called once for each port, after query_device(), to correct
	 * the protocols and capabilities that the core has derived in @attr.
	 */
	int (*query_protocol)(struct ib_device *device, u32 port_num,
			      struct rdma_protocol_attr *attr);
END
edit before $core/device.c 'SET_DEVICE_OP\(dev_ops, query_qp\)' <<<$'\tSET_DEVICE_OP(dev_ops, query_protocol);'
commit <<'END'
RDMA/core: Let a driver correct its ports' records

Some capabilities have no flag, such as UC on RoCE or immediate data on
iWARP. Others are advertised for user space, and refused by the driver's
kernel send path. Only the driver knows, and a table by driver id in the
core would go stale.

Add the optional query_protocol() operation, which edits the derived
values. Clearing a capability also clears those that rest on it. A driver
cannot add a management protocol, since the core would not start its
agent, or a capability without what that rests on. Either is a bug in the
driver, and fails the registration with a message.
END

stated=()

# add_op FILE OPS FUNCTION: the function is on standard input.
add_op()
{
	local file=drivers/infiniband/$1

	edit above "$file" "$2"
	OPS=$2 OP=$3 perl -0pi -e 's/ $ENV{OPS} = \{\n(\t.*\n|\n)*\t\.query_port.*\n\K/\t.query_protocol = $ENV{OP},\n/
		or die "$ARGV: no place in $ENV{OPS}\n"' "$file"
}

# state DRIVER FILE OPS FUNCTION [one-mode]: see statement.pl.
state()
{
	stated+=("$1")
	perl "$top/series/statement.pl" "$1" "${@:4}" | add_op "${@:2:3}"
}

state bnxt_re hw/bnxt_re/main.c bnxt_re_dev_ops bnxt_re_query_protocol one-mode <<'END'
The send path has no opcode for the masked forms.
END
commit <<'END'
RDMA/bnxt_re: State that masked atomics cannot be posted

The device reports masked_atomic_cap, but the send path has no opcode for
the masked operations. Keep them out of the port's record.
END

add_op hw/efa/efa_main.c efa_dev_ops efa_query_protocol <<'END'
static int efa_query_protocol(struct ib_device *ibdev, u32 port_num,
			      struct rdma_protocol_attr *attr)
{
	attr->protocols = BIT(RDMA_PROTO_EFA);

	return 0;
}
END
commit <<'END'
RDMA/efa: State the port's protocol

EFA has no flag in core_cap_flags, so its record shows no protocol at all.
Name it.
END

state erdma hw/erdma/erdma_main.c erdma_device_ops erdma_query_protocol <<'END'
-
Immediate data is an extension of iWARP.
END
commit <<'END'
RDMA/erdma: State that iWARP mode has immediate data

Plain iWARP has no immediate data, so the core assumes none. erdma takes
it on both sends and RDMA writes.
END

state hns hw/hns/hns_roce_main.c hns_roce_dev_ops hns_roce_query_protocol one-mode <<'END'
The send path has no opcode for IB_WR_LOCAL_INV.
END
commit <<'END'
RDMA/hns: State that local invalidation cannot be posted

IB_DEVICE_MEM_MGT_EXTENSIONS implies IB_WR_LOCAL_INV, but the send path
has no opcode for it. Keep it out of the port's record, so that a ULP that
depends on it can be refused before it has I/O in flight.
END

state ionic hw/ionic/ionic_ibdev.c ionic_dev_ops ionic_query_protocol one-mode <<'END'
The core does not assume UC on RoCE.
The send path has no opcode for the masked forms.
END
commit <<'END'
RDMA/ionic: State UC, and that masked atomics cannot be posted

No flag shows that a RoCE device has UC QPs, which this one has. It also
reports masked_atomic_cap, but its send path has no opcode for the masked
operations.
END

state irdma hw/irdma/verbs.c irdma_dev_ops irdma_query_protocol <<'END'
The send path has no opcode for the masked forms.
Immediate data on writes is an extension of iWARP.
atomic_cap describes RoCE mode only.
END
commit <<'END'
RDMA/irdma: State what each mode can post

The device's attributes are the same in both modes, but atomics work only
on RoCE, and their masked forms have no opcode in either. iWARP mode takes
RDMA writes with immediate data, which plain iWARP lacks.
END

state mana hw/mana/device.c mana_ib_dev_ops mana_ib_query_protocol one-mode <<'END'
RC QPs are for user space only.
END
commit <<'END'
RDMA/mana_ib: State that kernel ULPs have no RC

The core takes RC for granted on a RoCE port with kernel verbs. Here the
kernel can create only UD and GSI QPs, so a ULP that needs RC fails when
it creates its first QP.
END

state mlx4 hw/mlx4/main.c mlx4_ib_dev_ops mlx4_ib_query_protocol <<'END'
The core does not assume UC on RoCE.
END
commit <<'END'
RDMA/mlx4: State that RoCE ports have UC

No flag shows that a RoCE port has UC QPs, and most drivers have none.
END

state mlx5 hw/mlx5/main.c mlx5_ib_dev_ops mlx5_ib_query_protocol <<'END'
The core does not assume UC on RoCE.
atomic_cap is for user space: the kernel's send path refuses them.
Without LSO, only the enhanced IPoIB netdev offloads checksums.
END
commit <<'END'
RDMA/mlx5: State what a kernel ULP can use

RoCE ports have UC QPs, which no flag shows. Atomics are advertised, but
mlx5_ib_post_send() refuses them. And where IB_DEVICE_UD_IP_CSUM comes
without IBK_UD_TSO, it describes the enhanced IPoIB netdev, and not a UD
QP that a ULP creates.
END

state qedr hw/qedr/main.c qedr_dev_ops qedr_query_protocol <<'END'
Address handles serve the GSI QP alone.
atomic_cap describes RoCE mode only.
END
commit <<'END'
RDMA/qedr: State that there is no UD, and no atomics on iWARP

create_ah() makes the core assume UD QPs, but it is there for the GSI QP
alone. atomic_cap is reported in both modes, and holds only for RoCE.
END

state vmw_pvrdma hw/vmw_pvrdma/pvrdma_main.c pvrdma_dev_ops pvrdma_query_protocol one-mode <<'END'
The send path has no case for the masked forms.
END
commit <<'END'
RDMA/vmw_pvrdma: State that masked atomics cannot be posted

The device reports masked_atomic_cap, but the send path does not build the
masked operations. Keep them out of the port's record.
END

state rxe sw/rxe/rxe_verbs.c rxe_dev_ops rxe_query_protocol one-mode <<'END'
The core does not assume UC on RoCE.
END
commit <<'END'
RDMA/rxe: State that the port has UC

No flag shows that a RoCE port has UC QPs, and most drivers have none.
END

state siw sw/siw/siw_main.c siw_device_ops siw_query_protocol one-mode <<'END'
The sink of an RDMA read needs only local access.
END
commit <<'END'
RDMA/siw: State that an RDMA read needs no region for its sink

On iWARP the sink of a read normally needs a region with remote write
access, so the core assumes that. siw asks only for local access.
END

unstated=$(perl "$top/series/statement.pl" | grep -vxFf <(printf '%s\n' "${stated[@]}") || true)
[ -z "$unstated" ] || die "these drivers have a quirk, and no patch: $unstated"
