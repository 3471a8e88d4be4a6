// SPDX-License-Identifier: GPL-2.0
/* Which fields a QP's completions can give, and which kind of header a RoCE datagram has. */

#include "rules.h"

#define ALL_FIELDS	((RDMA_WC_PKEY_INDEX << 1) - 1)

/* What a port needs to have a QP of @type; 0 if no capability stands for that. */
u64 caps_for_qp_type(enum ib_qp_type type)
{
	switch (type) {
	case IB_QPT_SMI:
		return RDMA_CAP_IB_SMI;
	case IB_QPT_GSI:
		return RDMA_CAP_IB_GS;
	case IB_QPT_RC:
		return RDMA_CAP_RC;
	case IB_QPT_UC:
		return RDMA_CAP_UC;
	case IB_QPT_UD:
		return RDMA_CAP_UD;
	default:
		return 0;
	}
}

/* Of the fields that such a QP has, those that the driver leaves out. */
static u32 unreported_fields(u32 faults, enum ib_qp_type qp_type)
{
	u32 fields = 0;

	if (faults & (qp_type == IB_QPT_UD ? WC_NO_VLAN_ON_UD : WC_NO_VLAN_ON_QP1))
		fields |= RDMA_WC_VLAN;
	if (qp_type == IB_QPT_GSI && (faults & WC_NO_SRC_QP_ON_QP1))
		fields |= RDMA_WC_SRC_QP | RDMA_WC_PATH;
	return fields;
}

/* Why a QP cannot give one field, or NULL if it can. */
static const char *why_no_field(struct rdma_caps caps, u32 faults, enum ib_qp_type qp_type,
				u32 field)
{
	u64 datagram_cap = caps_for_qp_type(qp_type) & ~(RDMA_CAP_RC | RDMA_CAP_UC);
	bool roce = rdma_protocols(caps) & RDMA_PROTOS_ROCE;
	/* A port with only an SMI has LIDs but no protocol. */
	bool lids = cap_ib_address(caps) || (rdma_protocols(caps) & caps_protocols_with(FACT_LIDS));

	if (field & ~ALL_FIELDS)
		return "there is no such field";
	if (!datagram_cap)
		return "only a datagram QP's completions tell of the sender";
	if (!(caps.bits & datagram_cap) || !(roce || lids))
		return "the port has no QP of this type";
	if (field == RDMA_WC_PKEY_INDEX && qp_type != IB_QPT_GSI)
		return "only QP1 reports the P_Key index";
	if (field & (RDMA_WC_SL | RDMA_WC_PATH_BITS) && roce)
		return "only InfiniBand and OPA have a service level and path bits";
	if (field & (RDMA_WC_DST_ADDR | RDMA_WC_VLAN) && !roce)
		return "only RoCE has a VLAN, and a destination in every packet";
	if (field & unreported_fields(faults, qp_type))
		return field == RDMA_WC_VLAN ? "the driver does not report the VLAN" :
					       "the driver does not report the source QP";
	return NULL;
}

/* Fill in a zeroed @reader, all but its addresses, or else a zeroed @refusal. */
int caps_plan_reader(struct rdma_caps caps, u32 faults, enum ib_qp_type qp_type, u32 fields,
		     struct rdma_wc_reader *reader, struct rdma_wc_refusal *refusal)
{
	u32 protocols = rdma_protocols(caps);

	for (u32 left = fields; left; left &= left - 1) {
		const char *cause = why_no_field(caps, faults, qp_type, left & -left);

		if (cause)
			refusal->fields |= left & -left;
		if (!refusal->cause)
			refusal->cause = cause;
	}
	if (refusal->fields)
		return fields & ~ALL_FIELDS ? -EINVAL : -EOPNOTSUPP;

	reader->fields = fields;
	if (qp_type == IB_QPT_GSI)
		reader->pkey_index_mask = U16_MAX;
	if ((protocols & RDMA_PROTOS_ROCE) && !(unreported_fields(faults, qp_type) & RDMA_WC_VLAN))
		reader->vlan_flag = IB_WC_WITH_VLAN;
	if (!(faults & WC_WRONG_HEADER_TYPE))
		reader->type_flag = IB_WC_WITH_NETWORK_HDR_TYPE;

	if (protocols & BIT(RDMA_PROTO_ROCE_V2))
		reader->roce_v2_fields = fields;
	if (protocols & BIT(RDMA_PROTO_ROCE_V1))
		reader->protocol = RDMA_PROTO_ROCE_V1;
	else
		reader->protocol = protocols & BIT(RDMA_PROTO_OPA) ? RDMA_PROTO_OPA : RDMA_PROTO_IB;
	return 0;
}

/*
 * An IPv4 header fills only the last 20 of a datagram's 40 bytes of header. The
 * first 20 stay as they were, and are often the start of an IPv6 header or a GRH.
 * The two readings overlap like this:
 *
 *	byte	20	24   26	   28  29     30	32	36
 *	IPv4	0x45..	id   frag  ttl UDP    checksum	source	destination
 *	IPv6	source	destination's prefix		its interface id
 *
 * RoCE v2 is UDP, and is never fragmented.
 */
static bool is_unfragmented(const union ib_gid *dgid)
{
	return !(gid_address(dgid)->s6_addr16[1] & ~htons(IP_DF));
}

static u32 ipv4_hash(__be32 address)
{
	return hash_32((__force u32)address, CAPS_IPV4_HASH_BITS);
}

static bool may_own_ipv4(const struct caps_own_addresses *own, __be32 address)
{
	return likely(test_bit(ipv4_hash(address), own->ipv4_hashes)) || ipv4_is_multicast(address);
}

/* Once there are too many to list, any prefix may be the port's. */
static bool may_own_prefix(const struct caps_own_addresses *own, const union ib_gid *gid)
{
	/* Pairs with caps_add_own_address(), so that each prefix counted is complete. */
	u32 count = smp_load_acquire(&own->prefix_count);

	while (unlikely(count--))
		if (count >= CAPS_MAX_PREFIXES || own->prefixes[count] == gid->global.subnet_prefix)
			return true;
	return false;
}

void caps_add_own_address(struct caps_own_addresses *own, const union ib_gid *gid)
{
	if (gid_family(gid) == AF_INET) {
		set_bit(ipv4_hash(gid_address(gid)->s6_addr32[3]), own->ipv4_hashes);
	} else if (is_unfragmented(gid) && gid->raw[5] == IPPROTO_UDP &&
		   !may_own_prefix(own, gid)) {
		if (own->prefix_count < CAPS_MAX_PREFIXES)
			own->prefixes[own->prefix_count] = gid->global.subnet_prefix;
		/* Pairs with may_own_prefix(). */
		smp_store_release(&own->prefix_count, own->prefix_count + 1);
	}
}

/* The checksum comes last: some hardware zeroes it, and IPv6 can happen to fit it. */
static noinline int decide_by_checksum(const struct caps_own_addresses *own,
				       const union rdma_network_hdr *hdr)
{
	bool ipv4_is_own = may_own_ipv4(own, hdr->roce4grh.daddr);
	bool other_is_own = may_own_prefix(own, &hdr->ibgrh.dgid);

	if (other_is_own && !ipv4_is_own)
		return 0;
	if (ip_fast_csum(&hdr->roce4grh, sizeof(hdr->roce4grh) / 4))
		return hdr->roce4grh.check ? 0 : -ENOTUNIQ;
	return !other_is_own && (ipv4_is_own || hdr->ibgrh.dgid.raw[0] != 0xff) ? 1 : -ENOTUNIQ;
}

/**
 * __rdma_wc_is_ipv4() - for the completion readers, decide a header that has two readings
 * @own: the port's addresses; a reading that alone is addressed to the port wins
 * @hdr: a header with the signature of IPv4, and also that of IPv6 or a GRH
 *
 * Context: Any.
 * Return: 1 if it is IPv4, 0 if it is the other, or -ENOTUNIQ.
 */
notrace int __rdma_wc_is_ipv4(const struct caps_own_addresses *own,
			      const union rdma_network_hdr *hdr)
{
	const union ib_gid *dgid = &hdr->ibgrh.dgid;

	if (!is_unfragmented(dgid))
		return 0;
	if (likely(dgid->raw[0] != 0xff && !may_own_prefix(own, dgid) &&
		   may_own_ipv4(own, hdr->roce4grh.daddr)))
		return 1;
	return decide_by_checksum(own, hdr);
}
EXPORT_SYMBOL_GPL(__rdma_wc_is_ipv4);
