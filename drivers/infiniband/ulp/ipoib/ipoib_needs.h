/* SPDX-License-Identifier: GPL-2.0 */
/* What IPoIB needs of a port. The rdma-caps tool includes this too. */
#ifndef IPOIB_NEEDS_H
#define IPOIB_NEEDS_H

#include <rdma/rdma_needs.h>

#define IPOIB_CONNECTED_MODE	(RDMA_CAP_RC | RDMA_CAP_IB_CM)

#define IPOIB_NEEDS {								\
	.name		= "ipoib",						\
	.required	= RDMA_CAP_UD | RDMA_CAP_IB_ADDRESS |			\
			  RDMA_CAP_IB_MULTICAST | RDMA_CAP_IB_SA,		\
	.optional	= IPOIB_CONNECTED_MODE | RDMA_CAP_UD_CSUM | RDMA_CAP_LSO,	\
}

#endif /* IPOIB_NEEDS_H */
