// SPDX-License-Identifier: GPL-2.0
/* Calling a consumer's handlers in hard interrupt context, as mlx4 and mlx5 do. */
#include <linux/irq_work.h>

#include "verbs.h"

/* The call that is due, under sim_lock */
static struct {
	void (*handler)(struct ib_event *event, void *context);
	struct ib_event *event;
	void *context;
} sim_due;

static void sim_interrupt_handler(struct irq_work *work)
{
	sim_due.handler(sim_due.event, sim_due.context);
}

static DEFINE_IRQ_WORK(sim_irq_work, sim_interrupt_handler);

/* This waits for @handler, so sim_lock protects what it uses, and no two run at once. */
void sim_interrupt(void (*handler)(struct ib_event *event, void *context), struct ib_event *event,
		   void *context)
{
	lockdep_assert_held(&sim_lock);
	if (!handler)
		return;

	sim_due = (typeof(sim_due)){ handler, event, context };
	irq_work_queue(&sim_irq_work);
	irq_work_sync(&sim_irq_work);
	/* Pairs with the cmpxchg that ends the work, which may have run on another CPU. */
	smp_rmb();
}
