// SPDX-License-Identifier: GPL-2.0
/*
 * A port's GID table, from sysfs, and which netdevs the port sends for. Each value is a
 * file of its own, so nothing is read before it is wanted.
 */

#include <stdlib.h>
#include <arpa/inet.h>

#include "host.h"

/* Valid until a later slot is wanted. */
static struct gid_row *slot_at(struct port *port, int index)
{
	while (port->slots_kept <= index) {
		port->rows = grow(port->rows, port->slots_kept, sizeof(*port->rows));
		port->rows[port->slots_kept++] = (struct gid_row){};
	}
	return &port->rows[index];
}

/* False too for an empty slot of a RoCE table, which has only its GID to show. */
static bool read_slot(struct port *port, int index, const char *directory, char *text, size_t size)
{
	int err = port_read(port, text, size, directory, index);

	if (err == ENOENT && !index && strchr(port->device->name, '!'))
		note("%s: sysfs hides the GIDs of a device with a slash in its name: rename it",
		     port->device->name);
	slot_at(port, index)->past_end = err == ENOENT || err == ENODEV;
	return !err;
}

/* NULL past the table's end; an empty slot is all zero. Valid until a later slot is read. */
struct gid_row *gid_slot(struct port *port, int index)
{
	struct gid_row *row = slot_at(port, index);
	char text[INET6_ADDRSTRLEN];

	if (!row->has_gid && read_slot(port, index, "gids", text, sizeof(text)))
		inet_pton(AF_INET6, text, &row->gid);
	row->has_gid = true;
	return row->past_end ? NULL : row;
}

/* On a RoCE port. IB_GID_TYPE_IB stands for no row. */
enum ib_gid_type row_type(struct port *port, int index)
{
	struct gid_row *row = slot_at(port, index);
	char text[16];

	if (row->has_gid && !gid_family(&row->gid))
		return IB_GID_TYPE_IB;
	if (!row->has_type && read_slot(port, index, "gid_attrs/types", text, sizeof(text)))
		row->type = rdma_protocol_gid_type(rdma_protocol_parse(text, strlen(text)));
	row->has_type = true;
	return row->type;
}

/* The first row of @type from slot @first on, or NO_ROW. With no @type, any will do. */
int next_row(struct port *port, int first, enum ib_gid_type type)
{
	for (int index = first;; index++) {
		enum ib_gid_type found = row_type(port, index);

		if (found && (!type || found == type))
			return index;
		if (port->rows[index].past_end)
			return NO_ROW;
	}
}

bool is_among(const struct netdev *netdev, struct netdev **list)
{
	while (*list && *list != netdev)
		list++;
	return *list;
}

/* sysfs gives a bare name, in any namespace. So the netdev must have the address too. */
static struct netdev *find_row_netdev(struct port *port, int index)
{
	struct netdev *netdev;
	char name[IFNAMSIZ + 1];
	bool holds;

	if (port_read(port, name, sizeof(name), "gid_attrs/ndevs", index))
		return NULL;
	netdev = netdev_by_name(name);
	if (!netdev)
		return NULL;

	holds = netdev_address(netdev, &port->rows[index].gid.address);
	if (!port->ifindex)
		return holds && netdev->on_foreign && module_owns_row(port, index, netdev) != NO ?
		       netdev : NULL;
	return (holds || index < CAPS_RESERVED_GID_SLOTS) && is_among(netdev, port_netdevs(port)) ?
	       netdev : NULL;
}

/* A slot of a RoCE port. Its netdev is all zero if it is empty, or another namespace's. */
struct caps_row_facts read_row(struct port *port, int index)
{
	struct gid_row *row = gid_slot(port, index) ?: slot_at(port, index);
	struct caps_row_facts facts = { &row->gid, row_type(port, index) };
	const struct ip_address *address;

	if (facts.type && !row->has_netdev)
		row->netdev = find_row_netdev(port, index);
	row->has_netdev = true;
	if (row->netdev) {
		address = netdev_address(row->netdev, &row->gid.address);
		facts.address = address ? address->state : CAPS_ADDRESS_UNUSABLE;
		facts.netdev = row->netdev->facts;
	}
	return facts;
}

/* The first such row from slot @first on, or NO_ROW. */
int find_row(struct port *port, int first, const struct in6_addr *addr, enum ib_gid_type type,
	     const struct netdev *netdev)
{
	const struct gid_row *row;

	for (int index = first; (row = gid_slot(port, index)); index++)
		if (IN6_ARE_ADDR_EQUAL(&row->gid.address, addr) &&
		    (!type || (row_type(port, index) == type &&
			       read_row(port, index).netdev.ifindex == netdev->facts.ifindex)))
			return index;
	return NO_ROW;
}

bool table_is_full(struct port *port)
{
	int free_slot = find_row(port, CAPS_RESERVED_GID_SLOTS, &in6addr_any, IB_GID_TYPE_IB, NULL);

	return free_slot == NO_ROW;
}

/* The port's own netdev is in another namespace, so only its rows tell. */
static struct netdev **netdevs_with_rows(struct port *port)
{
	struct netdev **list = NULL, *netdev;
	size_t len = 0;

	for (int index = 0; has_foreign_netdevs() && gid_slot(port, index); index++) {
		netdev = netdev_by_index(read_row(port, index).netdev.ifindex);
		if (netdev && !(list && is_among(netdev, list)))
			list = append(list, &len, netdev);
	}
	return list;
}

static struct netdev **iwarp_netdevs(struct netdev *own)
{
	struct netdev *base = netdev_by_index(own->facts.vlan_base) ?: own, **list = NULL;
	size_t len = 0;

	list = append(list, &len, own);
	for (struct netdev **netdev = netdevs_stacked_on(base); *netdev; netdev++)
		if (*netdev != own && caps_iwarp_serves(&own->facts, &(*netdev)->facts))
			list = append(list, &len, *netdev);
	return list;
}

/* An InfiniBand table has no holes. */
static struct netdev **ipoib_netdevs(struct port *port)
{
	struct netdev **list = NULL;
	const struct gid_row *row;
	size_t len = 0;

	for (int index = 0; (row = gid_slot(port, index)) && row->gid.global.interface_id; index++)
		for (struct netdev **netdev = all_netdevs(); *netdev; netdev++)
			if ((*netdev)->is_ipoib &&
			    !memcmp(&(*netdev)->ipoib_gid, &row->gid, sizeof(row->gid)))
				list = append(list, &len, *netdev);
	return list;
}

/* Those of this namespace that the port sends for. On Ethernet, its own comes first. */
struct netdev **port_netdevs(struct port *port)
{
	static struct netdev *none;
	struct netdev *own;

	if (port->netdevs)
		return port->netdevs;

	/* Its protocols cost files to read, so a route skips most ports without them. */
	own = port_exists(port) ? netdev_by_index(port->ifindex) : NULL;
	if (own && !own->is_ipoib)
		port->netdevs = speaks_iwarp(port) ? iwarp_netdevs(own) : netdevs_stacked_on(own);
	else if (cap_lid_address(port_outline(port).caps))
		port->netdevs = ipoib_netdevs(port);
	else if (!port->ifindex && cap_roce_address(port_outline(port).caps))
		port->netdevs = netdevs_with_rows(port);
	port->netdevs = port->netdevs ?: &none;
	return port->netdevs;
}
