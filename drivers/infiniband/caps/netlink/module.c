// SPDX-License-Identifier: GPL-2.0
/* The module's entry points. */

#include "netlink.h"

static int __init rdma_caps_init(void)
{
	int err = caps_client_init();

	if (err)
		return err;

	err = genl_register_family(&rdma_caps_nl_family);
	if (err)
		caps_client_exit();
	return err;
}

static void __exit rdma_caps_exit(void)
{
	genl_unregister_family(&rdma_caps_nl_family);
	caps_client_exit();
}

/* Built in, this follows ib_core's fs_initcall() and precedes every consumer. */
fs_initcall_sync(rdma_caps_init);
module_exit(rdma_caps_exit);

MODULE_DESCRIPTION("Protocols and capabilities of RDMA ports");
MODULE_LICENSE("GPL");
