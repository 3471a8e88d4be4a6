// SPDX-License-Identifier: GPL-2.0
/* What devices and switches share: a name, a GUID and ports. */
#include <linux/rtnetlink.h>

#include "sim.h"

/* @dev is NULL for a switch, whose port 0 is made like its first. */
int sim_node_init(struct sim_node *node, struct sim_dev *dev, const char *name,
		  const struct sim_node_config *config, const struct sim_port_config *ports,
		  u32 num_ports)
{
	static atomic_t last_id;
	u32 num;

	node->ports = kvcalloc(num_ports + 1, sizeof(*node->ports), GFP_KERNEL);
	if (!node->ports)
		return -ENOMEM;

	strscpy(node->name, name, sizeof(node->name));
	node->config = *config;
	node->guid = cpu_to_be64((u64)SIM_OUI << 40 | (u64)(u32)atomic_inc_return(&last_id) << 16);
	node->num_ports = num_ports;
	for (num = dev ? 1 : 0; num <= num_ports; num++) {
		node->ports[num] = (struct sim_port){ .node = node, .dev = dev, .num = num };
		sim_port_init(&node->ports[num], &ports[num ? num - 1 : 0]);
	}
	return 0;
}

/* Once its cables are out, no packet can be in the node. */
void sim_node_cleanup(struct sim_node *node)
{
	u32 num;

	rtnl_lock();
	for (num = 1; num <= node->num_ports; num++) {
		sim_roce_detach(&node->ports[num]);
		sim_link_disconnect(&node->ports[num]);
		sim_link_set_faults(&node->ports[num], &(struct sim_faults){});
	}
	rtnl_unlock();
	kvfree(node->ports);
}

/* NULL if there is no such port. */
struct sim_port *sim_node_port(const struct sim_node *node, u32 num)
{
	return num <= node->num_ports && (num || sim_is_switch(node)) ? &node->ports[num] : NULL;
}
