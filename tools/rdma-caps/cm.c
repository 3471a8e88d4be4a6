// SPDX-License-Identifier: GPL-2.0
/*
 * Which RDMA CM runs, and the default RoCE version of a stock one. That is in configfs,
 * but only once root has made the device's directory, which a question must not do.
 */

#include <poll.h>
#include <stdlib.h>

#include "ucm.h"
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

static bool bind_id(int fd, __u32 id, const struct ip_address *address)
{
	struct rdma_ucm_bind bind = { .id = id };

	bind.addr_size = make_sockaddr(&address->own.gid.address, address->netdev->facts.ifindex,
				       (struct sockaddr_storage *)&bind.addr);
	return ucm_command(fd, RDMA_USER_CM_CMD_BIND, &bind, sizeof(bind), 0);
}

/* The GID of an IPv4 group depends on the version. A send-only member tells nobody of itself. */
static enum rdma_protocol version_of_group(int fd, __u32 id)
{
	struct sockaddr_in group = { AF_INET, .sin_addr.s_addr = htonl(ANY_GROUP) };
	struct rdma_ucm_create_id_resp joined;
	struct rdma_ucm_event_resp event = {};
	struct rdma_ucm_join_mcast join = {
		.response	= (uintptr_t)&joined,
		.id		= id,
		.addr_size	= sizeof(group),
		.join_flags	= RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER,
	};
	const __u8 *gid = event.param.ud.ah_attr.grh.dgid;

	memcpy(&join.addr, &group, sizeof(group));
	if (!ucm_command(fd, RDMA_USER_CM_CMD_JOIN_MCAST, &join, sizeof(join), sizeof(joined)) ||
	    poll(&(struct pollfd){ fd, POLLIN }, 1, EVENT_TIMEOUT_MS) != 1 ||
	    !ucm_get_event(fd, &event) || event.id != id || event.status ||
	    memcmp(gid + 12, &group.sin_addr, sizeof(group.sin_addr)))
		return RDMA_PROTO_UNSPEC;
	return gid[0] ? RDMA_PROTO_ROCE_V1 : RDMA_PROTO_ROCE_V2;
}

static enum rdma_protocol ask_by_id(const struct port *port, const struct ip_address *address)
{
	static int fd;
	u32 id;

	fd = fd ?: ucm_open();
	if (fd < 0 || !ucm_create_id(fd, 1, RDMA_PS_UDP, &id) || !bind_id(fd, id, address) ||
	    !ucm_is_bound_to(fd, id, port))
		return RDMA_PROTO_UNSPEC;
	return version_of_group(fd, id);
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
