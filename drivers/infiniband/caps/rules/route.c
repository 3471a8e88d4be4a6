// SPDX-License-Identifier: GPL-2.0
/* What a port offers for a route, how its GIDs rank, and what each refusal means. */

#include "rules.h"

static const struct {
	const char *name;
	int err;
	bool retry;
	const char *text;
} causes[] = {
	[RDMA_ROUTE_OK]		  = { "ok", 0, false, "found" },
	[RDMA_ROUTE_INVALID]	  = { "invalid", -EINVAL, false,
				      "the query is malformed or contradicts itself" },
	[RDMA_ROUTE_FAMILY]	  = { "family", -EAFNOSUPPORT, false,
				      "the address families differ, or are not available" },
	[RDMA_ROUTE_NO_SCOPE]	  = { "no-scope", -EINVAL, false,
				      "a link-local address needs a netdev" },
	[RDMA_ROUTE_BROADCAST]	  = { "broadcast", -EINVAL, false,
				      "RDMA cannot send to a broadcast address" },
	[RDMA_ROUTE_NO_NETDEV]	  = { "no-netdev", -ENODEV, false,
				      "no such netdev in this namespace" },
	[RDMA_ROUTE_NO_PORT]	  = { "no-port", -ENODEV, false,
				      "no such RDMA port in this namespace" },
	[RDMA_ROUTE_NO_MEMORY]	  = { "no-memory", -ENOMEM, true, "out of memory" },
	[RDMA_ROUTE_NAMESPACE]	  = { "namespace", -ENODEV, false, "no GID in this namespace" },
	[RDMA_ROUTE_PROHIBITED]	  = { "prohibited", -EHOSTUNREACH, false,
				      "the routing table rejects the destination" },
	[RDMA_ROUTE_UNREACHABLE]  = { "unreachable", -ENETUNREACH, true,
				      "no IP route to the destination" },
	[RDMA_ROUTE_NO_SOURCE]	  = { "no-source", -EADDRNOTAVAIL, true,
				      "the outgoing netdev lacks the source address" },
	[RDMA_ROUTE_NOT_RDMA]	  = { "not-rdma", -ENODEV, false,
				      "no RDMA port has a GID for the netdev" },
	[RDMA_ROUTE_NEEDS]	  = { "needs", -EOPNOTSUPP, false, NULL },
	[RDMA_ROUTE_UNSUPPORTED]  = { "unsupported", -EOPNOTSUPP, false, "is not supported" },
	[RDMA_ROUTE_NOT_ROUTABLE] = { "not-routable", -ENETUNREACH, false,
		"is not routable, and the destination is behind a gateway: it works only if the gateway is the peer"
	},
	[RDMA_ROUTE_NOT_ALLOWED]  = { "not-allowed", -EPERM, false,
				      "is not allowed: an override takes CAP_NET_ADMIN" },
	[RDMA_ROUTE_NO_GID]	  = { "no-gid", -EADDRNOTAVAIL, true,
				      "the GID table has no row for the address" },
	[RDMA_ROUTE_DOWN]	  = { "down", -ENETDOWN, true, "the link is down" },
};

static const char * const reasons[] = {
	[RDMA_REASON_ONLY]	= "only",
	[RDMA_REASON_DEFAULT]	= "default",
	[RDMA_REASON_OVERRIDE]	= "override",
	[RDMA_REASON_GATEWAY]	= "gateway",
};

static bool crosses_gateway(enum rdma_protocol protocol, const struct caps_question *question)
{
	if (rdma_protocol_framing(protocol) == RDMA_FRAMING_NATIVE)
		return question->has_resolver;
	return rdma_protocol_routable(protocol);
}

static enum rdma_route_cause choose_protocol(const struct caps_port_facts *port,
					     const struct caps_question *question,
					     struct caps_offer *offer)
{
	u32 choices = caps_choices(port->caps);

	offer->protocol = question->protocol ?: port->default_protocol;
	if (!(choices & BIT(offer->protocol)))
		return RDMA_ROUTE_UNSUPPORTED;

	if (offer->protocol == port->default_protocol)
		offer->reason = choices & (choices - 1) ? RDMA_REASON_DEFAULT : RDMA_REASON_ONLY;
	else if (question->may_override)
		offer->reason = RDMA_REASON_OVERRIDE;
	else
		return RDMA_ROUTE_NOT_ALLOWED;
	if (!question->gateway || crosses_gateway(offer->protocol, question))
		return RDMA_ROUTE_OK;

	/* A gateway may replace a default, but never what the caller named. */
	for (; choices && !question->protocol; choices &= choices - 1) {
		if (rdma_protocol_routable(__ffs(choices))) {
			offer->protocol = __ffs(choices);
			offer->reason = RDMA_REASON_GATEWAY;
			return RDMA_ROUTE_OK;
		}
	}
	return RDMA_ROUTE_NOT_ROUTABLE;
}

/* Whether @port can serve @question at all, and by which protocol. */
enum rdma_route_cause caps_make_offer(const struct caps_port_facts *port,
				      const struct caps_question *question,
				      struct caps_offer *offer)
{
	*offer = (struct caps_offer){};
	if (question->needs || question->multicast) {
		struct rdma_needs needs = {};

		if (question->needs)
			needs = *question->needs;
		if (question->multicast)
			needs.required |= RDMA_CAP_MCAST_ATTACH;
		if (!caps_meets_needs(port, &needs, &offer->verdict))
			return RDMA_ROUTE_NEEDS;
	}
	return choose_protocol(port, question, offer);
}

/* @family is the one that the caller needs, or AF_UNSPEC. */
unsigned int caps_rank_address(const union ib_gid *address, sa_family_t family)
{
	if (family && family != gid_family(address))
		return RANK_UNUSABLE;
	return (gid_family(address) == AF_INET ? 0 : RANK_IPV6) |
	       (gid_is_link_local(address) ? RANK_LINK_LOCAL : 0);
}

/* @live says whether the row's netdev is up and has carrier. */
unsigned int caps_rank_roce_row(const union ib_gid *gid, enum ib_gid_type type, bool live,
				const struct caps_question *question,
				const struct caps_offer *offer)
{
	unsigned int rank = caps_rank_address(gid, question->family);

	if (!live)
		rank |= RANK_DOWN;
	if (type != rdma_protocol_gid_type(offer->protocol))
		rank |= question->protocol ? RANK_UNUSABLE : RANK_NOT_DEFAULT;
	return rank;
}

/* The best row may be of another version than was offered, if a full table has no other. */
void caps_follow_row(struct caps_offer *offer, enum ib_gid_type type)
{
	enum rdma_protocol protocol = caps_gid_protocol(type, offer->protocol);

	if (protocol != offer->protocol) {
		offer->protocol = protocol;
		offer->reason = RDMA_REASON_ONLY;
	}
}

/*
 * Rank one of several rows that have the same address. Not every driver reports a
 * datagram's VLAN, so where none is wanted, a tagged row will do as well as any
 * unless the address is @also_untagged.
 */
unsigned int caps_rank_vlan(u16 row_vlan, u16 wanted_vlan, bool also_untagged)
{
	if (row_vlan == wanted_vlan)
		return 0;
	if (wanted_vlan != RDMA_WC_NO_VLAN)
		return RANK_UNUSABLE;
	return also_untagged ? RANK_UNSURE_VLAN : 0;
}

int caps_route_errno(enum rdma_route_cause cause)
{
	return causes[cause].err;
}

/* Record the outcome in @route, and return its error. */
int caps_route_conclude(struct rdma_route_result *route, enum rdma_route_cause cause)
{
	route->cause = cause;
	route->retry = causes[cause].retry;
	return caps_route_errno(cause);
}

/* What follows the names of the netdev and the port. */
void caps_print_refusal(struct seq_buf *text, const struct rdma_route_result *route)
{
	if (route->cause == RDMA_ROUTE_NEEDS) {
		caps_print_verdict(text, &route->verdict);
		return;
	}

	/* The words for these causes are about the protocol. */
	if (route->cause >= RDMA_ROUTE_UNSUPPORTED && route->cause <= RDMA_ROUTE_NOT_ALLOWED)
		seq_buf_printf(text, "%s ",
			       route->protocol ? rdma_protocol_name(route->protocol) : "RDMA");
	seq_buf_printf(text, "%s%s", causes[route->cause].text, route->retry ? "; try again" : "");
}

/**
 * rdma_route_reason_name() - a reason as one word, such as "gateway"
 * @reason: any value
 *
 * Context: Any.
 * Return: The name, or "unknown".
 */
const char *rdma_route_reason_name(enum rdma_route_reason reason)
{
	return reason < ARRAY_SIZE(reasons) ? reasons[reason] : "unknown";
}
EXPORT_SYMBOL_GPL(rdma_route_reason_name);

/**
 * rdma_route_cause_name() - a cause as one word, such as "not-routable"
 * @cause: any value
 *
 * Context: Any.
 * Return: The name, or "unknown".
 */
const char *rdma_route_cause_name(enum rdma_route_cause cause)
{
	return cause < ARRAY_SIZE(causes) ? causes[cause].name : "unknown";
}
EXPORT_SYMBOL_GPL(rdma_route_cause_name);
