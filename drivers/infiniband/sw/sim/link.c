// SPDX-License-Identifier: GPL-2.0
/* Cables: when a link is up, and which port a packet reaches. */
#include <rdma/ib_addr.h>

#include "sim.h"

/* Held for reading by every transfer, so that its far end stays. */
static DECLARE_RWSEM(sim_cables_lock);

static void sim_lock_devs(struct sim_dev *a, struct sim_dev *b)
{
	if (a > b)
		swap(a, b);
	mutex_lock(&a->lock);
	if (b != a)
		mutex_lock_nested(&b->lock, SINGLE_DEPTH_NESTING);
}

static void sim_unlock_devs(struct sim_dev *a, struct sim_dev *b)
{
	mutex_unlock(&a->lock);
	if (b != a)
		mutex_unlock(&b->lock);
}

static struct sim_dev *sim_far_dev(const struct sim_port *port)
{
	return port->peer ? port->peer->dev : port->dev;
}

/* Lock the devices at both ends of @port's cable, and keep it in place. */
void sim_link_lock(struct sim_port *port)
{
	down_read(&sim_cables_lock);
	sim_lock_devs(port->dev, sim_far_dev(port));
}

void sim_link_unlock(struct sim_port *port)
{
	sim_unlock_devs(port->dev, sim_far_dev(port));
	up_read(&sim_cables_lock);
}

static void sim_link_update_end(struct sim_port *port)
{
	const struct sim_port *peer = port->peer;

	if (!peer || sim_port_medium(peer) != sim_port_medium(port) || port->disabled)
		sim_port_set_state(port, IB_PORT_DOWN);
	else if (sim_port_is_eth(port))
		/* Whether the far end matters is for the netdev's carrier to say. */
		sim_port_set_state(port, IB_PORT_ACTIVE);
	else if (peer->disabled)
		sim_port_set_state(port, IB_PORT_DOWN);
	else if (port->state == IB_PORT_DOWN)
		sim_port_set_state(port, IB_PORT_INIT);
}

/* Bring both ends up or down to suit the cable. Both devices must be locked. */
void sim_link_update(struct sim_port *port)
{
	sim_link_update_end(port);
	if (port->peer)
		sim_link_update_end(port->peer);
}

static void sim_link_set(struct sim_port *a, struct sim_port *b, bool plugged)
{
	down_write(&sim_cables_lock);
	sim_lock_devs(a->dev, b->dev);
	a->peer = plugged ? b : NULL;
	b->peer = plugged ? a : NULL;
	sim_link_update_end(a);
	sim_link_update_end(b);
	sim_unlock_devs(a->dev, b->dev);
	up_write(&sim_cables_lock);
}

/* Both ports must be free. They may be the same, as with a loopback plug. */
void sim_link_connect(struct sim_port *a, struct sim_port *b)
{
	sim_link_set(a, b, true);
}

void sim_link_disconnect(struct sim_port *port)
{
	if (port->peer)
		sim_link_set(port, port->peer, false);
}

/* Whether @port may send. Subnet management goes first, to make it active. */
bool sim_link_carries(const struct sim_port *port, bool smp)
{
	return port->state >= (smp ? IB_PORT_INIT : IB_PORT_ACTIVE);
}

static bool sim_owns_lid(const struct sim_port *port, u32 lid)
{
	return port->lid && lid >> port->lmc == port->lid >> port->lmc;
}

/*
 * The port at which a unicast packet from @port arrives: @port itself for one
 * of its own addresses, or else its peer. NULL if the packet cannot leave.
 */
struct sim_port *sim_link_route(struct sim_port *port, const struct sim_av *av, bool smp)
{
	u16 vlan;

	lockdep_assert_held(&sim_cables_lock);

	if (!sim_link_carries(port, smp))
		return NULL;
	if (sim_port_is_eth(port) ? sim_roce_accepts(port, av, &vlan) :
				    sim_owns_lid(port, av->dlid))
		return port;
	return port->peer;
}

static bool sim_owns_gid(const struct sim_port *port, const union ib_gid *gid)
{
	if (gid->global.interface_id == cpu_to_be64(IB_SA_WELL_KNOWN_GUID))
		return true;
	return gid->global.interface_id == sim_port_guid(port) &&
	       (gid->global.subnet_prefix == port->prefix ||
		rdma_link_local_addr((struct in6_addr *)gid));
}

/* Whether a packet that arrives at @port is for it; if so, on which VLAN. */
bool sim_link_accepts(struct sim_port *port, const struct sim_av *av, bool smp, u16 *vlan)
{
	*vlan = SIM_NO_VLAN;
	if (port->state < (smp ? IB_PORT_INIT : IB_PORT_ARMED))
		return false;
	if (sim_port_is_eth(port))
		return sim_roce_accepts(port, av, vlan);

	if (av->dlid == be16_to_cpu(IB_LID_PERMISSIVE))
		return smp;
	if (av->dlid >= be16_to_cpu(IB_MULTICAST_LID_BASE))
		return av->global && !smp;
	return sim_owns_lid(port, av->dlid) && (!av->global || sim_owns_gid(port, &av->dgid));
}
