// SPDX-License-Identifier: GPL-2.0
/* Netdevs and their addresses, as facts for the rules. All of it runs under RCU. */

#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "route.h"

/* @ndev may be NULL. */
struct caps_netdev caps_netdev_facts(struct net_device *ndev)
{
	if (!ndev)
		return (struct caps_netdev){};
	return (struct caps_netdev){
		.ifindex	= ndev->ifindex,
		.vrf		= l3mdev_master_ifindex_rcu(ndev),
		.vlan_base	= is_vlan_dev(ndev) ? vlan_dev_real_dev(ndev)->ifindex : 0,
		.running	= netif_running(ndev),
		.live		= netif_running(ndev) && netif_carrier_ok(ndev),
		.loopback	= ndev->flags & IFF_LOOPBACK,
		.bond_link	= netif_is_bond_slave(ndev),
	};
}

/* With IPv6 off a port still has link-local GIDs, but the address table is not set up. */
static bool has_ipv6_address(struct net_device *ndev, const struct in6_addr *addr, u32 banned)
{
	return ipv6_mod_enabled() && ipv6_chk_addr_and_flags(dev_net(ndev), addr, ndev, false, true,
							     IFA_F_TENTATIVE | banned);
}

/* An IPv4 address works for as long as it has a row. */
struct caps_row_facts caps_row_facts(const struct ib_gid_attr *attr, struct net_device *ndev)
{
	struct caps_row_facts row = { &attr->gid, attr->gid_type, CAPS_ADDRESS_UNUSABLE,
				      caps_netdev_facts(ndev) };
	const struct in6_addr *addr = gid_address(&attr->gid);

	if (ipv6_addr_v4mapped(addr) || has_ipv6_address(ndev, addr, IFA_F_DEPRECATED))
		row.address = CAPS_ADDRESS_PREFERRED;
	else if (has_ipv6_address(ndev, addr, 0))
		row.address = CAPS_ADDRESS_DEPRECATED;
	return row;
}

/* Visit each usable address, IPv4 first, until @visit returns true. */
bool caps_walk_addresses(struct net_device *ndev, caps_address_fn visit, void *context)
{
	struct in_device *in_dev = __in_dev_get_rcu(ndev);
	struct inet6_dev *in6_dev = __in6_dev_get(ndev);
	const struct inet6_ifaddr *ifa6;
	const struct in_ifaddr *ifa;
	union ib_gid address;

	if (in_dev) {
		in_dev_for_each_ifa_rcu(ifa, in_dev) {
			ipv6_addr_set_v4mapped(ifa->ifa_local, (struct in6_addr *)&address);
			if (visit(&address, context))
				return true;
		}
	}
	if (in6_dev) {
		list_for_each_entry_rcu(ifa6, &in6_dev->addr_list, if_list) {
			memcpy(&address, &ifa6->addr, sizeof(address));
			if (has_ipv6_address(ndev, &ifa6->addr, 0) && visit(&address, context))
				return true;
		}
	}
	return false;
}

bool caps_netdev_has_address(struct net_device *ndev, const struct in6_addr *addr)
{
	struct in_device *in_dev = __in_dev_get_rcu(ndev);
	const struct in_ifaddr *ifa;

	if (!ipv6_addr_v4mapped(addr))
		return has_ipv6_address(ndev, addr, 0);
	if (in_dev)
		in_dev_for_each_ifa_rcu(ifa, in_dev)
			if (ifa->ifa_local == addr->s6_addr32[3])
				return true;
	return false;
}

static unsigned int rank_holder(struct net_device *ndev, const struct in6_addr *addr,
				const struct caps_netdev *scope)
{
	struct caps_netdev holder;

	if (!ndev || !caps_netdev_has_address(ndev, addr))
		return RANK_UNUSABLE;
	holder = caps_netdev_facts(ndev);
	return caps_rank_holder(&holder, scope);
}

/* The netdev that holds @addr within @scope, or NULL. */
struct net_device *caps_find_owner(struct net *net, const struct in6_addr *addr,
				   const struct caps_netdev *scope)
{
	unsigned int rank, best_rank = RANK_UNUSABLE;
	struct net_device *ndev = NULL, *best = NULL;

	/* The hash tables give one holder, and it is nearly always the only one. */
	if (scope->ifindex != scope->vrf)
		ndev = dev_get_by_index_rcu(net, scope->ifindex);
	else if (ipv6_addr_v4mapped(addr))
		ndev = __ip_dev_find(net, addr->s6_addr32[3], false);
	else if (ipv6_mod_enabled())
		ndev = ipv6_dev_find(net, addr, dev_get_by_index_rcu(net, scope->vrf));
	if (!rank_holder(ndev, addr, scope))
		return ndev;

	for_each_netdev_rcu(net, ndev) {
		rank = rank_holder(ndev, addr, scope);
		if (rank < best_rank) {
			best = ndev;
			best_rank = rank;
		}
	}
	return best;
}
