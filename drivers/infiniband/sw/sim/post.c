// SPDX-License-Identifier: GPL-2.0
/* Posting: checking a work request, and copying it into its queue. */
#include "verbs.h"

#define SIM_RC		BIT(IB_QPT_RC)
#define SIM_CONNECTED	(SIM_RC | BIT(IB_QPT_UC))
#define SIM_ANY_QP	(SIM_CONNECTED | BIT(IB_QPT_UD) | BIT(IB_QPT_SMI) | BIT(IB_QPT_GSI))

static const struct {
	u8 qp_types;
	u8 completion;
} sim_opcodes[] = {
	[IB_WR_SEND]			= { SIM_ANY_QP, IB_WC_SEND },
	[IB_WR_SEND_WITH_IMM]		= { SIM_ANY_QP, IB_WC_SEND },
	[IB_WR_SEND_WITH_INV]		= { SIM_RC, IB_WC_SEND },
	[IB_WR_LSO]			= { BIT(IB_QPT_UD), IB_WC_LSO },
	[IB_WR_RDMA_WRITE]		= { SIM_CONNECTED, IB_WC_RDMA_WRITE },
	[IB_WR_RDMA_WRITE_WITH_IMM]	= { SIM_CONNECTED, IB_WC_RDMA_WRITE },
	[IB_WR_RDMA_READ]		= { SIM_RC, IB_WC_RDMA_READ },
	[IB_WR_REG_MR]			= { SIM_CONNECTED, IB_WC_REG_MR },
	[IB_WR_LOCAL_INV]		= { SIM_CONNECTED, IB_WC_LOCAL_INV },
};

static u64 sim_store_sges(struct ib_sge *to, const struct ib_sge *from, int num_sge)
{
	u64 length = 0;
	int i;

	for (i = 0; i < num_sge; i++) {
		to[i] = from[i];
		length += to[i].length;
	}
	return length;
}

static int sim_store_ud(struct sim_qp *qp, struct sim_send_wqe *wqe, const struct ib_ud_wr *wr)
{
	if (!wr->ah || wr->ah->device != qp->ibqp.device)
		return -EINVAL;

	wqe->ud.av = to_sim_ah(wr->ah)->av;
	wqe->ud.qpn = wr->remote_qpn;
	wqe->ud.qkey = wr->remote_qkey;
	wqe->ud.pkey_index = wr->pkey_index;
	if (wqe->opcode != IB_WR_LSO)
		return 0;

	if (!(qp->create_flags & IB_QP_CREATE_IPOIB_UD_LSO) || wr->mss <= 0 || wr->mss > U16_MAX ||
	    wr->hlen < 0 || wr->hlen > SIM_MAX_LSO_HEADER)
		return -EINVAL;

	wqe->ud.mss = wr->mss;
	wqe->ud.hlen = wr->hlen;
	memcpy(wqe->sge + wqe->num_sge, wr->header, wr->hlen);
	return 0;
}

static int sim_store_send(struct sim_qp *qp, struct sim_send_wqe *wqe, const struct ib_send_wr *wr)
{
	if (wr->opcode >= ARRAY_SIZE(sim_opcodes) ||
	    !(sim_opcodes[wr->opcode].qp_types & BIT(qp->ibqp.qp_type)))
		return -EINVAL;

	wqe->opcode = wr->opcode;
	wqe->completion = sim_opcodes[wr->opcode].completion;
	wqe->flags = wr->send_flags;
	wqe->imm_data = wr->ex.imm_data;
	wqe->invalidate_rkey = wr->ex.invalidate_rkey;
	wqe->length = 0;

	/* Consumers leave these two requests' scatter lists undefined. */
	if (wr->opcode == IB_WR_LOCAL_INV)
		return 0;
	if (wr->opcode == IB_WR_REG_MR) {
		const struct ib_reg_wr *reg = reg_wr(wr);

		wqe->reg.key = reg->key;
		wqe->reg.access = reg->access;
		return reg->mr && SIM_KEY_INDEX(reg->key) == SIM_KEY_INDEX(reg->mr->lkey) ?
		       0 : -EINVAL;
	}

	if ((u32)wr->num_sge > qp->cap.max_send_sge || wr->send_flags & IB_SEND_INLINE)
		return -EINVAL;
	wqe->num_sge = wr->num_sge;
	wqe->length = sim_store_sges(wqe->sge, wr->sg_list, wr->num_sge);

	if (!sim_qp_is_connected(qp))
		return sim_store_ud(qp, wqe, ud_wr(wr));

	if (wqe->completion != IB_WC_SEND) {
		wqe->remote.addr = rdma_wr(wr)->remote_addr;
		wqe->remote.length = wqe->length;
		wqe->remote.lkey = rdma_wr(wr)->rkey;
	}
	return 0;
}

static int sim_queue_send(struct sim_qp *qp, const struct ib_send_wr *wr)
{
	enum ib_qp_state state = READ_ONCE(qp->attr.qp_state);
	struct sim_send_wqe *wqe = sim_ring_vacancy(&qp->sq);
	int err;

	if (state < IB_QPS_RTS)
		return -EINVAL;
	if (!wqe)
		return -ENOMEM;

	/* Only a flush lies ahead, and ib_drain_sq() posts an RDMA write to any QP. */
	err = state == IB_QPS_ERR ? 0 : sim_store_send(qp, wqe, wr);
	if (err)
		return err;

	wqe->wr_id = wr->wr_id;
	qp->sq.count++;
	return 0;
}

static int sim_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			 const struct ib_send_wr **bad_wr)
{
	struct sim_qp *qp = to_sim_qp(ibqp);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&qp->sq.lock, flags);
	for (; wr && !err; wr = wr->next) {
		err = sim_queue_send(qp, wr);
		if (err)
			*bad_wr = wr;
	}
	/* Under the lock, since a completion lets the consumer destroy the QP. */
	if (qp->sq.count)
		queue_delayed_work(sim_wq, &qp->work, 0);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	return err;
}

static int sim_queue_recv(struct sim_qp *qp, const struct ib_recv_wr *wr)
{
	struct sim_recv_wqe *wqe = sim_ring_vacancy(&qp->rq);

	if (READ_ONCE(qp->attr.qp_state) == IB_QPS_RESET || (u32)wr->num_sge > qp->cap.max_recv_sge)
		return -EINVAL;
	if (!wqe)
		return -ENOMEM;

	wqe->wr_id = wr->wr_id;
	wqe->num_sge = wr->num_sge;
	wqe->length = sim_store_sges(wqe->sge, wr->sg_list, wr->num_sge);
	qp->rq.count++;
	return 0;
}

static int sim_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	struct sim_qp *qp = to_sim_qp(ibqp);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&qp->rq.lock, flags);
	for (; wr && !err; wr = wr->next) {
		err = sim_queue_recv(qp, wr);
		if (err)
			*bad_wr = wr;
	}
	/* A flush that has already taken the lock has set the state before. */
	if (READ_ONCE(qp->attr.qp_state) == IB_QPS_ERR)
		queue_delayed_work(sim_wq, &qp->work, 0);
	spin_unlock_irqrestore(&qp->rq.lock, flags);
	return err;
}

const struct ib_device_ops sim_post_ops = {
	.post_send = sim_post_send,
	.post_recv = sim_post_recv,
};
