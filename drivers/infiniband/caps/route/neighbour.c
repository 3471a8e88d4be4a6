// SPDX-License-Identifier: GPL-2.0
/* The link address of a flow's next hop. */

#include <net/ip6_route.h>
#include <net/netevent.h>
#include <net/route.h>

#include "route.h"

/* ARP and neighbour discovery send three probes, a second apart. */
#define NEIGHBOUR_TIMEOUT	(3 * HZ)

struct neighbour_wait {
	struct notifier_block notifier;
	struct neighbour *neighbour;
	struct completion changed;
};

static int neighbour_event(struct notifier_block *notifier, unsigned long event, void *subject)
{
	struct neighbour_wait *wait = container_of(notifier, struct neighbour_wait, notifier);

	if (event == NETEVENT_NEIGH_UPDATE && subject == wait->neighbour)
		complete(&wait->changed);
	return NOTIFY_DONE;
}

/* neigh_event_send() starts the probes if none are under way, and is 0 once they succeed. */
static int wait_for_neighbour(struct neighbour *neighbour)
{
	struct neighbour_wait wait = { { neighbour_event }, neighbour };
	long left = NEIGHBOUR_TIMEOUT;
	int pending;

	init_completion(&wait.changed);
	register_netevent_notifier(&wait.notifier);
	while ((pending = neigh_event_send(neighbour, NULL)) && left > 0)
		left = wait_for_completion_killable_timeout(&wait.changed, left);
	unregister_netevent_notifier(&wait.notifier);

	if (!pending)
		return 0;
	return left < 0 ? -EINTR : -EHOSTUNREACH;
}

/*
 * Bound to one netdev, IPv4 routes to the host's other addresses as if to neighbours,
 * but their ARP would never be answered.
 */
static bool is_local_peer(const struct caps_net_flow *flow)
{
	if (flow->ip.local || flow->ip.gateway || flow->ip.family != AF_INET)
		return flow->ip.local;
	return inet_addr_type_dev_table(flow->net, flow->ndev,
					flow->ip.dst.s6_addr32[3]) == RTN_LOCAL;
}

static void copy_local_address(const struct caps_net_flow *flow, u8 address[MAX_ADDR_LEN])
{
	const struct caps_netdev vrf = { flow->ip.netdev.vrf, flow->ip.netdev.vrf };
	struct net_device *owner;

	rcu_read_lock();
	owner = caps_find_owner(flow->net, &flow->ip.dst, &flow->ip.netdev);
	if (!owner)
		owner = caps_find_owner(flow->net, &flow->ip.dst, &vrf);
	owner = owner ?: flow->ndev;
	memcpy(address, owner->dev_addr, owner->addr_len);
	rcu_read_unlock();
}

/* The link address of a routed flow's next hop. Unless @wait, one that is unknown is -EAGAIN. */
int caps_flow_link_address(const struct caps_net_flow *flow, bool wait, u8 address[MAX_ADDR_LEN])
{
	const struct in6_addr *dst = &flow->ip.dst;
	struct neighbour *neighbour;
	int err = 0;

	memset(address, 0, MAX_ADDR_LEN);
	if (is_local_peer(flow)) {
		copy_local_address(flow, address);
		return 0;
	}

	neighbour = dst_neigh_lookup(flow->entry,
				     &dst->s6_addr32[flow->ip.family == AF_INET ? 3 : 0]);
	if (!neighbour)
		return -ENOMEM;
	if (neigh_event_send(neighbour, NULL))
		err = wait ? wait_for_neighbour(neighbour) : -EAGAIN;
	neigh_ha_snapshot(address, neighbour, neighbour->dev);
	neigh_release(neighbour);
	return err;
}

/* Set a routed flow's destination MAC and hop limit. */
int caps_flow_next_hop(const struct caps_net_flow *flow, bool wait, struct rdma_ah_attr *ah_attr)
{
	u8 address[MAX_ADDR_LEN];
	int err = caps_flow_link_address(flow, wait, address);

	if (flow->ip.family == AF_INET)
		ah_attr->grh.hop_limit = ip4_dst_hoplimit(flow->entry);
	else if (IS_ENABLED(CONFIG_IPV6))
		ah_attr->grh.hop_limit = ip6_dst_hoplimit(flow->entry);
	memcpy(ah_attr->roce.dmac, address, ETH_ALEN);
	return err;
}
