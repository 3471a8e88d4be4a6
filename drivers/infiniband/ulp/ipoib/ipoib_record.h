/* SPDX-License-Identifier: GPL-2.0 */
/* The port's record in IPoIB's private data, and what IPoIB makes of it. */
#ifndef IPOIB_RECORD_H
#define IPOIB_RECORD_H

#include <linux/netdevice.h>
#include <linux/slab.h>

#include "ipoib.h"
#include "ipoib_caps.h"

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

#endif /* IPOIB_RECORD_H */
