// SPDX-License-Identifier: GPL-2.0
/* What a driver states about its ports, and whether that can be believed. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hashtable.h>
#include <rdma/rdma_caps_provider.h>

#include "caps_priv.h"

/* By the device's address, since it has no index yet. The lock covers callbacks too. */
static DEFINE_HASHTABLE(providers, 8);
static DEFINE_MUTEX(providers_lock);

static struct rdma_caps_provider *find_provider(const struct ib_device *device)
{
	struct rdma_caps_provider *provider;

	lockdep_assert_held(&providers_lock);
	hash_for_each_possible(providers, provider, node, (unsigned long)device)
		if (provider->device == device)
			return provider;
	return NULL;
}

/**
 * rdma_caps_register_provider() - have a say in a device's records
 * @provider: filled in by the caller, who keeps it until it is unregistered
 *
 * Context: Process context, before ib_register_device(). May sleep.
 * Return: 0; -EINVAL without a device or a callback; -EBUSY if the device is
 * already registered; -EEXIST if it already has a provider.
 */
int rdma_caps_register_provider(struct rdma_caps_provider *provider)
{
	int err = 0;

	if (!provider->device || !provider->query_protocol)
		return -EINVAL;
	if (device_is_registered(&provider->device->dev))
		return -EBUSY;

	mutex_lock(&providers_lock);
	if (find_provider(provider->device))
		err = -EEXIST;
	else
		hash_add(providers, &provider->node, (unsigned long)provider->device);
	mutex_unlock(&providers_lock);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_caps_register_provider);

/**
 * rdma_caps_unregister_provider() - undo rdma_caps_register_provider()
 * @provider: no longer used once this returns
 *
 * Context: Process context, after ib_unregister_device() and before the device
 * is freed. May sleep.
 */
void rdma_caps_unregister_provider(struct rdma_caps_provider *provider)
{
	mutex_lock(&providers_lock);
	hash_del(&provider->node);
	mutex_unlock(&providers_lock);
}
EXPORT_SYMBOL_GPL(rdma_caps_unregister_provider);

static u64 stated_bits(const struct rdma_protocol_attr *attr)
{
	return (u64)attr->protocols << RDMA_CAPS_PROTOCOL_SHIFT | attr->mgmt_proto |
	       attr->addressing | attr->verbs;
}

static u32 protocols_with_lso_limit(const struct rdma_protocol_attr *attr)
{
	u32 protocols = 0;
	int protocol;

	for (protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++)
		if (attr->max_lso[protocol])
			protocols |= BIT(protocol);
	return protocols;
}

static bool believable(const struct ib_device *device, u32 port,
		       const struct rdma_protocol_attr *attr, struct rdma_caps derived)
{
	u64 bits = stated_bits(attr);
	u64 beyond_ib_core = bits & ~derived.bits & (RDMA_CAPS_MGMT | RDMA_CAP_KERNEL_VERBS);
	u64 unfounded = rdma_caps_unfounded(bits) & ~derived.bits;
	u32 with_lso = bits & RDMA_CAP_LSO ? attr->protocols : 0;

	if ((attr->protocols & ~RDMA_PROTOS_ALL) || (attr->mgmt_proto & ~RDMA_CAPS_MGMT) ||
	    (attr->addressing & ~RDMA_CAPS_ADDRESSING) || (attr->verbs & ~RDMA_CAPS_VERBS))
		caps_err(device, "port %u: the driver states an unknown or misplaced bit\n", port);
	else if (beyond_ib_core)
		caps_err(device, "port %u: the driver states %s, which ib_core will not serve\n",
			 port, rdma_cap_name(BIT_ULL(__ffs64(beyond_ib_core))));
	else if (unfounded)
		caps_err(device, "port %u: the driver states %s without what that rests on\n",
			 port, rdma_cap_name(BIT_ULL(__ffs64(unfounded))));
	else if (protocols_with_lso_limit(attr) & ~with_lso)
		caps_err(device, "port %u: the driver states an LSO limit where it has no LSO\n",
			 port);
	else
		return true;
	return false;
}

/* Replace the derived @caps by the driver's statement, if any, and fill in @max_lso. */
void rdma_caps_ask_provider(struct ib_device *device, u32 port, struct rdma_caps *caps,
			    u32 max_lso[RDMA_PROTO_COUNT])
{
	struct rdma_protocol_attr attr = {
		.protocols	= rdma_protocols(*caps),
		.mgmt_proto	= rdma_mgmt_proto(*caps),
		.addressing	= caps->bits & RDMA_CAPS_ADDRESSING,
		.verbs		= caps->bits & RDMA_CAPS_VERBS,
	};
	struct rdma_caps_provider *provider;
	int protocol, err = 0;

	mutex_lock(&providers_lock);
	provider = find_provider(device);
	if (provider)
		err = provider->query_protocol(device, port, &attr);
	mutex_unlock(&providers_lock);

	if (err)
		caps_err(device, "port %u: the driver's query_protocol failed: %d\n", port, err);
	if (err || (provider && !believable(device, port, &attr, *caps))) {
		caps->bits = 0;
		return;
	}

	caps->bits = stated_bits(&attr);
	if (provider)
		caps->bits &= ~rdma_caps_unfounded(caps->bits);
	if (!cap_lso(*caps))
		return;

	if (protocols_with_lso_limit(&attr)) {
		memcpy(max_lso, attr.max_lso, sizeof(attr.max_lso));
	} else {
		for (protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++)
			if (attr.protocols & BIT(protocol))
				max_lso[protocol] = RDMA_DEFAULT_MAX_LSO;
	}
}
