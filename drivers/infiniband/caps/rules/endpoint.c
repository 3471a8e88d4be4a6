// SPDX-License-Identifier: GPL-2.0
/* Which addresses two endpoints use, whether they can talk, and what would work if not. */

#include "rules.h"

/* The protocols that one address can serve, along with @protocol. */
u32 caps_kin(enum rdma_protocol protocol)
{
	u64 addresses = caps_protocols[protocol].traits & (FACT_LIDS | FACT_ROCE);

	return BIT(protocol) | caps_protocols_with(addresses);
}

/* The first address of the other family will do, but a global one beats a link-local one. */
static void caps_offer_alt_gid(struct rdma_endpoint *endpoint, const union ib_gid *gid)
{
	if (gid_family(gid) == gid_family(&endpoint->gid))
		return;
	if (!gid_family(&endpoint->alt_gid) ||
	    (gid_is_link_local(&endpoint->alt_gid) && !gid_is_link_local(gid)))
		endpoint->alt_gid = *gid;
}

/* An iWARP port's GID is its MAC address, which no peer can use: offer each IP address. */
void caps_offer_iwarp_address(struct rdma_endpoint *endpoint, const union ib_gid *address)
{
	if (gid_is_link_local(address))
		return;
	if (gid_family(&endpoint->gid))
		caps_offer_alt_gid(endpoint, address);
	else
		endpoint->gid = *address;
}

/* Offer each row of the netdev that the endpoint's own GID is for. */
void caps_offer_roce_row(struct rdma_endpoint *endpoint, const struct caps_row_facts *row)
{
	enum rdma_protocol protocol = caps_gid_protocol(row->type, RDMA_PROTO_UNSPEC);

	if (!caps_row_is_usable(row))
		return;
	/* A full table may hold an address under one version only. */
	if (!memcmp(row->gid, &endpoint->gid, sizeof(endpoint->gid)))
		endpoint->protocols |= BIT(protocol);
	else if (protocol == endpoint->protocol)
		caps_offer_alt_gid(endpoint, row->gid);
}

/* Until a subnet manager has been, some drivers report 0xffff. */
void caps_describe_lids(struct rdma_endpoint *endpoint, struct rdma_caps caps, u32 lid, u32 sm_lid)
{
	u32 max_lid = caps_protocols[endpoint->protocol].max_lid;

	endpoint->lid = lid <= max_lid ? lid : 0;
	endpoint->sm_lid = sm_lid <= max_lid ? sm_lid : 0;
	endpoint->grh_required = cap_grh_required(caps);
}

/**
 * rdma_endpoint_dgid() - which of a peer's addresses to send to
 * @peer: the peer
 * @sgid: the GID that the caller sends from
 *
 * Every RoCE port has a link-local GID, even with IPv6 turned off. As a peer's
 * second address, one is therefore only of use to a link-local @sgid.
 *
 * Context: Any.
 * Return: A GID inside @peer. On RoCE and iWARP it is of the IP family of @sgid,
 * or NULL if @peer has none.
 */
const union ib_gid *rdma_endpoint_dgid(const struct rdma_endpoint *peer, const union ib_gid *sgid)
{
	sa_family_t family = gid_family(sgid);

	if (!caps_protocol_has(peer->protocol, FACT_IP))
		return &peer->gid;
	if (family && gid_family(&peer->gid) == family)
		return &peer->gid;
	if (family && gid_family(&peer->alt_gid) == family &&
	    (family == AF_INET || !gid_is_link_local(&peer->alt_gid) || gid_is_link_local(sgid)))
		return &peer->alt_gid;
	return NULL;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_dgid);

/* Both ends of a connection must pick the same family: where theirs differ, IPv4. */
const union ib_gid *caps_connection_source(const struct rdma_endpoint *local,
					   const struct rdma_endpoint *peer)
{
	const union ib_gid *dgid = rdma_endpoint_dgid(peer, &local->gid);

	if (dgid == &peer->gid || !gid_family(&local->alt_gid) ||
	    (dgid && gid_family(dgid) == AF_INET))
		return &local->gid;
	return &local->alt_gid;
}

static void match_family(const struct rdma_endpoint *initiator,
			 const struct rdma_endpoint *responder, struct rdma_match *match)
{
	match->family = gid_family(&initiator->gid);
	match->responder_family = gid_family(&responder->gid);
	if (!match->family || !match->responder_family)
		return;

	if (rdma_endpoint_dgid(responder, &initiator->gid)) {
		match->responder_family = match->family;
		match->common_family = match->family;
		return;
	}

	match->mismatches |= RDMA_MISMATCH_FAMILY;
	if (rdma_endpoint_dgid(initiator, &responder->gid))
		match->common_family = match->responder_family;
}

static void match_pkey(struct rdma_match *match)
{
	match->working_pkey = match->responder_pkey | CAPS_PKEY_FULL_MEMBER;
	if ((match->pkey ^ match->responder_pkey) & CAPS_PKEY_PARTITION)
		match->mismatches |= RDMA_MISMATCH_PARTITION;
	else if (!((match->pkey | match->responder_pkey) & CAPS_PKEY_FULL_MEMBER))
		match->mismatches |= RDMA_MISMATCH_MEMBERSHIP;
}

/* Most fabrics keep the default prefix, but each has one manager, and no LID twice. */
static bool fabrics_differ(const struct rdma_endpoint *one, const struct rdma_endpoint *other)
{
	if (!one->lid || !other->lid)
		return false;
	if (one->gid.global.subnet_prefix != other->gid.global.subnet_prefix)
		return true;
	if (!one->sm_lid || !other->sm_lid)
		return false;
	/* A virtual function shares its LID, and is reached by a GRH. */
	return one->sm_lid != other->sm_lid ||
	       (one->lid == other->lid && !one->grh_required && !other->grh_required &&
		one->gid.global.interface_id != other->gid.global.interface_id);
}

/**
 * rdma_endpoint_match() - whether an initiator can talk to a responder
 * @initiator: the side that sends first, by the protocol that it uses
 * @responder: the side that answers, by any protocol that it supports
 * @match: gets the reasons, both sides' values and what would work; may be NULL
 *
 * If they have no protocol in common, nothing else is compared.
 *
 * Context: Any.
 * Return: Whether they are compatible.
 */
bool rdma_endpoint_match(const struct rdma_endpoint *initiator,
			 const struct rdma_endpoint *responder, struct rdma_match *match)
{
	struct rdma_match unwanted;

	match = match ?: &unwanted;
	*match = (struct rdma_match){
		.protocol		= initiator->protocol,
		.responder_protocols	= responder->protocols,
		.common_protocols	= initiator->protocols & responder->protocols,
		.pkey			= initiator->pkey,
		.responder_pkey		= responder->pkey,
		.mtu			= initiator->mtu,
		.responder_mtu		= responder->mtu,
	};

	if (match->protocol >= RDMA_PROTO_COUNT ||
	    !(match->common_protocols & BIT(match->protocol)))
		match->mismatches = RDMA_MISMATCH_PROTOCOL;
	if (match->common_protocols & caps_protocols_with(FACT_IP))
		match_family(initiator, responder, match);
	if (match->common_protocols & caps_protocols_with(FACT_IB_TRANSPORT))
		match_pkey(match);
	if ((match->common_protocols & caps_protocols_with(FACT_LIDS)) &&
	    fabrics_differ(initiator, responder))
		match->mismatches |= RDMA_MISMATCH_SUBNET;
	/* On InfiniBand, a path record has the lesser MTU. */
	if ((match->common_protocols & caps_protocols_with(FACT_ROCE)) && responder->mtu &&
	    initiator->mtu > responder->mtu && !(initiator->qpn && responder->qpn))
		match->mismatches |= RDMA_MISMATCH_MTU;
	return !match->mismatches;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_match);

static const char *family_name(sa_family_t family)
{
	return family == AF_INET ? "IPv4" : "IPv6";
}

static void print_protocol(struct seq_buf *text, const struct rdma_match *match)
{
	seq_buf_printf(text, "; protocol: initiator uses %s, responder supports ",
		       rdma_protocol_name(match->protocol));
	caps_print_protocols(text, match->responder_protocols, " and ");
	seq_buf_printf(text, " (");
	caps_print_protocols(text, match->common_protocols, " or ");
	seq_buf_printf(text, match->common_protocols & RDMA_PROTOS_ALL ? " would work)" :
									 "none in common)");
}

static void print_family(struct seq_buf *text, const struct rdma_match *match)
{
	seq_buf_printf(text, "; address family: initiator uses %s, responder has %s (%s %s)",
		       family_name(match->family), family_name(match->responder_family),
		       match->common_family ? family_name(match->common_family) : "none",
		       match->common_family ? "would work" : "in common");
}

static void print_pkey(struct seq_buf *text, const struct rdma_match *match)
{
	seq_buf_printf(text, "; %s: ", match->mismatches & RDMA_MISMATCH_PARTITION ?
		       "partition" : "neither is a full member");
	seq_buf_printf(text, "initiator has P_Key 0x%04x, responder 0x%04x (0x%04x would work)",
		       match->pkey, match->responder_pkey, match->working_pkey);
}

/**
 * rdma_match_text() - a match as one line of text
 * @match: from rdma_endpoint_match()
 * @buf: for the line, which is cut short if it does not fit
 * @size: the size of @buf, at least 1; RDMA_MATCH_LEN suffices
 *
 * Such as "compatible on roce-v1", or "mismatch; protocol: initiator uses
 * roce-v2, responder supports roce-v1 (roce-v1 would work)".
 *
 * Context: Any.
 * Return: @buf.
 */
const char *rdma_match_text(const struct rdma_match *match, char *buf, size_t size)
{
	struct seq_buf text = caps_text(buf, size);

	if (match->mismatches)
		seq_buf_printf(&text, "mismatch");
	else
		seq_buf_printf(&text, "compatible on %s", rdma_protocol_name(match->protocol));

	if (match->mismatches & RDMA_MISMATCH_PROTOCOL)
		print_protocol(&text, match);
	if (match->mismatches & RDMA_MISMATCH_FAMILY)
		print_family(&text, match);
	if (match->mismatches & (RDMA_MISMATCH_PARTITION | RDMA_MISMATCH_MEMBERSHIP))
		print_pkey(&text, match);
	if (match->mismatches & RDMA_MISMATCH_MTU)
		seq_buf_printf(&text, "; MTU: initiator has %u, responder %u (%s)", match->mtu,
			       match->responder_mtu, "the same on both netdevs would work");
	if (match->mismatches & RDMA_MISMATCH_SUBNET)
		seq_buf_printf(&text, "; subnet: the ports are on different fabrics");
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_match_text);
