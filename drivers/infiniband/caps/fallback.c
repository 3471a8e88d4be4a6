// SPDX-License-Identifier: GPL-2.0
/* Each port's switch for the converted RDMA CM's fallback on the other RoCE version. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/moduleparam.h>

#include "caps.h"
#include "rules/probe.h"

/* Set while loading, then immutable. */
static bool wished_fallback;

/* Never fails: a misspelling must not keep the RDMA CM and its ULPs from loading. */
static int fallback_param_set(const char *text, const struct kernel_param *param)
{
	int on = text ? caps_parse_switch(text, strlen(text)) : true;

	if (on < 0)
		pr_err("ignoring fallback=\"%*pEhp\": it must be on or off\n",
		       (int)strnlen(text, 32), text);
	wished_fallback = on > 0;
	return 0;
}

static int fallback_param_get(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", wished_fallback ? "on" : "off");
}

static const struct kernel_param_ops fallback_param_ops = {
	.flags	= KERNEL_PARAM_OPS_FL_NOARG,
	.set	= fallback_param_set,
	.get	= fallback_param_get,
};

module_param_cb(fallback, &fallback_param_ops, NULL, 0444);
MODULE_PARM_DESC(fallback, "on: the converted RDMA CM uses the RoCE version that a peer answers on");

bool caps_first_fallback(struct rdma_caps caps)
{
	return wished_fallback && caps_can_fall_back(caps);
}

/**
 * rdma_port_fallback() - whether a port may leave its default for a peer that lacks it
 * @device: any device, or NULL
 * @port: any number
 *
 * Context: Any.
 * Return: Whether the administrator has turned the fallback on; false for an unknown port.
 */
bool rdma_port_fallback(const struct ib_device *device, u32 port)
{
	const struct caps_port *cport;
	bool on;

	rcu_read_lock_sched();
	cport = caps_find_port(device, port);
	on = cport && READ_ONCE(cport->fallback);
	rcu_read_unlock_sched();
	return on;
}
EXPORT_SYMBOL_GPL(rdma_port_fallback);

/**
 * rdma_set_port_fallback() - turn a port's fallback on or off
 * @device: the device
 * @port: the port
 * @on: which
 * @cred: the user who asks, or NULL for the kernel itself
 *
 * Context: Process context if @cred is given, else any.
 * Return: 0; -EPERM if @cred lacks CAP_NET_ADMIN in the initial user namespace; -ENODEV
 * for an unknown port; -EOPNOTSUPP if @on, and the port lacks a RoCE version or UD QPs.
 */
int rdma_set_port_fallback(const struct ib_device *device, u32 port, bool on,
			   const struct cred *cred)
{
	struct caps_port *cport;
	int err = 0;

	if (!rdma_may_choose_protocol(cred))
		return -EPERM;

	rcu_read_lock_sched();
	cport = caps_find_port(device, port);
	if (!cport)
		err = -ENODEV;
	else if (on && !caps_can_fall_back(rdma_port_caps(device, port)))
		err = -EOPNOTSUPP;
	else
		WRITE_ONCE(cport->fallback, on);
	rcu_read_unlock_sched();
	return err;
}
EXPORT_SYMBOL_GPL(rdma_set_port_fallback);
