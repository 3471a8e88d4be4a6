// SPDX-License-Identifier: GPL-2.0
/*
 * Programs: their contexts, and the memory that they are charged for.
 *
 * The device takes qib's driver id with ABI version 1. For that, rdma-core's
 * ipathverbs provider makes every verb a plain system call, and maps nothing.
 */
#include <linux/delay.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <rdma/uverbs_ioctl.h>

#include "verbs.h"

/* More than ib_core, ib_uverbs and this driver allocate for an object besides its arrays */
#define SIM_OBJECT_BYTES	SZ_2K
#define SIM_IDLE_POLLS		8
#define SIM_NAP_US		100

struct sim_context {
	struct ib_ucontext ibcontext;
	struct mm_struct *mm;
	atomic_long_t bytes;
	/* Empty polls in a row. Threads may lose counts. */
	unsigned int idle_polls;
};

/* NULL for a kernel caller. */
struct sim_context *sim_context_of(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct sim_context, ibcontext);
}

/* Return the pages that the program now has pinned. */
static s64 sim_account(struct sim_context *context, long bytes)
{
	long total = atomic_long_add_return(bytes, &context->bytes);

	return atomic64_add_return((s64)PFN_UP(total) - (s64)PFN_UP(total - bytes),
				   &context->mm->pinned_vm);
}

/*
 * A card's queues are pinned pages of the program's, so an object counts against
 * RLIMIT_MEMLOCK here too, with @bytes of arrays. The kernel's own are free.
 */
int sim_charge(struct sim_charge *charge, struct sim_context *context, size_t bytes)
{
	*charge = (struct sim_charge){ context, bytes + SIM_OBJECT_BYTES };
	if (!context ||
	    sim_account(context, charge->bytes) <= rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT ||
	    capable(CAP_IPC_LOCK))
		return 0;

	sim_refund(charge);
	return -ENOMEM;
}

void sim_refund(struct sim_charge *charge)
{
	if (charge->context)
		sim_account(charge->context, -charge->bytes);
	charge->context = NULL;
}

/* Charge for an object, and allocate @bytes of zeroes for it in its owner's memory cgroup. */
void *sim_alloc(struct sim_charge *charge, struct sim_context *context, size_t bytes)
{
	void *memory;

	if (bytes > INT_MAX || sim_charge(charge, context, bytes))
		return NULL;

	memory = kvzalloc(bytes, context ? GFP_KERNEL_ACCOUNT | __GFP_NOWARN : GFP_KERNEL);
	if (!memory)
		sim_refund(charge);
	return memory;
}

/* @charge may lie in @memory. */
void sim_free(struct sim_charge *charge, void *memory)
{
	sim_refund(charge);
	kvfree(memory);
}

/*
 * A card needs no CPU. Here, a program that spins would keep the fabric and its
 * peer waiting. It sleeps before a poll, so that what it learns is not stale.
 */
void sim_context_will_poll(struct sim_context *context)
{
	unsigned int polls = READ_ONCE(context->idle_polls);

	WRITE_ONCE(context->idle_polls, polls < SIM_IDLE_POLLS ? polls + 1 : 0);
	if (polls >= SIM_IDLE_POLLS)
		usleep_range(SIM_NAP_US, 2 * SIM_NAP_US);
}

void sim_context_found_work(struct sim_context *context)
{
	WRITE_ONCE(context->idle_polls, 0);
}

static int sim_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata)
{
	struct sim_context *context = container_of(ibcontext, struct sim_context, ibcontext);

	context->mm = current->mm;
	mmgrab(context->mm);
	return 0;
}

/* ib_uverbs has destroyed its objects. */
static void sim_dealloc_ucontext(struct ib_ucontext *ibcontext)
{
	mmdrop(container_of(ibcontext, struct sim_context, ibcontext)->mm);
}

static const struct ib_device_ops sim_user_ops = {
	.driver_id = RDMA_DRIVER_QIB,
	.uverbs_abi_ver = 1,

	.alloc_ucontext = sim_alloc_ucontext,
	.dealloc_ucontext = sim_dealloc_ucontext,
	INIT_RDMA_OBJ_SIZE(ib_ucontext, sim_context, ibcontext),
};

void sim_user_enable(struct ib_device *ibdev)
{
	ib_set_device_ops(ibdev, &sim_user_ops);
	ibdev->uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_POST_SEND) |
				  BIT_ULL(IB_USER_VERBS_CMD_POST_RECV) |
				  BIT_ULL(IB_USER_VERBS_CMD_POST_SRQ_RECV) |
				  BIT_ULL(IB_USER_VERBS_CMD_POLL_CQ) |
				  BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);
}
