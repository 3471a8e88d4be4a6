/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making and cabling devices and switches: see Documentation/ABI/testing/configfs-rdma_sim.
 * The subsystem's su_mutex guards everything here.
 */
#ifndef SIM_CONFIGFS_H
#define SIM_CONFIGFS_H

#include <linux/configfs.h>

#include "sim.h"

/* @node exists, and @hash is hashed, while the device or switch is enabled. */
struct sim_dev_item {
	struct config_group group;
	struct sim_node_config config;
	struct sim_node *node;
	struct hlist_node hash;
};

struct sim_port_item {
	struct config_group group;
	struct sim_dev_item *owner;
	u32 num;
	struct sim_port_config config;
};

static inline struct sim_dev_item *to_dev_item(struct config_item *item)
{
	return container_of(to_config_group(item), struct sim_dev_item, group);
}

static inline struct sim_port_item *to_port_item(struct config_item *item)
{
	return container_of(to_config_group(item), struct sim_port_item, group);
}

static inline const char *sim_name(struct sim_dev_item *item)
{
	return config_item_name(&item->group.cg_item);
}

#define __SIM_ATTR(id, text, fixed)							\
static ssize_t sim_show##id(struct config_item *item, char *page)			\
{											\
	return sim_show(item, page, sim_get##id);					\
}											\
static ssize_t sim_store##id(struct config_item *item, const char *page, size_t n)	\
{											\
	return sim_store(item, page, n, sim_set##id, fixed);				\
}											\
static struct configfs_attribute sim_attr##id = {					\
	.ca_name = text, .ca_mode = 0644, .ca_owner = THIS_MODULE,			\
	.show = sim_show##id, .store = sim_store##id,					\
}

/* Make a file of sim_get_NAME() and sim_set_NAME(), which run under su_mutex. */
#define SIM_ATTR(name) __SIM_ATTR(_##name, #name, false)
/* The same, for what cannot be written while the device is enabled */
#define SIM_FIXED_ATTR(name) __SIM_ATTR(_##name, #name, true)

/* A file for the u32 @name in @config, an expression of "item". @then follows a write. */
#define SIM_NUMBER_ATTR(name, config, fixed, then, least, most)				\
static u32 *sim_field_##name(struct config_item *item)					\
{											\
	return &(config).name;								\
}											\
static int sim_get_##name(struct config_item *item, char *page)				\
{											\
	return sprintf(page, "%u\n", *sim_field_##name(item));				\
}											\
static int sim_set_##name(struct config_item *item, char *text)				\
{											\
	u32 *field = sim_field_##name(item);						\
											\
	return sim_parse_number(text, #name, least, most, field) ?: (then);		\
}											\
__SIM_ATTR(_##name, #name, fixed)

/* configfs.c */
extern struct configfs_subsystem sim_subsys;

ssize_t sim_show(struct config_item *item, char *page,
		 int (*get)(struct config_item *item, char *page));
ssize_t sim_store(struct config_item *item, const char *page, size_t count,
		  int (*set)(struct config_item *item, char *text), bool fixed);
int sim_parse_number(const char *text, const char *what, u32 least, u32 most, u32 *out);
struct config_group *sim_make_dev(struct config_group *parent, const char *name);
void sim_drop_dev(struct config_group *parent, struct config_item *item);
struct sim_node *sim_find_enabled(const char *name);
int sim_enable(struct sim_dev_item *item);
int sim_check_disabled(struct sim_dev_item *item);

/* configfs_port.c */
struct config_group *sim_make_port(struct config_group *parent, const char *name);
int sim_plug(struct sim_port *port, char *text);

#endif /* SIM_CONFIGFS_H */
