// SPDX-License-Identifier: GPL-2.0
/* configfs: a directory for each port of a device or switch. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/rtnetlink.h>

#include "configfs.h"

#define SIM_MAX_DELAY_MS 60000

/* The port behind a directory, or NULL while its device is disabled. */
static struct sim_port *sim_live_port(struct config_item *item)
{
	struct sim_node *node = to_port_item(item)->owner->node;

	return node ? &node->ports[to_port_item(item)->num] : NULL;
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

	if (!personality)
		return -EINVAL;
	if (port->num > SIM_MAX_MAD_PORT && sim_has_rdma(personality)) {
		pr_err("ib_core manages only %u ports of a device: later ones must be raw-eth\n",
		       SIM_MAX_MAD_PORT);
		return -EINVAL;
	}
	port->config.personality = personality;
	return 0;
}
SIM_FIXED_ATTR(personality);

static int sim_print_verbs(char *page, size_t size, u64 verbs)
{
	int length = 0;

	*page = '\0';
	for (; verbs; verbs &= verbs - 1)
		length += scnprintf(page + length, size - length, "%s%s", length ? " " : "",
				    rdma_cap_name(verbs & -verbs));
	return length;
}

static u64 sim_parse_verb(const char *name)
{
	char known[128];
	u64 verbs;

	for (verbs = SIM_OPTIONAL_VERBS; verbs; verbs &= verbs - 1)
		if (rdma_name_matches(name, strlen(name), rdma_cap_name(verbs & -verbs)))
			return verbs & -verbs;

	sim_print_verbs(known, sizeof(known), SIM_OPTIONAL_VERBS);
	pr_err("a port cannot lack \"%*pE\", only: %s\n", (int)strnlen(name, 32), name, known);
	return 0;
}

static int sim_get_lacks(struct config_item *item, char *page)
{
	int length = sim_print_verbs(page, PAGE_SIZE - 1, to_port_item(item)->config.lacks);

	return length + sprintf(page + length, "\n");
}

static int sim_set_lacks(struct config_item *item, char *text)
{
	u64 verb, lacks = 0;
	const char *name;

	while ((name = strsep(&text, ", \t\r\n"))) {
		if (!*name)
			continue;
		verb = sim_parse_verb(name);
		if (!verb)
			return -EINVAL;
		lacks |= verb;
	}
	to_port_item(item)->config.lacks = lacks;
	return 0;
}
SIM_FIXED_ATTR(lacks);

static int sim_get_rc(struct config_item *item, char *page)
{
	return sprintf(page, "%d\n", !(to_port_item(item)->config.lacks & RDMA_CAP_RC));
}

static int sim_set_rc(struct config_item *item, char *text)
{
	struct sim_port_item *port = to_port_item(item);
	u32 rc;
	int err = sim_parse_number(text, "rc", 0, 1, &rc);

	if (!err)
		port->config.lacks = (port->config.lacks & ~RDMA_CAP_RC) | (rc ? 0 : RDMA_CAP_RC);
	return err;
}
SIM_FIXED_ATTR(rc);

static int sim_get_max_mtu(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", to_port_item(item)->config.max_mtu);
}

static int sim_set_max_mtu(struct config_item *item, char *text)
{
	int mtu;

	if (kstrtoint(text, 10, &mtu) || mtu != ib_mtu_enum_to_int(ib_mtu_int_to_enum(mtu))) {
		pr_err("max_mtu must be 256, 512, 1024, 2048 or 4096\n");
		return -EINVAL;
	}
	to_port_item(item)->config.max_mtu = mtu;
	return 0;
}
SIM_FIXED_ATTR(max_mtu);

#define SIM_PORT_NUMBER(name, ...) \
	SIM_NUMBER_ATTR(name, to_port_item(item)->config, true, 0, __VA_ARGS__)

SIM_PORT_NUMBER(gids, SIM_MIN_GIDS, SIM_MAX_GIDS);
SIM_PORT_NUMBER(max_msg_sz, SIM_MAX_MTU, SIM_MAX_MESSAGE);
SIM_PORT_NUMBER(header_type, 0, 1);

/* Faults can change under traffic. */
static int sim_apply_faults(struct config_item *item)
{
	struct sim_port *port = sim_live_port(item);

	if (port)
		sim_link_set_faults(port, &to_port_item(item)->config.faults);
	return 0;
}

#define SIM_FAULT_ATTR(name, most) \
	SIM_NUMBER_ATTR(name, to_port_item(item)->config.faults, false, sim_apply_faults(item), \
			0, most)

SIM_FAULT_ATTR(drop_ppm, SIM_PPM);
SIM_FAULT_ATTR(delay_ms, SIM_MAX_DELAY_MS);
SIM_FAULT_ATTR(jitter_ms, SIM_MAX_DELAY_MS);
SIM_FAULT_ATTR(seed, U32_MAX);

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
	return sprintf(page, "%s/%u\n", port->peer->node->name, port->peer->num);
}

/* @text is DEVICE/PORT, or DEVICE for its first port. */
int sim_plug(struct sim_port *port, char *text)
{
	const char *name = strsep(&text, "/");
	struct sim_node *node = sim_find_enabled(name);
	struct sim_port *peer;
	u32 num = 1;

	if (!node)
		return sim_not_enabled(name);
	if (text && sim_parse_number(text, "the port", 1, node->num_ports, &num))
		return -EINVAL;

	peer = &node->ports[num];
	if (port->peer == peer)
		return 0;
	if (port->peer || peer->peer) {
		port = port->peer ? port : peer;
		pr_err("%s/%u has a cable: pull it first\n", port->node->name, port->num);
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
	&sim_attr_lacks,
	&sim_attr_rc,
	&sim_attr_max_mtu,
	&sim_attr_max_msg_sz,
	&sim_attr_gids,
	&sim_attr_header_type,
	&sim_attr_drop_ppm,
	&sim_attr_delay_ms,
	&sim_attr_jitter_ms,
	&sim_attr_seed,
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
		.max_mtu = SIM_MAX_MTU,
		.max_msg_sz = SIM_MAX_MESSAGE,
	};
	config_group_init_type_name(&port->group, name, &sim_port_type);
	return &port->group;
}
