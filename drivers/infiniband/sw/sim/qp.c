// SPDX-License-Identifier: GPL-2.0
/* Queue pairs: their life and state. */
#include "verbs.h"

#define SIM_QP_UNSUPPORTED_ATTRS \
	(IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE | IB_QP_RATE_LIMIT | ~IB_QP_ATTR_STANDARD_BITS)

/* The QP with that number, if it can receive on @port. */
struct sim_qp *sim_qp_find(struct sim_port *port, u32 qpn)
{
	struct sim_qp *qp;

	lockdep_assert_held(&sim_lock);

	qp = qpn < ARRAY_SIZE(port->mad_qps) ? port->mad_qps[qpn] : xa_load(&port->dev->qps, qpn);
	return qp && qp->port == port && sim_qp_can_receive(qp) ? qp : NULL;
}

void sim_qp_set_state(struct sim_qp *qp, enum ib_qp_state state)
{
	lockdep_assert_held(&sim_lock);

	WRITE_ONCE(qp->attr.qp_state, state);
	/* The flush does not wait for a retry timer. */
	if (state == IB_QPS_ERR)
		mod_delayed_work(sim_wq, &qp->work, 0);
}

void sim_qp_event(struct sim_qp *qp, enum ib_event_type type)
{
	struct ib_event event = {
		.device = qp->ibqp.device,
		.element.qp = &qp->ibqp,
		.event = type,
	};

	sim_interrupt(qp->ibqp.event_handler, &event, qp->ibqp.qp_context);
}

/* Log and count a consumer's bug that some card would punish. Any context. */
void sim_misuse(struct sim_qp *qp, const char *what)
{
	atomic_inc(&READ_ONCE(qp->port)->misuses);
	ibdev_warn_ratelimited(qp->ibqp.device, "misuse of QP %u: %s\n", qp->ibqp.qp_num, what);
}

/* Forget all requests, without completing them, and all unpolled completions. */
static void sim_qp_reset(struct sim_qp *qp)
{
	sim_qp_set_state(qp, IB_QPS_RESET);
	cancel_delayed_work(&qp->work);
	sim_cq_purge(qp->ibqp.send_cq, &qp->ibqp);
	sim_cq_purge(qp->ibqp.recv_cq, &qp->ibqp);

	spin_lock_irq(&qp->sq.lock);
	qp->sq.count = 0;
	qp->unsignaled_posts = 0;
	atomic_set(&qp->sends_outstanding, 0);
	spin_unlock_irq(&qp->sq.lock);

	spin_lock_irq(&qp->rq.lock);
	qp->rq.count = 0;
	spin_unlock_irq(&qp->rq.lock);

	qp->established = false;
	qp->left_srq = false;
	qp->unreported = 0;
	qp->oldest = (struct sim_progress){};
}

static bool sim_port_can_have(const struct sim_port *port, const struct sim_qp *qp)
{
	u64 lacks = port->config.lacks;

	if (!sim_has_rdma(port->config.personality) || (qp->ibqp.srq && lacks & RDMA_CAP_SRQ))
		return false;

	switch (qp->ibqp.qp_type) {
	case IB_QPT_RC:
		return !(lacks & RDMA_CAP_RC);
	case IB_QPT_UC:
		/* Nothing in ib_core could tell a kernel ULP of UC on RoCE. */
		return !(lacks & RDMA_CAP_UC) && (qp->owner || !sim_port_is_eth(port));
	case IB_QPT_UD:
		return !(lacks & RDMA_CAP_UD);
	case IB_QPT_SMI:
		return !qp->owner && !sim_port_is_eth(port);
	case IB_QPT_GSI:
		return !qp->owner;
	default:
		return false;
	}
}

/* The port that a new QP names, or else the first that could have it. */
static struct sim_port *sim_qp_first_port(struct sim_qp *qp, const struct ib_qp_init_attr *init)
{
	struct ib_device *ibdev = qp->ibqp.device;
	u32 num, last = init->port_num ?: ibdev->phys_port_cnt;

	if (last > ibdev->phys_port_cnt)
		return ERR_PTR(-EINVAL);

	for (num = init->port_num ?: 1; num <= last; num++)
		if (sim_port_can_have(to_sim_port(ibdev, num), qp))
			return to_sim_port(ibdev, num);
	return ERR_PTR(-EOPNOTSUPP);
}

static int sim_qp_number(struct sim_qp *qp)
{
	struct sim_port *port = qp->port;
	struct sim_dev *dev = port->dev;
	struct sim_qp **slot;
	int err = 0;

	if (!sim_qp_is_mad(qp)) {
		u32 last = SIM_FIRST_QPN + dev->node.config.max_qp - 1;

		err = xa_alloc_cyclic(&dev->qps, &qp->ibqp.qp_num, qp,
				      XA_LIMIT(SIM_FIRST_QPN, last), &dev->next_qpn, GFP_KERNEL);
		return err < 0 ? -ENOMEM : 0;
	}

	qp->ibqp.qp_num = qp->ibqp.qp_type == IB_QPT_GSI;
	slot = &port->mad_qps[qp->ibqp.qp_num];
	mutex_lock(&sim_lock);
	if (*slot)
		err = -EBUSY;
	else
		*slot = qp;
	mutex_unlock(&sim_lock);
	return err;
}

static void sim_qp_free_rings(struct sim_qp *qp)
{
	sim_ring_free(&qp->sq);
	sim_ring_free(&qp->rq);
}

/* Lowered limits spare ib_core's management QPs, which do not ask for them. */
static bool sim_qp_cap_ok(struct sim_qp *qp, const struct ib_qp_cap *cap)
{
	const struct sim_node_config *limits = sim_config(qp->ibqp.device);
	bool spared = sim_qp_is_mad(qp);

	return max(cap->max_send_wr, cap->max_recv_wr) <=
		       (spared ? SIM_MAX_WR : limits->max_qp_wr) &&
	       cap->max_send_sge <= (spared ? SIM_MAX_SGE : limits->max_send_sge) &&
	       cap->max_recv_sge <= limits->max_recv_sge &&
	       cap->max_inline_data <= limits->max_inline_data;
}

static u32 sim_send_stride(const struct sim_qp *qp)
{
	u32 list = qp->cap.max_send_sge * sizeof(struct ib_sge) +
		   (qp->create_flags ? SIM_MAX_LSO_HEADER : 0);

	return sizeof(struct sim_send_wqe) + ALIGN(max(list, qp->cap.max_inline_data), sizeof(u64));
}

static int sim_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	bool can_lso = sim_config(ibqp->device)->lso && init->qp_type == IB_QPT_UD;
	struct sim_qp *qp = to_sim_qp(ibqp);
	struct ib_qp_cap *cap = &init->cap;
	struct sim_recv_wqe *recv;
	int err;

	/* An XRC target or a QP for receive-side scaling lacks a PD or a CQ. */
	if (init->create_flags & ~(can_lso ? IB_QP_CREATE_IPOIB_UD_LSO : 0) || !ibqp->pd ||
	    init->rwq_ind_tbl)
		return -EOPNOTSUPP;

	qp->owner = sim_owner(ibqp->pd);
	qp->port = sim_qp_first_port(qp, init);
	if (IS_ERR(qp->port))
		return PTR_ERR(qp->port);

	if (init->srq) {
		cap->max_recv_wr = 0;
		cap->max_recv_sge = 0;
	}
	if (!init->send_cq || !init->recv_cq || !sim_qp_cap_ok(qp, cap))
		return -EINVAL;

	qp->cap = *cap;
	qp->create_flags = init->create_flags;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	INIT_DELAYED_WORK(&qp->work, sim_wr_work);

	err = sim_ring_init(&qp->sq, qp->owner, cap->max_send_wr, sim_send_stride(qp));
	if (!err)
		err = sim_ring_init(&qp->rq, qp->owner, cap->max_recv_wr,
				    struct_size(recv, sge, cap->max_recv_sge));
	if (!err)
		err = sim_qp_number(qp);
	if (err)
		sim_qp_free_rings(qp);
	return err;
}

static int sim_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct sim_dev *dev = to_sim_dev(ibqp->device);
	struct sim_qp *qp = to_sim_qp(ibqp);

	mutex_lock(&sim_lock);
	if (sim_qp_is_mad(qp))
		qp->port->mad_qps[ibqp->qp_num] = NULL;
	else
		xa_erase(&dev->qps, ibqp->qp_num);
	sim_qp_reset(qp);
	mutex_unlock(&sim_lock);

	cancel_delayed_work_sync(&qp->work);
	sim_qp_free_rings(qp);
	return 0;
}

static bool sim_qp_attr_in_range(const struct sim_port *port, const struct ib_qp_attr *attr,
				 int mask)
{
	u32 depth = port->dev->ibdev.attrs.max_qp_rd_atom;

	return !((mask & IB_QP_PKEY_INDEX && attr->pkey_index >= sim_port_pkeys(port)) ||
		 (mask & IB_QP_AV && attr->ah_attr.port_num != port->num) ||
		 (mask & IB_QP_PATH_MTU && ib_mtu_enum_to_int(attr->path_mtu) < 0) ||
		 (mask & IB_QP_DEST_QPN && attr->dest_qp_num > SIM_MAX_QPN) ||
		 (mask & IB_QP_TIMEOUT && attr->timeout > 31) ||
		 (mask & IB_QP_MIN_RNR_TIMER && attr->min_rnr_timer > 31) ||
		 (mask & IB_QP_RETRY_CNT && attr->retry_cnt > 7) ||
		 (mask & IB_QP_RNR_RETRY && attr->rnr_retry > 7) ||
		 (mask & IB_QP_MAX_QP_RD_ATOMIC && attr->max_rd_atomic > depth) ||
		 (mask & IB_QP_MAX_DEST_RD_ATOMIC && attr->max_dest_rd_atomic > depth));
}

static void sim_qp_store_attr(struct ib_qp_attr *own, const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_PKEY_INDEX)
		own->pkey_index = attr->pkey_index;
	if (mask & IB_QP_QKEY)
		own->qkey = attr->qkey;
	if (mask & IB_QP_ACCESS_FLAGS)
		own->qp_access_flags = attr->qp_access_flags;
	if (mask & IB_QP_PATH_MTU)
		own->path_mtu = attr->path_mtu;
	if (mask & IB_QP_DEST_QPN)
		own->dest_qp_num = attr->dest_qp_num;
	if (mask & IB_QP_RQ_PSN)
		own->rq_psn = attr->rq_psn;
	if (mask & IB_QP_SQ_PSN)
		own->sq_psn = attr->sq_psn;
	if (mask & IB_QP_TIMEOUT)
		own->timeout = attr->timeout;
	if (mask & IB_QP_RETRY_CNT)
		own->retry_cnt = attr->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		own->rnr_retry = attr->rnr_retry;
	if (mask & IB_QP_MIN_RNR_TIMER)
		own->min_rnr_timer = attr->min_rnr_timer;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		own->max_rd_atomic = attr->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		own->max_dest_rd_atomic = attr->max_dest_rd_atomic;
	if (mask & IB_QP_AV) {
		own->ah_attr = attr->ah_attr;
		own->ah_attr.grh.sgid_attr = NULL;
	}
}

static int sim_qp_modify(struct sim_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state state = mask & IB_QP_STATE ? attr->qp_state : qp->attr.qp_state;
	struct ib_device *ibdev = qp->ibqp.device;
	struct sim_port *port = qp->port;
	struct sim_av av = qp->av;
	int err;

	if (mask & SIM_QP_UNSUPPORTED_ATTRS || state == IB_QPS_SQD)
		return -EOPNOTSUPP;
	if (state > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(qp->attr.qp_state, state, qp->ibqp.qp_type, mask))
		return -EINVAL;

	if (mask & IB_QP_PORT) {
		if (!rdma_is_port_valid(ibdev, attr->port_num))
			return -EINVAL;
		port = to_sim_port(ibdev, attr->port_num);
		if (!sim_port_can_have(port, qp))
			return -EOPNOTSUPP;
	}
	if (!sim_qp_attr_in_range(port, attr, mask))
		return -EINVAL;
	if (mask & IB_QP_AV) {
		err = sim_av_init(&av, ibdev, &attr->ah_attr);
		if (err)
			return err;
	}

	WRITE_ONCE(qp->port, port);
	qp->av = av;
	sim_qp_store_attr(&qp->attr, attr, mask);
	if (state == IB_QPS_RESET)
		sim_qp_reset(qp);
	else
		sim_qp_set_state(qp, state);
	return 0;
}

static int sim_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			 struct ib_udata *udata)
{
	struct sim_qp *qp = to_sim_qp(ibqp);
	int err;

	mutex_lock(&sim_lock);
	err = sim_qp_modify(qp, attr, mask);
	mutex_unlock(&sim_lock);
	return err;
}

static int sim_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			struct ib_qp_init_attr *init)
{
	struct sim_qp *qp = to_sim_qp(ibqp);

	mutex_lock(&sim_lock);
	*attr = qp->attr;
	attr->port_num = qp->port->num;
	mutex_unlock(&sim_lock);

	attr->cur_qp_state = attr->qp_state;
	attr->cap = qp->cap;
	*init = (struct ib_qp_init_attr){
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = qp->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
		.create_flags = qp->create_flags,
		.port_num = attr->port_num,
	};
	return 0;
}

COMPAT_DEFINE_QP_OPS(sim);

const struct ib_device_ops sim_qp_ops = {
	COMPAT_QP_OPS(sim),
	.modify_qp = sim_modify_qp,
	.query_qp = sim_query_qp,
};
