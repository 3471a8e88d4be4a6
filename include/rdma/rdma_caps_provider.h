/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_PROVIDER_H
#define RDMA_CAPS_PROVIDER_H

#include <rdma/rdma_caps.h>

/**
 * DOC: Providers
 *
 * Most drivers do nothing: their ports' records are derived from what they already tell
 * ib_core. A driver whose hardware ib_core cannot describe registers a &struct
 * rdma_caps_provider before ib_register_device(), and corrects the derived answer for each
 * port.
 *
 * Clearing a bit also clears what rests on it: without UD there is no multicast. A
 * statement may not add a management bit or RDMA_CAP_KERNEL_VERBS, since ib_core would not
 * serve it. One that does, that sets a bit without what it rests on (a RoCE v1 address without
 * RoCE v1), that gives an LSO limit where there is no LSO, or whose callback fails, is logged
 * and leaves the port with the empty record.
 */

/**
 * struct rdma_protocol_attr - what a provider states about a port
 * @protocols: BIT() of each &enum rdma_protocol that the port speaks
 * @mgmt_proto: IB_MGMT_PROTO_* bits
 * @addressing: RDMA_CAP_* bits among RDMA_CAPS_ADDRESSING
 * @verbs: RDMA_CAP_* bits among RDMA_CAPS_VERBS
 * @max_lso: the largest UD send with segmentation, in bytes, by protocol.
 *	If all are 0 on a port with RDMA_CAP_LSO, each is RDMA_DEFAULT_MAX_LSO.
 */
struct rdma_protocol_attr {
	u32 protocols;
	u32 mgmt_proto;
	u64 addressing;
	u64 verbs;
	u32 max_lso[RDMA_PROTO_COUNT];
};

/**
 * struct rdma_caps_provider - a driver's say about one of its devices
 * @device: the device
 * @query_protocol: given the derived @attr of a port, edit it and return 0.
 *	It is called once for each port, from ib_register_device(). It may sleep,
 *	but not register devices or providers.
 */
struct rdma_caps_provider {
	struct ib_device *device;
	int (*query_protocol)(struct ib_device *device, u32 port,
			      struct rdma_protocol_attr *attr);
};

int rdma_caps_register_provider(struct rdma_caps_provider *provider);
void rdma_caps_unregister_provider(struct rdma_caps_provider *provider);

#endif /* RDMA_CAPS_PROVIDER_H */
