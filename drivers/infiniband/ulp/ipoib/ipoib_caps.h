/* SPDX-License-Identifier: GPL-2.0 */
/* What the converted IPoIB needs of a port, and what it does with the rest. */
#ifndef IPOIB_CAPS_H
#define IPOIB_CAPS_H

#include <linux/netdevice.h>
#include <linux/slab.h>
#include <rdma/rdma_needs.h>

#include "ipoib.h"

#define IPOIB_CONNECTED_MODE	(RDMA_CAP_RC | RDMA_CAP_IB_CM)

static const struct rdma_needs ipoib_needs __maybe_unused = {
	.name		= "ipoib",
	.required	= RDMA_CAP_UD | RDMA_CAP_IB_ADDRESS | RDMA_CAP_IB_MULTICAST |
			  RDMA_CAP_IB_SA,
	.optional	= IPOIB_CONNECTED_MODE | RDMA_CAP_UD_CSUM | RDMA_CAP_LSO,
};

/* @priv comes first, at the address that kfree() gets. */
struct ipoib_caps_priv {
	struct ipoib_dev_priv priv;
	struct rdma_caps caps;
};

static_assert(!offsetof(struct ipoib_caps_priv, priv));

static inline struct ipoib_dev_priv *ipoib_alloc_priv(const struct ib_device *device, u32 port)
{
	struct ipoib_caps_priv *both = kzalloc(sizeof(*both), GFP_KERNEL);

	if (!both)
		return NULL;
	both->caps = rdma_port_caps(device, port);
	return &both->priv;
}

static inline struct rdma_caps ipoib_caps(const struct ipoib_dev_priv *priv)
{
	return container_of(priv, struct ipoib_caps_priv, priv)->caps;
}

static inline bool ipoib_can_connect(const struct ipoib_dev_priv *priv)
{
	return !(IPOIB_CONNECTED_MODE & ~ipoib_caps(priv).bits);
}

/* Only ever down: IPoIB's send path is not written for more than its default. */
static inline void ipoib_limit_lso(const struct ipoib_dev_priv *priv)
{
	u32 limit = rdma_max_lso(priv->ca, priv->port, RDMA_PROTO_UNSPEC, IB_QPT_UD);

	if (limit && limit < priv->dev->tso_max_size)
		netif_set_tso_max_size(priv->dev, limit);
}

#endif /* IPOIB_CAPS_H */
