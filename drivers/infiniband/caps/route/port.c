// SPDX-License-Identifier: GPL-2.0
/* Whether one port can send for a flow, and which of its GIDs is the best source. */

#include "route.h"

/* An IPoIB link address is 4 bytes of flags and QPN, then the GID. */
#define IPOIB_GID_OFFSET	4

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

static bool netdev_is_live(const struct net_device *ndev)
{
	return netif_running(ndev) && netif_carrier_ok(ndev);
}

/* Under RCU: whether @ndev is in the flow's namespace, and is its netdev or in its VRF. */
static bool netdev_fits(struct net_device *ndev, const struct caps_flow *flow)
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
static bool roce_serves(struct net_device *lower, const struct caps_flow *flow)
{
	struct netdev_nested_priv arg = { .data = (void *)flow };
	bool serves;

	rcu_read_lock();
	serves = netdev_fits(lower, flow) || netdev_walk_all_upper_dev_rcu(lower, upper_fits, &arg);
	rcu_read_unlock();
	return serves;
}

/* An iWARP port's one row stands for its netdev, and for that netdev's VLANs or parent. */
static bool iwarp_serves(struct net_device *lower, const struct caps_flow *flow)
{
	struct net_device *ndev = flow->ndev ?: lower;

	return net_eq(dev_net(lower), flow->net) &&
	       (ndev == lower || rdma_vlan_dev_real_dev(ndev) == lower ||
		rdma_vlan_dev_real_dev(lower) == ndev);
}

/* The row whose GID is in the link address of the flow's netdev, referenced; or NULL. */
static const struct ib_gid_attr *find_ipoib_row(const struct caps_sender *sender)
{
	const struct net_device *ndev = sender->flow->ndev;
	const void *gid = ndev->dev_addr + IPOIB_GID_OFFSET;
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
bool caps_find_sender(struct caps_sender *sender, const struct caps_flow *flow,
		      struct caps_device *cdev, u32 port)
{
	*sender = (struct caps_sender){ flow, cdev, cdev->device, port, cdev->record.ports[port] };
	return rdma_dev_access_netns(cdev->device, flow->net) && serves_flow(sender);
}

/*
 * A RoCE port can be down while its netdev has a carrier, and in a bond the reverse.
 * An iWARP port's state is no guide: some drivers report INIT without an IPv4 address.
 */
static bool sender_is_up(const struct caps_sender *sender)
{
	enum ib_port_state state;

	if (sender->flow->ndev && !netdev_is_live(sender->flow->ndev))
		return false;
	if (cap_tcp_address(sender->caps))
		return netdev_is_live(sender->lower);
	return !ib_get_cached_port_state(sender->device, sender->port, &state) &&
	       state >= IB_PORT_ACTIVE;
}

struct roce_scan {
	const struct caps_flow *flow;
	const struct caps_question *question;
	const struct caps_offer *offer;
};

static unsigned int rank_roce_row(const struct ib_gid_attr *attr, void *context)
{
	struct net_device *ndev = rcu_dereference(attr->ndev);
	const struct roce_scan *scan = context;

	if (!netdev_fits(ndev, scan->flow))
		return RANK_UNUSABLE;
	return caps_rank_roce_row(&attr->gid, attr->gid_type, netdev_is_live(ndev), scan->question,
				  scan->offer);
}

static enum rdma_route_cause find_source_row(const struct caps_sender *sender,
					     enum ib_gid_type type, struct caps_row *row)
{
	const struct caps_flow *flow = sender->flow;
	bool has_source;

	row->attr = rdma_find_gid_by_port(sender->device, &flow->src_gid, type,
					  sender->port, flow->ndev);
	if (!IS_ERR(row->attr))
		return RDMA_ROUTE_OK;

	/* The routing table may borrow a source from another netdev. */
	rcu_read_lock();
	has_source = caps_netdev_has_address(flow->ndev, &flow->src);
	rcu_read_unlock();
	return has_source ? RDMA_ROUTE_NO_GID : RDMA_ROUTE_NO_SOURCE;
}

struct address_scan {
	sa_family_t family;
	unsigned int rank;
};

static bool note_address(const union ib_gid *address, void *context)
{
	struct address_scan *scan = context;

	scan->rank = min(scan->rank, caps_rank_address(address, scan->family));
	return !scan->rank;
}

/* An iWARP row is a MAC address, so it ranks as the best IP address of its netdev. */
static unsigned int rank_iwarp_row(const struct caps_sender *sender)
{
	struct address_scan scan = { sender->flow->family, RANK_LINK_LOCAL | RANK_IPV6 };

	if (flow_has_source(sender->flow))
		return 0;
	rcu_read_lock();
	caps_walk_addresses(sender->flow->ndev ?: sender->lower, note_address, &scan);
	rcu_read_unlock();
	return scan.rank;
}

/* Fill in @row, which holds a reference only if the result is RDMA_ROUTE_OK. */
enum rdma_route_cause caps_sender_best_row(const struct caps_sender *sender,
					   const struct caps_question *question,
					   const struct caps_offer *offer, struct caps_row *row)
{
	enum ib_gid_type type = rdma_protocol_gid_type(offer->protocol);
	struct roce_scan scan = { sender->flow, question, offer };

	*row = (struct caps_row){};
	if (!sender_is_up(sender))
		return RDMA_ROUTE_DOWN;

	if (cap_roce_address(sender->caps)) {
		if (flow_has_source(sender->flow))
			return find_source_row(sender, type, row);
		*row = caps_scan_gids(sender->device, sender->port, rank_roce_row, &scan);
	} else if (sender->flow->ndev && !cap_tcp_address(sender->caps)) {
		row->attr = find_ipoib_row(sender);
	} else {
		/* Where GIDs are not IP addresses, the first row is the port's own. */
		row->attr = rdma_get_gid_attr(sender->device, sender->port, 0);
		if (IS_ERR(row->attr))
			return RDMA_ROUTE_NO_GID;
		row->rank = cap_tcp_address(sender->caps) ? rank_iwarp_row(sender) :
			    caps_rank_address(&row->attr->gid, AF_UNSPEC);
	}

	if (!row->attr)
		return RDMA_ROUTE_NO_GID;
	if (!(row->rank & RANK_DOWN))
		return RDMA_ROUTE_OK;
	rdma_put_gid_attr(row->attr);
	return RDMA_ROUTE_DOWN;
}
