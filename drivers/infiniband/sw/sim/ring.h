/* SPDX-License-Identifier: GPL-2.0 */
/* The fixed-size queue behind send, receive and completion queues. */
#ifndef SIM_RING_H
#define SIM_RING_H

#include <linux/spinlock.h>

#include "user.h"

struct sim_ring {
	spinlock_t lock; /* guards @first and @count, from any context */
	u32 first;
	u32 count;
	u32 size;
	u32 stride;
	void *slots;
	struct sim_charge charge;
};

static inline int sim_ring_init(struct sim_ring *ring, struct sim_context *owner, u32 size,
				u32 stride)
{
	spin_lock_init(&ring->lock);
	ring->size = size;
	ring->stride = stride;
	ring->slots = sim_alloc(&ring->charge, owner, array_size(size, stride));
	return ring->slots ? 0 : -ENOMEM;
}

static inline void sim_ring_free(struct sim_ring *ring)
{
	sim_free(&ring->charge, ring->slots);
}

/* The slot that is @n places behind the oldest. */
static inline void *sim_ring_slot(struct sim_ring *ring, u32 n)
{
	u32 index = ring->first + n;

	lockdep_assert_held(&ring->lock);
	if (index >= ring->size)
		index -= ring->size;
	return ring->slots + (size_t)index * ring->stride;
}

/* The slot to fill before incrementing @count, or NULL if the ring is full. */
static inline void *sim_ring_vacancy(struct sim_ring *ring)
{
	return ring->count < ring->size ? sim_ring_slot(ring, ring->count) : NULL;
}

static inline void __sim_ring_pop(struct sim_ring *ring)
{
	if (++ring->first == ring->size)
		ring->first = 0;
	ring->count--;
}

/* The oldest entry or NULL. The ring's one consumer owns it until it pops it. */
static inline void *sim_ring_peek(struct sim_ring *ring)
{
	unsigned long flags;
	void *slot;

	spin_lock_irqsave(&ring->lock, flags);
	slot = ring->count ? sim_ring_slot(ring, 0) : NULL;
	spin_unlock_irqrestore(&ring->lock, flags);
	return slot;
}

/* Return how many entries are left. */
static inline u32 sim_ring_pop(struct sim_ring *ring)
{
	unsigned long flags;
	u32 left;

	spin_lock_irqsave(&ring->lock, flags);
	__sim_ring_pop(ring);
	left = ring->count;
	spin_unlock_irqrestore(&ring->lock, flags);
	return left;
}

#endif /* SIM_RING_H */
