// SPDX-License-Identifier: GPL-2.0
/* How ports are named: by their device, with a number, or by a netdev that they send for. */

#include <stdlib.h>

#include "path.h"

#define HOW_TO_LIST	"rdma-caps show lists the ports"

/* Where the device's name ends: at a slash, or at a colon as in NCCL's and UCX's DEV:PORT. */
static const char *end_of_device(const char *text)
{
	const char *colon = strrchr(text, ':');

	if (colon && isdigit((unsigned char)colon[1]) && !strchr(text, '/') &&
	    !device_by_name(text))
		return colon;
	return strchrnul(text, '/');
}

/* Whether @typed has the form DEV/PORT, or is a device or a netdev. */
bool is_place(const char *typed)
{
	const char *end = end_of_device(typed);

	return (*end && is_number(end + 1, UINT32_MAX)) || device_by_name(typed) ||
	       netdev_as_typed(typed);
}

static struct port **ports_of_netdev(const struct netdev *netdev)
{
	struct port **ports = NULL;
	size_t count = 0;

	for (struct port **port = all_ports(); *port; port++)
		if (is_among(netdev, port_netdevs(*port)))
			ports = append(ports, &count, *port);
	if (!ports)
		fail(NO, "%s: no RDMA port sends for this netdev", netdev->name);
	return ports;
}

/* NULL is everywhere. A device comes before a netdev of the same name. */
struct place find_place(const char *typed)
{
	struct place place = { all_ports(), .typed = typed };
	struct device *device;
	size_t count = 0;
	const char *end;

	if (!typed)
		return place;

	end = end_of_device(typed);
	device = device_by_name(format("%.*s", (int)(end - typed), typed));
	place.netdev = device ? NULL : netdev_as_typed(typed);
	if (place.netdev) {
		place.ports = ports_of_netdev(place.netdev);
		return place;
	}

	if (end - typed >= IB_DEVICE_NAME_MAX)
		fail(CANNOT_ASK, "%.20s...: such a name has at most %d bytes", typed,
		     IB_DEVICE_NAME_MAX - 1);
	if (*end && end[1] && !is_number(end + 1, UINT32_MAX))
		fail(CANNOT_ASK, "%s: expected DEV/PORT, such as mlx5_0/1", typed);
	if (!device)
		fail(CANNOT_ASK, "%s: no such device%s; " HOW_TO_LIST, typed,
		     *end ? "" : " or netdev");

	place.names_ports = true;
	place.ports = NULL;
	for (struct port *port = device->ports; port < device->ports + device->port_count; port++)
		if ((!*end || !end[1] || port->number == strtoul(end + 1, NULL, 10)) &&
		    port_exists(port))
			place.ports = append(place.ports, &count, port);
	if (!count)
		fail(CANNOT_ASK, "%s: no such port; " HOW_TO_LIST, typed);
	return place;
}

/* NULL for a netdev, whose route picks among its ports. */
struct port *only_port(const struct place *place)
{
	if (place->netdev)
		return NULL;
	if (place->ports[1])
		fail(CANNOT_ASK, "%s: the device has several ports: name one", place->typed);
	return place->ports[0];
}

void field_port(const struct port *port)
{
	char name[IB_DEVICE_NAME_MAX + sizeof("/4294967295")];

	if (output_json) {
		field_text("device", NULL, port->device->name);
		field_number("port", NULL, port->number);
	} else {
		snprintf(name, sizeof(name), "%s/%u", port->device->name, port->number);
		field_text(NULL, "PORT", name);
	}
}

/* An answer that is a list of ports. */
void print_ports(void)
{
	print_rows();
	if (!output_json && !*all_ports())
		note("there is no RDMA device: load its driver");
}
