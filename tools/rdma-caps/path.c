// SPDX-License-Identifier: GPL-2.0
/* The search for a path: the rules judge each port and rank each row, and the least rank wins. */

#include <stdlib.h>
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

#include "path.h"

struct search {
	const struct query *query;
	struct host_flow flow;
	struct caps_question question;
	bool follows_cm;
};

/* Whether a program such as ibacm listens for ib_core's queries. */
static bool has_resolver(void)
{
	FILE *sockets = fopen("/proc/net/netlink", "r");
	unsigned int bus, groups;
	bool found = false;
	char line[256];

	while (sockets && !found && fgets(line, sizeof(line), sockets))
		found = sscanf(line, "%*x %u %*u %x", &bus, &groups) == 2 && bus == NETLINK_RDMA &&
			(groups & BIT(RDMA_NL_GROUP_LS - 1));
	if (sockets)
		fclose(sockets);
	return found;
}

/* Whether @netdev is @wanted or in that VRF. Any fits if none is wanted. */
static bool fits(const struct caps_netdev *netdev, int wanted)
{
	return netdev->ifindex && (!wanted || netdev->ifindex == wanted || netdev->vrf == wanted);
}

static int wanted_netdev(const struct query *query)
{
	return query->place.netdev ? query->place.netdev->facts.ifindex : 0;
}

/* A port with LIDs needs no netdev, unless the question is about one. */
static bool serves(struct port *port, int wanted)
{
	struct rdma_caps caps;

	if (!wanted) {
		caps = port_outline(port).caps;
		if (!cap_roce_address(caps) && !cap_tcp_address(caps))
			return true;
	}
	for (struct netdev **netdev = port_netdevs(port); *netdev; netdev++)
		if (fits(&(*netdev)->facts, wanted))
			return true;
	return false;
}

/* @netdev is the one to send by, or NULL. */
enum rdma_route_cause port_link(struct port *port, const struct netdev *netdev)
{
	const struct netdev *own = port_exists(port) ? netdev_by_index(port->ifindex) : NULL;
	u16 index, pkey;
	struct caps_link_facts link = {
		.state		= port->state,
		.netdev_down	= netdev && !netdev->facts.live,
		.lower_down	= own ? !own->facts.live : port->state < IB_PORT_INIT,
		.lacks_pkey	= netdev && netdev->is_ipoib &&
				  !port_find_pkey(port, netdev->partition, &index, &pkey),
	};

	return caps_judge_link(port_outline(port).caps, &link);
}

static unsigned int rank_facts(const struct caps_row_facts *row, const struct query *query,
			       const struct caps_offer *offer)
{
	struct caps_question question = { query->protocol, .family = query->family };

	if (!fits(&row->netdev, wanted_netdev(query)) || !subnet_has(&query->subnet, row->gid))
		return RANK_UNUSABLE;
	return caps_rank_roce_row(row, &question, offer);
}

/* Of a RoCE port. */
unsigned int rank_row(struct port *port, int index, const struct query *query,
		      const struct caps_offer *offer)
{
	struct caps_row_facts row = read_row(port, index);

	return rank_facts(&row, query, offer);
}

/* The addresses tell how good a row can be, so a scan need not run to the table's end. */
static unsigned int best_possible_rank(struct port *port, const struct query *query,
				       const struct caps_offer *offer)
{
	unsigned int best = RANK_UNUSABLE;
	const struct ip_address *address;

	for (struct netdev **netdev = port_netdevs(port); *netdev; netdev++) {
		for (address = (*netdev)->addresses; address; address = address->next) {
			struct caps_row_facts row = {
				&address->own.gid, rdma_protocol_gid_type(offer->protocol),
				address->state, (*netdev)->facts,
			};

			best = MIN(best, rank_facts(&row, query, offer));
		}
	}
	return best;
}

static void try_row(struct path *path, const struct query *query, int index)
{
	const struct gid_row *row = gid_slot(path->port, index);
	unsigned int rank;

	if (!row || caps_rank_address(&row->gid, query->family) >= path->rank)
		return;
	rank = rank_row(path->port, index, query, &path->offer);
	if (rank < path->rank) {
		path->rank = rank;
		path->gid_index = index;
	}
}

/* Each value is a file, so look first where the best address's row should be. */
static void scan_rows(struct path *path, const struct query *query)
{
	unsigned int possible = best_possible_rank(path->port, query, &path->offer);
	enum ib_gid_type type = rdma_protocol_gid_type(path->offer.protocol);
	int index = possible & RANK_LINK_LOCAL ? 0 : 1 + has_roce_choice(path->port);

	while (possible < RANK_NO_ADDRESS &&
	       (index = next_row(path->port, index, type)) != NO_ROW) {
		try_row(path, query, index++);
		if (path->rank <= possible)
			return;
	}

	path->rank = RANK_UNUSABLE;
	for (index = 0; gid_slot(path->port, index); index++) {
		/* With no address, only a default row can do. */
		if (possible >= RANK_UNUSABLE && index == CAPS_RESERVED_GID_SLOTS)
			break;
		try_row(path, query, index);
	}
}

static enum rdma_route_cause find_roce_row(struct path *path, const struct search *search)
{
	const struct netdev *own = netdev_by_index(path->port->ifindex);
	const struct caps_flow *flow = &search->flow.ip;
	const struct ip_address *source = NULL;
	enum ib_gid_type type = rdma_protocol_gid_type(path->offer.protocol);
	bool backup = own && own->backup, awaited;

	if (flow_has_source(flow)) {
		source = netdev_address(path->netdev, &flow->src);
		if (source && source->state)
			path->gid_index = find_row(path->port, 0, &flow->src, type, path->netdev);
		path->rank = path->gid_index == NO_ROW ? RANK_UNUSABLE : 0;
	} else {
		scan_rows(path, search->query);
	}

	if (path->rank >= RANK_UNUSABLE) {
		awaited = source || best_possible_rank(path->port, search->query, &path->offer) <
				    RANK_UNUSABLE;
		return caps_explain_no_row(flow, source && source->state, backup,
					   awaited && !backup && table_is_full(path->port));
	}

	path->gid = path->port->rows[path->gid_index].gid;
	path->src = path->gid.address;
	path->netdev = path->port->rows[path->gid_index].netdev;
	path->pkey = CAPS_PKEY_FULL_MEMBER | CAPS_PKEY_PARTITION;
	caps_follow_row(&path->offer, row_type(path->port, path->gid_index));
	return path->rank < RANK_DOWN ? RDMA_ROUTE_OK : RDMA_ROUTE_DOWN;
}

/* Where GIDs are not IP addresses, the netdev with the best address stands for the port. */
static unsigned int choose_address(struct path *path, const struct query *query)
{
	unsigned int best = RANK_UNUSABLE, rank;
	const struct ip_address *address;

	for (struct netdev **netdev = port_netdevs(path->port); *netdev; netdev++) {
		if (!fits(&(*netdev)->facts, wanted_netdev(query)))
			continue;
		for (address = (*netdev)->addresses; address; address = address->next) {
			rank = caps_rank_address(&address->own.gid, query->family) |
			       ((*netdev)->facts.live ? 0 : RANK_DOWN);
			if (!address->state || rank >= best ||
			    !subnet_has(&query->subnet, &address->own.gid))
				continue;
			best = rank;
			path->netdev = *netdev;
			path->src = address->own.gid.address;
		}
	}
	return best;
}

static enum rdma_route_cause find_other_row(struct path *path, const struct search *search)
{
	struct rdma_caps caps = port_outline(path->port).caps;
	const struct query *query = search->query;
	const struct gid_row *row;
	u16 partition = 0;

	path->rank = flow_has_source(&search->flow.ip) ? 0 : choose_address(path, query);
	if (path->rank >= RANK_DOWN && (cap_tcp_address(caps) || query->subnet.family))
		return path->rank < RANK_UNUSABLE ? RDMA_ROUTE_DOWN : RDMA_ROUTE_NO_ADDRESS;
	if (path->rank >= RANK_DOWN) {
		path->rank = RANK_NO_ADDRESS;
		path->netdev = query->place.netdev;
		path->src = in6addr_any;
	}

	path->gid_index = 0;
	if (path->netdev && path->netdev->is_ipoib) {
		partition = path->netdev->partition;
		path->gid_index = find_row(path->port, 0, &path->netdev->ipoib_gid.address,
					   IB_GID_TYPE_IB, NULL);
	}
	row = path->gid_index == NO_ROW ? NULL : gid_slot(path->port, path->gid_index);
	if (!row)
		return RDMA_ROUTE_NO_GID;
	path->gid = row->gid;
	if (cap_lid_address(caps) &&
	    !port_find_pkey(path->port, partition, &path->pkey_index, &path->pkey))
		return RDMA_ROUTE_NO_PKEY;
	return RDMA_ROUTE_OK;
}

/*
 * The RDMA CM binds the first port that has the source, before it knows of a gateway.
 * The stock one does so even if that port is down.
 */
static bool cm_stays(const struct path *path, const struct search *search)
{
	enum ib_gid_type type = rdma_protocol_gid_type(path->offer.protocol);

	if (!search->follows_cm ||
	    (path->cause != RDMA_ROUTE_NOT_ROUTABLE && cm_kind() != CM_STOCK))
		return false;
	return !type || find_row(path->port, 0, &search->flow.ip.src, type, path->netdev) != NO_ROW;
}

static struct path try_port(struct port *port, struct search *search)
{
	const struct caps_flow *flow = &search->flow.ip;
	struct caps_port_facts facts = flow->multicast ? port_record(port)->most :
							 port_outline(port);
	struct path path = {
		.port = port,
		.netdev = netdev_by_index(flow->netdev.ifindex),
		.rank = RANK_UNUSABLE,
		.gid_index = NO_ROW,
		.family = flow->family,
		.src = flow->src,
		.dst = flow->dst,
		.next_hop = search->flow.next_hop,
		.gateway = flow->gateway,
	};

	if (!search->query->protocol)
		facts.default_protocol = port_default(port, &path.default_assumed);
	search->question.has_resolver = flow->gateway && cap_lid_address(facts.caps) &&
					has_resolver();
	path.cause = caps_make_offer(&facts, &search->question, &path.offer);
	if (!path.cause)
		path.cause = port_link(port, path.netdev);
	if (!path.cause && cap_roce_address(facts.caps))
		path.cause = find_roce_row(&path, search);
	else if (!path.cause)
		path.cause = find_other_row(&path, search);
	path.stays_with_cm = path.cause && cm_stays(&path, search);
	return path;
}

static enum rdma_route_cause begin_search(struct search *search, const struct query *query)
{
	struct caps_flow *flow = &search->flow.ip;
	enum rdma_route_cause cause;

	*search = (struct search){ query, { { &host_stack, query->family, .dst = query->dst } } };
	flow->src = query->src;
	if (query->family == AF_INET6 && !has_file("/proc/sys/net/ipv6") &&
	    has_file("/proc/sys/net"))
		return RDMA_ROUTE_FAMILY;
	cause = caps_flow_resolve(flow, wanted_netdev(query));

	search->follows_cm = !cause && flow_has_source(flow) && !query->protocol &&
			     !query->by_verbs && cm_kind() != CM_NOT_LOADED;
	search->question = (struct caps_question){
		.protocol	= query->protocol,
		.may_override	= true,
		.gateway	= flow->gateway,
		.keeps_default	= search->follows_cm && cm_kind() == CM_STOCK,
		.multicast	= flow->multicast,
	};
	return cause;
}

static bool is_nearer(const struct path *path, const struct path *best)
{
	if (!path->cause)
		return best->cause || path->rank < best->rank;
	return path->stays_with_cm || (best->cause && (!best->port || path->cause > best->cause));
}

/* No route or address can help a namespace that has no port, so say that instead. */
static bool namespace_has_port(struct port **ports)
{
	for (struct port **port = ports; *port; port++)
		if (port_exists(*port) && serves(*port, 0))
			return true;
	return false;
}

/* The best path from the query's ports, by the routing table. */
struct path find_path(const struct query *query)
{
	struct search search;
	struct path best = { begin_search(&search, query) }, path;
	int wanted = search.flow.ip.netdev.ifindex;

	best.netdev = netdev_by_index(wanted);
	if (!best.cause) {
		best.cause = RDMA_ROUTE_NOT_RDMA;
		for (struct port **port = query->place.ports; *port; port++) {
			if (!port_exists(*port) || !serves(*port, wanted))
				continue;
			path = try_port(*port, &search);
			if (is_nearer(&path, &best))
				best = path;
			if (best.stays_with_cm || (!best.cause && !best.rank))
				break;
		}
	}
	if (best.cause > RDMA_ROUTE_NAMESPACE && !best.port &&
	    !namespace_has_port(query->place.ports))
		best.cause = RDMA_ROUTE_NAMESPACE;
	return best;
}

/* The best path from one port. The routing table may prefer another, so try each netdev too. */
struct path port_path(struct port *port, const struct query *query)
{
	struct port *only[] = { port, NULL };
	struct query narrow = *query;
	struct path best, path;

	narrow.place.ports = only;
	best = find_path(&narrow);
	if (!best.cause || query->place.netdev || ipv6_addr_any(&query->dst) ||
	    !ipv6_addr_any(&query->src))
		return best;

	/* That the route leads elsewhere is no reason to give for this port. */
	if (best.cause == RDMA_ROUTE_NOT_RDMA)
		best = (struct path){ RDMA_ROUTE_UNREACHABLE };
	for (struct netdev **netdev = port_netdevs(port); *netdev && best.cause; netdev++) {
		if (netdev_rank(*netdev, query->family) >= RANK_UNUSABLE)
			continue;
		narrow.place.netdev = *netdev;
		path = find_path(&narrow);
		if (!path.cause || (!best.port && (path.port || path.cause > best.cause)) ||
		    best.cause == RDMA_ROUTE_NO_SCOPE)
			best = path;
	}
	return best;
}

char *refusal_text(const struct path *path)
{
	struct rdma_route_result route = {
		.cause = path->cause,
		.protocol = path->offer.protocol,
		.verdict = path->offer.verdict,
	};
	char buffer[RDMA_ROUTE_TEXT_LEN];
	struct seq_buf text = caps_text(buffer, sizeof(buffer));

	if (path->netdev)
		seq_buf_printf(&text, "%s: ", path->netdev->name);
	if (path->port)
		seq_buf_printf(&text, "%s/%u: ", path->port->device->name, path->port->number);
	caps_print_refusal(&text, &route);
	return allocated(strdup(buffer));
}
