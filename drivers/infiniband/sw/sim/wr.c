// SPDX-License-Identifier: GPL-2.0
/* Running posted work requests in order, and completing or flushing them. */
#include "verbs.h"

/* Sends that one QP runs before it lets others have the fabric. Long ones count for more. */
#define SIM_SEND_BUDGET		32
#define SIM_BYTES_PER_SEND	SZ_32K

static struct sim_ring *sim_recv_ring(struct sim_qp *qp)
{
	return qp->ibqp.srq ? &to_sim_srq(qp->ibqp.srq)->ring : &qp->rq;
}

/* The receive that @qp's next message would take, or NULL. */
const struct sim_recv_wqe *sim_recv_peek(struct sim_qp *qp)
{
	return sim_ring_peek(sim_recv_ring(qp));
}

/* The status with which @wqe would receive @length bytes. */
enum ib_wc_status sim_recv_check(struct sim_qp *qp, const struct sim_recv_wqe *wqe, u32 length)
{
	struct ib_pd *pd = qp->ibqp.srq ? qp->ibqp.srq->pd : qp->ibqp.pd;

	if (length > wqe->length)
		return IB_WC_LOC_LEN_ERR;
	if (!sim_sges_valid(pd, wqe->sge, wqe->num_sge, IB_ACCESS_LOCAL_WRITE))
		return IB_WC_LOC_PROT_ERR;
	return IB_WC_SUCCESS;
}

/* Complete the oldest receive with @wc, for the peer's request @send. */
void sim_recv_complete(struct sim_qp *qp, const struct sim_send_wqe *send, const struct ib_wc *wc)
{
	struct sim_cqe cqe = { .wc = *wc };
	u32 left;

	cqe.wc.wr_id = sim_recv_peek(qp)->wr_id;
	cqe.wc.qp = &qp->ibqp;
	cqe.wc.opcode = send->opcode == IB_WR_RDMA_WRITE_WITH_IMM ?
			IB_WC_RECV_RDMA_WITH_IMM : IB_WC_RECV;

	if (wc->status) {
		sim_qp_set_state(qp, IB_QPS_ERR);
	} else if (send->opcode == IB_WR_SEND_WITH_INV) {
		cqe.wc.wc_flags |= IB_WC_WITH_INVALIDATE;
		cqe.wc.ex.invalidate_rkey = send->invalidate_rkey;
	} else if (send->opcode == IB_WR_SEND_WITH_IMM || cqe.wc.opcode != IB_WC_RECV) {
		cqe.wc.wc_flags |= IB_WC_WITH_IMM;
		cqe.wc.ex.imm_data = send->imm_data;
	}

	left = sim_ring_pop(sim_recv_ring(qp));
	sim_cq_push(qp->ibqp.recv_cq, &cqe, send->flags & IB_SEND_SOLICITED);
	if (qp->ibqp.srq)
		sim_srq_check_limit(to_sim_srq(qp->ibqp.srq), left);
}

/* Take the oldest send off its queue. With @cqe, report it and the unsignaled ones before it. */
static void sim_send_retire(struct sim_qp *qp, struct sim_cqe *cqe)
{
	qp->oldest = (struct sim_progress){};
	qp->unreported++;
	sim_ring_pop(&qp->sq);
	if (!cqe)
		return;

	cqe->wc.qp = &qp->ibqp;
	cqe->sends = qp->unreported;
	qp->unreported = 0;
	sim_cq_push(qp->ibqp.send_cq, cqe, false);
}

static void sim_send_complete(struct sim_qp *qp, const struct sim_send_wqe *wqe,
			      enum ib_wc_status status)
{
	bool signaled = status || qp->signal_all || wqe->flags & IB_SEND_SIGNALED;
	struct sim_cqe cqe = {
		.wc.wr_id = wqe->wr_id,
		.wc.status = status,
		.wc.opcode = sim_opcodes[wqe->opcode].completion,
		.wc.byte_len = sim_fetches(wqe) ? wqe->length : SIM_POISON_LENGTH,
		.ah = status || sim_qp_is_connected(qp) ? 0 : wqe->ud.ah,
	};

	/* Only RC stops receiving too. A QP that sent to itself may have failed already. */
	if (status && qp->attr.qp_state == IB_QPS_RTS)
		sim_qp_set_state(qp, qp->ibqp.qp_type == IB_QPT_RC ? IB_QPS_ERR : IB_QPS_SQE);
	sim_send_retire(qp, signaled ? &cqe : NULL);
}

/* Leave the oldest send alone until @when, in jiffies. Return -EAGAIN. */
int sim_send_pause(struct sim_qp *qp, unsigned long when)
{
	qp->oldest.paused = true;
	qp->oldest.resume = when;
	mod_delayed_work(sim_wq, &qp->work, max_t(long, when - jiffies, 0));
	return -EAGAIN;
}

/* Return -EAGAIN if the cables on its way hold the oldest send back, or else 0. */
int sim_send_delay(struct sim_qp *qp, const struct sim_send_wqe *wqe, struct sim_packets packets)
{
	u32 delay_ms = 0;

	if (!sim_slow_ports || qp->oldest.delayed || packets.smp)
		return 0;

	qp->oldest.delayed = true;
	packets.count = 0;
	packets.delay_ms = &delay_ms;
	sim_route(&packets);
	/* From the posting, so that sends overlap. The tick that it was in has partly passed. */
	return delay_ms ? sim_send_pause(qp, wqe->posted + msecs_to_jiffies(delay_ms) + 1) : 0;
}

/* Return the completion's status, or -EAGAIN if the send has paused. */
static int sim_execute(struct sim_qp *qp, const struct sim_send_wqe *wqe)
{
	struct ib_pd *pd = qp->ibqp.pd;

	if (qp->oldest.paused && time_before(jiffies, qp->oldest.resume))
		return sim_send_pause(qp, qp->oldest.resume);

	if (wqe->opcode == IB_WR_REG_MR)
		return sim_mr_register(pd, wqe->reg.key, wqe->reg.access) ?
		       IB_WC_SUCCESS : IB_WC_MW_BIND_ERR;

	if (wqe->opcode == IB_WR_LOCAL_INV) {
		if (!sim_mr_can_invalidate(pd, wqe->invalidate_rkey))
			return IB_WC_MW_BIND_ERR;
		sim_mr_invalidate(pd, wqe->invalidate_rkey);
		return IB_WC_SUCCESS;
	}

	if (wqe->length > qp->port->config.max_msg_sz ||
	    (sim_remote_access(wqe) == IB_ACCESS_REMOTE_ATOMIC && wqe->length != sizeof(u64)))
		return IB_WC_LOC_LEN_ERR;
	if (!sim_sges_valid(pd, wqe->sge, wqe->num_sge,
			    sim_fetches(wqe) ? IB_ACCESS_LOCAL_WRITE : 0))
		return IB_WC_LOC_PROT_ERR;

	return sim_qp_is_connected(qp) ? sim_connected_send(qp, wqe) : sim_datagram_send(qp, wqe);
}

static void sim_run_sends(struct sim_qp *qp)
{
	const struct sim_send_wqe *wqe;
	s64 budget = SIM_SEND_BUDGET;

	while (qp->attr.qp_state == IB_QPS_RTS && (wqe = sim_ring_peek(&qp->sq))) {
		int status;

		if (budget <= 0) {
			queue_delayed_work(sim_wq, &qp->work, 0);
			return;
		}
		/* One such request is a burst of its own. */
		budget -= wqe->opcode == IB_WR_LSO ? budget : 1 + wqe->length / SIM_BYTES_PER_SEND;

		status = sim_execute(qp, wqe);
		if (status == -EAGAIN)
			return;
		sim_send_complete(qp, wqe, status);
	}
}

/* Both flushes are bounded, as a consumer may post again. That queues the work again too. */
static void sim_flush_sends(struct sim_qp *qp)
{
	struct sim_cqe cqe = { .wc.status = IB_WC_WR_FLUSH_ERR };
	const struct sim_send_wqe *wqe;
	u32 n;

	for (n = 0; n < qp->sq.size && (wqe = sim_ring_peek(&qp->sq)); n++) {
		cqe.wc.wr_id = wqe->wr_id;
		sim_send_retire(qp, &cqe);
	}
}

static void sim_flush_recvs(struct sim_qp *qp)
{
	struct sim_cqe cqe = { .wc.status = IB_WC_WR_FLUSH_ERR, .wc.qp = &qp->ibqp };
	const struct sim_recv_wqe *wqe;
	u32 n;

	for (n = 0; n < qp->rq.size && (wqe = sim_ring_peek(&qp->rq)); n++) {
		cqe.wc.wr_id = wqe->wr_id;
		sim_ring_pop(&qp->rq);
		sim_cq_push(qp->ibqp.recv_cq, &cqe, false);
	}

	if (qp->ibqp.srq && !qp->left_srq) {
		qp->left_srq = true;
		sim_qp_event(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	}
}

void sim_wr_run(struct sim_qp *qp)
{
	mutex_lock(&sim_lock);
	sim_run_sends(qp);
	if (qp->attr.qp_state >= IB_QPS_SQE)
		sim_flush_sends(qp);
	if (qp->attr.qp_state == IB_QPS_ERR)
		sim_flush_recvs(qp);
	sim_cq_notify();
	mutex_unlock(&sim_lock);
}

void sim_wr_work(struct work_struct *work)
{
	sim_wr_run(container_of(to_delayed_work(work), struct sim_qp, work));
}
