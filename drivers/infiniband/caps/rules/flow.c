// SPDX-License-Identifier: GPL-2.0
/* Which netdev and source address reach a peer, as the RDMA CM would find them. */

#include "rules.h"

static const struct in6_addr no_source;

bool caps_needs_scope(const struct in6_addr *addr)
{
	/* Of groups, those of an interface's or a link's scope. */
	if (ipv6_addr_is_multicast(addr))
		return (addr->s6_addr[1] & 0xf) <= 2;
	return ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL;
}

static bool is_group(const struct in6_addr *addr)
{
	if (ipv6_addr_v4mapped(addr))
		return ipv4_is_multicast(addr->s6_addr32[3]);
	return ipv6_addr_is_multicast(addr);
}

/* Whether @netdev is one to leave by, and not a VRF to look in. */
static bool is_fixed(const struct caps_netdev *netdev)
{
	return netdev->ifindex != netdev->vrf;
}

/* Rank a netdev that holds an address. Without a @scope, a VRF or a loopback is a last resort. */
unsigned int caps_rank_holder(const struct caps_netdev *holder, const struct caps_netdev *scope)
{
	if (is_fixed(scope))
		return holder->ifindex == scope->ifindex ? 0 : RANK_UNUSABLE;
	if (holder->vrf == scope->vrf && !holder->loopback)
		return 0;
	return scope->vrf ? RANK_UNUSABLE : 1;
}

/* Route from @src, keeping to the flow's netdev if that is fixed. */
static enum rdma_route_cause look_up(struct caps_flow *flow, const struct in6_addr *src,
				     struct caps_hop *hop)
{
	int oif = flow->netdev.ifindex;
	enum rdma_route_cause cause;

	cause = flow->stack->route(flow, src, oif, hop);
	if (cause || hop->local || !is_fixed(&flow->netdev))
		return cause;

	/* Given a source, IPv6 takes the netdev only as a hint. */
	if (hop->ifindex != oif && flow->family == AF_INET6)
		cause = flow->stack->route(flow, &no_source, oif, hop);
	if (cause)
		return cause;
	if (hop->ifindex != oif)
		return RDMA_ROUTE_UNREACHABLE;
	if (!hop->guessed || flow->may_guess)
		return RDMA_ROUTE_OK;

	/* A guess also hides a route that rejects the peer. */
	cause = flow->stack->route(flow, src, flow->netdev.vrf, hop);
	return cause == RDMA_ROUTE_PROHIBITED ? cause : RDMA_ROUTE_UNREACHABLE;
}

struct source_search {
	struct caps_flow *flow;
	struct caps_hop *hop;
	enum rdma_route_cause cause;
};

static bool try_source(const union ib_gid *address, void *context)
{
	struct source_search *search = context;
	struct caps_flow *flow = search->flow;

	if (gid_family(address) != flow->family ||
	    (caps_needs_scope(gid_address(address)) && !caps_needs_scope(&flow->dst)))
		return false;

	search->cause = look_up(flow, gid_address(address), search->hop);
	if (!search->cause)
		flow->src_gid = *address;
	return !search->cause;
}

/* A caller keeps to a netdev by binding one of its addresses, and rules may route by that. */
static enum rdma_route_cause find_source(struct caps_flow *flow, struct caps_hop *hop)
{
	struct source_search search = { flow, hop };
	union ib_gid usual;

	search.cause = flow->stack->route(flow, &no_source, flow->netdev.ifindex, hop);
	if (!search.cause) {
		search.cause = RDMA_ROUTE_NO_SOURCE;
		memcpy(&usual, &hop->src, sizeof(usual));
		if (flow->stack->owner(flow, &hop->src, &flow->netdev) &&
		    try_source(&usual, &search))
			return RDMA_ROUTE_OK;
	}
	flow->stack->addresses(flow, try_source, &search);
	return search.cause;
}

/* Route @flow->dst, keeping to the source and the netdev if they are set. */
enum rdma_route_cause caps_flow_route(struct caps_flow *flow)
{
	enum rdma_route_cause cause;
	struct caps_netdev scope;
	struct caps_hop hop;
	int owner = 0;

	if (flow->family == AF_INET && ipv4_is_lbcast(flow->dst.s6_addr32[3]))
		return RDMA_ROUTE_BROADCAST;

	flow->multicast = is_group(&flow->dst);
	flow->may_guess |= flow->multicast;
	if (is_fixed(&flow->netdev) && !flow_has_source(flow))
		cause = find_source(flow, &hop);
	else
		cause = look_up(flow, &flow->src, &hop);
	if (cause)
		return cause;

	if (!flow_has_source(flow))
		flow->src = hop.src;
	flow->gateway = hop.gateway && !flow->multicast;
	flow->local = hop.local;

	if (!is_fixed(&flow->netdev)) {
		/* A local route names the loopback or the VRF, where RDMA does not run. */
		if (hop.local) {
			scope = flow->stack->netdev(flow, hop.ifindex);
			scope.vrf = flow->netdev.vrf ?: scope.vrf;
			scope.ifindex = scope.vrf;
			owner = flow->stack->owner(flow, &flow->dst, &scope);
		}
		flow->netdev = flow->stack->netdev(flow, owner ?: hop.ifindex);
		if (!flow->netdev.ifindex)
			return RDMA_ROUTE_UNREACHABLE;
	}

	if (!flow_has_source(flow) || (flow->gateway && caps_needs_scope(&flow->src)))
		return RDMA_ROUTE_NO_SOURCE;
	return RDMA_ROUTE_OK;
}

/* Complete a flow of which the caller has set the family and any of the addresses. */
enum rdma_route_cause caps_flow_resolve(struct caps_flow *flow, int ifindex)
{
	if (ifindex) {
		flow->netdev = flow->stack->netdev(flow, ifindex);
		if (!flow->netdev.ifindex)
			return RDMA_ROUTE_NO_NETDEV;
		if (!flow->netdev.running)
			return RDMA_ROUTE_DOWN;
	}

	if (flow_has_source(flow)) {
		if (is_group(&flow->src))
			return RDMA_ROUTE_INVALID;
		if (!ifindex && caps_needs_scope(&flow->src))
			return RDMA_ROUTE_NO_SCOPE;
		ifindex = flow->stack->owner(flow, &flow->src, &flow->netdev);
		if (!ifindex)
			return RDMA_ROUTE_NO_SOURCE;
		flow->netdev = flow->stack->netdev(flow, ifindex);
		if (!flow->netdev.running)
			return RDMA_ROUTE_DOWN;
	}

	if (ipv6_addr_any(&flow->dst))
		return RDMA_ROUTE_OK;
	if (!ifindex && caps_needs_scope(&flow->dst))
		return RDMA_ROUTE_NO_SCOPE;
	return caps_flow_route(flow);
}

/* What an error of the routing table means. */
enum rdma_route_cause caps_routing_cause(int err)
{
	if (err == -ENETUNREACH)
		return RDMA_ROUTE_UNREACHABLE;
	if (err == -EADDRNOTAVAIL)
		return RDMA_ROUTE_NO_SOURCE;
	if (err == -ENODEV)
		return RDMA_ROUTE_NO_NETDEV;
	return err == -ENOBUFS || err == -ENOMEM ? RDMA_ROUTE_NO_MEMORY : RDMA_ROUTE_PROHIBITED;
}
