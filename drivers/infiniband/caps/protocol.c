// SPDX-License-Identifier: GPL-2.0
/* Facts about a protocol: how it is framed, and how much a port segments for it. */

#include "caps_priv.h"

static const u8 framings[RDMA_PROTO_COUNT] = {
	[RDMA_PROTO_IB]		= RDMA_FRAMING_NATIVE,
	[RDMA_PROTO_OPA]	= RDMA_FRAMING_NATIVE,
	[RDMA_PROTO_ROCE_V1]	= RDMA_FRAMING_ETHERTYPE,
	[RDMA_PROTO_ROCE_V2]	= RDMA_FRAMING_UDP,
	[RDMA_PROTO_IWARP]	= RDMA_FRAMING_TCP,
	[RDMA_PROTO_USNIC]	= RDMA_FRAMING_ETHERTYPE,
	[RDMA_PROTO_USNIC_UDP]	= RDMA_FRAMING_UDP,
	[RDMA_PROTO_EFA]	= RDMA_FRAMING_NATIVE,
	[RDMA_PROTO_RAW_ETH]	= RDMA_FRAMING_ETHERTYPE,
};

/**
 * rdma_protocol_framing() - what carries a protocol's packets
 * @protocol: any value
 *
 * Context: Any.
 * Return: The framing, or RDMA_FRAMING_NONE if @protocol is not one.
 */
enum rdma_framing rdma_protocol_framing(enum rdma_protocol protocol)
{
	return protocol < RDMA_PROTO_COUNT ? framings[protocol] : RDMA_FRAMING_NONE;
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
 * rdma_max_lso() - the largest send that a port will segment
 * @device: any device, or NULL
 * @port: any number
 * @protocol: the protocol, or RDMA_PROTO_UNSPEC for the port's default
 * @qp_type: the QP's type; only UD has segmentation
 *
 * Context: Any.
 * Return: The limit in bytes, headers included, or 0 if there is no LSO.
 */
u32 rdma_max_lso(const struct ib_device *device, u32 port, enum rdma_protocol protocol,
		 enum ib_qp_type qp_type)
{
	const struct caps_port *cport;
	struct rdma_caps caps;
	u32 limit = 0;

	if (qp_type != IB_QPT_UD || protocol >= RDMA_PROTO_COUNT)
		return 0;

	rcu_read_lock_sched();
	cport = rdma_caps_find_port(device, port, &caps);
	if (cport)
		limit = cport->max_lso[protocol ?: READ_ONCE(cport->default_protocol)];
	rcu_read_unlock_sched();
	return limit;
}
EXPORT_SYMBOL_GPL(rdma_max_lso);
