// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the port and the GID for a flow. A table may have a thousand slots,
 * so it is read only if the port's netdev shows that the answer may be there,
 * and only as far as the netdevs' addresses show that a better one may follow.
 */

#include <linux/hash.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <rdma/ib_mad.h>

#include "route_priv.h"

/* What is wrong with a GID, the worst in the highest bit. The least rank wins. */
#define RANK_IPV6		BIT(0)
#define RANK_NOT_DEFAULT	BIT(1)
#define RANK_LINK_LOCAL		BIT(2)
#define RANK_DOWN		BIT(3)
#define RANK_NONE		BIT(4)

/* An IPoIB link address is 4 bytes of flags and QPN, then the GID. */
#define IPOIB_GID_OFFSET	4

struct search {
	const struct rdma_route_query *query;
	const struct caps_flow *flow;
	struct rdma_route_result *route;	/* the best answer, else the nearest miss */
	unsigned int rank;			/* the answer's */
	bool exact;				/* the source address is settled */
	u64 kinds;		/* if not 0, a port needs one of these bits */
	u64 lowers;		/* if not 0, a Bloom filter of the netdevs under the flow's */
};

struct candidate {
	const struct search *search;
	struct ib_device *device;
	u32 port;
	struct rdma_caps caps;
	struct net_device *lower;	/* the port's own Ethernet netdev, referenced */
	unsigned int rank;		/* the best that it may offer, then what it does */
	enum rdma_protocol protocol;
	enum rdma_route_reason reason;
	const struct ib_gid_attr *attr;
	struct rdma_verdict verdict;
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

/* ib_device_get_netdev(), which older kernels do not export. */
static struct net_device *get_port_netdev(struct ib_device *device, u32 port)
{
	struct net_device *ndev;

	if (device->ops.get_netdev)
		return device->ops.get_netdev(device, port);

	rcu_read_lock();
	ndev = rcu_dereference(device->port_data[port].netdev);
	dev_hold(ndev);
	rcu_read_unlock();
	return ndev;
}

static const union ib_gid *ipoib_gid(const struct net_device *ndev)
{
	return (const union ib_gid *)(ndev->dev_addr + IPOIB_GID_OFFSET);
}

static unsigned int address_rank(const struct in6_addr *addr, sa_family_t family)
{
	if (family && family != address_family(addr))
		return RANK_NONE;
	if (ipv6_addr_v4mapped(addr))
		return ipv4_is_linklocal_169(addr->s6_addr32[3]) ? RANK_LINK_LOCAL : 0;
	return RANK_IPV6 | (ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL ? RANK_LINK_LOCAL : 0);
}

/* Under RCU, like all that follows down to port_rank(). */
static unsigned int netdev_rank(struct net_device *ndev, const struct caps_flow *flow)
{
	if (!ndev || !net_eq(dev_net(ndev), flow->net) ||
	    (flow->ndev && ndev != flow->ndev && l3mdev_master_dev_rcu(ndev) != flow->ndev))
		return RANK_NONE;
	return netdev_is_live(ndev) ? 0 : RANK_DOWN;
}

/* A netdev without addresses may still have a default GID, which is link-local. */
static unsigned int best_address_rank(struct net_device *ndev, sa_family_t family)
{
	struct in_device *in_dev = __in_dev_get_rcu(ndev);
	unsigned int rank = RANK_LINK_LOCAL | RANK_IPV6;
	struct inet6_dev *in6_dev;
	const struct inet6_ifaddr *ifp;
	const struct in_ifaddr *ifa;
	struct in6_addr addr;

	if (in_dev) {
		in_dev_for_each_ifa_rcu(ifa, in_dev) {
			ipv6_addr_set_v4mapped(ifa->ifa_address, &addr);
			rank = min(rank, address_rank(&addr, family));
			if (!rank)
				return 0;
		}
	}

	in6_dev = rcu_dereference(ndev->ip6_ptr);
	if (in6_dev) {
		list_for_each_entry_rcu(ifp, &in6_dev->addr_list, if_list) {
			rank = min(rank, address_rank(&ifp->addr, family));
			if (rank == RANK_IPV6)
				break;
		}
	}
	return rank;
}

static int note_upper(struct net_device *ndev, struct netdev_nested_priv *priv)
{
	struct candidate *c = priv->data;
	const struct caps_flow *flow = c->search->flow;
	unsigned int rank = netdev_rank(ndev, flow);

	if (rank < c->rank)
		c->rank = min(c->rank, rank | best_address_rank(ndev, flow->family));
	return !c->rank;
}

/* The best that a port may offer; RANK_NONE if it cannot send for the flow at all. */
static unsigned int port_rank(struct candidate *c)
{
	const struct caps_flow *flow = c->search->flow;
	struct netdev_nested_priv priv = { .data = c };
	struct net_device *ndev = flow->ndev;
	const struct ib_gid_attr *attr;

	if (cap_roce_address(c->caps)) {
		if (!c->lower)
			return RANK_NONE;
		if (c->search->exact)
			return ndev == c->lower || netdev_has_upper_dev_all_rcu(c->lower, ndev) ?
			       0 : RANK_NONE;
		c->rank = RANK_NONE;
		if (!note_upper(c->lower, &priv))
			netdev_walk_all_upper_dev_rcu(c->lower, note_upper, &priv);
		return c->rank;
	}

	if (cap_tcp_address(c->caps)) {
		/* Its one row stands for its netdev, and for that netdev's VLANs or parent. */
		ndev = ndev ?: c->lower;
		if (!c->lower || !net_eq(dev_net(c->lower), flow->net) ||
		    (ndev != c->lower && rdma_vlan_dev_real_dev(ndev) != c->lower &&
		     rdma_vlan_dev_real_dev(c->lower) != ndev))
			return RANK_NONE;
		return c->search->exact ? 0 : best_address_rank(ndev, flow->family);
	}

	if (!ndev)
		return 0;
	if (ndev->type != ARPHRD_INFINIBAND)
		return RANK_NONE;
	attr = rdma_find_gid_by_port(c->device, ipoib_gid(ndev), IB_GID_TYPE_IB, c->port, NULL);
	if (IS_ERR(attr))
		return RANK_NONE;
	rdma_put_gid_attr(attr);
	return 0;
}

/*
 * Neither witness will do alone. ib_core's cached state of an iWARP port lags
 * and ignores VLANs, and a bonded device's netdev is just one of its links.
 */
static bool port_is_up(const struct candidate *c)
{
	enum ib_port_state state;

	if (c->search->flow->ndev && !netdev_is_live(c->search->flow->ndev))
		return false;
	if (c->lower && netdev_is_live(c->lower))
		return true;
	if (c->lower && cap_tcp_address(c->caps))
		return false;
	return !ib_get_cached_port_state(c->device, c->port, &state) && state >= IB_PORT_ACTIVE;
}

/* Under RCU. */
static unsigned int row_rank(const struct candidate *c, const struct ib_gid_attr *attr)
{
	const struct search *s = c->search;
	unsigned int rank;

	if (cap_tcp_address(c->caps))
		return c->rank;
	if (!cap_roce_address(c->caps))
		return address_rank(gid_address(&attr->gid), AF_UNSPEC);

	rank = netdev_rank(rcu_dereference(attr->ndev), s->flow) |
	       address_rank(gid_address(&attr->gid), s->flow->family);
	if (attr->gid_type != rdma_protocol_gid_type(c->protocol))
		rank |= s->query->protocol ? RANK_NONE : RANK_NOT_DEFAULT;
	return rank;
}

static void scan_table(struct candidate *c)
{
	int slots = c->device->port_data[c->port].immutable.gid_tbl_len, index;
	unsigned int best = RANK_NONE, rank;
	const struct ib_gid_attr *attr;

	for (index = 0; index < slots && best > c->rank; index++) {
		attr = rdma_get_gid_attr(c->device, c->port, index);
		if (IS_ERR(attr))
			continue;

		rcu_read_lock();
		rank = row_rank(c, attr);
		rcu_read_unlock();
		if (rank < best) {
			best = rank;
			swap(attr, c->attr);
		}
		if (attr)
			rdma_put_gid_attr(attr);
		/* Elsewhere the rows share one prefix, so the first is as good as any. */
		if (!cap_roce_address(c->caps))
			break;
	}

	c->rank = best;
	if (best & RANK_NOT_DEFAULT) {
		c->protocol = c->protocol == RDMA_PROTO_ROCE_V2 ? RDMA_PROTO_ROCE_V1 :
								  RDMA_PROTO_ROCE_V2;
		c->reason = RDMA_REASON_ONLY;
	}
}

static enum rdma_route_cause find_row(struct candidate *c)
{
	const struct caps_flow *flow = c->search->flow;
	const struct ib_gid_attr *attr;
	bool has_source;

	if (cap_roce_address(c->caps) && c->search->exact) {
		attr = rdma_find_gid_by_port(c->device, (const union ib_gid *)&flow->src,
					     rdma_protocol_gid_type(c->protocol), c->port, flow->ndev);
		if (IS_ERR(attr)) {
			/* The routing table may borrow a source from another netdev. */
			rcu_read_lock();
			has_source = rdma_netdev_has_address(flow->ndev, &flow->src);
			rcu_read_unlock();
			return has_source ? RDMA_ROUTE_NO_GID : RDMA_ROUTE_NO_SOURCE;
		}
		c->attr = attr;
	} else if (cap_lid_address(c->caps) && flow->ndev) {
		attr = rdma_find_gid_by_port(c->device, ipoib_gid(flow->ndev), IB_GID_TYPE_IB,
					     c->port, NULL);
		c->attr = IS_ERR(attr) ? NULL : attr;
	} else {
		scan_table(c);
	}

	if (!c->attr)
		return RDMA_ROUTE_NO_GID;
	return c->rank & RANK_DOWN ? RDMA_ROUTE_DOWN : RDMA_ROUTE_OK;
}

static enum rdma_route_cause judge(struct candidate *c)
{
	const struct rdma_route_query *query = c->search->query;
	const struct caps_flow *flow = c->search->flow;
	int protocol;

	if (query->needs || flow->multicast) {
		struct rdma_needs needs = { .name = KBUILD_MODNAME };

		if (query->needs)
			needs = *query->needs;
		if (flow->multicast)
			needs.required |= RDMA_CAP_MCAST_ATTACH;
		if (rdma_needs_evaluate(c->device, c->port, &needs, &c->verdict))
			return RDMA_ROUTE_NEEDS;
	}

	protocol = rdma_route_protocol(c->device, c->port, query->protocol, flow->gateway,
				       query->cred, &c->reason);
	c->protocol = protocol > 0 ? protocol :
		      query->protocol ?: rdma_default_protocol(c->device, c->port);
	if (protocol == -ENETUNREACH)
		return RDMA_ROUTE_NOT_ROUTABLE;
	if (protocol < 0)
		return protocol == -EPERM ? RDMA_ROUTE_NOT_ALLOWED : RDMA_ROUTE_UNSUPPORTED;

	return port_is_up(c) ? find_row(c) : RDMA_ROUTE_DOWN;
}

static void name_netdev(struct rdma_route_result *route, const struct net_device *ndev)
{
	route->ifindex = ndev ? ndev->ifindex : 0;
	memset(route->netdev_name, 0, IFNAMSIZ);
	if (ndev)
		memcpy(route->netdev_name, ndev->name, IFNAMSIZ - 1);
}

static void accept(struct search *s, struct candidate *c)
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
	s->rank = s->exact ? 0 : c->rank;

	rcu_read_lock();
	if (cap_roce_address(c->caps)) {
		route->src = *gid_address(&route->sgid_attr->gid);
		if (!s->exact)
			ndev = rcu_dereference(route->sgid_attr->ndev);
	} else if (ndev && ndev->type == ARPHRD_INFINIBAND) {
		route->pkey = ndev->broadcast[8] << 8 | ndev->broadcast[9];
	} else {
		ib_get_cached_pkey(c->device, c->port, 0, &route->pkey);
	}
	name_netdev(route, ndev);
	rcu_read_unlock();
}

static void examine(struct candidate *c, const struct search *s, const struct caps_device *cdev,
		    u32 port)
{
	c->search = s;
	c->device = cdev->device;
	c->port = port;
	c->caps = cdev->record.ports[port];
	c->protocol = RDMA_PROTO_UNSPEC;
	c->attr = NULL;
	c->lower = NULL;
	c->rank = RANK_NONE;
	if (!rdma_dev_access_netns(c->device, s->flow->net))
		return;

	if (cap_roce_address(c->caps) || cap_tcp_address(c->caps))
		c->lower = get_port_netdev(c->device, port);
	rcu_read_lock();
	c->rank = port_rank(c);
	rcu_read_unlock();
}

/* These two return whether the search is over. */
static bool try_port(struct search *s, const struct caps_device *cdev, u32 port)
{
	struct rdma_route_result *route = s->route;
	enum rdma_route_cause cause;
	struct candidate c;

	examine(&c, s, cdev, port);
	if (c.rank >= s->rank)
		goto out;

	cause = judge(&c);
	if (!cause && c.rank < s->rank) {
		accept(s, &c);
	} else if (!route->device && (cause > route->cause || !route->device_name[0])) {
		strscpy(route->device_name, c.device->name, sizeof(route->device_name));
		if (cause == RDMA_ROUTE_NEEDS)
			route->verdict = c.verdict;
	} else {
		goto out;
	}
	route->cause = cause;
	route->port = port;
	route->protocol = c.protocol;
out:
	if (c.attr)
		rdma_put_gid_attr(c.attr);
	dev_put(c.lower);
	return !s->rank;
}

static bool is_in_namespace(struct search *s, const struct caps_device *cdev, u32 port)
{
	struct candidate c;

	examine(&c, s, cdev, port);
	dev_put(c.lower);
	return c.rank < RANK_NONE;
}

typedef bool visit_fn(struct search *s, const struct caps_device *cdev, u32 port);

/* A few instructions, which are all that most of the ports cost. */
static __always_inline bool may_serve(const struct search *s, const struct caps_device *cdev,
				      u32 port)
{
	const struct ib_device *device = cdev->device;
	struct rdma_caps caps = cdev->record.ports[port];

	if (s->lowers && cap_roce_address(caps) && !device->ops.get_netdev)
		return s->lowers & netdev_bit(rcu_access_pointer(device->port_data[port].netdev));
	return !s->kinds || (caps.bits & s->kinds);
}

static __always_inline bool visit_ports(struct search *s, const struct caps_device *cdev,
					u32 first, u32 last, visit_fn *visit)
{
	u32 port;

	for (port = first; port <= last; port++) {
		if (!may_serve(s, cdev, port))
			continue;
		if (visit(s, cdev, port))
			return true;
		cond_resched();
	}
	return false;
}

static bool visit_devices(struct search *s, const struct caps_device *named, visit_fn *visit)
{
	const struct caps_device *cdev;
	u32 port = s->query->port;

	if (named)
		return visit_ports(s, named, port ?: rdma_start_port(named->device),
				   port ?: named->record.last_port, visit);

	/* Only a switch has a port 0, and then no other. */
	list_for_each_entry(cdev, &rdma_caps_devices, list)
		if (visit_ports(s, cdev, !!cdev->record.last_port, cdev->record.last_port, visit))
			return true;
	return false;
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

static enum rdma_route_cause search_flow(struct search *s, const struct caps_device *named)
{
	struct netdev_nested_priv priv = { .data = &s->lowers };
	struct net_device *ndev = s->flow->ndev;

	s->exact = !ipv6_addr_any(&s->flow->src);
	if (ndev && ndev->type == ARPHRD_INFINIBAND) {
		s->kinds = RDMA_CAP_IB_ADDRESS | RDMA_CAP_OPA_ADDRESS;
	} else if (ndev) {
		s->kinds = RDMA_CAP_ROCE_V1_ADDRESS | RDMA_CAP_ROCE_V2_ADDRESS | RDMA_CAP_TCP_ADDRESS;
		s->lowers = netdev_bit(ndev);
		rcu_read_lock();
		netdev_walk_all_lower_dev_rcu(ndev, note_lower, &priv);
		rcu_read_unlock();
	}

	s->route->cause = RDMA_ROUTE_NOT_RDMA;
	visit_devices(s, named, try_port);
	return s->route->cause;
}

/*
 * Fill in @route for @flow, unless the IP stack has refused it for @cause.
 * Returns the final cause.
 */
enum rdma_route_cause rdma_gid_search(const struct rdma_route_query *query,
				      const struct caps_flow *flow, enum rdma_route_cause cause,
				      struct rdma_route_result *route)
{
	struct search s = { .query = query, .flow = flow, .route = route, .rank = RANK_NONE };
	const struct caps_device *named = NULL;

	name_netdev(route, flow->ndev);
	down_read(&rdma_caps_devices_rwsem);
	if (query->device)
		named = find_named(query);

	if (query->device && !named)
		cause = RDMA_ROUTE_NO_PORT;
	else if (!cause)
		cause = search_flow(&s, named);

	/* No route or address can help a namespace that has no port: say that instead. */
	if (cause > RDMA_ROUTE_NAMESPACE && !route->device_name[0]) {
		struct caps_flow anywhere = { .net = flow->net };

		s = (struct search){ .query = query, .flow = &anywhere };
		if (!visit_devices(&s, named, is_in_namespace))
			cause = RDMA_ROUTE_NAMESPACE;
	}
	up_read(&rdma_caps_devices_rwsem);
	return cause;
}
