// SPDX-License-Identifier: GPL-2.0
/*
 * A summary of a port's addresses, with which its readers settle a header that can
 * be read in two ways. The GID table itself has a lock.
 */

#include <rdma/ib_cache.h>
#include <rdma/rdma_wc.h>

#include "caps_priv.h"

static struct caps_port *watched_port(struct caps_address_watch *watch)
{
	return container_of(watch, struct caps_port, watch);
}

static void learn(struct caps_address_watch *watch, const union ib_gid *gid)
{
	const struct in6_addr *address = (const struct in6_addr *)gid;
	struct rdma_wc_own *own = &watch->own;

	if (ipv6_addr_v4mapped(address)) {
		set_bit(__rdma_wc_ipv4_hash(address->s6_addr32[3]), own->ipv4_hashes);
		return;
	}

	spin_lock(&watch->prefix_lock);
	if (__rdma_wc_mimics_ipv4(gid) && !__rdma_wc_has_prefix(own, gid->global.subnet_prefix)) {
		if (own->prefix_count < RDMA_WC_MAX_PREFIXES)
			own->prefixes[own->prefix_count] = gid->global.subnet_prefix;
		/* Pairs with __rdma_wc_has_prefix(). */
		smp_store_release(&own->prefix_count, own->prefix_count + 1);
	}
	spin_unlock(&watch->prefix_lock);
}

static void learn_table(struct caps_address_watch *watch)
{
	u32 port = caps_port_number(watched_port(watch));
	struct ib_device *device = watch->handler.device;
	union ib_gid gid;
	int index;

	for (index = 0; index < ib_port_immutable_read(device, port)->gid_tbl_len; index++)
		if (!rdma_query_gid(device, port, index, &gid))
			learn(watch, &gid);
}

/* ib_core delivers this one synchronously, as it adds the GID, and never drops it. */
static void gid_changed(struct ib_event_handler *handler, struct ib_event *event)
{
	struct caps_address_watch *watch = container_of(handler, typeof(*watch), handler);

	if (event->event == IB_EVENT_GID_CHANGE &&
	    event->element.port_num == caps_port_number(watched_port(watch)))
		learn_table(watch);
}

void rdma_wc_own_init(struct caps_address_watch *watch)
{
	mutex_init(&watch->readers_lock);
	spin_lock_init(&watch->prefix_lock);
}

/* A valid port's summary, kept up to date until rdma_wc_own_put(); NULL if the device is gone. */
struct rdma_wc_own *rdma_wc_own_get(const struct ib_device *device, u32 port)
{
	struct caps_address_watch *watch;
	struct caps_device *cdev;

	down_read(&rdma_caps_devices_rwsem);
	cdev = rdma_caps_find_device(device);
	if (cdev)
		kref_get(&cdev->ref);
	up_read(&rdma_caps_devices_rwsem);
	if (!cdev)
		return NULL;

	watch = &cdev->ports[port].watch;
	mutex_lock(&watch->readers_lock);
	if (!watch->readers++) {
		memset(&watch->own, 0, sizeof(watch->own));
		INIT_IB_EVENT_HANDLER(&watch->handler, cdev->device, gid_changed);
		ib_register_event_handler(&watch->handler);
		learn_table(watch);
	}
	mutex_unlock(&watch->readers_lock);
	return &watch->own;
}

void rdma_wc_own_put(struct rdma_wc_own *own)
{
	struct caps_address_watch *watch = container_of(own, struct caps_address_watch, own);

	mutex_lock(&watch->readers_lock);
	if (!--watch->readers)
		ib_unregister_event_handler(&watch->handler);
	mutex_unlock(&watch->readers_lock);
	rdma_caps_device_put(watched_port(watch)->owner);
}
