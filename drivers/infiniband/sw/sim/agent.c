// SPDX-License-Identifier: GPL-2.0
/*
 * Bringing management packets to a node's agents. On a device ib_core does the
 * rest. A switch has no ib_core, so its replies and directed routes are here.
 */
#include <rdma/ib_smi.h>

#include "verbs.h"

#define SIM_CLASS_VERSION 1

static bool sim_is_directed(const struct ib_mad_hdr *header)
{
	return header->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static bool sim_is_smp(const struct ib_mad_hdr *header)
{
	return header->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED || sim_is_directed(header);
}

/* SMInfo, traps and responses are for a subnet manager. */
static bool sim_is_for_agent(const struct ib_mad_hdr *header)
{
	if (header->method != IB_MGMT_METHOD_GET && header->method != IB_MGMT_METHOD_SET)
		return false;
	return sim_is_smp(header) ? header->attr_id != IB_SMP_ATTR_SM_INFO :
				    header->mgmt_class == IB_MGMT_CLASS_PERF_MGMT;
}

static void sim_answer(struct sim_port *in, const struct ib_mad *request, struct ib_mad *reply)
{
	const struct ib_mad_hdr *header = &request->mad_hdr;
	u16 status;

	*reply = *request;
	reply->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	if (sim_is_smp(header))
		memset(((struct ib_smp *)reply)->data, 0, IB_SMP_DATA_SIZE);
	else
		memset(reply->data, 0, sizeof(reply->data));

	if (header->base_version != IB_MGMT_BASE_VERSION ||
	    header->class_version != SIM_CLASS_VERSION)
		status = IB_MGMT_MAD_STATUS_BAD_VERSION;
	else if (sim_is_smp(header))
		status = sim_sma_answer(in, request, reply);
	else
		status = sim_pma_answer(in, request, reply);

	reply->mad_hdr.status = cpu_to_be16(status);
	if (sim_is_directed(header))
		reply->mad_hdr.status |= IB_SMP_DIRECTION;
}

static int sim_process_mad(struct ib_device *ibdev, int flags, u32 num, const struct ib_wc *wc,
			   const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			   size_t *out_size, u16 *out_pkey_index)
{
	struct sim_port *port = to_sim_port(ibdev, num);

	if (sim_port_medium(port) != SIM_MEDIUM_IB || !sim_is_for_agent(&in->mad_hdr))
		return IB_MAD_RESULT_SUCCESS;

	mutex_lock(&sim_lock);
	sim_answer(port, in, out);
	mutex_unlock(&sim_lock);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

const struct ib_device_ops sim_agent_ops = {
	.process_mad = sim_process_mad,
};

static bool sim_answer_in_place(struct sim_datagram *datagram)
{
	struct ib_mad request = *(struct ib_mad *)datagram->frame;

	if (!sim_is_for_agent(&request.mad_hdr))
		return false;
	sim_answer(datagram->packet.arrival, &request, datagram->frame);
	return true;
}

/* Make @datagram one that the switch sends by port @num: 0 lets its table choose. */
static bool sim_send_on(struct sim_datagram *datagram, u32 num, u32 dlid)
{
	datagram->packet.from = sim_node_port(datagram->packet.arrival->node, num);
	datagram->av = (struct sim_av){ .wire = SIM_WIRE_IB, .dlid = dlid, .sl = datagram->av.sl };
	/* Only a directed route can take a packet out of a port that has no LID. */
	return datagram->packet.from && !num == (dlid != SIM_PERMISSIVE_LID);
}

/* A route may start with a part that goes by LID, but must end with the directed one. */
static bool sim_follow_route(struct sim_datagram *datagram)
{
	struct ib_smp *smp = datagram->frame;

	if (smp->hop_cnt >= IB_SMP_MAX_PATH_HOPS || smp->hop_ptr > smp->hop_cnt ||
	    smp->dr_dlid != IB_LID_PERMISSIVE)
		return false;

	if (!ib_get_smp_direction(smp)) {
		if (smp->hop_ptr)
			smp->return_path[smp->hop_ptr] = datagram->packet.arrival->num;
		if (smp->hop_ptr < smp->hop_cnt)
			return sim_send_on(datagram, smp->initial_path[++smp->hop_ptr],
					   SIM_PERMISSIVE_LID);
		if (!sim_answer_in_place(datagram))
			return false;
	} else if (!smp->hop_ptr--) {
		return false;
	}

	if (smp->hop_ptr)
		return sim_send_on(datagram, smp->return_path[smp->hop_ptr], SIM_PERMISSIVE_LID);
	return sim_send_on(datagram, 0, be16_to_cpu(smp->dr_slid));
}

/*
 * A switch's @port has accepted @datagram. If something is to be sent in turn,
 * make @datagram that, and return true. A route's hop count bounds the turns.
 */
bool sim_switch_receive(struct sim_port *port, struct sim_datagram *datagram)
{
	struct sim_packets *packet = &datagram->packet;
	const struct ib_mad_hdr *header = datagram->frame;
	u32 slid = sim_source_lid(packet);
	u16 index;

	if (packet->length != IB_MGMT_MAD_SIZE || packet->smp != sim_is_smp(header) ||
	    datagram->dest_qpn != !packet->smp)
		return false;
	if (sim_is_directed(header))
		return sim_follow_route(datagram);
	if (port->num)
		return false;

	if (!packet->smp) {
		if (datagram->qkey != IB_QP1_QKEY ||
		    !sim_port_check_pkey(port, packet->pkey, 0, SIM_PKEYS - 1, &index))
			return false;
		packet->pkey = port->pkeys[index];
	}
	swap(datagram->src_qpn, datagram->dest_qpn);
	return sim_answer_in_place(datagram) && sim_send_on(datagram, 0, slid);
}
