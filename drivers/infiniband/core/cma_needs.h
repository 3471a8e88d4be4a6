/* SPDX-License-Identifier: GPL-2.0 */
/* What the RDMA CM needs of a port. The rdma-caps tool includes this too. */
#ifndef CMA_NEEDS_H
#define CMA_NEEDS_H

#include <rdma/rdma_needs.h>

/* No verbs: the CM also serves QPs that only user space can create. */
#define CMA_NEEDS {						\
	.name		= "rdma_cm",				\
	.any_of		= RDMA_CAP_IB_CM | RDMA_CAP_IW_CM,	\
	.optional	= RDMA_CAP_IB_SA | RDMA_CAP_AF_IB,	\
}

#endif /* CMA_NEEDS_H */
