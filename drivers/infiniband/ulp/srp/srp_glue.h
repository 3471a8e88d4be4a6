/* SPDX-License-Identifier: GPL-2.0 */
/* SRP's needs depend on how it registers memory, and on how it logs in. */
#ifndef SRP_GLUE_H
#define SRP_GLUE_H

#include "srp_needs.h"

static inline int srp_check_port(const struct ib_device *device, u32 port, bool fast_reg)
{
	struct rdma_needs needs = srp_needs;

	if (fast_reg)
		needs.required |= SRP_WITH_FAST_REG;
	return rdma_needs_check(device, port, &needs, NULL);
}

static inline int srp_check_login_by_gid(const struct ib_device *device, u32 port)
{
	const struct rdma_needs needs = { srp_needs.name, SRP_LOGIN_BY_GID };
	struct rdma_verdict verdict;
	char reason[64];
	int err;

	err = rdma_needs_check(device, port, &needs, &verdict);
	if (err)
		dev_err(&device->dev, "port %u cannot log in by GID: %s; give dest= instead\n",
			port, rdma_verdict_text(&verdict, reason, sizeof(reason)));
	return err;
}

#endif /* SRP_GLUE_H */
