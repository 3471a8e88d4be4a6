// SPDX-License-Identifier: GPL-2.0
/* The commands "route" and "gid". */

#include <errno.h>
#include <arpa/inet.h>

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
	finish(status);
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

static void put_address(__u16 type, const struct address *address)
{
	put_bytes(type, &address->in6,
		  address->family == AF_INET ? sizeof(address->in) : sizeof(address->in6));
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
	struct address address;

	/* The other words are those of "ip route get". */
	if (args[1] && same_name(args[0], "get"))
		args++;
	if (args[1] && same_name(args[0], "to"))
		args++;
	for (char **word = args + 1; *word; word += 2) {
		const char **value = NULL;

		if (abbreviates(*word, "from") || same_name(*word, "src"))
			value = &from;
		else if (abbreviates(*word, "dev") || same_name(*word, "oif") ||
			 same_name(*word, "vrf"))
			value = &dev;
		else if (abbreviates(*word, "protocol"))
			value = &protocol;
		if (!value || *value || !word[1])
			bad_usage();
		*value = word[1];
	}

	request_do(RDMA_CAPS_CMD_ROUTE_GET);
	if (from) {
		address = parse_address(from, &ifindex);
		put_address(RDMA_CAPS_A_SRC, &address);
		wanted_family = address.family;
	}
	address = parse_address(args[0], &ifindex);
	put_address(RDMA_CAPS_A_DST, &address);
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
