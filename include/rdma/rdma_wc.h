/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_WC_H
#define RDMA_WC_H

#include <linux/if_vlan.h>
#include <net/ipv6.h>
#include <rdma/rdma_wc_layout.h>

/**
 * DOC: Completions
 *
 * Which members of &struct ib_wc mean anything depends on the QP type, the
 * protocol and the driver. A ULP names the fields that it wants once, to
 * rdma_wc_reader_init(), which refuses those that the QP cannot give. It then
 * reads them from each completion in the same way on every fabric.
 *
 * The readers run in any context, and neither sleep, allocate nor lock. Their
 * ``header`` is the first RDMA_WC_HEADER_LEN bytes of the receive buffer,
 * aligned to 8 bytes and synced for the CPU. They never guess. On an error they
 * write nothing, and return:
 *
 * -EINVAL
 *	The field was not declared.
 * -EIO
 *	The work request failed, so the completion has no fields.
 * -ENOMSG
 *	The completion is not the receive of a datagram.
 * -EBADMSG
 *	The header is of no protocol that the port has.
 * -ENOTUNIQ
 *	The header can be read in two ways, and nothing says which is right.
 */

/* What precedes the payload in a datagram's receive buffer, on every fabric. */
#define RDMA_WC_HEADER_LEN	sizeof(union rdma_network_hdr)

#define RDMA_WC_NO_VLAN		0xffff

/**
 * enum rdma_wc_field - what a ULP may want from a datagram's completion
 * @RDMA_WC_SRC_ADDR: rdma_wc_src_addr()
 * @RDMA_WC_SRC_QP: rdma_wc_src_qp()
 * @RDMA_WC_PATH: rdma_wc_path(), which is all that a reply needs
 * @RDMA_WC_SL: rdma_wc_sl(); InfiniBand and OPA only
 * @RDMA_WC_PATH_BITS: rdma_wc_path_bits(); InfiniBand and OPA only
 * @RDMA_WC_DST_ADDR: rdma_wc_dst_addr(); RoCE only
 * @RDMA_WC_VLAN: rdma_wc_vlan(); RoCE only
 * @RDMA_WC_PKEY_INDEX: rdma_wc_pkey_index(); QP1 only
 */
enum rdma_wc_field {
	RDMA_WC_SRC_ADDR	= BIT(0),
	RDMA_WC_SRC_QP		= BIT(1),
	RDMA_WC_PATH		= BIT(2),
	RDMA_WC_SL		= BIT(3),
	RDMA_WC_PATH_BITS	= BIT(4),
	RDMA_WC_DST_ADDR	= BIT(5),
	RDMA_WC_VLAN		= BIT(6),
	RDMA_WC_PKEY_INDEX	= BIT(7),
};

/**
 * enum rdma_wc_addr_type - what an address holds
 * @RDMA_WC_ADDR_NONE: nothing
 * @RDMA_WC_ADDR_LID16: an InfiniBand LID
 * @RDMA_WC_ADDR_LID32: an OPA LID
 * @RDMA_WC_ADDR_GID: a GID. On InfiniBand and OPA a source has a LID too, which
 *	is the last router's if the packet crossed one.
 * @RDMA_WC_ADDR_IPV4: an IPv4 address; the GID is its mapped form
 * @RDMA_WC_ADDR_IPV6: an IPv6 address, which is also the GID
 */
enum rdma_wc_addr_type {
	RDMA_WC_ADDR_NONE,
	RDMA_WC_ADDR_LID16,
	RDMA_WC_ADDR_LID32,
	RDMA_WC_ADDR_GID,
	RDMA_WC_ADDR_IPV4,
	RDMA_WC_ADDR_IPV6,
};

/**
 * struct rdma_wc_addr - one end of a datagram
 * @type: an &enum rdma_wc_addr_type
 * @protocol: the &enum rdma_protocol that the packet came by
 * @lid: the LID, or 0
 * @gid: the GID, or all zero
 * @ipv6: the same bytes, for RDMA_WC_ADDR_IPV6
 * @ipv4_prefix: the bytes that map an IPv4 address into @gid
 * @ipv4: the address, for RDMA_WC_ADDR_IPV4
 *
 * Every byte is defined, so an address can be compared with memcmp() or hashed.
 */
struct rdma_wc_addr {
	u16 type;
	u16 protocol;
	u32 lid;
	union {
		union ib_gid gid;
		struct in6_addr ipv6;
		struct {
			__be32 ipv4_prefix[3];
			__be32 ipv4;
		};
	};
};

/**
 * struct rdma_ud_path - how a datagram came, and so how to answer it
 * @src: the sender, and the protocol
 * @dgid: the GID that it was sent to, which may be a group's; all zero if @src
 *	is only a LID
 * @src_qp: the sender's QP
 * @flow_label: from the GRH or IPv6 header, else 0
 * @link: the next three, which lie as in &struct ib_wc, so that one move copies them
 * @pkey_index: the P_Key's index on QP1, else 0
 * @sl: the service level; on RoCE, the VLAN priority, or 0 if none is reported
 * @path_bits: which of the port's LIDs it was sent to, else 0
 * @vlan_id: the VLAN, or RDMA_WC_NO_VLAN if none is reported. Declare
 *	RDMA_WC_VLAN too, to be refused by a driver that never reports one.
 * @traffic_class: from the GRH or IP header, else 0
 */
struct rdma_ud_path {
	struct rdma_wc_addr src;
	union ib_gid dgid;
	u32 src_qp;
	u32 flow_label;
	union {
		u32 link;
		struct {
			u16 pkey_index;
			u8 sl;
			u8 path_bits;
		};
	};
	u16 vlan_id;
	u8 traffic_class;
};

static_assert(offsetof(struct ib_wc, pkey_index) % sizeof(u32) == 0 &&
	      offsetof(struct ib_wc, sl) == offsetofend(struct ib_wc, pkey_index) &&
	      offsetof(struct ib_wc, dlid_path_bits) == offsetofend(struct ib_wc, sl));

/**
 * struct rdma_wc_refusal - why a declaration was refused
 * @fields: every declared field that the QP cannot give
 * @cause: why not, for the first of them, as static text
 */
struct rdma_wc_refusal {
	u32 fields;
	const char *cause;
};

static __always_inline void __rdma_wc_set(struct rdma_wc_addr *addr, u16 type, u16 protocol,
					  u32 lid, union ib_gid gid)
{
	addr->type = type;
	addr->protocol = protocol;
	addr->lid = lid;
	addr->gid = gid;
}

/* @gid and @ipv4 are where the header would have this end's address. */
static __always_inline void __rdma_wc_addr(struct rdma_wc_addr *addr, const struct ib_wc *wc,
					   int layout, const union ib_gid *gid, const __be32 *ipv4)
{
	const union ib_gid none = {};

	if (layout == __RDMA_WC_IPV4) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_IPV4, RDMA_PROTO_ROCE_V2, 0, none);
		ipv6_addr_set_v4mapped(*ipv4, &addr->ipv6);
	} else if (layout == __RDMA_WC_IPV6) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_IPV6, RDMA_PROTO_ROCE_V2, 0, *gid);
	} else if (layout == __RDMA_WC_ROCE_V1) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_GID, RDMA_PROTO_ROCE_V1, 0, *gid);
	} else if (layout == __RDMA_WC_IB_GRH) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_GID, RDMA_PROTO_IB, wc->slid, *gid);
	} else if (layout == __RDMA_WC_OPA_GRH) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_GID, RDMA_PROTO_OPA, wc->slid, *gid);
	} else if (layout == __RDMA_WC_IB_NOTHING) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_LID16, RDMA_PROTO_IB, wc->slid, none);
	} else if (layout == __RDMA_WC_OPA_NOTHING) {
		/* hfi1 cuts the permissive LID to 16 bits, like any other. */
		__rdma_wc_set(addr, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA,
			      wc->slid == U16_MAX ? U32_MAX : wc->slid, none);
	} else {
		__rdma_wc_set(addr, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA, opa_get_lid_from_gid(gid),
			      none);
	}
}

/* mlx4 flags untagged frames too, as 0xffff. VLAN 0 carries only a priority. */
static __always_inline u16 __rdma_wc_vlan(const struct rdma_wc_reader *reader,
					  const struct ib_wc *wc)
{
	return (wc->wc_flags & reader->vlan_flag) && wc->vlan_id ? wc->vlan_id : RDMA_WC_NO_VLAN;
}

int rdma_wc_reader_init(struct rdma_wc_reader *reader, struct ib_device *device, u32 port,
			enum ib_qp_type qp_type, u32 fields, struct rdma_wc_refusal *refusal);
void rdma_wc_reader_destroy(struct rdma_wc_reader *reader);

/**
 * rdma_wc_src_addr() - who sent a datagram, and by which protocol
 * @reader: declared with RDMA_WC_SRC_ADDR
 * @wc: the completion
 * @header: the start of its buffer
 * @addr: filled in
 *
 * Context: Any.
 * Return: 0, or one of the readers' errors.
 */
static __always_inline int rdma_wc_src_addr(const struct rdma_wc_reader *reader,
					    const struct ib_wc *wc, const void *header,
					    struct rdma_wc_addr *addr)
{
	const union rdma_network_hdr *hdr = header;
	int layout = __rdma_wc_layout(reader, wc, hdr, RDMA_WC_SRC_ADDR);

	if (unlikely(layout < 0))
		return layout;
	__rdma_wc_addr(addr, wc, layout, &hdr->ibgrh.sgid, &hdr->roce4grh.saddr);
	return 0;
}

/**
 * rdma_wc_dst_addr() - which address a RoCE datagram was sent to
 * @reader: declared with RDMA_WC_DST_ADDR
 * @wc: the completion
 * @header: the start of its buffer
 * @addr: filled in with one of the port's addresses, or a group's
 *
 * Context: Any.
 * Return: 0, or one of the readers' errors.
 */
static __always_inline int rdma_wc_dst_addr(const struct rdma_wc_reader *reader,
					    const struct ib_wc *wc, const void *header,
					    struct rdma_wc_addr *addr)
{
	const union rdma_network_hdr *hdr = header;
	int layout = __rdma_wc_layout(reader, wc, hdr, RDMA_WC_DST_ADDR);

	if (unlikely(layout < 0))
		return layout;
	__rdma_wc_addr(addr, wc, layout, &hdr->ibgrh.dgid, &hdr->roce4grh.daddr);
	return 0;
}

/**
 * rdma_wc_path() - all that is known of how a datagram came
 * @reader: declared with RDMA_WC_PATH
 * @wc: the completion
 * @header: the start of its buffer
 * @path: filled in. It does not refer to @wc or @header.
 *
 * Context: Any.
 * Return: 0, or one of the readers' errors.
 */
static __always_inline int rdma_wc_path(const struct rdma_wc_reader *reader,
					const struct ib_wc *wc, const void *header,
					struct rdma_ud_path *path)
{
	const union rdma_network_hdr *hdr = header;
	int layout = __rdma_wc_layout(reader, wc, hdr, RDMA_WC_PATH);
	u32 flow;

	if (unlikely(layout < 0))
		return layout;

	__rdma_wc_addr(&path->src, wc, layout, &hdr->ibgrh.sgid, &hdr->roce4grh.saddr);
	if (layout == __RDMA_WC_IPV4) {
		ipv6_addr_set_v4mapped(hdr->roce4grh.daddr, (struct in6_addr *)&path->dgid);
		path->traffic_class = hdr->roce4grh.tos;
		path->flow_label = 0;
	} else if (layout >= __RDMA_WC_IB_NOTHING) {
		path->dgid = (union ib_gid){};
		path->traffic_class = 0;
		path->flow_label = 0;
	} else {
		flow = be32_to_cpu(hdr->ibgrh.version_tclass_flow);
		path->dgid = hdr->ibgrh.dgid;
		path->traffic_class = flow >> 20;
		path->flow_label = flow & IB_GRH_FLOWLABEL_MASK;
	}

	path->vlan_id = layout <= __RDMA_WC_ROCE_V1 ? __rdma_wc_vlan(reader, wc) : RDMA_WC_NO_VLAN;
	path->src_qp = wc->src_qp;
	path->link = *(const u32 *)&wc->pkey_index & reader->link_mask;
	if (layout <= __RDMA_WC_ROCE_V1 && (wc->wc_flags & IB_WC_WITH_VLAN))
		path->sl = wc->sl & (VLAN_PRIO_MASK >> VLAN_PRIO_SHIFT);
	return 0;
}

/**
 * rdma_wc_src_qp() - the QP that sent a datagram
 * @reader: declared with RDMA_WC_SRC_QP
 * @wc: the completion
 *
 * Context: Any.
 * Return: The QP number, or one of the readers' errors.
 */
static __always_inline int rdma_wc_src_qp(const struct rdma_wc_reader *reader,
					  const struct ib_wc *wc)
{
	return __rdma_wc_check(reader, wc, RDMA_WC_SRC_QP) ?: wc->src_qp;
}

/**
 * rdma_wc_sl() - a datagram's service level
 * @reader: declared with RDMA_WC_SL
 * @wc: the completion
 *
 * Context: Any.
 * Return: The service level, or one of the readers' errors.
 */
static __always_inline int rdma_wc_sl(const struct rdma_wc_reader *reader, const struct ib_wc *wc)
{
	return __rdma_wc_check(reader, wc, RDMA_WC_SL) ?: wc->sl;
}

/**
 * rdma_wc_path_bits() - which of the port's LIDs a datagram was sent to
 * @reader: declared with RDMA_WC_PATH_BITS
 * @wc: the completion
 *
 * Context: Any.
 * Return: The LID's low LMC bits, or one of the readers' errors.
 */
static __always_inline int rdma_wc_path_bits(const struct rdma_wc_reader *reader,
					     const struct ib_wc *wc)
{
	return __rdma_wc_check(reader, wc, RDMA_WC_PATH_BITS) ?: wc->dlid_path_bits;
}

/**
 * rdma_wc_vlan() - the VLAN that a datagram came on
 * @reader: declared with RDMA_WC_VLAN
 * @wc: the completion
 *
 * Context: Any.
 * Return: The VLAN, RDMA_WC_NO_VLAN, or one of the readers' errors.
 */
static __always_inline int rdma_wc_vlan(const struct rdma_wc_reader *reader, const struct ib_wc *wc)
{
	return __rdma_wc_check(reader, wc, RDMA_WC_VLAN) ?: __rdma_wc_vlan(reader, wc);
}

/**
 * rdma_wc_pkey_index() - the partition that a management datagram came in
 * @reader: declared with RDMA_WC_PKEY_INDEX
 * @wc: the completion
 *
 * Context: Any.
 * Return: The P_Key's index, or one of the readers' errors.
 */
static __always_inline int rdma_wc_pkey_index(const struct rdma_wc_reader *reader,
					      const struct ib_wc *wc)
{
	return __rdma_wc_check(reader, wc, RDMA_WC_PKEY_INDEX) ?: wc->pkey_index;
}

#endif /* RDMA_WC_H */
