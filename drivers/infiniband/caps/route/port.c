// SPDX-License-Identifier: GPL-2.0
/* Whether one port can send for a flow, and which of its GIDs is the best source. */

#include <net/bonding.h>

#include "route.h"

/*
 * The row that @rank_of, which runs under RCU, ranks least. A table has holes, so
 * the scan goes to its end unless a row ranks 0.
 */
struct caps_row caps_scan_gids(struct ib_device *device, u32 port, caps_rank_fn rank_of,
			       void *context)
{
	int slots = ib_port_immutable_read(device, port)->gid_tbl_len;
	struct caps_row best = { .rank = RANK_UNUSABLE };

	for (int index = 0; index < slots && best.rank; index++) {
		struct caps_row row = { rdma_get_gid_attr(device, port, index) };

		if (IS_ERR(row.attr))
			continue;

		rcu_read_lock();
		row.rank = rank_of(row.attr, context);
		rcu_read_unlock();
		if (row.rank < best.rank)
			swap(row, best);
		if (row.attr)
			rdma_put_gid_attr(row.attr);
	}
	return best;
}

/* Under RCU: whether @ndev is in the flow's namespace, and is its netdev or in its VRF. */
static bool netdev_fits(struct net_device *ndev, const struct caps_net_flow *flow)
{
	if (!ndev || !net_eq(dev_net(ndev), flow->net))
		return false;
	return !flow->ndev || ndev == flow->ndev || l3mdev_master_dev_rcu(ndev) == flow->ndev;
}

static int upper_fits(struct net_device *ndev, struct netdev_nested_priv *priv)
{
	return netdev_fits(ndev, priv->data);
}

/* A RoCE port has GIDs for its netdev, and for all that is stacked on it. */
static bool roce_serves(struct net_device *lower, const struct caps_net_flow *flow)
{
	struct netdev_nested_priv arg = { .data = (void *)flow };
	bool serves;

	rcu_read_lock();
	serves = netdev_fits(lower, flow) || netdev_walk_all_upper_dev_rcu(lower, upper_fits, &arg);
	rcu_read_unlock();
	return serves;
}

static bool iwarp_serves(struct net_device *lower, const struct caps_net_flow *flow)
{
	struct caps_netdev own;

	if (!net_eq(dev_net(lower), flow->net))
		return false;

	rcu_read_lock();
	own = caps_netdev_facts(lower);
	rcu_read_unlock();
	return !flow->ndev || caps_iwarp_serves(&own, &flow->ip.netdev);
}

/* The row whose GID is in the link address of the flow's netdev, referenced; or NULL. */
static const struct ib_gid_attr *find_ipoib_row(const struct caps_sender *sender)
{
	const struct net_device *ndev = sender->flow->ndev;
	const void *gid = ndev->dev_addr + CAPS_IPOIB_GID_OFFSET;
	const struct ib_gid_attr *attr;

	if (ndev->type != ARPHRD_INFINIBAND || !cap_lid_address(sender->caps))
		return NULL;
	attr = rdma_find_gid_by_port(sender->device, gid, IB_GID_TYPE_IB, sender->port, NULL);
	return IS_ERR(attr) ? NULL : attr;
}

static bool serves_flow(struct caps_sender *sender)
{
	const struct ib_gid_attr *attr;

	if (cap_roce_address(sender->caps) || cap_tcp_address(sender->caps)) {
		sender->lower = compat_get_netdev(sender->device, sender->port);
		if (!sender->lower)
			return false;
		return cap_roce_address(sender->caps) ? roce_serves(sender->lower, sender->flow) :
							iwarp_serves(sender->lower, sender->flow);
	}

	if (!sender->flow->ndev)
		return true;
	attr = find_ipoib_row(sender);
	if (attr)
		rdma_put_gid_attr(attr);
	return attr;
}

/* Whether the port can send for @flow. Either way, the caller must put @sender->lower. */
bool caps_find_sender(struct caps_sender *sender, const struct caps_net_flow *flow,
		      struct caps_device *cdev, u32 port)
{
	*sender = (struct caps_sender){ flow, cdev, cdev->device, port, cdev->record.ports[port] };
	return rdma_dev_access_netns(cdev->device, flow->net) && serves_flow(sender);
}

/* The P_Key that the flow's IPoIB netdev uses, or else the port's first. */
int caps_sender_pkey(const struct caps_sender *sender, u16 *index, u16 *pkey)
{
	const struct net_device *ndev = sender->flow->ndev;

	*index = 0;
	if (ndev && ndev->type == ARPHRD_INFINIBAND &&
	    ib_find_cached_pkey(sender->device, sender->port, ipoib_partition(ndev->broadcast),
				index))
		return -ENOENT;
	return ib_get_cached_pkey(sender->device, sender->port, *index, pkey);
}

static enum rdma_route_cause judge_link(const struct caps_sender *sender)
{
	const struct caps_net_flow *flow = sender->flow;
	const struct net_device *lower = sender->lower;
	struct caps_link_facts link = {
		.netdev_down = flow->ndev && !flow->ip.netdev.live,
		.lower_down = lower && !(netif_running(lower) && netif_carrier_ok(lower)),
	};
	struct ib_port_attr attr;
	u16 index, pkey;

	ib_get_cached_port_state(sender->device, sender->port, &link.state);
	if (cap_lid_address(sender->caps)) {
		/* No event tells ib_core's cache that a link has come up, short of active. */
		if (link.state < IB_PORT_ACTIVE &&
		    !ib_query_port(sender->device, sender->port, &attr))
			link.state = min_t(enum ib_port_state, attr.state, IB_PORT_ARMED);
		link.lacks_pkey = flow->ndev && caps_sender_pkey(sender, &index, &pkey);
	}
	return caps_judge_link(sender->caps, &link);
}

struct row_scan {
	const struct caps_net_flow *flow;
	const struct caps_question *question;
	const struct caps_offer *offer;
	unsigned int rank;	/* the least so far */
};

static unsigned int rank_roce_row(const struct ib_gid_attr *attr, void *context)
{
	struct net_device *ndev = rcu_dereference(attr->ndev);
	const struct row_scan *scan = context;
	struct caps_row_facts row;

	if (!netdev_fits(ndev, scan->flow))
		return RANK_UNUSABLE;
	row = caps_row_facts(attr, ndev);
	return caps_rank_roce_row(&row, scan->question, scan->offer);
}

static bool table_is_full(struct ib_device *device, u32 port)
{
	int slots = ib_port_immutable_read(device, port)->gid_tbl_len;

	for (int index = CAPS_RESERVED_GID_SLOTS; index < slots; index++) {
		const struct ib_gid_attr *attr = rdma_get_gid_attr(device, port, index);

		if (IS_ERR(attr))
			return false;
		rdma_put_gid_attr(attr);
	}
	return true;
}

static enum rdma_route_cause explain_no_row(const struct caps_sender *sender)
{
	const struct caps_net_flow *flow = sender->flow;
	bool holds_source, backup;

	rcu_read_lock();
	holds_source = flow->ndev && caps_netdev_has_address(flow->ndev, &flow->ip.src);
	backup = netif_is_bond_slave(sender->lower) && !bond_is_active_slave_dev(sender->lower);
	rcu_read_unlock();
	return caps_explain_no_row(&flow->ip, holds_source, backup,
				   table_is_full(sender->device, sender->port));
}

static struct caps_row find_roce_row(const struct caps_sender *sender, struct row_scan *scan)
{
	const struct caps_net_flow *flow = sender->flow;
	const struct ib_gid_attr *attr;

	if (!flow_has_source(&flow->ip))
		return caps_scan_gids(sender->device, sender->port, rank_roce_row, scan);

	attr = rdma_find_gid_by_port(sender->device, &flow->ip.src_gid,
				     rdma_protocol_gid_type(scan->offer->protocol), sender->port,
				     flow->ndev);
	return (struct caps_row){ IS_ERR(attr) ? NULL : attr };
}

static bool note_address(const union ib_gid *address, void *context)
{
	struct row_scan *scan = context;

	scan->rank = min(scan->rank, caps_rank_address(address, scan->question->family));
	return !scan->rank;
}

static int note_vlan(struct net_device *ndev, struct netdev_nested_priv *priv)
{
	return is_vlan_dev(ndev) && caps_walk_addresses(ndev, note_address, priv->data);
}

/* An iWARP row is a MAC address, so it ranks as the best IP address that it stands for. */
static unsigned int rank_iwarp_row(const struct caps_sender *sender, struct row_scan *scan)
{
	struct netdev_nested_priv arg = { .data = scan };

	if (flow_has_source(&sender->flow->ip))
		return 0;

	rcu_read_lock();
	caps_walk_addresses(sender->flow->ndev ?: sender->lower, note_address, scan);
	if (!sender->flow->ndev)
		netdev_walk_all_upper_dev_rcu(sender->lower, note_vlan, &arg);
	rcu_read_unlock();
	return scan->rank;
}

/* Fill in @row, which holds a reference only if the result is RDMA_ROUTE_OK. */
enum rdma_route_cause caps_sender_best_row(const struct caps_sender *sender,
					   const struct caps_question *question,
					   const struct caps_offer *offer, struct caps_row *row)
{
	struct row_scan scan = { sender->flow, question, offer, RANK_UNUSABLE };
	enum rdma_route_cause cause = judge_link(sender);

	*row = (struct caps_row){};
	if (cause)
		return cause;

	if (cap_roce_address(sender->caps)) {
		*row = find_roce_row(sender, &scan);
		if (!row->attr)
			return explain_no_row(sender);
	} else if (sender->flow->ndev && !cap_tcp_address(sender->caps)) {
		row->attr = find_ipoib_row(sender);
	} else {
		/* Where GIDs are not IP addresses, the first row is the port's own. */
		row->attr = rdma_get_gid_attr(sender->device, sender->port, 0);
		if (IS_ERR(row->attr))
			return RDMA_ROUTE_NO_GID;
		row->rank = cap_tcp_address(sender->caps) ? rank_iwarp_row(sender, &scan) :
			    caps_rank_address(&row->attr->gid, AF_UNSPEC);
	}

	if (!row->attr)
		return RDMA_ROUTE_NO_GID;
	if (row->rank < RANK_DOWN)
		return RDMA_ROUTE_OK;
	rdma_put_gid_attr(row->attr);
	return row->rank < RANK_UNUSABLE ? RDMA_ROUTE_DOWN : RDMA_ROUTE_NO_ADDRESS;
}
