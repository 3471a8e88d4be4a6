// SPDX-License-Identifier: GPL-2.0
/* The life of a route: asked for, held, gone stale and put. */

#include "route_priv.h"

/**
 * rdma_route_get() - choose the port, the protocol and the source GID
 * @query: what is known
 * @route: gets the answer, or the refusal and its cause
 *
 * An answer keeps its device and its GID from being freed until rdma_route_put(),
 * but never delays the device's removal. So use verbs on the device only between
 * the add() and the remove() of your &struct ib_client, or under
 * ib_device_try_get(). A refusal holds nothing. No packet is sent: an answer does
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
	return rdma_route_conclude(route, cause);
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
	rdma_caps_device_put(route->owner);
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
 * Return: Whether the GID is gone, the device has been removed or has changed
 * its namespace, or @route holds none.
 */
bool rdma_route_stale(const struct rdma_route_result *route)
{
	const struct ib_gid_attr *attr;

	if (!route->device || READ_ONCE(route->owner->removals) != route->removals)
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
