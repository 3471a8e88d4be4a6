// SPDX-License-Identifier: GPL-2.0
/* Asking the IP stack for a netdev, a source address and a next hop, as the RDMA CM does. */

#include <linux/inetdevice.h>
#include <linux/iopoll.h>
#include <net/addrconf.h>
#include <net/ip6_route.h>
#include <net/route.h>

#include "route_priv.h"

/* ARP and neighbour discovery send three probes, a second apart. */
#define NEIGHBOUR_TIMEOUT_US	(3 * USEC_PER_SEC)
#define NEIGHBOUR_POLL_US	500

static bool needs_scope(const struct in6_addr *addr)
{
	return !ipv6_addr_v4mapped(addr) && __ipv6_addr_needs_scope_id(__ipv6_addr_type(addr));
}

static enum rdma_route_cause parse(struct caps_flow *flow, const struct sockaddr *from,
				   struct in6_addr *addr, int *ifindex)
{
	const struct sockaddr_in6 *sin6 = (const struct sockaddr_in6 *)from;

	if (from->sa_family == AF_INET)
		ipv6_addr_set_v4mapped(((const struct sockaddr_in *)from)->sin_addr.s_addr, addr);
	else if (from->sa_family == AF_INET6)
		*addr = sin6->sin6_addr;
	else
		return RDMA_ROUTE_FAMILY;

	if (flow->family && flow->family != address_family(addr))
		return RDMA_ROUTE_FAMILY;
	flow->family = address_family(addr);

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

/*
 * Under RCU. An IPv6 address counts once it has passed duplicate detection. With
 * IPv6 off a port still has link-local GIDs, but the address table is not set up.
 */
bool rdma_netdev_has_address(struct net_device *ndev, const struct in6_addr *addr)
{
	struct in_device *in_dev = __in_dev_get_rcu(ndev);
	const struct in_ifaddr *ifa;

	if (!ipv6_addr_v4mapped(addr))
		return ipv6_mod_enabled() && ipv6_chk_addr(dev_net(ndev), addr, ndev, true);

	if (in_dev)
		in_dev_for_each_ifa_rcu(ifa, in_dev)
			if (ifa->ifa_local == addr->s6_addr32[3])
				return true;
	return false;
}

/*
 * Under RCU: the netdev that holds @addr, within @scope, which is a netdev or a
 * VRF. Without a scope, one in a VRF or a loopback is the last resort.
 */
static struct net_device *find_owner(struct net *net, const struct in6_addr *addr,
				     struct net_device *scope)
{
	struct net_device *ndev = NULL, *last_resort = NULL;

	if (scope && !netif_is_l3_master(scope))
		return rdma_netdev_has_address(scope, addr) ? scope : NULL;

	/* The hash tables give one holder, and it is nearly always the only one. */
	if (ipv6_addr_v4mapped(addr))
		ndev = __ip_dev_find(net, addr->s6_addr32[3], false);
	else if (ipv6_mod_enabled())
		ndev = ipv6_dev_find(net, addr, scope);
	if (ndev && l3mdev_master_dev_rcu(ndev) == scope && !(ndev->flags & IFF_LOOPBACK))
		return ndev;

	for_each_netdev_rcu(net, ndev) {
		if (!rdma_netdev_has_address(ndev, addr))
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
	switch (err) {
	case -ENETUNREACH:
		return RDMA_ROUTE_UNREACHABLE;
	case -EADDRNOTAVAIL:
		return RDMA_ROUTE_NO_SOURCE;
	case -ENODEV:
		return RDMA_ROUTE_NO_NETDEV;
	case -ENOBUFS:
	case -ENOMEM:
		return RDMA_ROUTE_NO_MEMORY;
	default:
		return RDMA_ROUTE_PROHIBITED;
	}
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
enum rdma_route_cause rdma_flow_route(struct caps_flow *flow)
{
	bool bound = flow->ndev && !netif_is_l3_master(flow->ndev);
	int oif = flow->ndev ? flow->ndev->ifindex : 0;
	enum rdma_route_cause cause;
	struct net_device *ndev;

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
			ndev = find_owner(flow->net, &flow->dst,
					  flow->ndev ?: l3mdev_master_dev_rcu(ndev)) ?: ndev;
		set_netdev(flow, ndev);
	}

	flow->multicast = rdma_is_multicast_addr(&flow->dst);
	flow->gateway &= !flow->multicast;
	if (!flow_has_source(flow) || (flow->gateway && needs_scope(&flow->src)))
		return RDMA_ROUTE_NO_SOURCE;
	return RDMA_ROUTE_OK;
}

static enum rdma_route_cause resolve(struct caps_flow *flow, int ifindex)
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
		owner = find_owner(flow->net, &flow->src, flow->ndev);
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
	return rdma_flow_route(flow);
}

enum rdma_route_cause rdma_flow_from_query(struct caps_flow *flow,
					   const struct rdma_route_query *query)
{
	enum rdma_route_cause cause = RDMA_ROUTE_OK;
	int ifindex = query->ifindex;

	flow->net = query->net;
	if (query->dst)
		cause = parse(flow, query->dst, &flow->dst, &ifindex);
	if (!cause && query->src && query->src->sa_family != AF_UNSPEC)
		cause = parse(flow, query->src, &flow->src, &ifindex);
	if (cause)
		return cause;

	rcu_read_lock();
	cause = resolve(flow, ifindex);
	rcu_read_unlock();
	return cause;
}

/* Bound to a netdev, IPv4 takes the host's other netdevs for neighbours, but drops their ARP. */
static bool find_local_peer(const struct caps_flow *flow, u8 *dmac)
{
	struct net_device *owner;

	if (!flow->local &&
	    (flow->gateway || flow->family != AF_INET ||
	     inet_addr_type_dev_table(flow->net, flow->ndev, flow->dst.s6_addr32[3]) != RTN_LOCAL))
		return false;

	rcu_read_lock();
	owner = find_owner(flow->net, &flow->dst, flow->ndev) ?:
		find_owner(flow->net, &flow->dst, l3mdev_master_dev_rcu(flow->ndev));
	ether_addr_copy(dmac, (owner ?: flow->ndev)->dev_addr);
	rcu_read_unlock();
	return true;
}

/* Set a routed flow's destination MAC and hop limit. May sleep for the neighbour's answer. */
int rdma_flow_next_hop(const struct caps_flow *flow, struct rdma_ah_attr *ah_attr)
{
	const void *dst = &flow->dst;
	struct neighbour *neighbour;
	char mac[MAX_ADDR_LEN] = {};
	int pending, err;

	if (flow->family == AF_INET) {
		dst = &flow->dst.s6_addr32[3];
		ah_attr->grh.hop_limit = ip4_dst_hoplimit(flow->entry);
	} else if (IS_ENABLED(CONFIG_IPV6)) {
		ah_attr->grh.hop_limit = ip6_dst_hoplimit(flow->entry);
	}
	if (find_local_peer(flow, ah_attr->roce.dmac))
		return 0;

	neighbour = dst_neigh_lookup(flow->entry, dst);
	if (!neighbour)
		return -ENOMEM;
	err = read_poll_timeout(neigh_event_send, pending, !pending, NEIGHBOUR_POLL_US,
				NEIGHBOUR_TIMEOUT_US, false, neighbour, NULL);
	neigh_ha_snapshot(mac, neighbour, neighbour->dev);
	neigh_release(neighbour);

	memcpy(ah_attr->roce.dmac, mac, ETH_ALEN);
	return err ? -EHOSTUNREACH : 0;
}

void rdma_flow_put(struct caps_flow *flow)
{
	dst_release(flow->entry);
	dev_put(flow->ndev);
}
