// SPDX-License-Identifier: GPL-2.0
/*
 * RC and UC. A message arrives whole or not at all, and every check comes
 * before the first byte moves. The responder's functions return the status
 * that an RC requester would learn from the acknowledgment, or its absence.
 */
#include "verbs.h"

#define SIM_PSN_MASK		GENMASK(23, 0)
#define SIM_RNR_FOREVER		7

static u32 sim_packets(const struct sim_qp *qp, const struct sim_send_wqe *wqe)
{
	return DIV_ROUND_UP((u32)wqe->length, ib_mtu_enum_to_int(qp->attr.path_mtu)) ?: 1;
}

/* Whether the responder's acknowledgments would come back to @qp. */
static bool sim_answers(struct sim_qp *responder, struct sim_qp *qp)
{
	u16 vlan;

	return responder->attr.dest_qp_num == qp->ibqp.qp_num &&
	       responder->attr.rq_psn == qp->attr.sq_psn &&
	       sim_link_route(responder->port, &responder->av, false) == qp->port &&
	       sim_link_accepts(qp->port, &responder->av, false, &vlan);
}

static struct sim_qp *sim_find_responder(struct sim_qp *qp, struct sim_port *port, u32 length)
{
	u32 packet_size = min_t(u32, length, ib_mtu_enum_to_int(qp->attr.path_mtu));
	struct sim_qp *responder;
	u16 vlan, index;

	if (!port || !sim_link_accepts(port, &qp->av, false, &vlan) ||
	    packet_size > ib_mtu_enum_to_int(min(port->mtu, qp->port->mtu)))
		return NULL;

	responder = sim_qp_find(port, qp->attr.dest_qp_num);
	if (!responder || responder->ibqp.qp_type != qp->ibqp.qp_type ||
	    responder->av.wire != qp->av.wire)
		return NULL;

	if (!sim_port_check_pkey(port, qp->port->pkeys[qp->attr.pkey_index],
				 responder->attr.pkey_index, responder->attr.pkey_index, &index))
		return NULL;

	return qp->ibqp.qp_type == IB_QPT_UC || sim_answers(responder, qp) ? responder : NULL;
}

static enum ib_wc_status sim_respond_send(struct sim_qp *responder, struct sim_qp *qp,
					  const struct sim_send_wqe *wqe,
					  const struct sim_recv_wqe *recv)
{
	bool invalidate = wqe->opcode == IB_WR_SEND_WITH_INV;
	struct ib_wc wc = { .byte_len = wqe->length };

	wc.status = sim_recv_check(responder, recv, wqe->length);
	if (!wc.status && invalidate && !sim_mr_can_invalidate(responder, wqe->invalidate_rkey))
		wc.status = IB_WC_MW_BIND_ERR;

	if (!wc.status) {
		sim_copy(&SIM_SGE_CURSOR(responder, recv->sge), &SIM_SGE_CURSOR(qp, wqe->sge),
			 wqe->length);
		if (invalidate)
			sim_mr_invalidate(responder, wqe->invalidate_rkey);
	}
	sim_recv_complete(responder, wqe, &wc);

	if (!wc.status)
		return IB_WC_SUCCESS;
	return wc.status == IB_WC_LOC_LEN_ERR ? IB_WC_REM_INV_REQ_ERR : IB_WC_REM_OP_ERR;
}

/* A fault that no receive completion can report. UC only drops the message. */
static void sim_responder_fail(struct sim_qp *responder, enum ib_event_type event)
{
	if (responder->ibqp.qp_type != IB_QPT_RC)
		return;

	sim_qp_set_state(responder, IB_QPS_ERR);
	sim_qp_event(responder, event);
}

static enum ib_wc_status sim_respond_rdma(struct sim_qp *responder, struct sim_qp *qp,
					  const struct sim_send_wqe *wqe)
{
	struct sim_cursor remote = SIM_SGE_CURSOR(responder, &wqe->remote);
	struct sim_cursor local = SIM_SGE_CURSOR(qp, wqe->sge);
	bool read = wqe->opcode == IB_WR_RDMA_READ;
	int access = read ? IB_ACCESS_REMOTE_READ : IB_ACCESS_REMOTE_WRITE;

	if (!(responder->attr.qp_access_flags & access)) {
		sim_responder_fail(responder, IB_EVENT_QP_REQ_ERR);
		return IB_WC_REM_INV_REQ_ERR;
	}
	if (!sim_sges_valid(responder, &wqe->remote, 1, access)) {
		sim_responder_fail(responder, IB_EVENT_QP_ACCESS_ERR);
		return IB_WC_REM_ACCESS_ERR;
	}

	sim_copy(read ? &local : &remote, read ? &remote : &local, wqe->length);
	if (wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM)
		sim_recv_complete(responder, wqe, &(struct ib_wc){ .byte_len = wqe->length });
	return IB_WC_SUCCESS;
}

static enum ib_wc_status sim_respond(struct sim_qp *responder, struct sim_qp *qp,
				     const struct sim_send_wqe *wqe)
{
	const struct sim_recv_wqe *recv;

	/* This is how a CM learns of a connection whose last message was lost. */
	if (responder->attr.qp_state == IB_QPS_RTR && !responder->established) {
		responder->established = true;
		sim_qp_event(responder, IB_EVENT_COMM_EST);
	}

	if (wqe->opcode == IB_WR_RDMA_READ || wqe->opcode == IB_WR_RDMA_WRITE)
		return sim_respond_rdma(responder, qp, wqe);

	recv = sim_ring_peek(&responder->rq);
	if (!recv)
		return IB_WC_RNR_RETRY_EXC_ERR;
	if (wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM)
		return sim_respond_rdma(responder, qp, wqe);
	return sim_respond_send(responder, qp, wqe, recv);
}

/* Codes 1 to 31, then 0, stand for 10, 20, 30, 40, 60, 80, 120 ... 655,360 us. */
static unsigned long sim_rnr_delay(u8 code)
{
	code = code ?: 32;
	return usecs_to_jiffies(5 * ((2 + code % 2) << (code / 2)));
}

static unsigned long sim_ack_timeout(u8 exponent)
{
	return nsecs_to_jiffies(4096ULL << exponent) + 1;
}

/* Return the completion's status, or -EAGAIN if a retry is scheduled. */
int sim_connected_send(struct sim_qp *qp, const struct sim_send_wqe *wqe)
{
	struct sim_port *port = sim_link_route(qp->port, &qp->av, false);
	struct sim_qp *responder = sim_find_responder(qp, port, wqe->length);
	bool read = wqe->opcode == IB_WR_RDMA_READ;
	u32 packets = sim_packets(qp, wqe);
	enum ib_wc_status status;
	unsigned long delay;

	status = responder ? sim_respond(responder, qp, wqe) : IB_WC_RETRY_EXC_ERR;

	sim_count(qp->port, port, qp->av.wire, read ? 1 : packets, !status);
	if (read && !status)
		sim_count(port, qp->port, qp->av.wire, packets, true);

	if (!status || qp->ibqp.qp_type == IB_QPT_UC) {
		qp->attr.sq_psn = (qp->attr.sq_psn + packets) & SIM_PSN_MASK;
		if (responder)
			responder->attr.rq_psn = qp->attr.sq_psn;
		return IB_WC_SUCCESS;
	}

	/* A timeout of 0 never expires, but the message goes once the way is clear. */
	if (status == IB_WC_RETRY_EXC_ERR && !qp->attr.timeout)
		delay = HZ / 10;
	else if (status == IB_WC_RETRY_EXC_ERR && qp->retries++ < qp->attr.retry_cnt)
		delay = sim_ack_timeout(qp->attr.timeout);
	else if (status == IB_WC_RNR_RETRY_EXC_ERR &&
		 (qp->attr.rnr_retry == SIM_RNR_FOREVER || qp->rnr_retries++ < qp->attr.rnr_retry))
		delay = sim_rnr_delay(responder->attr.min_rnr_timer);
	else
		return status;

	/* While the timer is pending, posting does not queue the work. */
	mod_delayed_work(sim_wq, &qp->work, delay);
	return -EAGAIN;
}
