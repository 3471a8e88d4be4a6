// SPDX-License-Identifier: GPL-2.0
/* Facts about protocols, and which one a port uses: its default, or an override. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/moduleparam.h>

#include "caps_priv.h"

static const u8 framings[RDMA_PROTO_COUNT] = {
	[RDMA_PROTO_IB]		= RDMA_FRAMING_NATIVE,
	[RDMA_PROTO_OPA]	= RDMA_FRAMING_NATIVE,
	[RDMA_PROTO_ROCE_V1]	= RDMA_FRAMING_ETHERTYPE,
	[RDMA_PROTO_ROCE_V2]	= RDMA_FRAMING_UDP,
	[RDMA_PROTO_IWARP]	= RDMA_FRAMING_TCP,
	[RDMA_PROTO_USNIC]	= RDMA_FRAMING_ETHERTYPE,
	[RDMA_PROTO_USNIC_UDP]	= RDMA_FRAMING_UDP,
	[RDMA_PROTO_EFA]	= RDMA_FRAMING_NATIVE,
	[RDMA_PROTO_RAW_ETH]	= RDMA_FRAMING_ETHERTYPE,
};

/**
 * rdma_protocol_framing() - what carries a protocol's packets
 * @protocol: any value
 *
 * Context: Any.
 * Return: The framing, or RDMA_FRAMING_NONE if @protocol is not one.
 */
enum rdma_framing rdma_protocol_framing(enum rdma_protocol protocol)
{
	return protocol < RDMA_PROTO_COUNT ? framings[protocol] : RDMA_FRAMING_NONE;
}
EXPORT_SYMBOL_GPL(rdma_protocol_framing);

/**
 * rdma_protocol_routable() - whether a protocol crosses an IP gateway
 * @protocol: any value
 *
 * Context: Any.
 * Return: Whether its packets are IP packets.
 */
bool rdma_protocol_routable(enum rdma_protocol protocol)
{
	enum rdma_framing framing = rdma_protocol_framing(protocol);

	return framing == RDMA_FRAMING_UDP || framing == RDMA_FRAMING_TCP;
}
EXPORT_SYMBOL_GPL(rdma_protocol_routable);

/* Set while loading, then immutable. */
static enum rdma_protocol preferred_protocol;

static int preferred_protocol_set(const char *text, const struct kernel_param *param)
{
	int protocol = rdma_protocol_parse(text, strlen(text));
	char names[96];

	if (protocol < 0) {
		rdma_protocols_print(names, sizeof(names), 0, RDMA_PROTOS_ALL, ", ");
		pr_err("default_protocol must be one of %s\n", names);
		return protocol;
	}
	preferred_protocol = protocol;
	return 0;
}

static int preferred_protocol_get(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", rdma_protocol_name(preferred_protocol));
}

module_param_call(default_protocol, preferred_protocol_set, preferred_protocol_get, NULL, 0444);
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

/**
 * rdma_max_lso() - the largest send that a port will segment
 * @device: any device, or NULL
 * @port: any number
 * @protocol: the protocol, or RDMA_PROTO_UNSPEC for the port's default
 * @qp_type: the QP's type; only UD has segmentation
 *
 * Context: Any.
 * Return: The limit in bytes, headers included, or 0 if there is no LSO.
 */
u32 rdma_max_lso(const struct ib_device *device, u32 port, enum rdma_protocol protocol,
		 enum ib_qp_type qp_type)
{
	const struct caps_port *cport;
	struct rdma_caps caps;
	u32 limit = 0;

	if (qp_type != IB_QPT_UD || protocol >= RDMA_PROTO_COUNT)
		return 0;

	rcu_read_lock_sched();
	cport = rdma_caps_find_port(device, port, &caps);
	if (cport)
		limit = cport->max_lso[protocol ?: READ_ONCE(cport->default_protocol)];
	rcu_read_unlock_sched();
	return limit;
}
EXPORT_SYMBOL_GPL(rdma_max_lso);
