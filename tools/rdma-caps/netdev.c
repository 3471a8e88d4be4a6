// SPDX-License-Identifier: GPL-2.0
/* The namespace's netdevs, how they stack, and their addresses, by rtnetlink. */

#include <stdlib.h>
#include <net/if_arp.h>
#include <linux/if.h>
#include <linux/if_bonding.h>
#include <linux/rtnetlink.h>

#include "host.h"
#include "netlink.h"

/* Linux allows no longer name for a netdev, not even an alternative one. */
#define MAX_NETDEV_LEN	127
#define DUMP_ATTEMPTS	10
#define IPOIB_ADDRESS_LEN	20

static struct netdev **by_index, **by_name;
static size_t count;
static bool any_foreign;

static bool is_kind(const struct nlattr *kind, const char *name)
{
	return kind && !strcmp(mnl_attr_get_str(kind), name);
}

/* Other kinds use IFLA_LINK for a peer or a hint, which ib_core gives no GIDs for. */
static int lower_of(const struct reply *reply, const struct nlattr *kind)
{
	static const char * const stacked[] = {
		"vlan", "macvlan", "macvtap", "ipvlan", "ipvtap", "macsec",
	};
	const struct nlattr *link;

	for (size_t i = 0; i < ARRAY_SIZE(stacked); i++)
		if (is_kind(kind, stacked[i]))
			return reply_number(reply, IFLA_LINK);
	if (!is_kind(kind, "vxlan"))
		return 0;
	link = nested(nested(reply->attr[IFLA_LINKINFO], IFLA_INFO_DATA), IFLA_VXLAN_LINK);
	return link ? mnl_attr_get_u32(link) : 0;
}

static void take_ipoib(const struct reply *reply, struct netdev *netdev)
{
	const struct nlattr *address = reply->attr[IFLA_ADDRESS];

	if (!address || mnl_attr_get_payload_len(address) != IPOIB_ADDRESS_LEN)
		return;
	netdev->is_ipoib = true;
	memcpy(&netdev->ipoib_gid, (u8 *)mnl_attr_get_payload(address) + CAPS_IPOIB_GID_OFFSET,
	       sizeof(netdev->ipoib_gid));
	netdev->partition = ipoib_partition(mnl_attr_get_payload(reply->attr[IFLA_BROADCAST]));
}

static void take_link(const struct reply *reply, void *context)
{
	const struct nlattr *info = reply->attr[IFLA_LINKINFO], *state;
	const struct nlattr *kind = nested(info, IFLA_INFO_KIND);
	struct netdev *netdev = allocated(malloc(sizeof(*netdev)));
	const struct ifinfomsg *link = reply->header;

	*netdev = (struct netdev){
		.facts = {
			.ifindex	= link->ifi_index,
			.running	= link->ifi_flags & IFF_UP,
			.live		= link->ifi_flags & IFF_LOWER_UP,
			.loopback	= link->ifi_flags & IFF_LOOPBACK,
			.bond_link	= is_kind(nested(info, IFLA_INFO_SLAVE_KIND), "bond"),
		},
		.mtu		= reply_number(reply, IFLA_MTU),
		.lower		= lower_of(reply, kind),
		.master		= reply_number(reply, IFLA_MASTER),
		.is_vlan	= is_kind(kind, "vlan"),
		.is_vrf		= is_kind(kind, "vrf"),
		.uses_arp	= !(link->ifi_flags & (IFF_NOARP | IFF_LOOPBACK)),
	};
	copy_text(netdev->name, reply_text(reply, IFLA_IFNAME), sizeof(netdev->name));
	if (netdev->lower && reply->attr[IFLA_LINK_NETNSID]) {
		netdev->on_foreign = true;
		netdev->lower = 0;
	}
	if (netdev->facts.bond_link) {
		state = nested(nested(info, IFLA_INFO_SLAVE_DATA), IFLA_BOND_SLAVE_STATE);
		netdev->backup = state && mnl_attr_get_u8(state) == BOND_STATE_BACKUP;
	}
	if (link->ifi_type == ARPHRD_INFINIBAND)
		take_ipoib(reply, netdev);
	by_index = append(by_index, &count, netdev);
}

static enum caps_address_state address_state(u32 flags)
{
	if ((flags & (IFA_F_TENTATIVE | IFA_F_OPTIMISTIC)) == IFA_F_TENTATIVE ||
	    (flags & IFA_F_DADFAILED))
		return CAPS_ADDRESS_UNUSABLE;
	return flags & IFA_F_DEPRECATED ? CAPS_ADDRESS_DEPRECATED : CAPS_ADDRESS_PREFERRED;
}

static void take_address(const struct reply *reply, void *context)
{
	const struct nlattr *local = reply->attr[IFA_LOCAL] ?: reply->attr[IFA_ADDRESS];
	const struct ifaddrmsg *header = reply->header;
	struct netdev *netdev = netdev_by_index(header->ifa_index);
	struct ip_address *address, **last = context;
	const struct nlattr *times = reply->attr[IFA_CACHEINFO];
	struct ip_address **end;

	if (!netdev || !local || (header->ifa_family != AF_INET && header->ifa_family != AF_INET6))
		return;

	address = allocated(calloc(1, sizeof(*address)));
	address->netdev = netdev;
	address->own = make_subnet(header->ifa_family, mnl_attr_get_payload(local),
				   header->ifa_prefixlen);
	/* An IPv4 address works for as long as it exists. */
	address->state = address_state(header->ifa_family == AF_INET ? 0 : header->ifa_flags);
	if (times)
		address->added = ((struct ifa_cacheinfo *)mnl_attr_get_payload(times))->cstamp;

	end = *last && (*last)->netdev == netdev ? &(*last)->next : &netdev->addresses;
	while (*end)
		end = &(*end)->next;
	*end = address;
	*last = address;
}

static int compare_indexes(const void *first, const void *second)
{
	return (*(struct netdev **)first)->facts.ifindex -
	       (*(struct netdev **)second)->facts.ifindex;
}

static int compare_names(const void *first, const void *second)
{
	return strcmp((*(struct netdev **)first)->name, (*(struct netdev **)second)->name);
}

static bool dump_netdevs(void)
{
	struct ip_address *last = NULL;

	count = 0;
	begin_request(NETLINK_ROUTE, RTM_GETLINK, NLM_F_DUMP, sizeof(struct ifinfomsg));
	put_number(IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	if (!ask(take_link, NULL))
		return false;
	qsort(by_index, count, sizeof(*by_index), compare_indexes);

	begin_request(NETLINK_ROUTE, RTM_GETADDR, NLM_F_DUMP, sizeof(struct ifaddrmsg));
	return ask(take_address, &last);
}

static void stack_netdev(struct netdev *netdev)
{
	struct netdev *master = netdev_by_index(netdev->master);
	struct netdev *lower = netdev_by_index(netdev->lower);

	if (netdev->is_vrf)
		netdev->facts.vrf = netdev->facts.ifindex;
	else if (master && master->is_vrf)
		netdev->facts.vrf = netdev->master;
	if (!lower)
		return;

	netdev->next_upper = lower->first_upper;
	lower->first_upper = netdev;
	while (lower && lower->is_vlan)
		lower = netdev_by_index(lower->lower);
	if (netdev->is_vlan && lower)
		netdev->facts.vlan_base = lower->facts.ifindex;
}

struct netdev **all_netdevs(void)
{
	static bool begun;

	if (begun)
		return by_index;
	begun = true;

	for (int attempt = 1; !dump_netdevs(); attempt++) {
		if (refusal.err != EINTR)
			fail(CANNOT_ASK, "cannot list the netdevs: %s", refusal.text);
		if (attempt == DUMP_ATTEMPTS)
			fail(CANNOT_ASK, "the netdevs and addresses keep changing: try again");
	}

	by_name = allocated(calloc(count, sizeof(*by_name)));
	memcpy(by_name, by_index, count * sizeof(*by_name));
	qsort(by_name, count, sizeof(*by_name), compare_names);
	for (size_t i = 0; i < count; i++)
		stack_netdev(by_index[i]);
	for (size_t i = 0; i < count; i++) {
		if (!by_index[i]->on_foreign)
			continue;
		any_foreign = true;
		for (struct netdev **upper = netdevs_stacked_on(by_index[i]); *upper; upper++)
			(*upper)->on_foreign = true;
	}
	return by_index;
}

bool has_foreign_netdevs(void)
{
	all_netdevs();
	return any_foreign;
}

/* NULL if there is none, as for 0. */
struct netdev *netdev_by_index(int ifindex)
{
	struct netdev key = { .facts.ifindex = ifindex }, *wanted = &key, **found;

	if (!ifindex)
		return NULL;
	all_netdevs();
	found = bsearch(&wanted, by_index, count, sizeof(*by_index), compare_indexes);
	return found ? *found : NULL;
}

struct netdev *netdev_by_name(const char *name)
{
	struct netdev key = {}, *wanted = &key, **found;

	all_netdevs();
	copy_text(key.name, name, sizeof(key.name));
	found = bsearch(&wanted, by_name, count, sizeof(*by_name), compare_names);
	return found ? *found : NULL;
}

static void take_index(const struct reply *reply, void *ifindex)
{
	*(int *)ifindex = ((const struct ifinfomsg *)reply->header)->ifi_index;
}

/* By any of its names, or its index. For if_nametoindex(), the kernel would load a module. */
struct netdev *netdev_as_typed(const char *typed)
{
	int ifindex = 0;

	if (strlen(typed) > MAX_NETDEV_LEN)
		return NULL;
	begin_request(NETLINK_ROUTE, RTM_GETLINK, 0, sizeof(struct ifinfomsg));
	put_text(IFLA_ALT_IFNAME, typed);
	if (!ask(take_index, &ifindex) && is_number(typed, INT32_MAX))
		ifindex = atoi(typed);
	return netdev_by_index(ifindex);
}

static struct netdev **add_stack(struct netdev **list, size_t *len, struct netdev *netdev)
{
	struct netdev *master = netdev_by_index(netdev->master);

	list = append(list, len, netdev);
	if (master)
		list = add_stack(list, len, master);
	for (struct netdev *upper = netdev->first_upper; upper; upper = upper->next_upper)
		list = add_stack(list, len, upper);
	return list;
}

/* @lower, and all that is above it. A VRF may come more than once. */
struct netdev **netdevs_stacked_on(struct netdev *lower)
{
	size_t len = 0;

	return add_stack(NULL, &len, lower);
}

/* In whatever state, or NULL. */
struct ip_address *netdev_address(const struct netdev *netdev, const struct in6_addr *addr)
{
	struct ip_address *address = netdev->addresses;

	while (address && !IN6_ARE_ADDR_EQUAL(&address->own.gid.address, addr))
		address = address->next;
	return address;
}

/* The rank of its best usable address. */
unsigned int netdev_rank(const struct netdev *netdev, sa_family_t family)
{
	unsigned int best = RANK_UNUSABLE;

	for (const struct ip_address *address = netdev->addresses; address; address = address->next)
		if (address->state)
			best = MIN(best, caps_rank_address(&address->own.gid, family));
	return best;
}

static int read_sysctl(const char *netdev, const char *name)
{
	char text[16];

	return read_text(text, sizeof(text), "/proc/sys/net/ipv4/conf/%s/%s", netdev, name) ?
	       0 : atoi(text);
}

/* Of these, the greater of the netdev's own and that of "all" counts. */
int netdev_sysctl(struct netdev *netdev, enum ipv4_setting setting)
{
	static const char * const names[IPV4_SETTINGS] = {
		[ARP_IGNORE] = "arp_ignore", [ARP_FILTER] = "arp_filter",
		[ACCEPT_LOCAL] = "accept_local",
	};
	int all, own;

	if (!(netdev->settings_read & BIT(setting))) {
		all = read_sysctl("all", names[setting]);
		own = read_sysctl(netdev->name, names[setting]);
		netdev->settings[setting] = MAX(all, own);
		netdev->settings_read |= BIT(setting);
	}
	return netdev->settings[setting];
}

static int compare_addresses(const void *first, const void *second)
{
	return memcmp(&(*(struct ip_address **)first)->own.gid,
		      &(*(struct ip_address **)second)->own.gid, sizeof(union ib_gid));
}

/* The namespace's addresses that lie in @subnet, in order. */
struct ip_address **addresses_in(const struct subnet *subnet)
{
	static struct ip_address **sorted, *none;
	static size_t total;
	struct ip_address **found = NULL, *address;
	size_t low = 0, high, len = 0;

	if (!sorted) {
		for (struct netdev **netdev = all_netdevs(); *netdev; netdev++)
			for (address = (*netdev)->addresses; address; address = address->next)
				sorted = append(sorted, &total, address);
		sorted = sorted ?: &none;
		qsort(sorted, total, sizeof(*sorted), compare_addresses);
	}

	for (high = total; low < high;) {
		size_t middle = (low + high) / 2;
		const union ib_gid *gid = &sorted[middle]->own.gid;

		if (subnet_has(subnet, gid) || memcmp(gid, &subnet->gid, sizeof(*gid)) > 0)
			high = middle;
		else
			low = middle + 1;
	}
	for (; low < total && subnet_has(subnet, &sorted[low]->own.gid); low++)
		found = append(found, &len, sorted[low]);
	return found ?: &none;
}

/* An entry for each netdev that has @addr. */
struct ip_address **holders_of(const struct in6_addr *addr)
{
	struct subnet alone = { { .address = *addr }, .length = 8 * sizeof(*addr) };

	alone.family = gid_family(&alone.gid);
	return addresses_in(&alone);
}

/* An address next to @addr that this host does not have. */
struct in6_addr neighbour_of(const struct in6_addr *addr)
{
	struct in6_addr next = *addr;

	for (int flip = 1; flip <= UINT8_MAX; flip++) {
		next.s6_addr[15] = addr->s6_addr[15] ^ flip;
		if (next.s6_addr[15] && next.s6_addr[15] != UINT8_MAX && !*holders_of(&next))
			break;
	}
	return next;
}
