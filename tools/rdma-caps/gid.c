// SPDX-License-Identifier: GPL-2.0
/* The command "gid": each port's best row, or every row and why it was passed over. */

#include <arpa/inet.h>

#include "path.h"

static void refusal_row(struct port *port, struct path *path)
{
	static const char * const headings[] = {
		"PROTOCOL", "INDEX", "GID", "NETDEV", "PKEY", "MTU"
	};
	char *text = refusal_text(path);

	row_begin();
	field_port(port);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		field_text(NULL, headings[i], NULL);
	fields_of_refusal(path, text);
	field_text(NULL, "WHY", text);
}

static enum answer best_row(struct port *port, struct path *path, const struct query *query)
{
	const char *reason = rdma_route_reason_name(path->offer.reason);
	enum answer status;
	char *doubt, *assumed;

	if (path->cause) {
		refusal_row(port, path);
		return NO;
	}

	row_begin();
	field_port(port);
	fields_of_path(path);
	assumed = field_assumed(path, "peer");
	status = fields_of_doubt(path, query, &doubt);
	field_text(NULL, "WHY", doubt ?: format("%s; %s", reason, assumed));
	return status;
}

static const char *why_unusable(const struct caps_row_facts *row)
{
	if (!row->netdev.ifindex)
		return "no address of this namespace";
	if (row->netdev.bond_link)
		return "its netdev is a bond's link";
	return caps_row_is_usable(row) ? "not asked for" :
					 "its address is absent, tentative or a duplicate";
}

/* The worst of the faults that the chosen row does not share. */
static const char *why_passed_over(unsigned int faults)
{
	if (faults & RANK_DOWN)
		return "its netdev is down";
	if (faults & RANK_NO_ADDRESS)
		return "its netdev lacks the address";
	if (faults & RANK_LINK_LOCAL)
		return "link-local";
	if (faults & RANK_NOT_DEFAULT)
		return "not the default protocol";
	if (faults & RANK_DEPRECATED)
		return "deprecated";
	return faults & RANK_IPV6 ? "IPv6" : "an earlier row is as good";
}

static void table_row(struct port *port, int index, const struct path *path,
		      const struct query *query)
{
	bool roce = cap_roce_address(port_outline(port).caps), assumed;
	struct caps_offer offer = { query->protocol ?: port_default(port, &assumed) };
	bool chosen = !path->cause && index == path->gid_index;
	const struct netdev *netdev = chosen ? path->netdev : NULL;
	const char *why = why_passed_over(0);
	struct caps_row_facts row = {};
	char gid[INET6_ADDRSTRLEN];
	unsigned int rank = 0;

	if (roce) {
		row = read_row(port, index);
		netdev = netdev_by_index(row.netdev.ifindex);
		rank = rank_row(port, index, query, &offer);
		why = rank < RANK_UNUSABLE ? why_passed_over(rank & ~path->rank) :
					     why_unusable(&row);
	}
	if (path->cause && rank < RANK_DOWN)
		why = refusal_text(path);
	/* As with the module, other namespaces' addresses are not told. */
	inet_ntop(AF_INET6, &gid_slot(port, index)->gid, gid, sizeof(gid));

	row_begin();
	field_port(port);
	field_text("protocol", "PROTOCOL",
		   rdma_protocol_name(caps_gid_protocol(row.type, port_default(port, &assumed))));
	field_number("gid_index", "INDEX", index);
	field_text("gid", "GID", roce && !netdev ? NULL : gid);
	field_text("netdev", "NETDEV", netdev ? netdev->name : NULL);
	field_bool("chosen", "CHOSEN", chosen);
	field_text("reason", "WHY", chosen ? NULL : why);
}

/* An empty slot of an InfiniBand table still has the subnet's prefix. */
static enum answer all_rows(struct port *port, const struct path *path, const struct query *query)
{
	const struct gid_row *row;

	for (int index = 0; (row = gid_slot(port, index)); index++)
		if (row->gid.global.interface_id ||
		    (gid_family(&row->gid) && !cap_lid_address(port_outline(port).caps)))
			table_row(port, index, path, query);
	return path->cause ? NO : YES;
}

/* Returns whether all rows are wanted. A device may have a keyword's name. */
static bool parse_gid(char **args, struct query *query)
{
	const char *place = NULL;
	bool all = false;

	for (; *args; args++) {
		bool is_keyword = !device_by_name(*args);

		if (is_keyword && same_name(*args, "all"))
			all = true;
		else if (is_keyword && args[1] && abbreviates(*args, "protocol"))
			query->protocol = parse_protocol(*++args);
		else if (is_keyword && args[1] && abbreviates(*args, "subnet"))
			query->subnet = parse_subnet(*++args);
		else if (is_keyword && args[1] && same_name(*args, "dev") && !place)
			place = *++args;
		else if (is_subnet(*args))
			query->subnet = parse_subnet(*args);
		else if (!is_place(*args) && rdma_protocol_parse(*args, strlen(*args)) > 0)
			query->protocol = parse_protocol(*args);
		else if (!place)
			place = *args;
		else
			bad_usage();
	}
	query->place = find_place(place);
	query->family = query->subnet.family ?: wanted_family;
	return all;
}

enum answer run_gid(char **args)
{
	enum answer status = NO;
	struct query query = {};
	bool all = parse_gid(args, &query);

	for (struct port **port = query.place.ports; *port; port++) {
		struct path path;

		if (!port_exists(*port))
			continue;
		path = port_path(*port, &query);
		status = either(status, all ? all_rows(*port, &path, &query) :
					      best_row(*port, &path, &query));
	}
	print_ports();
	return status;
}
