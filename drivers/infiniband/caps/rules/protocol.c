// SPDX-License-Identifier: GPL-2.0
/* What is known of each protocol, and which of a port's protocols can be its default. */

#include "rules.h"

#define LID_TRAITS	(FACT_CONNECTS | FACT_IB_TRANSPORT | FACT_LIDS)
#define ROCE_TRAITS	(FACT_CONNECTS | FACT_IB_TRANSPORT | FACT_IP | FACT_ROCE)

/* Node type and link layer are no guide: a raw Ethernet port is an "IB CA". */
const struct caps_protocol caps_protocols[RDMA_PROTO_COUNT] = {
	[RDMA_PROTO_UNSPEC] = { "none" },
	[RDMA_PROTO_IB] = {
		"ib", { "infiniband" }, RDMA_FRAMING_NATIVE, LID_TRAITS, .max_lid = 0xbfff,
		.max_sl = 15, .shown_by = RDMA_CORE_CAP_PROT_IB, .hidden_by = RDMA_CORE_CAP_OPA_MAD,
	},
	[RDMA_PROTO_OPA] = {
		"opa", { "omni-path" }, RDMA_FRAMING_NATIVE, LID_TRAITS, .max_lid = 0xefffffff,
		.max_sl = 31, .shown_by = RDMA_CORE_CAP_PROT_IB | RDMA_CORE_CAP_OPA_MAD,
	},
	[RDMA_PROTO_ROCE_V1] = {
		"roce-v1", { "ib/roce-v1", "iboe", "v1", "1" }, RDMA_FRAMING_ETHERTYPE, ROCE_TRAITS,
		IB_GID_TYPE_ROCE, .max_sl = 7, .shown_by = RDMA_CORE_CAP_PROT_ROCE,
	},
	[RDMA_PROTO_ROCE_V2] = {
		"roce-v2", { "v2", "2" }, RDMA_FRAMING_UDP, ROCE_TRAITS, IB_GID_TYPE_ROCE_UDP_ENCAP,
		.max_sl = 7, .shown_by = RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP, .preferred = true,
	},
	[RDMA_PROTO_IWARP] = {
		"iwarp", {}, RDMA_FRAMING_TCP, FACT_CONNECTS | FACT_IP,
		.shown_by = RDMA_CORE_CAP_PROT_IWARP,
	},
	[RDMA_PROTO_USNIC] = {
		"usnic", {}, RDMA_FRAMING_ETHERTYPE,
		.shown_by = RDMA_CORE_CAP_PROT_USNIC, .hidden_by = FACT_USNIC_UDP_NODE,
	},
	[RDMA_PROTO_USNIC_UDP] = {
		"usnic-udp", {}, RDMA_FRAMING_UDP,
		.shown_by = RDMA_CORE_CAP_PROT_USNIC | FACT_USNIC_UDP_NODE,
	},
	[RDMA_PROTO_EFA] = { "efa", {}, RDMA_FRAMING_NATIVE, .driver_id = RDMA_DRIVER_EFA },
	[RDMA_PROTO_RAW_ETH] = {
		"raw-eth", {}, RDMA_FRAMING_ETHERTYPE,
		.shown_by = RDMA_CORE_CAP_PROT_RAW_PACKET, .own_qp_type = true,
	},
};

/* Any value that is no protocol gets the empty row. */
static const struct caps_protocol *row_of(enum rdma_protocol protocol)
{
	return &caps_protocols[protocol < RDMA_PROTO_COUNT ? protocol : RDMA_PROTO_UNSPEC];
}

bool caps_protocol_has(enum rdma_protocol protocol, u64 traits)
{
	return row_of(protocol)->traits & traits;
}

u32 caps_protocols_with(u64 traits)
{
	u32 protocols = 0;

	for (int protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++)
		if (caps_protocol_has(protocol, traits))
			protocols |= BIT(protocol);
	return protocols;
}

/**
 * rdma_protocol_framing() - what carries a protocol's packets
 * @protocol: any value
 *
 * Context: Any.
 * Return: The framing, or RDMA_FRAMING_NONE if @protocol is not one.
 */
enum rdma_framing rdma_protocol_framing(enum rdma_protocol protocol)
{
	return row_of(protocol)->framing;
}
EXPORT_SYMBOL_GPL(rdma_protocol_framing);

/**
 * rdma_protocol_routable() - whether a protocol crosses an IP gateway
 * @protocol: any value
 *
 * Context: Any.
 * Return: Whether its packets are IP packets.
 */
bool rdma_protocol_routable(enum rdma_protocol protocol)
{
	enum rdma_framing framing = rdma_protocol_framing(protocol);

	return framing == RDMA_FRAMING_UDP || framing == RDMA_FRAMING_TCP;
}
EXPORT_SYMBOL_GPL(rdma_protocol_routable);

/**
 * rdma_protocol_connects() - whether a protocol has a connection manager
 * @protocol: any value
 *
 * Context: Any.
 * Return: Whether the RDMA CM can connect by it.
 */
bool rdma_protocol_connects(enum rdma_protocol protocol)
{
	return caps_protocol_has(protocol, FACT_CONNECTS);
}
EXPORT_SYMBOL_GPL(rdma_protocol_connects);

/**
 * rdma_protocol_gid_type() - the type of a protocol's rows in a GID table
 * @protocol: any value
 *
 * Context: Any.
 * Return: The type, which is IB_GID_TYPE_IB for all but RoCE.
 */
enum ib_gid_type rdma_protocol_gid_type(enum rdma_protocol protocol)
{
	return row_of(protocol)->gid_type;
}
EXPORT_SYMBOL_GPL(rdma_protocol_gid_type);

/* Several protocols share IB_GID_TYPE_IB, so that gives @otherwise. */
enum rdma_protocol caps_gid_protocol(enum ib_gid_type type, enum rdma_protocol otherwise)
{
	for (int protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++)
		if (type != IB_GID_TYPE_IB && caps_protocols[protocol].gid_type == type)
			return protocol;
	return otherwise;
}

/* The protocols that a port's QPs can be told to use. */
u32 caps_choices(struct rdma_caps caps)
{
	u32 all = rdma_protocols(caps), choices = all;

	for (u32 left = all; left; left &= left - 1)
		if (row_of(__ffs(left))->own_qp_type)
			choices &= ~BIT(__ffs(left));
	return choices ? choices : all;
}

/* @wish is the administrator's, for every port that has it. */
enum rdma_protocol caps_first_default(struct rdma_caps caps, enum rdma_protocol wish)
{
	u32 choices = caps_choices(caps);

	if (choices & BIT(wish))
		return wish;
	for (u32 left = choices; left; left &= left - 1)
		if (row_of(__ffs(left))->preferred)
			return __ffs(left);
	return choices ? __ffs(choices) : RDMA_PROTO_UNSPEC;
}

/* The payload of a RoCE packet on a netdev with that MTU, as the RDMA CM has it; or 0. */
u16 caps_roce_mtu(unsigned int netdev_mtu)
{
	for (unsigned int mtu = CAPS_MAX_MTU; mtu >= CAPS_MIN_MTU; mtu /= 2)
		if (netdev_mtu >= CAPS_ROCE_HEADERS + mtu)
			return mtu;
	return 0;
}
