// SPDX-License-Identifier: GPL-2.0
/*
 * What on this host may still defeat a path. Each depends on how the host is cabled, or on
 * what a stock kernel hides, so the answer is neither yes nor no.
 */

#include "path.h"

#define ARP_FLUX	"%s is in the same subnet, so ARP may not lead to %s: " \
			"set net.ipv4.conf.all.arp_ignore=1, and arp_filter=0 on both"
#define OWN_IPV4_PEER	"the peer is this host's %s: set net.ipv4.conf.all.accept_local=1"
#define OWN_IPV6_PEER	"the peer is this host's %s, which IPv6 reaches by the loopback: " \
			"use IPv4, or put one end in a VRF or a namespace"
#define OWN_VRF_PEER	"the peer is this host, in the same VRF, for which ib_core finds no MAC: " \
			"put one end elsewhere"
#define RIVAL		"%s has the source address too, and the RDMA CM binds that: " \
			"keep it on one netdev"
#define NAMESAKE	"another namespace may have a %s with this address: " \
			"only with rdma_caps loaded can their GIDs be told apart"

/* The netdev by which the routing table sends from the path's source to its next hop, or 0. */
static int routed_netdev(const struct path *path)
{
	struct host_flow flow = { { &host_stack, AF_INET, .dst = path->next_hop } };
	struct caps_hop hop;

	/* With no peer yet, any neighbour will do. */
	if (ipv6_addr_any(&flow.ip.dst))
		flow.ip.dst = neighbour_of(&path->src);
	if (host_stack.route(&flow.ip, &path->src, path->netdev->facts.vrf, &hop))
		return 0;
	return hop.ifindex;
}

static bool answers_arp(struct netdev *netdev, bool for_own, int routed)
{
	int ignore = for_own ? 0 : netdev_sysctl(netdev, ARP_IGNORE);

	if (ignore == 1 || ignore == 2 || ignore == 8)
		return false;
	return !netdev_sysctl(netdev, ARP_FILTER) || routed == netdev->facts.ifindex;
}

static bool is_sibling(const struct path *path, const struct netdev *netdev)
{
	return netdev != path->netdev && netdev->uses_arp && netdev->facts.live &&
	       netdev->facts.vrf == path->netdev->facts.vrf &&
	       netdev->is_ipoib == path->netdev->is_ipoib && !netdev_address(netdev, &path->dst);
}

/* Linux answers ARP for any of its addresses on any netdev, and the peer takes the first. */
static struct obstacle find_arp_flux(const struct path *path)
{
	const struct ip_address *source = netdev_address(path->netdev, &path->src);
	int routed = -1;

	for (struct ip_address **address = addresses_in(&source->own); *address; address++) {
		struct netdev *sibling = (*address)->netdev;

		if (!is_sibling(path, sibling))
			continue;
		if (routed < 0)
			routed = routed_netdev(path);
		if (answers_arp(sibling, false, routed) || !answers_arp(path->netdev, true, routed))
			return (struct obstacle){ "arp-flux", format(ARP_FLUX, sibling->name,
								     path->netdev->name) };
	}
	return (struct obstacle){};
}

static struct netdev *other_holder(const struct path *path, const struct in6_addr *addr)
{
	for (struct ip_address **address = holders_of(addr); *address; address++)
		if ((*address)->netdev->facts.vrf == path->netdev->facts.vrf)
			return (*address)->netdev;
	return NULL;
}

/* IPv4 drops what comes in from one of the host's own addresses, and IPv6 never sends it out. */
static struct obstacle find_own_peer(const struct path *path)
{
	struct netdev *peer = other_holder(path, &path->dst);

	if (peer && peer->facts.vrf)
		return (struct obstacle){ "same-host", format(OWN_VRF_PEER) };
	if (!peer || netdev_address(path->netdev, &path->dst))
		return (struct obstacle){};
	if (!ipv6_addr_v4mapped(&path->dst))
		return (struct obstacle){ "same-host", format(OWN_IPV6_PEER, peer->name) };
	if (netdev_sysctl(peer, ACCEPT_LOCAL) && netdev_sysctl(path->netdev, ACCEPT_LOCAL))
		return (struct obstacle){};
	return (struct obstacle){ "same-host", format(OWN_IPV4_PEER, peer->name) };
}

/* Given an address, ib_core takes IPv4's latest holder or IPv6's first, and tries no other. */
static struct obstacle find_rival_holder(const struct path *path)
{
	const struct ip_address *own = netdev_address(path->netdev, &path->src);

	for (struct ip_address **rival = holders_of(&path->src); *rival; rival++) {
		const struct netdev *holder = (*rival)->netdev;

		if (*rival != own && (ipv6_addr_v4mapped(&path->src) ?
					      (*rival)->added >= own->added :
					      holder->facts.ifindex < path->netdev->facts.ifindex))
			return (struct obstacle){ "shared-address", format(RIVAL, holder->name) };
	}
	return (struct obstacle){};
}

static bool has_namesake_row(const struct path *path)
{
	enum ib_gid_type type = rdma_protocol_gid_type(path->offer.protocol);

	for (struct port **port = all_ports(); *port; port++)
		if (port_exists(*port) && !(*port)->ifindex &&
		    cap_roce_address(port_outline(*port).caps) &&
		    find_row(*port, *port == path->port ? path->gid_index + 1 : 0, &path->src, type,
			     path->netdev) != NO_ROW)
			return true;
	return false;
}

/* Its code is NULL if there is none. */
struct obstacle find_doubt(const struct path *path, const struct query *query)
{
	bool names_source = !ipv6_addr_any(&query->src) || query->place.netdev ||
			    query->place.names_ports || ipv6_addr_any(&path->dst);
	struct obstacle doubt = {};

	if (!path->netdev || !netdev_address(path->netdev, &path->src))
		return doubt;

	if (!path->port->ifindex && rdma_protocol_gid_type(path->offer.protocol) &&
	    has_namesake_row(path))
		return (struct obstacle){ "namesake-gid", format(NAMESAKE, path->netdev->name) };

	/* For a connection to the source itself, the CM is given that address. */
	names_source |= IN6_ARE_ADDR_EQUAL(&path->src, &path->dst);
	if (!ipv6_addr_any(&path->dst))
		doubt = find_own_peer(path);
	if (!doubt.code && names_source && !query->by_verbs && !query->protocol &&
	    !caps_needs_scope(&path->src) && cm_kind() != CM_NOT_LOADED)
		doubt = find_rival_holder(path);
	if (!doubt.code && ipv6_addr_v4mapped(&path->src) && path->netdev->uses_arp &&
	    !IN6_ARE_ADDR_EQUAL(&path->src, &path->dst))
		doubt = find_arp_flux(path);
	return doubt;
}
