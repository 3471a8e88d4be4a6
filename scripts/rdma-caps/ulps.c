// SPDX-License-Identifier: GPL-2.0
/*
 * What the in-tree ULPs would declare, from the verbs that they post and the
 * limits that they insist on. A ULP that registers its needs overrides its row.
 */

#include <string.h>

#include "tool.h"

#define ANY_CM		"cm,iw-cm"
#define RC		"kernel-verbs,rc"
/* An initiator registers its buffers, and the target reads and writes them. */
#define INITIATOR	RC ",fast-reg,local-inv"
#define TARGET		RC ",rdma-read,rdma-write"
#define RTRS		RC ",fast-reg,local-inv,rdma-write,send-imm,write-imm"

const struct ulp ulps[] = {
	{ "ipoib", "ib_ipoib", .required = "ud,ib-address,ib-multicast,sa",
	  .optional = "rc,cm,lso",
	  .instead = "use an InfiniBand port; an Ethernet port carries IP on its own netdev" },
	{ "rdma_cm", "rdma_cm", .any_of = ANY_CM },
	{ "ib_cm", "ib_cm", .required = "gs,cm" },
	{ "umad", "ib_umad", .required = "kernel-verbs", .any_of = "sm,gs" },
	/* It asks the target to invalidate, and does so itself only if the target has not. */
	{ "nvme-rdma", "nvme_rdma", "nvme,nvme-of", RC ",fast-reg", ANY_CM, "t10-pi" },
	{ "nvmet-rdma", "nvmet_rdma", "nvmet", TARGET, ANY_CM, "srq,t10-pi" },
	{ "nfs", "rpcrdma", "nfs-rdma,xprtrdma", INITIATOR, ANY_CM, "sg-gaps", .send_sge = 3 },
	{ "nfsd", "rpcrdma", "svcrdma", TARGET, ANY_CM },
	{ "iser", "ib_iser", NULL, INITIATOR, ANY_CM, "sg-gaps,t10-pi", .send_sge = 2 },
	{ "isert", "ib_isert", NULL, TARGET, ANY_CM, "t10-pi" },
	/* Without fast registration it falls back on a key to all memory. */
	{ "srp", "ib_srp", NULL, RC, ANY_CM, "fast-reg,sg-gaps",
	  .if_granted = "fast-reg", .then_required = "local-inv" },
	{ "srpt", "ib_srpt", NULL, TARGET, ANY_CM, "gs,srq" },
	{ "rtrs-client", "rtrs_client", "rtrs,rnbd,rnbd-client", RTRS, ANY_CM, .send_sge = 2 },
	{ "rtrs-server", "rtrs_server", "rnbd-server", RTRS, ANY_CM },
	{ "rds", "rds_rdma", NULL, TARGET ",fast-reg,local-inv,cm", NULL,
	  "atomics,masked-atomics", .send_sge = 2, .recv_sge = 2 },
	{ "smc", "smc", "smc-r", RC ",rdma-write,fast-reg", "roce-v1-address,roce-v2-address",
	  .send_sge = 2 },
	{ "cifs", "cifs", "smb,smb-direct", INITIATOR, ANY_CM, "sg-gaps", .send_sge = 6 },
	{ "ksmbd", "ksmbd", NULL, TARGET ",fast-reg", ANY_CM, .send_sge = 6 },
	{ "9p", "9pnet_rdma", NULL, RC, ANY_CM, .send_sge = 4, .recv_sge = 4 },
	{}
};

const struct ulp *find_ulp(const char *typed)
{
	for (const struct ulp *ulp = ulps; ulp->name; ulp++) {
		if (same_name(typed, ulp->name) || same_name(typed, ulp->module))
			return ulp;
		for (const char *alias = ulp->aliases; alias; alias = strchr(alias, ',')) {
			alias += *alias == ',';
			if (same_name(typed, alias))
				return ulp;
		}
	}
	return NULL;
}
