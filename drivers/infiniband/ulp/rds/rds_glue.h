/* SPDX-License-Identifier: GPL-2.0 */
/* Whether an RDS connection can carry atomic operations, all of which it posts masked. */
#ifndef RDS_GLUE_H
#define RDS_GLUE_H

#include <rdma/rdma_route.h>

#include "rds_needs.h"

/* The record of the port that a connection has yet to bind, or an empty one. */
static inline struct rdma_caps rds_ib_foresee_caps(const struct in6_addr *local, int ifindex)
{
	struct sockaddr_in6 src;
	const struct rdma_route_query query = {
		.net = &init_net, .src = (struct sockaddr *)&src, .ifindex = ifindex,
		.needs = &rds_needs,
	};
	struct rdma_route_result route;
	struct rdma_caps caps = {};

	rdma_gid2ip((struct sockaddr *)&src, (const union ib_gid *)local);
	if (!rdma_route_get(&query, &route)) {
		caps = rdma_port_caps(route.device, route.port);
		rdma_route_put(&route);
	}
	return caps;
}

/* @kept is the record of the connection's latest port. If nothing is known, it may try. */
static inline bool rds_ib_port_lacks_atomics(struct rdma_caps kept, const struct in6_addr *local,
					     int ifindex)
{
	struct rdma_caps caps = kept.bits ? kept : rds_ib_foresee_caps(local, ifindex);

	return caps.bits && !cap_masked_atomics(caps);
}

#endif /* RDS_GLUE_H */
