/* SPDX-License-Identifier: GPL-2.0 */
/* What iSER and its target need of a port. The rdma-caps tool includes this too. */
#ifndef ISER_NEEDS_H
#define ISER_NEEDS_H

#include <rdma/rdma_needs.h>

/* The initiator asks the target to invalidate, and does so itself only if the target has not. */
#define ISER_NEEDS {									\
	.name		= "iser",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE |	\
			  RDMA_CAP_FAST_REG,						\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_LOCAL_INV | RDMA_CAP_SG_GAPS | RDMA_CAP_T10_PI,	\
	.min[RDMA_LIMIT_SEND_SGE] = 2,							\
	.min[RDMA_LIMIT_WR] = 513,							\
	.min[RDMA_LIMIT_RESPONDER_DEPTH] = 1,						\
	.min[RDMA_LIMIT_CQE] = 1025,							\
	.min[RDMA_LIMIT_FAST_REG_PAGES] = 2,						\
}

static const struct rdma_needs iser_needs __maybe_unused = ISER_NEEDS;

#define ISERT_NEEDS {									\
	.name		= "isert",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE,	\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_FAST_REG | RDMA_CAP_T10_PI,				\
	.min[RDMA_LIMIT_SEND_SGE] = 2,							\
	.min[RDMA_LIMIT_WR] = 129,							\
	.min[RDMA_LIMIT_READ_DEPTH] = 1,						\
	.min[RDMA_LIMIT_CQE] = 268,							\
}

static const struct rdma_needs isert_needs __maybe_unused = ISERT_NEEDS;

#endif /* ISER_NEEDS_H */
