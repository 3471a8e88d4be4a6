/* SPDX-License-Identifier: GPL-2.0 */
/* What the NFS client and server need of a port. The rdma-caps tool includes this too. */
#ifndef NFS_NEEDS_H
#define NFS_NEEDS_H

#include <rdma/rdma_needs.h>

#define NFS_NEEDS {									\
	.name		= "nfs",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE |	\
			  RDMA_CAP_FAST_REG | RDMA_CAP_LOCAL_INV,			\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_SG_GAPS,						\
	.min[RDMA_LIMIT_SEND_SGE] = 3,							\
	.min[RDMA_LIMIT_RESPONDER_DEPTH] = 1,						\
	.min[RDMA_LIMIT_WR] = 41,							\
	.min[RDMA_LIMIT_CQE] = 41,							\
	.min[RDMA_LIMIT_FAST_REG_PAGES] = 17,						\
}

static const struct rdma_needs nfs_needs __maybe_unused = NFS_NEEDS;

#define NFSD_NEEDS {									\
	.name		= "nfsd",							\
	.required	= RDMA_CAP_RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE,	\
	.any_of		= RDMA_CAPS_ANY_CM,						\
	.optional	= RDMA_CAP_FAST_REG,						\
	.min[RDMA_LIMIT_READ_DEPTH] = 1,						\
}

static const struct rdma_needs nfsd_needs __maybe_unused = NFSD_NEEDS;

#endif /* NFS_NEEDS_H */
