// SPDX-License-Identifier: GPL-2.0
/* What each outcome of a route means: its error, its name and its words. */

#include "route_priv.h"

#define BEHIND_GATEWAY \
	"is not routable, and the destination is behind a gateway: it works only if the gateway is the peer"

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
				      BEHIND_GATEWAY },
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

/* Record the outcome in @route, and return its error. */
int rdma_route_conclude(struct rdma_route_result *route, enum rdma_route_cause cause)
{
	route->cause = cause;
	route->retry = causes[cause].retry;
	return rdma_route_errno(cause);
}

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
