// SPDX-License-Identifier: GPL-2.0
/* Posting: checking a work request, and copying it into its queue. */
#include <linux/uaccess.h>

#include "verbs.h"

#define SIM_RC		BIT(IB_QPT_RC)
#define SIM_CONNECTED	(SIM_RC | BIT(IB_QPT_UC))
#define SIM_ANY_QP	(SIM_CONNECTED | BIT(IB_QPT_UD) | BIT(IB_QPT_SMI) | BIT(IB_QPT_GSI))

const struct sim_opcode sim_opcodes[] = {
	[IB_WR_SEND]		= { SIM_ANY_QP, IB_WC_SEND },
	[IB_WR_SEND_WITH_IMM]	= { SIM_ANY_QP, IB_WC_SEND, 0, RDMA_CAP_SEND_IMM },
	[IB_WR_SEND_WITH_INV]	= { SIM_RC, IB_WC_SEND, 0, RDMA_CAP_FAST_REG },
	[IB_WR_LSO]		= { BIT(IB_QPT_UD), IB_WC_LSO },
	[IB_WR_RDMA_WRITE]	= { SIM_CONNECTED, IB_WC_RDMA_WRITE, IB_ACCESS_REMOTE_WRITE,
				    RDMA_CAP_RDMA_WRITE },
	[IB_WR_RDMA_WRITE_WITH_IMM] = { SIM_CONNECTED, IB_WC_RDMA_WRITE, IB_ACCESS_REMOTE_WRITE,
					RDMA_CAP_WRITE_IMM },
	[IB_WR_RDMA_READ]	= { SIM_RC, IB_WC_RDMA_READ, IB_ACCESS_REMOTE_READ,
				    RDMA_CAP_RDMA_READ },
	[IB_WR_ATOMIC_CMP_AND_SWP] = { SIM_RC, IB_WC_COMP_SWAP, IB_ACCESS_REMOTE_ATOMIC,
				       RDMA_CAP_ATOMICS },
	[IB_WR_ATOMIC_FETCH_AND_ADD] = { SIM_RC, IB_WC_FETCH_ADD, IB_ACCESS_REMOTE_ATOMIC,
					 RDMA_CAP_ATOMICS },
	[IB_WR_REG_MR]		= { SIM_CONNECTED, IB_WC_REG_MR, 0, RDMA_CAP_FAST_REG },
	[IB_WR_LOCAL_INV]	= { SIM_CONNECTED, IB_WC_LOCAL_INV, 0,
				    RDMA_CAP_FAST_REG | RDMA_CAP_LOCAL_INV },
};

static u64 sim_sges_length(const struct ib_sge *sge, int num_sge)
{
	u64 length = 0;

	while (num_sge-- > 0)
		length += sge++->length;
	return length;
}

static u64 sim_store_sges(struct ib_sge *to, const struct ib_sge *from, int num_sge)
{
	int i;

	for (i = 0; i < num_sge; i++)
		to[i] = from[i];
	return sim_sges_length(to, num_sge);
}

/* Inline data has no key: its addresses are the caller's own. This sleeps for a program. */
static int sim_gather(struct sim_qp *qp, void *to, const struct ib_send_wr *wr)
{
	const struct ib_sge *sge = wr->sg_list;
	int i;

	if (sim_sges_length(sge, wr->num_sge) > qp->cap.max_inline_data)
		return -EINVAL;

	for (i = 0; i < wr->num_sge; to += sge[i++].length) {
		if (!qp->owner)
			memcpy(to, (void *)(uintptr_t)sge[i].addr, sge[i].length);
		else if (copy_from_user(to, u64_to_user_ptr(sge[i].addr), sge[i].length))
			return -EFAULT;
	}
	return 0;
}

static int sim_store_payload(struct sim_qp *qp, struct sim_send_wqe *wqe,
			     const struct ib_send_wr *wr, const void *gathered)
{
	if ((u32)wr->num_sge > qp->cap.max_send_sge ||
	    (wr->opcode == IB_WR_RDMA_READ && wr->num_sge > qp->ibqp.device->attrs.max_sge_rd))
		return -EINVAL;

	if (!(wr->send_flags & IB_SEND_INLINE)) {
		wqe->num_sge = wr->num_sge;
		wqe->length = sim_store_sges(wqe->sge, wr->sg_list, wr->num_sge);
		return 0;
	}

	if (sim_fetches(wqe) || wr->opcode == IB_WR_LSO)
		return -EINVAL;
	wqe->num_sge = 0;
	wqe->length = sim_sges_length(wr->sg_list, wr->num_sge);
	if (!qp->owner)
		return sim_gather(qp, wqe->sge, wr);
	memcpy(wqe->sge, gathered, wqe->length);
	return 0;
}

static int sim_store_ud(struct sim_qp *qp, struct sim_send_wqe *wqe, const struct ib_ud_wr *wr)
{
	if (!wr->ah || wr->ah->device != qp->ibqp.device)
		return -EINVAL;

	wqe->ud.ah = to_sim_ah(wr->ah)->number;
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

static void sim_store_remote(struct sim_send_wqe *wqe, const struct ib_send_wr *wr)
{
	if (sim_remote_access(wqe) == IB_ACCESS_REMOTE_ATOMIC) {
		wqe->remote.addr = atomic_wr(wr)->remote_addr;
		wqe->remote.lkey = atomic_wr(wr)->rkey;
		wqe->compare_add = atomic_wr(wr)->compare_add;
		wqe->swap = atomic_wr(wr)->swap;
	} else {
		wqe->remote.addr = rdma_wr(wr)->remote_addr;
		wqe->remote.lkey = rdma_wr(wr)->rkey;
	}
	wqe->remote.length = wqe->length;
}

static bool sim_takes_opcode(struct sim_qp *qp, enum ib_wr_opcode opcode)
{
	if (opcode >= ARRAY_SIZE(sim_opcodes) ||
	    !(sim_opcodes[opcode].qp_types & BIT(qp->ibqp.qp_type)))
		return false;
	return !sim_qp_is_connected(qp) ||
	       !(sim_opcodes[opcode].verbs & READ_ONCE(qp->port)->config.lacks);
}

static int sim_store_send(struct sim_qp *qp, struct sim_send_wqe *wqe, const struct ib_send_wr *wr,
			  const void *gathered)
{
	int err;

	if (!sim_takes_opcode(qp, wr->opcode))
		return -EINVAL;

	wqe->opcode = wr->opcode;
	wqe->flags = wr->send_flags;
	wqe->imm_data = wr->ex.imm_data;
	wqe->invalidate_rkey = wr->ex.invalidate_rkey;
	wqe->posted = jiffies;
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

	err = sim_store_payload(qp, wqe, wr, gathered);
	if (err)
		return err;
	if (!sim_qp_is_connected(qp))
		return sim_store_ud(qp, wqe, ud_wr(wr));
	if (sim_remote_access(wqe))
		sim_store_remote(wqe, wr);
	return 0;
}

static int sim_queue_send(struct sim_qp *qp, const struct ib_send_wr *wr, const void *gathered)
{
	enum ib_qp_state state = READ_ONCE(qp->attr.qp_state);
	struct sim_send_wqe *wqe = sim_ring_vacancy(&qp->sq);
	int err;

	if (state < IB_QPS_RTS)
		return -EINVAL;
	/* As on a card, a slot is taken until its completion, or a later one, is polled. */
	if (!wqe || atomic_read(&qp->sends_outstanding) >= qp->sq.size) {
		if (qp->unsignaled_posts && qp->unsignaled_posts >= qp->sq.size)
			sim_misuse(qp, "its send queue is full of unsignaled requests");
		return -ENOMEM;
	}

	/* Only a flush lies ahead, and ib_drain_sq() posts an RDMA write to any QP. */
	err = state == IB_QPS_ERR ? 0 : sim_store_send(qp, wqe, wr, gathered);
	if (err)
		return err;

	wqe->wr_id = wr->wr_id;
	qp->sq.count++;
	atomic_inc(&qp->sends_outstanding);
	if (qp->signal_all || wr->send_flags & IB_SEND_SIGNALED || state != IB_QPS_RTS)
		qp->unsignaled_posts = 0;
	else
		qp->unsignaled_posts++;
	return 0;
}

/* A program posts from a system call, which can sleep and so can do the work itself. */
static noinline_for_stack int sim_post_user_send(struct sim_qp *qp, const struct ib_send_wr *wr,
						 const struct ib_send_wr **bad_wr)
{
	u8 gathered[SIM_MAX_INLINE];
	int err = 0;

	for (; wr && !err; wr = wr->next) {
		if (wr->send_flags & IB_SEND_INLINE)
			err = sim_gather(qp, gathered, wr);
		if (!err) {
			spin_lock_irq(&qp->sq.lock);
			err = sim_queue_send(qp, wr, gathered);
			spin_unlock_irq(&qp->sq.lock);
		}
		if (err)
			*bad_wr = wr;
	}
	sim_wr_run(qp);
	return err;
}

static int sim_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			 const struct ib_send_wr **bad_wr)
{
	struct sim_qp *qp = to_sim_qp(ibqp);
	unsigned long flags;
	int err = 0;

	if (qp->owner)
		return sim_post_user_send(qp, wr, bad_wr);

	spin_lock_irqsave(&qp->sq.lock, flags);
	for (; wr && !err; wr = wr->next) {
		err = sim_queue_send(qp, wr, NULL);
		if (err)
			*bad_wr = wr;
	}
	/* Under the lock, since a completion lets the consumer destroy the QP. */
	if (qp->sq.count)
		queue_delayed_work(sim_wq, &qp->work, 0);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	return err;
}

static int sim_queue_recvs(struct sim_ring *ring, u32 max_sge, const struct ib_recv_wr *wr,
			   const struct ib_recv_wr **bad_wr)
{
	for (; wr; wr = wr->next) {
		struct sim_recv_wqe *wqe = sim_ring_vacancy(ring);

		if ((u32)wr->num_sge > max_sge || !wqe) {
			*bad_wr = wr;
			return (u32)wr->num_sge > max_sge ? -EINVAL : -ENOMEM;
		}
		wqe->wr_id = wr->wr_id;
		wqe->num_sge = wr->num_sge;
		wqe->length = sim_store_sges(wqe->sge, wr->sg_list, wr->num_sge);
		ring->count++;
	}
	return 0;
}

static int sim_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	struct sim_qp *qp = to_sim_qp(ibqp);
	unsigned long flags;
	int err = -EINVAL;

	spin_lock_irqsave(&qp->rq.lock, flags);
	if (ibqp->srq || READ_ONCE(qp->attr.qp_state) == IB_QPS_RESET)
		*bad_wr = wr;
	else
		err = sim_queue_recvs(&qp->rq, qp->cap.max_recv_sge, wr, bad_wr);
	/* A flush that has already taken the lock has set the state before. */
	if (READ_ONCE(qp->attr.qp_state) == IB_QPS_ERR)
		queue_delayed_work(sim_wq, &qp->work, 0);
	spin_unlock_irqrestore(&qp->rq.lock, flags);
	return err;
}

static int sim_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			     const struct ib_recv_wr **bad_wr)
{
	struct sim_srq *srq = to_sim_srq(ibsrq);
	unsigned long flags;
	int err;

	spin_lock_irqsave(&srq->ring.lock, flags);
	err = sim_queue_recvs(&srq->ring, srq->max_sge, wr, bad_wr);
	spin_unlock_irqrestore(&srq->ring.lock, flags);
	return err;
}

const struct ib_device_ops sim_post_ops = {
	.post_send = sim_post_send,
	.post_recv = sim_post_recv,
	.post_srq_recv = sim_post_srq_recv,
};
