// SPDX-License-Identifier: GPL-2.0
/* Address vectors whose source GID is of the right protocol: to a peer, and back to a sender. */

#include "verbs.h"

/* Where an address vector leads. Without @sgid, any source will do. */
struct caps_target {
	const struct rdma_qp *qp;
	enum rdma_protocol protocol;
	const union ib_gid *sgid;
	const union ib_gid *dgid;
	int ifindex;
	u16 vlan_id;
	u32 lid;
	bool grh;
};

/* One address may be on several VLANs, and in several namespaces. */
static unsigned int rank_source(const struct ib_gid_attr *attr, void *target)
{
	struct net_device *ndev = rcu_dereference(attr->ndev), *parent;
	const struct caps_target *to = target;
	bool also_untagged;
	u16 vlan_id;

	if (attr->gid_type != rdma_protocol_gid_type(to->protocol) ||
	    memcmp(&attr->gid, to->sgid, sizeof(attr->gid)))
		return RANK_UNUSABLE;
	if (!caps_protocol_has(to->protocol, FACT_ROCE))
		return 0;
	if (!ndev || !net_eq(dev_net(ndev), to->qp->net) ||
	    rdma_read_gid_l2_fields(attr, &vlan_id, NULL))
		return RANK_UNUSABLE;

	if (to->ifindex)
		return to->ifindex == ndev->ifindex ||
		       to->ifindex == l3mdev_master_ifindex_rcu(ndev) ? 0 : RANK_UNUSABLE;

	parent = rdma_vlan_dev_real_dev(ndev);
	also_untagged = !parent || caps_netdev_has_address(parent, gid_address(to->sgid));
	return caps_rank_vlan(vlan_id, to->vlan_id, also_untagged);
}

/* The row of the source that a route gives, referenced; or an ERR_PTR(). */
static const struct ib_gid_attr *choose_source(const struct caps_target *to)
{
	const struct rdma_qp *qp = to->qp;
	struct sockaddr_in6 dst = { .sin6_family = AF_INET6, .sin6_addr = *gid_address(to->dgid) };
	struct rdma_route_query query = {
		.net = qp->net,
		.device = qp->qp->device,
		.port = qp->port,
		.protocol = to->protocol,
	};
	const struct ib_gid_attr *attr;
	struct rdma_route_result route;
	int err;

	if (caps_protocol_has(to->protocol, FACT_ROCE)) {
		query.dst = (struct sockaddr *)&dst;
		query.ifindex = to->ifindex;
	}
	err = rdma_route_get(&query, &route);

	/* The port is settled. If the routing table knows no better, leave by its best netdev. */
	if (route.cause == RDMA_ROUTE_NO_SCOPE || route.cause == RDMA_ROUTE_NOT_RDMA) {
		query.dst = NULL;
		err = rdma_route_get(&query, &route);
		rdma_route_put(&route);
		query.dst = (struct sockaddr *)&dst;
		query.ifindex = route.ifindex;
		if (!err)
			err = rdma_route_get(&query, &route);
	}
	if (err)
		return ERR_PTR(err);

	attr = route.sgid_attr;
	rdma_hold_gid_attr(attr);
	rdma_route_put(&route);
	return attr;
}

static int resolve_mac(const struct caps_target *to, struct rdma_ah_attr *ah_attr)
{
	const struct ib_gid_attr *sgid_attr = ah_attr->grh.sgid_attr;
	struct caps_net_flow flow = { .net = to->qp->net };
	int err;

	/* A datagram's source is whatever its sender says: never answer a group or a wildcard. */
	if (!gid_is_unicast(to->dgid))
		return -EHOSTUNREACH;
	if (to->protocol == RDMA_PROTO_ROCE_V1 && gid_spells_mac(to->dgid)) {
		rdma_get_ll_mac((struct in6_addr *)to->dgid, ah_attr->roce.dmac);
		return 0;
	}
	if (gid_family(to->dgid) != gid_family(&sgid_attr->gid))
		return -EAFNOSUPPORT;

	err = caps_route_errno(caps_flow_from_gid(&flow, sgid_attr, to->dgid));
	if (!err && flow.ip.gateway && !rdma_protocol_routable(to->protocol) &&
	    !(to->qp->flags & RDMA_QP_TRY_GATEWAY))
		err = -ENETUNREACH;
	if (!err)
		err = caps_flow_next_hop(&flow, !(to->qp->flags & RDMA_QP_NO_WAIT), ah_attr);
	caps_flow_put(&flow);
	return err;
}

/* Whatever this returns, @ah_attr needs rdma_destroy_ah_attr(). */
static int fill_ah_attr(struct caps_target *to, struct rdma_ah_attr *ah_attr)
{
	const struct rdma_qp *qp = to->qp;
	const struct ib_gid_attr *sgid_attr;
	union ib_gid dgid = *to->dgid;

	ah_attr->type = rdma_ah_find_type(qp->qp->device, qp->port);
	rdma_ah_set_port_num(ah_attr, qp->port);

	if (ah_attr->type != RDMA_AH_ATTR_TYPE_ROCE) {
		rdma_ah_set_dlid(ah_attr, to->lid);
		if (!rdma_is_valid_unicast_lid(ah_attr))
			return -EHOSTUNREACH;
		/* OPA takes a LID in this range for a group's, unless the GID repeats it. */
		if (to->lid >= be16_to_cpu(IB_MULTICAST_LID_BASE))
			dgid.global.interface_id = OPA_MAKE_ID(to->lid);
		else if (!to->grh && !rdma_is_grh_required(qp->qp->device, qp->port))
			return 0;
	}

	if (to->sgid)
		sgid_attr = caps_scan_gids(qp->qp->device, qp->port, rank_source, to).attr;
	else
		sgid_attr = choose_source(to);
	if (IS_ERR_OR_NULL(sgid_attr))
		return sgid_attr ? PTR_ERR(sgid_attr) : -EADDRNOTAVAIL;
	rdma_move_grh_sgid_attr(ah_attr, &dgid, ah_attr->grh.flow_label, U8_MAX,
				ah_attr->grh.traffic_class, sgid_attr);
	return ah_attr->type == RDMA_AH_ATTR_TYPE_ROCE ? resolve_mac(to, ah_attr) : 0;
}

/* Beyond the subnet, the LID to send to is a router's, which only a path record has. */
static bool is_in_subnet(const struct rdma_qp *qp, const struct rdma_endpoint *peer)
{
	union ib_gid own;

	return !rdma_query_gid(qp->qp->device, qp->port, 0, &own) &&
	       own.global.subnet_prefix == peer->gid.global.subnet_prefix;
}

static int fill_peer(const struct rdma_qp *qp, const struct rdma_endpoint *local,
		     const struct rdma_endpoint *peer, struct rdma_ah_attr *ah_attr)
{
	struct caps_target to = {
		.qp = qp,
		.protocol = qp->protocol,
		.dgid = &peer->gid,
		.ifindex = qp->ifindex,
		.vlan_id = RDMA_WC_NO_VLAN,
		.lid = peer->lid,
		.grh = peer->grh_required,
	};
	int err;

	if (rdma_protocol_framing(qp->protocol) == RDMA_FRAMING_TCP)
		return -EOPNOTSUPP;
	if (!(peer->protocols & BIT(qp->protocol)))
		return -EPROTONOSUPPORT;
	if (!caps_protocol_has(qp->protocol, FACT_ROCE) && peer->lid && !is_in_subnet(qp, peer))
		return -ENETUNREACH;

	if (local) {
		to.sgid = qp->qp->qp_type == IB_QPT_UD ? &local->gid :
							 caps_connection_source(local, peer);
		to.dgid = rdma_endpoint_dgid(peer, to.sgid);
		return to.dgid ? fill_ah_attr(&to, ah_attr) : -EAFNOSUPPORT;
	}

	/* If no source reaches the peer's first address, try its other family. */
	err = fill_ah_attr(&to, ah_attr);
	if (!err || ah_attr->grh.sgid_attr || rdma_is_zero_gid(&peer->alt_gid))
		return err;
	to.dgid = &peer->alt_gid;
	return fill_ah_attr(&to, ah_attr) ? err : 0;
}

/* Consumes @ah_attr. @err is from filling it in. */
static struct ib_ah *create_ah(const struct rdma_qp *qp, struct rdma_ah_attr *ah_attr, int err)
{
	struct ib_ah *ah;

	ah = err ? ERR_PTR(err) : rdma_create_ah(qp->qp->pd, ah_attr, RDMA_CREATE_AH_SLEEPABLE);
	rdma_destroy_ah_attr(ah_attr);
	return ah;
}

/**
 * rdma_qp_create_ah() - an address handle to a peer, in the QP's protocol
 * @qp: a UD QP
 * @local: the endpoint to send from; NULL lets the routing table pick
 * @peer: the peer
 *
 * Context: Process context. Sleeps up to 3 seconds for a silent neighbour.
 * Return: A handle for rdma_destroy_ah(), or an ERR_PTR(): -EPROTONOSUPPORT if
 * @peer lacks the protocol; -EAFNOSUPPORT if it lacks @local's IP family;
 * -EADDRNOTAVAIL if the port lacks the source GID; -ENETUNREACH if the protocol
 * cannot get there; -EHOSTUNREACH if @peer is not unicast or does not answer;
 * -EOPNOTSUPP on iWARP; -EINTR if the task is killed while it waits; -EAGAIN under
 * RDMA_QP_NO_WAIT; or an error of rdma_route_get() or rdma_create_ah().
 */
struct ib_ah *rdma_qp_create_ah(const struct rdma_qp *qp, const struct rdma_endpoint *local,
				const struct rdma_endpoint *peer)
{
	struct rdma_ah_attr ah_attr = { .sl = qp->sl, .grh.traffic_class = qp->traffic_class };

	return create_ah(qp, &ah_attr, fill_peer(qp, local, peer, &ah_attr));
}
EXPORT_SYMBOL_GPL(rdma_qp_create_ah);

/* A group's GID is in no table, and nor is the one that every SA answers to. */
static bool was_sent_to_own_gid(const struct rdma_ud_path *path)
{
	struct in6_addr dst = *gid_address(&path->dgid);

	if (caps_protocol_has(path->src.protocol, FACT_LIDS) &&
	    path->dgid.global.interface_id == cpu_to_be64(IB_SA_WELL_KNOWN_GUID))
		return false;
	return !ipv6_addr_any(&dst) && !rdma_is_multicast_addr(&dst);
}

/**
 * rdma_qp_create_reply_ah() - an address handle back to a datagram's sender
 * @qp: the QP that received it
 * @path: from rdma_wc_path()
 *
 * The reply goes by the protocol that the datagram came by, even if the QP has
 * another, and from the address that it was sent to, unless that is a group's.
 * It keeps the service level and the traffic class in @path.
 *
 * Context: Process context. Sleeps up to 3 seconds for a silent neighbour.
 * Return: As rdma_qp_create_ah(). -EADDRNOTAVAIL also means that the datagram
 * was for another namespace.
 */
struct ib_ah *rdma_qp_create_reply_ah(const struct rdma_qp *qp, const struct rdma_ud_path *path)
{
	struct rdma_ah_attr ah_attr = {
		.sl = path->sl,
		.grh.flow_label = path->flow_label,
		.grh.traffic_class = path->traffic_class,
	};
	struct caps_target to = {
		.qp = qp,
		.protocol = path->src.protocol,
		.dgid = &path->src.gid,
		.vlan_id = path->vlan_id,
		.lid = path->src.lid,
		.grh = path->src.type == RDMA_WC_ADDR_GID,
	};
	int err;

	if (was_sent_to_own_gid(path))
		to.sgid = &path->dgid;
	err = fill_ah_attr(&to, &ah_attr);
	rdma_ah_set_path_bits(&ah_attr, path->path_bits);
	return create_ah(qp, &ah_attr, err);
}
EXPORT_SYMBOL_GPL(rdma_qp_create_reply_ah);

/**
 * rdma_qp_modify_rtr() - aim a connected QP at a peer, in the QP's protocol
 * @qp: an RC or UC QP in the INIT state
 * @local: the endpoint that the peer was told, since it accepts packets from no
 *	other address; NULL lets the routing table pick
 * @peer: the peer, with its QP number
 * @attr: the rest of the transition, such as the MTU and the PSN. Of its address
 *	vector, the SL, rate, traffic class and flow label are used.
 * @mask: the IB_QP_* bits for @attr; the state, address and QP number are added
 *
 * Context: Process context. Sleeps up to 3 seconds for a silent neighbour.
 * Return: 0, or an error of rdma_qp_create_ah() or ib_modify_qp().
 */
int rdma_qp_modify_rtr(const struct rdma_qp *qp, const struct rdma_endpoint *local,
		       const struct rdma_endpoint *peer, struct ib_qp_attr *attr, int mask)
{
	struct ib_qp_attr rtr = *attr;
	int err;

	rtr.qp_state = IB_QPS_RTR;
	rtr.dest_qp_num = peer->qpn;
	rtr.ah_attr = (struct rdma_ah_attr){
		.sl = attr->ah_attr.sl,
		.static_rate = attr->ah_attr.static_rate,
		.grh.flow_label = attr->ah_attr.grh.flow_label,
		.grh.traffic_class = attr->ah_attr.grh.traffic_class,
	};
	err = fill_peer(qp, local, peer, &rtr.ah_attr);
	if (!err)
		err = ib_modify_qp(qp->qp, &rtr, mask | IB_QP_STATE | IB_QP_AV | IB_QP_DEST_QPN);
	rdma_destroy_ah_attr(&rtr.ah_attr);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_qp_modify_rtr);
