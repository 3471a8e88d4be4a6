// SPDX-License-Identifier: GPL-2.0
/*
 * A summary of a port's addresses, with which its readers settle a header that can
 * be read in two ways. The GID table itself has a lock.
 */

#include <linux/hashtable.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_wc.h>

#include "caps_priv.h"

/* All the readers of a port share one, so that an address change costs one scan. */
struct caps_address_watch {
	struct hlist_node node;		/* watches_lock */
	unsigned int readers;		/* watches_lock */
	struct ib_event_handler handler;
	u32 port;
	spinlock_t prefix_lock;		/* serializes additions to @own's prefixes */
	struct rdma_wc_own own;
};

static DEFINE_HASHTABLE(watches, 8);
static DEFINE_MUTEX(watches_lock);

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
	struct ib_device *device = watch->handler.device;
	u32 port = watch->port;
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

	if (event->event == IB_EVENT_GID_CHANGE && event->element.port_num == watch->port)
		learn_table(watch);
}

static struct caps_address_watch *find_or_start_watch(struct ib_device *device, u32 port)
{
	struct caps_address_watch *watch;

	lockdep_assert_held(&watches_lock);
	hash_for_each_possible(watches, watch, node, device->index + port)
		if (watch->handler.device == device && watch->port == port)
			return watch;

	watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	if (!watch)
		return NULL;

	watch->port = port;
	spin_lock_init(&watch->prefix_lock);
	hash_add(watches, &watch->node, device->index + port);
	INIT_IB_EVENT_HANDLER(&watch->handler, device, gid_changed);
	ib_register_event_handler(&watch->handler);
	learn_table(watch);
	return watch;
}

/* A port's summary, kept up to date until rdma_wc_own_put(); NULL if out of memory. */
struct rdma_wc_own *rdma_wc_own_get(struct ib_device *device, u32 port)
{
	struct caps_address_watch *watch;

	mutex_lock(&watches_lock);
	watch = find_or_start_watch(device, port);
	if (watch)
		watch->readers++;
	mutex_unlock(&watches_lock);
	return watch ? &watch->own : NULL;
}

void rdma_wc_own_put(struct rdma_wc_own *own)
{
	struct caps_address_watch *watch = container_of(own, struct caps_address_watch, own);

	mutex_lock(&watches_lock);
	if (!--watch->readers) {
		ib_unregister_event_handler(&watch->handler);
		hash_del(&watch->node);
		kfree(watch);
	}
	mutex_unlock(&watches_lock);
}
