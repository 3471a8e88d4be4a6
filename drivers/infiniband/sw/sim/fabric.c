// SPDX-License-Identifier: GPL-2.0
/* A packet's way through cables and switches, and whether the port at its end takes it. */
#include <rdma/ib_addr.h>
#include <rdma/ib_smi.h>

#include "sim.h"

bool sim_is_multicast(const struct sim_packets *packets)
{
	const struct sim_av *av = packets->av;

	if (sim_port_is_eth(packets->from))
		return rdma_is_multicast_addr((struct in6_addr *)&av->dgid);
	return av->dlid >= SIM_FIRST_MLID && av->dlid != SIM_PERMISSIVE_LID;
}

/* Subnet management goes first, to make a port active. */
bool sim_can_send(const struct sim_port *port, bool smp)
{
	return port->state >= (smp ? IB_PORT_INIT : IB_PORT_ACTIVE);
}

static bool sim_can_receive(const struct sim_port *port, bool smp)
{
	return port->state >= (smp ? IB_PORT_INIT : IB_PORT_ARMED);
}

static bool sim_owns_lid(const struct sim_port *port, u32 lid)
{
	return port->lid && lid >> port->lmc == port->lid >> port->lmc;
}

static bool sim_in_partition(const struct sim_port *port, const struct sim_packets *packets)
{
	u16 partition = packets->pkey & ~SIM_PKEY_FULL_MEMBER;
	int i;

	for (i = 0; partition && i < SIM_PKEYS; i++)
		if ((port->pkeys[i] & ~SIM_PKEY_FULL_MEMBER) == partition)
			return true;
	return packets->smp;
}

/* Through a switch, to the port that its table gave, if any, and on by that port's cable. */
static struct sim_port *sim_relay(struct sim_packets *packets, struct sim_port *in,
				  struct sim_port *out)
{
	u64 *error;

	/* No route is longer than a directed one can be, unless it is a loop. */
	if (!out || out == in || packets->hops >= IB_SMP_MAX_PATH_HOPS ||
	    !sim_can_receive(in, packets->smp))
		error = &in->errors[SIM_RELAY_ERRORS];
	else if (in->enforce_inbound && !sim_in_partition(in, packets))
		error = &in->errors[SIM_RCV_CONSTRAINT];
	else if (out->enforce_outbound && !sim_in_partition(out, packets))
		error = &out->errors[SIM_XMIT_CONSTRAINT];
	else if (!sim_can_send(out, packets->smp) || packets->size > ib_mtu_enum_to_int(out->mtu))
		error = &out->errors[SIM_XMIT_DISCARDS];
	else
		return out->num ? sim_link_cross(packets, out) : out;

	*error += packets->count;
	packets->count = 0;
	return NULL;
}

/*
 * The port at which unicast packets arrive, or NULL if they are lost. That is
 * the sender's for one of its own addresses, and port 0 for a switch's. The
 * permissive LID takes them across one cable.
 */
struct sim_port *sim_route(struct sim_packets *packets)
{
	const struct sim_av *av = packets->av;
	struct sim_port *port = packets->from;
	u16 vlan;

	lockdep_assert_held(&sim_lock);

	packets->hops = 0;
	packets->arrival = port;
	if (!sim_can_send(port, packets->smp))
		return NULL;
	if (sim_port_is_eth(port) ? sim_roce_accepts(port, av, &vlan) :
				    sim_owns_lid(port, av->dlid))
		return port;

	if (port->num)
		port = sim_link_cross(packets, port);
	while (port && !port->dev && av->dlid != SIM_PERMISSIVE_LID) {
		port = sim_relay(packets, port,
				 sim_switch_lookup(to_sim_switch(port->node), av->dlid));
		if (port && !port->num)
			break;
	}
	return port;
}

struct sim_flood {
	u64 id;
	struct list_head switches;
	void (*deliver)(struct sim_packets *packet, struct sim_port *port);
};

static void sim_flood_reach(struct sim_flood *flood, struct sim_packets *packet,
			    struct sim_port *port)
{
	struct sim_switch *sw;

	if (!port)
		return;
	if (port->dev)
		return flood->deliver(packet, port);

	/* A copy that comes to a switch again has met a loop. */
	sw = to_sim_switch(port->node);
	if (sw->flood == flood->id) {
		port->errors[SIM_RELAY_ERRORS]++;
		return;
	}
	sw->flood = flood->id;
	sw->flood_port = port;
	list_add_tail(&sw->flood_node, &flood->switches);
}

/* Call @deliver for each device's port that a multicast packet reaches by cable. */
void sim_flood(struct sim_packets *packet,
	       void (*deliver)(struct sim_packets *packet, struct sim_port *port))
{
	static u64 floods;
	struct sim_flood flood = { ++floods, LIST_HEAD_INIT(flood.switches), deliver };
	struct sim_switch *sw;
	u32 num;

	lockdep_assert_held(&sim_lock);

	sim_flood_reach(&flood, packet, sim_link_cross(packet, packet->from));
	list_for_each_entry(sw, &flood.switches, flood_node) {
		for (num = 1; num <= sw->node.num_ports; num++) {
			struct sim_port *out = &sw->node.ports[num];

			if (out == sw->flood_port || !sim_switch_floods(sw, packet->av->dlid, num))
				continue;
			packet->count = 1;
			packet->hops = 1;
			sim_flood_reach(&flood, packet, sim_relay(packet, sw->flood_port, out));
		}
	}
}

static bool sim_owns_gid(const struct sim_port *port, const union ib_gid *gid)
{
	if (gid->global.interface_id == cpu_to_be64(IB_SA_WELL_KNOWN_GUID))
		return true;
	return gid->global.interface_id == sim_port_guid(port) &&
	       (gid->global.subnet_prefix == port->prefix ||
		rdma_link_local_addr((struct in6_addr *)gid));
}

/* Whether packets that arrive at @port are for it; if so, on which VLAN. */
bool sim_accepts(struct sim_port *port, const struct sim_packets *packets, u16 *vlan)
{
	const struct sim_av *av = packets->av;

	*vlan = SIM_NO_VLAN;
	if (!port || !sim_can_receive(port, packets->smp) ||
	    packets->size > ib_mtu_enum_to_int(port->mtu))
		return false;
	if (sim_port_is_eth(port))
		return sim_roce_accepts(port, av, vlan);

	if (av->dlid == SIM_PERMISSIVE_LID)
		return packets->smp;
	if (av->dlid >= SIM_FIRST_MLID)
		return av->global && !packets->smp;
	return sim_owns_lid(port, av->dlid) && (!av->global || sim_owns_gid(port, &av->dgid));
}
