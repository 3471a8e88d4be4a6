/* SPDX-License-Identifier: GPL-2.0 */
/* What SRP and its target need of a port. The rdma-caps tool includes this too. */
#ifndef SRP_NEEDS_H
#define SRP_NEEDS_H

#include <rdma/rdma_needs.h>

/* Without fast registration SRP falls back on a key to all memory. With it, SRP also needs: */
#define SRP_WITH_FAST_REG	RDMA_CAP_LOCAL_INV

/* A login that names a GID, not an IP address, also needs: */
#define SRP_LOGIN_BY_GID	(RDMA_CAP_IB_CM | RDMA_CAP_IB_SA)

#define SRP_NEEDS {									\
	.name		= "srp",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE,	\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_FAST_REG | RDMA_CAP_SG_GAPS | RDMA_CAP_IB_SA,	\
	.min[RDMA_LIMIT_RESPONDER_DEPTH] = 4,						\
}

static const struct rdma_needs srp_needs __maybe_unused = SRP_NEEDS;

#define SRPT_NEEDS {									\
	.name		= "srpt",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE,	\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_IB_GS | RDMA_CAP_SRQ,				\
	.min[RDMA_LIMIT_READ_DEPTH] = 4,						\
	.min[RDMA_LIMIT_RESPONDER_DEPTH] = 4,						\
}

static const struct rdma_needs srpt_needs __maybe_unused = SRPT_NEEDS;

#endif /* SRP_NEEDS_H */
