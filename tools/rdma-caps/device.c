// SPDX-License-Identifier: GPL-2.0
/* The RDMA devices and their ports, by RDMA netlink and sysfs. */

#include <dirent.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>
#include <rdma/rdma_netlink.h>

#include "host.h"
#include "netlink.h"

/* ib_core tracks QP0 and QP1 by their port too. */
#define SPECIAL_QP_PORT_SHIFT	24
/* A slash in one device's name makes its directory unreadable. */
#define UNCOUNTED		SIZE_MAX

static struct port **ports;
static size_t port_count, device_count;
static void *devices_by_name;

void begin_nldev(int command, __u16 flags)
{
	begin_request(NETLINK_RDMA, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags, 0);
}

/* A device starts with its name. */
static int compare_names(const void *first, const void *second)
{
	return strcmp(first, second);
}

static void take_device(const struct reply *reply, void *context)
{
	struct device *device = allocated(calloc(1, sizeof(*device))), **listed;

	copy_text(device->name, reply_text(reply, RDMA_NLDEV_ATTR_DEV_NAME), sizeof(device->name));
	/* As elsewhere in sysfs. Only a rename can put a slash there. */
	while (strchr(device->name, '/'))
		*strchr(device->name, '/') = '!';
	copy_text(device->kind, reply_text(reply, RDMA_NLDEV_ATTR_DEV_PROTOCOL) ?: "",
		  sizeof(device->kind));
	device->index = reply_number(reply, RDMA_NLDEV_ATTR_DEV_INDEX);
	device->node_type = reply_number(reply, RDMA_NLDEV_ATTR_DEV_NODE_TYPE);
	device->cap_flags = mnl_attr_get_u64(reply->attr[RDMA_NLDEV_ATTR_CAP_FLAGS]);
	listed = allocated(tsearch(device, &devices_by_name, compare_names));
	if (*listed != device)
		return;

	/* This is the last port's number. A switch has only port 0. */
	device->port_count = reply_number(reply, RDMA_NLDEV_ATTR_PORT_INDEX) ?: 1;
	device->ports = allocated(calloc(device->port_count, sizeof(*device->ports)));
	for (u32 i = 0; i < device->port_count; i++) {
		device->ports[i].device = device;
		device->ports[i].number = i + !!reply_number(reply, RDMA_NLDEV_ATTR_PORT_INDEX);
		ports = append(ports, &port_count, &device->ports[i]);
	}
	device_count++;
}

/* Without ib_core there are none, and opening its netlink bus would load it. */
static size_t count_devices(void)
{
	DIR *directory = opendir(SYSFS_DEVICES);
	size_t count = 0;

	if (!directory && access("/sys/class", F_OK))
		fail(CANNOT_ASK, "cannot read /sys/class: %m; mount sysfs");
	if (!directory)
		return 0;
	for (errno = 0; readdir(directory);)
		count++;
	count = errno ? UNCOUNTED : count - 2;
	closedir(directory);
	return count;
}

/*
 * The kernel's dump starts over for each device, which is quadratic. Indexes are given out
 * in order, so ask for each in turn, for as long as that costs less than the dump would.
 */
static void list_devices(void)
{
	size_t expected = count_devices();
	size_t tries = expected == UNCOUNTED ? 0 : 8 + 2 * expected + expected * expected / 64;

	for (u32 index = 0; device_count < expected && index < tries; index++) {
		begin_nldev(RDMA_NLDEV_CMD_GET, 0);
		put_number(RDMA_NLDEV_ATTR_DEV_INDEX, index);
		ask(take_device, NULL);
	}
	if (device_count == expected)
		return;

	begin_nldev(RDMA_NLDEV_CMD_GET, NLM_F_DUMP);
	if (!ask(take_device, NULL))
		fail(CANNOT_ASK, "cannot list the RDMA devices: %s", refusal.text);
}

/* In the order of registration, in which the RDMA CM searches too. */
struct port **all_ports(void)
{
	static struct port *none;
	static bool listed;

	if (!listed) {
		listed = true;
		list_devices();
		if (ports && has_module())
			module_read_ports();
	}
	return ports ?: &none;
}

struct device *device_by_name(const char *name)
{
	struct device **found;

	all_ports();
	found = tfind(name, &devices_by_name, compare_names);
	return found ? *found : NULL;
}

struct port *device_port(struct device *device, u32 number)
{
	u32 offset = number - device->ports[0].number;

	return offset < device->port_count ? &device->ports[offset] : NULL;
}

char *port_name(const struct port *port)
{
	return format("%s/%u", port->device->name, port->number);
}

static void put_port(const struct port *port)
{
	put_number(RDMA_NLDEV_ATTR_DEV_INDEX, port->device->index);
	put_number(RDMA_NLDEV_ATTR_PORT_INDEX, port->number);
}

static void take_port(const struct reply *reply, void *context)
{
	struct port *port = context;

	port->state = reply_number(reply, RDMA_NLDEV_ATTR_PORT_STATE);
	port->lid = reply_number(reply, RDMA_NLDEV_ATTR_LID);
	port->sm_lid = reply_number(reply, RDMA_NLDEV_ATTR_SM_LID);
	port->ifindex = reply_number(reply, RDMA_NLDEV_ATTR_NDEV_INDEX);
}

/* False if its device is coming or going. A port whose driver fails the query is down. */
bool port_exists(struct port *port)
{
	if (!port->asked) {
		port->asked = true;
		port->state = IB_PORT_DOWN;
		begin_nldev(RDMA_NLDEV_CMD_PORT_GET, 0);
		put_port(port);
		if (!ask(take_port, port)) {
			begin_nldev(RDMA_NLDEV_CMD_GET, 0);
			put_number(RDMA_NLDEV_ATTR_DEV_INDEX, port->device->index);
			port->gone = !ask(NULL, NULL);
		}
		port->gone |= has_module() && !port->from_module;
	}
	return !port->gone;
}

/* @qpn is 0 or 1. */
bool port_has_qp(const struct port *port, u32 qpn)
{
	begin_nldev(RDMA_NLDEV_CMD_RES_QP_GET, 0);
	put_port(port);
	put_number(RDMA_NLDEV_ATTR_RES_LQPN, qpn | port->number << SPECIAL_QP_PORT_SHIFT);
	return ask(NULL, NULL);
}

/* Walking to a port costs more than reading one of its files, so the last one stays open. */
static int port_directory(const struct port *port)
{
	static const struct port *last;
	static int fd = -1;

	if (port != last) {
		close(fd);
		fd = open(format(SYSFS_DEVICES "/%s/ports/%u", port->device->name, port->number),
			  O_PATH | O_CLOEXEC);
		last = port;
	}
	return fd;
}

/* A file of the port's in sysfs, or with an @index, one in that directory. Returns an errno. */
int port_read(const struct port *port, char *text, size_t size, const char *file, int index)
{
	int directory = port_directory(port);
	char path[32];

	snprintf(path, sizeof(path), "%s/%d", file, index);
	return directory < 0 ? ENOENT :
			       read_text_at(directory, index < 0 ? file : path, text, size);
}

/* As in ib_core, a full membership comes before a limited one. Partition 0 means index 0. */
bool port_find_pkey(const struct port *port, u16 partition, u16 *index, u16 *pkey)
{
	bool found = false;
	char text[16];

	for (int slot = 0; !port_read(port, text, sizeof(text), "pkeys", slot); slot++) {
		u16 value = strtoul(text, NULL, 16);

		if (partition && (value & CAPS_PKEY_PARTITION) != partition)
			continue;
		*index = slot;
		*pkey = value;
		found = true;
		if (!partition || (value & CAPS_PKEY_FULL_MEMBER))
			break;
	}
	return found;
}
