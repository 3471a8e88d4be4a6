// SPDX-License-Identifier: GPL-2.0
/*
 * A RoCE port's netdev and addresses. No packet of the port's passes through
 * the netdev: it gives the port its GIDs, carrier and MTU, and lets ib_core
 * resolve neighbours.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/etherdevice.h>
#include <linux/hashtable.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "sim.h"

/* ib_core keeps @attr from add_gid() to del_gid(). */
struct sim_gid {
	struct list_head node;
	const struct ib_gid_attr *attr;
};

/* Ports by netdev, under RTNL. A netdev leaves it before it is unregistered. */
static DEFINE_HASHTABLE(sim_roce_ports, 8);

static void sim_roce_follow_netdev(struct sim_port *port)
{
	struct net_device *netdev = port->netdev;

	mutex_lock(&sim_lock);
	port->disabled = !netdev || !netif_running(netdev) || !netif_carrier_ok(netdev);
	if (netdev) {
		port->mtu = clamp_t(int, iboe_get_mtu(netdev->mtu), IB_MTU_256,
				    sim_port_max_mtu(port));
		ether_addr_copy(port->mac, netdev->dev_addr);
	}
	sim_link_update(port);
	mutex_unlock(&sim_lock);
}

static int sim_roce_bind(struct sim_port *port, struct net_device *netdev)
{
	int err;

	if (netdev == port->netdev)
		return 0;
	/* ib_core would leave the first netdev's GIDs in the table. */
	if (port->netdev) {
		pr_err("%s/%u keeps its netdev until that is deleted\n", port->node->name,
		       port->num);
		return -EBUSY;
	}
	if (netdev->type != ARPHRD_ETHER) {
		pr_err("%s is not an Ethernet netdev\n", netdev->name);
		return -EINVAL;
	}

	err = ib_device_set_netdev(&port->dev->ibdev, netdev, port->num);
	if (err)
		return err;

	port->netdev = netdev;
	hash_add(sim_roce_ports, &port->netdev_node, (unsigned long)netdev);
	sim_roce_follow_netdev(port);
	return 0;
}

int sim_roce_attach(struct sim_port *port, struct net *net, const char *name)
{
	struct net_device *netdev;
	int err = -ENODEV;

	if (!sim_port_is_eth(port)) {
		pr_err("%s/%u takes no netdev: it is not Ethernet\n", port->node->name, port->num);
		return -EOPNOTSUPP;
	}

	rtnl_lock();
	netdev = __dev_get_by_name(net, name);
	if (netdev)
		err = sim_roce_bind(port, netdev);
	else
		pr_err("no netdev \"%*pE\" in this namespace\n",
		       (int)strnlen(name, IFNAMSIZ), name);
	rtnl_unlock();

	if (!err)
		rdma_roce_rescan_device(&port->dev->ibdev);
	return err;
}

void sim_roce_detach(struct sim_port *port)
{
	ASSERT_RTNL();
	if (!port->netdev)
		return;

	hash_del(&port->netdev_node);
	port->netdev = NULL;
	ib_device_set_netdev(&port->dev->ibdev, NULL, port->num);
	sim_roce_follow_netdev(port);
}

static int sim_roce_netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	unsigned long key = (unsigned long)netdev;
	struct hlist_node *next;
	struct sim_port *port;

	hash_for_each_possible_safe(sim_roce_ports, port, next, netdev_node, key) {
		if (port->netdev != netdev)
			continue;
		/* A netdev that only moves to another namespace stays registered. */
		if (event == NETDEV_UNREGISTER && netdev->reg_state != NETREG_REGISTERED)
			sim_roce_detach(port);
		else
			sim_roce_follow_netdev(port);
	}
	return NOTIFY_DONE;
}

struct notifier_block sim_roce_notifier = {
	.notifier_call = sim_roce_netdev_event,
};

/*
 * The cable stands for the whole network between two ports. A frame for a MAC
 * address of neither end went to a router, which forwards only RoCE v2, and onto
 * whichever VLAN the receiver's address is on.
 */
static bool sim_gid_accepts(const struct sim_port *port, const struct ib_gid_attr *attr,
			    const struct sim_av *av, u16 *vlan)
{
	bool v2 = av->wire == SIM_WIRE_ROCE_V2;
	u8 mac[ETH_ALEN] __aligned(2);

	if (memcmp(&attr->gid, &av->dgid, sizeof(av->dgid)) ||
	    attr->gid_type != (v2 ? IB_GID_TYPE_ROCE_UDP_ENCAP : IB_GID_TYPE_ROCE) ||
	    rdma_read_gid_l2_fields(attr, vlan, mac))
		return false;

	/* A route to any address of the host resolves to the sender's own MAC. */
	if (ether_addr_equal(av->dmac, mac) || ether_addr_equal(av->dmac, port->mac) ||
	    ether_addr_equal(av->dmac, av->smac))
		return *vlan == av->vlan;
	return v2 && is_valid_ether_addr(av->dmac);
}

bool sim_roce_accepts(struct sim_port *port, const struct sim_av *av, u16 *vlan)
{
	struct in6_addr *source = (struct in6_addr *)&av->sgid;
	struct in6_addr *dest = (struct in6_addr *)&av->dgid;
	struct ib_device *ibdev = &port->dev->ibdev;
	bool v2 = av->wire == SIM_WIRE_ROCE_V2;
	const struct sim_gid *gid;

	lockdep_assert_held(&sim_lock);

	/* One IP header holds both addresses. */
	if (v2 && ipv6_addr_v4mapped(source) != ipv6_addr_v4mapped(dest))
		return false;

	if (rdma_is_multicast_addr(dest)) {
		*vlan = av->vlan;
		return v2 ? rdma_protocol_roce_udp_encap(ibdev, port->num) :
			    rdma_protocol_roce_eth_encap(ibdev, port->num);
	}

	list_for_each_entry(gid, &port->gids, node)
		if (sim_gid_accepts(port, gid->attr, av, vlan))
			return true;
	return false;
}

static int sim_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct sim_port *port = to_sim_port(attr->device, attr->port_num);
	struct sim_gid *gid;

	gid = kmalloc(sizeof(*gid), GFP_KERNEL);
	if (!gid)
		return -ENOMEM;

	gid->attr = attr;
	*context = gid;
	mutex_lock(&sim_lock);
	list_add_tail(&gid->node, &port->gids);
	mutex_unlock(&sim_lock);
	return 0;
}

static int sim_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct sim_gid *gid = *context;

	mutex_lock(&sim_lock);
	list_del(&gid->node);
	mutex_unlock(&sim_lock);
	kfree(gid);
	return 0;
}

const struct ib_device_ops sim_roce_ops = {
	.add_gid = sim_add_gid,
	.del_gid = sim_del_gid,
};
