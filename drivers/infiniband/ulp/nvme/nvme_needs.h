/* SPDX-License-Identifier: GPL-2.0 */
/* What the NVMe-oF host and target need of a port. The rdma-caps tool includes this too. */
#ifndef NVME_NEEDS_H
#define NVME_NEEDS_H

#include <rdma/rdma_needs.h>

/*
 * The host asks the target to invalidate, and does so itself only if the target has not.
 * The admin queue has three work requests for each of 32 commands, and one to drain.
 */
#define NVME_RDMA_NEEDS {								\
	.name		= "nvme-rdma",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE |	\
			  RDMA_CAP_FAST_REG,						\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_LOCAL_INV | RDMA_CAP_T10_PI,				\
	.min[RDMA_LIMIT_WR] = 97,							\
	.min[RDMA_LIMIT_RESPONDER_DEPTH] = 1,						\
	.min[RDMA_LIMIT_CQE] = 129,							\
	.min[RDMA_LIMIT_FAST_REG_PAGES] = 2,						\
}

static const struct rdma_needs nvme_rdma_needs __maybe_unused = NVME_RDMA_NEEDS;

#define NVMET_RDMA_NEEDS {								\
	.name		= "nvmet-rdma",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE,	\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_SRQ | RDMA_CAP_T10_PI,				\
	.min[RDMA_LIMIT_WR] = 33,							\
	.min[RDMA_LIMIT_READ_DEPTH] = 1,						\
	.min[RDMA_LIMIT_CQE] = 97,							\
}

static const struct rdma_needs nvmet_rdma_needs __maybe_unused = NVMET_RDMA_NEEDS;

#endif /* NVME_NEEDS_H */
