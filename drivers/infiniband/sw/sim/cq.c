// SPDX-License-Identifier: GPL-2.0
/* Completion queues. */
#include "verbs.h"

/* The ring's lock guards @armed, and the device's lock @overflowed. */
struct sim_cq {
	struct ib_cq ibcq;
	struct sim_ring ring;
	enum ib_cq_notify_flags armed;
	bool overflowed;
};

static struct sim_cq *to_sim_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct sim_cq, ibcq);
}

static void sim_cq_overflow(struct sim_cq *cq)
{
	struct ib_event event = {
		.device = cq->ibcq.device,
		.element.cq = &cq->ibcq,
		.event = IB_EVENT_CQ_ERR,
	};

	if (cq->overflowed)
		return;

	cq->overflowed = true;
	ibdev_err(cq->ibcq.device, "a CQ of %d entries overflowed\n", cq->ibcq.cqe);
	if (cq->ibcq.event_handler)
		cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
}

void sim_cq_push(struct ib_cq *ibcq, const struct ib_wc *wc, bool solicited)
{
	struct sim_cq *cq = to_sim_cq(ibcq);
	bool notify = false;
	struct ib_wc *slot;

	lockdep_assert_held(&to_sim_dev(ibcq->device)->lock);

	/* Handlers expect an interrupt: no sleeping, and softirqs run on return. */
	local_bh_disable();
	spin_lock_irq(&cq->ring.lock);
	slot = sim_ring_vacancy(&cq->ring);
	if (slot) {
		*slot = *wc;
		cq->ring.count++;
		notify = cq->armed & IB_CQ_NEXT_COMP || (cq->armed && (solicited || wc->status));
		if (notify)
			cq->armed = 0;
	}
	spin_unlock_irq(&cq->ring.lock);

	if (!slot)
		sim_cq_overflow(cq);
	else if (notify && ibcq->comp_handler)
		ibcq->comp_handler(ibcq, ibcq->cq_context);
	local_bh_enable();
}

/* Drop a QP's completions, which point at it. */
void sim_cq_purge(struct ib_cq *ibcq, const struct ib_qp *ibqp)
{
	struct sim_ring *ring = &to_sim_cq(ibcq)->ring;
	u32 i, kept = 0;

	spin_lock_irq(&ring->lock);
	for (i = 0; i < ring->count; i++) {
		const struct ib_wc *wc = sim_ring_slot(ring, i);

		if (wc->qp != ibqp)
			memmove(sim_ring_slot(ring, kept++), wc, sizeof(*wc));
	}
	ring->count = kept;
	spin_unlock_irq(&ring->lock);
}

static int sim_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc)
{
	struct sim_ring *ring = &to_sim_cq(ibcq)->ring;
	unsigned long flags;
	int n;

	spin_lock_irqsave(&ring->lock, flags);
	for (n = 0; n < budget && ring->count; n++) {
		wc[n] = *(struct ib_wc *)sim_ring_slot(ring, 0);
		__sim_ring_pop(ring);
	}
	spin_unlock_irqrestore(&ring->lock, flags);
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

static int sim_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			 struct compat_create_cq_attrs *user)
{
	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > SIM_MAX_CQE)
		return -EINVAL;

	ibcq->cqe = attr->cqe;
	return sim_ring_init(&to_sim_cq(ibcq)->ring, attr->cqe, sizeof(struct ib_wc));
}

/* Its QPs are gone, so no handler is running. */
static int sim_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	kvfree(to_sim_cq(ibcq)->ring.slots);
	return 0;
}

const struct ib_device_ops sim_cq_ops = {
	.create_cq = sim_create_cq,
	.destroy_cq = sim_destroy_cq,
	.poll_cq = sim_poll_cq,
	.req_notify_cq = sim_req_notify_cq,
	INIT_RDMA_OBJ_SIZE(ib_cq, sim_cq, ibcq),
};
