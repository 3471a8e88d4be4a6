// SPDX-License-Identifier: GPL-2.0
/* IP addresses, hosts and netdevs, as administrators type them. */

#include <netdb.h>
#include <stdlib.h>
#include <arpa/inet.h>
#include <linux/rtnetlink.h>

#include "tool.h"

/* Linux allows no longer name for a netdev, not even an alternative one. */
#define MAX_NETDEV_LEN	127

int wanted_family = AF_UNSPEC;

static bool is_number(const char *text, unsigned long max)
{
	return *text && !text[strspn(text, "0123456789")] && strtoull(text, NULL, 10) <= max;
}

/* 0 if there is none. Not by if_nametoindex(), for which the kernel loads a module of that name. */
static unsigned int find_netdev(const char *name)
{
	struct mnl_socket *sock = mnl_socket_open(NETLINK_ROUTE);
	struct nlmsghdr *message;
	unsigned int index = 0;
	__u32 buffer[8192];

	message = mnl_nlmsg_put_header(buffer);
	message->nlmsg_type = RTM_GETLINK;
	message->nlmsg_flags = NLM_F_REQUEST;
	mnl_nlmsg_put_extra_header(message, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(message, IFLA_ALT_IFNAME, name);
	if (!sock || mnl_socket_sendto(sock, message, message->nlmsg_len) < 0 ||
	    mnl_socket_recvfrom(sock, buffer, sizeof(buffer)) < 0)
		fail(CANNOT_ASK, "cannot ask the kernel for %s: %m", name);

	if (message->nlmsg_type == RTM_NEWLINK)
		index = ((struct ifinfomsg *)mnl_nlmsg_get_payload(message))->ifi_index;
	mnl_socket_close(sock);
	return index;
}

/* Both "dev" and an address's scope name the netdev, and they must agree. */
void choose_netdev(const char *name, unsigned int *ifindex)
{
	unsigned int index = strlen(name) <= MAX_NETDEV_LEN ? find_netdev(name) : 0;
	char found[IF_NAMESIZE];

	if (!index && is_number(name, INT32_MAX) && if_indextoname(atoi(name), found))
		index = atoi(name);
	if (!index)
		fail(CANNOT_ASK, "%.60s: no such netdev in this network namespace", name);
	if (*ifindex && *ifindex != index)
		fail(CANNOT_ASK, "%s: another netdev is named already", name);
	*ifindex = index;
}

/* Cut @text down to its host: a route is the same for every service. */
static char *strip_to_host(char *text)
{
	char *colon;
	size_t len;

	text += strspn(text, " \t");
	for (len = strlen(text); len && strchr(" \t", text[len - 1]); len--)
		text[len - 1] = '\0';

	/* An IPv6 address has several colons, so its service follows a bracket. */
	colon = strrchr(text, ':');
	if (colon && colon != text && is_number(colon + 1, UINT16_MAX) &&
	    (colon == strchr(text, ':') || colon[-1] == ']'))
		*colon = '\0';

	len = strlen(text);
	if (*text != '[' || text[len - 1] != ']')
		return text;
	text[len - 1] = '\0';
	return text + 1;
}

static void look_up_host(const char *host, struct address *address)
{
	struct addrinfo *found, hints = { .ai_family = wanted_family, .ai_socktype = SOCK_STREAM };
	struct in_addr shorthand;
	int err;

	/* The resolver would read "10.1" as 10.0.0.1, where it is more likely a slip. */
	if (!*host || strpbrk(host, ":[]") || !host[strspn(host, "0123456789.")] ||
	    inet_aton(host, &shorthand))
		fail(CANNOT_ASK, "%.60s: expected an IP address, such as 192.0.2.1", host);

	err = getaddrinfo(host, NULL, &hints, &found);
	if (err)
		fail(CANNOT_ASK, "%.60s: expected an IP address or a known host's name: %s", host,
		     gai_strerror(err));

	address->family = found->ai_family;
	if (address->family == AF_INET)
		address->in = ((struct sockaddr_in *)found->ai_addr)->sin_addr;
	else
		address->in6 = ((struct sockaddr_in6 *)found->ai_addr)->sin6_addr;
	freeaddrinfo(found);
}

/* A scope, as in fe80::1%eth0, goes to @ifindex. */
struct address parse_address(const char *typed, unsigned int *ifindex)
{
	char *copy = allocated(strdup(typed)), *host = strip_to_host(copy);
	char *scope = strchr(host, '%');
	struct address address = {};

	if (scope) {
		*scope = '\0';
		choose_netdev(scope + 1, ifindex);
	}

	if (inet_pton(AF_INET, host, &address.in) == 1)
		address.family = AF_INET;
	else if (inet_pton(AF_INET6, host, &address.in6) == 1)
		address.family = AF_INET6;
	else
		look_up_host(host, &address);
	free(copy);

	if (address.family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address.in6))
		address = (struct address){ AF_INET, .in.s_addr = address.in6.s6_addr32[3] };
	if (wanted_family && address.family != wanted_family)
		fail(CANNOT_ASK, "%.60s: the address families differ: expected IPv%d", typed,
		     wanted_family == AF_INET ? 4 : 6);
	return address;
}
