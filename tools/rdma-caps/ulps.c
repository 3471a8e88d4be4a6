// SPDX-License-Identifier: GPL-2.0
/*
 * What the in-tree ULPs would declare, from the verbs that they post and the
 * limits that they insist on. A ULP that registers its needs overrides its row.
 */

#include "tool.h"
#include "core/cma_needs.h"
#include "ulp/ipoib/ipoib_needs.h"

#define ANY_CM		(RDMA_CAP_IB_CM | RDMA_CAP_IW_CM)
#define RC		(RDMA_CAP_KERNEL_VERBS | RDMA_CAP_RC)
/* An initiator registers its buffers, and the target reads and writes them. */
#define INITIATOR	(RC | RDMA_CAP_FAST_REG | RDMA_CAP_LOCAL_INV)
#define TARGET		(RC | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE)
#define RTRS		(INITIATOR | RDMA_CAP_RDMA_WRITE | RDMA_CAP_SEND_IMM | RDMA_CAP_WRITE_IMM)

#define SGE(send, recv)	.min = { [RDMA_LIMIT_SEND_SGE] = (send), [RDMA_LIMIT_RECV_SGE] = (recv) }

const struct ulp ulps[] = {
	{ IPOIB_NEEDS, "ib_ipoib", { "ip-o-ib" },
	  "use an InfiniBand port; an Ethernet port carries IP on its own netdev" },
	{ CMA_NEEDS, "rdma_cm" },
	{ { "ib_cm", RDMA_CAP_IB_GS | RDMA_CAP_IB_CM }, "ib_cm" },
	{ { "umad", RDMA_CAP_KERNEL_VERBS, RDMA_CAP_IB_SMI | RDMA_CAP_IB_GS }, "ib_umad" },
	/* It asks the target to invalidate, and does so itself only if the target has not. */
	{ { "nvme-rdma", RC | RDMA_CAP_FAST_REG, ANY_CM, RDMA_CAP_T10_PI },
	  "nvme_rdma", { "nvme", "nvme-of", "nvme/rdma" } },
	{ { "nvmet-rdma", TARGET, ANY_CM, RDMA_CAP_SRQ | RDMA_CAP_T10_PI },
	  "nvmet_rdma", { "nvmet" } },
	{ { "nfs", INITIATOR, ANY_CM, RDMA_CAP_SG_GAPS, SGE(3, 0) },
	  "rpcrdma", { "nfs-rdma", "nfs/rdma", "xprt-rdma" } },
	{ { "nfsd", TARGET, ANY_CM }, "rpcrdma", { "svc-rdma" } },
	{ { "iser", INITIATOR, ANY_CM, RDMA_CAP_SG_GAPS | RDMA_CAP_T10_PI, SGE(2, 0) }, "ib_iser" },
	{ { "isert", TARGET, ANY_CM, RDMA_CAP_T10_PI }, "ib_isert" },
	/* Without fast registration it falls back on a key to all memory. */
	{ { "srp", RC, ANY_CM, RDMA_CAP_FAST_REG | RDMA_CAP_SG_GAPS }, "ib_srp",
	  .if_granted = RDMA_CAP_FAST_REG, .then_required = RDMA_CAP_LOCAL_INV },
	{ { "srpt", TARGET, ANY_CM, RDMA_CAP_IB_GS | RDMA_CAP_SRQ }, "ib_srpt" },
	{ { "rtrs-client", RTRS, ANY_CM, SGE(2, 0) },
	  "rtrs_client", { "rtrs", "rnbd", "rnbd-client" } },
	{ { "rtrs-server", RTRS, ANY_CM }, "rtrs_server", { "rnbd-server" } },
	{ { "rds", TARGET | INITIATOR | RDMA_CAP_IB_CM, 0,
	    RDMA_CAP_ATOMICS | RDMA_CAP_MASKED_ATOMICS, SGE(2, 2) }, "rds_rdma" },
	{ { "smc", RC | RDMA_CAP_RDMA_WRITE | RDMA_CAP_FAST_REG,
	    RDMA_CAP_ROCE_V1_ADDRESS | RDMA_CAP_ROCE_V2_ADDRESS, SGE(2, 0) }, "smc", { "smc-r" } },
	{ { "cifs", INITIATOR, ANY_CM, RDMA_CAP_SG_GAPS, SGE(6, 0) },
	  "cifs", { "smb", "smb-direct" } },
	{ { "ksmbd", TARGET | RDMA_CAP_FAST_REG, ANY_CM, SGE(6, 0) }, "ksmbd" },
	{ { "9p", RC, ANY_CM, SGE(4, 4) }, "9pnet_rdma" },
	{}
};

const struct ulp *find_ulp(const char *typed)
{
	for (const struct ulp *ulp = ulps; ulp->needs.name; ulp++) {
		if (same_name(typed, ulp->needs.name) || same_name(typed, ulp->module))
			return ulp;
		for (size_t i = 0; i < ARRAY_SIZE(ulp->aliases) && ulp->aliases[i]; i++)
			if (same_name(typed, ulp->aliases[i]))
				return ulp;
	}
	return NULL;
}
