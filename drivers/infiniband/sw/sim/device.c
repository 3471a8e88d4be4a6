// SPDX-License-Identifier: GPL-2.0
/* A device's life, and its verbs that concern no port. */
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "verbs.h"

/*
 * Locally administered, but not starting with 0x02: SRP listens on its GUID, and
 * ib_cm reserves such service ids. A port's GUID has its number in the low bits.
 */
#define SIM_GUID(id) cpu_to_be64(0x06ULL << 56 | (u64)(id) << 16)

struct sim_pd {
	struct ib_pd ibpd;
};

static int sim_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			    struct ib_udata *udata)
{
	*attr = (struct ib_device_attr){
		.sys_image_guid = ibdev->node_guid,
		.device_cap_flags = IB_DEVICE_BAD_PKEY_CNTR | IB_DEVICE_BAD_QKEY_CNTR |
				    IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_SYS_IMAGE_GUID |
				    IB_DEVICE_RC_RNR_NAK_GEN | IB_DEVICE_MEM_MGT_EXTENSIONS,
		.max_mr_size = U64_MAX,
		.page_size_cap = GENMASK(30, 12),
		.max_qp = SIM_MAX_QPN,
		.max_qp_wr = SIM_MAX_WR,
		.max_send_sge = SIM_MAX_SGE,
		.max_recv_sge = SIM_MAX_SGE,
		.max_sge_rd = SIM_MAX_SGE,
		.max_cq = INT_MAX,
		.max_cqe = SIM_MAX_CQE,
		.max_mr = SIM_MAX_MR,
		.max_pd = INT_MAX,
		.max_ah = INT_MAX,
		.max_qp_rd_atom = SIM_MAX_RD_ATOMIC,
		.max_qp_init_rd_atom = SIM_MAX_RD_ATOMIC,
		.max_res_rd_atom = SIM_MAX_RD_ATOMIC * SIM_MAX_QPN,
		.max_mcast_grp = INT_MAX,
		.max_mcast_qp_attach = INT_MAX,
		.max_total_mcast_qp_attach = INT_MAX,
		.max_fast_reg_page_list_len = SIM_MAX_MR_PAGES,
		.max_pkeys = SIM_PKEYS,
		.local_ca_ack_delay = 15,
	};

	if (to_sim_dev(ibdev)->config.lso) {
		attr->device_cap_flags |= IB_DEVICE_UD_IP_CSUM;
		attr->kernel_cap_flags |= IBK_UD_TSO;
	}
	return 0;
}

static int sim_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *modify)
{
	struct sim_dev *dev = to_sim_dev(ibdev);

	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;

	mutex_lock(&dev->lock);
	memcpy(ibdev->node_desc, modify->node_desc, sizeof(ibdev->node_desc));
	mutex_unlock(&dev->lock);
	return 0;
}

/* A protection domain has no state: QPs and MRs compare its address. */
static int sim_pd_nop(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

/* There are no user contexts, but ib_core moves only a device that could end them. */
static void sim_disassociate_ucontext(struct ib_ucontext *context)
{
}

static const struct ib_device_ops sim_dev_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,

	.query_device = sim_query_device,
	.modify_device = sim_modify_device,
	.disassociate_ucontext = sim_disassociate_ucontext,
	.alloc_pd = sim_pd_nop,
	.dealloc_pd = sim_pd_nop,
	INIT_RDMA_OBJ_SIZE(ib_pd, sim_pd, ibpd),
};

static const struct ib_device_ops *const sim_ops[] = {
	&sim_dev_ops, &sim_port_ops, &sim_roce_ops, &sim_sma_ops, &sim_counter_ops,
	&sim_ah_ops, &sim_cq_ops, &sim_mr_ops, &sim_qp_ops, &sim_post_ops, &sim_mcast_ops,
};

static void sim_dev_free(struct sim_dev *dev)
{
	xa_destroy(&dev->mrs);
	xa_destroy(&dev->qps);
	kfree(dev->frame);
	kvfree(dev->ports);
	ib_dealloc_device(&dev->ibdev);
}

static int sim_dev_register(struct sim_dev *dev)
{
	static atomic_t last_id;
	struct ib_device *ibdev = &dev->ibdev;
	u32 id = atomic_inc_return(&last_id);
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
	ibdev->node_guid = SIM_GUID(id);
	ibdev->num_comp_vectors = num_possible_cpus();
	strscpy(ibdev->node_desc, dev->name, sizeof(ibdev->node_desc));
	for (i = 0; i < ARRAY_SIZE(sim_ops); i++)
		ib_set_device_ops(ibdev, sim_ops[i]);

	err = sim_provider_register(dev);
	if (err)
		goto err_parent;

	err = ib_register_device(ibdev, dev->name, NULL);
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

struct sim_dev *sim_dev_create(const char *name, const struct sim_dev_config *config,
			       const struct sim_port_config *ports, u32 num_ports)
{
	struct sim_dev *dev;
	int err = -ENOMEM;
	u32 i;

	dev = ib_alloc_device(sim_dev, ibdev);
	if (!dev)
		return ERR_PTR(-ENOMEM);

	strscpy(dev->name, name, sizeof(dev->name));
	dev->config = *config;
	mutex_init(&dev->lock);
	xa_init_flags(&dev->qps, XA_FLAGS_ALLOC);
	xa_init_flags(&dev->mrs, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&dev->mcast_members);

	dev->frame = kmalloc(SIM_MAX_MTU, GFP_KERNEL);
	dev->ports = kvcalloc(num_ports, sizeof(*dev->ports), GFP_KERNEL);
	if (!dev->frame || !dev->ports)
		goto err_free;

	dev->ibdev.phys_port_cnt = num_ports;
	for (i = 0; i < num_ports; i++)
		sim_port_init(dev, i + 1, &ports[i]);

	err = sim_dev_register(dev);
	if (err)
		goto err_free;
	return dev;

err_free:
	sim_dev_free(dev);
	return ERR_PTR(err);
}

void sim_dev_destroy(struct sim_dev *dev)
{
	struct device *parent = dev->ibdev.dev.parent;
	u32 i;

	mutex_lock(&dev->lock);
	dev->leaving = true;
	mutex_unlock(&dev->lock);

	/* The cables stay in meanwhile, so that ULPs can take leave of their peers. */
	ib_unregister_device(&dev->ibdev);

	rtnl_lock();
	for (i = 0; i < dev->ibdev.phys_port_cnt; i++) {
		sim_roce_detach(&dev->ports[i]);
		sim_link_disconnect(&dev->ports[i]);
	}
	rtnl_unlock();

	sim_provider_unregister(dev);
	sim_dev_free(dev);
	root_device_unregister(parent);
}
