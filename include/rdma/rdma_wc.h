/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_WC_H
#define RDMA_WC_H

#include <linux/if_vlan.h>
#include <net/ipv6.h>
#include <rdma/opa_addr.h>
#include <rdma/rdma_caps.h>

/**
 * DOC: Completions
 *
 * Which members of &struct ib_wc mean anything depends on the QP type, the
 * protocol and the driver. A ULP names the fields that it wants once, to
 * rdma_wc_reader_init(), which refuses those that the QP cannot give. It then
 * reads them from each completion of that QP in the same way on every fabric.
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
 *	The completion is not a receive.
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
 * struct rdma_wc_path - how a datagram came, and so how to answer it
 * @src: the sender, and the protocol
 * @dgid: the GID that it was sent to, which may be a group's; all zero if @src
 *	is only a LID
 * @src_qp: the sender's QP
 * @flow_label: from the GRH or IPv6 header, else 0
 * @vlan_id: the VLAN, or RDMA_WC_NO_VLAN if the driver reports none
 * @pkey_index: the P_Key's index on QP1, else 0
 * @traffic_class: from the GRH or IP header, else 0
 * @sl: the service level on InfiniBand and OPA, else 0
 * @path_bits: which of the port's LIDs it was sent to, else 0
 */
struct rdma_wc_path {
	struct rdma_wc_addr src;
	union ib_gid dgid;
	u32 src_qp;
	u32 flow_label;
	u16 vlan_id;
	u16 pkey_index;
	u8 traffic_class;
	u8 sl;
	u8 path_bits;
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

/* Private; public only so that it can be embedded and its readers inlined. */
struct rdma_wc_reader {
	u32 fields;
};

int rdma_wc_reader_init(struct rdma_wc_reader *reader, struct ib_device *device, u32 port,
			enum ib_qp_type qp_type, u32 fields, struct rdma_wc_refusal *refusal);
void rdma_wc_reader_destroy(struct rdma_wc_reader *reader);

int rdma_wc_src_addr(const struct rdma_wc_reader *reader, const struct ib_wc *wc,
		     const void *header, struct rdma_wc_addr *addr);
int rdma_wc_path(const struct rdma_wc_reader *reader, const struct ib_wc *wc,
		 const void *header, struct rdma_wc_path *path);

#endif /* RDMA_WC_H */
