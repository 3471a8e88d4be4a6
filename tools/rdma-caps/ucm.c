// SPDX-License-Identifier: GPL-2.0
/* Commands to the RDMA CM. librdmacm would open every device and load every provider first. */

#include <fcntl.h>
#include <unistd.h>

#include "ucm.h"

int ucm_open(void)
{
	return open(UCM_NODE, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

/* @in holds the address of the reply, if the command has one. */
bool ucm_command(int fd, u32 number, const void *in, u16 in_len, u16 out_len)
{
	struct {
		struct rdma_ucm_cmd_hdr header;
		u8 body[MAX(sizeof(struct rdma_ucm_connect), sizeof(struct rdma_ucm_resolve_addr))];
	} message = { { number, in_len, out_len } };

	memcpy(message.body, in, in_len);
	return write(fd, &message, sizeof(message.header) + in_len) > 0;
}

/* An id gets no events if its @cookie is 0. */
bool ucm_create_id(int fd, u64 cookie, enum rdma_ucm_port_space space, u32 *id)
{
	struct rdma_ucm_create_id create = { cookie, (uintptr_t)id, space };

	return ucm_command(fd, RDMA_USER_CM_CMD_CREATE_ID, &create, sizeof(create), sizeof(*id));
}

bool ucm_is_bound_to(int fd, u32 id, const struct port *port)
{
	struct rdma_ucm_query_addr_resp bound = {};
	struct rdma_ucm_query query = { (uintptr_t)&bound, id, RDMA_USER_CM_QUERY_ADDR };

	return ucm_command(fd, RDMA_USER_CM_CMD_QUERY, &query, sizeof(query), sizeof(bound)) &&
	       bound.ibdev_index == port->device->index && bound.port_num == port->number;
}

bool ucm_get_event(int fd, struct rdma_ucm_event_resp *event)
{
	struct rdma_ucm_get_event get = { (uintptr_t)event };

	return ucm_command(fd, RDMA_USER_CM_CMD_GET_EVENT, &get, sizeof(get), sizeof(*event));
}
