// SPDX-License-Identifier: GPL-2.0
/* UD, QP0 and QP1. */
#include <net/ip.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_hdrs.h>
#include <rdma/ib_mad.h>

#include "verbs.h"

#define SIM_QKEY_CONTROLLED BIT(31)

/* The payload of the datagram that is being sent, under sim_lock */
static u8 sim_frame[SIM_MAX_MTU] __aligned(sizeof(u64));

/* Write the 40 bytes that start every receive, and return what they are. */
static enum rdma_network_type sim_write_header(union rdma_network_hdr *header,
					       const struct sim_datagram *datagram)
{
	const struct sim_av *av = &datagram->av;
	bool v2 = av->wire == SIM_WIRE_ROCE_V2;
	u16 length = IB_BTH_BYTES + IB_DETH_BYTES + ALIGN(datagram->packet.length, 4) +
		     IB_ICRC_BYTES;

	if (datagram->wqe->opcode == IB_WR_SEND_WITH_IMM)
		length += sizeof(datagram->wqe->imm_data);
	if (v2)
		length += IB_UDP_BYTES;

	if (v2 && ipv6_addr_v4mapped((struct in6_addr *)&av->sgid)) {
		struct iphdr *ip = &header->roce4grh;

		ip->version = IPVERSION;
		ip->ihl = sizeof(*ip) / 4;
		ip->tos = av->traffic_class;
		ip->tot_len = htons(sizeof(*ip) + length);
		ip->frag_off = htons(IP_DF);
		ip->ttl = av->hop_limit;
		ip->protocol = IPPROTO_UDP;
		memcpy(&ip->saddr, av->sgid.raw + 12, sizeof(ip->saddr));
		memcpy(&ip->daddr, av->dgid.raw + 12, sizeof(ip->daddr));
		ip_send_check(ip);
		return RDMA_NETWORK_IPV4;
	}

	/* An IPv6 header has the same layout. */
	header->ibgrh = (struct ib_grh){
		.version_tclass_flow = cpu_to_be32(IB_GRH_VERSION << IB_GRH_VERSION_SHIFT |
						   av->traffic_class << IB_GRH_TCLASS_SHIFT |
						   av->flow_label),
		.paylen = cpu_to_be16(length),
		.next_hdr = v2 ? IPPROTO_UDP : IB_GRH_NEXT_HDR,
		.hop_limit = av->hop_limit,
		.sgid = av->sgid,
		.dgid = av->dgid,
	};
	return v2 ? RDMA_NETWORK_IPV6 : RDMA_NETWORK_ROCE_V1;
}

static void sim_describe_source(struct ib_wc *wc, union rdma_network_hdr *header,
				const struct sim_datagram *datagram, const struct sim_qp *qp)
{
	enum rdma_network_type type = RDMA_NETWORK_IB;
	const struct sim_av *av = &datagram->av;
	const struct sim_port *port = qp->port;

	wc->src_qp = datagram->src_qpn;
	wc->sl = av->sl;
	wc->port_num = port->num;
	if (av->global) {
		wc->wc_flags |= IB_WC_GRH;
		type = sim_write_header(header, datagram);
	}

	if (!sim_port_is_eth(port)) {
		wc->slid = sim_source_lid(&datagram->packet);
		if (av->dlid != SIM_PERMISSIVE_LID)
			wc->dlid_path_bits = av->dlid & (BIT(port->lmc) - 1);
		return;
	}

	/* As mlx5 and hns tell a program: 0 for v1, 1 for IPv6, 2 for IPv4. UCX 1.13 needs it. */
	if (qp->owner)
		wc->sl = type == RDMA_NETWORK_IPV4 ? 2 : type == RDMA_NETWORK_IPV6;

	wc->wc_flags |= IB_WC_WITH_SMAC;
	memcpy(wc->smac, av->smac, ETH_ALEN);
	if (wc->vlan_id != SIM_NO_VLAN)
		wc->wc_flags |= IB_WC_WITH_VLAN;
	/* mlx4, hns, qedr and mana leave it to the consumer to read the header. */
	if (port->config.header_type) {
		wc->wc_flags |= IB_WC_WITH_NETWORK_HDR_TYPE;
		wc->network_hdr_type = type;
	}
}

static bool sim_check_keys(struct sim_qp *qp, const struct sim_datagram *datagram, u16 *index)
{
	bool gsi = qp->ibqp.qp_type == IB_QPT_GSI;
	struct sim_port *port = qp->port;

	if (datagram->packet.smp)
		return true;

	/* QP1 belongs to every partition of its port. */
	if (!sim_port_check_pkey(port, datagram->packet.pkey, gsi ? 0 : qp->attr.pkey_index,
				 gsi ? sim_port_pkeys(port) - 1 : qp->attr.pkey_index, index))
		return false;

	if (datagram->qkey == qp->attr.qkey)
		return true;
	port->qkey_violations += port->qkey_violations < U16_MAX;
	return false;
}

static bool sim_qp_receive(struct sim_qp *qp, const struct sim_datagram *datagram, u16 vlan)
{
	u32 length = datagram->packet.length;
	struct ib_wc wc = { .byte_len = IB_GRH_BYTES + length, .vlan_id = vlan };
	void *frame = datagram->frame;
	bool smi = qp->ibqp.qp_type == IB_QPT_SMI;
	union rdma_network_hdr header = {};
	const struct sim_recv_wqe *recv;
	struct sim_cursor to;
	u16 index = 0;

	if (sim_qp_is_connected(qp) || datagram->packet.smp != smi ||
	    !sim_check_keys(qp, datagram, &index))
		return false;

	/* A stray packet must not fail a QP that the whole port depends on. */
	if (sim_qp_is_mad(qp) &&
	    (length < IB_MGMT_MAD_SIZE ||
	     length > rdma_max_mad_size(qp->ibqp.device, qp->port->num)))
		return false;

	recv = sim_recv_peek(qp);
	if (!recv)
		return false;

	wc.status = sim_recv_check(qp, recv, wc.byte_len);
	if (!wc.status) {
		sim_describe_source(&wc, &header, datagram, qp);
		if (qp->ibqp.qp_type == IB_QPT_GSI)
			wc.pkey_index = index;
		if (qp->port->node->config.lso && sim_offload_checksums_ok(frame, length))
			wc.wc_flags |= IB_WC_IP_CSUM_OK;

		to = SIM_SGE_CURSOR(qp, recv->sge);
		sim_copy(&to, &SIM_BUFFER_CURSOR(&header, IB_GRH_BYTES), IB_GRH_BYTES);
		sim_copy(&to, &SIM_BUFFER_CURSOR(frame, length), length);
	}
	sim_recv_complete(qp, datagram->wqe, &wc);
	return !wc.status;
}

static bool sim_port_receive(struct sim_port *port, const struct sim_datagram *datagram)
{
	const struct sim_mcast_member *member;
	const struct sim_av *av = &datagram->av;
	bool received = false;
	struct sim_qp *qp;
	u16 vlan;

	if (!sim_accepts(port, &datagram->packet, &vlan))
		return false;

	if (!sim_is_multicast(&datagram->packet)) {
		qp = sim_qp_find(port, datagram->dest_qpn);
		return qp && sim_qp_receive(qp, datagram, vlan);
	}

	list_for_each_entry(member, &port->dev->mcast_members, node)
		if (datagram->dest_qpn == IB_MULTICAST_QPN && member->qp->port == port &&
		    sim_mcast_matches(member, &av->dgid, av->dlid) &&
		    sim_qp_can_receive(member->qp))
			received |= sim_qp_receive(member->qp, datagram, vlan);
	return received;
}

static void sim_deliver(struct sim_packets *packet, struct sim_port *port)
{
	struct sim_datagram *datagram = container_of(packet, struct sim_datagram, packet);

	sim_count(packet, port, sim_port_receive(port, datagram));
}

static void sim_transmit(struct sim_datagram *datagram, u32 length)
{
	static const struct sim_send_wqe plain = { .opcode = IB_WR_SEND };
	struct sim_packets *packet = &datagram->packet;
	struct sim_port *to, *from = packet->from;
	u16 vlan;

	packet->count = 1;
	packet->hops = 0;
	packet->length = length;
	packet->size = length;

	if (sim_is_multicast(packet) && sim_can_send(from, packet->smp)) {
		/* The sender's own port is a member like any other. */
		if (from->peer != from && sim_port_receive(from, datagram))
			sim_count(packet, from, true);
		return sim_flood(packet, sim_deliver);
	}

	while ((to = sim_route(packet)) && !to->dev) {
		if (!sim_accepts(to, packet, &vlan) || !sim_switch_receive(to, datagram))
			return;
		datagram->wqe = &plain;
	}
	sim_deliver(packet, to);
}

static enum ib_wc_status sim_transmit_segments(struct sim_qp *qp, const struct sim_datagram *whole)
{
	const struct sim_send_wqe *wqe = whole->wqe;
	struct sim_cursor from = sim_payload(qp, wqe);
	const void *header = wqe->sge + wqe->num_sge;
	u32 hlen = wqe->ud.hlen, index = 0, sent = 0;
	const struct sim_port *port = qp->port;

	if (hlen + wqe->length > (port->node->config.max_lso ?: SIM_MAX_LSO) ||
	    hlen + wqe->ud.mss > ib_mtu_enum_to_int(port->mtu))
		return IB_WC_LOC_LEN_ERR;
	if (!sim_offload_can_segment(header, hlen))
		return IB_WC_LOC_QP_OP_ERR;

	do {
		u32 size = min_t(u32, wqe->length - sent, wqe->ud.mss);
		/* A switch turns what it is sent into its reply. */
		struct sim_datagram segment = *whole;

		segment.packet.av = &segment.av;
		memcpy(sim_frame, header, hlen);
		sim_copy(&SIM_BUFFER_CURSOR(sim_frame + hlen, size), &from, size);
		sim_offload_segment(sim_frame, hlen + size, index++, sent,
				    sent + size == wqe->length);
		sim_transmit(&segment, hlen + size);
		sent += size;
	} while (sent < wqe->length);
	return IB_WC_SUCCESS;
}

/* Only local faults fail a send: nothing tells the sender of a lost datagram. */
int sim_datagram_send(struct sim_qp *qp, const struct sim_send_wqe *wqe)
{
	u16 index = qp->ibqp.qp_type == IB_QPT_GSI ? wqe->ud.pkey_index : qp->attr.pkey_index;
	struct sim_cursor from = sim_payload(qp, wqe);
	struct sim_port *port = qp->port;
	struct sim_datagram datagram = {
		.packet.from = port,
		.packet.av = &datagram.av,
		/* User space picks this index for QP1. No P_Key is as good as a wrong one. */
		.packet.pkey = index < sim_port_pkeys(port) ? port->pkeys[index] : 0,
		.packet.smp = qp->ibqp.qp_type == IB_QPT_SMI,
		.packet.gsi = qp->ibqp.qp_type == IB_QPT_GSI,
		.wqe = wqe,
		.frame = sim_frame,
		.src_qpn = qp->ibqp.qp_num,
		.dest_qpn = wqe->ud.qpn,
		.qkey = wqe->ud.qkey & SIM_QKEY_CONTROLLED ? qp->attr.qkey : wqe->ud.qkey,
	};

	if (!sim_ah_read(port->dev, wqe->ud.ah, &datagram.av)) {
		sim_misuse(qp, "an address handle was destroyed before its send had left");
		return IB_WC_LOC_QP_OP_ERR;
	}
	if (datagram.av.port != port->num)
		return IB_WC_LOC_QP_OP_ERR;
	if (sim_send_delay(qp, wqe, datagram.packet))
		return -EAGAIN;

	if (wqe->opcode == IB_WR_LSO)
		return sim_transmit_segments(qp, &datagram);
	if (wqe->length > ib_mtu_enum_to_int(port->mtu))
		return IB_WC_LOC_LEN_ERR;

	sim_copy(&SIM_BUFFER_CURSOR(sim_frame, wqe->length), &from, wqe->length);
	/* As on mlx5, which has no room for the request in other QPs' work requests. */
	if (wqe->flags & IB_SEND_IP_CSUM && qp->create_flags & IB_QP_CREATE_IPOIB_UD_LSO)
		sim_offload_set_checksums(sim_frame, wqe->length);
	sim_transmit(&datagram, wqe->length);
	return IB_WC_SUCCESS;
}
