// SPDX-License-Identifier: GPL-2.0
/* IP addresses, hosts and subnets, as administrators type and read them. */

#include <netdb.h>
#include <stdlib.h>
#include <arpa/inet.h>

#include "tool.h"

#define ADDRESS_BITS	128
#define IPV4_OFFSET	96

int wanted_family = AF_UNSPEC;

struct in6_addr mapped_address(sa_family_t family, const void *bytes)
{
	struct in6_addr addr = { .s6_addr32[2] = htonl(0xffff) };

	if (family == AF_INET)
		memcpy(&addr.s6_addr32[3], bytes, sizeof(struct in_addr));
	else
		memcpy(&addr, bytes, sizeof(addr));
	return addr;
}

/* Returns the size of @name. @scope counts only for an address that needs one. */
socklen_t make_sockaddr(const struct in6_addr *addr, int scope, struct sockaddr_storage *name)
{
	struct sockaddr_in6 in6 = { AF_INET6, .sin6_addr = *addr };
	struct sockaddr_in in = { AF_INET, .sin_addr.s_addr = addr->s6_addr32[3] };

	if (ipv6_addr_v4mapped(addr)) {
		memcpy(name, &in, sizeof(in));
		return sizeof(in);
	}
	in6.sin6_scope_id = caps_needs_scope(addr) ? scope : 0;
	memcpy(name, &in6, sizeof(in6));
	return sizeof(in6);
}

/* The same, with a port's number. Both families have that in one place. */
socklen_t make_service(const struct in6_addr *addr, int scope, u16 service,
		       struct sockaddr_storage *name)
{
	socklen_t len = make_sockaddr(addr, scope, name);

	((struct sockaddr_in *)name)->sin_port = htons(service);
	return len;
}

/* NULL for no address. */
char *address_text(const struct in6_addr *addr)
{
	char text[INET6_ADDRSTRLEN];

	if (ipv6_addr_any(addr))
		return NULL;
	if (ipv6_addr_v4mapped(addr))
		inet_ntop(AF_INET, &addr->s6_addr32[3], text, sizeof(text));
	else
		inet_ntop(AF_INET6, addr, text, sizeof(text));
	return allocated(strdup(text));
}

/* Cut @text down to its host. @service gets its port's number, if it has one; it may be NULL. */
static char *strip_to_host(char *text, u16 *service)
{
	char *colon;
	size_t len;

	text += strspn(text, " \t");
	for (len = strlen(text); len && strchr(" \t", text[len - 1]); len--)
		text[len - 1] = '\0';

	/* An IPv6 address has several colons, so its service follows a bracket. */
	colon = strrchr(text, ':');
	if (colon && colon != text && is_number(colon + 1, UINT16_MAX) &&
	    (colon == strchr(text, ':') || colon[-1] == ']')) {
		*colon = '\0';
		if (service)
			*service = atoi(colon + 1);
	}

	len = strlen(text);
	if (*text != '[' || text[len - 1] != ']')
		return text;
	text[len - 1] = '\0';
	return text + 1;
}

static struct in6_addr look_up_host(const char *host)
{
	struct addrinfo *found, hints = { .ai_family = wanted_family, .ai_socktype = SOCK_STREAM };
	struct in_addr shorthand;
	struct in6_addr addr;
	int err;

	/* The resolver would read "10.1" as 10.0.0.1, where it is more likely a slip. */
	if (!*host || strpbrk(host, ":[]") || !host[strspn(host, "0123456789.")] ||
	    inet_aton(host, &shorthand))
		fail(CANNOT_ASK, "%.60s: expected an IP address, such as 192.0.2.1", host);

	err = getaddrinfo(host, NULL, &hints, &found);
	if (err)
		fail(CANNOT_ASK, "%.60s: expected an IP address or a known host's name: %s", host,
		     gai_strerror(err));

	if (found->ai_family == AF_INET)
		addr = mapped_address(AF_INET, &((struct sockaddr_in *)found->ai_addr)->sin_addr);
	else
		addr = ((struct sockaddr_in6 *)found->ai_addr)->sin6_addr;
	freeaddrinfo(found);
	return addr;
}

static bool parse_numeric(const char *text, struct in6_addr *addr)
{
	struct in_addr in;

	if (inet_pton(AF_INET, text, &in) != 1)
		return inet_pton(AF_INET6, text, addr) == 1;
	*addr = mapped_address(AF_INET, &in);
	return true;
}

static sa_family_t checked_family(const char *typed, const struct in6_addr *addr)
{
	sa_family_t family = ipv6_addr_v4mapped(addr) ? AF_INET : AF_INET6;

	if (wanted_family && family != wanted_family)
		fail(CANNOT_ASK, "%.60s: the address families differ: expected IPv%d", typed,
		     wanted_family == AF_INET ? 4 : 6);
	return family;
}

/* Both 0.0.0.0 and :: give no address, but a family. */
struct address parse_address(const char *typed)
{
	struct address address = {};
	char *host = strip_to_host(allocated(strdup(typed)), &address.service);
	char *scope = strchr(host, '%');

	if (scope) {
		*scope = '\0';
		address.scope = scope + 1;
	}
	if (!parse_numeric(host, &address.addr))
		address.addr = look_up_host(host);

	address.family = checked_family(typed, &address.addr);
	if (address.family == AF_INET && !address.addr.s6_addr32[3])
		address.addr = in6addr_any;
	return address;
}

struct subnet make_subnet(sa_family_t family, const void *bytes, unsigned int length)
{
	return (struct subnet){ { .address = mapped_address(family, bytes) }, family,
				length + (family == AF_INET ? IPV4_OFFSET : 0) };
}

/* Whether it starts with an address, as DEV/PORT does not. */
bool is_subnet(const char *typed)
{
	struct in6_addr addr;

	return parse_numeric(strip_to_host(format("%.*s", (int)strcspn(typed, "/"), typed), NULL),
			     &addr);
}

/* An address alone is a subnet of one. */
struct subnet parse_subnet(const char *typed)
{
	char *host = format("%.*s", (int)strcspn(typed, "/"), typed);
	struct subnet subnet = { .length = ADDRESS_BITS };
	const char *slash = strchr(typed, '/');
	unsigned int offset = strchr(host, ':') ? 0 : IPV4_OFFSET;
	bool valid = parse_numeric(strip_to_host(host, NULL), &subnet.gid.address) &&
		     (!slash || is_number(slash + 1, ADDRESS_BITS - offset));

	if (valid && slash)
		subnet.length = offset + atoi(slash + 1);
	/* ::ffff:192.0.2.0/24 would hold every IPv4 address. */
	if (!valid || (ipv6_addr_v4mapped(&subnet.gid.address) && subnet.length < IPV4_OFFSET))
		fail(CANNOT_ASK, "%.60s: expected a subnet, such as 192.0.2.0/24", typed);
	subnet.family = checked_family(typed, &subnet.gid.address);
	return subnet;
}

bool subnet_has(const struct subnet *subnet, const union ib_gid *gid)
{
	unsigned int whole = subnet->length / 8, rest = subnet->length % 8;

	return !subnet->family ||
	       (gid_family(gid) == subnet->family && !memcmp(gid, &subnet->gid, whole) &&
		(!rest || !((gid->raw[whole] ^ subnet->gid.raw[whole]) >> (8 - rest))));
}

char *subnet_text(const struct subnet *subnet)
{
	union ib_gid base = subnet->gid;

	for (unsigned int bit = subnet->length; bit < ADDRESS_BITS; bit++)
		base.raw[bit / 8] &= ~(0x80 >> bit % 8);
	return format("%s/%u", address_text(&base.address) ?: "::",
		      subnet->length - (subnet->family == AF_INET ? IPV4_OFFSET : 0));
}
