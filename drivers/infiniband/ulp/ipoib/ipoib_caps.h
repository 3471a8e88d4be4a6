/* SPDX-License-Identifier: GPL-2.0 */
/* What the converted IPoIB needs of a port, and what it does with the rest. */
#ifndef IPOIB_CAPS_H
#define IPOIB_CAPS_H

#include <linux/netdevice.h>
#include <rdma/rdma_needs.h>

#define IPOIB_CONNECTED_MODE	(RDMA_CAP_RC | RDMA_CAP_IB_CM)

static const struct rdma_needs ipoib_needs = {
	.name		= "ipoib",
	.required	= RDMA_CAP_UD | RDMA_CAP_IB_ADDRESS | RDMA_CAP_IB_MULTICAST |
			  RDMA_CAP_IB_SA,
	.optional	= IPOIB_CONNECTED_MODE | RDMA_CAP_UD_CSUM | RDMA_CAP_LSO,
};

/* Silent, for a question that comes with every connection request. */
static inline bool ipoib_runs_on(const struct ib_device *device, u32 port)
{
	return rdma_needs_met(rdma_port_caps(device, port), &ipoib_needs);
}

static inline bool ipoib_can_connect(const struct ib_device *device, u32 port)
{
	return !(IPOIB_CONNECTED_MODE & ~rdma_port_caps(device, port).bits);
}

/* Only ever down: IPoIB's send path is not written for more than its default. */
static inline void ipoib_limit_lso(struct net_device *dev, const struct ib_device *device, u32 port)
{
	u32 limit = rdma_max_lso(device, port, RDMA_PROTO_UNSPEC, IB_QPT_UD);

	if (limit && limit < dev->tso_max_size)
		netif_set_tso_max_size(dev, limit);
}

#endif /* IPOIB_CAPS_H */
