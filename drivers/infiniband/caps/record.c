// SPDX-License-Identifier: GPL-2.0
/* Where the records are kept, and how they are found. */

#include <linux/slab.h>

#include "caps_priv.h"

static_assert(sizeof(struct rdma_caps) == 8);
static_assert(!(RDMA_CAPS_ALL >> RDMA_CAPS_PROTOCOL_SHIFT));
static_assert(RDMA_CAPS_PROTOCOL_SHIFT + RDMA_PROTO_COUNT <= 64);

/* Exported for the inlines rdma_port_caps() and rdma_device_caps() alone. */
struct hlist_head rdma_caps_records[RDMA_CAPS_BUCKETS] __read_mostly;
EXPORT_SYMBOL_GPL(rdma_caps_records);

DECLARE_RWSEM(rdma_caps_devices_rwsem);
LIST_HEAD(rdma_caps_ports);

static void rdma_caps_device_free(struct work_struct *work)
{
	struct caps_device *cdev = container_of(work, struct caps_device, release_work);

	/* ib_core frees a route's GID from this queue, and needs the device's table for it. */
	flush_workqueue(ib_wq);
	put_device(&cdev->device->dev);
	kvfree_rcu(cdev, rcu);
}

static void rdma_caps_device_release(struct kref *ref)
{
	queue_work(rdma_caps_wq, &container_of(ref, struct caps_device, ref)->release_work);
}

/* In any context. */
void rdma_caps_device_put(struct caps_device *cdev)
{
	kref_put(&cdev->ref, rdma_caps_device_release);
}

struct caps_device *rdma_caps_device_alloc(struct ib_device *device)
{
	/* Only a switch has a port 0. Elsewhere an empty slot saves a subtraction. */
	size_t slots = rdma_end_port(device) + 1;
	struct caps_device *cdev;
	size_t records_end = struct_size(cdev, record.ports, slots);

	cdev = kvzalloc(size_add(records_end, array_size(slots, sizeof(*cdev->ports))), GFP_KERNEL);
	if (!cdev)
		return NULL;

	get_device(&device->dev);
	kref_init(&cdev->ref);
	INIT_WORK(&cdev->release_work, rdma_caps_device_free);
	cdev->device = device;
	cdev->ports = (void *)cdev + records_end;
	cdev->record.device = device;
	cdev->record.last_port = rdma_end_port(device);
	return cdev;
}

void rdma_caps_device_hash(struct caps_device *cdev)
{
	down_write(&rdma_caps_devices_rwsem);
	hlist_add_head_rcu(&cdev->record.hash,
			   &rdma_caps_records[cdev->device->index % RDMA_CAPS_BUCKETS]);
	up_write(&rdma_caps_devices_rwsem);
}

void rdma_caps_device_unhash(struct caps_device *cdev)
{
	down_write(&rdma_caps_devices_rwsem);
	hlist_del_rcu(&cdev->record.hash);
	up_write(&rdma_caps_devices_rwsem);
}

void rdma_caps_device_list(struct caps_device *cdev)
{
	u32 index = cdev->device->index, port;
	struct list_head *prev;

	down_write(&rdma_caps_devices_rwsem);
	list_for_each_prev(prev, &rdma_caps_ports)
		if (list_entry(prev, struct caps_port, list)->owner->device->index < index)
			break;
	rdma_for_each_port(cdev->device, port) {
		list_add(&cdev->ports[port].list, prev);
		prev = prev->next;
	}
	cdev->listed = true;
	cdev->mover = mutex_is_locked(&cdev->device->unregistration_lock) ? current : NULL;
	up_write(&rdma_caps_devices_rwsem);
}

void rdma_caps_device_unlist(struct caps_device *cdev)
{
	u32 port;

	down_write(&rdma_caps_devices_rwsem);
	rdma_for_each_port(cdev->device, port)
		list_del(&cdev->ports[port].list);
	cdev->listed = false;
	WRITE_ONCE(cdev->removals, cdev->removals + 1);
	up_write(&rdma_caps_devices_rwsem);
}

/*
 * Whether other clients may have had their remove() already. ib_core holds this
 * lock through a removal, and through a move to another namespace, whose add()
 * calls may use the device.
 */
bool rdma_caps_device_leaving(const struct caps_device *cdev)
{
	lockdep_assert_held(&rdma_caps_devices_rwsem);
	return mutex_is_locked(&cdev->device->unregistration_lock) && cdev->mover != current;
}

/* Valid while @device stays registered, or under rdma_caps_devices_rwsem. */
struct caps_device *rdma_caps_find_device(const struct ib_device *device)
{
	struct rdma_caps_record *record;

	rcu_read_lock_sched();
	record = __rdma_caps_record(device);
	rcu_read_unlock_sched();
	return record ? container_of(record, struct caps_device, record) : NULL;
}

/* NULL outside our add() and remove(). */
struct caps_device *rdma_caps_find_listed(const struct ib_device *device)
{
	struct caps_device *cdev = rdma_caps_find_device(device);

	lockdep_assert_held(&rdma_caps_devices_rwsem);
	return cdev && cdev->listed ? cdev : NULL;
}

/* Valid until rcu_read_unlock_sched(). An unknown port gives NULL and the empty record. */
struct caps_port *rdma_caps_find_port(const struct ib_device *device, u32 port,
				      struct rdma_caps *caps)
{
	struct rdma_caps_record *record = __rdma_caps_record(device);

	if (!record || !rdma_is_port_valid(device, port)) {
		caps->bits = 0;
		return NULL;
	}

	*caps = record->ports[port];
	return &container_of(record, struct caps_device, record)->ports[port];
}
