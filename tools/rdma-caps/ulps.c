// SPDX-License-Identifier: GPL-2.0
/*
 * The in-tree ULPs' needs, from the headers that their conversions compile in.
 * A ULP that registers its needs overrides its row.
 */

#include <sys/utsname.h>

#include "tool.h"
#include "core/cma_needs.h"
#include "ulp/9p/9p_needs.h"
#include "ulp/ipoib/ipoib_needs.h"
#include "ulp/iser/iser_needs.h"
#include "ulp/nfs/nfs_needs.h"
#include "ulp/nvme/nvme_needs.h"
#include "ulp/rds/rds_needs.h"
#include "ulp/rtrs/rtrs_needs.h"
#include "ulp/smb/smb_needs.h"
#include "ulp/smc/smc_needs.h"
#include "ulp/srp/srp_needs.h"

const struct ulp ulps[] = {
	{ IPOIB_NEEDS, "ib_ipoib", { "ip-o-ib" },
	  "use an InfiniBand port; an Ethernet port carries IP on its own netdev" },
	{ CMA_NEEDS, "rdma_cm" },
	{ { "ib_cm", RDMA_CAP_IB_GS | RDMA_CAP_IB_CM }, "ib_cm" },
	{ { "umad", RDMA_CAP_KERNEL_VERBS, RDMA_CAP_IB_SMI | RDMA_CAP_IB_GS }, "ib_umad" },
	{ NVME_RDMA_NEEDS, "nvme_rdma", { "nvme", "nvme-of", "nvme/rdma" } },
	{ NVMET_RDMA_NEEDS, "nvmet_rdma", { "nvmet" } },
	{ NFS_NEEDS, "rpcrdma", { "nfs-rdma", "nfs/rdma", "xprt-rdma" } },
	{ NFSD_NEEDS, "rpcrdma", { "svc-rdma" } },
	{ ISER_NEEDS, "ib_iser" },
	{ ISERT_NEEDS, "ib_isert" },
	{ SRP_NEEDS, "ib_srp",
	  .if_granted = RDMA_CAP_FAST_REG, .then_required = SRP_WITH_FAST_REG },
	{ SRPT_NEEDS, "ib_srpt" },
	{ RTRS_CLIENT_NEEDS, "rtrs_client", { "rtrs", "rnbd", "rnbd-client" } },
	{ RTRS_SERVER_NEEDS, "rtrs_server", { "rnbd-server" } },
	{ RDS_NEEDS, "rds_rdma" },
	{ SMC_NEEDS, "smc", { "smc-r" } },
	{ CIFS_NEEDS, "cifs", { "smb", "smb-direct" } },
	{ KSMBD_OWN_NEEDS, "ksmbd" },
	{ P9_RDMA_NEEDS, "9pnet_rdma" },
	{}
};

static const struct ulp *for_running_kernel(const struct ulp *ulp)
{
	static struct ulp shared;
	struct utsname host;

	if (strcmp(ulp->needs.name, ksmbd_shared_needs.name) || uname(&host) ||
	    strverscmp(host.release, "7.3") < 0)
		return ulp;
	shared = *ulp;
	shared.needs = ksmbd_shared_needs;
	return &shared;
}

const struct ulp *find_ulp(const char *typed)
{
	for (const struct ulp *ulp = ulps; ulp->needs.name; ulp++) {
		if (same_name(typed, ulp->needs.name) || same_name(typed, ulp->module))
			return for_running_kernel(ulp);
		for (size_t i = 0; i < ARRAY_SIZE(ulp->aliases) && ulp->aliases[i]; i++)
			if (same_name(typed, ulp->aliases[i]))
				return for_running_kernel(ulp);
	}
	return NULL;
}
