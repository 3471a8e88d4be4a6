// SPDX-License-Identifier: GPL-2.0
/* What ib_core knows of a port, as the facts that the rules take. No driver is called. */

#include <rdma/ib_mad.h>

#include "caps.h"

static u64 when(bool condition, u64 fact)
{
	return condition ? fact : 0;
}

static bool pages_on_demand(const struct ib_device_attr *attr)
{
	const u32 both = IB_ODP_SUPPORT_READ | IB_ODP_SUPPORT_WRITE;

	return (attr->kernel_cap_flags & IBK_ON_DEMAND_PAGING) &&
	       (attr->odp_caps.per_transport_caps.rc_odp_caps & both) == both;
}

/* max_mcast_grp is no guide: an mlx4 virtual function reports 0, yet attaches. */
u64 caps_gather_facts(struct ib_device *device, u32 port)
{
	const struct ib_port_immutable *immutable = ib_port_immutable_read(device, port);
	const struct ib_device_attr *attr = &device->attrs;
	const struct ib_device_ops *ops = &device->ops;

	return immutable->core_cap_flags |
	       when(immutable->max_mad_size >= IB_MGMT_MAD_SIZE, FACT_MAD_SIZE) |
	       when(device->node_type == RDMA_NODE_USNIC_UDP, FACT_USNIC_UDP_NODE) |
	       when(device->kverbs_provider, FACT_KERNEL_VERBS) |
	       when(ops->create_ah, FACT_CREATE_AH) |
	       when(ops->size_ib_ah, FACT_AH_SIZE) |
	       when(ops->attach_mcast, FACT_ATTACH_MCAST) |
	       when(attr->max_qp_init_rd_atom, FACT_READ_DEPTH) |
	       when(attr->atomic_cap != IB_ATOMIC_NONE, FACT_ATOMICS) |
	       when(attr->masked_atomic_cap != IB_ATOMIC_NONE, FACT_MASKED_ATOMICS) |
	       when((attr->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS) &&
		    attr->max_fast_reg_page_list_len, FACT_FAST_REG) |
	       when(ops->create_srq && ops->post_srq_recv && attr->max_srq, FACT_SRQ) |
	       when(attr->kernel_cap_flags & IBK_SG_GAPS_REG, FACT_SG_GAPS) |
	       when(attr->kernel_cap_flags & IBK_INTEGRITY_HANDOVER, FACT_INTEGRITY) |
	       when(pages_on_demand(attr), FACT_ODP) |
	       when(attr->device_cap_flags & IB_DEVICE_UD_IP_CSUM, FACT_UD_CSUM) |
	       when(attr->kernel_cap_flags & IBK_UD_TSO, FACT_UD_TSO);
}
EXPORT_SYMBOL_IF_KUNIT(caps_gather_facts);

/* In any context. An unknown port gives false, and facts that are all zero. */
bool caps_read_port(const struct ib_device *device, u32 port, struct caps_port_facts *facts)
{
	const struct caps_port *cport;

	*facts = (struct caps_port_facts){};
	rcu_read_lock_sched();
	cport = caps_find_port(device, port);
	if (cport) {
		facts->caps = rdma_port_caps(device, port);
		facts->default_protocol = READ_ONCE(cport->default_protocol);
		facts->limits[RDMA_LIMIT_SEND_SGE] = device->attrs.max_send_sge;
		facts->limits[RDMA_LIMIT_RECV_SGE] = device->attrs.max_recv_sge;
		facts->limits[RDMA_LIMIT_WR] = device->attrs.max_qp_wr;
		facts->limits[RDMA_LIMIT_FAST_REG_PAGES] = device->attrs.max_fast_reg_page_list_len;
		facts->limits[RDMA_LIMIT_READ_DEPTH] = device->attrs.max_qp_init_rd_atom;
		facts->limits[RDMA_LIMIT_RESPONDER_DEPTH] = device->attrs.max_qp_rd_atom;
		facts->limits[RDMA_LIMIT_READ_SGE] = device->attrs.max_sge_rd;
		facts->limits[RDMA_LIMIT_CQE] = device->attrs.max_cqe;
		facts->limits[RDMA_LIMIT_SRQ_WR] = device->attrs.max_srq_wr;
	}
	rcu_read_unlock_sched();
	return cport;
}

/**
 * rdma_max_lso() - the largest send that a port will segment
 * @device: any device, or NULL
 * @port: any number
 * @protocol: the protocol, or RDMA_PROTO_UNSPEC for the port's default
 * @qp_type: the QP's type; only UD has segmentation
 *
 * Context: Any.
 * Return: The limit in bytes, headers included, or 0 if there is no LSO.
 */
u32 rdma_max_lso(const struct ib_device *device, u32 port, enum rdma_protocol protocol,
		 enum ib_qp_type qp_type)
{
	const struct caps_port *cport;
	u32 limit = 0;

	if (qp_type != IB_QPT_UD || protocol >= RDMA_PROTO_COUNT)
		return 0;

	rcu_read_lock_sched();
	cport = caps_find_port(device, port);
	if (cport)
		limit = cport->max_lso[protocol ?: READ_ONCE(cport->default_protocol)];
	rcu_read_unlock_sched();
	return limit;
}
EXPORT_SYMBOL_GPL(rdma_max_lso);
