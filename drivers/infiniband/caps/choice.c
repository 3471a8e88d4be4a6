// SPDX-License-Identifier: GPL-2.0
/* Which protocol a port uses: its default, an override, or what a gateway forces. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <rdma/rdma_netlink.h>
#include <rdma/rdma_route.h>

#include "caps_priv.h"

/* Set while loading, then immutable. */
static enum rdma_protocol preferred_protocol;
static char misspelt_protocol[48];

/* Never fails: a slip of the pen must not keep the RDMA CM and its ULPs from loading. */
static int preferred_protocol_set(const char *text, const struct kernel_param *param)
{
	int protocol;
	char names[96];

	text = text ?: "";
	protocol = rdma_protocol_parse(text, strlen(text));
	preferred_protocol = protocol < 0 ? RDMA_PROTO_UNSPEC : protocol;
	misspelt_protocol[0] = '\0';
	if (protocol >= 0 || sysfs_streq(text, rdma_protocol_name(RDMA_PROTO_UNSPEC)))
		return 0;

	snprintf(misspelt_protocol, sizeof(misspelt_protocol), "\"%*pEhp\"",
		 (int)strnlen(text, sizeof(misspelt_protocol)), text);
	rdma_protocols_print(names, sizeof(names), 0, RDMA_PROTOS_ALL, ", ");
	pr_err("ignoring default_protocol=%s: it must be one of %s\n", misspelt_protocol, names);
	return 0;
}

static int preferred_protocol_get(char *buf, const struct kernel_param *param)
{
	if (misspelt_protocol[0])
		return sysfs_emit(buf, "ignored %s\n", misspelt_protocol);
	return sysfs_emit(buf, "%s\n", rdma_protocol_name(preferred_protocol));
}

static const struct kernel_param_ops preferred_protocol_ops = {
	.flags	= KERNEL_PARAM_OPS_FL_NOARG,
	.set	= preferred_protocol_set,
	.get	= preferred_protocol_get,
};

module_param_cb(default_protocol, &preferred_protocol_ops, NULL, 0444);
MODULE_PARM_DESC(default_protocol, "Default of every port that has this protocol, e.g. roce-v1");

/* The protocols that a port's QPs can be told to use. Raw Ethernet is a QP type of its own. */
u32 rdma_caps_choices(struct rdma_caps caps)
{
	return rdma_protocols(caps) & ~BIT(RDMA_PROTO_RAW_ETH) ?: rdma_protocols(caps);
}

enum rdma_protocol rdma_caps_first_default(struct rdma_caps caps)
{
	u32 choices = rdma_caps_choices(caps);

	if (choices & BIT(preferred_protocol))
		return preferred_protocol;
	if (choices & BIT(RDMA_PROTO_ROCE_V2))
		return RDMA_PROTO_ROCE_V2;
	return choices ? __ffs(choices) : RDMA_PROTO_UNSPEC;
}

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

static int check_choice(const struct caps_port *cport, struct rdma_caps caps,
			enum rdma_protocol protocol)
{
	if (protocol >= RDMA_PROTO_COUNT)
		return -EINVAL;
	if (!cport)
		return -ENODEV;
	return rdma_caps_choices(caps) & BIT(protocol) ? 0 : -EOPNOTSUPP;
}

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
	enum rdma_protocol protocol = RDMA_PROTO_UNSPEC;
	const struct caps_port *cport;
	struct rdma_caps caps;

	rcu_read_lock_sched();
	cport = rdma_caps_find_port(device, port, &caps);
	if (cport)
		protocol = READ_ONCE(cport->default_protocol);
	rcu_read_unlock_sched();
	return protocol;
}
EXPORT_SYMBOL_GPL(rdma_default_protocol);

/**
 * rdma_set_default_protocol() - change a port's default
 * @device: the device
 * @port: the port
 * @protocol: one of the port's protocols; raw Ethernet only if it has no other
 * @cred: whose wish this is, or NULL for the kernel's own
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
	struct rdma_caps caps;
	int err;

	if (!rdma_may_choose_protocol(cred))
		return -EPERM;
	if (protocol == RDMA_PROTO_UNSPEC)
		return -EINVAL;

	rcu_read_lock_sched();
	cport = rdma_caps_find_port(device, port, &caps);
	err = check_choice(cport, caps, protocol);
	if (!err)
		WRITE_ONCE(cport->default_protocol, protocol);
	rcu_read_unlock_sched();
	return err;
}
EXPORT_SYMBOL_GPL(rdma_set_default_protocol);

/**
 * rdma_choose_protocol() - settle which protocol a caller gets on a port
 * @device: the device
 * @port: the port
 * @protocol: the caller's wish, or RDMA_PROTO_UNSPEC for the default
 * @cred: whose wish this is, or NULL for the kernel's own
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
	enum rdma_protocol usual = RDMA_PROTO_UNSPEC;
	const struct caps_port *cport;
	struct rdma_caps caps;
	int err;

	rcu_read_lock_sched();
	cport = rdma_caps_find_port(device, port, &caps);
	if (cport)
		usual = READ_ONCE(cport->default_protocol);
	protocol = protocol ?: usual;
	err = check_choice(cport, caps, protocol);
	rcu_read_unlock_sched();

	if (err)
		return err;
	if (protocol != usual && !rdma_may_choose_protocol(cred))
		return -EPERM;
	return protocol;
}
EXPORT_SYMBOL_GPL(rdma_choose_protocol);

static bool crosses_gateway(enum rdma_protocol protocol)
{
	/* As in ib_core: only a resolver in user space can find an InfiniBand router. */
	if (rdma_protocol_framing(protocol) == RDMA_FRAMING_NATIVE)
		return rdma_nl_chk_listeners(RDMA_NL_GROUP_LS);
	return rdma_protocol_routable(protocol);
}

/**
 * rdma_route_protocol() - which protocol a connection uses on a port, and why
 * @device: the device
 * @port: the port
 * @wish: the protocol that the caller named, or RDMA_PROTO_UNSPEC
 * @gateway: whether the peer is behind an IP gateway
 * @cred: whose wish this is, or NULL for the kernel's own
 * @reason: gets the reason on success; may be NULL
 *
 * A gateway raises a default of RoCE v1 to v2. It never changes a wish.
 *
 * Context: Process context if @cred is given, else any.
 * Return: The protocol; -ENETUNREACH if it cannot cross the gateway; or an
 * error of rdma_choose_protocol().
 */
int rdma_route_protocol(const struct ib_device *device, u32 port, enum rdma_protocol wish,
			bool gateway, const struct cred *cred, enum rdma_route_reason *reason)
{
	int protocol = rdma_choose_protocol(device, port, wish, cred);
	enum rdma_route_reason why = RDMA_REASON_DEFAULT;
	u32 choices;

	if (protocol < 0)
		return protocol;

	choices = rdma_caps_choices(rdma_port_caps(device, port));
	if (choices == BIT(protocol))
		why = RDMA_REASON_ONLY;
	else if (wish && wish != rdma_default_protocol(device, port))
		why = RDMA_REASON_OVERRIDE;

	if (gateway && !crosses_gateway(protocol)) {
		if (wish || !(choices & BIT(RDMA_PROTO_ROCE_V2)))
			return -ENETUNREACH;
		protocol = RDMA_PROTO_ROCE_V2;
		why = RDMA_REASON_GATEWAY;
	}

	if (reason)
		*reason = why;
	return protocol;
}
EXPORT_SYMBOL_GPL(rdma_route_protocol);
