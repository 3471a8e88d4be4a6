// SPDX-License-Identifier: GPL-2.0
/* configfs: the subsystem, and a directory for each device or switch. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/stringhash.h>

#include "configfs.h"
#include "verbs.h"

static bool user_verbs;
module_param(user_verbs, bool, 0644);
MODULE_PARM_DESC(user_verbs, "Let programs open new devices (default: no)");

struct configfs_subsystem sim_subsys;
static DEFINE_HASHTABLE(sim_enabled, 10);

static u32 sim_name_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

struct sim_node *sim_find_enabled(const char *name)
{
	struct sim_dev_item *item;

	hash_for_each_possible(sim_enabled, item, hash, sim_name_hash(name))
		if (!strcmp(sim_name(item), name))
			return item->node;
	return NULL;
}

int sim_enable(struct sim_dev_item *item)
{
	struct sim_port_config *ports;
	struct config_item *child;
	u32 count = 0, last = 0;
	struct sim_node *node;

	if (item->node)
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

	ports = kvcalloc(count, sizeof(*ports), GFP_KERNEL);
	if (!ports)
		return -ENOMEM;
	list_for_each_entry(child, &item->group.cg_children, ci_entry)
		ports[to_port_item(child)->num - 1] = to_port_item(child)->config;

	if (item->config.node_type == RDMA_NODE_IB_SWITCH)
		node = sim_switch_create(sim_name(item), &item->config, ports, count);
	else
		node = sim_dev_create(sim_name(item), &item->config, ports, count);
	kvfree(ports);
	if (IS_ERR(node))
		return PTR_ERR(node);

	item->node = node;
	hash_add(sim_enabled, &item->hash, sim_name_hash(sim_name(item)));
	return 0;
}

static void sim_disable(struct sim_dev_item *item)
{
	if (!item->node)
		return;

	hash_del(&item->hash);
	if (sim_is_switch(item->node))
		sim_switch_destroy(item->node);
	else
		sim_dev_destroy(item->node);
	item->node = NULL;
}

/* ib_core reads a device's properties only once, when it registers. */
int sim_check_disabled(struct sim_dev_item *item)
{
	if (!item->node)
		return 0;

	pr_err("%s is enabled: write 0 to its enable file first\n", sim_name(item));
	return -EBUSY;
}

int sim_parse_number(const char *text, const char *what, u32 least, u32 most, u32 *out)
{
	u32 value;

	if (kstrtou32(text, 10, &value) || value < least || value > most) {
		pr_err("%s must be from %u to %u\n", what, least, most);
		return -EINVAL;
	}
	*out = value;
	return 0;
}

ssize_t sim_show(struct config_item *item, char *page,
		 int (*get)(struct config_item *item, char *page))
{
	int length;

	mutex_lock(&sim_subsys.su_mutex);
	length = get(item, page);
	mutex_unlock(&sim_subsys.su_mutex);
	return length;
}

/* Give @set the text without the white space around it. */
ssize_t sim_store(struct config_item *item, const char *page, size_t count,
		  int (*set)(struct config_item *item, char *text), bool fixed)
{
	/* Only a device's directory can have others made in it. */
	struct sim_dev_item *owner = item->ci_type->ct_group_ops ? to_dev_item(item) :
								   to_port_item(item)->owner;
	char text[192];
	int err;

	if (strscpy(text, page, sizeof(text)) != count)
		return -EINVAL;

	mutex_lock(&sim_subsys.su_mutex);
	err = (fixed ? sim_check_disabled(owner) : 0) ?: set(item, strim(text));
	mutex_unlock(&sim_subsys.su_mutex);
	return err ?: count;
}

/* configfs cannot refuse this, and a device cannot lose a port. */
static void sim_drop_port(struct config_group *parent, struct config_item *item)
{
	sim_disable(to_dev_item(&parent->cg_item));
	config_item_put(item);
}

static int sim_get_enable(struct config_item *item, char *page)
{
	return sprintf(page, "%d\n", !!to_dev_item(item)->node);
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
	const struct sim_node_config *config = &to_dev_item(item)->config;

	if (config->max_lso)
		return sprintf(page, "%u\n", config->max_lso);
	return sprintf(page, "%s\n", config->lso ? "on" : "off");
}

static int sim_set_lso(struct config_item *item, char *text)
{
	struct sim_node_config *config = &to_dev_item(item)->config;
	bool lso = strcasecmp(text, "off");
	u32 max_lso = 0;

	if (lso && strcasecmp(text, "on") &&
	    sim_parse_number(text, "lso, unless on or off,", SIM_MIN_LSO, SIM_MAX_LSO, &max_lso))
		return -EINVAL;

	config->lso = lso;
	config->max_lso = max_lso;
	return 0;
}
SIM_FIXED_ATTR(lso);

static int sim_get_node_type(struct config_item *item, char *page)
{
	return sprintf(page, "%s\n",
		       to_dev_item(item)->config.node_type == RDMA_NODE_IB_CA ? "ca" : "switch");
}

static int sim_set_node_type(struct config_item *item, char *text)
{
	bool ca = !strcasecmp(text, "ca");

	if (!ca && strcasecmp(text, "switch")) {
		pr_err("node_type must be ca or switch\n");
		return -EINVAL;
	}
	to_dev_item(item)->config.node_type = ca ? RDMA_NODE_IB_CA : RDMA_NODE_IB_SWITCH;
	return 0;
}
SIM_FIXED_ATTR(node_type);

#define SIM_DEV_NUMBER(name, ...) \
	SIM_NUMBER_ATTR(name, to_dev_item(item)->config, true, 0, __VA_ARGS__)

SIM_DEV_NUMBER(user_verbs, 0, 1);
SIM_DEV_NUMBER(max_qp, 1, SIM_MAX_QP);
SIM_DEV_NUMBER(max_qp_wr, 1, SIM_MAX_WR);
SIM_DEV_NUMBER(max_send_sge, 1, SIM_MAX_SGE);
SIM_DEV_NUMBER(max_recv_sge, 1, SIM_MAX_SGE);
SIM_DEV_NUMBER(max_sge_rd, 1, SIM_MAX_SGE);
SIM_DEV_NUMBER(max_inline_data, 0, SIM_MAX_INLINE);
SIM_DEV_NUMBER(max_qp_rd_atom, 0, SIM_MAX_RD_ATOMIC);
SIM_DEV_NUMBER(max_cqe, 1, SIM_MAX_CQE);
SIM_DEV_NUMBER(max_srq_wr, 1, SIM_MAX_WR);
SIM_DEV_NUMBER(max_mr, 1, SIM_MAX_MR);
SIM_DEV_NUMBER(max_fast_reg_page_list_len, 1, SIM_MAX_MR_PAGES);

static const struct sim_node_config sim_default_config = {
	.node_type = RDMA_NODE_IB_CA,
	.max_qp = SIM_MAX_QP,
	.max_qp_wr = SIM_MAX_WR,
	.max_send_sge = SIM_MAX_SGE,
	.max_recv_sge = SIM_MAX_SGE,
	.max_sge_rd = SIM_MAX_SGE,
	.max_inline_data = SIM_MAX_INLINE,
	.max_qp_rd_atom = SIM_MAX_RD_ATOMIC,
	.max_cqe = SIM_MAX_CQE,
	.max_srq_wr = SIM_MAX_WR,
	.max_mr = SIM_MAX_MR,
	.max_fast_reg_page_list_len = SIM_MAX_MR_PAGES,
};

static struct configfs_attribute *sim_dev_attrs[] = {
	&sim_attr_enable,
	&sim_attr_lso,
	&sim_attr_node_type,
	&sim_attr_user_verbs,
	&sim_attr_max_qp,
	&sim_attr_max_qp_wr,
	&sim_attr_max_send_sge,
	&sim_attr_max_recv_sge,
	&sim_attr_max_sge_rd,
	&sim_attr_max_inline_data,
	&sim_attr_max_qp_rd_atom,
	&sim_attr_max_cqe,
	&sim_attr_max_srq_wr,
	&sim_attr_max_mr,
	&sim_attr_max_fast_reg_page_list_len,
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

struct config_group *sim_make_dev(struct config_group *parent, const char *name)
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
	item->config = sim_default_config;
	item->config.user_verbs = READ_ONCE(user_verbs);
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

void sim_drop_dev(struct config_group *parent, struct config_item *item)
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

int sim_configfs_init(void)
{
	config_group_init_type_name(&sim_subsys.su_group, KBUILD_MODNAME, &sim_root_type);
	mutex_init(&sim_subsys.su_mutex);
	return configfs_register_subsystem(&sim_subsys);
}

void sim_configfs_exit(void)
{
	configfs_unregister_subsystem(&sim_subsys);
}
