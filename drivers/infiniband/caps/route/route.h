/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPS_ROUTE_H
#define CAPS_ROUTE_H

/**
 * DOC: Routing
 *
 * rdma_route_get() takes three steps, which route.c has in this order.
 *
 * 1. Gather the facts. flow.c and netdev.c put the rules' questions to the IP stack,
 *    for the netdev, the source address and the gateway. port.c then finds, for
 *    each port, whether it can send by that netdev, and whether it is up.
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

/* A flow in the kernel's IP stack. @ndev and @entry are NULL or referenced. */
struct caps_net_flow {
	struct caps_flow ip;
	struct net *net;
	struct net_device *ndev;	/* that of @ip */
	struct dst_entry *entry;
};

/* A port that can send for @flow. */
struct caps_sender {
	const struct caps_net_flow *flow;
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

typedef unsigned int (*caps_rank_fn)(const struct ib_gid_attr *attr, void *context);

/* flow.c: whatever the first two return, the flow needs caps_flow_put(). */
enum rdma_route_cause caps_flow_from_query(struct caps_net_flow *flow,
					   const struct rdma_route_query *query);
enum rdma_route_cause caps_flow_from_gid(struct caps_net_flow *flow, const struct ib_gid_attr *sgid,
					 const union ib_gid *dgid);
void caps_flow_put(struct caps_net_flow *flow);

/* netdev.c: under RCU. */
struct caps_netdev caps_netdev_facts(struct net_device *ndev);
struct caps_row_facts caps_row_facts(const struct ib_gid_attr *attr, struct net_device *ndev);
bool caps_walk_addresses(struct net_device *ndev, caps_address_fn visit, void *context);
bool caps_netdev_has_address(struct net_device *ndev, const struct in6_addr *addr);
struct net_device *caps_find_owner(struct net *net, const struct in6_addr *addr,
				   const struct caps_netdev *scope);

/* port.c */
bool caps_find_sender(struct caps_sender *sender, const struct caps_net_flow *flow,
		      struct caps_device *cdev, u32 port);
enum rdma_route_cause caps_sender_best_row(const struct caps_sender *sender,
					   const struct caps_question *question,
					   const struct caps_offer *offer, struct caps_row *row);
int caps_sender_pkey(const struct caps_sender *sender, u16 *index, u16 *pkey);
struct caps_row caps_scan_gids(struct ib_device *device, u32 port, caps_rank_fn rank_of,
			       void *context);

/* neighbour.c */
int caps_flow_link_address(const struct caps_net_flow *flow, bool wait, u8 address[MAX_ADDR_LEN]);
int caps_flow_next_hop(const struct caps_net_flow *flow, bool wait, struct rdma_ah_attr *ah_attr);

#endif /* CAPS_ROUTE_H */
