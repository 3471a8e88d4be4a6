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

/* What is wrong with a GID, the worst in the highest bit. The least rank wins. */
#define RANK_IPV6		BIT(0)
#define RANK_NOT_DEFAULT	BIT(1)
#define RANK_LINK_LOCAL		BIT(2)
#define RANK_DOWN		BIT(3)
#define RANK_NONE		BIT(4)

/* One port under consideration. The fields after @caps start at 0, and gid.c sets them. */
struct caps_candidate {
	const struct rdma_route_query *query;
	const struct caps_flow *flow;
	struct caps_device *owner;
	struct ib_device *device;
	u32 port;
	struct rdma_caps caps;
	struct net_device *lower;	/* the port's own Ethernet netdev, referenced */
	const struct ib_gid_attr *attr;	/* referenced */
	unsigned int rank;		/* the best that it may offer, then what it does */
	enum rdma_protocol protocol;
	enum rdma_route_reason reason;
	struct rdma_verdict verdict;
};

/* route_ip.c: whatever these return, the flow needs rdma_flow_put(). */
enum rdma_route_cause rdma_flow_from_query(struct caps_flow *flow,
					   const struct rdma_route_query *query);
enum rdma_route_cause rdma_flow_route(struct caps_flow *flow);
int rdma_flow_next_hop(const struct caps_flow *flow, struct rdma_ah_attr *ah_attr);
bool rdma_netdev_has_address(struct net_device *ndev, const struct in6_addr *addr);
void rdma_flow_put(struct caps_flow *flow);

typedef unsigned int (*caps_rank_fn)(const struct ib_gid_attr *attr, const void *context);

/* gid.c */
const struct ib_gid_attr *rdma_gid_best(struct ib_device *device, u32 port, int first,
					caps_rank_fn rank_of, const void *context,
					unsigned int *rank);
void rdma_gid_survey(struct caps_candidate *c);
enum rdma_route_cause rdma_gid_choose(struct caps_candidate *c);
void rdma_gid_release(struct caps_candidate *c);

/* route_search.c */
enum rdma_route_cause rdma_route_search(const struct rdma_route_query *query,
					const struct caps_flow *flow, enum rdma_route_cause cause,
					struct rdma_route_result *route);

/* route_cause.c */
int rdma_route_errno(enum rdma_route_cause cause);
int rdma_route_conclude(struct rdma_route_result *route, enum rdma_route_cause cause);

static inline const struct in6_addr *gid_address(const union ib_gid *gid)
{
	return (const struct in6_addr *)gid->raw;
}

static inline sa_family_t address_family(const struct in6_addr *addr)
{
	return ipv6_addr_v4mapped(addr) ? AF_INET : AF_INET6;
}

static inline bool address_is_link_local(const struct in6_addr *addr)
{
	if (ipv6_addr_v4mapped(addr))
		return ipv4_is_linklocal_169(addr->s6_addr32[3]);
	return ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL;
}

static inline bool address_is_unicast(const struct in6_addr *addr)
{
	__be32 ipv4 = addr->s6_addr32[3];

	if (ipv6_addr_v4mapped(addr))
		return ipv4 && !ipv4_is_multicast(ipv4) && !ipv4_is_lbcast(ipv4);
	return !ipv6_addr_any(addr) && !ipv6_addr_is_multicast(addr);
}

static inline bool flow_has_source(const struct caps_flow *flow)
{
	return !ipv6_addr_any(&flow->src);
}

#endif /* RDMA_ROUTE_PRIV_H */
