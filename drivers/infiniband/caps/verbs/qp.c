// SPDX-License-Identifier: GPL-2.0
/* A QP that keeps to one protocol. */

#include "verbs.h"

/**
 * __rdma_qp_create() - rdma_qp_create() on behalf of a named module
 * @qp: filled in on success
 * @pd: the protection domain
 * @attr: the attributes
 * @caller: the QP's owner in "rdma resource"; valid as long as the QP
 *
 * Context: Process context. May sleep.
 * Return: As rdma_qp_create().
 */
int __rdma_qp_create(struct rdma_qp *qp, struct ib_pd *pd, struct rdma_qp_init_attr *attr,
		     const char *caller)
{
	u64 needed = RDMA_CAP_KERNEL_VERBS | caps_for_qp_type(attr->ib.qp_type);
	u32 port = attr->ib.port_num;
	struct ib_qp *created;
	int protocol;

	if (!attr->net || (attr->flags & ~(RDMA_QP_NO_WAIT | RDMA_QP_TRY_GATEWAY)))
		return -EINVAL;
	if (!rdma_dev_access_netns(pd->device, attr->net))
		return -ENODEV;

	protocol = rdma_choose_protocol(pd->device, port, attr->protocol, attr->cred);
	if (protocol < 0)
		return protocol;
	if (needed & ~rdma_port_caps(pd->device, port).bits)
		return -EOPNOTSUPP;
	if (attr->sl > caps_protocols[protocol].max_sl)
		return -EINVAL;

	created = ib_create_qp_kernel(pd, &attr->ib, caller);
	if (IS_ERR(created))
		return PTR_ERR(created);

	*qp = (struct rdma_qp){
		.qp = created,
		.net = attr->net,
		.ifindex = attr->ifindex,
		.port = port,
		.protocol = protocol,
		.sl = attr->sl,
		.traffic_class = attr->traffic_class,
		.flags = attr->flags,
	};
	return 0;
}
EXPORT_SYMBOL_GPL(__rdma_qp_create);

/**
 * rdma_qp_start_ud() - make a new UD QP ready to receive and to send
 * @qp: from rdma_qp_create()
 * @pkey_index: its P_Key, such as a route's
 * @qkey: its Q_Key
 *
 * Context: Process context. May sleep.
 * Return: 0; -EINVAL if @qp is not UD; or an error of ib_modify_qp().
 */
int rdma_qp_start_ud(const struct rdma_qp *qp, u16 pkey_index, u32 qkey)
{
	static const struct {
		enum ib_qp_state state;
		int mask;
	} steps[] = {
		{ IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY },
		{ IB_QPS_RTR },
		{ IB_QPS_RTS, IB_QP_SQ_PSN },
	};
	struct ib_qp_attr attr = { .pkey_index = pkey_index, .port_num = qp->port, .qkey = qkey };
	int err = qp->qp->qp_type == IB_QPT_UD ? 0 : -EINVAL;

	for (int i = 0; i < ARRAY_SIZE(steps) && !err; i++) {
		attr.qp_state = steps[i].state;
		err = ib_modify_qp(qp->qp, &attr, IB_QP_STATE | steps[i].mask);
	}
	return err;
}
EXPORT_SYMBOL_GPL(rdma_qp_start_ud);

/**
 * rdma_qp_destroy() - undo rdma_qp_create()
 * @qp: the QP; one that is all zero, or already destroyed, is ignored
 *
 * Context: Process context. May sleep.
 * Return: 0, or an error of ib_destroy_qp(), after which the QP is still there.
 */
int rdma_qp_destroy(struct rdma_qp *qp)
{
	int err = qp->qp ? ib_destroy_qp(qp->qp) : 0;

	if (!err)
		qp->qp = NULL;
	return err;
}
EXPORT_SYMBOL_GPL(rdma_qp_destroy);

/**
 * rdma_qp_query() - a QP's protocol and segmentation limit
 * @qp: the QP
 * @attr: gets them
 *
 * Context: Any. The driver is not asked.
 */
void rdma_qp_query(const struct rdma_qp *qp, struct rdma_qp_attr *attr)
{
	attr->protocol = qp->protocol;
	attr->max_lso = rdma_max_lso(qp->qp->device, qp->port, qp->protocol, qp->qp->qp_type);
}
EXPORT_SYMBOL_GPL(rdma_qp_query);
