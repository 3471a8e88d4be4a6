/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPS_H
#define CAPS_H

/**
 * DOC: Devices
 *
 * This layer follows ib_core's devices, and keeps what is known of each port: its
 * record, its default protocol, its fallback switch and its LSO limits. It also keeps
 * the needs that ULPs have registered and the files in sysfs, and holds the RDMA CM's
 * ids to a ULP's needs.
 *
 * Clients that registered before ours get add() before it and remove() after it,
 * and may ask for a record in both. So a record comes and goes with the device's
 * entry in sysfs, which encloses every client's calls. Meanwhile it is in a hash
 * table, which the inline look-ups read under RCU.
 *
 * Between our own add() and remove() the device is also listed in an xarray, by
 * index. Routes and netlink dumps go through that, so they see devices in the
 * order of registration, and can resume.
 *
 * Lock order: ib_core's devices_rwsem or the mutex of its device class, then
 * a device's in_use, then caps_devices_rwsem, then the lock of the registered needs.
 */

#include <linux/rwsem.h>
#include <linux/xarray.h>

#include "rules/rules.h"

/* What does not fit in a port's record. */
struct caps_port {
	u32 max_lso[RDMA_PROTO_COUNT];	/* immutable */
	u8 default_protocol;		/* READ_ONCE() and WRITE_ONCE() */
	bool fallback;			/* likewise */
	bool in_sysfs;			/* add() and remove() only */
};

/*
 * One allocation for each device, freed by RCU. The hash table and each route hold
 * @ref, which keeps the memory of @device but not its registration. @mover and
 * @removals change under caps_devices_rwsem. The rest is immutable.
 */
struct caps_device {
	struct ib_device *device;
	struct caps_port *ports;		/* by port number, like @record.ports */
	const struct task_struct *mover;	/* brought it from another namespace, or NULL */
	unsigned int removals;			/* calls of our remove() so far */
	struct rw_semaphore in_use;		/* probes read it; our remove() waits */
	refcount_t ref;
	atomic_t has_new_default;		/* until udev has been told */
	struct work_struct free_work;
	struct rcu_head rcu;
	struct rdma_caps_record record;
};

/* client.c: while the lock is held, no listed device gets past our remove(). */
extern struct rw_semaphore caps_devices_rwsem;
extern struct xarray caps_listed_devices;
extern struct ib_client caps_client;

bool caps_device_is_leaving(const struct caps_device *cdev);
int caps_client_init(void);
void caps_client_exit(void);

/* record.c */
extern struct workqueue_struct *caps_wq;

int caps_record_create(struct ib_device *device);
void caps_record_destroy(struct ib_device *device);
void caps_device_put(struct caps_device *cdev);
struct caps_device *caps_find_device(const struct ib_device *device);
struct caps_port *caps_find_port(const struct ib_device *device, u32 port);

/* facts.c */
u64 caps_gather_facts(struct ib_device *device, u32 port);
bool caps_read_port(const struct ib_device *device, u32 port, struct caps_port_facts *facts);

/* provider.c */
void caps_ask_provider(struct ib_device *device, u32 port, struct rdma_caps *caps,
		       u32 limits[RDMA_PROTO_COUNT]);

/* default.c */
extern enum rdma_protocol caps_wished_default;

bool caps_may_override(const struct caps_port_facts *port, enum rdma_protocol protocol,
		       const struct cred *cred);
int caps_ask_protocol(const struct ib_device *device, u32 port, struct caps_question *question,
		      const struct cred *cred, enum rdma_route_reason *reason);

/* needs.c: a report cuts its reason short at this, to spare the stack. */
#define CAPS_REASON_LEN	512

void caps_trace_refusal(const char *ulp, const char *device, u32 port, const char *reason);

/* fallback.c */
bool caps_first_fallback(struct rdma_caps caps);

/* declared.c */
typedef int (*caps_needs_fn)(const struct rdma_needs *needs, void *context);

int caps_walk_needs(unsigned long *cursor, caps_needs_fn visit, void *context);
int caps_walk_named_needs(const char *name, caps_needs_fn visit, void *context);

/* announce.c */
void caps_announce_default(struct caps_device *cdev);

/* sysfs.c */
void caps_sysfs_add(struct caps_device *cdev);
void caps_sysfs_remove(struct caps_device *cdev);

/* A name is its user's choice, so it is escaped wherever it is printed. */
#define CAPS_NAME_FMT		"%*pEhp"

static inline int caps_name_len(const char *name)
{
	return strnlen(name, IB_DEVICE_NAME_MAX);
}

#define caps_err(device, fmt, ...) ({						\
	const char *__name = (device)->name;					\
										\
	pr_err(CAPS_NAME_FMT ": " fmt, caps_name_len(__name), __name, ##__VA_ARGS__);	\
})

#endif /* CAPS_H */
