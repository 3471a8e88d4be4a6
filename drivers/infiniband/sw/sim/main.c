// SPDX-License-Identifier: GPL-2.0
/* A simulated RDMA fabric: see Documentation/simulator.rst. */
#include <linux/module.h>
#include <linux/netdevice.h>

#include "sim.h"

DEFINE_MUTEX(sim_lock); /* guards the whole fabric: see sim.h */
struct workqueue_struct *sim_wq;

static int __init sim_init(void)
{
	int err;

	sim_wq = alloc_workqueue("rdma_sim", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!sim_wq)
		return -ENOMEM;

	err = register_netdevice_notifier(&sim_roce_notifier);
	if (err)
		goto err_wq;

	err = sim_configfs_init();
	if (err)
		goto err_notifier;

	err = sim_preset_init();
	if (err)
		goto err_configfs;
	return 0;

err_configfs:
	sim_configfs_exit();
err_notifier:
	unregister_netdevice_notifier(&sim_roce_notifier);
err_wq:
	destroy_workqueue(sim_wq);
	return err;
}

static void __exit sim_exit(void)
{
	sim_preset_exit();
	sim_configfs_exit();
	unregister_netdevice_notifier(&sim_roce_notifier);
	destroy_workqueue(sim_wq);
}

module_init(sim_init);
module_exit(sim_exit);

MODULE_DESCRIPTION("Simulated InfiniBand, Omni-Path and RoCE devices");
MODULE_LICENSE("GPL");
