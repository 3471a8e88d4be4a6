/* SPDX-License-Identifier: GPL-2.0 */
/* Whether an RDS connection can carry atomic operations, all of which it posts masked. */
#ifndef RDS_GLUE_H
#define RDS_GLUE_H

#include <rdma/rdma_cm.h>
#include <rdma/rdma_route.h>

#include "rds_needs.h"

static inline bool rds_ib_id_has_atomics(const struct rdma_cm_id *id)
{
	return cap_masked_atomics(rdma_port_caps(id->device, id->port_num));
}

/* For a connection that has yet to bind. While no port has the address, it may try. */
static inline bool rds_ib_address_has_atomics(const struct in6_addr *local, int ifindex)
{
	struct sockaddr_in6 src;
	const struct rdma_route_query query = {
		.net = &init_net, .src = (struct sockaddr *)&src, .ifindex = ifindex,
		.needs = &rds_needs,
	};
	struct rdma_route_result route;
	bool has;

	rdma_gid2ip((struct sockaddr *)&src, (const union ib_gid *)local);
	if (rdma_route_get(&query, &route))
		return true;
	has = cap_masked_atomics(rdma_port_caps(route.device, route.port));
	rdma_route_put(&route);
	return has;
}

#endif /* RDS_GLUE_H */
