// SPDX-License-Identifier: GPL-2.0
/* Address handles and vectors. */
#include <rdma/ib_cache.h>

#include "verbs.h"

/* ib_core has checked the port, and that a GRH comes with its source GID. */
int sim_av_init(struct sim_av *av, struct ib_device *ibdev, const struct rdma_ah_attr *attr)
{
	const struct sim_port *port = to_sim_port(ibdev, attr->port_num);
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);
	bool roce = attr->type == RDMA_AH_ATTR_TYPE_ROCE;

	if (roce != sim_port_is_eth(port))
		return -EINVAL;

	*av = (struct sim_av){
		.port = port->num,
		.wire = sim_port_medium(port) == SIM_MEDIUM_OPA ? SIM_WIRE_OPA : SIM_WIRE_IB,
		.dlid = rdma_ah_get_dlid(attr),
		.path_bits = rdma_ah_get_path_bits(attr),
		.sl = rdma_ah_get_sl(attr) & 0xf,
		.vlan = SIM_NO_VLAN,
		.global = rdma_ah_get_ah_flags(attr) & IB_AH_GRH,
	};
	if (!av->global)
		return 0;

	av->sgid = grh->sgid_attr->gid;
	av->dgid = grh->dgid;
	av->flow_label = grh->flow_label & IB_GRH_FLOWLABEL_MASK;
	av->hop_limit = grh->hop_limit;
	av->traffic_class = grh->traffic_class;
	if (!roce)
		return 0;

	av->wire = grh->sgid_attr->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ?
		   SIM_WIRE_ROCE_V2 : SIM_WIRE_ROCE_V1;
	memcpy(av->dmac, attr->roce.dmac, ETH_ALEN);
	return rdma_read_gid_l2_fields(grh->sgid_attr, &av->vlan, av->smac);
}

/* False if the handle has been destroyed. */
bool sim_ah_read(struct sim_dev *dev, u32 number, struct sim_av *av)
{
	struct sim_ah *ah;

	xa_lock_irq(&dev->ahs);
	ah = xa_load(&dev->ahs, number);
	if (ah)
		*av = ah->av;
	xa_unlock_irq(&dev->ahs);
	return ah;
}

static int sim_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			 struct ib_udata *udata)
{
	gfp_t gfp = init->flags & RDMA_CREATE_AH_SLEEPABLE ? GFP_KERNEL : GFP_ATOMIC;
	struct sim_dev *dev = to_sim_dev(ibah->device);
	struct sim_ah *ah = to_sim_ah(ibah);
	unsigned long flags;
	int err;

	ah->attr = *init->ah_attr;
	ah->attr.grh.sgid_attr = NULL;
	err = sim_av_init(&ah->av, ibah->device, init->ah_attr);
	if (!err)
		err = sim_charge(&ah->charge, sim_owner(ibah->pd), 0);
	if (err)
		return err;

	xa_lock_irqsave(&dev->ahs, flags);
	err = __xa_alloc_cyclic(&dev->ahs, &ah->number, ah, xa_limit_31b, &dev->next_ah, gfp);
	xa_unlock_irqrestore(&dev->ahs, flags);
	if (err < 0)
		sim_refund(&ah->charge);
	return min(err, 0);
}

static int sim_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_sim_ah(ibah)->attr;
	return 0;
}

static int sim_destroy_ah(struct ib_ah *ibah, u32 destroy_flags)
{
	struct sim_dev *dev = to_sim_dev(ibah->device);
	struct sim_ah *ah = to_sim_ah(ibah);
	unsigned long flags;

	xa_lock_irqsave(&dev->ahs, flags);
	__xa_erase(&dev->ahs, ah->number);
	xa_unlock_irqrestore(&dev->ahs, flags);
	sim_refund(&ah->charge);
	return 0;
}

const struct ib_device_ops sim_ah_ops = {
	.create_ah = sim_create_ah,
	.create_user_ah = sim_create_ah,
	.query_ah = sim_query_ah,
	.destroy_ah = sim_destroy_ah,
	INIT_RDMA_OBJ_SIZE(ib_ah, sim_ah, ibah),
};
