// SPDX-License-Identifier: GPL-2.0
/* /sys/class/infiniband/DEV/ports/N/caps/ */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cred.h>
#include <rdma/ib_sysfs.h>

#include "caps_priv.h"

static ssize_t end_line(char *buf, int len)
{
	return len + sysfs_emit_at(buf, len, "\n");
}

static ssize_t protocols_show(struct ib_device *device, u32 port,
			      struct ib_port_attribute *attr, char *buf)
{
	u32 protocols = rdma_protocols(rdma_port_caps(device, port));

	return end_line(buf, rdma_protocols_print(buf, PAGE_SIZE, 0, protocols, " "));
}
static IB_PORT_ATTR_RO(protocols);

static ssize_t mgmt_proto_show(struct ib_device *device, u32 port,
			       struct ib_port_attribute *attr, char *buf)
{
	u32 mgmt_proto = rdma_mgmt_proto(rdma_port_caps(device, port));

	return end_line(buf, rdma_caps_print(buf, PAGE_SIZE, 0, mgmt_proto, " "));
}
static IB_PORT_ATTR_RO(mgmt_proto);

static ssize_t capabilities_show(struct ib_device *device, u32 port,
				 struct ib_port_attribute *attr, char *buf)
{
	u64 caps = rdma_port_caps(device, port).bits & ~RDMA_CAPS_MGMT;

	return end_line(buf, rdma_caps_print(buf, PAGE_SIZE, 0, caps, " "));
}
static IB_PORT_ATTR_RO(capabilities);

static ssize_t default_protocol_show(struct ib_device *device, u32 port,
				     struct ib_port_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", rdma_protocol_name(rdma_default_protocol(device, port)));
}

static ssize_t default_protocol_store(struct ib_device *device, u32 port,
				      struct ib_port_attribute *attr, const char *buf, size_t count)
{
	int protocol = rdma_protocol_parse(buf, count);

	if (protocol < 0)
		return protocol;
	return rdma_set_default_protocol(device, port, protocol, current_cred()) ?: count;
}
static IB_PORT_ATTR_RW(default_protocol);

static struct attribute *caps_attrs[] = {
	&ib_port_attr_protocols.attr,
	&ib_port_attr_mgmt_proto.attr,
	&ib_port_attr_capabilities.attr,
	&ib_port_attr_default_protocol.attr,
	NULL
};

static const struct attribute_group caps_group = {
	.name	= "caps",
	.attrs	= caps_attrs,
};
__ATTRIBUTE_GROUPS(caps);

void rdma_caps_sysfs_add(struct caps_device *cdev)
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

void rdma_caps_sysfs_remove(struct caps_device *cdev)
{
	u32 port;

	rdma_for_each_port(cdev->device, port)
		if (cdev->ports[port].in_sysfs)
			ib_port_unregister_client_groups(cdev->device, port, caps_groups);
}
