/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPS_ROUTE_H
#define CAPS_ROUTE_H

/**
 * DOC: Routing
 *
 * rdma_route_get() takes three steps, which route.c has in this order.
 *
 * 1. Gather the facts. flow.c asks the IP stack for the netdev, the source address
 *    and the gateway, as the RDMA CM would. port.c then finds, for each port,
 *    whether it can send by that netdev, and whether it is up.
 * 2. Rank the rows. The rules say which protocol such a port offers, or why it
 *    offers none, and rank each GID that could be the source. The least rank of
 *    all the ports wins.
 * 3. Explain the result. Either the winning row becomes the answer, or the refusal
 *    tells of the port that came nearest.
 *
 * Beside these, neighbour.c finds the MAC address of a flow's next hop, and
 * endpoint.c describes the port of a chosen GID to a peer.
 */

#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "../caps.h"

/*
 * What the IP stack says about a query. An address is all zero until it is known.
 * @ndev and @entry are NULL or referenced. With a source, @ndev is the netdev to
 * leave by; without, it may be a VRF.
 */
struct caps_flow {
	struct net *net;
	sa_family_t family;
	union {
		struct in6_addr src;
		union ib_gid src_gid;
	};
	struct in6_addr dst;
	struct net_device *ndev;
	struct dst_entry *entry;
	bool gateway;
	bool local;
	bool multicast;
};

/* A port that can send for @flow. */
struct caps_sender {
	const struct caps_flow *flow;
	struct caps_device *cdev;
	struct ib_device *device;
	u32 port;
	struct rdma_caps caps;
	struct net_device *lower;	/* the port's own Ethernet netdev, referenced; or NULL */
};

/* A referenced row of a GID table, or NULL, and its rank. */
struct caps_row {
	const struct ib_gid_attr *attr;
	unsigned int rank;
};

typedef bool (*caps_address_fn)(const union ib_gid *address, void *context);
typedef unsigned int (*caps_rank_fn)(const struct ib_gid_attr *attr, void *context);

/* flow.c: whatever the first two return, the flow needs caps_flow_put(). */
enum rdma_route_cause caps_flow_from_query(struct caps_flow *flow,
					   const struct rdma_route_query *query);
enum rdma_route_cause caps_flow_route(struct caps_flow *flow);
void caps_flow_put(struct caps_flow *flow);
bool caps_walk_addresses(struct net_device *ndev, caps_address_fn visit, void *context);
bool caps_netdev_has_address(struct net_device *ndev, const struct in6_addr *addr);
struct net_device *caps_find_owner(struct net *net, const struct in6_addr *addr,
				   struct net_device *scope);

/* port.c */
bool caps_find_sender(struct caps_sender *sender, const struct caps_flow *flow,
		      struct caps_device *cdev, u32 port);
enum rdma_route_cause caps_sender_best_row(const struct caps_sender *sender,
					   const struct caps_question *question,
					   const struct caps_offer *offer, struct caps_row *row);
struct caps_row caps_scan_gids(struct ib_device *device, u32 port, caps_rank_fn rank_of,
			       void *context);

/* neighbour.c */
int caps_flow_next_hop(const struct caps_flow *flow, struct rdma_ah_attr *ah_attr);

static inline bool flow_has_source(const struct caps_flow *flow)
{
	return !ipv6_addr_any(&flow->src);
}

#endif /* CAPS_ROUTE_H */
