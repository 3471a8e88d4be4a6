/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_ENDPOINT_H
#define RDMA_CAPS_ENDPOINT_H

#include <rdma/opa_addr.h>
#include <rdma/rdma_endpoint.h>

#include "route_priv.h"

#define PROTOS_WITH_PKEY	(PROTOS_WITH_LID | RDMA_PROTOS_ROCE)
#define PROTOS_WITH_IP		(RDMA_PROTOS_ROCE | BIT(RDMA_PROTO_IWARP))

#define PKEY_FULL_MEMBER	0x8000
#define PKEY_PARTITION		0x7fff

static inline bool endpoint_uses(const struct rdma_endpoint *endpoint, u32 protocols)
{
	return endpoint->protocol < RDMA_PROTO_COUNT && (BIT(endpoint->protocol) & protocols);
}

/* The protocols that one address can serve, along with the one in use. */
static inline u32 endpoint_kin(const struct rdma_endpoint *endpoint)
{
	if (endpoint_uses(endpoint, RDMA_PROTOS_ROCE))
		return RDMA_PROTOS_ROCE;
	return endpoint_uses(endpoint, PROTOS_WITH_LID) ? PROTOS_WITH_LID : BIT(endpoint->protocol);
}

/* One more than the highest unicast LID; 1 where there are no LIDs. */
static inline u32 endpoint_lid_limit(const struct rdma_endpoint *endpoint)
{
	if (endpoint->protocol == RDMA_PROTO_OPA)
		return opa_get_mcast_base(OPA_MCAST_NR);
	return endpoint->protocol == RDMA_PROTO_IB ? be16_to_cpu(IB_MULTICAST_LID_BASE) : 1;
}

static inline sa_family_t endpoint_family(const union ib_gid *gid)
{
	return ipv6_addr_any(gid_address(gid)) ? AF_UNSPEC : address_family(gid_address(gid));
}

#endif /* RDMA_CAPS_ENDPOINT_H */
