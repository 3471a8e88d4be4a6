// SPDX-License-Identifier: GPL-2.0
/* Whether an initiator can talk to a responder, and what would work if not. */

#include "endpoint.h"

static bool is_ipv6_link_local(const union ib_gid *gid)
{
	return ipv6_addr_type(gid_address(gid)) & IPV6_ADDR_LINKLOCAL;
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
	sa_family_t family = endpoint_family(sgid);

	if (!endpoint_uses(peer, PROTOS_WITH_IP))
		return &peer->gid;
	if (!family)
		return NULL;
	if (endpoint_family(&peer->gid) == family)
		return &peer->gid;
	if (endpoint_family(&peer->alt_gid) == family &&
	    (!is_ipv6_link_local(&peer->alt_gid) || is_ipv6_link_local(sgid)))
		return &peer->alt_gid;
	return NULL;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_dgid);

static void match_family(const struct rdma_endpoint *initiator,
			 const struct rdma_endpoint *responder, struct rdma_match *match)
{
	match->family = endpoint_family(&initiator->gid);
	match->responder_family = endpoint_family(&responder->gid);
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
	match->working_pkey = match->responder_pkey | PKEY_FULL_MEMBER;
	if ((match->pkey ^ match->responder_pkey) & PKEY_PARTITION)
		match->mismatches |= RDMA_MISMATCH_PARTITION;
	else if (!((match->pkey | match->responder_pkey) & PKEY_FULL_MEMBER))
		match->mismatches |= RDMA_MISMATCH_MEMBERSHIP;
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
	};

	if (!endpoint_uses(initiator, match->common_protocols))
		match->mismatches = RDMA_MISMATCH_PROTOCOL;
	if (match->common_protocols & PROTOS_WITH_IP)
		match_family(initiator, responder, match);
	if (match->common_protocols & PROTOS_WITH_PKEY)
		match_pkey(match);
	return !match->mismatches;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_match);

static const char *family_name(sa_family_t family)
{
	return family == AF_INET ? "IPv4" : "IPv6";
}

static int print_protocol(const struct rdma_match *match, char *buf, size_t size, int len)
{
	len += scnprintf(buf + len, size - len,
			 "; protocol: initiator uses %s, responder supports ",
			 rdma_protocol_name(match->protocol));
	len = rdma_protocols_print(buf, size, len, match->responder_protocols, " and ");
	if (!(match->common_protocols & RDMA_PROTOS_ALL))
		return len + scnprintf(buf + len, size - len, " (none in common)");

	len += scnprintf(buf + len, size - len, " (");
	len = rdma_protocols_print(buf, size, len, match->common_protocols, " or ");
	return len + scnprintf(buf + len, size - len, " would work)");
}

static int print_family(const struct rdma_match *match, char *buf, size_t size, int len)
{
	return len + scnprintf(buf + len, size - len,
			       "; address family: initiator uses %s, responder has %s (%s %s)",
			       family_name(match->family), family_name(match->responder_family),
			       match->common_family ? family_name(match->common_family) : "none",
			       match->common_family ? "would work" : "in common");
}

static int print_pkey(const struct rdma_match *match, char *buf, size_t size, int len)
{
	return len + scnprintf(buf + len, size - len,
			       "; %s: initiator has P_Key %#06x, responder %#06x (%#06x would work)",
			       match->mismatches & RDMA_MISMATCH_PARTITION ?
			       "partition" : "neither is a full member",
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
	int len;

	if (!match->mismatches) {
		scnprintf(buf, size, "compatible on %s", rdma_protocol_name(match->protocol));
		return buf;
	}

	len = scnprintf(buf, size, "mismatch");
	if (match->mismatches & RDMA_MISMATCH_PROTOCOL)
		len = print_protocol(match, buf, size, len);
	if (match->mismatches & RDMA_MISMATCH_FAMILY)
		len = print_family(match, buf, size, len);
	if (match->mismatches & (RDMA_MISMATCH_PARTITION | RDMA_MISMATCH_MEMBERSHIP))
		print_pkey(match, buf, size, len);
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_match_text);
