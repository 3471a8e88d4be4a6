// SPDX-License-Identifier: GPL-2.0
/* The commands "route" and "gid". */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <arpa/inet.h>
#include <net/if.h>

#include "tool.h"

/* Give a reply that has an error in place of a route as the whole answer. */
void fail_without_route(const struct reply *reply)
{
	const char *error = reply_text(reply, RDMA_CAPS_A_ERROR);
	__u32 err = reply_number(reply, RDMA_CAPS_A_ERRNO);
	enum answer status = NO;

	if (err == EINVAL || err == EAFNOSUPPORT || err == ENOMEM)
		status = CANNOT_ASK;
	if (!output_json)
		fail(status, "%s", error);
	row_begin();
	field_text("error", NULL, error);
	print_row();
	exit(status);
}

static void route_row(const struct reply *reply)
{
	const char *error = reply_text(reply, RDMA_CAPS_A_ERROR);
	char gid[INET6_ADDRSTRLEN];

	row_begin();
	field_port(reply);
	if (error) {
		field_text(NULL, "PROTOCOL", NULL);
		field_text(NULL, "INDEX", NULL);
		field_text(NULL, "GID", NULL);
		field_text(NULL, "NETDEV", NULL);
		field_text("error", "WHY", error);
		return;
	}

	inet_ntop(AF_INET6, mnl_attr_get_payload(reply->attr[RDMA_CAPS_A_GID]), gid, sizeof(gid));
	field_text("protocol", "PROTOCOL", reply_text(reply, RDMA_CAPS_A_PROTOCOL));
	field_number("gid_index", "INDEX", reply_number(reply, RDMA_CAPS_A_GID_INDEX));
	field_text("gid", "GID", gid);
	field_text("netdev", "NETDEV", reply_text(reply, RDMA_CAPS_A_NETDEV));
	field_text(NULL, "WHY", reply_text(reply, RDMA_CAPS_A_REASON));
}

/* Both "dev" and an address's scope name the netdev, and they must agree. */
static void choose_netdev(const char *name, unsigned int *ifindex)
{
	unsigned int index = if_nametoindex(name);
	char found[IF_NAMESIZE];

	if (!index && !name[strspn(name, "0123456789")] && strlen(name) < 10 &&
	    if_indextoname(atoi(name), found))
		index = atoi(name);
	if (!index)
		fail(CANNOT_ASK, "%s: no such netdev in this network namespace", name);
	if (*ifindex && *ifindex != index)
		fail(CANNOT_ASK, "%s: another netdev is named already", name);
	*ifindex = index;
}

static void put_address(__u16 type, const char *typed, unsigned int *ifindex)
{
	char *copy = allocated(strdup(typed)), *text = copy + strspn(copy, " \t"), *scope;
	size_t len = strlen(text);
	struct in6_addr address;

	while (len && strchr(" \t", text[len - 1]))
		text[--len] = '\0';
	if (*text == '[' && text[len - 1] == ']') {
		text[len - 1] = '\0';
		text++;
	}
	scope = strchr(text, '%');
	if (scope) {
		*scope = '\0';
		choose_netdev(scope + 1, ifindex);
	}

	if (inet_pton(AF_INET, text, &address) == 1)
		put_bytes(type, &address, sizeof(struct in_addr));
	else if (inet_pton(AF_INET6, text, &address) == 1)
		put_bytes(type, &address, sizeof(address));
	else
		fail(CANNOT_ASK, "%.60s: expected an IP address, such as 192.0.2.1", typed);
	free(copy);
}

static void take_route(const struct reply *reply, void *context)
{
	if (reply->attr[RDMA_CAPS_A_ERROR])
		fail_without_route(reply);
	route_row(reply);
}

enum answer run_route(char **args)
{
	const char *from = NULL, *dev = NULL, *protocol = NULL;
	unsigned int ifindex = 0;

	for (char **word = args + 1; *word; word += 2) {
		const char **value = NULL;

		if (same_name(*word, "from"))
			value = &from;
		else if (same_name(*word, "dev"))
			value = &dev;
		else if (same_name(*word, "protocol"))
			value = &protocol;
		if (!value || *value || !word[1])
			bad_usage();
		*value = word[1];
	}

	request_do(RDMA_CAPS_CMD_ROUTE_GET);
	put_address(RDMA_CAPS_A_DST, args[0], &ifindex);
	if (from)
		put_address(RDMA_CAPS_A_SRC, from, &ifindex);
	if (dev)
		choose_netdev(dev, &ifindex);
	if (ifindex)
		put_number(RDMA_CAPS_A_IFINDEX, ifindex);
	if (protocol)
		put_name(RDMA_CAPS_A_PROTOCOL, protocol);

	if (!ask(take_route, NULL)) {
		if (refusal.err == ENOENT)
			fail(CANNOT_ASK, "%s: no such protocol; the protocols are %s", protocol,
			     known_names(RDMA_CAPS_A_PROTOCOLS));
		fail_on_port(NULL);
	}
	print_row();
	return YES;
}

static void take_gid(const struct reply *reply, void *context)
{
	enum answer *status = context;

	route_row(reply);
	if (!reply->attr[RDMA_CAPS_A_ERROR])
		*status = YES;
}

enum answer run_gid(char **args)
{
	enum answer status = NO;

	request_dump(RDMA_CAPS_CMD_GID_GET);
	put_port(args[0]);
	if (!ask(take_gid, &status))
		fail_on_port(args[0]);
	print_ports();
	return status;
}
