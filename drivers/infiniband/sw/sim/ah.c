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

static int sim_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			 struct ib_udata *udata)
{
	struct sim_ah *ah = to_sim_ah(ibah);

	ah->attr = *init->ah_attr;
	ah->attr.grh.sgid_attr = NULL;
	return sim_av_init(&ah->av, ibah->device, init->ah_attr);
}

static int sim_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_sim_ah(ibah)->attr;
	return 0;
}

/* A posted request has its own copy of the vector. */
static int sim_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}

const struct ib_device_ops sim_ah_ops = {
	.create_ah = sim_create_ah,
	.query_ah = sim_query_ah,
	.destroy_ah = sim_destroy_ah,
	INIT_RDMA_OBJ_SIZE(ib_ah, sim_ah, ibah),
};
