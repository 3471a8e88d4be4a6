// SPDX-License-Identifier: GPL-2.0
/* Setting up completion readers. The readers themselves are inline, in <rdma/rdma_wc.h>. */

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "verbs.h"

/* All the readers of a RoCE v2 port share one, so that an address change costs one scan. */
struct address_watch {
	struct hlist_node node;		/* watches_lock */
	unsigned int readers;		/* watches_lock */
	struct ib_event_handler handler;
	u32 port;
	spinlock_t add_lock;		/* serializes the writers of @own */
	struct caps_own_addresses own;
};

static DEFINE_HASHTABLE(watches, 8);
static DEFINE_MUTEX(watches_lock);

/* No row is kept. */
static unsigned int add_address(const struct ib_gid_attr *row, void *context)
{
	struct address_watch *watch = context;

	spin_lock(&watch->add_lock);
	caps_add_own_address(&watch->own, &row->gid);
	spin_unlock(&watch->add_lock);
	return RANK_UNUSABLE;
}

/* ib_core delivers this event synchronously, as it adds the GID, and never drops it. */
static void gid_changed(struct ib_event_handler *handler, struct ib_event *event)
{
	struct address_watch *watch = container_of(handler, struct address_watch, handler);

	if (event->event == IB_EVENT_GID_CHANGE && event->element.port_num == watch->port)
		caps_scan_gids(handler->device, watch->port, add_address, watch);
}

static struct address_watch *find_or_start_watch(struct ib_device *device, u32 port)
{
	struct address_watch *watch;

	lockdep_assert_held(&watches_lock);
	hash_for_each_possible(watches, watch, node, device->index + port)
		if (watch->handler.device == device && watch->port == port)
			return watch;

	watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	if (!watch)
		return NULL;

	watch->port = port;
	spin_lock_init(&watch->add_lock);
	hash_add(watches, &watch->node, device->index + port);
	INIT_IB_EVENT_HANDLER(&watch->handler, device, gid_changed);
	ib_register_event_handler(&watch->handler);
	caps_scan_gids(device, port, add_address, watch);
	return watch;
}

/**
 * rdma_wc_reader_init() - declare the fields that a ULP wants from completions
 * @reader: set up. After an error it refuses every read.
 * @device: the device, which must outlive @reader
 * @port: the port
 * @qp_type: the type of the QPs; one reader serves all those of a port
 * @fields: &enum rdma_wc_field bits
 * @refusal: gets every field that is refused, and a cause; may be NULL
 *
 * Context: Process context, but not an &struct ib_event_handler.
 * Return: 0; -EOPNOTSUPP if such a QP cannot give a field; -EINVAL if a bit is
 * no field; -ENODEV if the port is unknown; -ENOMEM.
 */
int rdma_wc_reader_init(struct rdma_wc_reader *reader, struct ib_device *device, u32 port,
			enum ib_qp_type qp_type, u32 fields, struct rdma_wc_refusal *refusal)
{
	struct rdma_caps caps = rdma_port_caps(device, port);
	struct rdma_wc_refusal unwanted;
	struct address_watch *watch;
	int err;

	might_sleep();
	memset(reader, 0, sizeof(*reader));
	refusal = refusal ?: &unwanted;
	*refusal = (struct rdma_wc_refusal){};

	if (!caps.bits) {
		*refusal = (struct rdma_wc_refusal){ fields, "the port is unknown" };
		return -ENODEV;
	}
	err = caps_plan_reader(caps, caps_completion_faults(device->ops.driver_id), qp_type, fields,
			       reader, refusal);
	/* Without RoCE v2 a header has one layout, so there is nothing to tell apart. */
	if (!reader->roce_v2_fields)
		return err;

	mutex_lock(&watches_lock);
	watch = find_or_start_watch(device, port);
	if (watch) {
		watch->readers++;
		reader->own = &watch->own;
	} else {
		memset(reader, 0, sizeof(*reader));
		*refusal = (struct rdma_wc_refusal){ fields, "out of memory" };
	}
	mutex_unlock(&watches_lock);
	return watch ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_GPL(rdma_wc_reader_init);

/**
 * rdma_wc_reader_destroy() - release a reader, once its CQs are no longer polled
 * @reader: from rdma_wc_reader_init(), whether that succeeded or not; or zeroed
 *
 * Context: Process context, but not an &struct ib_event_handler.
 */
void rdma_wc_reader_destroy(struct rdma_wc_reader *reader)
{
	struct address_watch *watch;

	if (reader->own) {
		watch = container_of(reader->own, struct address_watch, own);
		mutex_lock(&watches_lock);
		if (!--watch->readers) {
			ib_unregister_event_handler(&watch->handler);
			hash_del(&watch->node);
			kfree(watch);
		}
		mutex_unlock(&watches_lock);
	}
	memset(reader, 0, sizeof(*reader));
}
EXPORT_SYMBOL_GPL(rdma_wc_reader_destroy);
