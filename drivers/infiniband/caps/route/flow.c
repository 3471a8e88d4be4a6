// SPDX-License-Identifier: GPL-2.0
/* Asking the IP stack for a netdev, a source address and a gateway, as the RDMA CM does. */

#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/ip6_route.h>
#include <net/route.h>

#include "route.h"

static bool needs_scope(const struct in6_addr *addr)
{
	return !ipv6_addr_v4mapped(addr) && __ipv6_addr_needs_scope_id(__ipv6_addr_type(addr));
}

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
	} else if (sin6->sin6_scope_id && needs_scope(addr)) {
		if (*ifindex && *ifindex != sin6->sin6_scope_id)
			return RDMA_ROUTE_INVALID;
		*ifindex = sin6->sin6_scope_id;
	}
	return RDMA_ROUTE_OK;
}

/* Under RCU: visit each address, IPv4 first, until @visit returns true. */
bool caps_walk_addresses(struct net_device *ndev, caps_address_fn visit, void *context)
{
	struct in_device *in_dev = __in_dev_get_rcu(ndev);
	struct inet6_dev *in6_dev = __in6_dev_get(ndev);
	const struct inet6_ifaddr *ifa6;
	const struct in_ifaddr *ifa;
	union ib_gid address;

	if (in_dev) {
		in_dev_for_each_ifa_rcu(ifa, in_dev) {
			ipv6_addr_set_v4mapped(ifa->ifa_local, (struct in6_addr *)&address);
			if (visit(&address, context))
				return true;
		}
	}
	if (in6_dev) {
		list_for_each_entry_rcu(ifa6, &in6_dev->addr_list, if_list) {
			memcpy(&address, &ifa6->addr, sizeof(address));
			if (visit(&address, context))
				return true;
		}
	}
	return false;
}

static bool is_address(const union ib_gid *address, void *wanted)
{
	return ipv6_addr_equal(gid_address(address), wanted);
}

/*
 * Under RCU. An IPv6 address counts once it has passed duplicate detection. With
 * IPv6 off a port still has link-local GIDs, but the address table is not set up.
 */
bool caps_netdev_has_address(struct net_device *ndev, const struct in6_addr *addr)
{
	if (ipv6_addr_v4mapped(addr))
		return caps_walk_addresses(ndev, is_address, (void *)addr);
	return ipv6_mod_enabled() && ipv6_chk_addr(dev_net(ndev), addr, ndev, true);
}

/*
 * Under RCU: the netdev that holds @addr, within @scope, which is a netdev or a
 * VRF. Without a scope, one in a VRF or a loopback is the last resort.
 */
struct net_device *caps_find_owner(struct net *net, const struct in6_addr *addr,
				   struct net_device *scope)
{
	struct net_device *ndev = NULL, *last_resort = NULL;

	if (scope && !netif_is_l3_master(scope))
		return caps_netdev_has_address(scope, addr) ? scope : NULL;

	/* The hash tables give one holder, and it is nearly always the only one. */
	if (ipv6_addr_v4mapped(addr))
		ndev = __ip_dev_find(net, addr->s6_addr32[3], false);
	else if (ipv6_mod_enabled())
		ndev = ipv6_dev_find(net, addr, scope);
	if (ndev && l3mdev_master_dev_rcu(ndev) == scope && !(ndev->flags & IFF_LOOPBACK))
		return ndev;

	for_each_netdev_rcu(net, ndev) {
		if (!caps_netdev_has_address(ndev, addr))
			continue;
		if (l3mdev_master_dev_rcu(ndev) == scope && !(ndev->flags & IFF_LOOPBACK))
			return ndev;
		if (!scope && !last_resort)
			last_resort = ndev;
	}
	return last_resort;
}

static void set_netdev(struct caps_flow *flow, struct net_device *ndev)
{
	dev_hold(ndev);
	dev_put(flow->ndev);
	flow->ndev = ndev;
}

static enum rdma_route_cause routing_cause(int err)
{
	if (err == -ENETUNREACH)
		return RDMA_ROUTE_UNREACHABLE;
	if (err == -EADDRNOTAVAIL)
		return RDMA_ROUTE_NO_SOURCE;
	if (err == -ENODEV)
		return RDMA_ROUTE_NO_NETDEV;
	return err == -ENOBUFS || err == -ENOMEM ? RDMA_ROUTE_NO_MEMORY : RDMA_ROUTE_PROHIBITED;
}

static enum rdma_route_cause route_ipv4(struct caps_flow *flow, int oif)
{
	struct flowi4 fl4 = {
		.flowi4_oif = oif,
		.daddr = flow->dst.s6_addr32[3],
		.saddr = flow->src.s6_addr32[3],
	};
	struct rtable *rt;

	if (ipv4_is_lbcast(fl4.daddr))
		return RDMA_ROUTE_BROADCAST;

	rt = ip_route_output_key(flow->net, &fl4);
	if (IS_ERR(rt))
		return routing_cause(PTR_ERR(rt));

	flow->entry = &rt->dst;
	flow->gateway = rt->rt_uses_gateway;
	flow->local = rt->rt_type == RTN_LOCAL;
	if (fl4.saddr)
		ipv6_addr_set_v4mapped(fl4.saddr, &flow->src);
	return rt->rt_type == RTN_BROADCAST ? RDMA_ROUTE_BROADCAST : RDMA_ROUTE_OK;
}

static enum rdma_route_cause route_ipv6(struct caps_flow *flow, int oif, bool by_source)
{
	struct flowi6 fl6 = { .flowi6_oif = oif, .daddr = flow->dst };
	struct dst_entry *entry;
	u32 flags;

	if (!ipv6_mod_enabled())
		return RDMA_ROUTE_FAMILY;

	if (by_source)
		fl6.saddr = flow->src;
	entry = ip6_dst_lookup_flow(flow->net, NULL, &fl6, NULL);
	if (IS_ERR(entry))
		return routing_cause(PTR_ERR(entry));

	dst_release(flow->entry);
	flow->entry = entry;
	flags = container_of(entry, struct rt6_info, dst)->rt6i_flags;
	flow->gateway = flags & RTF_GATEWAY;
	flow->local = flags & RTF_LOCAL;
	if (!flow_has_source(flow))
		flow->src = fl6.saddr;
	return RDMA_ROUTE_OK;
}

static bool leaves_by(const struct caps_flow *flow, const struct net_device *ndev)
{
	return flow->local || READ_ONCE(flow->entry->dev) == ndev;
}

/* Under RCU: route @flow->dst, keeping to the source and the netdev if they are set. */
enum rdma_route_cause caps_flow_route(struct caps_flow *flow)
{
	bool bound = flow->ndev && !netif_is_l3_master(flow->ndev);
	int oif = flow->ndev ? flow->ndev->ifindex : 0;
	struct net_device *ndev, *owner = NULL;
	enum rdma_route_cause cause;

	if (flow->family == AF_INET) {
		cause = route_ipv4(flow, oif);
	} else {
		cause = route_ipv6(flow, oif, true);
		/* Given a source, IPv6 takes the netdev only as a hint. */
		if (!cause && bound && !leaves_by(flow, flow->ndev))
			cause = route_ipv6(flow, oif, false);
	}
	if (cause)
		return cause;
	if (bound && !leaves_by(flow, flow->ndev))
		return RDMA_ROUTE_UNREACHABLE;

	if (!bound) {
		/* A local route names the loopback or the VRF, where RDMA does not run. */
		ndev = READ_ONCE(flow->entry->dev);
		if (flow->local)
			owner = caps_find_owner(flow->net, &flow->dst,
						flow->ndev ?: l3mdev_master_dev_rcu(ndev));
		set_netdev(flow, owner ?: ndev);
	}

	flow->multicast = rdma_is_multicast_addr(&flow->dst);
	flow->gateway &= !flow->multicast;
	if (!flow_has_source(flow) || (flow->gateway && needs_scope(&flow->src)))
		return RDMA_ROUTE_NO_SOURCE;
	return RDMA_ROUTE_OK;
}

static enum rdma_route_cause resolve_flow(struct caps_flow *flow, int ifindex)
{
	struct net_device *owner;

	if (ifindex) {
		set_netdev(flow, dev_get_by_index_rcu(flow->net, ifindex));
		if (!flow->ndev)
			return RDMA_ROUTE_NO_NETDEV;
		if (!netif_running(flow->ndev))
			return RDMA_ROUTE_DOWN;
	}

	if (flow_has_source(flow)) {
		if (rdma_is_multicast_addr(&flow->src))
			return RDMA_ROUTE_INVALID;
		if (!ifindex && needs_scope(&flow->src))
			return RDMA_ROUTE_NO_SCOPE;
		owner = caps_find_owner(flow->net, &flow->src, flow->ndev);
		if (!owner)
			return RDMA_ROUTE_NO_SOURCE;
		set_netdev(flow, owner);
		if (!netif_running(owner))
			return RDMA_ROUTE_DOWN;
	}

	if (ipv6_addr_any(&flow->dst))
		return RDMA_ROUTE_OK;
	if (!flow->ndev && needs_scope(&flow->dst))
		return RDMA_ROUTE_NO_SCOPE;
	return caps_flow_route(flow);
}

enum rdma_route_cause caps_flow_from_query(struct caps_flow *flow,
					   const struct rdma_route_query *query)
{
	enum rdma_route_cause cause = RDMA_ROUTE_OK;
	int ifindex = query->ifindex;

	flow->net = query->net;
	if (query->dst)
		cause = parse_address(flow, query->dst, &flow->dst, &ifindex);
	if (!cause && query->src && query->src->sa_family != AF_UNSPEC)
		cause = parse_address(flow, query->src, &flow->src, &ifindex);
	if (cause)
		return cause;

	rcu_read_lock();
	cause = resolve_flow(flow, ifindex);
	rcu_read_unlock();
	return cause;
}

void caps_flow_put(struct caps_flow *flow)
{
	dst_release(flow->entry);
	dev_put(flow->ndev);
}
