/* SPDX-License-Identifier: GPL-2.0 */
/* Programs' contexts, and charging them. A NULL context stands for the kernel. */
#ifndef SIM_USER_H
#define SIM_USER_H

#include <rdma/ib_verbs.h>

struct sim_context;

struct sim_charge {
	struct sim_context *context;
	long bytes;
};

void sim_user_enable(struct ib_device *ibdev);
struct sim_context *sim_context_of(struct ib_udata *udata);
void sim_context_will_poll(struct sim_context *context);
void sim_context_found_work(struct sim_context *context);
int sim_charge(struct sim_charge *charge, struct sim_context *context, size_t bytes);
void sim_refund(struct sim_charge *charge);
void *sim_alloc(struct sim_charge *charge, struct sim_context *context, size_t bytes);
void sim_free(struct sim_charge *charge, void *memory);

#endif /* SIM_USER_H */
