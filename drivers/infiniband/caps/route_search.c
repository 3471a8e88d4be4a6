// SPDX-License-Identifier: GPL-2.0
/* Going through the ports for the best answer to a query, or else the nearest miss. */

#include <linux/hash.h>
#include <rdma/ib_mad.h>

#include "route_priv.h"

struct search {
	const struct rdma_route_query *query;
	const struct caps_flow *flow;
	const struct caps_device *named;	/* the query's device, if it has one */
	struct rdma_route_result *route;
	unsigned int rank;			/* of the answer so far */
	u64 kinds;	/* if not 0, a port needs one of these bits */
	u64 lowers;	/* if not 0, a Bloom filter of the flow's netdev and those under it */
};

static u64 netdev_bit(const struct net_device *ndev)
{
	return BIT_ULL(hash_ptr(ndev, 6));
}

static int note_lower(struct net_device *ndev, struct netdev_nested_priv *priv)
{
	*(u64 *)priv->data |= netdev_bit(ndev);
	return 0;
}

static void name_netdev(struct rdma_route_result *route, const struct net_device *ndev)
{
	route->ifindex = ndev ? ndev->ifindex : 0;
	memset(route->netdev_name, 0, IFNAMSIZ);
	if (ndev)
		memcpy(route->netdev_name, ndev->name, IFNAMSIZ - 1);
}

static void accept(struct search *s, struct caps_candidate *c)
{
	struct rdma_route_result *route = s->route;
	struct net_device *ndev = s->flow->ndev ?: c->lower;

	rdma_route_put(route);
	/* Our remove() is still to come, so the registration's own reference is there. */
	refcount_inc(&c->device->refcount);
	route->device = c->device;
	swap(route->sgid_attr, c->attr);
	route->reason = c->reason;
	route->src = s->flow->src;
	route->pkey = IB_DEFAULT_PKEY_FULL;
	route->device_name[0] = '\0';
	s->rank = c->rank;

	rcu_read_lock();
	if (cap_roce_address(c->caps)) {
		route->src = *gid_address(&route->sgid_attr->gid);
		ndev = rcu_dereference(route->sgid_attr->ndev) ?: ndev;
	} else if (ndev && ndev->type == ARPHRD_INFINIBAND) {
		route->pkey = ndev->broadcast[8] << 8 | ndev->broadcast[9];
	} else {
		ib_get_cached_pkey(c->device, c->port, 0, &route->pkey);
	}
	name_netdev(route, ndev);
	rcu_read_unlock();
}

static void try_port(struct search *s, struct caps_candidate *c)
{
	struct rdma_route_result *route = s->route;
	enum rdma_route_cause cause = rdma_gid_choose(c);

	if (!cause && c->rank < s->rank) {
		accept(s, c);
	} else if (!route->device && (cause > route->cause || !route->device_name[0])) {
		strscpy(route->device_name, c->device->name, sizeof(route->device_name));
		route->verdict = c->verdict;
	} else {
		return;
	}
	route->cause = cause;
	route->port = c->port;
	route->protocol = c->protocol;
}

/* Without a route to fill in, any port that can send for the flow ends the search. */
static noinline void visit_port(struct search *s, const struct caps_device *cdev, u32 port)
{
	struct caps_candidate c = {
		.query = s->query,
		.flow = s->flow,
		.device = cdev->device,
		.port = port,
		.caps = cdev->record.ports[port],
	};

	rdma_gid_survey(&c);
	if (c.rank < s->rank) {
		if (s->route)
			try_port(s, &c);
		else
			s->rank = 0;
	}
	rdma_gid_release(&c);
	cond_resched();
}

/* The few instructions here are all that most ports cost. Returns whether the search is over. */
static __always_inline bool visit_ports(struct search *s, const struct caps_device *cdev,
					u32 port, u32 last, u64 kinds, u64 lowers)
{
	const struct ib_device *device = cdev->device;

	do {
		struct rdma_caps caps = cdev->record.ports[port];

		if (lowers && cap_roce_address(caps) && !device->ops.get_netdev ?
		    lowers & netdev_bit(rcu_access_pointer(device->port_data[port].netdev)) :
		    !kinds || (caps.bits & kinds)) {
			visit_port(s, cdev, port);
			if (!s->rank)
				return true;
		}
	} while (port++ < last);
	return false;
}

static void visit_devices(struct search *s)
{
	const struct caps_device *cdev = s->named;
	u64 kinds = s->kinds, lowers = s->lowers;
	u32 port = s->query->port;

	s->rank = RANK_NONE;
	if (cdev) {
		visit_ports(s, cdev, port ?: rdma_start_port(cdev->device),
			    port ?: cdev->record.last_port, kinds, lowers);
		return;
	}

	/* Only a switch has a port 0, and then no other. */
	list_for_each_entry(cdev, &rdma_caps_devices, list)
		if (visit_ports(s, cdev, !!cdev->record.last_port, cdev->record.last_port,
				kinds, lowers))
			return;
}

/* The caller holds rdma_caps_devices_rwsem, which keeps the result valid. */
static const struct caps_device *find_named(const struct rdma_route_query *query)
{
	const struct rdma_caps_record *record;

	rcu_read_lock_sched();
	record = __rdma_caps_record(query->device);
	rcu_read_unlock_sched();

	if (!record || query->port > record->last_port ||
	    !rdma_dev_access_netns(query->device, query->net))
		return NULL;
	return container_of(record, struct caps_device, record);
}

static enum rdma_route_cause search_flow(struct search *s)
{
	struct netdev_nested_priv priv = { .data = &s->lowers };
	struct net_device *ndev = s->flow->ndev;

	if (ndev && ndev->type == ARPHRD_INFINIBAND) {
		s->kinds = RDMA_CAP_IB_ADDRESS | RDMA_CAP_OPA_ADDRESS;
	} else if (ndev) {
		s->kinds = RDMA_CAP_ROCE_V1_ADDRESS | RDMA_CAP_ROCE_V2_ADDRESS |
			   RDMA_CAP_TCP_ADDRESS;
		s->lowers = netdev_bit(ndev);
		rcu_read_lock();
		netdev_walk_all_lower_dev_rcu(ndev, note_lower, &priv);
		rcu_read_unlock();
	}

	s->route->cause = RDMA_ROUTE_NOT_RDMA;
	visit_devices(s);
	return s->route->cause;
}

static bool namespace_has_port(const struct search *s)
{
	struct caps_flow anywhere = { .net = s->flow->net };
	struct search any = { .query = s->query, .flow = &anywhere, .named = s->named };

	visit_devices(&any);
	return !any.rank;
}

/* Fill in @route for @flow, unless the IP stack refused it for @cause. Returns the final cause. */
enum rdma_route_cause rdma_route_search(const struct rdma_route_query *query,
					const struct caps_flow *flow, enum rdma_route_cause cause,
					struct rdma_route_result *route)
{
	struct search s = { .query = query, .flow = flow, .route = route };

	name_netdev(route, flow->ndev);
	down_read(&rdma_caps_devices_rwsem);
	if (query->device)
		s.named = find_named(query);

	if (query->device && !s.named)
		cause = RDMA_ROUTE_NO_PORT;
	else if (!cause)
		cause = search_flow(&s);

	/* No route or address can help a namespace that has no port: say that instead. */
	if (cause > RDMA_ROUTE_NAMESPACE && !route->device_name[0] && !namespace_has_port(&s))
		cause = RDMA_ROUTE_NAMESPACE;
	up_read(&rdma_caps_devices_rwsem);
	return cause;
}
