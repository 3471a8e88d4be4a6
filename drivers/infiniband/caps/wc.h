/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_WC_H
#define RDMA_CAPS_WC_H

#include <rdma/rdma_wc.h>

/* wc_own.c: @own starts zeroed. */
void rdma_wc_own_watch(struct rdma_wc_own *own, struct ib_device *device, u32 port);
void rdma_wc_own_unwatch(struct rdma_wc_own *own);

#endif /* RDMA_CAPS_WC_H */
