// SPDX-License-Identifier: GPL-2.0
/* Calling a consumer's handlers in hard interrupt context, as mlx4 and mlx5 do. */
#include <linux/irq_work.h>

#include "verbs.h"

/* The call that is due, under sim_lock */
static void (*sim_due_handler)(void *data);
static void *sim_due_data;

static void sim_interrupt_handler(struct irq_work *work)
{
	sim_due_handler(sim_due_data);
}

static DEFINE_IRQ_WORK(sim_irq_work, sim_interrupt_handler);

/* It is over by the return, so sim_lock keeps what it uses, and no two run at once. */
void sim_interrupt(void (*handler)(void *data), void *data)
{
	lockdep_assert_held(&sim_lock);

	sim_due_handler = handler;
	sim_due_data = data;
	irq_work_queue(&sim_irq_work);
	irq_work_sync(&sim_irq_work);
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
