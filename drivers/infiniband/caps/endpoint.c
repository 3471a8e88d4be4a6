// SPDX-License-Identifier: GPL-2.0
/* Describing a local port to a peer. */

#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "endpoint.h"

static enum rdma_protocol gid_protocol(const struct ib_gid_attr *attr)
{
	switch (attr->gid_type) {
	case IB_GID_TYPE_ROCE:
		return RDMA_PROTO_ROCE_V1;
	case IB_GID_TYPE_ROCE_UDP_ENCAP:
		return RDMA_PROTO_ROCE_V2;
	default:
		return rdma_default_protocol(attr->device, attr->port_num);
	}
}

/* The first address of the other family will do, but a global one beats a link-local one. */
static void offer_alt_gid(struct rdma_endpoint *endpoint, const union ib_gid *gid)
{
	if (endpoint_family(gid) == endpoint_family(&endpoint->gid))
		return;
	if (!endpoint_family(&endpoint->alt_gid) ||
	    (address_is_link_local(gid_address(&endpoint->alt_gid)) &&
	     !address_is_link_local(gid_address(gid))))
		endpoint->alt_gid = *gid;
}

/* Only rows of the same netdev count: the others may be another namespace's. */
static int describe_roce(struct rdma_endpoint *endpoint, const struct ib_gid_attr *own)
{
	int index, rows = ib_port_immutable_read(own->device, own->port_num)->gid_tbl_len;
	const struct net_device *netdev;
	const struct ib_gid_attr *row;
	u32 versions = 0;

	rcu_read_lock();
	netdev = rdma_read_gid_attr_ndev_rcu(own);
	for (index = 0; index < rows && !IS_ERR(netdev); index++) {
		row = rdma_get_gid_attr(own->device, own->port_num, index);
		if (IS_ERR(row))
			continue;
		if (rcu_access_pointer(row->ndev) == netdev) {
			if (!memcmp(&row->gid, &own->gid, sizeof(own->gid)))
				versions |= BIT(gid_protocol(row));
			else if (row->gid_type == own->gid_type)
				offer_alt_gid(endpoint, &row->gid);
		}
		rdma_put_gid_attr(row);
	}
	rcu_read_unlock();

	/* A full table may hold an address under one version only. */
	endpoint->protocols &= versions;
	return endpoint_uses(endpoint, versions) ? 0 : -ESTALE;
}

static void offer_ip(struct rdma_endpoint *endpoint, const struct in6_addr *ip)
{
	const union ib_gid *gid = (const union ib_gid *)ip;

	/* If it has only these, the port is probably used through a VLAN on top. */
	if (address_is_link_local(ip))
		return;
	if (endpoint_family(&endpoint->gid))
		offer_alt_gid(endpoint, gid);
	else
		endpoint->gid = *gid;
}

static void offer_netdev_ips(struct rdma_endpoint *endpoint, const struct net_device *netdev)
{
	struct in_device *in_dev = __in_dev_get_rcu(netdev);
	struct inet6_dev *in6_dev = __in6_dev_get(netdev);
	const struct inet6_ifaddr *ifa6;
	const struct in_ifaddr *ifa;
	struct in6_addr mapped;

	if (in_dev) {
		in_dev_for_each_ifa_rcu(ifa, in_dev) {
			ipv6_addr_set_v4mapped(ifa->ifa_local, &mapped);
			offer_ip(endpoint, &mapped);
		}
	}
	if (in6_dev) {
		read_lock_bh(&in6_dev->lock);
		list_for_each_entry(ifa6, &in6_dev->addr_list, if_list)
			offer_ip(endpoint, &ifa6->addr);
		read_unlock_bh(&in6_dev->lock);
	}
}

/* An iWARP port's GID is its MAC address, which no peer can use. */
static void describe_iwarp(struct rdma_endpoint *endpoint, const struct ib_gid_attr *own)
{
	const struct net_device *netdev;

	endpoint->gid = (union ib_gid){};
	rcu_read_lock();
	netdev = rcu_dereference(own->device->port_data[own->port_num].netdev);
	if (netdev)
		offer_netdev_ips(endpoint, netdev);
	rcu_read_unlock();
}

static int describe_lid(struct rdma_endpoint *endpoint, const struct ib_gid_attr *own,
			struct rdma_caps caps)
{
	struct ib_port_attr attr;
	int err;

	/* A GID's reference does not keep the driver. */
	if (!ib_device_try_get(own->device))
		return -ESTALE;
	err = ib_query_port(own->device, own->port_num, &attr);
	ib_device_put(own->device);
	if (err)
		return err;

	/* Until a subnet manager has been, some drivers report 0xffff. */
	endpoint->lid = attr.lid < endpoint_lid_limit(endpoint) ? attr.lid : 0;
	endpoint->grh_required = cap_grh_required(caps);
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
	struct rdma_caps caps = rdma_port_caps(sgid_attr->device, sgid_attr->port_num);
	struct rdma_endpoint new = { .protocol = gid_protocol(sgid_attr), .gid = sgid_attr->gid };
	int err = 0;

	might_sleep();
	if (!caps.bits)
		return -ESTALE;

	new.protocols = rdma_caps_choices(caps) & endpoint_kin(&new);
	if (!endpoint_uses(&new, new.protocols))
		return -EOPNOTSUPP;

	if (endpoint_uses(&new, PROTOS_WITH_PKEY) &&
	    (ib_get_cached_pkey(sgid_attr->device, sgid_attr->port_num, pkey_index, &new.pkey) ||
	     !(new.pkey & PKEY_PARTITION)))
		return -ENOENT;

	if (endpoint_uses(&new, PROTOS_WITH_LID))
		err = describe_lid(&new, sgid_attr, caps);
	else if (endpoint_uses(&new, RDMA_PROTOS_ROCE))
		err = describe_roce(&new, sgid_attr);
	else if (new.protocol == RDMA_PROTO_IWARP)
		describe_iwarp(&new, sgid_attr);

	if (!err)
		*endpoint = new;
	return err;
}
EXPORT_SYMBOL_GPL(rdma_endpoint_describe);
