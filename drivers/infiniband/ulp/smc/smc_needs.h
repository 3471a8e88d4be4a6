/* SPDX-License-Identifier: GPL-2.0 */
/* What SMC-R needs of a port. The rdma-caps tool includes this too. */
#ifndef SMC_NEEDS_H
#define SMC_NEEDS_H

#include <rdma/rdma_needs.h>

/* SMC-R connects over TCP, so it needs no connection manager. */
#define SMC_NEEDS {									\
	.name		= "smc",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_WRITE | RDMA_CAP_FAST_REG,	\
	.any_of		= RDMA_CAP_ROCE_V1_ADDRESS | RDMA_CAP_ROCE_V2_ADDRESS,		\
	.min[RDMA_LIMIT_SEND_SGE] = 2,							\
	.min[RDMA_LIMIT_WR] = 48,							\
	.min[RDMA_LIMIT_FAST_REG_PAGES] = 4,						\
	.min[RDMA_LIMIT_READ_DEPTH] = 1,						\
	.min[RDMA_LIMIT_RESPONDER_DEPTH] = 1,						\
	.min[RDMA_LIMIT_CQE] = 32766,							\
}

static const struct rdma_needs smc_needs __maybe_unused = SMC_NEEDS;

#endif /* SMC_NEEDS_H */
