// SPDX-License-Identifier: GPL-2.0
/*
 * Telling udev of a new default protocol, so that it brings a stock RDMA CM into step.
 *
 * A uevent reads the device's name, which a rename frees. Only ib_core's devices_rwsem
 * keeps renames out, and a module runs under that only in a client's callbacks. So the
 * events come from a client that registers for a moment, and takes no device.
 */

#include "caps.h"

static int announce_device(struct ib_device *device)
{
	char event[] = "RDMA_CAPS_EVENT=default", *properties[] = { event, NULL };
	struct caps_device *cdev = caps_find_device(device);

	if (cdev && atomic_xchg(&cdev->has_new_default, false))
		kobject_uevent_env(&device->dev.kobj, KOBJ_CHANGE, properties);
	return -EOPNOTSUPP;
}

static struct ib_client announcer = {
	.name		= "rdma_caps_announcer",
	.add		= announce_device,
	.no_kverbs_req	= true,
};

static void announce_all(struct work_struct *work)
{
	if (!ib_register_client(&announcer))
		ib_unregister_client(&announcer);
}

static DECLARE_WORK(announce_work, announce_all);

/* Under RCU-sched. @cdev may be NULL. */
void caps_announce_default(struct caps_device *cdev)
{
	if (cdev) {
		atomic_set(&cdev->has_new_default, true);
		queue_work(caps_wq, &announce_work);
	}
}
