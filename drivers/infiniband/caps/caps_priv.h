/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_PRIV_H
#define RDMA_CAPS_PRIV_H

#include <linux/rwsem.h>
#include <rdma/rdma_caps.h>
#include <rdma/rdma_needs.h>

struct rdma_wc_own;

#define PROTOS_WITH_LID		(BIT(RDMA_PROTO_IB) | BIT(RDMA_PROTO_OPA))

/* A protocol as a bit of the record. */
#define CAPS_PROTO(name)	BIT_ULL(RDMA_CAPS_PROTOCOL_SHIFT + RDMA_PROTO_##name)

/* A device's name is its user's choice: log it with CAPS_NAME_FMT, which escapes it. */
#define CAPS_NAME_FMT		"%*pEhp"

/* What does not fit in a port's record. Immutable, unless a field says otherwise. */
struct caps_port {
	struct list_head list;		/* rdma_caps_devices_rwsem */
	struct caps_device *owner;
	/* Where ib_core keeps a RoCE port's netdev; NULL if only the driver knows it. */
	struct net_device __rcu **roce_netdev;
	u32 max_lso[RDMA_PROTO_COUNT];
	u8 default_protocol;		/* READ_ONCE() and WRITE_ONCE() */
	bool in_sysfs;			/* add() and remove() only */
};

/*
 * One allocation for each device, freed by RCU. It is hashed for as long as the
 * device is in sysfs, which outlasts every client, and its ports are listed from
 * our add() to our remove(). Routes hold @ref, which in turn keeps
 * the device's memory.
 *
 * Lock order: ib_core's devices_rwsem or the mutex of its device class,
 * rdma_caps_devices_rwsem, the lock of the registered needs.
 *
 * @record.hash, @listed, @mover and @removals change under rdma_caps_devices_rwsem.
 * @ports and @record.ports are indexed by port number.
 */
struct caps_device {
	struct ib_device *device;
	struct caps_port *ports;
	bool listed;
	const struct task_struct *mover;	/* brought it from another namespace, or NULL */
	unsigned int removals;			/* calls of our remove() so far */
	struct kref ref;
	struct work_struct release_work;
	struct rcu_head rcu;
	struct rdma_caps_record record;
};

/* main.c */
extern struct ib_client rdma_caps_client;
extern struct workqueue_struct *rdma_caps_wq;

void rdma_caps_record_create(struct ib_device *device);
void rdma_caps_record_destroy(struct ib_device *device);

/* record.c: while the lock is held, no listed device gets past our remove(). */
extern struct rw_semaphore rdma_caps_devices_rwsem;
extern struct list_head rdma_caps_ports;	/* by device index, then port number */

struct caps_device *rdma_caps_device_alloc(struct ib_device *device);
void rdma_caps_device_put(struct caps_device *cdev);
void rdma_caps_device_hash(struct caps_device *cdev);
void rdma_caps_device_unhash(struct caps_device *cdev);
void rdma_caps_device_list(struct caps_device *cdev);
void rdma_caps_device_unlist(struct caps_device *cdev);
bool rdma_caps_device_leaving(const struct caps_device *cdev);
struct caps_device *rdma_caps_find_device(const struct ib_device *device);
struct caps_device *rdma_caps_find_listed(const struct ib_device *device);
struct caps_port *rdma_caps_find_port(const struct ib_device *device, u32 port,
				      struct rdma_caps *caps);

/* derive.c */
struct rdma_caps rdma_caps_derive(const struct ib_device *device, u32 port);
u64 rdma_caps_unfounded(u64 bits);

/* provider.c */
void rdma_caps_ask_provider(struct ib_device *device, u32 port, struct rdma_caps *caps,
			    u32 max_lso[RDMA_PROTO_COUNT]);

/* names.c: these append to the @len bytes in @buf, and return the new length. */
int rdma_caps_print(char *buf, size_t size, int len, u64 caps, const char *separator);
int rdma_protocols_print(char *buf, size_t size, int len, u32 protocols, const char *separator);

/* choice.c */
enum rdma_protocol rdma_caps_first_default(struct rdma_caps caps);
u32 rdma_caps_choices(struct rdma_caps caps);

/* registry.c */
typedef int (*caps_needs_fn)(const struct rdma_needs *needs, void *context);

int rdma_needs_walk(unsigned long *cursor, caps_needs_fn visit, void *context);
int rdma_needs_walk_named(const char *name, caps_needs_fn visit, void *context);

/* sysfs.c */
void rdma_caps_sysfs_add(struct caps_device *cdev);
void rdma_caps_sysfs_remove(struct caps_device *cdev);

/* wc_own.c */
struct rdma_wc_own *rdma_wc_own_get(struct ib_device *device, u32 port);
void rdma_wc_own_put(struct rdma_wc_own *own);

static inline u32 caps_port_number(const struct caps_port *cport)
{
	return cport - cport->owner->ports;
}

/* What a port needs to have a QP of @type; 0 if no capability stands for that. */
static inline u64 caps_for_qp_type(enum ib_qp_type type)
{
	switch (type) {
	case IB_QPT_SMI:
		return RDMA_CAP_IB_SMI;
	case IB_QPT_GSI:
		return RDMA_CAP_IB_GS;
	case IB_QPT_RC:
		return RDMA_CAP_RC;
	case IB_QPT_UC:
		return RDMA_CAP_UC;
	case IB_QPT_UD:
		return RDMA_CAP_UD;
	default:
		return 0;
	}
}

static inline int caps_name_len(const struct ib_device *device)
{
	return strnlen(device->name, sizeof(device->name));
}

#define caps_err(device, fmt, ...) ({						\
	const struct ib_device *__device = (device);				\
										\
	pr_err(CAPS_NAME_FMT ": " fmt, caps_name_len(__device), __device->name,	\
	       ##__VA_ARGS__);							\
})

#endif /* RDMA_CAPS_PRIV_H */
