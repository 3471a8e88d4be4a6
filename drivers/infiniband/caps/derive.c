// SPDX-License-Identifier: GPL-2.0
/*
 * A port's record as a pure function of its device: generic rules, then the
 * drivers that they misjudge. No driver is called.
 */

#include <kunit/visibility.h>
#include <rdma/ib_mad.h>

#include "caps_priv.h"

#define CAPS_ROCE		(CAPS_PROTO(ROCE_V1) | CAPS_PROTO(ROCE_V2))
#define CAPS_NATIVE_IB		(CAPS_PROTO(IB) | CAPS_PROTO(OPA))
#define CAPS_IB_TRANSPORT	(CAPS_NATIVE_IB | CAPS_ROCE)

/* Each of @caps means nothing without one of @basis. A basis precedes what rests on it. */
static const struct {
	u64 caps;
	u64 basis;
} foundations[] = {
	{ RDMA_CAP_IB_CM,		RDMA_CAP_IB_GS },
	{ RDMA_CAP_IB_ADDRESS,		CAPS_NATIVE_IB | RDMA_CAP_IB_SMI },
	{ RDMA_CAP_OPA_ADDRESS,		CAPS_PROTO(OPA) },
	{ RDMA_CAP_ROCE_V1_ADDRESS,	CAPS_PROTO(ROCE_V1) },
	{ RDMA_CAP_ROCE_V2_ADDRESS,	CAPS_PROTO(ROCE_V2) },
	{ RDMA_CAP_TCP_ADDRESS,		CAPS_PROTO(IWARP) },
	{ RDMA_CAPS_VERBS,		RDMA_CAP_KERNEL_VERBS },
	{ RDMA_CAPS_RC_VERBS,		RDMA_CAP_RC },
	{ RDMA_CAP_MCAST_ATTACH,	RDMA_CAP_UD },
	{ RDMA_CAP_IB_MULTICAST,	RDMA_CAP_MCAST_ATTACH },
	{ RDMA_CAP_IB_MULTICAST,	RDMA_CAP_IB_SA },
	{ RDMA_CAP_MASKED_ATOMICS,	RDMA_CAP_ATOMICS },
	{ RDMA_CAP_LOCAL_INV,		RDMA_CAP_FAST_REG },
	{ RDMA_CAP_SG_GAPS,		RDMA_CAP_FAST_REG },
	{ RDMA_CAP_T10_PI,		RDMA_CAP_FAST_REG },
	{ RDMA_CAP_UD_CSUM,		RDMA_CAP_UD },
	{ RDMA_CAP_LSO,			RDMA_CAP_UD_CSUM },
};

/* Stable kernels took erdma's RoCE mode without its UD and GSI QPs. */
static bool lacks_address_handles(const struct ib_device *device)
{
	return !device->ops.size_ib_ah;
}

/* Only mlx5's own IPoIB netdev gets checksums then: it refuses a QP that could have them. */
static bool lacks_segmentation(const struct ib_device *device)
{
	return !(device->attrs.kernel_cap_flags & IBK_UD_TSO);
}

static const struct quirk {
	u32 driver_id;
	u64 protocols;
	u64 set;
	u64 clear;
	bool (*only_if)(const struct ib_device *device);
} quirks[] = {
	/* Nothing shows which RoCE drivers have UC. */
	{ RDMA_DRIVER_MLX4,	CAPS_ROCE,	.set = RDMA_CAP_UC },
	{ RDMA_DRIVER_MLX5,	CAPS_ROCE,	.set = RDMA_CAP_UC },
	{ RDMA_DRIVER_RXE,	CAPS_ROCE,	.set = RDMA_CAP_UC },
	{ COMPAT_DRIVER_IONIC,	CAPS_ROCE,	.set = RDMA_CAP_UC },
	/* Its kernel send path refuses the atomics that it advertises. */
	{ RDMA_DRIVER_MLX5,	CAPS_IB_TRANSPORT, .clear = RDMA_CAP_ATOMICS },
	{ RDMA_DRIVER_MLX5,	CAPS_NATIVE_IB,	.only_if = lacks_segmentation,
	  .clear = RDMA_CAP_UD_CSUM },
	/* Its send path has no such opcode. */
	{ RDMA_DRIVER_HNS,	CAPS_ROCE,	.clear = RDMA_CAP_LOCAL_INV },
	/* These advertise masked atomics, but their send paths have no such opcode. */
	{ RDMA_DRIVER_BNXT_RE,	CAPS_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	{ RDMA_DRIVER_VMW_PVRDMA, CAPS_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	{ RDMA_DRIVER_IRDMA,	CAPS_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	{ COMPAT_DRIVER_IONIC,	CAPS_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	/* Its address handles serve QP1 alone. */
	{ RDMA_DRIVER_QEDR,	CAPS_ROCE,	.clear = RDMA_CAP_UD },
	/* RC is for user space only. */
	{ COMPAT_DRIVER_MANA,	CAPS_ROCE,	.clear = RDMA_CAP_RC },
	{ RDMA_DRIVER_ERDMA,	CAPS_ROCE,	.only_if = lacks_address_handles,
	  .clear = RDMA_CAP_UD | RDMA_CAP_IB_GS | RDMA_CAP_IB_CM },
	/* Immediate data is an extension of iWARP, without a flag. */
	{ RDMA_DRIVER_ERDMA,	CAPS_PROTO(IWARP), .set = RDMA_CAP_SEND_IMM | RDMA_CAP_WRITE_IMM },
	{ RDMA_DRIVER_IRDMA,	CAPS_PROTO(IWARP), .set = RDMA_CAP_WRITE_IMM },
	/* These report their RoCE mode's atomics in iWARP mode too. */
	{ RDMA_DRIVER_IRDMA,	CAPS_PROTO(IWARP), .clear = RDMA_CAP_ATOMICS },
	{ RDMA_DRIVER_QEDR,	CAPS_PROTO(IWARP), .clear = RDMA_CAP_ATOMICS },
};

/* The bits that lack what they rest on, directly or not. */
u64 rdma_caps_unfounded(u64 bits)
{
	u64 founded = bits;
	int i;

	for (i = 0; i < ARRAY_SIZE(foundations); i++)
		if (!(founded & foundations[i].basis))
			founded &= ~foundations[i].caps;
	return bits & ~founded;
}

static u64 when(bool condition, u64 bits)
{
	return condition ? bits : 0;
}

/* Node type and link layer are no guide: a raw Ethernet port is an "IB CA". */
static u64 derive_protocols(const struct ib_device *device, u32 port)
{
	bool usnic_udp = device->node_type == RDMA_NODE_USNIC_UDP;

	return when(rdma_protocol_ib(device, port),
		    device->port_data[port].immutable.core_cap_flags & RDMA_CORE_CAP_OPA_MAD ?
		    CAPS_PROTO(OPA) : CAPS_PROTO(IB)) |
	       when(rdma_protocol_roce_eth_encap(device, port), CAPS_PROTO(ROCE_V1)) |
	       when(rdma_protocol_roce_udp_encap(device, port), CAPS_PROTO(ROCE_V2)) |
	       when(rdma_protocol_iwarp(device, port), CAPS_PROTO(IWARP)) |
	       when(rdma_protocol_raw_packet(device, port), CAPS_PROTO(RAW_ETH)) |
	       when(rdma_protocol_usnic(device, port),
		    usnic_udp ? CAPS_PROTO(USNIC_UDP) : CAPS_PROTO(USNIC)) |
	       when(device->ops.driver_id == RDMA_DRIVER_EFA, CAPS_PROTO(EFA));
}

static u64 derive_mgmt(const struct ib_device *device, u32 port)
{
	const struct ib_port_immutable *immutable = &device->port_data[port].immutable;
	/* ib_mad takes no GSI agent on a port without the CM flag. */
	bool has_qp1 = device->kverbs_provider && rdma_cap_ib_mad(device, port) &&
		       rdma_cap_ib_cm(device, port) && immutable->max_mad_size >= IB_MGMT_MAD_SIZE;

	return when(rdma_cap_ib_smi(device, port), RDMA_CAP_IB_SMI) |
	       when(rdma_cap_ib_sa(device, port), RDMA_CAP_IB_SA) |
	       when(has_qp1, RDMA_CAP_IB_GS | RDMA_CAP_IB_CM) |
	       when(device->kverbs_provider && rdma_cap_iw_cm(device, port), RDMA_CAP_IW_CM) |
	       when(immutable->core_cap_flags & RDMA_CORE_CAP_OPA_MAD, RDMA_CAP_OPA_MAD);
}

static u64 derive_addressing(const struct ib_device *device, u32 port, u64 bits)
{
	u32 flags = device->port_data[port].immutable.core_cap_flags;
	bool eth = flags & RDMA_CORE_CAP_ETH_AH;

	return when(bits & (CAPS_NATIVE_IB | RDMA_CAP_IB_SMI), RDMA_CAP_IB_ADDRESS) |
	       when(flags & RDMA_CORE_CAP_OPA_AH, RDMA_CAP_OPA_ADDRESS) |
	       when(eth && (bits & CAPS_PROTO(ROCE_V1)), RDMA_CAP_ROCE_V1_ADDRESS) |
	       when(eth && (bits & CAPS_PROTO(ROCE_V2)), RDMA_CAP_ROCE_V2_ADDRESS) |
	       when(bits & CAPS_PROTO(IWARP), RDMA_CAP_TCP_ADDRESS) |
	       when(flags & RDMA_CORE_CAP_AF_IB, RDMA_CAP_AF_IB) |
	       when((bits & CAPS_ROCE) || (flags & RDMA_CORE_CAP_IB_GRH_REQUIRED),
		    RDMA_CAP_GRH_REQUIRED);
}

/*
 * Ops and attributes are device-wide; what a port cannot use of them is unfounded.
 * max_mcast_grp is no guide: an mlx4 virtual function reports 0, and attaches
 * through its physical function.
 */
static u64 derive_verbs(const struct ib_device *device, u64 bits)
{
	const struct ib_device_attr *attr = &device->attrs;
	const struct ib_device_ops *ops = &device->ops;
	bool ib_transport = bits & CAPS_IB_TRANSPORT;
	bool native = bits & CAPS_NATIVE_IB;

	return when(device->kverbs_provider, RDMA_CAP_KERNEL_VERBS) |
	       when(ib_transport || (bits & CAPS_PROTO(IWARP)), RDMA_CAP_RC | RDMA_CAP_RDMA_WRITE) |
	       when(native, RDMA_CAP_UC) |
	       when(ib_transport && ops->create_ah, RDMA_CAP_UD) |
	       when(ib_transport, RDMA_CAP_SEND_IMM | RDMA_CAP_WRITE_IMM) |
	       when(ops->attach_mcast, RDMA_CAP_MCAST_ATTACH | RDMA_CAP_IB_MULTICAST) |
	       when(attr->max_qp_init_rd_atom, RDMA_CAP_RDMA_READ) |
	       when(attr->atomic_cap != IB_ATOMIC_NONE, RDMA_CAP_ATOMICS) |
	       when(attr->masked_atomic_cap != IB_ATOMIC_NONE, RDMA_CAP_MASKED_ATOMICS) |
	       when((attr->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS) &&
		    attr->max_fast_reg_page_list_len, RDMA_CAP_FAST_REG | RDMA_CAP_LOCAL_INV) |
	       when(ops->create_srq && ops->post_srq_recv && attr->max_srq, RDMA_CAP_SRQ) |
	       when(attr->kernel_cap_flags & IBK_SG_GAPS_REG, RDMA_CAP_SG_GAPS) |
	       when(attr->kernel_cap_flags & IBK_INTEGRITY_HANDOVER, RDMA_CAP_T10_PI) |
	       when(native && (attr->device_cap_flags & IB_DEVICE_UD_IP_CSUM), RDMA_CAP_UD_CSUM) |
	       when(attr->kernel_cap_flags & IBK_UD_TSO, RDMA_CAP_LSO);
}

struct rdma_caps rdma_caps_derive(const struct ib_device *device, u32 port)
{
	u64 bits = derive_protocols(device, port) | derive_mgmt(device, port);
	const struct quirk *quirk;

	bits |= derive_addressing(device, port, bits) | derive_verbs(device, bits);

	for (quirk = quirks; quirk < quirks + ARRAY_SIZE(quirks); quirk++)
		if (quirk->driver_id == device->ops.driver_id && (bits & quirk->protocols) &&
		    (!quirk->only_if || quirk->only_if(device)))
			bits = (bits | quirk->set) & ~quirk->clear;

	bits &= ~(rdma_caps_unfounded(bits) & RDMA_CAPS_VERBS);
	return (struct rdma_caps){ bits };
}
EXPORT_SYMBOL_IF_KUNIT(rdma_caps_derive);
