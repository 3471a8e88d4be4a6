// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. */
#include "verbs.h"

/* A receive has been taken, and @left remain. */
void sim_srq_check_limit(struct sim_srq *srq, u32 left)
{
	struct ib_event event = {
		.device = srq->ibsrq.device,
		.element.srq = &srq->ibsrq,
		.event = IB_EVENT_SRQ_LIMIT_REACHED,
	};

	if (left >= srq->limit)
		return;

	srq->limit = 0;
	sim_interrupt(srq->ibsrq.event_handler, &event, srq->ibsrq.srq_context);
}

static int sim_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			  struct ib_udata *udata)
{
	const struct ib_device_attr *limits = &ibsrq->device->attrs;
	struct sim_srq *srq = to_sim_srq(ibsrq);
	struct sim_recv_wqe *wqe;

	if (init->srq_type != IB_SRQT_BASIC || !limits->max_srq)
		return -EOPNOTSUPP;
	if (!init->attr.max_wr || init->attr.max_wr > limits->max_srq_wr ||
	    init->attr.max_sge > limits->max_srq_sge)
		return -EINVAL;

	srq->max_sge = init->attr.max_sge;
	return sim_ring_init(&srq->ring, sim_owner(ibsrq->pd), init->attr.max_wr,
			     struct_size(wqe, sge, srq->max_sge));
}

static int sim_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
			  enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct sim_srq *srq = to_sim_srq(ibsrq);

	/* The device does not claim IB_DEVICE_SRQ_RESIZE. */
	if (mask & ~IB_SRQ_LIMIT)
		return -EINVAL;
	if (!mask)
		return 0;
	if (attr->srq_limit > srq->ring.size)
		return -EINVAL;

	mutex_lock(&sim_lock);
	srq->limit = attr->srq_limit;
	mutex_unlock(&sim_lock);
	return 0;
}

static int sim_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct sim_srq *srq = to_sim_srq(ibsrq);

	mutex_lock(&sim_lock);
	*attr = (struct ib_srq_attr){
		.max_wr = srq->ring.size,
		.max_sge = srq->max_sge,
		.srq_limit = srq->limit,
	};
	mutex_unlock(&sim_lock);
	return 0;
}

/* Its QPs are gone. */
static int sim_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	sim_ring_free(&to_sim_srq(ibsrq)->ring);
	return 0;
}

const struct ib_device_ops sim_srq_ops = {
	.create_srq = sim_create_srq,
	.modify_srq = sim_modify_srq,
	.query_srq = sim_query_srq,
	.destroy_srq = sim_destroy_srq,
	INIT_RDMA_OBJ_SIZE(ib_srq, sim_srq, ibsrq),
};
