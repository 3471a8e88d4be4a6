// SPDX-License-Identifier: GPL-2.0
/* A port's default protocol, as the RDMA CM's default GID type. */

#include "cma_caps.h"

/* @caps is the port's record. Only a port with both RoCE versions has a choice. */
enum ib_gid_type cma_port_gid_type(const struct ib_device *device, u32 port, struct rdma_caps caps)
{
	unsigned long gid_types = cma_gid_types(caps);

	if (is_power_of_2(gid_types))
		return __ffs(gid_types);
	return rdma_protocol_gid_type(rdma_default_protocol(device, port));
}

/*
 * The caller has found @gid_type among cma_gid_types(). As in the stock module,
 * the permissions of the file in configfs say who may do this.
 */
int cma_set_port_gid_type(const struct ib_device *device, u32 port, enum ib_gid_type gid_type)
{
	switch (gid_type) {
	case IB_GID_TYPE_ROCE:
		return rdma_set_default_protocol(device, port, RDMA_PROTO_ROCE_V1, NULL);
	case IB_GID_TYPE_ROCE_UDP_ENCAP:
		return rdma_set_default_protocol(device, port, RDMA_PROTO_ROCE_V2, NULL);
	default:
		return 0;
	}
}

/* For default_roce_mode. "IB/RoCE v1" gives IB's type, which the caller makes v1's on RoCE. */
int cma_parse_gid_type(const char *text)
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
