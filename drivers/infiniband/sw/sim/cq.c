// SPDX-License-Identifier: GPL-2.0
/* Completion queues. */
#include <rdma/uverbs_ioctl.h>

#include "verbs.h"

/* Neither is an opcode, and each has the IB_WC_RECV bit of the other queue. */
#define SIM_POISON_SEND		0xff
#define SIM_POISON_RECV		0x7f
/* Higher bits mean other things to libibverbs. */
#define SIM_USER_WC_FLAGS (IB_WC_GRH | IB_WC_WITH_IMM | IB_WC_WITH_INVALIDATE | IB_WC_IP_CSUM_OK)

/* The ring's lock guards @armed, and sim_lock what follows it. */
struct sim_cq {
	struct ib_cq ibcq;
	struct sim_context *owner;
	struct sim_ring ring;
	enum ib_cq_notify_flags armed;
	bool overflowed;
	struct list_head due;
};

/* CQs whose handlers are to be called. It is empty whenever sim_lock is free. */
static LIST_HEAD(sim_cqs_due);

static struct sim_cq *to_sim_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct sim_cq, ibcq);
}

static void sim_cq_overflow(struct sim_cq *cq, struct sim_qp *qp)
{
	struct ib_event event = {
		.device = cq->ibcq.device,
		.element.cq = &cq->ibcq,
		.event = IB_EVENT_CQ_ERR,
	};

	if (cq->overflowed)
		return;

	cq->overflowed = true;
	sim_misuse(qp, "its CQ overflowed");
	sim_interrupt(cq->ibcq.event_handler, &event, cq->ibcq.cq_context);
}

void sim_cq_push(struct ib_cq *ibcq, const struct sim_cqe *cqe, bool solicited)
{
	struct sim_cq *cq = to_sim_cq(ibcq);
	struct sim_cqe *slot;
	bool notify = false;

	lockdep_assert_held(&sim_lock);

	spin_lock_irq(&cq->ring.lock);
	slot = sim_ring_vacancy(&cq->ring);
	if (slot) {
		*slot = *cqe;
		/* What a failed completion leaves undefined is made wrong. */
		if (cqe->wc.status) {
			slot->wc.opcode = cqe->sends ? SIM_POISON_SEND : SIM_POISON_RECV;
			slot->wc.byte_len = SIM_POISON_LENGTH;
		}
		cq->ring.count++;
		notify = cq->armed & IB_CQ_NEXT_COMP ||
			 (cq->armed && (solicited || cqe->wc.status));
		if (notify)
			cq->armed = 0;
	}
	spin_unlock_irq(&cq->ring.lock);

	if (!slot)
		sim_cq_overflow(cq, to_sim_qp(cqe->wc.qp));
	else if (notify && ibcq->comp_handler)
		list_move_tail(&cq->due, &sim_cqs_due);
}

static void sim_cq_call_handlers(struct ib_event *no_event, void *no_context)
{
	struct sim_cq *cq, *next;

	list_for_each_entry_safe(cq, next, &sim_cqs_due, due) {
		list_del_init(&cq->due);
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	}
}

/* One interrupt ends a burst, so that a receiver's NAPI finds packets to merge. */
void sim_cq_notify(void)
{
	if (!list_empty(&sim_cqs_due))
		sim_interrupt(sim_cq_call_handlers, NULL, NULL);
}

/* Drop a QP's completions, which point at it. */
void sim_cq_purge(struct ib_cq *ibcq, const struct ib_qp *ibqp)
{
	struct sim_ring *ring = &to_sim_cq(ibcq)->ring;
	u32 i, kept = 0;

	spin_lock_irq(&ring->lock);
	for (i = 0; i < ring->count; i++) {
		const struct sim_cqe *cqe = sim_ring_slot(ring, i);

		if (cqe->wc.qp != ibqp)
			memmove(sim_ring_slot(ring, kept++), cqe, sizeof(*cqe));
	}
	ring->count = kept;
	spin_unlock_irq(&ring->lock);
}

/*
 * ib_uverbs reads wc->qp->qp_num after the poll, by when another thread may have
 * destroyed the QP. It reads nothing else of the QP, and never @wc->smac. So
 * the number is kept there, and @wc->qp is aimed so as to find it.
 */
static void sim_wc_for_user(struct ib_wc *wc)
{
	u32 *qp_num = (u32 *)PTR_ALIGN(&wc->smac[0], sizeof(u32));

	BUILD_BUG_ON(ALIGN(offsetof(struct ib_wc, smac), sizeof(u32)) + sizeof(u32) >
		     offsetof(struct ib_wc, vlan_id));
	*qp_num = wc->qp->qp_num;
	wc->qp = container_of(qp_num, struct ib_qp, qp_num);
	wc->wc_flags &= SIM_USER_WC_FLAGS;
}

/* Only now does the consumer know that its requests are over. */
static void sim_cqe_retire(const struct sim_cqe *cqe)
{
	struct sim_qp *qp = to_sim_qp(cqe->wc.qp);

	if (cqe->sends)
		atomic_sub(cqe->sends, &qp->sends_outstanding);
	if (cqe->ah && !xa_load(&to_sim_dev(qp->ibqp.device)->ahs, cqe->ah))
		sim_misuse(qp, "an address handle was destroyed before its send was polled");
}

static int sim_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc)
{
	struct sim_cq *cq = to_sim_cq(ibcq);
	struct sim_ring *ring = &cq->ring;
	unsigned long flags;
	int n;

	if (cq->owner)
		sim_context_will_poll(cq->owner);

	spin_lock_irqsave(&ring->lock, flags);
	for (n = 0; n < budget && ring->count; n++) {
		const struct sim_cqe *cqe = sim_ring_slot(ring, 0);

		wc[n] = cqe->wc;
		if (cq->owner)
			sim_wc_for_user(&wc[n]);
		sim_cqe_retire(cqe);
		__sim_ring_pop(ring);
	}
	spin_unlock_irqrestore(&ring->lock, flags);

	if (cq->owner && n)
		sim_context_found_work(cq->owner);
	return n;
}

static int sim_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags notify)
{
	struct sim_cq *cq = to_sim_cq(ibcq);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&cq->ring.lock, flags);
	cq->armed |= notify & IB_CQ_SOLICITED_MASK;
	missed = notify & IB_CQ_REPORT_MISSED_EVENTS && cq->ring.count;
	spin_unlock_irqrestore(&cq->ring.lock, flags);
	return missed;
}

/* A lowered limit spares ib_core's management queues, which do not ask for it. */
static bool sim_cq_size_ok(struct sim_cq *cq, u32 size)
{
	bool spared = !cq->owner && cq->ibcq.res.kern_name &&
		      !strcmp(cq->ibcq.res.kern_name, "ib_core");

	return size && size <= (spared ? SIM_MAX_CQE : cq->ibcq.device->attrs.max_cqe);
}

static int sim_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			 struct compat_create_cq_attrs *user)
{
	struct sim_cq *cq = to_sim_cq(ibcq);

	cq->owner = sim_context_of(compat_create_cq_udata(user));
	if (attr->flags)
		return -EOPNOTSUPP;
	if (!sim_cq_size_ok(cq, attr->cqe))
		return -EINVAL;

	ibcq->cqe = attr->cqe;
	INIT_LIST_HEAD(&cq->due);
	return sim_ring_init(&cq->ring, cq->owner, attr->cqe, sizeof(struct sim_cqe));
}

static int sim_resize_cq(struct ib_cq *ibcq, compat_cq_size size, struct ib_udata *udata)
{
	struct sim_cq *cq = to_sim_cq(ibcq);
	struct sim_ring *ring = &cq->ring, spare;
	int err;
	u32 i;

	if (!sim_cq_size_ok(cq, size))
		return -EINVAL;
	err = sim_ring_init(&spare, cq->owner, size, ring->stride);
	if (err)
		return err;

	spin_lock_irq(&ring->lock);
	if (ring->count <= size) {
		for (i = 0; i < ring->count; i++)
			((struct sim_cqe *)spare.slots)[i] =
				*(struct sim_cqe *)sim_ring_slot(ring, i);
		swap(ring->slots, spare.slots);
		swap(ring->charge, spare.charge);
		ring->first = 0;
		ring->size = size;
		ibcq->cqe = size;
	} else {
		err = -EINVAL;
	}
	spin_unlock_irq(&ring->lock);

	sim_ring_free(&spare);
	return err;
}

/* Its QPs are gone, so no handler is running. */
static int sim_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	sim_ring_free(&to_sim_cq(ibcq)->ring);
	return 0;
}

const struct ib_device_ops sim_cq_ops = {
	.create_cq = sim_create_cq,
	.compat_resize_cq = sim_resize_cq,
	.destroy_cq = sim_destroy_cq,
	.poll_cq = sim_poll_cq,
	.req_notify_cq = sim_req_notify_cq,
	INIT_RDMA_OBJ_SIZE(ib_cq, sim_cq, ibcq),
};
