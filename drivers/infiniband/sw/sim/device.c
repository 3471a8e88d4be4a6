// SPDX-License-Identifier: GPL-2.0
/* A device's life, and its verbs that concern no port. */
#include <linux/module.h>

#include "verbs.h"

/* What no port has, the device does not claim, so that stock ULPs and programs can tell. */
static void sim_withdraw_claims(struct ib_device_attr *attr, u64 lacks)
{
	if (lacks & RDMA_CAP_ATOMICS)
		attr->atomic_cap = IB_ATOMIC_NONE;
	if (lacks & RDMA_CAP_RDMA_READ)
		attr->max_sge_rd = 0;
	if (lacks & RDMA_CAP_FAST_REG) {
		attr->device_cap_flags &= ~IB_DEVICE_MEM_MGT_EXTENSIONS;
		attr->max_fast_reg_page_list_len = 0;
	}
	if (lacks & RDMA_CAP_SRQ) {
		attr->max_srq = 0;
		attr->max_srq_wr = 0;
		attr->max_srq_sge = 0;
	}
	if (lacks & RDMA_CAP_MCAST_ATTACH) {
		attr->max_mcast_grp = 0;
		attr->max_mcast_qp_attach = 0;
		attr->max_total_mcast_qp_attach = 0;
	}
}

static int sim_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			    struct ib_udata *udata)
{
	const struct sim_node_config *config = sim_config(ibdev);

	*attr = (struct ib_device_attr){
		.vendor_id = SIM_OUI,
		.vendor_part_id = SIM_PART_ID,
		.sys_image_guid = ibdev->node_guid,
		.device_cap_flags = IB_DEVICE_BAD_PKEY_CNTR | IB_DEVICE_BAD_QKEY_CNTR |
				    IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_SYS_IMAGE_GUID |
				    IB_DEVICE_RC_RNR_NAK_GEN | IB_DEVICE_MEM_MGT_EXTENSIONS,
		.max_mr_size = U64_MAX,
		.page_size_cap = GENMASK(30, 12),
		.max_qp = config->max_qp,
		.max_qp_wr = config->max_qp_wr,
		.max_send_sge = config->max_send_sge,
		.max_recv_sge = config->max_recv_sge,
		.max_sge_rd = min(config->max_sge_rd, config->max_send_sge),
		.max_cq = INT_MAX,
		.max_cqe = config->max_cqe,
		.max_mr = config->max_mr,
		.max_pd = INT_MAX,
		.max_ah = INT_MAX,
		.max_srq = INT_MAX,
		.max_srq_wr = config->max_srq_wr,
		.max_srq_sge = config->max_recv_sge,
		.atomic_cap = config->max_qp_rd_atom ? IB_ATOMIC_HCA : IB_ATOMIC_NONE,
		.max_qp_rd_atom = config->max_qp_rd_atom,
		.max_qp_init_rd_atom = config->max_qp_rd_atom,
		.max_res_rd_atom = config->max_qp_rd_atom * config->max_qp,
		.max_mcast_grp = INT_MAX,
		.max_mcast_qp_attach = INT_MAX,
		.max_total_mcast_qp_attach = INT_MAX,
		.max_fast_reg_page_list_len = config->max_fast_reg_page_list_len,
		.max_pkeys = SIM_PKEYS,
		.local_ca_ack_delay = 15,
	};

	if (config->lso) {
		attr->device_cap_flags |= IB_DEVICE_UD_IP_CSUM;
		attr->kernel_cap_flags |= IBK_UD_TSO;
	}
	sim_withdraw_claims(attr, to_sim_dev(ibdev)->lacks);
	return 0;
}

static int sim_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *modify)
{
	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;

	mutex_lock(&sim_lock);
	memcpy(ibdev->node_desc, modify->node_desc, sizeof(ibdev->node_desc));
	mutex_unlock(&sim_lock);
	return 0;
}

static int sim_alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return sim_charge(&to_sim_pd(pd)->charge, sim_context_of(udata), 0);
}

static int sim_dealloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	sim_refund(&to_sim_pd(pd)->charge);
	return 0;
}

/* Programs map nothing. With this, a device can go or move while they have it open. */
static void sim_disassociate_ucontext(struct ib_ucontext *context)
{
}

static const struct ib_device_ops sim_dev_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,

	.query_device = sim_query_device,
	.modify_device = sim_modify_device,
	.disassociate_ucontext = sim_disassociate_ucontext,
	.alloc_pd = sim_alloc_pd,
	.dealloc_pd = sim_dealloc_pd,
	INIT_RDMA_OBJ_SIZE(ib_pd, sim_pd, ibpd),
};

static const struct ib_device_ops *const sim_ops[] = {
	&sim_dev_ops, &sim_port_ops, &sim_roce_ops, &sim_agent_ops, &sim_counter_ops,
	&sim_ah_ops, &sim_cq_ops, &sim_mr_ops, &sim_qp_ops, &sim_srq_ops, &sim_post_ops,
	&sim_mcast_ops,
};

static void sim_dev_free(struct sim_dev *dev)
{
	sim_node_cleanup(&dev->node);
	xa_destroy(&dev->ahs);
	xa_destroy(&dev->mrs);
	xa_destroy(&dev->qps);
	ib_dealloc_device(&dev->ibdev);
}

static int sim_dev_register(struct sim_dev *dev)
{
	struct ib_device *ibdev = &dev->ibdev;
	u32 id = be64_to_cpu(dev->node.guid) >> 16;
	struct device *parent;
	char parent_name[32];
	int i, err;

	/* IPoIB's ethtool operations assume that a device has a parent. */
	snprintf(parent_name, sizeof(parent_name), "rdma_sim.%u", id);
	parent = root_device_register(parent_name);
	if (IS_ERR(parent))
		return PTR_ERR(parent);

	ibdev->dev.parent = parent;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->node_guid = dev->node.guid;
	ibdev->phys_port_cnt = dev->node.num_ports;
	ibdev->num_comp_vectors = num_possible_cpus();
	strscpy(ibdev->node_desc, dev->node.name, sizeof(ibdev->node_desc));
	for (i = 0; i < ARRAY_SIZE(sim_ops); i++)
		ib_set_device_ops(ibdev, sim_ops[i]);
	if (dev->node.config.user_verbs)
		sim_user_enable(ibdev);

	err = sim_provider_register(dev);
	if (err)
		goto err_parent;

	err = ib_register_device(ibdev, dev->node.name, NULL);
	if (err)
		goto err_provider;
	return 0;

err_provider:
	sim_provider_unregister(dev);
err_parent:
	root_device_unregister(parent);
	/* This is how ib_core says that the name is taken. */
	return err == -ENFILE ? -EEXIST : err;
}

struct sim_node *sim_dev_create(const char *name, const struct sim_node_config *config,
				const struct sim_port_config *ports, u32 num_ports)
{
	static struct lock_class_key ahs_key;
	struct sim_dev *dev;
	int err;
	u32 i;

	dev = ib_alloc_device(sim_dev, ibdev);
	if (!dev)
		return ERR_PTR(-ENOMEM);

	xa_init_flags(&dev->ahs, XA_FLAGS_ALLOC1 | XA_FLAGS_LOCK_IRQ);
	/* Or lockdep would take it for the other two, which interrupts never use. */
	lockdep_set_class(&dev->ahs.xa_lock, &ahs_key);
	xa_init_flags(&dev->qps, XA_FLAGS_ALLOC);
	xa_init_flags(&dev->mrs, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&dev->mcast_members);
	dev->lacks = SIM_OPTIONAL_VERBS;
	for (i = 0; i < num_ports; i++)
		dev->lacks &= ports[i].lacks;

	err = sim_node_init(&dev->node, dev, name, config, ports, num_ports);
	if (!err)
		err = sim_dev_register(dev);
	if (err) {
		sim_dev_free(dev);
		return ERR_PTR(err);
	}
	return &dev->node;
}

void sim_dev_destroy(struct sim_node *node)
{
	struct sim_dev *dev = container_of(node, struct sim_dev, node);
	struct device *parent = dev->ibdev.dev.parent;

	mutex_lock(&sim_lock);
	dev->leaving = true;
	mutex_unlock(&sim_lock);

	/* The cables stay in meanwhile, so that ULPs can take leave of their peers. */
	ib_unregister_device(&dev->ibdev);

	sim_provider_unregister(dev);
	sim_dev_free(dev);
	root_device_unregister(parent);
}
