// SPDX-License-Identifier: GPL-2.0
/* The IP stack as the rules question it, through rtnetlink. */

#include <unistd.h>
#include <linux/rtnetlink.h>

#include "host.h"
#include "netlink.h"

static struct caps_netdev stack_netdev(struct caps_flow *flow, int ifindex)
{
	const struct netdev *netdev = netdev_by_index(ifindex);

	return netdev ? netdev->facts : (struct caps_netdev){};
}

/* Of an IPv4 address's equal holders, the kernel's hash table gives the latest. */
static int stack_owner(struct caps_flow *flow, const struct in6_addr *addr,
		       const struct caps_netdev *scope)
{
	unsigned int rank, best_rank = RANK_UNUSABLE;
	const struct ip_address *best = NULL;

	for (struct ip_address **address = holders_of(addr); *address; address++) {
		if (!(*address)->state)
			continue;
		rank = caps_rank_holder(&(*address)->netdev->facts, scope);
		if (rank < best_rank ||
		    (best && rank == best_rank && (*address)->added >= best->added)) {
			best = *address;
			best_rank = rank;
		}
	}
	return best ? best->netdev->facts.ifindex : 0;
}

static bool stack_addresses(struct caps_flow *flow, caps_address_fn visit, void *context)
{
	const struct ip_address *address = netdev_by_index(flow->netdev.ifindex)->addresses;

	for (; address; address = address->next)
		if (address->state && visit(&address->own.gid, context))
			return true;
	return false;
}

static void put_address(__u16 type, sa_family_t family, const struct in6_addr *addr)
{
	if (family == AF_INET)
		put_bytes(type, &addr->s6_addr32[3], sizeof(struct in_addr));
	else
		put_bytes(type, addr, sizeof(*addr));
}

static void begin_route(const struct caps_flow *flow, const struct in6_addr *src, int oif,
			unsigned int flags)
{
	struct rtmsg *header = begin_request(NETLINK_ROUTE, RTM_GETROUTE, 0, sizeof(*header));

	header->rtm_family = flow->family;
	header->rtm_flags = flags;
	put_address(RTA_DST, flow->family, &flow->dst);
	if (!ipv6_addr_any(src))
		put_address(RTA_SRC, flow->family, src);
	if (oif)
		put_number(RTA_OIF, oif);
	/* RDMA is routed as the kernel's own traffic, whoever asks for it. */
	if (getuid())
		put_number(RTA_UID, 0);
}

struct found_route {
	struct caps_hop *hop;
	struct in6_addr *next_hop;
	bool broadcast;
};

static void take_route(const struct reply *reply, void *context)
{
	const struct nlattr *source = reply->attr[RTA_PREFSRC], *via = reply->attr[RTA_VIA];
	const struct nlattr *gateway = reply->attr[RTA_GATEWAY];
	const struct rtmsg *header = reply->header;
	struct found_route *found = context;
	struct caps_hop *hop = found->hop;
	const struct rtvia *other_family;

	hop->ifindex = reply_number(reply, RTA_OIF);
	hop->local = header->rtm_type == RTN_LOCAL;
	hop->gateway = gateway || via;
	found->broadcast = header->rtm_type == RTN_BROADCAST;
	if (source && ipv6_addr_any(&hop->src))
		hop->src = mapped_address(header->rtm_family, mnl_attr_get_payload(source));
	if (gateway)
		*found->next_hop =
			mapped_address(header->rtm_family, mnl_attr_get_payload(gateway));
	if (via) {
		other_family = mnl_attr_get_payload(via);
		*found->next_hop = mapped_address(other_family->rtvia_family,
						  other_family->rtvia_addr);
	}
}

/* Where IPv6 finds no route, it picks a source and looks again. Connecting sends nothing. */
static bool pick_ipv6_source(const struct in6_addr *dst, struct in6_addr *src)
{
	struct sockaddr_in6 name = { AF_INET6, .sin6_addr = *dst };
	int fd = socket(AF_INET6, SOCK_DGRAM, 0);
	socklen_t len = sizeof(name);
	bool picked;

	picked = !connect(fd, (struct sockaddr *)&name, len) &&
		 !getsockname(fd, (struct sockaddr *)&name, &len);
	close(fd);
	*src = name.sin6_addr;
	return picked;
}

static enum rdma_route_cause stack_route(struct caps_flow *flow, const struct in6_addr *src,
					 int oif, struct caps_hop *hop)
{
	struct found_route found = { hop, &((struct host_flow *)flow)->next_hop };
	struct in6_addr picked;

	*hop = (struct caps_hop){ .src = *src };
	*found.next_hop = flow->dst;
	begin_route(flow, src, oif, 0);
	if (!ask(take_route, &found)) {
		if (flow->family == AF_INET6 && !oif && ipv6_addr_any(src) &&
		    pick_ipv6_source(&flow->dst, &picked))
			return stack_route(flow, &picked, oif, hop);
		return caps_routing_cause(-refusal.err);
	}

	if (flow->family == AF_INET && oif && !hop->gateway && !flow->may_guess) {
		begin_route(flow, src, oif, RTM_F_FIB_MATCH);
		hop->guessed = !ask(NULL, NULL);
	}
	return found.broadcast ? RDMA_ROUTE_BROADCAST : RDMA_ROUTE_OK;
}

/* For a flow that is the start of a struct host_flow. */
const struct caps_stack host_stack = {
	.netdev		= stack_netdev,
	.owner		= stack_owner,
	.addresses	= stack_addresses,
	.route		= stack_route,
};

/* "ip vrf exec" binds each new socket to its VRF. 0 outside one. */
int caller_vrf(void)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0), ifindex = 0;
	socklen_t len = sizeof(ifindex);

	getsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &ifindex, &len);
	close(fd);
	return ifindex;
}
