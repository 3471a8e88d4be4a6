// SPDX-License-Identifier: GPL-2.0
/* Finding sim0's netdev, which the RDMA CM asks IPoIB to do for each connection request. */

#include <linux/module.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "bench.h"

static int __init ipoib_bench_init(void)
{
	struct ib_device *device = bench_get_device("sim0");
	struct net_device *ndev = NULL;
	union ib_gid gid;

	if (!device)
		return -ENODEV;

	if (!rdma_query_gid(device, 1, 0, &gid))
		bench("netdev", 100,
		      ndev = ib_get_net_dev_by_params(device, 1, IB_DEFAULT_PKEY_FULL, &gid, NULL);
		      dev_put(ndev));
	if (ndev)
		pr_info("bench: answer %s\n", ndev->name);
	ib_device_put(device);
	return ndev ? 0 : -ENODEV;
}
module_init(ipoib_bench_init);

static void __exit ipoib_bench_exit(void)
{
}
module_exit(ipoib_bench_exit);

MODULE_DESCRIPTION("Instruction count of IPoIB's look-up of a netdev");
MODULE_LICENSE("GPL");
