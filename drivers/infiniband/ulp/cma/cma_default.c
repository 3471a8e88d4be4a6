// SPDX-License-Identifier: GPL-2.0
/* What the RDMA CM needs of a port, and rdma_caps' protocols as its GID types. */

#include <linux/cred.h>
#include <rdma/rdma_route.h>

#include "cma_caps.h"

/* No verbs: the CM also serves QPs that only user space can create. */
const struct rdma_needs cma_needs = {
	.name		= "rdma_cm",
	.any_of		= RDMA_CAP_IB_CM | RDMA_CAP_IW_CM,
	.optional	= RDMA_CAP_IB_SA | RDMA_CAP_AF_IB,
};

unsigned long cma_caps_gid_types(const struct ib_device *device, u32 port)
{
	struct rdma_caps caps = rdma_port_caps(device, port);

	return (cap_roce_v1_address(caps) ? BIT(IB_GID_TYPE_ROCE) : 0) |
	       (cap_roce_v2_address(caps) ? BIT(IB_GID_TYPE_ROCE_UDP_ENCAP) : 0) |
	       (cap_roce_address(caps) ? 0 : BIT(IB_GID_TYPE_IB));
}

enum ib_gid_type cma_caps_default_gid_type(const struct ib_device *device, u32 port)
{
	return rdma_protocol_gid_type(rdma_default_protocol(device, port));
}

/* The caller has found @gid_type among cma_caps_gid_types(). */
int cma_caps_set_default_gid_type(const struct ib_device *device, u32 port,
				  enum ib_gid_type gid_type)
{
	enum rdma_protocol protocol = rdma_default_protocol(device, port);

	if (gid_type == IB_GID_TYPE_ROCE)
		protocol = RDMA_PROTO_ROCE_V1;
	else if (gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP)
		protocol = RDMA_PROTO_ROCE_V2;
	return rdma_set_default_protocol(device, port, protocol, current_cred());
}

/* For default_roce_mode, where "IB/RoCE v1" is one word: the caller tells them apart. */
int cma_caps_parse_gid_type(const char *text)
{
	switch (rdma_protocol_parse(text, strlen(text))) {
	case RDMA_PROTO_ROCE_V1:
		return IB_GID_TYPE_IB;
	case RDMA_PROTO_ROCE_V2:
		return IB_GID_TYPE_ROCE_UDP_ENCAP;
	default:
		return -EINVAL;
	}
}
