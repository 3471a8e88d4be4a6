// SPDX-License-Identifier: GPL-2.0
/*
 * An InfiniBand port's subnet management agent. ib_core does the hop handling
 * of directed routes. There is one data VL and no M_Key protection.
 */
#include <linux/bitfield.h>
#include <rdma/ib_smi.h>

#include "sim.h"

#define SIM_SMP_CLASS_VERSION	1

/* Most bytes of struct ib_port_info hold two fields. */
#define HIGH			GENMASK(7, 4)
#define LOW			GENMASK(3, 0)
#define NIBBLES(high, low)	((high) << 4 | (low))

#define PORT_INFO_PORT		GENMASK(30, 0)
#define PORT_INFO_LMC		GENMASK(2, 0)
#define PORT_INFO_REREGISTER	BIT(7)
#define PORT_INFO_TIMEOUT	GENMASK(4, 0)
#define PORT_INFO_VL0		1
/* 4.096 us * 2^18: about a second, as the host may be emulated. */
#define PORT_INFO_RESPONSE_TIME	18
#define PKEY_TABLE_BLOCK	GENMASK(15, 0)

static void sim_get_node_info(const struct sim_port *port, struct ib_node_info *info)
{
	const struct ib_device *ibdev = &port->dev->ibdev;

	*info = (struct ib_node_info){
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = SIM_SMP_CLASS_VERSION,
		.node_type = ibdev->node_type,
		.num_ports = min_t(u32, ibdev->phys_port_cnt, U8_MAX - 1),
		.sys_guid = ibdev->node_guid,
		.node_guid = ibdev->node_guid,
		.port_guid = sim_port_guid(port),
		.partition_cap = cpu_to_be16(SIM_PKEYS),
		.local_port_num = port->num,
	};
}

static void sim_get_port_info(const struct sim_port *port, struct ib_port_info *info)
{
	const u8 speeds = IB_SPEED_SDR | IB_SPEED_DDR | IB_SPEED_QDR;
	const u8 widths = IB_WIDTH_1X | IB_WIDTH_4X;

	*info = (struct ib_port_info){
		.gid_prefix = port->prefix,
		.lid = cpu_to_be16(port->lid),
		.sm_lid = cpu_to_be16(port->sm_lid),
		.cap_mask = cpu_to_be32(port->cap_mask),
		.local_port_num = port->num,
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
		.inittypereply_mtucap = IB_MTU_4096,
		.operationalvl_pei_peo_fpi_fpo = NIBBLES(PORT_INFO_VL0, 0),
		.pkey_violations = cpu_to_be16(port->pkey_violations),
		.qkey_violations = cpu_to_be16(port->qkey_violations),
		.guid_cap = 1,
		.clientrereg_resv_subnetto = port->subnet_timeout,
		.resv_resptimevalue = PORT_INFO_RESPONSE_TIME,
	};
}

/* Zero leaves either state alone. */
static bool sim_can_enter(const struct sim_port *port, u8 state, u8 phys_state)
{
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

	if (max(lid, sm_lid) >= be16_to_cpu(IB_MULTICAST_LID_BASE) ||
	    mtu < IB_MTU_256 || mtu > IB_MTU_4096 || !sim_can_enter(port, state, phys_state))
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
	if (!info->pkey_violations)
		port->pkey_violations = 0;
	if (!info->qkey_violations)
		port->qkey_violations = 0;
	sim_enter(port, state, phys_state);
	return true;
}

static u16 sim_port_info(struct sim_port *port, u32 modifier, const void *set, void *reply)
{
	u32 num = FIELD_GET(PORT_INFO_PORT, modifier);
	bool valid;

	if (num && num != port->num)
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	valid = !set || sim_set_port_info(port, set);
	sim_get_port_info(port, reply);
	return valid ? 0 : IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;
}

static u16 sim_pkey_table(struct sim_port *port, u32 modifier, const __be16 *set, __be16 *reply)
{
	bool changed = false;
	int i;

	if (FIELD_GET(PKEY_TABLE_BLOCK, modifier))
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

/* Fill in @reply's zeroed data, and return its status. */
static u16 sim_answer(struct sim_port *port, const struct ib_smp *smp, void *reply)
{
	const void *set = smp->method == IB_MGMT_METHOD_SET ? smp->data : NULL;
	u32 modifier = be32_to_cpu(smp->attr_mod);

	if (smp->base_version != IB_MGMT_BASE_VERSION ||
	    smp->class_version != SIM_SMP_CLASS_VERSION)
		return IB_MGMT_MAD_STATUS_BAD_VERSION;

	if (smp->attr_id == IB_SMP_ATTR_PORT_INFO)
		return sim_port_info(port, modifier, set, reply);
	if (smp->attr_id == IB_SMP_ATTR_PKEY_TABLE)
		return sim_pkey_table(port, modifier, set, reply);
	if (set)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;

	if (smp->attr_id == IB_SMP_ATTR_NODE_INFO)
		sim_get_node_info(port, reply);
	else if (smp->attr_id == IB_SMP_ATTR_NODE_DESC)
		memcpy(reply, port->dev->ibdev.node_desc, IB_DEVICE_NODE_DESC_MAX);
	else if (smp->attr_id == IB_SMP_ATTR_GUID_INFO)
		*(__be64 *)reply = sim_port_guid(port);
	else
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	return modifier ? IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE : 0;
}

/* SMInfo, traps and responses are for a subnet manager. */
static bool sim_is_for_agent(const struct ib_smp *smp)
{
	return (smp->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
		smp->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) &&
	       (smp->method == IB_MGMT_METHOD_GET || smp->method == IB_MGMT_METHOD_SET) &&
	       smp->attr_id != IB_SMP_ATTR_SM_INFO;
}

static int sim_process_mad(struct ib_device *ibdev, int flags, u32 num, const struct ib_wc *wc,
			   const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			   size_t *out_size, u16 *out_pkey_index)
{
	const struct ib_smp *smp = (const struct ib_smp *)in;
	struct sim_port *port = to_sim_port(ibdev, num);
	struct ib_smp *reply = (struct ib_smp *)out;

	if (sim_port_medium(port) != SIM_MEDIUM_IB || !sim_is_for_agent(smp))
		return IB_MAD_RESULT_SUCCESS;

	*reply = *smp;
	reply->method = IB_MGMT_METHOD_GET_RESP;
	memset(reply->data, 0, sizeof(reply->data));

	sim_link_lock(port);
	reply->status = cpu_to_be16(sim_answer(port, smp, reply->data));
	sim_link_unlock(port);

	if (smp->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		reply->status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

const struct ib_device_ops sim_sma_ops = {
	.process_mad = sim_process_mad,
};
