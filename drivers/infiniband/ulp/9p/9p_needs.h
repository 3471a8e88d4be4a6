/* SPDX-License-Identifier: GPL-2.0 */
/* What 9p needs of a port. The rdma-caps tool includes this too. */
#ifndef P9_NEEDS_H
#define P9_NEEDS_H

#include <rdma/rdma_needs.h>

#define P9_RDMA_NEEDS {				\
	.name		= "9p",			\
	.required	= RDMA_CAP_RC,		\
	.any_of		= RDMA_CAPS_ANY_CM,	\
	.min[RDMA_LIMIT_SEND_SGE] = 4,		\
	.min[RDMA_LIMIT_RECV_SGE] = 4,		\
}

static const struct rdma_needs p9_rdma_needs __maybe_unused = P9_RDMA_NEEDS;

#endif /* P9_NEEDS_H */
