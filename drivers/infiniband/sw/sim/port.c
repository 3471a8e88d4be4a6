// SPDX-License-Identifier: GPL-2.0
/* A port's state, as ib_core sees it. */
#include "sim.h"

#define SIM_DEFAULT_PREFIX	cpu_to_be64(0xfe80000000000000ULL)

void sim_port_init(struct sim_port *port, const struct sim_port_config *config)
{
	port->config = *config;
	port->config.faults = (struct sim_faults){};
	if (port->num)
		sim_link_set_faults(port, &config->faults);
	port->state = IB_PORT_DOWN;
	port->mtu = sim_port_max_mtu(port);
	port->prefix = SIM_DEFAULT_PREFIX;
	port->pkeys[0] = IB_DEFAULT_PKEY_FULL;
	INIT_LIST_HEAD(&port->gids);

	if (sim_port_is_eth(port))
		port->disabled = true;
	else
		port->cap_mask = IB_PORT_SYS_IMAGE_GUID_SUP |
				 (port->dev ? IB_PORT_CLIENT_REG_SUP : 0);
}

void sim_port_event(struct sim_port *port, enum ib_event_type type)
{
	struct ib_event event = { .element.port_num = port->num, .event = type };

	lockdep_assert_held(&sim_lock);

	/* ib_core waits for a device's events only once, while it unregisters. */
	if (!port->dev || port->dev->leaving)
		return;

	event.device = &port->dev->ibdev;
	ib_dispatch_event(&event);
}

void sim_port_set_state(struct sim_port *port, enum ib_port_state state)
{
	enum ib_port_state old = port->state;

	port->state = state;
	if (old != IB_PORT_DOWN && state == IB_PORT_DOWN)
		port->errors[SIM_LINK_DOWNED]++;
	if (!port->dev && old != state && (old == IB_PORT_DOWN || state == IB_PORT_DOWN)) {
		to_sim_switch(port->node)->port_state_changed = true;
		port->change_unread = true;
	}
	if (old != IB_PORT_ACTIVE && state == IB_PORT_ACTIVE)
		sim_port_event(port, IB_EVENT_PORT_ACTIVE);
	if (old == IB_PORT_ACTIVE && state != IB_PORT_ACTIVE)
		sim_port_event(port, IB_EVENT_PORT_ERR);
}

u8 sim_port_phys_state(const struct sim_port *port)
{
	if (port->state != IB_PORT_DOWN)
		return IB_PORT_PHYS_STATE_LINK_UP;
	return port->disabled ? IB_PORT_PHYS_STATE_DISABLED : IB_PORT_PHYS_STATE_POLLING;
}

/*
 * Whether an entry from @first to @last admits a packet with @pkey: the same
 * partition, and a full member on one side at least. *@index is that entry.
 */
bool sim_port_check_pkey(struct sim_port *port, u16 pkey, u16 first, u16 last, u16 *index)
{
	u16 partition = pkey & ~SIM_PKEY_FULL_MEMBER;

	for (*index = first; partition && *index <= last; ++*index) {
		u16 own = port->pkeys[*index];

		if ((own & ~SIM_PKEY_FULL_MEMBER) == partition &&
		    ((own | pkey) & SIM_PKEY_FULL_MEMBER))
			return true;
	}
	port->pkey_violations += port->pkey_violations < U16_MAX;
	return false;
}

static int sim_gid_table_len(const struct sim_port *port)
{
	return sim_port_is_eth(port) && sim_has_rdma(port->config.personality) ?
	       port->config.gids : 1;
}

static int sim_get_port_immutable(struct ib_device *ibdev, u32 num,
				  struct ib_port_immutable *immutable)
{
	const struct sim_port *port = to_sim_port(ibdev, num);

	immutable->core_cap_flags = port->config.personality->core_cap_flags;
	immutable->gid_tbl_len = sim_gid_table_len(port);
	immutable->pkey_tbl_len = sim_port_pkeys(port);
	if (sim_has_rdma(port->config.personality))
		immutable->max_mad_size = sim_port_medium(port) == SIM_MEDIUM_OPA ?
					  OPA_MGMT_MAD_SIZE : IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer sim_get_link_layer(struct ib_device *ibdev, u32 num)
{
	return sim_port_is_eth(to_sim_port(ibdev, num)) ?
	       IB_LINK_LAYER_ETHERNET : IB_LINK_LAYER_INFINIBAND;
}

static int sim_query_port(struct ib_device *ibdev, u32 num, struct ib_port_attr *attr)
{
	struct sim_port *port = to_sim_port(ibdev, num);

	mutex_lock(&sim_lock);
	*attr = (struct ib_port_attr){
		.subnet_prefix = be64_to_cpu(port->prefix),
		.state = port->state,
		.phys_state = sim_port_phys_state(port),
		.max_mtu = sim_port_max_mtu(port),
		.active_mtu = port->mtu,
		.phys_mtu = port->config.max_mtu,
		.max_msg_sz = port->config.max_msg_sz,
		.gid_tbl_len = sim_gid_table_len(port),
		.ip_gids = sim_port_is_eth(port),
		.pkey_tbl_len = sim_port_pkeys(port),
		.port_cap_flags = port->cap_mask,
		.bad_pkey_cntr = port->pkey_violations,
		.qkey_viol_cntr = port->qkey_violations,
		.lid = port->lid,
		.lmc = port->lmc,
		.sm_lid = port->sm_lid,
		.sm_sl = port->sm_sl,
		.subnet_timeout = port->subnet_timeout,
		.max_vl_num = 1,
		.active_width = IB_WIDTH_4X,
		.active_speed = IB_SPEED_QDR,
	};
	mutex_unlock(&sim_lock);
	return 0;
}

static int sim_modify_port(struct ib_device *ibdev, u32 num, int mask,
			   struct ib_port_modify *modify)
{
	struct sim_port *port = to_sim_port(ibdev, num);

	if (mask)
		return -EOPNOTSUPP;

	mutex_lock(&sim_lock);
	port->cap_mask |= modify->set_port_cap_mask;
	port->cap_mask &= ~modify->clr_port_cap_mask;
	mutex_unlock(&sim_lock);
	return 0;
}

static int sim_query_pkey(struct ib_device *ibdev, u32 num, u16 index, u16 *pkey)
{
	struct sim_port *port = to_sim_port(ibdev, num);

	if (index >= sim_port_pkeys(port))
		return -EINVAL;

	mutex_lock(&sim_lock);
	*pkey = port->pkeys[index];
	mutex_unlock(&sim_lock);
	return 0;
}

/* ib_core asks only about the one GID of a port that is not RoCE. */
static int sim_query_gid(struct ib_device *ibdev, u32 num, int index, union ib_gid *gid)
{
	struct sim_port *port = to_sim_port(ibdev, num);

	mutex_lock(&sim_lock);
	gid->global.subnet_prefix = port->prefix;
	gid->global.interface_id = sim_port_guid(port);
	mutex_unlock(&sim_lock);
	return 0;
}

const struct ib_device_ops sim_port_ops = {
	.get_port_immutable = sim_get_port_immutable,
	.get_link_layer = sim_get_link_layer,
	.query_port = sim_query_port,
	.modify_port = sim_modify_port,
	.query_pkey = sim_query_pkey,
	.query_gid = sim_query_gid,
};
