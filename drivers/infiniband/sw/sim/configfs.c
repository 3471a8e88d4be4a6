// SPDX-License-Identifier: GPL-2.0
/*
 * Making and cabling devices: see Documentation/ABI/testing/configfs-rdma_sim.
 * The subsystem's su_mutex guards everything here.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/configfs.h>
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/rtnetlink.h>
#include <linux/stringhash.h>

#include "sim.h"

/* @dev exists, and @node is hashed, while the device is enabled. */
struct sim_dev_item {
	struct config_group group;
	struct sim_dev_config config;
	struct sim_dev *dev;
	struct hlist_node node;
};

struct sim_port_item {
	struct config_group group;
	struct sim_dev_item *owner;
	u32 num;
	struct sim_port_config config;
};

static struct configfs_subsystem sim_subsys;
static DEFINE_HASHTABLE(sim_enabled, 10);
static struct sim_dev_item *sim_pair[2];

static struct sim_dev_item *to_dev_item(struct config_item *item)
{
	return container_of(to_config_group(item), struct sim_dev_item, group);
}

static struct sim_port_item *to_port_item(struct config_item *item)
{
	return container_of(to_config_group(item), struct sim_port_item, group);
}

static const char *sim_name(struct sim_dev_item *item)
{
	return config_item_name(&item->group.cg_item);
}

static u32 sim_name_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static struct sim_dev *sim_find_enabled(const char *name)
{
	struct sim_dev_item *item;

	hash_for_each_possible(sim_enabled, item, node, sim_name_hash(name))
		if (!strcmp(sim_name(item), name))
			return item->dev;
	return NULL;
}

static int sim_enable(struct sim_dev_item *item)
{
	struct sim_port_config *ports;
	struct config_item *child;
	u32 count = 0, last = 0;
	struct sim_dev *dev;

	if (item->dev)
		return 0;

	list_for_each_entry(child, &item->group.cg_children, ci_entry) {
		last = max(last, to_port_item(child)->num);
		count++;
	}
	if (count != last) {
		pr_err("%s has %u ports numbered up to %u: leave no gap\n", sim_name(item), count,
		       last);
		return -EINVAL;
	}

	ports = kcalloc(count, sizeof(*ports), GFP_KERNEL);
	if (!ports)
		return -ENOMEM;
	list_for_each_entry(child, &item->group.cg_children, ci_entry)
		ports[to_port_item(child)->num - 1] = to_port_item(child)->config;

	dev = sim_dev_create(sim_name(item), &item->config, ports, count);
	kfree(ports);
	if (IS_ERR(dev))
		return PTR_ERR(dev);

	item->dev = dev;
	hash_add(sim_enabled, &item->node, sim_name_hash(sim_name(item)));
	return 0;
}

static void sim_disable(struct sim_dev_item *item)
{
	if (!item->dev)
		return;

	hash_del(&item->node);
	sim_dev_destroy(item->dev);
	item->dev = NULL;
}

/* What a port is, it must be before ib_core sees it. */
static int sim_check_disabled(struct sim_dev_item *item)
{
	if (!item->dev)
		return 0;

	pr_err("%s is enabled: write 0 to its enable file first\n", sim_name(item));
	return -EBUSY;
}

/* The port behind a directory, or NULL while its device is disabled. */
static struct sim_port *sim_live_port(struct config_item *item)
{
	struct sim_dev *dev = to_port_item(item)->owner->dev;

	return dev ? to_sim_port(&dev->ibdev, to_port_item(item)->num) : NULL;
}

static int sim_not_enabled(const char *name)
{
	pr_err("no enabled device \"%*pE\"\n", (int)strnlen(name, IB_DEVICE_NAME_MAX), name);
	return -ENODEV;
}

static int sim_parse_number(const char *text, const char *what, u32 least, u32 most, u32 *out)
{
	u32 value;

	if (kstrtou32(text, 10, &value) || value < least || value > most) {
		pr_err("%s must be from %u to %u\n", what, least, most);
		return -EINVAL;
	}
	*out = value;
	return 0;
}

static ssize_t sim_show(struct config_item *item, char *page,
			int (*get)(struct config_item *item, char *page))
{
	int length;

	mutex_lock(&sim_subsys.su_mutex);
	length = get(item, page);
	mutex_unlock(&sim_subsys.su_mutex);
	return length;
}

/* Give @set the text without the white space around it. */
static ssize_t sim_store(struct config_item *item, const char *page, size_t count,
			 int (*set)(struct config_item *item, char *text))
{
	char text[2 * IB_DEVICE_NAME_MAX];
	int err;

	if (strscpy(text, page, sizeof(text)) != count)
		return -EINVAL;

	mutex_lock(&sim_subsys.su_mutex);
	err = set(item, strim(text));
	mutex_unlock(&sim_subsys.su_mutex);
	return err ?: count;
}

#define SIM_ATTR(name)									\
static ssize_t sim_##name##_show(struct config_item *item, char *page)			\
{											\
	return sim_show(item, page, sim_get_##name);					\
}											\
static ssize_t sim_##name##_store(struct config_item *item, const char *page, size_t n)	\
{											\
	return sim_store(item, page, n, sim_set_##name);				\
}											\
CONFIGFS_ATTR(sim_, name)

static int sim_get_personality(struct config_item *item, char *page)
{
	return sprintf(page, "%s\n", to_port_item(item)->config.personality->name);
}

static int sim_set_personality(struct config_item *item, char *text)
{
	const struct sim_personality *personality = sim_personality_parse(text);
	struct sim_port_item *port = to_port_item(item);
	int err;

	if (!personality)
		return -EINVAL;
	if (port->num > SIM_MAX_MAD_PORT && sim_has_rdma(personality)) {
		pr_err("ib_core manages only %u ports of a device: later ones must be raw-eth\n",
		       SIM_MAX_MAD_PORT);
		return -EINVAL;
	}

	err = sim_check_disabled(port->owner);
	if (!err)
		port->config.personality = personality;
	return err;
}
SIM_ATTR(personality);

static int sim_get_rc(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", to_port_item(item)->config.rc);
}

static int sim_set_rc(struct config_item *item, char *text)
{
	struct sim_port_item *port = to_port_item(item);

	return sim_check_disabled(port->owner) ?:
	       sim_parse_number(text, "rc", 0, 1, &port->config.rc);
}
SIM_ATTR(rc);

static int sim_get_gids(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", to_port_item(item)->config.gids);
}

static int sim_set_gids(struct config_item *item, char *text)
{
	struct sim_port_item *port = to_port_item(item);

	return sim_check_disabled(port->owner) ?:
	       sim_parse_number(text, "gids", SIM_MIN_GIDS, SIM_MAX_GIDS, &port->config.gids);
}
SIM_ATTR(gids);

static int sim_get_netdev(struct config_item *item, char *page)
{
	const struct sim_port *port = sim_live_port(item);
	int length;

	rtnl_lock();
	length = sprintf(page, "%s\n", port && port->netdev ? port->netdev->name : "");
	rtnl_unlock();
	return length;
}

static int sim_set_netdev(struct config_item *item, char *text)
{
	struct sim_port *port = sim_live_port(item);

	if (!port)
		return sim_not_enabled(sim_name(to_port_item(item)->owner));
	return sim_roce_attach(port, current->nsproxy->net_ns, text);
}
SIM_ATTR(netdev);

static int sim_get_cable(struct config_item *item, char *page)
{
	const struct sim_port *port = sim_live_port(item);

	if (!port || !port->peer)
		return sprintf(page, "\n");
	return sprintf(page, "%s/%u\n", port->peer->dev->name, port->peer->num);
}

/* @text is DEVICE/PORT, or DEVICE for its first port. */
static int sim_plug(struct sim_port *port, char *text)
{
	const char *name = strsep(&text, "/");
	struct sim_dev *dev = sim_find_enabled(name);
	struct sim_port *peer;
	u32 num = 1;

	if (!dev)
		return sim_not_enabled(name);
	if (text && sim_parse_number(text, "the port", 1, dev->ibdev.phys_port_cnt, &num))
		return -EINVAL;

	peer = to_sim_port(&dev->ibdev, num);
	if (port->peer == peer)
		return 0;
	if (port->peer || peer->peer) {
		port = port->peer ? port : peer;
		pr_err("%s/%u has a cable: pull it first\n", port->dev->name, port->num);
		return -EBUSY;
	}
	sim_link_connect(port, peer);
	return 0;
}

static int sim_set_cable(struct config_item *item, char *text)
{
	struct sim_port *port = sim_live_port(item);

	if (!port)
		return sim_not_enabled(sim_name(to_port_item(item)->owner));
	if (*text)
		return sim_plug(port, text);

	sim_link_disconnect(port);
	return 0;
}
SIM_ATTR(cable);

static struct configfs_attribute *sim_port_attrs[] = {
	&sim_attr_personality,
	&sim_attr_rc,
	&sim_attr_gids,
	&sim_attr_netdev,
	&sim_attr_cable,
	NULL
};

static void sim_port_release(struct config_item *item)
{
	kfree(to_port_item(item));
}

static struct configfs_item_operations sim_port_item_ops = {
	.release = sim_port_release,
};

static const struct config_item_type sim_port_type = {
	.ct_owner = THIS_MODULE,
	.ct_item_ops = &sim_port_item_ops,
	.ct_attrs = sim_port_attrs,
};

static struct config_group *sim_make_port(struct config_group *parent, const char *name)
{
	struct sim_dev_item *owner = to_dev_item(&parent->cg_item);
	struct sim_port_item *port;
	u32 num;
	int err;

	/* "01" or "+1" would be a second name for a port. */
	if (*name < '1' || strchr(name, '\n'))
		return ERR_PTR(-EINVAL);
	err = sim_check_disabled(owner) ?:
	      sim_parse_number(name, "a port", 1, SIM_MAX_PORTS, &num);
	if (err)
		return ERR_PTR(err);

	port = kzalloc(sizeof(*port), GFP_KERNEL);
	if (!port)
		return ERR_PTR(-ENOMEM);

	port->owner = owner;
	port->num = num;
	port->config = (struct sim_port_config){
		.personality = sim_personality_parse(num > SIM_MAX_MAD_PORT ? "raw-eth" : "ib"),
		.gids = SIM_DEFAULT_GIDS,
		.rc = true,
	};
	config_group_init_type_name(&port->group, name, &sim_port_type);
	return &port->group;
}

/* configfs cannot refuse this, and a device cannot lose a port. */
static void sim_drop_port(struct config_group *parent, struct config_item *item)
{
	sim_disable(to_dev_item(&parent->cg_item));
	config_item_put(item);
}

static int sim_get_enable(struct config_item *item, char *page)
{
	return sprintf(page, "%d\n", !!to_dev_item(item)->dev);
}

static int sim_set_enable(struct config_item *item, char *text)
{
	u32 enable;

	/* kstrtobool() would take "nonsense" as an order to remove the device. */
	if (sim_parse_number(text, "enable", 0, 1, &enable))
		return -EINVAL;
	if (enable)
		return sim_enable(to_dev_item(item));

	sim_disable(to_dev_item(item));
	return 0;
}
SIM_ATTR(enable);

static int sim_get_lso(struct config_item *item, char *page)
{
	const struct sim_dev_config *config = &to_dev_item(item)->config;

	if (config->max_lso)
		return sprintf(page, "%u\n", config->max_lso);
	return sprintf(page, "%s\n", config->lso ? "on" : "off");
}

static int sim_set_lso(struct config_item *item, char *text)
{
	struct sim_dev_config config = { .lso = strcasecmp(text, "off") };
	int err = sim_check_disabled(to_dev_item(item));

	if (!err && config.lso && strcasecmp(text, "on"))
		err = sim_parse_number(text, "lso, unless on or off,", SIM_MIN_LSO, SIM_MAX_LSO,
				       &config.max_lso);
	if (!err)
		to_dev_item(item)->config = config;
	return err;
}
SIM_ATTR(lso);

static struct configfs_attribute *sim_dev_attrs[] = {
	&sim_attr_enable,
	&sim_attr_lso,
	NULL
};

static void sim_dev_release(struct config_item *item)
{
	configfs_remove_default_groups(to_config_group(item));
	kfree(to_dev_item(item));
}

static struct configfs_item_operations sim_dev_item_ops = {
	.release = sim_dev_release,
};

static struct configfs_group_operations sim_dev_group_ops = {
	.make_group = sim_make_port,
	.drop_item = sim_drop_port,
};

static const struct config_item_type sim_dev_type = {
	.ct_owner = THIS_MODULE,
	.ct_item_ops = &sim_dev_item_ops,
	.ct_group_ops = &sim_dev_group_ops,
	.ct_attrs = sim_dev_attrs,
};

static struct config_group *sim_make_dev(struct config_group *parent, const char *name)
{
	struct config_group *port;
	struct sim_dev_item *item;

	if (strlen(name) >= IB_DEVICE_NAME_MAX)
		return ERR_PTR(-ENAMETOOLONG);
	/* ib_core would take the name for a format. */
	if (strchr(name, '%')) {
		pr_err("a device's name cannot contain %%\n");
		return ERR_PTR(-EINVAL);
	}

	item = kzalloc(sizeof(*item), GFP_KERNEL);
	if (!item)
		return ERR_PTR(-ENOMEM);
	config_group_init_type_name(&item->group, name, &sim_dev_type);

	/* A long name takes an allocation, whose failure configfs does not report. */
	port = sim_name(item) ? sim_make_port(&item->group, "1") : ERR_PTR(-ENOMEM);
	if (IS_ERR(port)) {
		config_group_put(&item->group);
		return port;
	}
	configfs_add_default_group(port, &item->group);
	return &item->group;
}

static void sim_drop_dev(struct config_group *parent, struct config_item *item)
{
	sim_disable(to_dev_item(item));
	config_item_put(item);
}

static struct configfs_group_operations sim_root_group_ops = {
	.make_group = sim_make_dev,
	.drop_item = sim_drop_dev,
};

static const struct config_item_type sim_root_type = {
	.ct_owner = THIS_MODULE,
	.ct_group_ops = &sim_root_group_ops,
};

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

static int sim_pair_create(const char *kind)
{
	const struct sim_personality *personality = sim_personality_parse(kind);
	int err;

	if (!personality)
		return -EINVAL;

	err = sim_pair_add(0, "sim0", personality) ?: sim_pair_add(1, "sim1", personality);
	if (err)
		return err;

	mutex_lock(&sim_subsys.su_mutex);
	err = sim_enable(sim_pair[0]) ?: sim_enable(sim_pair[1]) ?:
	      sim_plug(sim_pair[0]->dev->ports, (char[]){ "sim1" });
	mutex_unlock(&sim_subsys.su_mutex);

	if (!err && personality->medium == SIM_MEDIUM_ETHERNET)
		pr_info("sim0 and sim1 are down until each has a netdev: write its name to /sys/kernel/config/rdma_sim/DEVICE/1/netdev\n");
	return err;
}

int sim_configfs_init(const char *pair)
{
	int err;

	config_group_init_type_name(&sim_subsys.su_group, KBUILD_MODNAME, &sim_root_type);
	mutex_init(&sim_subsys.su_mutex);
	err = configfs_register_subsystem(&sim_subsys);
	if (err || !pair)
		return err;

	err = sim_pair_create(pair);
	if (err)
		sim_configfs_exit();
	return err;
}

/* A directory that a user made pins the module, so only the pair can be left. */
void sim_configfs_exit(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(sim_pair) && sim_pair[i]; i++) {
		configfs_unregister_group(&sim_pair[i]->group);
		mutex_lock(&sim_subsys.su_mutex);
		sim_drop_dev(&sim_subsys.su_group, &sim_pair[i]->group.cg_item);
		mutex_unlock(&sim_subsys.su_mutex);
	}
	configfs_unregister_subsystem(&sim_subsys);
}
