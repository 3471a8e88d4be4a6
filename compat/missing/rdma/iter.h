/* SPDX-License-Identifier: GPL-2.0 */
/* Older kernels have the iterator over DMA blocks here. */
#include <rdma/ib_umem.h>
