// SPDX-License-Identifier: GPL-2.0
/* An InfiniBand switch: its forwarding tables, and the attributes that program them. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitfield.h>
#include <rdma/ib_smi.h>

#include "sim.h"

#define SIM_NO_PORT			U8_MAX

#define SWITCH_INFO_LIFE_TIME		GENMASK(7, 3)
#define SWITCH_INFO_STATE_CHANGE	BIT(2)
#define SWITCH_INFO_ENFORCES		(BIT(7) | BIT(6))
#define MFT_BLOCK			GENMASK(8, 0)
#define MFT_POSITION			GENMASK(31, 28)
#define MFT_BLOCK_MLIDS			(IB_SMP_DATA_SIZE / sizeof(__be16))

struct sim_switch_info {
	__be16 linear_cap;
	__be16 random_cap;
	__be16 multicast_cap;
	__be16 linear_top;
	u8 default_ports[3];
	u8 lifetime_statechange;
	__be16 lids_per_port;
	__be16 enforcement_cap;
	u8 flags;
} __packed;

struct sim_node *sim_switch_create(const char *name, const struct sim_node_config *config,
				   const struct sim_port_config *ports, u32 num_ports)
{
	struct sim_switch *sw;
	u32 i;

	for (i = 0; i < num_ports; i++) {
		if (i == SIM_MAX_SWITCH_PORT || ports[i].personality->medium != SIM_MEDIUM_IB) {
			pr_err("%s/%u: a switch has up to %u ports, all of them ib\n", name, i + 1,
			       SIM_MAX_SWITCH_PORT);
			return ERR_PTR(-EINVAL);
		}
	}

	sw = kvzalloc(sizeof(*sw), GFP_KERNEL);
	if (!sw || sim_node_init(&sw->node, NULL, name, config, ports, num_ports)) {
		kvfree(sw);
		return ERR_PTR(-ENOMEM);
	}
	memset(sw->unicast, SIM_NO_PORT, sizeof(sw->unicast));
	sw->node.ports[0].state = IB_PORT_ACTIVE;
	return &sw->node;
}

void sim_switch_destroy(struct sim_node *node)
{
	sim_node_cleanup(node);
	kvfree(to_sim_switch(node));
}

/* The port by which a unicast LID is reached, or NULL. */
struct sim_port *sim_switch_lookup(struct sim_switch *sw, u32 lid)
{
	return lid <= sw->top_lid ? sim_node_port(&sw->node, sw->unicast[lid]) : NULL;
}

bool sim_switch_floods(const struct sim_switch *sw, u32 mlid, u32 port)
{
	u32 index = mlid - SIM_FIRST_MLID;

	return index < SIM_MLIDS && sw->multicast[index][port / 16] & BIT(port % 16);
}

/*
 * opensm clears PortStateChange after it has read the ports, and counts on a trap for
 * a link that changes in between. This switch sends none, so it keeps the bit for that.
 */
static bool sim_has_unread_change(const struct sim_node *node)
{
	u32 num;

	for (num = 1; num <= node->num_ports; num++)
		if (node->ports[num].change_unread)
			return true;
	return false;
}

static bool sim_switch_info(struct sim_switch *sw, const struct sim_switch_info *set,
			    struct sim_switch_info *reply)
{
	bool valid = !set || be16_to_cpu(set->linear_top) < ARRAY_SIZE(sw->unicast);

	if (set && valid) {
		sw->top_lid = be16_to_cpu(set->linear_top);
		sw->life_time = FIELD_GET(SWITCH_INFO_LIFE_TIME, set->lifetime_statechange);
		if (set->lifetime_statechange & SWITCH_INFO_STATE_CHANGE)
			sw->port_state_changed = sim_has_unread_change(&sw->node);
	}

	*reply = (struct sim_switch_info){
		.linear_cap = cpu_to_be16(ARRAY_SIZE(sw->unicast)),
		.multicast_cap = cpu_to_be16(SIM_MLIDS),
		.linear_top = cpu_to_be16(sw->top_lid),
		.lifetime_statechange = FIELD_PREP(SWITCH_INFO_LIFE_TIME, sw->life_time) |
					(sw->port_state_changed ? SWITCH_INFO_STATE_CHANGE : 0),
		.enforcement_cap = cpu_to_be16(SIM_PKEYS),
		.flags = SWITCH_INFO_ENFORCES,
	};
	return valid;
}

static bool sim_unicast_table(struct sim_switch *sw, u32 block, const u8 *set, u8 *reply)
{
	u8 *ports;

	if (block >= ARRAY_SIZE(sw->unicast) / IB_SMP_DATA_SIZE)
		return false;

	ports = &sw->unicast[block * IB_SMP_DATA_SIZE];
	if (set)
		memcpy(ports, set, IB_SMP_DATA_SIZE);
	memcpy(reply, ports, IB_SMP_DATA_SIZE);
	return true;
}

static bool sim_multicast_table(struct sim_switch *sw, u32 modifier, const __be16 *set,
				__be16 *reply)
{
	u32 i, first = FIELD_GET(MFT_BLOCK, modifier) * MFT_BLOCK_MLIDS;
	u32 position = FIELD_GET(MFT_POSITION, modifier);

	if (first >= SIM_MLIDS || position > sw->node.num_ports / 16)
		return false;

	for (i = 0; i < MFT_BLOCK_MLIDS; i++) {
		if (set)
			sw->multicast[first + i][position] = be16_to_cpu(set[i]);
		reply[i] = cpu_to_be16(sw->multicast[first + i][position]);
	}
	return true;
}

/* Get an attribute that only a switch has, after setting it if @set. Return the status. */
u16 sim_switch_attribute(struct sim_switch *sw, __be16 id, u32 modifier, const void *set,
			 void *reply)
{
	bool valid;

	if (id == IB_SMP_ATTR_SWITCH_INFO)
		valid = sim_switch_info(sw, set, reply);
	else if (id == IB_SMP_ATTR_LINEAR_FORWARD_TABLE)
		valid = sim_unicast_table(sw, modifier, set, reply);
	else if (id == IB_SMP_ATTR_MCAST_FORWARD_TABLE)
		valid = sim_multicast_table(sw, modifier, set, reply);
	else
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	return valid ? 0 : IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;
}
