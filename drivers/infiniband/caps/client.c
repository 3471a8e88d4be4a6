// SPDX-License-Identifier: GPL-2.0
/* Following ib_core's devices: a class interface makes records, and a client lists them. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "caps.h"

DECLARE_RWSEM(caps_devices_rwsem);
DEFINE_XARRAY(caps_listed_devices);
EXPORT_SYMBOL_IF_KUNIT(caps_listed_devices);

/* The class also holds the stand-ins that other namespaces see. Those have no record. */
static int caps_add_dev(COMPAT_CLASS_DEV_PARAMS)
{
	struct ib_device *device = container_of(dev, struct ib_core_device, dev)->owner;

	if (&device->dev == dev && caps_record_create(device))
		caps_err(device, "out of memory: its ports will show no capabilities\n");
	return 0;
}

static void caps_remove_dev(COMPAT_CLASS_DEV_PARAMS)
{
	struct ib_device *device = container_of(dev, struct ib_core_device, dev)->owner;

	if (&device->dev == dev)
		caps_record_destroy(device);
}

static struct class_interface caps_interface = {
	.add_dev	= caps_add_dev,
	.remove_dev	= caps_remove_dev,
};

/*
 * A vendor's ib_core has other structures, and not every kernel has symbol versions
 * to refuse us. In a new device, these members point to themselves; they lie after
 * its operations, its struct device and its attributes.
 */
static bool __init layout_matches(const struct ib_device *blank)
{
	for (int i = 0; i < ARRAY_SIZE(blank->cq_pools); i++)
		if (!list_empty(&blank->cq_pools[i]))
			return false;
	return list_empty(&blank->event_handler_list) && blank->coredev.owner == blank &&
	       list_empty(&blank->unregistration_work.entry);
}

/* ib_core does not export its class, but even an unregistered device points to it. */
static int __init caps_register_interface(void)
{
	struct blank_device {
		struct ib_device device;
		u8 room_for_a_larger_one[PAGE_SIZE];
	} *blank = ib_alloc_device(blank_device, device);
	bool matches;

	if (!blank)
		return -ENOMEM;
	matches = layout_matches(&blank->device);
	caps_interface.class = blank->device.dev.class;
	ib_dealloc_device(&blank->device);
	if (!matches) {
		pr_err("built for another ib_core than the one that is loaded: build it again\n");
		return -ENOEXEC;
	}
	return class_interface_register(&caps_interface);
}

static int caps_add(struct ib_device *device)
{
	struct caps_device *cdev = caps_find_device(device);
	int err;

	if (!cdev)
		return -ENOMEM;

	down_write(&caps_devices_rwsem);
	err = xa_insert(&caps_listed_devices, device->index, cdev, GFP_KERNEL);
	cdev->mover = mutex_is_locked(&device->unregistration_lock) ? current : NULL;
	up_write(&caps_devices_rwsem);
	if (err) {
		/* ib_core drops the error without a word. */
		caps_err(device, "out of memory: routes and netlink will pass it over\n");
		return err;
	}

	ib_set_client_data(device, &caps_client, cdev);
	caps_sysfs_add(cdev);
	return 0;
}

static void caps_remove(struct ib_device *device, void *data)
{
	struct caps_device *cdev = data;

	caps_sysfs_remove(cdev);
	down_write(&caps_devices_rwsem);
	xa_erase(&caps_listed_devices, device->index);
	WRITE_ONCE(cdev->removals, cdev->removals + 1);
	up_write(&caps_devices_rwsem);

	/* A probe sees the removal within a jiffy, and destroys its QPs. */
	down_write(&cdev->in_use);
	up_write(&cdev->in_use);
}

/*
 * Whether other clients may have had their remove() already. ib_core holds this lock
 * through a removal. It also holds it through a move, whose add() calls may use the device.
 */
bool caps_device_is_leaving(const struct caps_device *cdev)
{
	lockdep_assert_held(&caps_devices_rwsem);
	return mutex_is_locked(&cdev->device->unregistration_lock) && cdev->mover != current;
}

struct ib_client caps_client = {
	.name		= "rdma_caps",
	.add		= caps_add,
	.remove		= caps_remove,
	.no_kverbs_req	= true,
};
EXPORT_SYMBOL_IF_KUNIT(caps_client);

int __init caps_client_init(void)
{
	int err;

	caps_wq = alloc_ordered_workqueue(KBUILD_MODNAME, 0);
	if (!caps_wq)
		return -ENOMEM;

	err = caps_register_interface();
	if (err)
		goto err_wq;

	err = ib_register_client(&caps_client);
	if (err)
		goto err_interface;
	return 0;

err_interface:
	class_interface_unregister(&caps_interface);
err_wq:
	destroy_workqueue(caps_wq);
	return err;
}

void caps_client_exit(void)
{
	ib_unregister_client(&caps_client);
	class_interface_unregister(&caps_interface);
	destroy_workqueue(caps_wq);
}
