// SPDX-License-Identifier: GPL-2.0
/* The command "route". */

#include "path.h"

#define MAX_RAILS_NAMED	8

/* Both "dev" and an address's scope name the netdev, and they must agree. */
static void choose_netdev(const char *typed, struct query *query)
{
	struct netdev *netdev = netdev_as_typed(typed);

	if (!netdev)
		fail(CANNOT_ASK, "%.60s: no such netdev in this network namespace", typed);
	if (query->place.netdev && query->place.netdev != netdev)
		fail(CANNOT_ASK, "%s: another netdev is named already", typed);
	query->place.netdev = netdev;
}

static struct in6_addr take_address(const char *typed, struct query *query)
{
	struct address address = parse_address(typed);

	if (address.scope)
		choose_netdev(address.scope, query);
	query->family = address.family;
	query->service = address.service;
	wanted_family = address.family;
	return address.addr;
}

/* HOST, and the words of "ip route get". Here a netdev comes before a device of the same name. */
void parse_route(char **args, struct query *query)
{
	const char *from = NULL, *dev = NULL, *protocol = NULL;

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

	*query = (struct query){ find_place(NULL) };
	if (dev && !netdev_as_typed(dev) && is_place(dev))
		query->place = find_place(dev);
	else if (dev)
		choose_netdev(dev, query);
	if (from)
		query->src = take_address(from, query);
	query->dst = take_address(args[0], query);
	if (protocol)
		query->protocol = parse_protocol(protocol);
	if (!query->place.netdev)
		query->place.netdev = netdev_by_index(caller_vrf());
}

/* The ports that do reach the peer, and from where; or NULL. */
static char *other_rails(const struct query *query)
{
	struct query open = { .family = query->family,
			      .dst = query->dst,
			      .protocol = query->protocol };
	char *rails = NULL;
	int count = 0;

	for (struct port **port = all_ports(); *port && count < MAX_RAILS_NAMED; port++) {
		struct path path = port_path(*port, &open);

		if (path.cause)
			continue;
		rails = join(rails, ", ", format("%s from %s dev %s", port_name(*port),
						 address_text(&path.src), path.netdev->name));
		count++;
	}
	return rails;
}

static char *advise(const struct path *path, const struct query *query)
{
	char *rails;

	if (path->stays_with_cm && path->cause == RDMA_ROUTE_NOT_ROUTABLE &&
	    has_roce_choice(path->port))
		return format("the stock RDMA CM keeps to its default: run rdma-caps set %s %s",
			      port_name(path->port), "default roce-v2");

	if (refusal_status(path) != NO || ipv6_addr_any(&query->dst))
		return NULL;
	rails = other_rails(query);
	if (!rails)
		return NULL;
	return format("%s it is reached by %s", path->stays_with_cm ?
		      "the RDMA CM takes this port all the same, but for verbs" : "but", rails);
}

/* Where the query names ports, they count even if the routing table prefers another. */
struct path search_path(const struct query *query)
{
	struct path path = find_path(query), rail;

	for (struct port **port = query->place.ports;
	     query->place.names_ports && *port && path.cause; port++) {
		rail = port_path(*port, query);
		if (!rail.cause || !path.port)
			path = rail;
	}
	return path;
}

static struct path must_find_path(const struct query *query)
{
	struct path path = search_path(query);
	char *advice;

	if (!path.cause)
		return path;

	advice = advise(&path, query);
	fail_without_path(&path, advice ? join(refusal_text(&path), "; ", advice) :
					  refusal_text(&path));
}

enum answer run_route(char **args)
{
	char *doubt, *assumed;
	enum answer status;
	struct query query;
	struct path path;

	parse_route(args, &query);
	path = must_find_path(&query);

	row_begin();
	field_port(path.port);
	fields_of_path(&path);
	field_text("next_hop", "NEXT-HOP", address_text(&path.next_hop));
	assumed = field_assumed(&path, "peer");
	status = fields_of_doubt(&path, &query, &doubt);
	field_text(NULL, "WHY",
		   doubt ?: format("%s; %s", rdma_route_reason_name(path.offer.reason), assumed));
	print_row();
	return status;
}
