// SPDX-License-Identifier: GPL-2.0
/* As many ULPs as "count=" says, each with a declaration and a name of its own. */

#include <linux/module.h>
#include <rdma/rdma_needs.h>

static unsigned int count;
module_param(count, uint, 0);

static struct {
	struct rdma_needs needs;
	char name[16];
} ulps[1000];

static void many_ulps_exit(void)
{
	for (int i = 0; i < ARRAY_SIZE(ulps); i++)
		rdma_needs_unregister(&ulps[i].needs);
}

static int __init many_ulps_init(void)
{
	int err = count > ARRAY_SIZE(ulps) ? -E2BIG : 0;

	for (int i = 0; i < count && !err; i++) {
		snprintf(ulps[i].name, sizeof(ulps[i].name), "ulp%d", i);
		ulps[i].needs = (struct rdma_needs){ ulps[i].name, RDMA_CAP_RC };
		err = rdma_needs_register(&ulps[i].needs);
	}
	if (err)
		many_ulps_exit();
	return err;
}

module_init(many_ulps_init);
module_exit(many_ulps_exit);

MODULE_DESCRIPTION("Many ULPs, for counting what each adds");
MODULE_LICENSE("GPL");
