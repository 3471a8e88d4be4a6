/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling what a completion's header holds. All of this is private to
 * <rdma/rdma_wc.h>. It is in a header so that a reader can be embedded, and the
 * calls that use it inlined.
 */
#ifndef RDMA_WC_LAYOUT_H
#define RDMA_WC_LAYOUT_H

#include <linux/hash.h>
#include <net/ip.h>
#include <rdma/opa_addr.h>
#include <rdma/rdma_caps.h>

#define RDMA_WC_IPV4_HASH_BITS	8
#define RDMA_WC_MAX_PREFIXES	8

/*
 * A summary of the addresses that a RoCE v2 port has had since its first reader
 * came. It only grows, since a packet can wait in a CQ for longer than its address
 * lives. Readers take no lock.
 */
struct rdma_wc_own {
	/* IPv6 /64 prefixes that look like bytes 4-11 of an IPv4 header. */
	u32 prefix_count;
	__be64 prefixes[RDMA_WC_MAX_PREFIXES];
	DECLARE_BITMAP(ipv4_hashes, 1 << RDMA_WC_IPV4_HASH_BITS);
};

/*
 * Immutable after rdma_wc_reader_init(). @fields has those
 * declared under each protocol that the port receives, and under
 * RDMA_PROTO_UNSPEC, so one test checks the declaration and picks the fabric.
 */
struct rdma_wc_reader {
	u16 fields[RDMA_PROTO_ROCE_V2 + 1];
	u32 link_mask;		/* which of the P_Key index, SL and path bits mean anything */
	int type_flag;		/* IB_WC_WITH_NETWORK_HDR_TYPE, if it can be believed */
	int vlan_flag;		/* IB_WC_WITH_VLAN, likewise */
	struct rdma_wc_own *own;	/* the port's, if it has RoCE v2 */
};

/* What a header holds: RoCE first, and those without GIDs last. */
enum {
	__RDMA_WC_IPV4,
	__RDMA_WC_IPV6,
	__RDMA_WC_ROCE_V1,
	__RDMA_WC_IB_GRH,
	__RDMA_WC_OPA_GRH,
	__RDMA_WC_IB_NOTHING,
	__RDMA_WC_OPA_NOTHING,
	__RDMA_WC_OPA_LID,	/* a GRH that the driver made up, to carry a wide LID */
};

#define __RDMA_WC_IPV4_START	0x45	/* version 4, no options */
#define __RDMA_WC_NEXT_IS_BTH	0x1b

/* mlx5's QP1 completes under a private QP type. */
static __always_inline bool __rdma_wc_is_datagram_qp(const struct ib_qp *qp)
{
	enum ib_qp_type type;

	if (likely(qp->qp_type == IB_QPT_UD))
		return true;
	type = READ_ONCE(qp->qp_type);
	return type == IB_QPT_SMI || type == IB_QPT_GSI || type == IB_QPT_RESERVED2;
}

static __always_inline int __rdma_wc_usable(const struct ib_wc *wc)
{
	if (unlikely(wc->status != IB_WC_SUCCESS || wc->opcode != IB_WC_RECV))
		return wc->status != IB_WC_SUCCESS ? -EIO : -ENOMSG;
	/* A CQ may be shared, and rxe sets IB_WC_GRH on connected QPs' receives too. */
	return likely(__rdma_wc_is_datagram_qp(wc->qp)) ? 0 : -ENOMSG;
}

static __always_inline int __rdma_wc_check(const struct rdma_wc_reader *reader,
					   const struct ib_wc *wc, u16 field)
{
	return likely(reader->fields[RDMA_PROTO_UNSPEC] & field) ? __rdma_wc_usable(wc) : -EINVAL;
}

static __always_inline u32 __rdma_wc_ipv4_hash(__be32 address)
{
	return hash_32((__force u32)address, RDMA_WC_IPV4_HASH_BITS);
}

/* Once there are too many to list, any prefix may be the port's. */
static __always_inline bool __rdma_wc_has_prefix(const struct rdma_wc_own *own, __be64 prefix)
{
	/* Pairs with learn() in wc_own.c, so that each prefix counted is complete. */
	u32 count = smp_load_acquire(&own->prefix_count);

	if (likely(!count))
		return false;
	if (count > RDMA_WC_MAX_PREFIXES)
		return true;
	while (count--)
		if (own->prefixes[count] == prefix)
			return true;
	return false;
}

/* RoCE v2 is UDP, and is never fragmented. */
static __always_inline bool __rdma_wc_mimics_ipv4(const union ib_gid *dgid)
{
	const __be16 *frag_off = (const __be16 *)&dgid->raw[2];

	return !(*frag_off & ~htons(IP_DF)) && dgid->raw[5] == IPPROTO_UDP;
}

/*
 * Choose between IPv4 and @rival, which is IPv6 or a GRH, by which of the two
 * readings is addressed to the port. They overlap like this:
 *
 *	byte	20	24   26	   28  29     30	32	36
 *	IPv4	0x45..	id   frag  ttl UDP    checksum	source	destination
 *	IPv6	source	destination's prefix		its interface id
 */
static __always_inline int __rdma_wc_settle(const struct rdma_wc_own *own,
					    const union rdma_network_hdr *hdr, int rival)
{
	const union ib_gid *dgid = &hdr->ibgrh.dgid;
	const struct iphdr *ip = &hdr->roce4grh;
	bool may_be_ipv4, own_rival, group_rival;

	if (!__rdma_wc_mimics_ipv4(dgid))
		return rival;

	may_be_ipv4 = likely(test_bit(__rdma_wc_ipv4_hash(ip->daddr), own->ipv4_hashes)) ||
		      ipv4_is_multicast(ip->daddr);
	own_rival = __rdma_wc_has_prefix(own, dgid->global.subnet_prefix);
	group_rival = dgid->raw[0] == 0xff;

	if (may_be_ipv4 && !own_rival && !group_rival)
		return __RDMA_WC_IPV4;
	if (own_rival && !may_be_ipv4)
		return rival;

	/* A checksum alone does not do: some hardware zeroes it, and IPv6 can happen to fit it. */
	if (ip_fast_csum(ip, sizeof(*ip) / 4))
		return ip->check ? rival : -ENOTUNIQ;
	return !own_rival && (may_be_ipv4 || !group_rival) ? __RDMA_WC_IPV4 : -ENOTUNIQ;
}

/* An IPv4 header leaves the first 20 bytes as they were, often half an IPv6 header. */
static __always_inline int __rdma_wc_parse(const struct rdma_wc_reader *reader,
					   const union rdma_network_hdr *hdr)
{
	const u8 *ipv4 = (const u8 *)&hdr->roce4grh;
	int rival = -EBADMSG;

	if ((u8)(hdr->reserved[0] - 0x60) <= 0xf) {
		if (hdr->ibgrh.next_hdr == IPPROTO_UDP)
			rival = __RDMA_WC_IPV6;
		else if (hdr->ibgrh.next_hdr == __RDMA_WC_NEXT_IS_BTH &&
			 reader->fields[RDMA_PROTO_ROCE_V1])
			rival = __RDMA_WC_ROCE_V1;
	}

	if (*ipv4 != __RDMA_WC_IPV4_START || hdr->roce4grh.protocol != IPPROTO_UDP)
		return rival;
	return rival < 0 ? __RDMA_WC_IPV4 : __rdma_wc_settle(reader->own, hdr, rival);
}

/* RoCE always has a header, though bnxt_re sets IB_WC_GRH on QP1 alone. */
static __always_inline int __rdma_wc_roce_layout(const struct rdma_wc_reader *reader,
						 const struct ib_wc *wc,
						 const union rdma_network_hdr *hdr)
{
	/* bnxt_re can also report a type that does not exist. */
	if (wc->wc_flags & reader->type_flag) {
		if (wc->network_hdr_type == RDMA_NETWORK_IPV4)
			return __RDMA_WC_IPV4;
		if (wc->network_hdr_type == RDMA_NETWORK_IPV6)
			return __RDMA_WC_IPV6;
		if (likely(wc->network_hdr_type == RDMA_NETWORK_ROCE_V1))
			return __RDMA_WC_ROCE_V1;
	}
	return __rdma_wc_parse(reader, hdr);
}

static __always_inline int __rdma_wc_opa_layout(const struct ib_wc *wc,
						const union rdma_network_hdr *hdr)
{
	if (!(wc->wc_flags & IB_WC_GRH))
		return __RDMA_WC_OPA_NOTHING;
	return ib_is_opa_gid(&hdr->ibgrh.sgid) ? __RDMA_WC_OPA_LID : __RDMA_WC_OPA_GRH;
}

static __always_inline int __rdma_wc_layout(const struct rdma_wc_reader *reader,
					    const struct ib_wc *wc,
					    const union rdma_network_hdr *hdr, u16 field)
{
	if (reader->fields[RDMA_PROTO_ROCE_V2] & field)
		return __rdma_wc_usable(wc) ?: __rdma_wc_roce_layout(reader, wc, hdr);
	if (reader->fields[RDMA_PROTO_IB] & field)
		return __rdma_wc_usable(wc) ?:
		       wc->wc_flags & IB_WC_GRH ? __RDMA_WC_IB_GRH : __RDMA_WC_IB_NOTHING;
	if (reader->fields[RDMA_PROTO_OPA] & field)
		return __rdma_wc_usable(wc) ?: __rdma_wc_opa_layout(wc, hdr);
	return __rdma_wc_check(reader, wc, field) ?: __RDMA_WC_ROCE_V1;
}

#endif /* RDMA_WC_LAYOUT_H */
