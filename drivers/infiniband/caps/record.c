// SPDX-License-Identifier: GPL-2.0
/* A device's records: made, found and freed. */

#include <linux/slab.h>

#include "caps.h"

/* Exported for the inlines rdma_port_caps() and rdma_device_caps() alone. */
struct hlist_head rdma_caps_records[RDMA_CAPS_BUCKETS] __read_mostly;
EXPORT_SYMBOL_GPL(rdma_caps_records);

struct workqueue_struct *caps_wq;

static void caps_device_free(struct work_struct *work)
{
	struct caps_device *cdev = container_of(work, struct caps_device, free_work);

	/* ib_core frees a route's GID from this queue, and needs the device's table for it. */
	flush_workqueue(ib_wq);
	put_device(&cdev->device->dev);
	kvfree_rcu(cdev, rcu);
}

/* In any context. */
void caps_device_put(struct caps_device *cdev)
{
	if (refcount_dec_and_test(&cdev->ref))
		queue_work(caps_wq, &cdev->free_work);
}

static void fill_port(struct caps_device *cdev, u32 port)
{
	struct ib_device *device = cdev->device;
	struct rdma_caps caps = caps_derive(caps_gather_facts(device, port), device->ops.driver_id);

	caps_ask_provider(device, port, &caps, cdev->ports[port].max_lso);
	cdev->ports[port].default_protocol = caps_first_default(caps, caps_wished_default);
	cdev->ports[port].fallback = caps_first_fallback(caps);
	cdev->record.ports[port] = caps;
	cdev->record.any_port.bits |= caps.bits;
}

/* The mutex of ib_core's device class serializes this and caps_record_destroy(). */
int caps_record_create(struct ib_device *device)
{
	/* Only a switch has a port 0. Elsewhere its slot holds the empty record. */
	size_t slots = rdma_end_port(device) + 1;
	struct caps_device *cdev;
	size_t records_end = struct_size(cdev, record.ports, slots);
	u32 port;

	cdev = kvzalloc(size_add(records_end, array_size(slots, sizeof(*cdev->ports))), GFP_KERNEL);
	if (!cdev)
		return -ENOMEM;

	get_device(&device->dev);
	init_rwsem(&cdev->in_use);
	refcount_set(&cdev->ref, 1);
	INIT_WORK(&cdev->free_work, caps_device_free);
	cdev->device = device;
	cdev->ports = (void *)cdev + records_end;
	cdev->record.device = device;
	cdev->record.last_port = rdma_end_port(device);
	rdma_for_each_port(device, port)
		fill_port(cdev, port);

	hlist_add_head_rcu(&cdev->record.hash,
			   &rdma_caps_records[device->index % RDMA_CAPS_BUCKETS]);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(caps_record_create);

void caps_record_destroy(struct ib_device *device)
{
	struct caps_device *cdev = caps_find_device(device);

	if (cdev) {
		hlist_del_rcu(&cdev->record.hash);
		caps_device_put(cdev);
	}
}
EXPORT_SYMBOL_IF_KUNIT(caps_record_destroy);

/* Valid while @device stays registered, or under RCU-sched. */
struct caps_device *caps_find_device(const struct ib_device *device)
{
	struct rdma_caps_record *record;

	rcu_read_lock_sched();
	record = __rdma_caps_record(device);
	rcu_read_unlock_sched();
	return record ? container_of(record, struct caps_device, record) : NULL;
}

/* NULL for an unknown port. */
struct caps_port *caps_find_port(const struct ib_device *device, u32 port)
{
	struct caps_device *cdev = caps_find_device(device);

	RCU_LOCKDEP_WARN(!rcu_read_lock_sched_held(), "the port may be freed");
	return cdev && rdma_is_port_valid(device, port) ? &cdev->ports[port] : NULL;
}
