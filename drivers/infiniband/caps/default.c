// SPDX-License-Identifier: GPL-2.0
/* Each port's default protocol, and who may change or override it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/moduleparam.h>

#include "caps.h"

/* Set while loading, then immutable. */
enum rdma_protocol caps_wished_default;
static char misspelt_protocol[48];

/* Never fails: a misspelling must not keep the RDMA CM and its ULPs from loading. */
static int default_param_set(const char *text, const struct kernel_param *param)
{
	char names[96];
	struct seq_buf list = caps_text(names, sizeof(names));
	int protocol;

	text = text ?: "";
	protocol = rdma_protocol_parse(text, strlen(text));
	caps_wished_default = protocol < 0 ? RDMA_PROTO_UNSPEC : protocol;
	misspelt_protocol[0] = '\0';
	if (protocol >= 0 || sysfs_streq(text, rdma_protocol_name(RDMA_PROTO_UNSPEC)))
		return 0;

	snprintf(misspelt_protocol, sizeof(misspelt_protocol), "\"%*pEhp\"",
		 (int)strnlen(text, sizeof(misspelt_protocol)), text);
	caps_print_protocols(&list, RDMA_PROTOS_ALL, ", ");
	pr_err("ignoring default_protocol=%s: it must be one of %s\n", misspelt_protocol, names);
	return 0;
}

static int default_param_get(char *buf, const struct kernel_param *param)
{
	if (misspelt_protocol[0])
		return sysfs_emit(buf, "ignored %s\n", misspelt_protocol);
	return sysfs_emit(buf, "%s\n", rdma_protocol_name(caps_wished_default));
}

static const struct kernel_param_ops default_param_ops = {
	.flags	= KERNEL_PARAM_OPS_FL_NOARG,
	.set	= default_param_set,
	.get	= default_param_get,
};

module_param_cb(default_protocol, &default_param_ops, NULL, 0444);
MODULE_PARM_DESC(default_protocol, "Default of every port that has this protocol, e.g. roce-v1");

/**
 * rdma_may_choose_protocol() - whether a user may set or override a default
 * @cred: the user, or NULL for the kernel itself
 *
 * Devices are shared, so privilege in a user namespace is not enough.
 *
 * Context: Process context if @cred is given, else any.
 * Return: Whether @cred has CAP_NET_ADMIN in the initial user namespace.
 */
bool rdma_may_choose_protocol(const struct cred *cred)
{
	const struct cred *saved;
	bool allowed;

	if (!cred)
		return true;

	/* capable() asks the security modules too, but only about the current task. */
	saved = override_creds(cred);
	allowed = capable(CAP_NET_ADMIN);
	revert_creds(saved);
	return allowed;
}
EXPORT_SYMBOL_GPL(rdma_may_choose_protocol);

/* Security modules log each refusal, so they are asked only about a real override. */
bool caps_may_override(const struct caps_port_facts *port, enum rdma_protocol protocol,
		       const struct cred *cred)
{
	return protocol && protocol != port->default_protocol &&
	       (rdma_protocols(port->caps) & BIT(protocol)) && rdma_may_choose_protocol(cred);
}

/* Put @question to a port, on behalf of @cred. Returns as rdma_route_protocol(). */
int caps_ask_protocol(const struct ib_device *device, u32 port, struct caps_question *question,
		      const struct cred *cred, enum rdma_route_reason *reason)
{
	struct caps_port_facts facts;
	struct caps_offer offer;
	int err;

	if (question->protocol >= RDMA_PROTO_COUNT)
		return -EINVAL;
	if (!caps_read_port(device, port, &facts))
		return -ENODEV;

	question->may_override = caps_may_override(&facts, question->protocol, cred);
	err = caps_route_errno(caps_make_offer(&facts, question, &offer));
	if (!err && reason)
		*reason = offer.reason;
	return err ? err : offer.protocol;
}

/**
 * rdma_choose_protocol() - settle which protocol a caller gets on a port
 * @device: the device
 * @port: the port
 * @protocol: the one that the caller names, or RDMA_PROTO_UNSPEC for the default
 * @cred: the user who asks, or NULL for the kernel itself
 *
 * Naming the default takes no privilege.
 *
 * Context: Process context if @cred is given, else any.
 * Return: The protocol; -EINVAL if @protocol is not one; -ENODEV for an unknown
 * port; -EOPNOTSUPP if the port cannot use it; -EPERM if it can, but @cred
 * lacks CAP_NET_ADMIN in the initial user namespace.
 */
int rdma_choose_protocol(const struct ib_device *device, u32 port,
			 enum rdma_protocol protocol, const struct cred *cred)
{
	struct caps_question question = { .protocol = protocol };

	return caps_ask_protocol(device, port, &question, cred, NULL);
}
EXPORT_SYMBOL_GPL(rdma_choose_protocol);

/**
 * rdma_default_protocol() - the protocol that a port uses unless told otherwise
 * @device: any device, or NULL
 * @port: any number
 *
 * Context: Any.
 * Return: The default; RDMA_PROTO_UNSPEC if the port is unknown or has none.
 */
enum rdma_protocol rdma_default_protocol(const struct ib_device *device, u32 port)
{
	struct caps_port_facts facts;

	caps_read_port(device, port, &facts);
	return facts.default_protocol;
}
EXPORT_SYMBOL_GPL(rdma_default_protocol);

/**
 * rdma_set_default_protocol() - change a port's default
 * @device: the device
 * @port: the port
 * @protocol: one of the port's protocols; raw Ethernet only if it has no other
 * @cred: the user who asks, or NULL for the kernel itself
 *
 * QPs and RDMA CM ids that have chosen a protocol keep it.
 *
 * Context: Process context if @cred is given, else any.
 * Return: 0; -EPERM if @cred lacks CAP_NET_ADMIN in the initial user namespace;
 * -EINVAL if @protocol is not one; -ENODEV for an unknown port; -EOPNOTSUPP if
 * the port cannot use @protocol.
 */
int rdma_set_default_protocol(const struct ib_device *device, u32 port,
			      enum rdma_protocol protocol, const struct cred *cred)
{
	struct caps_port *cport;
	int chosen;

	if (!rdma_may_choose_protocol(cred))
		return -EPERM;
	if (protocol == RDMA_PROTO_UNSPEC)
		return -EINVAL;

	chosen = rdma_choose_protocol(device, port, protocol, NULL);
	if (chosen < 0)
		return chosen;

	rcu_read_lock_sched();
	cport = caps_find_port(device, port);
	if (cport && READ_ONCE(cport->default_protocol) != protocol) {
		WRITE_ONCE(cport->default_protocol, protocol);
		caps_announce_default(caps_find_device(device));
	}
	rcu_read_unlock_sched();
	return cport ? 0 : -ENODEV;
}
EXPORT_SYMBOL_GPL(rdma_set_default_protocol);
