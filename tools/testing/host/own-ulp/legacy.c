// SPDX-License-Identifier: GPL-2.0
/*
 * A ULP as written without rdma_caps. After the semantic patch, a line that
 * ends in a cap_ name must call it, and one that ends in "decide" is flagged.
 */
#include <linux/module.h>
#include <rdma/ib_verbs.h>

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
