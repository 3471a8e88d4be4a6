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

#endif /* IPOIB_CAPS_H */
