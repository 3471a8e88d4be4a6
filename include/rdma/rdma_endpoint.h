/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_ENDPOINT_H
#define RDMA_ENDPOINT_H

#include <rdma/rdma_route.h>
#ifdef __KERNEL__
#include <rdma/rdma_qp.h>
#endif

/**
 * DOC: Endpoints
 *
 * A QP type hides several protocols, so one UD QP may not reach another. Each
 * side describes itself with rdma_endpoint_describe(), and sends the result of
 * rdma_endpoint_encode() by any other channel. rdma_endpoint_decode() checks
 * what arrives, and rdma_endpoint_match() says whether the two are compatible.
 * It does not say that they are connected.
 */

/**
 * struct rdma_endpoint - what a peer must know of a port; a plain value
 * @protocols: BIT() of each protocol that it answers on. A newer peer may set
 *	bits that this kernel does not know.
 * @protocol: the one of them that it sends by
 * @gid: the GID that it sends from. On RoCE and iWARP this is an IP address,
 *	with IPv4 mapped into IPv6. iWARP's is all zero if unknown.
 * @alt_gid: on RoCE and iWARP, its address in the other IP family; else, or if
 *	it has none, all zero
 * @lid: on InfiniBand and OPA, its LID, once it has one; else 0
 * @qpn: the QP to send to, or 0. The ULP fills this in.
 * @qkey: the Q_Key to send with, for a UD QP. The ULP fills this in.
 * @pkey: on InfiniBand, OPA and RoCE, its P_Key with the membership bit; else 0
 * @grh_required: on InfiniBand and OPA, packets reach it only with a GRH
 * @mtu: on InfiniBand, OPA and RoCE, the most bytes that a packet of its carries; 0 if unknown
 * @sm_lid: on InfiniBand and OPA, the LID of its subnet manager; 0 if unknown
 */
struct rdma_endpoint {
	u32 protocols;
	enum rdma_protocol protocol;
	union ib_gid gid;
	union ib_gid alt_gid;
	u32 lid;
	u32 qpn;
	u32 qkey;
	u16 pkey;
	bool grh_required;
	u16 mtu;
	u32 sm_lid;
};

/* The wire form that is written, and its length in bytes. Earlier versions are read too. */
#define RDMA_ENDPOINT_VERSION	2
#define RDMA_ENDPOINT_LEN	58

/**
 * enum rdma_endpoint_fault - why a description is refused
 * @RDMA_ENDPOINT_OK: it is not
 * @RDMA_ENDPOINT_SHORT: it has too few bytes
 * @RDMA_ENDPOINT_OVERSIZED: it has too many
 * @RDMA_ENDPOINT_UNKNOWN_VERSION: its version is 0, or later than RDMA_ENDPOINT_VERSION
 * @RDMA_ENDPOINT_RESERVED: a reserved bit is set
 * @RDMA_ENDPOINT_UNKNOWN_PROTOCOL: the protocol in use is none that we know
 * @RDMA_ENDPOINT_BAD_PROTOCOLS: those supported omit the one in use, or could
 *	not share its address
 * @RDMA_ENDPOINT_BAD_LID: a LID is not a unicast LID of that protocol
 * @RDMA_ENDPOINT_BAD_GID: the address is missing, or is not unicast
 * @RDMA_ENDPOINT_BAD_ALT_GID: the second address is not of the other IP family
 * @RDMA_ENDPOINT_BAD_PKEY: the P_Key is invalid, or the protocol has none
 * @RDMA_ENDPOINT_BAD_GRH: it asks for a GRH on a protocol that has no LIDs
 * @RDMA_ENDPOINT_BAD_QPN: the QP number is wider than 24 bits
 * @RDMA_ENDPOINT_BAD_MTU: the protocol has no such MTU
 */
enum rdma_endpoint_fault {
	RDMA_ENDPOINT_OK,
	RDMA_ENDPOINT_SHORT,
	RDMA_ENDPOINT_OVERSIZED,
	RDMA_ENDPOINT_UNKNOWN_VERSION,
	RDMA_ENDPOINT_RESERVED,
	RDMA_ENDPOINT_UNKNOWN_PROTOCOL,
	RDMA_ENDPOINT_BAD_PROTOCOLS,
	RDMA_ENDPOINT_BAD_LID,
	RDMA_ENDPOINT_BAD_GID,
	RDMA_ENDPOINT_BAD_ALT_GID,
	RDMA_ENDPOINT_BAD_PKEY,
	RDMA_ENDPOINT_BAD_GRH,
	RDMA_ENDPOINT_BAD_QPN,
	RDMA_ENDPOINT_BAD_MTU,
};

/**
 * enum rdma_mismatch - a reason why an initiator cannot talk to a responder
 * @RDMA_MISMATCH_PROTOCOL: the responder lacks the initiator's protocol
 * @RDMA_MISMATCH_FAMILY: it has no address in the initiator's IP family
 * @RDMA_MISMATCH_PARTITION: their P_Keys name different partitions
 * @RDMA_MISMATCH_MEMBERSHIP: neither is a full member of the partition
 * @RDMA_MISMATCH_MTU: on RoCE, the RDMA CM would send packets too large for the responder.
 *	It is not given where both have a QP number: such peers agree on the lesser MTU.
 * @RDMA_MISMATCH_SUBNET: on InfiniBand and OPA, they are on different fabrics
 */
enum rdma_mismatch {
	RDMA_MISMATCH_PROTOCOL		= BIT(0),
	RDMA_MISMATCH_FAMILY		= BIT(1),
	RDMA_MISMATCH_PARTITION		= BIT(2),
	RDMA_MISMATCH_MEMBERSHIP	= BIT(3),
	RDMA_MISMATCH_MTU		= BIT(4),
	RDMA_MISMATCH_SUBNET		= BIT(5),
};

/**
 * struct rdma_match - whether an initiator can talk to a responder, and why not
 * @mismatches: every &enum rdma_mismatch that applies; 0 if they are compatible
 * @protocol: the initiator's protocol, which replies go by too
 * @responder_protocols: the protocols that the responder supports
 * @common_protocols: those that both support, any of which would work
 * @family: the initiator's IP family, or AF_UNSPEC
 * @responder_family: the responder's IP family, or AF_UNSPEC; @family if it has
 *	an address in that one
 * @common_family: a family that both have and that would work, or AF_UNSPEC
 * @pkey: the initiator's P_Key
 * @responder_pkey: the responder's P_Key
 * @working_pkey: a P_Key with which the initiator would reach the responder
 * @mtu: the initiator's MTU, or 0
 * @responder_mtu: the responder's MTU, or 0
 */
struct rdma_match {
	u32 mismatches;
	enum rdma_protocol protocol;
	u32 responder_protocols;
	u32 common_protocols;
	sa_family_t family;
	sa_family_t responder_family;
	sa_family_t common_family;
	u16 pkey;
	u16 responder_pkey;
	u16 working_pkey;
	u16 mtu;
	u16 responder_mtu;
};

/* Room for a match that names every mismatch and every protocol. */
#define RDMA_MATCH_LEN	640

int rdma_endpoint_describe(struct rdma_endpoint *endpoint, const struct ib_gid_attr *sgid_attr,
			   u16 pkey_index);
const union ib_gid *rdma_endpoint_dgid(const struct rdma_endpoint *peer, const union ib_gid *sgid);

int rdma_endpoint_encode(const struct rdma_endpoint *endpoint, u8 wire[RDMA_ENDPOINT_LEN],
			 enum rdma_endpoint_fault *fault);
int rdma_endpoint_decode(struct rdma_endpoint *endpoint, const void *wire, size_t len,
			 enum rdma_endpoint_fault *fault);
const char *rdma_endpoint_fault_text(enum rdma_endpoint_fault fault);

bool rdma_endpoint_match(const struct rdma_endpoint *initiator,
			 const struct rdma_endpoint *responder, struct rdma_match *match);
const char *rdma_match_text(const struct rdma_match *match, char *buf, size_t size);

#endif /* RDMA_ENDPOINT_H */
