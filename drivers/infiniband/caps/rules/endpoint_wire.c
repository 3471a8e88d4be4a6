// SPDX-License-Identifier: GPL-2.0
/* An endpoint's wire form, which users store: see Documentation/endpoints.rst. */

#include "rules.h"

#define WIRE_GRH_REQUIRED	BIT(0)
#define WIRE_QPN_MASK		GENMASK(23, 0)

struct endpoint_wire {
	u8 version;
	u8 protocol;
	__be16 protocols;
	__be16 flags;
	__be16 pkey;
	__be32 lid;
	__be32 qpn;
	__be32 qkey;
	u8 gid[16];
	u8 alt_gid[16];
	/* Version 1 ends here. */
	__be32 sm_lid;
	__be16 mtu;
} __packed;

static const u8 wire_lengths[RDMA_ENDPOINT_VERSION + 1] = {
	[1] = offsetof(struct endpoint_wire, sm_lid),
	[2] = sizeof(struct endpoint_wire),
};

static_assert(sizeof(struct endpoint_wire) == RDMA_ENDPOINT_LEN, "the wire form is fixed");

static const char * const fault_texts[] = {
	[RDMA_ENDPOINT_OK]		= "the endpoint is valid",
	[RDMA_ENDPOINT_SHORT]		= "the endpoint is too short",
	[RDMA_ENDPOINT_OVERSIZED]	= "the endpoint is too long",
	[RDMA_ENDPOINT_UNKNOWN_VERSION]	= "the endpoint's version is unknown",
	[RDMA_ENDPOINT_RESERVED]	= "the endpoint has a reserved bit set",
	[RDMA_ENDPOINT_UNKNOWN_PROTOCOL] = "the endpoint uses an unknown protocol",
	[RDMA_ENDPOINT_BAD_PROTOCOLS]	= "the endpoint's protocols do not fit the one it uses",
	[RDMA_ENDPOINT_BAD_LID]		= "the endpoint's LID does not fit its protocol",
	[RDMA_ENDPOINT_BAD_GID]		= "the endpoint's address is missing or not unicast",
	[RDMA_ENDPOINT_BAD_ALT_GID]	= "the endpoint's second address does not fit its first",
	[RDMA_ENDPOINT_BAD_PKEY]	= "the endpoint's P_Key does not fit its protocol",
	[RDMA_ENDPOINT_BAD_GRH]		= "the endpoint asks for a GRH, but has no use for LIDs",
	[RDMA_ENDPOINT_BAD_QPN]		= "the endpoint's QP number is wider than 24 bits",
	[RDMA_ENDPOINT_BAD_MTU]		= "the endpoint's MTU does not fit its protocol",
};

/**
 * rdma_endpoint_fault_text() - why a description was refused, as a line of text
 * @fault: any value
 *
 * Context: Any.
 * Return: Static text, such as "the endpoint is too short".
 */
const char *rdma_endpoint_fault_text(enum rdma_endpoint_fault fault)
{
	return fault < ARRAY_SIZE(fault_texts) ? fault_texts[fault] : "unknown";
}
EXPORT_SYMBOL_GPL(rdma_endpoint_fault_text);

static enum rdma_endpoint_fault check_addresses(const struct rdma_endpoint *endpoint)
{
	sa_family_t family = gid_family(&endpoint->gid);
	sa_family_t alt_family = gid_family(&endpoint->alt_gid);
	bool ip = caps_protocol_has(endpoint->protocol, FACT_IP);
	u32 max_lid = caps_protocols[endpoint->protocol].max_lid;

	if (endpoint->lid > max_lid || endpoint->sm_lid > max_lid)
		return RDMA_ENDPOINT_BAD_LID;
	/* Other protocols' GIDs are their drivers' business. */
	if ((caps_protocol_has(endpoint->protocol, FACT_IB_TRANSPORT) || (ip && family)) &&
	    !gid_is_unicast(&endpoint->gid))
		return RDMA_ENDPOINT_BAD_GID;
	if (alt_family && (!ip || !family || alt_family == family ||
			   !gid_is_unicast(&endpoint->alt_gid)))
		return RDMA_ENDPOINT_BAD_ALT_GID;
	return RDMA_ENDPOINT_OK;
}

static enum rdma_endpoint_fault check_endpoint(const struct rdma_endpoint *endpoint)
{
	enum rdma_protocol protocol = endpoint->protocol;
	bool has_pkeys = caps_protocol_has(protocol, FACT_IB_TRANSPORT);

	if (protocol == RDMA_PROTO_UNSPEC || protocol >= RDMA_PROTO_COUNT)
		return RDMA_ENDPOINT_UNKNOWN_PROTOCOL;
	if (endpoint->protocols & ~GENMASK(15, RDMA_PROTO_IB))
		return RDMA_ENDPOINT_RESERVED;
	/* Protocols that we do not know pass, or adding one would cut off older peers. */
	if (!(endpoint->protocols & BIT(protocol)) ||
	    (endpoint->protocols & RDMA_PROTOS_ALL & ~caps_kin(protocol)))
		return RDMA_ENDPOINT_BAD_PROTOCOLS;
	if (has_pkeys ? !(endpoint->pkey & CAPS_PKEY_PARTITION) : endpoint->pkey)
		return RDMA_ENDPOINT_BAD_PKEY;
	if (endpoint->grh_required && !caps_protocol_has(protocol, FACT_LIDS))
		return RDMA_ENDPOINT_BAD_GRH;
	if (endpoint->qpn & ~WIRE_QPN_MASK)
		return RDMA_ENDPOINT_BAD_QPN;
	if (endpoint->mtu && (!has_pkeys || (endpoint->mtu & (endpoint->mtu - 1)) ||
			      endpoint->mtu < CAPS_MIN_MTU || endpoint->mtu > CAPS_MAX_MTU))
		return RDMA_ENDPOINT_BAD_MTU;
	return check_addresses(endpoint);
}

static int report_fault(enum rdma_endpoint_fault found, enum rdma_endpoint_fault *fault)
{
	if (fault)
		*fault = found;
	if (found == RDMA_ENDPOINT_SHORT || found == RDMA_ENDPOINT_OVERSIZED)
		return -EMSGSIZE;
	if (found == RDMA_ENDPOINT_UNKNOWN_VERSION || found == RDMA_ENDPOINT_UNKNOWN_PROTOCOL)
		return -EPROTONOSUPPORT;
	return found ? -EINVAL : 0;
}

/**
 * rdma_endpoint_encode() - put an endpoint into its wire form
 * @endpoint: the endpoint
 * @wire: filled in, unless there is an error
 * @fault: gets the cause of an error, or RDMA_ENDPOINT_OK; may be NULL
 *
 * Context: Any.
 * Return: 0, or the error with which rdma_endpoint_decode() would refuse it.
 */
int rdma_endpoint_encode(const struct rdma_endpoint *endpoint, u8 wire[RDMA_ENDPOINT_LEN],
			 enum rdma_endpoint_fault *fault)
{
	struct endpoint_wire *out = (struct endpoint_wire *)wire;
	int err = report_fault(check_endpoint(endpoint), fault);

	if (err)
		return err;

	out->version = RDMA_ENDPOINT_VERSION;
	out->protocol = endpoint->protocol;
	out->protocols = cpu_to_be16(endpoint->protocols);
	out->flags = cpu_to_be16(endpoint->grh_required ? WIRE_GRH_REQUIRED : 0);
	out->pkey = cpu_to_be16(endpoint->pkey);
	out->lid = cpu_to_be32(endpoint->lid);
	out->qpn = cpu_to_be32(endpoint->qpn);
	out->qkey = cpu_to_be32(endpoint->qkey);
	memcpy(out->gid, &endpoint->gid, sizeof(out->gid));
	memcpy(out->alt_gid, &endpoint->alt_gid, sizeof(out->alt_gid));
	out->sm_lid = cpu_to_be32(endpoint->sm_lid);
	out->mtu = cpu_to_be16(endpoint->mtu);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_encode);

static enum rdma_endpoint_fault unpack_endpoint(struct rdma_endpoint *endpoint, const u8 *wire,
						size_t len)
{
	struct endpoint_wire in = {};
	u16 flags;

	if (!len)
		return RDMA_ENDPOINT_SHORT;
	if (!wire[0] || wire[0] > RDMA_ENDPOINT_VERSION)
		return RDMA_ENDPOINT_UNKNOWN_VERSION;
	if (len != wire_lengths[wire[0]])
		return len < wire_lengths[wire[0]] ? RDMA_ENDPOINT_SHORT : RDMA_ENDPOINT_OVERSIZED;

	/* What an earlier version lacks stays 0, for unknown. */
	memcpy(&in, wire, len);
	flags = be16_to_cpu(in.flags);
	if (flags & ~WIRE_GRH_REQUIRED)
		return RDMA_ENDPOINT_RESERVED;

	endpoint->protocol = in.protocol;
	endpoint->protocols = be16_to_cpu(in.protocols);
	endpoint->grh_required = flags & WIRE_GRH_REQUIRED;
	endpoint->pkey = be16_to_cpu(in.pkey);
	endpoint->lid = be32_to_cpu(in.lid);
	endpoint->qpn = be32_to_cpu(in.qpn);
	endpoint->qkey = be32_to_cpu(in.qkey);
	memcpy(&endpoint->gid, in.gid, sizeof(in.gid));
	memcpy(&endpoint->alt_gid, in.alt_gid, sizeof(in.alt_gid));
	endpoint->sm_lid = be32_to_cpu(in.sm_lid);
	endpoint->mtu = be16_to_cpu(in.mtu);
	return check_endpoint(endpoint);
}

/**
 * rdma_endpoint_decode() - read a peer's endpoint, which need not be trusted
 * @endpoint: filled in, unless there is an error
 * @wire: the bytes, at any alignment
 * @len: how many there are
 * @fault: gets the cause of an error, or RDMA_ENDPOINT_OK; may be NULL
 *
 * Context: Any.
 * Return: 0; -EMSGSIZE if @len is wrong; -EPROTONOSUPPORT if the version or the
 * protocol in use is unknown; -EINVAL if the contents are inconsistent.
 */
int rdma_endpoint_decode(struct rdma_endpoint *endpoint, const void *wire, size_t len,
			 enum rdma_endpoint_fault *fault)
{
	struct rdma_endpoint new = {};
	int err = report_fault(unpack_endpoint(&new, wire, len), fault);

	if (!err)
		*endpoint = new;
	return err;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_decode);
