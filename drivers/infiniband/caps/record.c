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

struct caps_device *rdma_caps_device_alloc(struct ib_device *device)
{
	/* Only a switch has a port 0. Elsewhere an empty slot saves a subtraction. */
	size_t slots = rdma_end_port(device) + 1;
	struct caps_device *cdev;
	size_t records_end = struct_size(cdev, record.ports, slots);

	cdev = kvzalloc(size_add(records_end, array_size(slots, sizeof(*cdev->ports))), GFP_KERNEL);
	if (!cdev)
		return NULL;

	cdev->device = device;
	cdev->ports = (void *)cdev + records_end;
	cdev->record.device = device;
	cdev->record.last_port = rdma_end_port(device);
	return cdev;
}

void rdma_caps_device_publish(struct caps_device *cdev)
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
	hlist_add_head_rcu(&cdev->record.hash, &rdma_caps_records[index % RDMA_CAPS_BUCKETS]);
	up_write(&rdma_caps_devices_rwsem);
}

void rdma_caps_device_retire(struct caps_device *cdev)
{
	u32 port;

	down_write(&rdma_caps_devices_rwsem);
	hlist_del_rcu(&cdev->record.hash);
	rdma_for_each_port(cdev->device, port)
		list_del(&cdev->ports[port].list);
	up_write(&rdma_caps_devices_rwsem);

	kvfree_rcu(cdev, rcu);
}

/* NULL once our remove() has run for @device. Valid only under rdma_caps_devices_rwsem. */
struct caps_device *rdma_caps_find_device(const struct ib_device *device)
{
	struct rdma_caps_record *record;

	rcu_read_lock_sched();
	record = __rdma_caps_record(device);
	rcu_read_unlock_sched();
	return record ? container_of(record, struct caps_device, record) : NULL;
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
