// SPDX-License-Identifier: GPL-2.0
/* Going through the ports for the best answer to a query, or else the nearest miss. */

#include <linux/hash.h>
#include <rdma/ib_mad.h>

#include "route_priv.h"

#define LOWER_HASH_BITS	10

struct search {
	const struct rdma_route_query *query;
	const struct caps_flow *flow;
	const struct caps_device *named;	/* the query's device, if it has one */
	struct rdma_route_result *route;
	unsigned int rank;			/* of the answer so far */
	u64 kinds;				/* if not 0, a port needs one of these bits */
	/* A Bloom filter of the netdevs that a RoCE port may have. */
	DECLARE_BITMAP(lowers, 1 << LOWER_HASH_BITS);
};

static int note_lower(struct net_device *ndev, struct netdev_nested_priv *priv)
{
	__set_bit(hash_ptr(ndev, LOWER_HASH_BITS), priv->data);
	return 0;
}

/* Rule out the ports that cannot send by @ndev. Without a netdev, any port may do. */
static void set_filters(struct search *s, struct net_device *ndev)
{
	struct netdev_nested_priv priv = { .data = s->lowers };

	if (!ndev) {
		bitmap_fill(s->lowers, 1 << LOWER_HASH_BITS);
	} else if (ndev->type == ARPHRD_INFINIBAND) {
		s->kinds = RDMA_CAP_IB_ADDRESS | RDMA_CAP_OPA_ADDRESS;
	} else {
		s->kinds = RDMA_CAP_ROCE_V1_ADDRESS | RDMA_CAP_ROCE_V2_ADDRESS |
			   RDMA_CAP_TCP_ADDRESS;
		note_lower(ndev, &priv);
		rcu_read_lock();
		netdev_walk_all_lower_dev_rcu(ndev, note_lower, &priv);
		rcu_read_unlock();
	}
}

/* The few instructions here are all that most ports cost. */
static __always_inline bool passes_filters(const struct search *s, const struct caps_port *cport)
{
	if (likely(cport->roce_netdev))
		return test_bit(hash_ptr(rcu_access_pointer(*cport->roce_netdev), LOWER_HASH_BITS),
				s->lowers);
	return !s->kinds || (cport->owner->record.ports[caps_port_number(cport)].bits & s->kinds);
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
	kref_get(&c->owner->ref);
	route->owner = c->owner;
	route->removals = c->owner->removals;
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

/* Returns whether the search is over. With no route to fill in, any port that can send ends it. */
static noinline bool visit_port(struct search *s, const struct caps_port *cport)
{
	struct caps_candidate c = {
		.query = s->query,
		.flow = s->flow,
		.owner = cport->owner,
		.device = cport->owner->device,
		.port = caps_port_number(cport),
		.caps = cport->owner->record.ports[caps_port_number(cport)],
	};

	/* A caller that names the device may still be inside its own remove(). */
	if (!s->named && rdma_caps_device_leaving(c.owner))
		return false;

	rdma_gid_survey(&c);
	if (c.rank < s->rank) {
		if (s->route)
			try_port(s, &c);
		else
			s->rank = 0;
	}
	rdma_gid_release(&c);
	cond_resched();
	return !s->rank;
}

static void visit_ports(struct search *s)
{
	const struct list_head *node = rdma_caps_ports.next, *end = &rdma_caps_ports;
	const struct caps_device *named = s->named;
	u32 port = s->query->port;

	if (named) {
		node = &named->ports[port ?: rdma_start_port(named->device)].list;
		end = named->ports[port ?: named->record.last_port].list.next;
	}

	s->rank = RANK_NONE;
	set_filters(s, s->flow->ndev);
	for (; node != end; node = node->next) {
		const struct caps_port *cport = list_entry(node, struct caps_port, list);

		if (unlikely(passes_filters(s, cport)) && visit_port(s, cport))
			return;
	}
}

static const struct caps_device *find_named(const struct rdma_route_query *query)
{
	const struct caps_device *cdev = rdma_caps_find_listed(query->device);

	return cdev && query->port <= cdev->record.last_port &&
	       rdma_dev_access_netns(query->device, query->net) ? cdev : NULL;
}

static noinline_for_stack bool namespace_has_port(const struct search *s)
{
	struct caps_flow anywhere = { .net = s->flow->net };
	struct search any = { .query = s->query, .flow = &anywhere, .named = s->named };

	visit_ports(&any);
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

	if (query->device && !s.named) {
		cause = RDMA_ROUTE_NO_PORT;
	} else if (!cause) {
		route->cause = RDMA_ROUTE_NOT_RDMA;
		visit_ports(&s);
		cause = route->cause;
	}

	/* No route or address can help a namespace that has no port: say that instead. */
	if (cause > RDMA_ROUTE_NAMESPACE && !route->device_name[0] && !namespace_has_port(&s))
		cause = RDMA_ROUTE_NAMESPACE;
	up_read(&rdma_caps_devices_rwsem);
	return cause;
}
