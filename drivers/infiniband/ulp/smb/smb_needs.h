/* SPDX-License-Identifier: GPL-2.0 */
/* What the SMB Direct client and server need of a port. The rdma-caps tool includes this too. */
#ifndef SMB_NEEDS_H
#define SMB_NEEDS_H

#include <rdma/rdma_needs.h>

/* The client invalidates by itself only in SMB 3.0. In later dialects the server does. */
#define CIFS_NEEDS {									\
	.name		= "cifs",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE |	\
			  RDMA_CAP_FAST_REG,						\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_LOCAL_INV | RDMA_CAP_SG_GAPS,			\
	.min[RDMA_LIMIT_SEND_SGE] = 6,							\
	.min[RDMA_LIMIT_RESPONDER_DEPTH] = 1,						\
}

static const struct rdma_needs cifs_needs __maybe_unused = CIFS_NEEDS;

/* The server always grants 255 credits, and needs a few more requests for reads and writes. */
#define KSMBD_NEEDS(send_sge) {								\
	.name		= "ksmbd",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE |	\
			  RDMA_CAP_FAST_REG,						\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.min[RDMA_LIMIT_SEND_SGE] = (send_sge),						\
	.min[RDMA_LIMIT_WR] = 264,							\
	.min[RDMA_LIMIT_CQE] = 264,							\
	.min[RDMA_LIMIT_FAST_REG_PAGES] = 2,						\
	.min[RDMA_LIMIT_READ_DEPTH] = 1,						\
}

/* From Linux 7.3 the server shares the client's code, and with that the size of its sends. */
#define KSMBD_OWN_NEEDS		KSMBD_NEEDS(4)
#define KSMBD_SHARED_NEEDS	KSMBD_NEEDS(6)

static const struct rdma_needs ksmbd_needs __maybe_unused = KSMBD_OWN_NEEDS;
static const struct rdma_needs ksmbd_shared_needs __maybe_unused = KSMBD_SHARED_NEEDS;

#endif /* SMB_NEEDS_H */
