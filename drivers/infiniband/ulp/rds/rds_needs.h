/* SPDX-License-Identifier: GPL-2.0 */
/* What RDS needs of a port. The rdma-caps tool includes this too. */
#ifndef RDS_NEEDS_H
#define RDS_NEEDS_H

#include <rdma/rdma_needs.h>

/*
 * Messages are sends. The optional verbs serve the control messages that ask for them.
 * The send queue always has room for 512 registrations.
 */
#define RDS_NEEDS {									\
	.name		= "rds",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_IB_CM | RDMA_CAP_FAST_REG,		\
	.optional	= RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE |			\
			  RDMA_CAP_DIRECT_READ | RDMA_CAP_LOCAL_INV |			\
			  RDMA_CAP_MASKED_ATOMICS | RDMA_CAP_ODP,			\
	.min[RDMA_LIMIT_SEND_SGE] = 2,							\
	.min[RDMA_LIMIT_RECV_SGE] = 2,							\
	.min[RDMA_LIMIT_WR] = 515,							\
	.min[RDMA_LIMIT_CQE] = 515,							\
}

static const struct rdma_needs rds_needs __maybe_unused = RDS_NEEDS;

#endif /* RDS_NEEDS_H */
