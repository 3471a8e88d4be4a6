// SPDX-License-Identifier: GPL-2.0
/* Describing a local port to a peer. */

#include "route.h"

struct roce_description {
	struct rdma_endpoint *endpoint;
	const struct ib_gid_attr *own;
};

/* Only rows of the same netdev count: the others may be another namespace's. None is kept. */
static unsigned int note_roce_row(const struct ib_gid_attr *attr, void *context)
{
	struct roce_description *description = context;
	struct net_device *ndev = rcu_dereference(description->own->ndev);
	struct caps_row_facts row;

	if (!ndev || rcu_access_pointer(attr->ndev) != ndev)
		return RANK_UNUSABLE;

	row = caps_row_facts(attr, ndev);
	caps_offer_roce_row(description->endpoint, &row);
	if (attr == description->own) {
		description->endpoint->protocols |= BIT(description->endpoint->protocol);
		description->endpoint->mtu = caps_roce_mtu(READ_ONCE(ndev->mtu));
	}
	return RANK_UNUSABLE;
}

static int describe_roce(struct rdma_endpoint *endpoint, const struct ib_gid_attr *own)
{
	struct roce_description description = { endpoint, own };
	u32 choices = endpoint->protocols;

	endpoint->protocols = 0;
	caps_scan_gids(own->device, own->port_num, note_roce_row, &description);
	endpoint->protocols &= choices;
	return endpoint->protocols & BIT(endpoint->protocol) ? 0 : -ESTALE;
}

static bool note_iwarp_address(const union ib_gid *address, void *endpoint)
{
	caps_offer_iwarp_address(endpoint, address);
	return false;
}

static void describe_iwarp(struct rdma_endpoint *endpoint, const struct ib_gid_attr *own)
{
	struct net_device *ndev = compat_get_netdev(own->device, own->port_num);

	endpoint->gid = (union ib_gid){};
	if (!ndev)
		return;

	rcu_read_lock();
	caps_walk_addresses(ndev, note_iwarp_address, endpoint);
	rcu_read_unlock();
	dev_put(ndev);
}

static int describe_lid(struct rdma_endpoint *endpoint, const struct ib_gid_attr *own,
			struct rdma_caps caps)
{
	struct ib_port_attr attr;
	int err = ib_query_port(own->device, own->port_num, &attr);

	if (err)
		return err;

	caps_describe_lids(endpoint, caps, attr.lid, attr.sm_lid);
	endpoint->mtu = max(ib_mtu_enum_to_int(attr.active_mtu), 0);
	return 0;
}

static int describe_port(struct rdma_endpoint *endpoint, const struct ib_gid_attr *own,
			 u16 pkey_index)
{
	struct caps_port_facts port;
	enum rdma_protocol protocol;

	caps_read_port(own->device, own->port_num, &port);
	if (!port.caps.bits)
		return -ESTALE;

	protocol = caps_gid_protocol(own->gid_type, port.default_protocol);
	endpoint->protocol = protocol;
	endpoint->protocols = caps_choices(port.caps) & caps_kin(protocol);
	if (!(endpoint->protocols & BIT(protocol)))
		return -EOPNOTSUPP;

	if (caps_protocol_has(protocol, FACT_IB_TRANSPORT) &&
	    (ib_get_cached_pkey(own->device, own->port_num, pkey_index, &endpoint->pkey) ||
	     !(endpoint->pkey & CAPS_PKEY_PARTITION)))
		return -ENOENT;

	if (caps_protocol_has(protocol, FACT_LIDS))
		return describe_lid(endpoint, own, port.caps);
	if (caps_protocol_has(protocol, FACT_ROCE))
		return describe_roce(endpoint, own);
	if (caps_protocol_has(protocol, FACT_IP))
		describe_iwarp(endpoint, own);
	return 0;
}

/**
 * rdma_endpoint_describe() - describe a local port, as one of its GIDs shows it
 * @endpoint: filled in, unless there is an error. Its QP number and Q_Key are 0.
 * @sgid_attr: the source GID, to which the caller holds a reference
 * @pkey_index: the P_Key that the QP uses, if the protocol has them
 *
 * On RoCE the protocol in use is the GID's version; elsewhere it is the port's
 * default. No address of any other netdev is disclosed.
 *
 * Context: Process context.
 * Return: 0; -EOPNOTSUPP if the port has no such protocol; -ENOENT if
 * @pkey_index names no valid P_Key; -ESTALE if the GID has been removed or its
 * device is going; or the error of ib_query_port().
 */
int rdma_endpoint_describe(struct rdma_endpoint *endpoint, const struct ib_gid_attr *sgid_attr,
			   u16 pkey_index)
{
	struct rdma_endpoint new = { .gid = sgid_attr->gid };
	int err;

	might_sleep();
	/* A GID's reference does not keep the driver. */
	if (!ib_device_try_get(sgid_attr->device))
		return -ESTALE;
	err = describe_port(&new, sgid_attr, pkey_index);
	ib_device_put(sgid_attr->device);

	if (!err)
		*endpoint = new;
	return err;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_describe);
