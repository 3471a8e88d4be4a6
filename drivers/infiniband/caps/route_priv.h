/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_ROUTE_PRIV_H
#define RDMA_ROUTE_PRIV_H

#include <net/ipv6.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_route.h>

#include "caps_priv.h"

/*
 * What the IP stack says about a query. An address is all zero until it is
 * known, and IPv4 is mapped into IPv6, as in a GID. @ndev and @entry are NULL
 * or referenced. With a source, @ndev is the netdev to leave by; without, it
 * may be a VRF.
 */
struct caps_flow {
	struct net *net;
	sa_family_t family;
	struct in6_addr src;
	struct in6_addr dst;
	struct net_device *ndev;
	struct dst_entry *entry;
	bool gateway;
	bool local;
	bool multicast;
};

/* route_ip.c: whatever these return, the flow needs rdma_flow_put(). */
enum rdma_route_cause rdma_flow_from_query(struct caps_flow *flow,
					   const struct rdma_route_query *query);
enum rdma_route_cause rdma_flow_route(struct caps_flow *flow);
int rdma_flow_next_hop(const struct caps_flow *flow, struct rdma_ah_attr *ah_attr);
bool rdma_netdev_has_address(struct net_device *ndev, const struct in6_addr *addr);
void rdma_flow_put(struct caps_flow *flow);

/* gid.c */
enum rdma_route_cause rdma_gid_search(const struct rdma_route_query *query,
				      const struct caps_flow *flow, enum rdma_route_cause cause,
				      struct rdma_route_result *route);

/* route.c */
int rdma_route_errno(enum rdma_route_cause cause);

static inline const struct in6_addr *gid_address(const union ib_gid *gid)
{
	return (const struct in6_addr *)gid->raw;
}

static inline sa_family_t address_family(const struct in6_addr *addr)
{
	return ipv6_addr_v4mapped(addr) ? AF_INET : AF_INET6;
}

static inline bool netdev_is_live(const struct net_device *ndev)
{
	return netif_running(ndev) && netif_carrier_ok(ndev);
}

#endif /* RDMA_ROUTE_PRIV_H */
