// SPDX-License-Identifier: GPL-2.0
/* A route, from the query to the answer or the refusal, and until it is put. */

#include <rdma/ib_mad.h>
#include <rdma/rdma_netlink.h>

#include "route.h"

/* As in ib_core: only a resolver in user space can find an InfiniBand router. */
static void set_gateway(struct caps_question *question, bool gateway)
{
	question->gateway = gateway;
	question->has_resolver = gateway && rdma_nl_chk_listeners(RDMA_NL_GROUP_LS);
}

/**
 * rdma_route_protocol() - which protocol a connection uses on a port, and why
 * @device: the device
 * @port: the port
 * @wish: the protocol that the caller named, or RDMA_PROTO_UNSPEC
 * @gateway: whether the peer is behind an IP gateway
 * @cred: the user who named @wish, or NULL for the kernel itself
 * @reason: gets the reason on success; may be NULL
 *
 * A gateway raises a default of RoCE v1 to v2. It never changes what the caller named.
 *
 * Context: Process context if @cred is given, else any.
 * Return: The protocol; -ENETUNREACH if it cannot cross the gateway; or an
 * error of rdma_choose_protocol().
 */
int rdma_route_protocol(const struct ib_device *device, u32 port, enum rdma_protocol wish,
			bool gateway, const struct cred *cred, enum rdma_route_reason *reason)
{
	struct caps_question question = { .protocol = wish };

	set_gateway(&question, gateway);
	return caps_ask_protocol(device, port, &question, cred, reason);
}
EXPORT_SYMBOL_GPL(rdma_route_protocol);

struct search {
	const struct rdma_route_query *query;
	struct caps_question question;
	struct rdma_route_result *route;	/* the best answer so far, or the nearest miss */
	unsigned int rank;			/* of that answer */
};

/* Returns whether to stop. */
typedef bool (*sender_fn)(struct search *search, const struct caps_sender *sender);

/* Visit each port that the query allows and that can send for @flow, until told to stop. */
static bool walk_senders(struct search *search, const struct caps_net_flow *flow, sender_fn visit)
{
	const struct rdma_route_query *query = search->query;
	unsigned long first = query->device ? query->device->index : 0, index;
	struct caps_sender sender;
	struct caps_device *cdev;
	bool stop = false;
	u32 port;

	lockdep_assert_held(&caps_devices_rwsem);
	xa_for_each_range(&caps_listed_devices, index, cdev, first,
			  query->device ? first : ULONG_MAX) {
		/* A caller that names the device may be using it from its own remove(). */
		if (!query->device && caps_device_is_leaving(cdev))
			continue;

		rdma_for_each_port(cdev->device, port) {
			if (query->port && port != query->port)
				continue;
			if (caps_find_sender(&sender, flow, cdev, port))
				stop = visit(search, &sender);
			dev_put(sender.lower);
			if (stop)
				return true;
		}
	}
	return false;
}

static void name_netdev(struct rdma_route_result *route, const struct net_device *ndev)
{
	route->ifindex = ndev ? ndev->ifindex : 0;
	memset(route->netdev_name, 0, IFNAMSIZ);
	if (ndev)
		memcpy(route->netdev_name, ndev->name, IFNAMSIZ - 1);
}

/* Make the row @attr the answer, which takes over its reference. */
static void note_answer(struct rdma_route_result *route, const struct caps_sender *sender,
			const struct ib_gid_attr *attr)
{
	struct net_device *ndev = sender->flow->ndev ?: sender->lower;

	rdma_route_put(route);
	refcount_inc(&sender->cdev->ref);
	route->owner = sender->cdev;
	route->removals = sender->cdev->removals;
	route->device = sender->device;
	route->sgid_attr = attr;
	route->src = sender->flow->ip.src;
	route->pkey = IB_DEFAULT_PKEY_FULL;
	route->pkey_index = 0;
	route->device_name[0] = '\0';
	if (!cap_roce_address(sender->caps))
		caps_sender_pkey(sender, &route->pkey_index, &route->pkey);

	rcu_read_lock();
	if (cap_roce_address(sender->caps)) {
		route->src = *gid_address(&attr->gid);
		ndev = rcu_dereference(attr->ndev) ?: ndev;
	}
	name_netdev(route, ndev);
	rcu_read_unlock();
}

/* Keep the port's best row if it is the best so far, or else its refusal if that is the nearest. */
static bool rank_sender(struct search *search, const struct caps_sender *sender)
{
	struct caps_question *question = &search->question;
	struct rdma_route_result *route = search->route;
	struct caps_port_facts facts;
	enum rdma_route_cause cause;
	struct caps_offer offer;
	struct caps_row row;

	cond_resched();
	caps_read_port(sender->device, sender->port, &facts);
	question->may_override = caps_may_override(&facts, question->protocol, search->query->cred);
	cause = caps_make_offer(&facts, question, &offer);
	if (!cause)
		cause = caps_sender_best_row(sender, question, &offer, &row);

	if (cause) {
		if (route->device || (route->device_name[0] && cause <= route->cause))
			return false;
		strscpy(route->device_name, sender->device->name, sizeof(route->device_name));
		route->verdict = offer.verdict;
	} else if (row.rank < search->rank) {
		caps_follow_row(&offer, row.attr->gid_type);
		note_answer(route, sender, row.attr);
		route->reason = offer.reason;
		search->rank = row.rank;
	} else {
		rdma_put_gid_attr(row.attr);
		return false;
	}

	route->cause = cause;
	route->port = sender->port;
	route->protocol = offer.protocol;
	return !search->rank;
}

static bool stop_at_first(struct search *search, const struct caps_sender *sender)
{
	return true;
}

static bool named_port_exists(const struct rdma_route_query *query)
{
	const struct caps_device *cdev = xa_load(&caps_listed_devices, query->device->index);

	return cdev && cdev->device == query->device && query->port <= cdev->record.last_port &&
	       rdma_dev_access_netns(query->device, query->net);
}

/* @cause is what the IP stack said of @flow. Returns the final one. */
static enum rdma_route_cause search_ports(const struct rdma_route_query *query,
					  const struct caps_net_flow *flow,
					  enum rdma_route_cause cause,
					  struct rdma_route_result *route)
{
	const struct caps_net_flow anywhere = { .net = query->net };
	struct search search = {
		.query = query,
		.question = { .protocol = query->protocol, .needs = query->needs,
			      .family = flow->ip.family, .multicast = flow->ip.multicast },
		.route = route,
		.rank = RANK_UNUSABLE,
	};

	if (query->device && !named_port_exists(query))
		return RDMA_ROUTE_NO_PORT;

	if (!cause) {
		set_gateway(&search.question, flow->ip.gateway);
		route->cause = RDMA_ROUTE_NOT_RDMA;
		walk_senders(&search, flow, rank_sender);
		cause = route->cause;
	}

	/* No route or address can help a namespace that has no port, so say that instead. */
	if (cause > RDMA_ROUTE_NAMESPACE && !route->device_name[0] &&
	    !walk_senders(&search, &anywhere, stop_at_first))
		return RDMA_ROUTE_NAMESPACE;
	return cause;
}

/**
 * rdma_route_get() - choose the port, the protocol and the source GID
 * @query: what is known
 * @route: gets the answer, or the refusal and its cause
 *
 * An answer keeps its device and its GID from being freed until rdma_route_put(), but never
 * delays the device's removal. So use verbs on the device only between the add() and the
 * remove() of your &struct ib_client, or under ib_device_try_get(). A refusal holds
 * nothing. No packet is sent: an answer does not say that the peer is there.
 *
 * Context: Process context. May sleep.
 * Return: 0, or the error that &enum rdma_route_cause gives for the cause.
 */
int rdma_route_get(const struct rdma_route_query *query, struct rdma_route_result *route)
{
	enum rdma_route_cause cause;
	struct caps_net_flow flow = {};

	memset(route, 0, sizeof(*route));
	if (!query->net || query->protocol >= RDMA_PROTO_COUNT || (query->port && !query->device) ||
	    (query->needs && rdma_needs_validate(query->needs)))
		return caps_route_conclude(route, RDMA_ROUTE_INVALID);

	cause = caps_flow_from_query(&flow, query);
	route->gateway = flow.ip.gateway;
	name_netdev(route, flow.ndev);

	down_read(&caps_devices_rwsem);
	cause = search_ports(query, &flow, cause, route);
	up_read(&caps_devices_rwsem);

	caps_flow_put(&flow);
	return caps_route_conclude(route, cause);
}
EXPORT_SYMBOL_GPL(rdma_route_get);

/**
 * rdma_route_text() - a refusal as one line of text
 * @route: from rdma_route_get()
 * @buf: for the line, which is cut short if it does not fit
 * @size: the size of @buf, at least 1; RDMA_ROUTE_TEXT_LEN suffices
 *
 * Such as "eth0: rxe0/1: roce-v1 is not supported". Names are escaped.
 *
 * Context: Any.
 * Return: @buf.
 */
const char *rdma_route_text(const struct rdma_route_result *route, char *buf, size_t size)
{
	struct seq_buf text = caps_text(buf, size);

	if (route->netdev_name[0])
		seq_buf_printf(&text, CAPS_NAME_FMT ": ", (int)strlen(route->netdev_name),
			       route->netdev_name);
	if (route->device_name[0])
		seq_buf_printf(&text, CAPS_NAME_FMT "/%u: ", caps_name_len(route->device_name),
			       route->device_name, route->port);
	caps_print_refusal(&text, route);
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_route_text);

/**
 * rdma_route_put() - let go of a route's device and GID
 * @route: from rdma_route_get(); a refusal, or one already put, is ignored
 *
 * Context: Any.
 */
void rdma_route_put(struct rdma_route_result *route)
{
	if (!route->device)
		return;

	rdma_put_gid_attr(route->sgid_attr);
	caps_device_put(route->owner);
	route->sgid_attr = NULL;
	route->device = NULL;
}
EXPORT_SYMBOL_GPL(rdma_route_put);

/**
 * rdma_route_stale() - whether a route's GID has left its table
 * @route: from rdma_route_get()
 *
 * A GID never comes back, even if its address does: put the route and ask
 * again. The routing table and the port's default are not looked at.
 *
 * Context: Any.
 * Return: Whether the GID is gone, the device has been removed or has changed
 * its namespace, or @route holds none.
 */
bool rdma_route_stale(const struct rdma_route_result *route)
{
	const struct ib_gid_attr *attr;

	if (!route->device || READ_ONCE(route->owner->removals) != route->removals)
		return true;
	/* ib_core takes a RoCE row's netdev away as it deletes the row. */
	if (route->sgid_attr->gid_type != IB_GID_TYPE_IB)
		return !rcu_access_pointer(route->sgid_attr->ndev);

	attr = rdma_get_gid_attr(route->device, route->port, route->sgid_attr->index);
	if (!IS_ERR(attr))
		rdma_put_gid_attr(attr);
	return attr != route->sgid_attr;
}
EXPORT_SYMBOL_GPL(rdma_route_stale);
