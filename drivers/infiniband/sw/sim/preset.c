// SPDX-License-Identifier: GPL-2.0
/* "pair=" and "hosts=": fabrics in directories that the module makes for itself. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/moduleparam.h>

#include "configfs.h"

static char *pair;
module_param(pair, charp, 0444);
MODULE_PARM_DESC(pair, "Make sim0 cabled to sim1: ib, opa, opa-v2, roce-v1, roce-v2 or roce");

static unsigned int hosts;
module_param(hosts, uint, 0444);
MODULE_PARM_DESC(hosts, "Make sim0, sim1 and so on, cabled to the InfiniBand switch switch0 (up to 254)");

static struct sim_dev_item *sim_presets[SIM_MAX_SWITCH_PORT + 1];
static unsigned int sim_num_presets;

static int sim_preset_ports(struct config_group *group, u32 num_ports)
{
	struct config_group *port;
	char name[12];
	u32 num;

	for (num = 2; num <= num_ports; num++) {
		snprintf(name, sizeof(name), "%u", num);
		port = sim_make_port(group, name);
		if (IS_ERR(port))
			return PTR_ERR(port);
		configfs_add_default_group(port, group);
	}
	return 0;
}

/* Make and enable a node, and cable its first port to @peer unless that is NULL. */
static int sim_preset_add(const char *name, u8 type, u32 num_ports,
			  const struct sim_personality *personality, char *peer)
{
	struct config_group *group = sim_make_dev(&sim_subsys.su_group, name);
	struct sim_dev_item *item;
	struct config_group *port;
	int err;

	if (IS_ERR(group))
		return PTR_ERR(group);

	item = to_dev_item(&group->cg_item);
	item->config.node_type = type;
	port = list_first_entry(&group->default_groups, struct config_group, group_entry);
	to_port_item(&port->cg_item)->config.personality = personality;

	err = sim_preset_ports(group, num_ports) ?:
	      configfs_register_group(&sim_subsys.su_group, group);
	if (err) {
		config_group_put(group);
		return err;
	}
	sim_presets[sim_num_presets++] = item;

	mutex_lock(&sim_subsys.su_mutex);
	err = sim_enable(item);
	if (!err && peer)
		err = sim_plug(&item->node->ports[1], peer);
	mutex_unlock(&sim_subsys.su_mutex);
	return err;
}

static int sim_make_pair(void)
{
	const struct sim_personality *personality = sim_personality_parse(pair);
	int err;

	if (!personality)
		return -EINVAL;

	err = sim_preset_add("sim0", RDMA_NODE_IB_CA, 1, personality, NULL) ?:
	      sim_preset_add("sim1", RDMA_NODE_IB_CA, 1, personality, (char[]){ "sim0" });
	if (!err && personality->medium == SIM_MEDIUM_ETHERNET)
		pr_info("sim0 and sim1 are down until each has a netdev: write its name to /sys/kernel/config/rdma_sim/DEVICE/1/netdev\n");
	return err;
}

static int sim_make_hosts(void)
{
	const struct sim_personality *ib = sim_personality_parse("ib");
	char name[16], peer[24];
	unsigned int i;
	int err;

	if (pair || hosts > SIM_MAX_SWITCH_PORT) {
		pr_err("hosts must be at most %u, and does not go with pair\n",
		       SIM_MAX_SWITCH_PORT);
		return -EINVAL;
	}

	err = sim_preset_add("switch0", RDMA_NODE_IB_SWITCH, hosts, ib, NULL);
	for (i = 0; !err && i < hosts; i++) {
		snprintf(name, sizeof(name), "sim%u", i);
		snprintf(peer, sizeof(peer), "switch0/%u", i + 1);
		err = sim_preset_add(name, RDMA_NODE_IB_CA, 1, ib, peer);
	}
	return err;
}

int sim_preset_init(void)
{
	int err = 0;

	if (hosts)
		err = sim_make_hosts();
	else if (pair)
		err = sim_make_pair();
	if (err)
		sim_preset_exit();
	return err;
}

/*
 * Unlike a directory that a user made, these do not pin the module. The first
 * go last: the switch, and sim0, where a subnet manager runs by default.
 */
void sim_preset_exit(void)
{
	while (sim_num_presets) {
		struct config_group *group = &sim_presets[--sim_num_presets]->group;

		configfs_unregister_group(group);
		mutex_lock(&sim_subsys.su_mutex);
		sim_drop_dev(&sim_subsys.su_group, &group->cg_item);
		mutex_unlock(&sim_subsys.su_mutex);
	}
}
