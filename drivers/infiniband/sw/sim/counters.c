// SPDX-License-Identifier: GPL-2.0
/* Packets by protocol, and misuses, under each port's hw_counters. */
#include "sim.h"

/* In the order of enum sim_wire, then enum sim_counter. */
static const struct rdma_stat_desc sim_counter_descs[SIM_WIRES * SIM_COUNTERS + 1] = {
	{ "ib_tx" }, { "ib_rx" }, { "ib_drop" }, { "ib_loopback" },
	{ "opa_tx" }, { "opa_rx" }, { "opa_drop" }, { "opa_loopback" },
	{ "roce_v1_tx" }, { "roce_v1_rx" }, { "roce_v1_drop" }, { "roce_v1_loopback" },
	{ "roce_v2_tx" }, { "roce_v2_rx" }, { "roce_v2_drop" }, { "roce_v2_loopback" },
	{ "misuse" },
};

/* @to is what sim_route() said. Cables and switches count what they lose themselves. */
void sim_count(const struct sim_packets *packets, struct sim_port *to, bool accepted)
{
	enum sim_counter counter = packets->hops ? SIM_RX : SIM_LOOPBACK;

	if (!to || !accepted)
		counter = SIM_DROP;
	(to ?: packets->from)->counters[packets->av->wire][counter] += packets->count;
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

	mutex_lock(&sim_lock);
	memcpy(stats->value, port->counters, sizeof(port->counters));
	mutex_unlock(&sim_lock);
	stats->value[SIM_WIRES * SIM_COUNTERS] = atomic_read(&port->misuses);
	return ARRAY_SIZE(sim_counter_descs);
}

const struct ib_device_ops sim_counter_ops = {
	.alloc_hw_port_stats = sim_alloc_hw_port_stats,
	.get_hw_stats = sim_get_hw_stats,
};
