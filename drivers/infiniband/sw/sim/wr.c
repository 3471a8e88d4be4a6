// SPDX-License-Identifier: GPL-2.0
/* Running posted work requests in order, and completing or flushing them. */
#include "verbs.h"

/* Sends that one QP runs before it lets others have the link. */
#define SIM_SEND_BUDGET 32

/* The status with which @wqe would receive @length bytes. */
enum ib_wc_status sim_recv_check(struct sim_qp *qp, const struct sim_recv_wqe *wqe, u32 length)
{
	if (length > wqe->length)
		return IB_WC_LOC_LEN_ERR;
	if (!sim_sges_valid(qp, wqe->sge, wqe->num_sge, IB_ACCESS_LOCAL_WRITE))
		return IB_WC_LOC_PROT_ERR;
	return IB_WC_SUCCESS;
}

/* Complete the oldest receive with @wc, for the peer's request @send. */
void sim_recv_complete(struct sim_qp *qp, const struct sim_send_wqe *send, struct ib_wc *wc)
{
	const struct sim_recv_wqe *wqe = sim_ring_peek(&qp->rq);

	wc->wr_id = wqe->wr_id;
	wc->qp = &qp->ibqp;
	wc->opcode = send->opcode == IB_WR_RDMA_WRITE_WITH_IMM ?
		     IB_WC_RECV_RDMA_WITH_IMM : IB_WC_RECV;

	if (wc->status) {
		sim_qp_set_state(qp, IB_QPS_ERR);
	} else if (send->opcode == IB_WR_SEND_WITH_INV) {
		wc->wc_flags |= IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = send->invalidate_rkey;
	} else if (send->opcode == IB_WR_SEND_WITH_IMM || wc->opcode != IB_WC_RECV) {
		wc->wc_flags |= IB_WC_WITH_IMM;
		wc->ex.imm_data = send->imm_data;
	}

	sim_ring_pop(&qp->rq);
	sim_cq_push(qp->ibqp.recv_cq, wc, send->flags & IB_SEND_SOLICITED);
}

static void sim_send_complete(struct sim_qp *qp, const struct sim_send_wqe *wqe,
			      enum ib_wc_status status)
{
	bool signaled = status || qp->signal_all || wqe->flags & IB_SEND_SIGNALED;
	struct ib_wc wc = {
		.wr_id = wqe->wr_id,
		.status = status,
		.opcode = wqe->completion,
		.byte_len = wqe->length,
		.qp = &qp->ibqp,
	};

	/* Only RC stops receiving too. A QP that sent to itself may have failed already. */
	if (status && qp->attr.qp_state == IB_QPS_RTS)
		sim_qp_set_state(qp, qp->ibqp.qp_type == IB_QPT_RC ? IB_QPS_ERR : IB_QPS_SQE);

	qp->retries = 0;
	qp->rnr_retries = 0;
	/* The slot is free before the consumer can hear of it. */
	sim_ring_pop(&qp->sq);
	if (signaled)
		sim_cq_push(qp->ibqp.send_cq, &wc, false);
}

/* Return the completion's status, or -EAGAIN if a retry is scheduled. */
static int sim_execute(struct sim_qp *qp, const struct sim_send_wqe *wqe)
{
	if (wqe->opcode == IB_WR_REG_MR)
		return sim_mr_register(qp, wqe->reg.key, wqe->reg.access) ?
		       IB_WC_SUCCESS : IB_WC_MW_BIND_ERR;

	if (wqe->opcode == IB_WR_LOCAL_INV) {
		if (!sim_mr_can_invalidate(qp, wqe->invalidate_rkey))
			return IB_WC_MW_BIND_ERR;
		sim_mr_invalidate(qp, wqe->invalidate_rkey);
		return IB_WC_SUCCESS;
	}

	if (wqe->length > SIM_MAX_MESSAGE)
		return IB_WC_LOC_LEN_ERR;
	if (!sim_sges_valid(qp, wqe->sge, wqe->num_sge,
			    wqe->opcode == IB_WR_RDMA_READ ? IB_ACCESS_LOCAL_WRITE : 0))
		return IB_WC_LOC_PROT_ERR;

	return sim_qp_is_connected(qp) ? sim_connected_send(qp, wqe) : sim_datagram_send(qp, wqe);
}

static void sim_run_sends(struct sim_qp *qp)
{
	const struct sim_send_wqe *wqe;
	int budget = SIM_SEND_BUDGET;

	while (qp->attr.qp_state == IB_QPS_RTS && (wqe = sim_ring_peek(&qp->sq))) {
		int status;

		if (!budget) {
			queue_delayed_work(sim_wq, &qp->work, 0);
			return;
		}
		/* One such request is a burst of its own. */
		budget = wqe->opcode == IB_WR_LSO ? 0 : budget - 1;

		status = sim_execute(qp, wqe);
		if (status == -EAGAIN)
			return;
		sim_send_complete(qp, wqe, status);
	}
}

/* Hold softirqs back until the end, so that a receiver's NAPI finds packets to merge. */
static void sim_run_burst(struct sim_qp *qp)
{
	local_bh_disable();
	sim_run_sends(qp);
	local_bh_enable();
}

static void sim_flush(struct sim_qp *qp, struct sim_ring *ring, struct ib_cq *cq)
{
	struct ib_wc wc = { .status = IB_WC_WR_FLUSH_ERR, .qp = &qp->ibqp };
	const u64 *wr_id;
	u32 n;

	BUILD_BUG_ON(offsetof(struct sim_send_wqe, wr_id) || offsetof(struct sim_recv_wqe, wr_id));

	/* Bounded, as a handler may post again. That queues the work again too. */
	for (n = 0; n < ring->size && (wr_id = sim_ring_peek(ring)); n++) {
		wc.wr_id = *wr_id;
		sim_ring_pop(ring);
		sim_cq_push(cq, &wc, false);
	}
}

void sim_wr_work(struct work_struct *work)
{
	struct sim_qp *qp = container_of(to_delayed_work(work), struct sim_qp, work);
	struct sim_port *port = READ_ONCE(qp->port);

	sim_link_lock(port);
	if (qp->port == port) {
		if (sim_qp_is_connected(qp))
			sim_run_sends(qp);
		else
			sim_run_burst(qp);
		if (qp->attr.qp_state >= IB_QPS_SQE)
			sim_flush(qp, &qp->sq, qp->ibqp.send_cq);
		if (qp->attr.qp_state == IB_QPS_ERR)
			sim_flush(qp, &qp->rq, qp->ibqp.recv_cq);
	}
	sim_link_unlock(port);
}
