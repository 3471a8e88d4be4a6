// SPDX-License-Identifier: GPL-2.0
/* The performance management agent, which perfquery and sysfs ask for a port's counters. */
#include <rdma/ib_pma.h>

#include "sim.h"

/* Where PortCounters' CounterSelect has the first four of enum sim_traffic */
#define PORT_COUNTERS_TRAFFIC_SHIFT 12

static void sim_clear(u64 *counters, u32 count, unsigned long select)
{
	u32 i;

	for_each_set_bit(i, &select, count)
		counters[i] = 0;
}

/* These stop at their highest value. */
#define SATURATED(bits, value) min_t(u64, value, U##bits##_MAX)

static void sim_port_counters(struct sim_port *port, u16 clear, struct ib_pma_portcounters *reply)
{
	const u64 *traffic = port->traffic, *errors = port->errors;

	sim_clear(port->errors, SIM_ERROR_COUNTERS, clear);
	sim_clear(port->traffic, SIM_XMIT_UNICAST, clear >> PORT_COUNTERS_TRAFFIC_SHIFT);

	reply->link_downed_counter = SATURATED(8, errors[SIM_LINK_DOWNED]);
	reply->port_rcv_errors = cpu_to_be16(SATURATED(16, errors[SIM_RCV_ERRORS]));
	reply->port_rcv_switch_relay_errors = cpu_to_be16(SATURATED(16, errors[SIM_RELAY_ERRORS]));
	reply->port_xmit_discards = cpu_to_be16(SATURATED(16, errors[SIM_XMIT_DISCARDS]));
	reply->port_xmit_constraint_errors = SATURATED(8, errors[SIM_XMIT_CONSTRAINT]);
	reply->port_rcv_constraint_errors = SATURATED(8, errors[SIM_RCV_CONSTRAINT]);
	reply->port_xmit_data = cpu_to_be32(SATURATED(32, traffic[SIM_XMIT_WORDS]));
	reply->port_rcv_data = cpu_to_be32(SATURATED(32, traffic[SIM_RCV_WORDS]));
	reply->port_xmit_packets = cpu_to_be32(SATURATED(32, traffic[SIM_XMIT_PACKETS]));
	reply->port_rcv_packets = cpu_to_be32(SATURATED(32, traffic[SIM_RCV_PACKETS]));
}

static void sim_port_counters_ext(struct sim_port *port, u16 clear,
				  struct ib_pma_portcounters_ext *reply)
{
	const u64 *traffic = port->traffic;

	sim_clear(port->traffic, SIM_TRAFFIC_COUNTERS, clear);

	reply->port_xmit_data = cpu_to_be64(traffic[SIM_XMIT_WORDS]);
	reply->port_rcv_data = cpu_to_be64(traffic[SIM_RCV_WORDS]);
	reply->port_xmit_packets = cpu_to_be64(traffic[SIM_XMIT_PACKETS]);
	reply->port_rcv_packets = cpu_to_be64(traffic[SIM_RCV_PACKETS]);
	reply->port_unicast_xmit_packets = cpu_to_be64(traffic[SIM_XMIT_UNICAST]);
	reply->port_unicast_rcv_packets = cpu_to_be64(traffic[SIM_RCV_UNICAST]);
	reply->port_multicast_xmit_packets = cpu_to_be64(traffic[SIM_XMIT_MULTICAST]);
	reply->port_multicast_rcv_packets = cpu_to_be64(traffic[SIM_RCV_MULTICAST]);
}

static void sim_class_port_info(struct ib_class_port_info *info)
{
	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = 1;
	info->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	ib_set_cpi_resp_time(info, SIM_RESPONSE_TIME);
}

u16 sim_pma_answer(struct sim_port *in, const struct ib_mad *request, struct ib_mad *reply)
{
	/* Both counter attributes start alike. */
	const struct ib_pma_portcounters *asked = (void *)((struct ib_pma_mad *)request)->data;
	struct ib_pma_portcounters *answer = (void *)((struct ib_pma_mad *)reply)->data;
	struct sim_port *port = sim_node_port(in->node, asked->port_select);
	bool set = request->mad_hdr.method == IB_MGMT_METHOD_SET;
	u16 clear = set ? be16_to_cpu(asked->counter_select) : 0;
	__be16 id = request->mad_hdr.attr_id;

	if (id == IB_PMA_CLASS_PORT_INFO && !set) {
		sim_class_port_info((void *)answer);
		return 0;
	}
	if (id != IB_PMA_PORT_COUNTERS && id != IB_PMA_PORT_COUNTERS_EXT)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	if (!port)
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	answer->port_select = asked->port_select;
	answer->counter_select = asked->counter_select;
	if (id == IB_PMA_PORT_COUNTERS)
		sim_port_counters(port, clear, answer);
	else
		sim_port_counters_ext(port, clear, (void *)answer);
	return 0;
}
