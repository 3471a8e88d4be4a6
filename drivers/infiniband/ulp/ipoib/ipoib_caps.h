/* SPDX-License-Identifier: GPL-2.0 */
/* What the converted IPoIB asks of a port. */
#ifndef IPOIB_CAPS_H
#define IPOIB_CAPS_H

#include "ipoib_needs.h"

static const struct rdma_needs ipoib_needs __maybe_unused = IPOIB_NEEDS;

/* A driver that brings its own netdev may offload there what it cannot on a ULP's QP. */
static inline bool ipoib_has_checksums(const struct ib_device *device, struct rdma_caps caps)
{
	return cap_ud_csum(caps) || (device->ops.rdma_netdev_get_params &&
				     (device->attrs.device_cap_flags & IB_DEVICE_UD_IP_CSUM));
}

#endif /* IPOIB_CAPS_H */
