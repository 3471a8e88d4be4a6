/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_UCM_H
#define TOOL_UCM_H

#include <rdma/rdma_user_cm.h>

#include "host.h"

#define UCM_NODE	"/dev/infiniband/rdma_cm"

/* On failure, see errno. Nothing blocks, and the ids end with the program. */
int ucm_open(void);
bool ucm_command(int fd, u32 number, const void *in, u16 in_len, u16 out_len);
bool ucm_create_id(int fd, u64 cookie, enum rdma_ucm_port_space space, u32 *id);
bool ucm_is_bound_to(int fd, u32 id, const struct port *port);
bool ucm_get_event(int fd, struct rdma_ucm_event_resp *event);

#endif /* TOOL_UCM_H */
