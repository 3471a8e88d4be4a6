/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_WC_H
#define RDMA_WC_H

#include <rdma/rdma_caps.h>
#ifdef __KERNEL__
#include <rdma/opa_addr.h>
#endif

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
	u16 pkey_index;
	u8 sl;
	u8 path_bits;
	u16 vlan_id;
	u8 traffic_class;
};

/**
 * struct rdma_wc_refusal - why a declaration was refused
 * @fields: every declared field that the QP cannot give
 * @cause: why not, for the first of them, as static text
 */
struct rdma_wc_refusal {
	u32 fields;
	const char *cause;
};

struct caps_own_addresses;

/* Private, and immutable after rdma_wc_reader_init(). */
struct rdma_wc_reader {
	u16 fields;
	u16 roce_v2_fields;		/* @fields if the port has RoCE v2, else 0 */
	u16 protocol;			/* that of a datagram which is not RoCE v2 */
	u16 pkey_index_mask;		/* 0 unless the QP reports the index */
	int type_flag;			/* IB_WC_WITH_NETWORK_HDR_TYPE, or 0 to ignore it */
	int vlan_flag;			/* IB_WC_WITH_VLAN, likewise */
	struct caps_own_addresses *own;	/* NULL unless the port has RoCE v2 */
};

int __rdma_wc_is_ipv4(const struct caps_own_addresses *own, const union rdma_network_hdr *hdr);

/* IPv6 and a GRH start with version 6, and name the next header: UDP or the BTH. */
static __always_inline int __rdma_wc_long_header(const struct rdma_wc_reader *reader,
						 const union rdma_network_hdr *hdr)
{
	if (hdr->reserved[0] < 0x60 || hdr->reserved[0] > 0x6f)
		return -EBADMSG;
	if (hdr->ibgrh.next_hdr == IPPROTO_UDP)
		return RDMA_NETWORK_IPV6;
	return hdr->ibgrh.next_hdr == 0x1b && reader->protocol == RDMA_PROTO_ROCE_V1 ?
	       RDMA_NETWORK_ROCE_V1 : -EBADMSG;
}

/* For a driver that does not flag the type. An IPv4 header without options starts with 0x45. */
static __always_inline int __rdma_wc_network_type(const struct rdma_wc_reader *reader,
						  const union rdma_network_hdr *hdr)
{
	int is_ipv4 = 0;

	if (*(const u8 *)&hdr->roce4grh == 0x45 && hdr->roce4grh.protocol == IPPROTO_UDP)
		is_ipv4 = __rdma_wc_long_header(reader, hdr) < 0 ? 1 :
			  __rdma_wc_is_ipv4(reader->own, hdr);
	if (is_ipv4 > 0)
		return RDMA_NETWORK_IPV4;
	return is_ipv4 ? -ENOTUNIQ : __rdma_wc_long_header(reader, hdr);
}

#ifdef __KERNEL__
static __always_inline int __rdma_wc_check(const struct ib_wc *wc)
{
	enum ib_qp_type type;

	if (unlikely(wc->status != IB_WC_SUCCESS || wc->opcode != IB_WC_RECV))
		return wc->status != IB_WC_SUCCESS ? -EIO : -ENOMSG;
	if (likely(wc->qp->qp_type == IB_QPT_UD))
		return 0;

	/* A CQ may serve connected QPs too. mlx5's QP1 completes under a private type. */
	type = READ_ONCE(wc->qp->qp_type);
	return type == IB_QPT_SMI || type == IB_QPT_GSI || type == IB_QPT_RESERVED2 ? 0 : -ENOMSG;
}

static __always_inline int __rdma_wc_field(const struct rdma_wc_reader *reader,
					   const struct ib_wc *wc, u32 field, int value)
{
	int err = likely(reader->fields & field) ? __rdma_wc_check(wc) : -EINVAL;

	return err ? err : value;
}

static __always_inline void __rdma_wc_set(struct rdma_wc_addr *addr, u16 type, u16 protocol,
					  u32 lid, union ib_gid gid)
{
	addr->type = type;
	addr->protocol = protocol;
	addr->lid = lid;
	addr->gid = gid;
}

/* Returns false if @type is none of RoCE's. */
static __always_inline bool __rdma_wc_set_roce(struct rdma_wc_addr *addr, int type,
					       const union ib_gid *gid, const __be32 *ipv4)
{
	if (type == RDMA_NETWORK_IPV4) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_IPV4, RDMA_PROTO_ROCE_V2, 0, (union ib_gid){});
		ipv6_addr_set_v4mapped(*ipv4, &addr->ipv6);
	} else if (type == RDMA_NETWORK_IPV6) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_IPV6, RDMA_PROTO_ROCE_V2, 0, *gid);
	} else if (likely(type == RDMA_NETWORK_ROCE_V1)) {
		__rdma_wc_set(addr, RDMA_WC_ADDR_GID, RDMA_PROTO_ROCE_V1, 0, *gid);
	} else {
		return false;
	}
	return true;
}

/* Read @field, an address that @hdr has at @gid or at @ipv4. */
static __always_inline int __rdma_wc_addr(const struct rdma_wc_reader *reader,
					  const struct ib_wc *wc, u32 field, const void *hdr,
					  const union ib_gid *gid, const __be32 *ipv4,
					  struct rdma_wc_addr *addr)
{
	const union ib_gid none = {};
	int err, type;

	if (reader->roce_v2_fields & field) {
		err = __rdma_wc_check(wc);
		if (err)
			return err;
		/* bnxt_re can flag a type that does not exist. */
		if ((wc->wc_flags & reader->type_flag) &&
		    __rdma_wc_set_roce(addr, wc->network_hdr_type, gid, ipv4))
			return 0;
		type = __rdma_wc_network_type(reader, hdr);
		return __rdma_wc_set_roce(addr, type, gid, ipv4) ? 0 : type;
	}

	err = __rdma_wc_field(reader, wc, field, 0);
	if (err)
		return err;
	if (reader->protocol == RDMA_PROTO_IB && (wc->wc_flags & IB_WC_GRH))
		__rdma_wc_set(addr, RDMA_WC_ADDR_GID, RDMA_PROTO_IB, wc->slid, *gid);
	else if (reader->protocol == RDMA_PROTO_IB)
		__rdma_wc_set(addr, RDMA_WC_ADDR_LID16, RDMA_PROTO_IB, wc->slid, none);
	else if (reader->protocol == RDMA_PROTO_ROCE_V1)
		__rdma_wc_set_roce(addr, RDMA_NETWORK_ROCE_V1, gid, ipv4);
	else if (!(wc->wc_flags & IB_WC_GRH))	/* hfi1 cuts the permissive LID to 16 bits. */
		__rdma_wc_set(addr, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA,
			      wc->slid == U16_MAX ? U32_MAX : wc->slid, none);
	else if (ib_is_opa_gid(gid))	/* The driver has made this GRH up, to carry a wide LID. */
		__rdma_wc_set(addr, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA, opa_get_lid_from_gid(gid),
			      none);
	else
		__rdma_wc_set(addr, RDMA_WC_ADDR_GID, RDMA_PROTO_OPA, wc->slid, *gid);
	return 0;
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

	return __rdma_wc_addr(reader, wc, RDMA_WC_SRC_ADDR, hdr, &hdr->ibgrh.sgid,
			      &hdr->roce4grh.saddr, addr);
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

	return __rdma_wc_addr(reader, wc, RDMA_WC_DST_ADDR, hdr, &hdr->ibgrh.dgid,
			      &hdr->roce4grh.daddr, addr);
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
	u32 flow;
	int err;

	err = __rdma_wc_addr(reader, wc, RDMA_WC_PATH, hdr, &hdr->ibgrh.sgid, &hdr->roce4grh.saddr,
			     &path->src);
	if (err)
		return err;

	path->flow_label = 0;
	if (path->src.type == RDMA_WC_ADDR_IPV4) {
		ipv6_addr_set_v4mapped(hdr->roce4grh.daddr, (struct in6_addr *)&path->dgid);
		path->traffic_class = hdr->roce4grh.tos;
	} else if (path->src.type == RDMA_WC_ADDR_LID16 || path->src.type == RDMA_WC_ADDR_LID32) {
		path->dgid = (union ib_gid){};
		path->traffic_class = 0;
	} else {
		flow = be32_to_cpu(hdr->ibgrh.version_tclass_flow);
		path->dgid = hdr->ibgrh.dgid;
		path->traffic_class = flow >> 20;
		path->flow_label = flow & IB_GRH_FLOWLABEL_MASK;
	}

	if (!(BIT(path->src.protocol) & RDMA_PROTOS_ROCE)) {
		path->sl = wc->sl;
		path->path_bits = wc->dlid_path_bits;
	} else {
		/* The tag's three bits of priority. */
		path->sl = wc->wc_flags & IB_WC_WITH_VLAN ? wc->sl & 7 : 0;
		path->path_bits = 0;
	}
	path->vlan_id = __rdma_wc_vlan(reader, wc);
	path->src_qp = wc->src_qp;
	path->pkey_index = wc->pkey_index & reader->pkey_index_mask;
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
	return __rdma_wc_field(reader, wc, RDMA_WC_SRC_QP, wc->src_qp);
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
	return __rdma_wc_field(reader, wc, RDMA_WC_SL, wc->sl);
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
	return __rdma_wc_field(reader, wc, RDMA_WC_PATH_BITS, wc->dlid_path_bits);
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
	return __rdma_wc_field(reader, wc, RDMA_WC_VLAN, __rdma_wc_vlan(reader, wc));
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
	return __rdma_wc_field(reader, wc, RDMA_WC_PKEY_INDEX, wc->pkey_index);
}
#endif /* __KERNEL__ */

#endif /* RDMA_WC_H */
