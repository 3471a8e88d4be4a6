// SPDX-License-Identifier: GPL-2.0
/*
 * Which RDMA CM runs, and the default RoCE version of a stock one. That is in configfs,
 * but only once root has made the device's directory, which a question must not do.
 */

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <rdma/rdma_user_cm.h>

#include "host.h"
#include "core/cma_needs.h"

/* Binding an id searches all ports, so asking about each of many is quadratic. */
#define MAX_PORTS_ASKED	64
#define EVENT_TIMEOUT_MS	2000
#define ANY_GROUP	0xefc00001	/* 239.192.0.1 */

enum cm_kind cm_kind(void)
{
	static const struct rdma_needs cma_needs = CMA_NEEDS;
	static enum cm_kind kind;
	static bool asked;

	if (asked)
		return kind;
	asked = true;
	/* Built in, it has no directory in /sys/module. */
	if (module_has_ulp(cma_needs.name))
		kind = CM_CONVERTED;
	else if (has_file("/sys/module/rdma_cm") || has_file(STOCK_CM_DIRECTORY))
		kind = CM_STOCK;
	return kind;
}

bool has_roce_choice(struct port *port)
{
	return (rdma_protocols(port_outline(port).caps) & RDMA_PROTOS_ROCE) == RDMA_PROTOS_ROCE;
}

char *stock_cm_file(const struct port *port)
{
	return format(STOCK_CM_DIRECTORY "/%s/ports/%u/default_roce_mode", port->device->name,
		      port->number);
}

/* Not by librdmacm, which would open every device and load every provider first. */
static bool command(int fd, __u32 number, const void *body, __u16 size, __u16 reply_size)
{
	struct {
		struct rdma_ucm_cmd_hdr header;
		char body[sizeof(struct rdma_ucm_join_mcast)];
	} message = { { number, size, reply_size } };

	memcpy(message.body, body, size);
	return write(fd, &message, sizeof(message.header) + size) > 0;
}

static bool bind_id(int fd, __u32 id, const struct ip_address *address)
{
	struct rdma_ucm_bind bind = { .id = id };

	bind.addr_size = make_sockaddr(&address->own.gid.address, address->netdev->facts.ifindex,
				       (struct sockaddr_storage *)&bind.addr);
	return command(fd, RDMA_USER_CM_CMD_BIND, &bind, sizeof(bind), 0);
}

static bool is_bound_to(int fd, __u32 id, const struct port *port)
{
	struct rdma_ucm_query_addr_resp bound = {};
	struct rdma_ucm_query query = { (uintptr_t)&bound, id, RDMA_USER_CM_QUERY_ADDR };

	return command(fd, RDMA_USER_CM_CMD_QUERY, &query, sizeof(query), sizeof(bound)) &&
	       bound.ibdev_index == port->device->index && bound.port_num == port->number;
}

/* The GID of an IPv4 group depends on the version. A send-only member tells nobody of itself. */
static enum rdma_protocol version_of_group(int fd, __u32 id)
{
	struct sockaddr_in group = { AF_INET, .sin_addr.s_addr = htonl(ANY_GROUP) };
	struct rdma_ucm_create_id_resp joined;
	struct rdma_ucm_event_resp event = {};
	struct rdma_ucm_get_event get = { (uintptr_t)&event };
	struct rdma_ucm_join_mcast join = {
		.response	= (uintptr_t)&joined,
		.id		= id,
		.addr_size	= sizeof(group),
		.join_flags	= RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER,
	};
	const __u8 *gid = event.param.ud.ah_attr.grh.dgid;

	memcpy(&join.addr, &group, sizeof(group));
	if (!command(fd, RDMA_USER_CM_CMD_JOIN_MCAST, &join, sizeof(join), sizeof(joined)) ||
	    poll(&(struct pollfd){ fd, POLLIN }, 1, EVENT_TIMEOUT_MS) != 1 ||
	    !command(fd, RDMA_USER_CM_CMD_GET_EVENT, &get, sizeof(get), sizeof(event)) ||
	    event.id != id || event.status ||
	    memcmp(gid + 12, &group.sin_addr, sizeof(group.sin_addr)))
		return RDMA_PROTO_UNSPEC;
	return gid[0] ? RDMA_PROTO_ROCE_V1 : RDMA_PROTO_ROCE_V2;
}

/* The ids end with the program. An id gets no events without a cookie. */
static enum rdma_protocol ask_by_id(const struct port *port, const struct ip_address *address)
{
	struct rdma_ucm_create_id_resp made;
	struct rdma_ucm_create_id create = { 1, (uintptr_t)&made, RDMA_PS_UDP };
	static int fd;

	fd = fd ?: open("/dev/infiniband/rdma_cm", O_RDWR | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0 ||
	    !command(fd, RDMA_USER_CM_CMD_CREATE_ID, &create, sizeof(create), sizeof(made)) ||
	    !bind_id(fd, made.id, address) || !is_bound_to(fd, made.id, port))
		return RDMA_PROTO_UNSPEC;
	return version_of_group(fd, made.id);
}

/* Of an address that several netdevs have, the CM may bind another's. */
static const struct ip_address *best_address(struct port *port)
{
	const struct ip_address *best = NULL, *address;
	unsigned int rank, best_rank = RANK_UNUSABLE;

	for (struct netdev **netdev = port_netdevs(port); *netdev; netdev++) {
		for (address = (*netdev)->addresses; address; address = address->next) {
			rank = caps_rank_address(&address->own.gid, AF_UNSPEC);
			if (holders_of(&address->own.gid.address)[1])
				rank |= RANK_NO_ADDRESS;
			if (address->state && !(*netdev)->facts.bond_link && rank < best_rank) {
				best = address;
				best_rank = rank;
			}
		}
	}
	return best;
}

/* On a port with both versions. RDMA_PROTO_UNSPEC if it cannot be seen. */
enum rdma_protocol stock_cm_default(struct port *port)
{
	const struct ip_address *address;
	static int ports_asked;
	char mode[16], *file;

	if (port->asked_cm)
		return port->cm_default;
	port->asked_cm = true;

	file = stock_cm_file(port);
	if (!read_text(mode, sizeof(mode), "%s", file)) {
		port->cm_default = rdma_protocol_parse(mode, strlen(mode));
	} else if (ports_asked < MAX_PORTS_ASKED) {
		address = best_address(port);
		ports_asked += !!address;
		port->cm_default = address ? ask_by_id(port, address) : RDMA_PROTO_UNSPEC;
	}
	free(file);
	return port->cm_default;
}

/* The protocol of a connection that names none. It is @assumed if a stock CM's cannot be seen. */
enum rdma_protocol port_default(struct port *port, bool *assumed)
{
	bool cm_decides = has_roce_choice(port) && cm_kind() == CM_STOCK;

	*assumed = cm_decides && !stock_cm_default(port);
	return cm_decides && !*assumed ? port->cm_default : port_outline(port).default_protocol;
}
