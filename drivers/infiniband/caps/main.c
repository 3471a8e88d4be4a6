// SPDX-License-Identifier: GPL-2.0
/* The ib_client: a device's records live from add() to remove(). */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kunit/visibility.h>
#include <linux/module.h>

#include "caps_priv.h"
#include "netlink_gen.h"

static void rdma_caps_add_port(struct caps_device *cdev, u32 port)
{
	struct caps_port *cport = &cdev->ports[port];
	struct ib_device *device = cdev->device;
	struct rdma_caps caps = rdma_caps_derive(device, port);

	rdma_caps_ask_provider(device, port, &caps, cport->max_lso);
	cdev->record.ports[port] = caps;
	cdev->record.any_port.bits |= caps.bits;

	cport->owner = cdev;
	cport->default_protocol = rdma_caps_first_default(caps);
	if (cap_roce_address(caps) && !device->ops.get_netdev)
		cport->roce_netdev = &device->port_data[port].netdev;
}

static int rdma_caps_add(struct ib_device *device)
{
	struct caps_device *cdev = rdma_caps_device_alloc(device);
	u32 port;

	if (!cdev) {
		/* ib_core drops the error without a word. */
		caps_err(device, "out of memory: its ports will show no capabilities\n");
		return -ENOMEM;
	}

	rdma_for_each_port(device, port)
		rdma_caps_add_port(cdev, port);

	ib_set_client_data(device, &rdma_caps_client, cdev);
	rdma_caps_device_publish(cdev);
	rdma_caps_sysfs_add(cdev);
	return 0;
}

static void rdma_caps_remove(struct ib_device *device, void *cdev)
{
	rdma_caps_sysfs_remove(cdev);
	rdma_caps_device_retire(cdev);
}

struct ib_client rdma_caps_client = {
	.name		= "rdma_caps",
	.add		= rdma_caps_add,
	.remove		= rdma_caps_remove,
	.no_kverbs_req	= true,
};
EXPORT_SYMBOL_IF_KUNIT(rdma_caps_client);

static int __init rdma_caps_init(void)
{
	int err;

	err = ib_register_client(&rdma_caps_client);
	if (err)
		return err;

	err = genl_register_family(&rdma_caps_nl_family);
	if (err)
		ib_unregister_client(&rdma_caps_client);
	return err;
}

static void __exit rdma_caps_exit(void)
{
	genl_unregister_family(&rdma_caps_nl_family);
	ib_unregister_client(&rdma_caps_client);
}

/* Built in, this follows ib_core's fs_initcall() and precedes every consumer. */
fs_initcall_sync(rdma_caps_init);
module_exit(rdma_caps_exit);

MODULE_DESCRIPTION("Protocols and capabilities of RDMA ports");
MODULE_LICENSE("GPL");
