// SPDX-License-Identifier: GPL-2.0
/*
 * A ULP as written without rdma_caps. After the semantic patch, a line that
 * ends in a cap_ name must call it, and one that ends in "decide" is flagged.
 */
#include <linux/module.h>
#include <rdma/rdma_cm.h>

static bool legacy_connects(struct ib_device *device, u32 port)
{
	if (!rdma_protocol_iwarp(device, port) && !rdma_ib_or_roce(device, port))
		return false;
	return rdma_cap_ib_cm(device, port) || /* cap_ib_cm */
	       rdma_cap_iw_cm(device, port); /* cap_iw_cm */
}

static int legacy_count(struct ib_device *device, u32 port)
{
	int n = 0;

	n += rdma_cap_ib_smi(device, port); /* cap_ib_smi */
	n += rdma_cap_ib_sa(device, port); /* cap_ib_sa */
	n += rdma_cap_opa_mad(device, port); /* cap_opa_mad */
	n += rdma_cap_af_ib(device, port); /* cap_af_ib */
	n += rdma_cap_opa_ah(device, port); /* cap_opa_address */
	n += rdma_cap_eth_ah(device, port); /* cap_roce_address */
	n += rdma_protocol_roce(device, port); /* cap_roce_address */
	n += rdma_protocol_roce_eth_encap(device, port); /* cap_roce_v1_address */
	n += rdma_protocol_roce_udp_encap(device, port); /* cap_roce_v2_address */
	if (device->attrs.kernel_cap_flags & IBK_SG_GAPS_REG) /* cap_sg_gaps */
		n++;
	if (device->attrs.kernel_cap_flags & IBK_INTEGRITY_HANDOVER) /* cap_t10_pi */
		n++;

	n += rdma_protocol_ib(device, port); /* decide */
	n += rdma_protocol_iwarp(device, port); /* decide */
	n += rdma_cap_ib_mcast(device, port); /* decide */
	n += rdma_cap_ib_sa(device, 1); /* decide */
	n += rdma_port_get_link_layer(device, port) == IB_LINK_LAYER_ETHERNET; /* decide */
	n += !!(device->attrs.kernel_cap_flags & IBK_UD_TSO); /* decide */
	return n;
}

static int legacy_attributes(struct ib_device *device, const struct ib_device_attr *copy)
{
	const struct ib_device_attr *attr = &device->attrs;
	int n = 0;

	if (attr->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS) /* cap_fast_reg */
		n++;
	if (!(attr->kernel_cap_flags & IBK_SG_GAPS_REG)) /* cap_sg_gaps */
		n++;
	n += device->attrs.atomic_cap != IB_ATOMIC_NONE; /* cap_atomics */
	n += device->attrs.masked_atomic_cap == IB_ATOMIC_NONE; /* cap_masked_atomics */
	n += !device->attrs.max_srq; /* cap_srq */
	n += (device->attrs.kernel_cap_flags & IBK_ON_DEMAND_PAGING) &&
	     (device->attrs.odp_caps.per_transport_caps.rc_odp_caps & IB_ODP_SUPPORT_WRITE) &&
	     (device->attrs.odp_caps.per_transport_caps.rc_odp_caps & IB_ODP_SUPPORT_READ);

	n += !!(copy->kernel_cap_flags & IBK_SG_GAPS_REG); /* decide */
	n += !!(attr->kernel_cap_flags & (IBK_SG_GAPS_REG | IBK_INTEGRITY_HANDOVER)); /* decide */
	n += !!(attr->kernel_cap_flags & IBK_ON_DEMAND_PAGING); /* decide */
	n += attr->atomic_cap == IB_ATOMIC_GLOB; /* decide */
	n += copy->max_srq > 0; /* decide */
	if (copy->max_srq) /* decide */
		n++;
	return n;
}

static int __maybe_unused legacy_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	const struct rdma_dev_addr *addr = &id->route.addr.dev_addr;
	int n = legacy_attributes(id->device, id->context);

	if (event->event != RDMA_CM_EVENT_ESTABLISHED)
		n++;
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return 0;
	n += addr->transport == RDMA_TRANSPORT_IWARP; /* decide */
	n += addr->dev_type == ARPHRD_INFINIBAND; /* decide */
	n += addr->sgid_attr->gid_type == IB_GID_TYPE_ROCE; /* decide */
	return n;
}

static int __maybe_unused legacy_serve(struct rdma_cm_id *id, struct sockaddr *address)
{
	int err;

	err = rdma_bind_addr(id, address);
	return err ?: rdma_listen(id, 1);
}

static int legacy_add(struct ib_device *device)
{
	if (device->node_type != RDMA_NODE_IB_CA) /* decide */
		return -EOPNOTSUPP;
	if (!(device->attrs.device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS)) /* cap_fast_reg */
		return -EOPNOTSUPP;
	return legacy_connects(device, 1) && legacy_count(device, 1) ? 0 : -EOPNOTSUPP;
}

static struct ib_client legacy_client = {
	.name	= "legacy",
	.add	= legacy_add,
};

module_driver(legacy_client, ib_register_client, ib_unregister_client);

MODULE_DESCRIPTION("Input for the semantic patch");
MODULE_LICENSE("GPL");
