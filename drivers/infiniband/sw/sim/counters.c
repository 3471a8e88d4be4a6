// SPDX-License-Identifier: GPL-2.0
/* Packets by protocol, under each port's hw_counters. */
#include "sim.h"

/* In the order of enum sim_wire, then enum sim_counter. */
static const struct rdma_stat_desc sim_counter_descs[SIM_WIRES * SIM_COUNTERS] = {
	{ "ib_tx" }, { "ib_rx" }, { "ib_drop" }, { "ib_loopback" },
	{ "opa_tx" }, { "opa_rx" }, { "opa_drop" }, { "opa_loopback" },
	{ "roce_v1_tx" }, { "roce_v1_rx" }, { "roce_v1_drop" }, { "roce_v1_loopback" },
	{ "roce_v2_tx" }, { "roce_v2_rx" }, { "roce_v2_drop" }, { "roce_v2_loopback" },
};

/* @to is what sim_link_route() said. A drop counts at the port that made it. */
void sim_count(struct sim_port *from, struct sim_port *to, enum sim_wire wire, u32 packets,
	       bool accepted)
{
	if (to && to != from) {
		from->counters[wire][SIM_TX] += packets;
		to->counters[wire][accepted ? SIM_RX : SIM_DROP] += packets;
	} else {
		from->counters[wire][accepted ? SIM_LOOPBACK : SIM_DROP] += packets;
	}
}

static struct rdma_hw_stats *sim_alloc_hw_port_stats(struct ib_device *ibdev, u32 num)
{
	return rdma_alloc_hw_stats_struct(compat_stat_descs(sim_counter_descs),
					  ARRAY_SIZE(sim_counter_descs), 0);
}

static int sim_get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 num,
			    int index)
{
	struct sim_port *port = to_sim_port(ibdev, num);

	mutex_lock(&port->dev->lock);
	memcpy(stats->value, port->counters, sizeof(port->counters));
	mutex_unlock(&port->dev->lock);
	return ARRAY_SIZE(sim_counter_descs);
}

const struct ib_device_ops sim_counter_ops = {
	.alloc_hw_port_stats = sim_alloc_hw_port_stats,
	.get_hw_stats = sim_get_hw_stats,
};
