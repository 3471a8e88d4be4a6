// SPDX-License-Identifier: GPL-2.0
/* Routes: the choice of protocol, the life of an answer, and the words for a refusal. */

#include <rdma/rdma_netlink.h>

#include "route_priv.h"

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
				      "is not routable, and the destination is behind a gateway" },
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

int rdma_route_errno(enum rdma_route_cause cause)
{
	return causes[cause].err;
}

static bool crosses_gateway(enum rdma_protocol protocol)
{
	/* As in ib_core: only a resolver in user space can find an InfiniBand router. */
	if (rdma_protocol_framing(protocol) == RDMA_FRAMING_NATIVE)
		return rdma_nl_chk_listeners(RDMA_NL_GROUP_LS);
	return rdma_protocol_routable(protocol);
}

/**
 * rdma_route_protocol() - which protocol a connection uses on a port, and why
 * @device: the device
 * @port: the port
 * @wish: the protocol that the caller named, or RDMA_PROTO_UNSPEC
 * @gateway: whether the peer is behind an IP gateway
 * @cred: whose wish this is, or NULL for the kernel's own
 * @reason: gets the reason on success; may be NULL
 *
 * A gateway raises a default of RoCE v1 to v2. It never changes a wish.
 *
 * Context: Process context if @cred is given, else any.
 * Return: The protocol; -ENETUNREACH if it cannot cross the gateway; or an
 * error of rdma_choose_protocol().
 */
int rdma_route_protocol(const struct ib_device *device, u32 port, enum rdma_protocol wish,
			bool gateway, const struct cred *cred, enum rdma_route_reason *reason)
{
	int protocol = rdma_choose_protocol(device, port, wish, cred);
	enum rdma_route_reason why = RDMA_REASON_DEFAULT;
	u32 choices;

	if (protocol < 0)
		return protocol;

	choices = rdma_caps_choices(rdma_port_caps(device, port));
	if (choices == BIT(protocol))
		why = RDMA_REASON_ONLY;
	else if (wish && wish != rdma_default_protocol(device, port))
		why = RDMA_REASON_OVERRIDE;

	if (gateway && !crosses_gateway(protocol)) {
		if (wish || !(choices & BIT(RDMA_PROTO_ROCE_V2)))
			return -ENETUNREACH;
		protocol = RDMA_PROTO_ROCE_V2;
		why = RDMA_REASON_GATEWAY;
	}

	if (reason)
		*reason = why;
	return protocol;
}
EXPORT_SYMBOL_GPL(rdma_route_protocol);

/**
 * rdma_route_get() - choose the port, the protocol and the source GID
 * @query: what is known
 * @route: gets the answer, or the refusal and its cause
 *
 * An answer holds its device and its GID until rdma_route_put(). That delays
 * the device's removal, so put it soon, or at the latest in the remove() of your
 * &struct ib_client. A refusal holds nothing. No packet is sent: an answer does
 * not say that the peer is there.
 *
 * Context: Process context. May sleep.
 * Return: 0, or the error that &enum rdma_route_cause gives for the cause.
 */
int rdma_route_get(const struct rdma_route_query *query, struct rdma_route_result *route)
{
	enum rdma_route_cause cause = RDMA_ROUTE_INVALID;
	struct caps_flow flow = {};

	memset(route, 0, sizeof(*route));
	if (query->net && query->protocol < RDMA_PROTO_COUNT && (query->device || !query->port) &&
	    !(query->needs && rdma_needs_validate(query->needs))) {
		cause = rdma_flow_from_query(&flow, query);
		cause = rdma_route_search(query, &flow, cause, route);
		rdma_flow_put(&flow);
	}

	route->gateway = flow.gateway;
	route->cause = cause;
	route->retry = causes[cause].retry;
	return causes[cause].err;
}
EXPORT_SYMBOL_GPL(rdma_route_get);

/**
 * rdma_route_put() - let go of a route's device and GID
 * @route: from rdma_route_get(); a refusal, or one already put, is ignored
 *
 * Context: Any.
 */
void rdma_route_put(struct rdma_route_result *route)
{
	if (!route->device)
		return;

	rdma_put_gid_attr(route->sgid_attr);
	ib_device_put(route->device);
	route->sgid_attr = NULL;
	route->device = NULL;
}
EXPORT_SYMBOL_GPL(rdma_route_put);

/**
 * rdma_route_stale() - whether a route's GID has left its table
 * @route: from rdma_route_get()
 *
 * A GID never comes back, even if its address does: put the route and ask
 * again. The routing table and the port's default are not looked at.
 *
 * Context: Any.
 * Return: Whether the GID is gone, the device is going, or @route holds none.
 */
bool rdma_route_stale(const struct rdma_route_result *route)
{
	const struct ib_gid_attr *attr;

	if (!rdma_port_caps(route->device, route->port).bits)
		return true;
	/* ib_core takes a RoCE row's netdev away as it deletes the row. */
	if (route->sgid_attr->gid_type != IB_GID_TYPE_IB)
		return !rcu_access_pointer(route->sgid_attr->ndev);

	attr = rdma_get_gid_attr(route->device, route->port, route->sgid_attr->index);
	if (!IS_ERR(attr))
		rdma_put_gid_attr(attr);
	return attr != route->sgid_attr;
}
EXPORT_SYMBOL_GPL(rdma_route_stale);

/**
 * rdma_route_text() - a refusal as one line of text
 * @route: from rdma_route_get()
 * @buf: for the line, which is cut short if it does not fit
 * @size: the size of @buf, at least 1; RDMA_ROUTE_TEXT_LEN suffices
 *
 * Such as "eth0: rxe0/1: the link is down; try again". Names are escaped.
 *
 * Context: Any.
 * Return: @buf.
 */
const char *rdma_route_text(const struct rdma_route_result *route, char *buf, size_t size)
{
	int len = 0;

	if (route->netdev_name[0])
		len = scnprintf(buf, size, CAPS_NAME_FMT ": ", (int)strlen(route->netdev_name),
				route->netdev_name);
	if (route->device_name[0])
		len += scnprintf(buf + len, size - len, CAPS_NAME_FMT "/%u: ",
				 (int)strlen(route->device_name), route->device_name, route->port);
	if (route->cause >= RDMA_ROUTE_UNSUPPORTED && route->cause <= RDMA_ROUTE_NOT_ALLOWED)
		len += scnprintf(buf + len, size - len, "%s ",
				 route->protocol ? rdma_protocol_name(route->protocol) : "RDMA");

	if (route->cause == RDMA_ROUTE_NEEDS)
		rdma_verdict_text(&route->verdict, buf + len, size - len);
	else
		scnprintf(buf + len, size - len, "%s%s", causes[route->cause].text,
			  route->retry ? "; try again" : "");
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_route_text);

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
