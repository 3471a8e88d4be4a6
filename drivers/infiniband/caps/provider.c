// SPDX-License-Identifier: GPL-2.0
/* What a driver states about its ports. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "caps.h"

/* By the device's address, since it has no index yet. Each outlives its device's registration. */
static DEFINE_XARRAY(providers);

/**
 * rdma_caps_register_provider() - have a say in a device's records
 * @provider: filled in by the caller, who keeps it until it is unregistered
 *
 * Context: Process context, before ib_register_device(). May sleep.
 * Return: 0; -EINVAL without a device or a callback; -EBUSY if the device is
 * already registered; -EEXIST if it already has a provider; -ENOMEM.
 */
int rdma_caps_register_provider(struct rdma_caps_provider *provider)
{
	int err;

	if (!provider->device || !provider->query_protocol)
		return -EINVAL;
	if (device_is_registered(&provider->device->dev))
		return -EBUSY;

	err = xa_insert(&providers, (unsigned long)provider->device, provider, GFP_KERNEL);
	return err == -EBUSY ? -EEXIST : err;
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
	xa_cmpxchg(&providers, (unsigned long)provider->device, provider, NULL, 0);
}
EXPORT_SYMBOL_GPL(rdma_caps_unregister_provider);

/* Replace the derived @caps by the driver's statement, if any, and fill in the LSO @limits. */
void caps_ask_provider(struct ib_device *device, u32 port, struct rdma_caps *caps,
		       u32 limits[RDMA_PROTO_COUNT])
{
	struct rdma_protocol_attr attr = {
		.protocols	= rdma_protocols(*caps),
		.mgmt_proto	= rdma_mgmt_proto(*caps),
		.addressing	= caps->bits & RDMA_CAPS_ADDRESSING,
		.verbs		= caps->bits & RDMA_CAPS_VERBS,
	};
	struct rdma_caps_provider *provider = xa_load(&providers, (unsigned long)device);
	int err = provider ? provider->query_protocol(device, port, &attr) : 0;
	char fault[80];
	struct seq_buf text = caps_text(fault, sizeof(fault));
	bool unstated;

	if (err) {
		caps_err(device, "port %u: the driver's query_protocol failed: %d\n", port, err);
		caps->bits = 0;
	} else if (provider && !caps_take_statement(caps, &attr, &text)) {
		caps_err(device, "port %u: the driver states %s\n", port, fault);
	}

	if (!cap_lso(*caps))
		return;
	unstated = !memchr_inv(attr.max_lso, 0, sizeof(attr.max_lso));
	for (int protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++)
		if (attr.protocols & BIT(protocol))
			limits[protocol] = unstated ? RDMA_DEFAULT_MAX_LSO : attr.max_lso[protocol];
}
