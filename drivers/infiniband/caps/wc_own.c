// SPDX-License-Identifier: GPL-2.0
/*
 * A reader's summary of its port's addresses, which settles a header that can be
 * read in two ways. The GID table itself has a lock.
 */

#include <rdma/ib_cache.h>
#include <rdma/rdma_wc.h>

#include "caps_priv.h"

static DEFINE_MUTEX(wc_own_mutex);

static void learn(struct rdma_wc_own *own, const union ib_gid *gid)
{
	const struct in6_addr *address = (const struct in6_addr *)gid;

	lockdep_assert_held(&wc_own_mutex);

	if (ipv6_addr_v4mapped(address)) {
		set_bit(__rdma_wc_ipv4_hash(address->s6_addr32[3]), own->ipv4_hashes);
	} else if (__rdma_wc_mimics_ipv4(gid) &&
		   !__rdma_wc_has_prefix(own, gid->global.subnet_prefix)) {
		if (own->prefix_count < RDMA_WC_MAX_PREFIXES)
			own->prefixes[own->prefix_count] = gid->global.subnet_prefix;
		/* Pairs with __rdma_wc_has_prefix(). */
		smp_store_release(&own->prefix_count, own->prefix_count + 1);
	}
}

static void learn_table(struct rdma_wc_own *own)
{
	struct ib_device *device = own->handler.device;
	union ib_gid gid;
	int index;

	mutex_lock(&wc_own_mutex);
	for (index = 0; index < ib_port_immutable_read(device, own->port)->gid_tbl_len; index++)
		if (!rdma_query_gid(device, own->port, index, &gid))
			learn(own, &gid);
	mutex_unlock(&wc_own_mutex);
}

/* ib_core delivers this one synchronously, as it adds the GID, and never drops it. */
static void gid_changed(struct ib_event_handler *handler, struct ib_event *event)
{
	struct rdma_wc_own *own = container_of(handler, struct rdma_wc_own, handler);

	if (event->event == IB_EVENT_GID_CHANGE && event->element.port_num == own->port)
		learn_table(own);
}

void rdma_wc_own_watch(struct rdma_wc_own *own, struct ib_device *device, u32 port)
{
	own->port = port;
	INIT_IB_EVENT_HANDLER(&own->handler, device, gid_changed);
	ib_register_event_handler(&own->handler);
	learn_table(own);
}

void rdma_wc_own_unwatch(struct rdma_wc_own *own)
{
	ib_unregister_event_handler(&own->handler);
}
