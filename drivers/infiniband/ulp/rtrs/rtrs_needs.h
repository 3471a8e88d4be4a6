/* SPDX-License-Identifier: GPL-2.0 */
/* What the RTRS client and server need of a port. The rdma-caps tool includes this too. */
#ifndef RTRS_NEEDS_H
#define RTRS_NEEDS_H

#include <rdma/rdma_needs.h>

/*
 * A server that invalidates after each request sends the client immediate data.
 * The queues of the service connection, at both ends, have a fixed length.
 */
#define RTRS_CLIENT_NEEDS {								\
	.name		= "rtrs-client",						\
	.required	= RDMA_CAP_RC | RDMA_CAP_FAST_REG | RDMA_CAP_LOCAL_INV |	\
			  RDMA_CAP_RDMA_WRITE | RDMA_CAP_WRITE_IMM,			\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_SEND_IMM | RDMA_CAP_SG_GAPS,				\
	.min[RDMA_LIMIT_SEND_SGE] = 2,							\
	.min[RDMA_LIMIT_WR] = 1024,							\
	.min[RDMA_LIMIT_CQE] = 2048,							\
}

static const struct rdma_needs rtrs_client_needs __maybe_unused = RTRS_CLIENT_NEEDS;

/* The server does without these if its parameter always_invalidate is turned off. */
#define RTRS_SERVER_TO_INVALIDATE	(RDMA_CAP_LOCAL_INV | RDMA_CAP_SEND_IMM)

#define RTRS_SERVER_NEEDS {								\
	.name		= "rtrs-server",						\
	.required	= RDMA_CAP_RC | RDMA_CAP_FAST_REG | RDMA_CAP_RDMA_WRITE |	\
			  RDMA_CAP_WRITE_IMM | RTRS_SERVER_TO_INVALIDATE,		\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_SG_GAPS,						\
	.min[RDMA_LIMIT_WR] = 512,							\
	.min[RDMA_LIMIT_CQE] = 1024,							\
}

static struct rdma_needs rtrs_server_needs __maybe_unused = RTRS_SERVER_NEEDS;

#endif /* RTRS_NEEDS_H */
