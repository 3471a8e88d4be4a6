// SPDX-License-Identifier: GPL-2.0
/* The commands "endpoint" and "match". A token is an endpoint's bytes in hexadecimal. */

#include "path.h"

/* Far more than an endpoint has, so that a newer version can be told from junk. */
#define MAX_TOKEN_BYTES	512

static const char hex_digits[] = "0123456789abcdef";

static void describe_roce(struct rdma_endpoint *endpoint, const struct path *path)
{
	u32 choices = endpoint->protocols;

	endpoint->protocols = BIT(endpoint->protocol);
	for (int index = 0; gid_slot(path->port, index); index++) {
		struct caps_row_facts row = read_row(path->port, index);

		if (row.netdev.ifindex == path->netdev->facts.ifindex)
			caps_offer_roce_row(endpoint, &row);
	}
	endpoint->protocols &= choices;
}

static void describe_iwarp(struct rdma_endpoint *endpoint, const struct path *path)
{
	const struct ip_address *address = netdev_address(path->netdev, &path->src);

	endpoint->gid = (union ib_gid){};
	if (address)
		caps_offer_iwarp_address(endpoint, &address->own.gid);
	for (address = path->netdev->addresses; address; address = address->next)
		if (address->state)
			caps_offer_iwarp_address(endpoint, &address->own.gid);
}

static struct rdma_endpoint describe(const struct path *path)
{
	struct rdma_caps caps = port_outline(path->port).caps;
	enum rdma_protocol protocol = path->offer.protocol;
	struct rdma_endpoint endpoint = {
		.protocols	= caps_choices(caps) & caps_kin(protocol),
		.protocol	= protocol,
		.gid		= path->gid,
		.pkey		= path->pkey,
		.mtu		= port_mtu(path->port, path->netdev),
	};

	if (caps_protocol_has(protocol, FACT_LIDS))
		caps_describe_lids(&endpoint, port_record(path->port)->least.caps, path->port->lid,
				   path->port->sm_lid);
	else if (caps_protocol_has(protocol, FACT_ROCE))
		describe_roce(&endpoint, path);
	else if (caps_protocol_has(protocol, FACT_IP))
		describe_iwarp(&endpoint, path);
	return endpoint;
}

static struct path place_path(const struct query *query)
{
	struct port *port = only_port(&query->place);

	return port ? port_path(port, query) : find_path(query);
}

static struct path best_path(const struct query *query)
{
	struct path path = place_path(query);

	if (path.cause)
		fail_without_path(&path, refusal_text(&path));
	return path;
}

enum answer run_endpoint(char **args)
{
	struct query query = { find_place(args[0]), wanted_family };
	char token[2 * RDMA_ENDPOINT_LEN + 1];
	struct path path = best_path(&query);
	struct rdma_endpoint endpoint = describe(&path);
	enum rdma_endpoint_fault fault;
	u8 wire[RDMA_ENDPOINT_LEN];
	enum answer status;
	char *doubt;

	if (rdma_endpoint_encode(&endpoint, wire, &fault))
		fail(CANNOT_ASK, "%s: %s", args[0], rdma_endpoint_fault_text(fault));
	for (size_t i = 0; i < sizeof(wire); i++)
		sprintf(token + 2 * i, "%02x", wire[i]);

	row_begin();
	field_port(path.port);
	field_text("token", NULL, token);
	fields_of_path(&path);
	status = fields_of_doubt(&path, &query, &doubt);
	if (output_json)
		print_row();
	else
		puts(token);
	if (doubt && !output_json)
		note("%s", doubt);
	return status;
}

/* Mail and chat wrap and indent a token, and editors mark the start of its file. */
static struct rdma_endpoint parse_token(const char *token)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	__u8 bytes[MAX_TOKEN_BYTES] = {};
	enum rdma_endpoint_fault fault;
	struct rdma_endpoint endpoint;
	const char *at = token;
	size_t digits = 0;

	if (!strncmp(at, byte_order_mark, strlen(byte_order_mark)))
		at += strlen(byte_order_mark);
	for (; *at; at++) {
		const char *digit = strchr(hex_digits, tolower((unsigned char)*at));

		if (isspace((unsigned char)*at) || *at == '"' || *at == '\'')
			continue;
		if (!digit)
			fail(CANNOT_ASK, "byte %td of the token is not a hexadecimal digit: %s",
			     at - token + 1, "give what rdma-caps endpoint printed on the peer");
		if (digits == 2 * sizeof(bytes))
			fail(CANNOT_ASK, "a token has at most %zu digits", digits);
		bytes[digits / 2] = bytes[digits / 2] << 4 | (digit - hex_digits);
		digits++;
	}
	if (digits % 2)
		fail(CANNOT_ASK, "the token has an odd number of digits: copy it again, whole");
	if (rdma_endpoint_decode(&endpoint, bytes, digits / 2, &fault))
		fail(CANNOT_ASK, "bad token: %s", rdma_endpoint_fault_text(fault));
	return endpoint;
}

/* One way to meet the peer. */
struct meeting {
	struct query query;
	struct path path;
	struct rdma_match match;
};

static bool meets(struct meeting *meeting, const struct rdma_endpoint *peer)
{
	struct rdma_endpoint local;

	meeting->match = (struct rdma_match){};
	if (meeting->path.cause)
		return false;
	local = describe(&meeting->path);
	return rdma_endpoint_match(&local, peer, &meeting->match);
}

/* A connection leaves from where the route to the peer does, not from the best GID. */
static void meet_by_route(struct meeting *meeting, const struct rdma_endpoint *peer)
{
	const union ib_gid *addresses[] = { &peer->gid, &peer->alt_gid };
	struct meeting first = *meeting, attempt;

	for (size_t i = 0; i < ARRAY_SIZE(addresses) && gid_family(addresses[i]); i++) {
		/* Every port has a link-local address, so as a second one that says nothing. */
		if ((wanted_family && gid_family(addresses[i]) != wanted_family) ||
		    (i && gid_is_link_local(addresses[i]) && !gid_is_link_local(&first.path.gid)))
			continue;
		attempt = first;
		attempt.query.family = gid_family(addresses[i]);
		attempt.query.dst = addresses[i]->address;
		attempt.path = place_path(&attempt.query);
		if (meets(&attempt, peer)) {
			*meeting = attempt;
			return;
		}
		if (!meeting->match.mismatches && !meeting->path.cause)
			*meeting = attempt;
	}
}

/* A port with IPoIB addresses is in use in their partitions. Any other has its whole table. */
static void meet_by_partition(struct meeting *meeting, const struct rdma_endpoint *peer)
{
	u16 partition = peer->pkey & CAPS_PKEY_PARTITION;
	struct meeting attempt = *meeting;

	if (!meeting->path.netdev) {
		if (port_find_pkey(attempt.path.port, partition, &attempt.path.pkey_index,
				   &attempt.path.pkey)) {
			meets(&attempt, peer);
			*meeting = attempt;
		}
		return;
	}

	for (struct netdev **netdev = port_netdevs(meeting->path.port); *netdev; netdev++) {
		if ((*netdev)->partition != partition ||
		    netdev_rank(*netdev, AF_UNSPEC) >= RANK_UNUSABLE)
			continue;
		attempt.query.place.netdev = *netdev;
		attempt.path = port_path(meeting->path.port, &attempt.query);
		meets(&attempt, peer);
		*meeting = attempt;
		return;
	}
}

enum answer run_match(char **args)
{
	struct meeting meeting = { { find_place(args[0]), wanted_family } };
	struct rdma_endpoint peer = parse_token(args[1]);
	char text[RDMA_MATCH_LEN], *reason = text, *doubt = NULL, *detail = NULL;
	enum answer status = NO;

	meeting.path = best_path(&meeting.query);
	meets(&meeting, &peer);
	if (meeting.match.common_protocols & caps_protocols_with(FACT_IP))
		meet_by_route(&meeting, &peer);
	else if ((meeting.match.mismatches & RDMA_MISMATCH_PARTITION) &&
		 !meeting.query.place.netdev)
		meet_by_partition(&meeting, &peer);

	if (meeting.path.cause)
		reason = refusal_text(&meeting.path);
	else
		rdma_match_text(&meeting.match, text, sizeof(text));
	if (!meeting.path.cause && !meeting.match.mismatches)
		status = find_doubt(&meeting.path, &meeting.query).code ? CANNOT_ASK : YES;

	row_begin();
	field_port(meeting.path.port ?: meeting.query.place.ports[0]);
	field_answer("ok", "OK", status);
	field_text("reason", NULL, reason);
	if (meeting.path.cause)
		field_text("cause", NULL, rdma_route_cause_name(meeting.path.cause));
	if (status != NO) {
		fields_of_path(&meeting.path);
		field_text("peer", NULL, address_text(&meeting.path.dst));
		field_text("next_hop", NULL, address_text(&meeting.path.next_hop));
		detail = format("%s; %s", reason, field_assumed(&meeting.path, "network"));
		fields_of_doubt(&meeting.path, &meeting.query, &doubt);
	}
	field_text(NULL, "DETAIL", doubt ?: detail ?: reason);
	print_row();
	return status;
}
