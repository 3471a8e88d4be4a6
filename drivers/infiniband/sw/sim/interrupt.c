// SPDX-License-Identifier: GPL-2.0
/* Calling a consumer's handlers in hard interrupt context, as mlx4 and mlx5 do. */
#include <linux/irq_work.h>

#include "verbs.h"

struct sim_interrupt {
	struct irq_work work;
	void (*handler)(void *data);
	void *data;
};

static void sim_interrupt_handler(struct irq_work *work)
{
	struct sim_interrupt *interrupt = container_of(work, struct sim_interrupt, work);

	interrupt->handler(interrupt->data);
}

/* It is over by the return, so sim_lock keeps what it uses, and no two run at once. */
void sim_interrupt(void (*handler)(void *data), void *data)
{
	static struct sim_interrupt interrupt = { IRQ_WORK_INIT(sim_interrupt_handler) };

	lockdep_assert_held(&sim_lock);

	interrupt.handler = handler;
	interrupt.data = data;
	irq_work_queue(&interrupt.work);
	irq_work_sync(&interrupt.work);
	/* Pairs with the cmpxchg that ends the work, which may have run on another CPU. */
	smp_rmb();
}

struct sim_event {
	struct ib_event *event;
	void (*handler)(struct ib_event *event, void *context);
	void *context;
};

static void sim_event_handler(void *data)
{
	const struct sim_event *call = data;

	call->handler(call->event, call->context);
}

void sim_event(struct ib_event *event, void (*handler)(struct ib_event *event, void *context),
	       void *context)
{
	if (handler)
		sim_interrupt(sim_event_handler, &(struct sim_event){ event, handler, context });
}
