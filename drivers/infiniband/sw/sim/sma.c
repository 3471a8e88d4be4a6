// SPDX-License-Identifier: GPL-2.0
/* The subnet management agent of an InfiniBand node. It has one data VL and no M_Key. */
#include <linux/bitfield.h>
#include <rdma/ib_smi.h>

#include "sim.h"

/* Most bytes of struct ib_port_info hold two fields. */
#define HIGH			GENMASK(7, 4)
#define LOW			GENMASK(3, 0)
#define NIBBLES(high, low)	((high) << 4 | (low))

#define PORT_INFO_PORT		GENMASK(30, 0)
#define PORT_INFO_LMC		GENMASK(2, 0)
#define PORT_INFO_REREGISTER	BIT(7)
#define PORT_INFO_TIMEOUT	GENMASK(4, 0)
#define PORT_INFO_VL0		1
#define PORT_INFO_ENFORCE_IN	BIT(3)
#define PORT_INFO_ENFORCE_OUT	BIT(2)
#define PKEY_TABLE_BLOCK	GENMASK(15, 0)
#define PKEY_TABLE_PORT		GENMASK(31, 16)

static void sim_get_node_info(const struct sim_port *in, struct ib_node_info *info)
{
	const struct sim_node *node = in->node;

	*info = (struct ib_node_info){
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = 1,
		.node_type = node->config.node_type,
		.num_ports = min_t(u32, node->num_ports, SIM_MAX_SWITCH_PORT),
		.sys_guid = node->guid,
		.node_guid = node->guid,
		.port_guid = sim_port_guid(in),
		.partition_cap = cpu_to_be16(SIM_PKEYS),
		.device_id = cpu_to_be16(SIM_PART_ID),
		.local_port_num = in->num,
		.vendor_id = { SIM_OUI >> 16, (SIM_OUI >> 8) & 0xff, SIM_OUI & 0xff },
	};
}

static void sim_get_port_info(const struct sim_port *port, struct ib_port_info *info)
{
	const u8 speeds = IB_SPEED_SDR | IB_SPEED_DDR | IB_SPEED_QDR;
	const u8 widths = IB_WIDTH_1X | IB_WIDTH_4X;
	u8 enforced = (port->enforce_inbound ? PORT_INFO_ENFORCE_IN : 0) |
		      (port->enforce_outbound ? PORT_INFO_ENFORCE_OUT : 0);

	*info = (struct ib_port_info){
		.gid_prefix = port->prefix,
		.lid = cpu_to_be16(port->lid),
		.sm_lid = cpu_to_be16(port->sm_lid),
		.cap_mask = cpu_to_be32(port->cap_mask),
		.link_width_enabled = widths,
		.link_width_supported = widths,
		.link_width_active = IB_WIDTH_4X,
		.linkspeed_portstate = NIBBLES(speeds, port->state),
		.portphysstate_linkdown = NIBBLES(sim_port_phys_state(port),
						  IB_PORT_PHYS_STATE_POLLING),
		.mkeyprot_resv_lmc = port->lmc,
		.linkspeedactive_enabled = NIBBLES(IB_SPEED_QDR, speeds),
		.neighbormtu_mastersmsl = NIBBLES(port->mtu, port->sm_sl),
		.vlcap_inittype = NIBBLES(PORT_INFO_VL0, 0),
		.inittypereply_mtucap = sim_port_max_mtu(port),
		.operationalvl_pei_peo_fpi_fpo = NIBBLES(PORT_INFO_VL0, enforced),
		.pkey_violations = cpu_to_be16(port->pkey_violations),
		.qkey_violations = cpu_to_be16(port->qkey_violations),
		.guid_cap = 1,
		.clientrereg_resv_subnetto = port->subnet_timeout,
		.resv_resptimevalue = SIM_RESPONSE_TIME,
	};
}

/* Zero leaves either state alone. */
static bool sim_can_enter(const struct sim_port *port, u8 state, u8 phys_state)
{
	/* A switch's port 0 has no link. */
	if (!port->num)
		return !state && !phys_state;
	if (phys_state)
		return state <= IB_PORT_DOWN && phys_state <= IB_PORT_PHYS_STATE_DISABLED;
	if (state == IB_PORT_ARMED || state == IB_PORT_ACTIVE)
		return port->state == state || port->state == state - 1;
	return state <= IB_PORT_DOWN;
}

static void sim_enter(struct sim_port *port, u8 state, u8 phys_state)
{
	if (phys_state)
		port->disabled = phys_state == IB_PORT_PHYS_STATE_DISABLED;

	if (phys_state || state == IB_PORT_DOWN) {
		/* Both ends lose the link, and train again if they may. */
		sim_port_set_state(port, IB_PORT_DOWN);
		if (port->peer && sim_port_medium(port->peer) == SIM_MEDIUM_IB)
			sim_port_set_state(port->peer, IB_PORT_DOWN);
		sim_link_update(port);
	} else if (state) {
		sim_port_set_state(port, state);
	}
}

/* One bad field refuses the whole request. */
static bool sim_set_port_info(struct sim_port *port, const struct ib_port_info *info)
{
	u8 phys_state = FIELD_GET(HIGH, info->portphysstate_linkdown);
	u8 state = FIELD_GET(LOW, info->linkspeed_portstate);
	u8 sm_sl = FIELD_GET(LOW, info->neighbormtu_mastersmsl);
	u8 mtu = FIELD_GET(HIGH, info->neighbormtu_mastersmsl);
	u8 lmc = FIELD_GET(PORT_INFO_LMC, info->mkeyprot_resv_lmc);
	u16 sm_lid = be16_to_cpu(info->sm_lid);
	u16 lid = be16_to_cpu(info->lid);

	if (max(lid, sm_lid) >= SIM_FIRST_MLID || mtu < IB_MTU_256 ||
	    mtu > sim_port_max_mtu(port) || !sim_can_enter(port, state, phys_state))
		return false;

	/* Whoever an event wakes must wait for the lock, and so sees all of this. */
	if (port->prefix != info->gid_prefix)
		sim_port_event(port, IB_EVENT_GID_CHANGE);
	if (port->lid != lid || port->lmc != lmc)
		sim_port_event(port, IB_EVENT_LID_CHANGE);
	if (port->sm_lid != sm_lid || port->sm_sl != sm_sl)
		sim_port_event(port, IB_EVENT_SM_CHANGE);
	if (info->clientrereg_resv_subnetto & PORT_INFO_REREGISTER)
		sim_port_event(port, IB_EVENT_CLIENT_REREGISTER);

	port->prefix = info->gid_prefix;
	port->lid = lid;
	port->lmc = lmc;
	port->sm_lid = sm_lid;
	port->sm_sl = sm_sl;
	port->mtu = mtu;
	port->subnet_timeout = FIELD_GET(PORT_INFO_TIMEOUT, info->clientrereg_resv_subnetto);
	if (!port->dev && port->num) {
		u8 enforce = info->operationalvl_pei_peo_fpi_fpo;

		port->enforce_inbound = enforce & PORT_INFO_ENFORCE_IN;
		port->enforce_outbound = enforce & PORT_INFO_ENFORCE_OUT;
	}
	if (!info->pkey_violations)
		port->pkey_violations = 0;
	if (!info->qkey_violations)
		port->qkey_violations = 0;
	sim_enter(port, state, phys_state);
	return true;
}

static u16 sim_port_info(struct sim_port *in, u32 modifier, const void *set,
			 struct ib_port_info *reply)
{
	u32 num = FIELD_GET(PORT_INFO_PORT, modifier);
	struct sim_port *port = in->dev ? in : sim_node_port(in->node, num);
	bool valid;

	/* A device answers only for the port that was asked. */
	if (!port || (num && num != port->num))
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	if (!set)
		port->change_unread = false;
	valid = !set || sim_set_port_info(port, set);
	sim_get_port_info(port, reply);
	reply->local_port_num = in->num;
	return valid ? 0 : IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;
}

static u16 sim_pkey_table(struct sim_port *in, u32 modifier, const __be16 *set, __be16 *reply)
{
	u32 num = FIELD_GET(PKEY_TABLE_PORT, modifier);
	struct sim_port *port = in->dev ? in : sim_node_port(in->node, num);
	bool changed = false;
	int i;

	if (!port || FIELD_GET(PKEY_TABLE_BLOCK, modifier))
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	BUILD_BUG_ON(sizeof(port->pkeys) != IB_SMP_DATA_SIZE);
	for (i = 0; i < SIM_PKEYS; i++) {
		if (set && port->pkeys[i] != be16_to_cpu(set[i])) {
			port->pkeys[i] = be16_to_cpu(set[i]);
			changed = true;
		}
		reply[i] = cpu_to_be16(port->pkeys[i]);
	}
	if (changed)
		sim_port_event(port, IB_EVENT_PKEY_CHANGE);
	return 0;
}

u16 sim_sma_answer(struct sim_port *in, const struct ib_mad *request, struct ib_mad *reply)
{
	const struct ib_smp *smp = (const struct ib_smp *)request;
	const void *set = smp->method == IB_MGMT_METHOD_SET ? smp->data : NULL;
	void *data = ((struct ib_smp *)reply)->data;
	u32 modifier = be32_to_cpu(smp->attr_mod);
	__be16 id = smp->attr_id;

	if (id == IB_SMP_ATTR_PORT_INFO)
		return sim_port_info(in, modifier, set, data);
	if (id == IB_SMP_ATTR_PKEY_TABLE)
		return sim_pkey_table(in, modifier, set, data);

	if (!set && id == IB_SMP_ATTR_NODE_INFO)
		sim_get_node_info(in, data);
	else if (!set && id == IB_SMP_ATTR_NODE_DESC)
		memcpy(data, in->dev ? in->dev->ibdev.node_desc : in->node->name,
		       IB_DEVICE_NODE_DESC_MAX);
	else if (!set && id == IB_SMP_ATTR_GUID_INFO)
		*(__be64 *)data = sim_port_guid(in);
	else if (!in->dev)
		return sim_switch_attribute(to_sim_switch(in->node), id, modifier, set, data);
	else
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	return modifier ? IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE : 0;
}
