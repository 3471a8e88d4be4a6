// SPDX-License-Identifier: GPL-2.0
/* /sys/class/infiniband/DEV/ports/N/caps/ */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cred.h>
#include <rdma/ib_sysfs.h>

#include "caps.h"
#include "rules/probe.h"

/* A file that names those of @bits that the port's record has. */
struct record_attribute {
	struct ib_port_attribute port_attr;
	u64 bits;
};

static ssize_t record_show(struct ib_device *device, u32 port, struct ib_port_attribute *attr,
			   char *buf)
{
	struct rdma_caps caps = rdma_port_caps(device, port);
	struct seq_buf text = caps_text(buf, PAGE_SIZE);

	caps.bits &= container_of(attr, struct record_attribute, port_attr)->bits;
	caps_print_protocols(&text, rdma_protocols(caps), " ");
	caps_print_caps(&text, caps.bits, " ");
	seq_buf_printf(&text, "\n");
	return seq_buf_used(&text);
}

static struct record_attribute record_attrs[] = {
	{ __ATTR(protocols, 0444, record_show, NULL), ~RDMA_CAPS_ALL },
	{ __ATTR(mgmt_proto, 0444, record_show, NULL), RDMA_CAPS_MGMT },
	{ __ATTR(capabilities, 0444, record_show, NULL), RDMA_CAPS_ADDRESSING | RDMA_CAPS_VERBS },
};

static ssize_t default_protocol_show(struct ib_device *device, u32 port,
				     struct ib_port_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", rdma_protocol_name(rdma_default_protocol(device, port)));
}

static ssize_t default_protocol_store(struct ib_device *device, u32 port,
				      struct ib_port_attribute *attr, const char *buf, size_t count)
{
	int protocol = rdma_protocol_parse(buf, count);
	int err;

	if (protocol < 0)
		return protocol;
	err = rdma_set_default_protocol(device, port, protocol, current_cred());
	return err ? err : count;
}
static IB_PORT_ATTR_RW(default_protocol);

static ssize_t fallback_show(struct ib_device *device, u32 port, struct ib_port_attribute *attr,
			     char *buf)
{
	return sysfs_emit(buf, "%s\n", rdma_port_fallback(device, port) ? "on" : "off");
}

static ssize_t fallback_store(struct ib_device *device, u32 port, struct ib_port_attribute *attr,
			      const char *buf, size_t count)
{
	int on = caps_parse_switch(buf, count);
	int err = on < 0 ? on : rdma_set_port_fallback(device, port, on, current_cred());

	return err ? err : count;
}
static IB_PORT_ATTR_RW(fallback);

static struct attribute *caps_attrs[] = {
	&record_attrs[0].port_attr.attr,
	&record_attrs[1].port_attr.attr,
	&record_attrs[2].port_attr.attr,
	&ib_port_attr_default_protocol.attr,
	&ib_port_attr_fallback.attr,
	NULL
};

static const struct attribute_group caps_group = {
	.name	= "caps",
	.attrs	= caps_attrs,
};
__ATTRIBUTE_GROUPS(caps);

void caps_sysfs_add(struct caps_device *cdev)
{
	u32 port;
	int err;

	rdma_for_each_port(cdev->device, port) {
		err = ib_port_register_client_groups(cdev->device, port, caps_groups);
		if (err)
			caps_err(cdev->device, "port %u: cannot add to sysfs: %d\n", port, err);
		cdev->ports[port].in_sysfs = !err;
	}

	/* This module usually loads after udev has handled the device's "add". */
	kobject_uevent(&cdev->device->dev.kobj, KOBJ_CHANGE);
}

void caps_sysfs_remove(struct caps_device *cdev)
{
	u32 port;

	rdma_for_each_port(cdev->device, port)
		if (cdev->ports[port].in_sysfs)
			ib_port_unregister_client_groups(cdev->device, port, caps_groups);
}
