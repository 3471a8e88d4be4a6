// SPDX-License-Identifier: GPL-2.0
/* The kernel's IP stack, as the rules question it. */

#include <net/ip6_route.h>
#include <net/ip_fib.h>
#include <net/route.h>

#include "route.h"

static struct caps_net_flow *net_flow(struct caps_flow *ip)
{
	return container_of(ip, struct caps_net_flow, ip);
}

static struct caps_netdev stack_netdev(struct caps_flow *ip, int ifindex)
{
	return caps_netdev_facts(dev_get_by_index_rcu(net_flow(ip)->net, ifindex));
}

static int stack_owner(struct caps_flow *ip, const struct in6_addr *addr,
		       const struct caps_netdev *scope)
{
	struct net_device *owner = caps_find_owner(net_flow(ip)->net, addr, scope);

	return owner ? owner->ifindex : 0;
}

static bool stack_addresses(struct caps_flow *ip, caps_address_fn visit, void *context)
{
	struct net_device *ndev = dev_get_by_index_rcu(net_flow(ip)->net, ip->netdev.ifindex);

	return ndev && caps_walk_addresses(ndev, visit, context);
}

static enum rdma_route_cause route_ipv4(struct caps_net_flow *flow, __be32 src, int oif,
					struct caps_hop *hop)
{
	struct flowi4 fl4 = { .flowi4_oif = oif, .daddr = flow->ip.dst.s6_addr32[3], .saddr = src };
	struct flowi4 asked = fl4;
	struct fib_result result;
	struct rtable *rt;

	rt = ip_route_output_key(flow->net, &fl4);
	if (IS_ERR(rt))
		return caps_routing_cause(PTR_ERR(rt));

	flow->entry = &rt->dst;
	hop->gateway = rt->rt_uses_gateway;
	hop->local = rt->rt_type == RTN_LOCAL;
	if (oif && !hop->gateway && !flow->ip.may_guess) {
		asked.flowi4_iif = LOOPBACK_IFINDEX;
		hop->guessed = fib_lookup(flow->net, &asked, &result, 0);
	}
	if (fl4.saddr)
		ipv6_addr_set_v4mapped(fl4.saddr, &hop->src);
	return rt->rt_type == RTN_BROADCAST ? RDMA_ROUTE_BROADCAST : RDMA_ROUTE_OK;
}

static enum rdma_route_cause route_ipv6(struct caps_net_flow *flow, const struct in6_addr *src,
					int oif, struct caps_hop *hop)
{
	struct flowi6 fl6 = { .flowi6_oif = oif, .daddr = flow->ip.dst, .saddr = *src };
	struct dst_entry *entry;
	u32 flags;

	if (!ipv6_mod_enabled())
		return RDMA_ROUTE_FAMILY;

	entry = ip6_dst_lookup_flow(flow->net, NULL, &fl6, NULL);
	if (IS_ERR(entry))
		return caps_routing_cause(PTR_ERR(entry));

	flow->entry = entry;
	flags = container_of(entry, struct rt6_info, dst)->rt6i_flags;
	hop->gateway = flags & RTF_GATEWAY;
	hop->local = flags & RTF_LOCAL;
	hop->src = fl6.saddr;
	return RDMA_ROUTE_OK;
}

/* The flow keeps the entry of the last look-up. */
static enum rdma_route_cause stack_route(struct caps_flow *ip, const struct in6_addr *src, int oif,
					 struct caps_hop *hop)
{
	struct caps_net_flow *flow = net_flow(ip);
	enum rdma_route_cause cause;

	dst_release(flow->entry);
	flow->entry = NULL;
	*hop = (struct caps_hop){};
	if (ip->family == AF_INET)
		cause = route_ipv4(flow, src->s6_addr32[3], oif, hop);
	else
		cause = route_ipv6(flow, src, oif, hop);
	if (!cause)
		hop->ifindex = READ_ONCE(flow->entry->dev)->ifindex;
	return cause;
}

static const struct caps_stack kernel_stack = {
	.netdev		= stack_netdev,
	.owner		= stack_owner,
	.addresses	= stack_addresses,
	.route		= stack_route,
};

static enum rdma_route_cause parse_address(struct caps_flow *flow, const struct sockaddr *from,
					   struct in6_addr *addr, int *ifindex)
{
	const struct sockaddr_in6 *sin6 = (const struct sockaddr_in6 *)from;
	sa_family_t family;

	if (from->sa_family == AF_INET)
		ipv6_addr_set_v4mapped(((const struct sockaddr_in *)from)->sin_addr.s_addr, addr);
	else if (from->sa_family == AF_INET6)
		*addr = sin6->sin6_addr;
	else
		return RDMA_ROUTE_FAMILY;

	family = ipv6_addr_v4mapped(addr) ? AF_INET : AF_INET6;
	if (flow->family && flow->family != family)
		return RDMA_ROUTE_FAMILY;
	flow->family = family;

	if (flow->family == AF_INET) {
		if (!addr->s6_addr32[3])
			*addr = (struct in6_addr){};
	} else if (!ipv6_mod_enabled() && !ipv6_addr_any(addr)) {
		return RDMA_ROUTE_FAMILY;
	} else if (sin6->sin6_scope_id && caps_needs_scope(addr)) {
		if (*ifindex && *ifindex != sin6->sin6_scope_id)
			return RDMA_ROUTE_INVALID;
		*ifindex = sin6->sin6_scope_id;
	}
	return RDMA_ROUTE_OK;
}

enum rdma_route_cause caps_flow_from_query(struct caps_net_flow *flow,
					   const struct rdma_route_query *query)
{
	enum rdma_route_cause cause = RDMA_ROUTE_OK;
	struct caps_flow *ip = &flow->ip;
	int ifindex = query->ifindex;

	ip->stack = &kernel_stack;
	flow->net = query->net;
	if (query->dst)
		cause = parse_address(ip, query->dst, &ip->dst, &ifindex);
	if (!cause && query->src && query->src->sa_family != AF_UNSPEC)
		cause = parse_address(ip, query->src, &ip->src, &ifindex);
	if (cause)
		return cause;

	rcu_read_lock();
	cause = caps_flow_resolve(ip, ifindex);
	flow->ndev = dev_get_by_index_rcu(flow->net, ip->netdev.ifindex);
	dev_hold(flow->ndev);
	rcu_read_unlock();
	return cause || flow->ndev || !ip->netdev.ifindex ? cause : RDMA_ROUTE_NO_NETDEV;
}

/* Route from a RoCE row to a peer that is known to be there. The caller has set @flow->net. */
enum rdma_route_cause caps_flow_from_gid(struct caps_net_flow *flow, const struct ib_gid_attr *sgid,
					 const union ib_gid *dgid)
{
	enum rdma_route_cause cause;

	rcu_read_lock();
	flow->ndev = rcu_dereference(sgid->ndev);
	dev_hold(flow->ndev);
	flow->ip = (struct caps_flow){
		.stack		= &kernel_stack,
		.family		= gid_family(dgid),
		.src_gid	= sgid->gid,
		.dst		= *gid_address(dgid),
		.netdev		= caps_netdev_facts(flow->ndev),
		.may_guess	= true,
	};
	cause = flow->ndev ? caps_flow_route(&flow->ip) : RDMA_ROUTE_NO_SOURCE;
	rcu_read_unlock();
	return cause;
}

void caps_flow_put(struct caps_net_flow *flow)
{
	dst_release(flow->entry);
	dev_put(flow->ndev);
}
