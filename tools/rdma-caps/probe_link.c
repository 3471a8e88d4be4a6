// SPDX-License-Identifier: GPL-2.0
/* A path's next hop, and the other VLANs and partitions on which it might be. */

#include <time.h>
#include <unistd.h>
#include <sys/random.h>
#include <linux/rtnetlink.h>

#include "netlink.h"
#include "probe.h"

#define NUD_KNOWN	(NUD_PERMANENT | NUD_NOARP | NUD_REACHABLE | NUD_PROBE | \
			 NUD_STALE | NUD_DELAY)
#define DISCARD_PORT	9

u32 now_ms(void)
{
	static time_t first;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	first = first ?: now.tv_sec;
	return (now.tv_sec - first) * 1000 + now.tv_nsec / 1000000;
}

void nap(void)
{
	usleep(2000);
}

u64 random_number(void)
{
	u64 number;

	if (getrandom(&number, sizeof(number), 0) != sizeof(number))
		fail(CANNOT_ASK, "cannot get a random number: %m");
	return number;
}

/* A socket that sends from the path's source by its netdev, and never blocks; or -1. */
int path_socket(const struct path *path, int type, int protocol)
{
	int fd = socket(path->family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol);
	int ifindex = path->netdev->facts.ifindex, err;
	struct sockaddr_storage name;
	socklen_t len = make_sockaddr(&path->src, ifindex, &name);

	if (fd < 0)
		return -1;
	/* Before Linux 5.7 this takes a privilege, and then the source must do. */
	setsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &ifindex, sizeof(ifindex));
	if (!bind(fd, (struct sockaddr *)&name, len))
		return fd;
	err = errno;
	close(fd);
	errno = err;
	return -1;
}

static struct ndmsg *begin_neighbour(__u16 type, __u16 flags, const struct path *path)
{
	struct ndmsg *header = begin_request(NETLINK_ROUTE, type, flags, sizeof(*header));
	const struct in6_addr *hop = &path->next_hop;

	header->ndm_ifindex = path->netdev->facts.ifindex;
	header->ndm_family = ipv6_addr_v4mapped(hop) ? AF_INET : AF_INET6;
	if (header->ndm_family == AF_INET)
		put_bytes(NDA_DST, &hop->s6_addr32[3], sizeof(struct in_addr));
	else
		put_bytes(NDA_DST, hop, sizeof(*hop));
	return header;
}

static void take_neighbour(const struct reply *reply, void *context)
{
	const struct nlattr *address = reply->attr[NDA_LLADDR];
	const struct ndmsg *header = reply->header;
	struct neighbour *neighbour = context;

	neighbour->known = header->ndm_state & NUD_KNOWN;
	neighbour->confirmed = header->ndm_state & NUD_REACHABLE;
	if (address &&
	    mnl_attr_get_payload_len(address) == CAPS_IPOIB_GID_OFFSET + sizeof(neighbour->gid))
		memcpy(&neighbour->gid, (u8 *)mnl_attr_get_payload(address) + CAPS_IPOIB_GID_OFFSET,
		       sizeof(neighbour->gid));
}

/* What the host knows already. Its own addresses have no entry in the neighbour table. */
struct neighbour find_neighbour(const struct path *path)
{
	const struct ip_address *own = netdev_address(path->netdev, &path->next_hop) ?:
				       *holders_of(&path->next_hop);
	struct neighbour neighbour = {};

	if (own && own->netdev->facts.vrf == path->netdev->facts.vrf)
		return (struct neighbour){ true, true, own->netdev->ipoib_gid };

	begin_neighbour(RTM_GETNEIGH, 0, path);
	ask(take_neighbour, &neighbour);
	return neighbour;
}

/* Have the kernel ask for a neighbour that is not known. Returns whether it will. */
bool seek_neighbour(const struct path *path)
{
	struct sockaddr_storage name;
	socklen_t len;
	bool sent;
	int fd;

	begin_neighbour(RTM_NEWNEIGH, NLM_F_CREATE | NLM_F_ACK, path)->ndm_flags = NTF_USE;
	if (ask(NULL, NULL))
		return true;

	/* Without CAP_NET_ADMIN, it takes a packet to send. */
	len = make_service(&path->dst, path->netdev->facts.ifindex, DISCARD_PORT, &name);
	fd = path_socket(path, SOCK_DGRAM, 0);
	sent = fd >= 0 && !sendto(fd, "", 0, 0, (struct sockaddr *)&name, len);
	close(fd);
	return sent;
}

static int base_of(const struct netdev *netdev)
{
	return netdev->facts.vlan_base ?: netdev->facts.ifindex;
}

static bool shares_wire(const struct netdev *one, const struct netdev *other)
{
	if (one->is_ipoib && other->is_ipoib)
		return IN6_ARE_ADDR_EQUAL(&one->ipoib_gid.address, &other->ipoib_gid.address) &&
		       one->partition != other->partition;
	return one != other && base_of(one) == base_of(other);
}

/* @path as it would be on each other VLAN or partition of its wire that this host has. */
struct path *sibling_paths(const struct path *path, size_t *count)
{
	struct path *paths = NULL;

	*count = 0;
	for (struct netdev **each = all_netdevs(); *each && *count < MAX_SIBLINGS; each++) {
		const struct ip_address *address = (*each)->addresses;
		struct path sibling = *path;

		if (!(*each)->facts.live || !shares_wire(path->netdev, *each))
			continue;

		while (address && (!address->state || address->own.family != path->family))
			address = address->next;
		sibling.netdev = *each;
		if (address)
			sibling.src = address->own.gid.address;
		paths = grow(paths, *count, sizeof(sibling));
		paths[(*count)++] = sibling;
	}
	return paths;
}
