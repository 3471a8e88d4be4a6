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
	[RDMA_ROUTE_NO_MEMORY]	  = { "no-memory", -ENOMEM, true, "out of memory: try again" },
	[RDMA_ROUTE_NAMESPACE]	  = { "namespace", -ENODEV, false, "no GID in this namespace" },
	[RDMA_ROUTE_PROHIBITED]	  = { "prohibited", -EHOSTUNREACH, false,
				      "the routing table rejects the destination" },
	[RDMA_ROUTE_UNREACHABLE]  = { "unreachable", -ENETUNREACH, true,
				      "no IP route to the destination: add one" },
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
	[RDMA_ROUTE_BACKUP]	  = { "backup", -EADDRNOTAVAIL, true,
				      "it is a bond's backup link: use the active one" },
	[RDMA_ROUTE_NO_ADDRESS]	  = { "no-address", -EADDRNOTAVAIL, true,
				      "no usable IP address: give its netdev one" },
	[RDMA_ROUTE_NO_GID]	  = { "no-gid", -EADDRNOTAVAIL, true,
				      "the GID table has no row for the address yet: try again" },
	[RDMA_ROUTE_TABLE_FULL]	  = { "table-full", -EADDRNOTAVAIL, false,
		"the GID table is full: remove other addresses, then add this one again" },
	[RDMA_ROUTE_DOWN]	  = { "down", -ENETDOWN, true,
		"the link is down: check the cable, and that both ends are up" },
	[RDMA_ROUTE_NO_MANAGER]	  = { "no-subnet-manager", -ENETDOWN, true,
				      "no subnet manager: start one, such as opensm" },
	[RDMA_ROUTE_NO_PKEY]	  = { "no-pkey", -ENETDOWN, false,
		"the port is not in the netdev's partition: add it at the subnet manager" },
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
	for (; choices && !question->protocol && !question->keeps_default;
	     choices &= choices - 1) {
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

/* ib_core makes a row for every address, and one of its own, whether they work or not. */
bool caps_row_is_usable(const struct caps_row_facts *row)
{
	return !row->netdev.bond_link &&
	       (row->address || (row->type == IB_GID_TYPE_ROCE && gid_spells_mac(row->gid)));
}

unsigned int caps_rank_roce_row(const struct caps_row_facts *row,
				const struct caps_question *question,
				const struct caps_offer *offer)
{
	unsigned int rank = caps_rank_address(row->gid, question->family);

	if (!caps_row_is_usable(row))
		return RANK_UNUSABLE;
	if (row->address != CAPS_ADDRESS_PREFERRED)
		rank |= row->address ? RANK_DEPRECATED : RANK_NO_ADDRESS;
	if (!row->netdev.live)
		rank |= RANK_DOWN;
	if (row->type != rdma_protocol_gid_type(offer->protocol))
		rank |= question->protocol ? RANK_UNUSABLE : RANK_NOT_DEFAULT;
	return rank;
}

/* An iWARP port's one row stands for its @own netdev, and for that netdev's VLANs or parent. */
bool caps_iwarp_serves(const struct caps_netdev *own, const struct caps_netdev *netdev)
{
	return netdev->ifindex == own->ifindex || netdev->vlan_base == own->ifindex ||
	       own->vlan_base == netdev->ifindex;
}

/*
 * A RoCE port can be down while its netdev has a carrier, and in a bond the reverse.
 * An iWARP port's state is no guide: some drivers report INIT without an IPv4 address.
 */
enum rdma_route_cause caps_judge_link(struct rdma_caps caps, const struct caps_link_facts *link)
{
	if (cap_tcp_address(caps))
		return link->netdev_down || link->lower_down ? RDMA_ROUTE_DOWN : RDMA_ROUTE_OK;
	if (link->state < IB_PORT_INIT)
		return RDMA_ROUTE_DOWN;
	if (link->state < IB_PORT_ACTIVE)
		return cap_lid_address(caps) ? RDMA_ROUTE_NO_MANAGER : RDMA_ROUTE_DOWN;
	/* Such a netdev has no carrier either. */
	if (link->lacks_pkey)
		return RDMA_ROUTE_NO_PKEY;
	return link->netdev_down ? RDMA_ROUTE_DOWN : RDMA_ROUTE_OK;
}

/* Why a RoCE port has no row for @flow. The routing table may borrow another netdev's source. */
enum rdma_route_cause caps_explain_no_row(const struct caps_flow *flow, bool holds_source,
					  bool backup, bool table_full)
{
	if (flow_has_source(flow) && !holds_source)
		return RDMA_ROUTE_NO_SOURCE;
	if (backup)
		return RDMA_ROUTE_BACKUP;
	if (table_full)
		return RDMA_ROUTE_TABLE_FULL;
	return flow_has_source(flow) ? RDMA_ROUTE_NO_GID : RDMA_ROUTE_NO_ADDRESS;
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
	seq_buf_printf(text, "%s", causes[route->cause].text);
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
