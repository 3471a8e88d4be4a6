// SPDX-License-Identifier: GPL-2.0
/*
 * Following ib_core's devices. Clients that registered before ours get add()
 * before it and remove() after it, and may ask for a record in both. So records
 * come and go with the device's entry in sysfs, which encloses every client's
 * calls. The ib_client only lists the ports and gives them their files.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kunit/visibility.h>
#include <linux/module.h>

#include "caps_priv.h"
#include "netlink_gen.h"

struct workqueue_struct *rdma_caps_wq;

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

void rdma_caps_record_create(struct ib_device *device)
{
	struct caps_device *cdev = rdma_caps_device_alloc(device);
	u32 port;

	if (!cdev) {
		caps_err(device, "out of memory: its ports will show no capabilities\n");
		return;
	}

	rdma_for_each_port(device, port)
		rdma_caps_add_port(cdev, port);
	rdma_caps_device_hash(cdev);
}
EXPORT_SYMBOL_IF_KUNIT(rdma_caps_record_create);

void rdma_caps_record_destroy(struct ib_device *device)
{
	struct caps_device *cdev = rdma_caps_find_device(device);

	if (!cdev)
		return;
	rdma_caps_device_unhash(cdev);
	rdma_caps_device_put(cdev);
}
EXPORT_SYMBOL_IF_KUNIT(rdma_caps_record_destroy);

/* The class also holds the stand-ins that other namespaces see; those give NULL. */
static struct ib_device *rdma_caps_class_device(struct device *dev)
{
	struct ib_device *device = container_of(dev, struct ib_core_device, dev)->owner;

	return &device->dev == dev ? device : NULL;
}

static int rdma_caps_add_dev(COMPAT_CLASS_DEV_PARAMS)
{
	struct ib_device *device = rdma_caps_class_device(dev);

	if (device)
		rdma_caps_record_create(device);
	return 0;
}

static void rdma_caps_remove_dev(COMPAT_CLASS_DEV_PARAMS)
{
	rdma_caps_record_destroy(rdma_caps_class_device(dev));
}

static struct class_interface rdma_caps_interface = {
	.add_dev	= rdma_caps_add_dev,
	.remove_dev	= rdma_caps_remove_dev,
};

/*
 * A vendor's ib_core has other structures, and not every kernel has symbol versions
 * to refuse us. In a new device, these members point to themselves; they lie after
 * its operations, its struct device and its attributes.
 */
static bool __init rdma_caps_layout_matches(const struct ib_device *blank)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(blank->cq_pools); i++)
		if (!list_empty(&blank->cq_pools[i]))
			return false;
	return list_empty(&blank->event_handler_list) && blank->coredev.owner == blank &&
	       list_empty(&blank->unregistration_work.entry);
}

/* ib_core does not export its class, but even an unregistered device points to it. */
static int __init rdma_caps_register_interface(void)
{
	struct blank_device {
		struct ib_device device;
		u8 room_for_a_larger_one[PAGE_SIZE];
	} *blank = ib_alloc_device(blank_device, device);
	bool matches;

	if (!blank)
		return -ENOMEM;
	matches = rdma_caps_layout_matches(&blank->device);
	rdma_caps_interface.class = blank->device.dev.class;
	ib_dealloc_device(&blank->device);
	if (!matches) {
		pr_err("built for another ib_core than the one that is loaded: build it again\n");
		return -ENOEXEC;
	}
	return class_interface_register(&rdma_caps_interface);
}

static int rdma_caps_add(struct ib_device *device)
{
	struct caps_device *cdev = rdma_caps_find_device(device);

	if (!cdev)
		return -ENOMEM;

	ib_set_client_data(device, &rdma_caps_client, cdev);
	rdma_caps_device_list(cdev);
	rdma_caps_sysfs_add(cdev);
	return 0;
}

static void rdma_caps_remove(struct ib_device *device, void *cdev)
{
	rdma_caps_sysfs_remove(cdev);
	rdma_caps_device_unlist(cdev);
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

	rdma_caps_wq = alloc_ordered_workqueue(KBUILD_MODNAME, 0);
	if (!rdma_caps_wq)
		return -ENOMEM;

	err = rdma_caps_register_interface();
	if (err)
		goto err_wq;

	err = ib_register_client(&rdma_caps_client);
	if (err)
		goto err_interface;

	err = genl_register_family(&rdma_caps_nl_family);
	if (err)
		goto err_client;
	return 0;

err_client:
	ib_unregister_client(&rdma_caps_client);
err_interface:
	class_interface_unregister(&rdma_caps_interface);
err_wq:
	destroy_workqueue(rdma_caps_wq);
	return err;
}

static void __exit rdma_caps_exit(void)
{
	genl_unregister_family(&rdma_caps_nl_family);
	ib_unregister_client(&rdma_caps_client);
	class_interface_unregister(&rdma_caps_interface);
	destroy_workqueue(rdma_caps_wq);
}

/* Built in, this follows ib_core's fs_initcall() and precedes every consumer. */
fs_initcall_sync(rdma_caps_init);
module_exit(rdma_caps_exit);

MODULE_DESCRIPTION("Protocols and capabilities of RDMA ports");
MODULE_LICENSE("GPL");
