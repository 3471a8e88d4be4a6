/* SPDX-License-Identifier: GPL-2.0 */
/* What the converted rdma_cm.ko exports beyond the stock one. */
#ifndef RDMA_CM_CAPS_H
#define RDMA_CM_CAPS_H

#include <rdma/rdma_cm.h>
#include <rdma/rdma_needs.h>

int rdma_set_protocol(struct rdma_cm_id *id, enum rdma_protocol protocol, const struct cred *cred);
int rdma_set_needs(struct rdma_cm_id *id, const struct rdma_needs *needs);

#endif /* RDMA_CM_CAPS_H */
