// SPDX-License-Identifier: GPL-2.0
/*
 * Whether one port can send for a flow, and from which GID. A table may have a
 * thousand slots, so it is read only if the port's netdev shows that the answer
 * may be there, and only as far as the addresses show that a better one may follow.
 */

#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "route_priv.h"

/* An IPoIB link address is 4 bytes of flags and QPN, then the GID. */
#define IPOIB_GID_OFFSET	4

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

static bool netdev_is_live(const struct net_device *ndev)
{
	return netif_running(ndev) && netif_carrier_ok(ndev);
}

static unsigned int address_rank(const struct in6_addr *addr, sa_family_t family)
{
	if (family && family != address_family(addr))
		return RANK_NONE;
	return (ipv6_addr_v4mapped(addr) ? 0 : RANK_IPV6) |
	       (address_is_link_local(addr) ? RANK_LINK_LOCAL : 0);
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
	struct inet6_dev *in6_dev = __in6_dev_get(ndev);
	unsigned int rank = RANK_LINK_LOCAL | RANK_IPV6;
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
	struct caps_candidate *c = priv->data;
	const struct caps_flow *flow = c->flow;
	unsigned int rank = netdev_rank(ndev, flow);

	if (rank < c->rank)
		c->rank = min(c->rank, rank | best_address_rank(ndev, flow->family));
	return !c->rank;
}

/* The best that a port may offer; RANK_NONE if it cannot send for the flow at all. */
static unsigned int port_rank(struct caps_candidate *c)
{
	const struct caps_flow *flow = c->flow;
	struct netdev_nested_priv priv = { .data = c };
	struct net_device *ndev = flow->ndev;
	const struct ib_gid_attr *attr;

	if (cap_roce_address(c->caps)) {
		if (!c->lower)
			return RANK_NONE;
		if (flow_has_source(flow))
			return ndev == c->lower || netdev_has_upper_dev_all_rcu(c->lower, ndev) ?
			       0 : RANK_NONE;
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
		return flow_has_source(flow) ? 0 : best_address_rank(ndev, flow->family);
	}

	if (!ndev)
		return 0;
	if (ndev->type != ARPHRD_INFINIBAND)
		return RANK_NONE;
	attr = rdma_find_gid_by_port(c->device, (const void *)(ndev->dev_addr + IPOIB_GID_OFFSET),
				     IB_GID_TYPE_IB, c->port, NULL);
	if (IS_ERR(attr))
		return RANK_NONE;
	c->attr = attr;
	return 0;
}

/* Set @c->rank to the best that the port may offer. @c then needs rdma_gid_release(). */
void rdma_gid_survey(struct caps_candidate *c)
{
	c->rank = RANK_NONE;
	if (!rdma_dev_access_netns(c->device, c->flow->net))
		return;

	if (cap_roce_address(c->caps) || cap_tcp_address(c->caps))
		c->lower = get_port_netdev(c->device, c->port);
	rcu_read_lock();
	c->rank = port_rank(c);
	rcu_read_unlock();
}

void rdma_gid_release(struct caps_candidate *c)
{
	if (c->attr)
		rdma_put_gid_attr(c->attr);
	dev_put(c->lower);
}

/*
 * Neither witness will do alone. ib_core's cached state of an iWARP port lags
 * and ignores VLANs, and a bonded device's netdev is just one of its links.
 */
static bool port_is_up(const struct caps_candidate *c)
{
	enum ib_port_state state;

	if (c->flow->ndev && !netdev_is_live(c->flow->ndev))
		return false;
	if (c->lower && netdev_is_live(c->lower))
		return true;
	if (c->lower && cap_tcp_address(c->caps))
		return false;
	return !ib_get_cached_port_state(c->device, c->port, &state) && state >= IB_PORT_ACTIVE;
}

static unsigned int row_rank(const struct ib_gid_attr *attr, const void *candidate)
{
	const struct caps_candidate *c = candidate;
	unsigned int rank;

	if (cap_tcp_address(c->caps))
		return c->rank;
	if (!cap_roce_address(c->caps))
		return address_rank(gid_address(&attr->gid), AF_UNSPEC);

	rank = netdev_rank(rcu_dereference(attr->ndev), c->flow) |
	       address_rank(gid_address(&attr->gid), c->flow->family);
	if (attr->gid_type != rdma_protocol_gid_type(c->protocol))
		rank |= c->query->protocol ? RANK_NONE : RANK_NOT_DEFAULT;
	return rank;
}

/*
 * The row from @first on that @rank_of, which runs under RCU, ranks least; referenced, or NULL.
 * The scan ends at a row as good as *@rank. That then becomes the rank of the result.
 */
const struct ib_gid_attr *rdma_gid_best(struct ib_device *device, u32 port, int first,
					caps_rank_fn rank_of, const void *context,
					unsigned int *rank)
{
	int slots = device->port_data[port].immutable.gid_tbl_len, index;
	const struct ib_gid_attr *attr, *best = NULL;
	unsigned int enough = *rank, this;

	*rank = RANK_NONE;
	for (index = first; index < slots && *rank > enough; index++) {
		attr = rdma_get_gid_attr(device, port, index);
		if (IS_ERR(attr))
			continue;

		rcu_read_lock();
		this = rank_of(attr, context);
		rcu_read_unlock();
		if (this < *rank) {
			*rank = this;
			swap(attr, best);
		}
		if (attr)
			rdma_put_gid_attr(attr);
	}
	return best;
}

static void scan_table(struct caps_candidate *c)
{
	/* A copy, since row_rank() reads @c->rank during the scan. */
	unsigned int rank = c->rank;

	/* Rows that are not IP addresses share one prefix, so the first is as good as any. */
	if (!cap_roce_address(c->caps) && !cap_tcp_address(c->caps))
		rank = RANK_LINK_LOCAL | RANK_IPV6;

	c->attr = rdma_gid_best(c->device, c->port, 0, row_rank, c, &rank);
	c->rank = rank;
	if (c->rank & RANK_NOT_DEFAULT) {
		c->protocol = c->protocol == RDMA_PROTO_ROCE_V2 ? RDMA_PROTO_ROCE_V1 :
								  RDMA_PROTO_ROCE_V2;
		c->reason = RDMA_REASON_ONLY;
	}
}

static enum rdma_route_cause find_row(struct caps_candidate *c)
{
	const struct caps_flow *flow = c->flow;
	const struct ib_gid_attr *attr;
	bool has_source;

	if (cap_roce_address(c->caps) && flow_has_source(flow)) {
		attr = rdma_find_gid_by_port(c->device, (const union ib_gid *)&flow->src,
					     rdma_protocol_gid_type(c->protocol), c->port,
					     flow->ndev);
		if (IS_ERR(attr)) {
			/* The routing table may borrow a source from another netdev. */
			rcu_read_lock();
			has_source = rdma_netdev_has_address(flow->ndev, &flow->src);
			rcu_read_unlock();
			return has_source ? RDMA_ROUTE_NO_GID : RDMA_ROUTE_NO_SOURCE;
		}
		c->attr = attr;
	} else if (!c->attr) {
		scan_table(c);
	}

	if (!c->attr)
		return RDMA_ROUTE_NO_GID;
	return c->rank & RANK_DOWN ? RDMA_ROUTE_DOWN : RDMA_ROUTE_OK;
}

/* After rdma_gid_survey(): settle the protocol and the GID, or say why not. */
enum rdma_route_cause rdma_gid_choose(struct caps_candidate *c)
{
	const struct rdma_route_query *query = c->query;
	const struct caps_flow *flow = c->flow;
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
