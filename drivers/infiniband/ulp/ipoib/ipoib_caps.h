/* SPDX-License-Identifier: GPL-2.0 */
/* What the converted IPoIB needs of a port. */
#ifndef IPOIB_CAPS_H
#define IPOIB_CAPS_H

#include <rdma/rdma_needs.h>

#define IPOIB_CONNECTED_MODE	(RDMA_CAP_RC | RDMA_CAP_IB_CM)

static const struct rdma_needs ipoib_needs __maybe_unused = {
	.name		= "ipoib",
	.required	= RDMA_CAP_UD | RDMA_CAP_IB_ADDRESS | RDMA_CAP_IB_MULTICAST |
			  RDMA_CAP_IB_SA,
	.optional	= IPOIB_CONNECTED_MODE | RDMA_CAP_UD_CSUM | RDMA_CAP_LSO,
};

/* A driver that brings its own netdev may offload there what it cannot on a ULP's QP. */
static inline bool ipoib_has_checksums(const struct ib_device *device, struct rdma_caps caps)
{
	return cap_ud_csum(caps) || (device->ops.rdma_netdev_get_params &&
				     (device->attrs.device_cap_flags & IB_DEVICE_UD_IP_CSUM));
}

#endif /* IPOIB_CAPS_H */
