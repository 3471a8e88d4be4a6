// SPDX-License-Identifier: GPL-2.0
/* configfs: a directory for each port of a device. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/rtnetlink.h>

#include "configfs.h"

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
	int err = sim_check_disabled(port->owner);

	if (err)
		return err;
	return sim_parse_number(text, "rc", 0, 1, &port->config.rc);
}
SIM_ATTR(rc);

static int sim_get_gids(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", to_port_item(item)->config.gids);
}

static int sim_set_gids(struct config_item *item, char *text)
{
	struct sim_port_item *port = to_port_item(item);
	int err = sim_check_disabled(port->owner);

	if (err)
		return err;
	return sim_parse_number(text, "gids", SIM_MIN_GIDS, SIM_MAX_GIDS, &port->config.gids);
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
int sim_plug(struct sim_port *port, char *text)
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

struct config_group *sim_make_port(struct config_group *parent, const char *name)
{
	struct sim_dev_item *owner = to_dev_item(&parent->cg_item);
	struct sim_port_item *port;
	u32 num;
	int err;

	/* "01" or "+1" would be a second name for a port. */
	if (*name < '1' || strchr(name, '\n'))
		return ERR_PTR(-EINVAL);
	err = sim_check_disabled(owner);
	if (!err)
		err = sim_parse_number(name, "a port", 1, SIM_MAX_PORTS, &num);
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
