/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_PRIV_H
#define RDMA_CAPS_PRIV_H

#include <linux/rwsem.h>
#include <rdma/rdma_caps.h>
#include <rdma/rdma_needs.h>

/* A protocol as a bit of the record. */
#define CAPS_PROTO(name)	BIT_ULL(RDMA_CAPS_PROTOCOL_SHIFT + RDMA_PROTO_##name)

/* A device's name is its user's choice: log it with CAPS_NAME_FMT, which escapes it. */
#define CAPS_NAME_FMT		"%*pEhp"

/* What does not fit in a port's record. */
struct caps_port {
	u32 max_lso[RDMA_PROTO_COUNT];	/* immutable */
	u8 default_protocol;		/* READ_ONCE() and WRITE_ONCE() */
	bool in_sysfs;			/* add() and remove() only */
};

/*
 * One allocation for each device, freed by RCU. Lock order: ib_core's
 * devices_rwsem, rdma_caps_devices_rwsem, the lock of the registered needs.
 *
 * @list and @record.hash change under rdma_caps_devices_rwsem. The rest is
 * immutable. @ports and @record.ports are indexed by port number.
 */
struct caps_device {
	struct list_head list;
	struct ib_device *device;
	struct caps_port *ports;
	struct rcu_head rcu;
	struct rdma_caps_record record;
};

/* main.c */
extern struct ib_client rdma_caps_client;

/* record.c: while the lock is held, no listed device gets past our remove(). */
extern struct rw_semaphore rdma_caps_devices_rwsem;
extern struct list_head rdma_caps_devices;	/* by rising index */

struct caps_device *rdma_caps_device_alloc(struct ib_device *device);
void rdma_caps_device_publish(struct caps_device *cdev);
void rdma_caps_device_retire(struct caps_device *cdev);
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
int rdma_needs_walk(unsigned long *cursor,
		    int (*visit)(const struct rdma_needs *needs, void *context), void *context);

/* sysfs.c */
void rdma_caps_sysfs_add(struct caps_device *cdev);
void rdma_caps_sysfs_remove(struct caps_device *cdev);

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
