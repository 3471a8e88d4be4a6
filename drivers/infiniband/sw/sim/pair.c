// SPDX-License-Identifier: GPL-2.0
/* "pair=": two cabled devices, in directories that the module makes for itself. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/moduleparam.h>

#include "configfs.h"

static char *pair;
module_param(pair, charp, 0444);
MODULE_PARM_DESC(pair, "Make sim0 cabled to sim1: ib, opa, opa-v2, roce-v1, roce-v2 or roce");

static struct sim_dev_item *sim_pair[2];

static int sim_pair_add(int i, const char *name, const struct sim_personality *personality)
{
	struct config_group *group = sim_make_dev(&sim_subsys.su_group, name);
	struct config_group *port;
	int err;

	if (IS_ERR(group))
		return PTR_ERR(group);

	port = list_first_entry(&group->default_groups, struct config_group, group_entry);
	to_port_item(&port->cg_item)->config.personality = personality;

	err = configfs_register_group(&sim_subsys.su_group, group);
	if (err)
		config_group_put(group);
	else
		sim_pair[i] = to_dev_item(&group->cg_item);
	return err;
}

static int sim_pair_connect(void)
{
	int err;

	mutex_lock(&sim_subsys.su_mutex);
	err = sim_enable(sim_pair[0]);
	if (!err)
		err = sim_enable(sim_pair[1]);
	if (!err)
		err = sim_plug(sim_pair[0]->dev->ports, (char[]){ "sim1" });
	mutex_unlock(&sim_subsys.su_mutex);
	return err;
}

int sim_pair_init(void)
{
	const struct sim_personality *personality;
	int err;

	if (!pair)
		return 0;
	personality = sim_personality_parse(pair);
	if (!personality)
		return -EINVAL;

	err = sim_pair_add(0, "sim0", personality);
	if (!err)
		err = sim_pair_add(1, "sim1", personality);
	if (!err)
		err = sim_pair_connect();
	if (err)
		sim_pair_exit();
	else if (personality->medium == SIM_MEDIUM_ETHERNET)
		pr_info("sim0 and sim1 are down until each has a netdev: write its name to /sys/kernel/config/rdma_sim/DEVICE/1/netdev\n");
	return err;
}

/* Unlike a directory that a user made, these do not pin the module. */
void sim_pair_exit(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(sim_pair) && sim_pair[i]; i++) {
		configfs_unregister_group(&sim_pair[i]->group);
		mutex_lock(&sim_subsys.su_mutex);
		sim_drop_dev(&sim_subsys.su_group, &sim_pair[i]->group.cg_item);
		mutex_unlock(&sim_subsys.su_mutex);
	}
}
