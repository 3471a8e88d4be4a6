// SPDX-License-Identifier: GPL-2.0
/* The calls that only the converted RDMA CM has. */

#include <linux/module.h>
#include <rdma/rdma_cm_caps.h>

#include "bench.h"
#include "fixtures/cm_link.h"

static int __init cm_bench_init(void)
{
	static const struct rdma_needs needs = { .name = "bench", .required = RDMA_CAP_RC };
	struct cm_link link;
	int err = cm_link_open(&link);

	if (!err) {
		bench("set_protocol", 100,
		      WARN_ON(rdma_set_protocol(link.client.id, RDMA_PROTO_ROCE_V2, NULL)));
		bench("set_needs", 100, WARN_ON(rdma_set_needs(link.client.id, &needs)));
	}
	cm_link_close(&link);
	return err;
}
module_init(cm_bench_init);

static void __exit cm_bench_exit(void)
{
}
module_exit(cm_bench_exit);

MODULE_DESCRIPTION("Instruction counts of the converted RDMA CM's own calls");
MODULE_LICENSE("GPL");
