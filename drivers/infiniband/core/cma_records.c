// SPDX-License-Identifier: GPL-2.0
/* Which devices the RDMA CM takes, and the records that it keeps of them. */

#include <linux/slab.h>

#include "cma_caps.h"
#include "cma_needs.h"

const struct rdma_needs cma_needs = CMA_NEEDS;

/*
 * A record lacks "cm" where QP1 is thought not to work. Binding and multicast
 * need no QP1, and ib_cm refuses for itself what does, so here every port that
 * has GIDs for addresses counts as ib_cm's.
 */
static struct rdma_caps cma_look_up_record(const struct ib_device *device, u32 port)
{
	struct rdma_caps caps = rdma_port_caps(device, port);

	if (cap_af_ib(caps))
		caps.bits |= RDMA_CAP_IB_CM;
	return caps;
}

bool cma_serves_port(const struct ib_device *device, u32 port)
{
	return cap_ib_cm(cma_look_up_record(device, port)) ||
	       !rdma_needs_check(device, port, &cma_needs, NULL);
}

/*
 * Returns an array by port number, for kfree(), or NULL. Only a switch has a
 * port 0, so elsewhere an id without a port gets an empty record. @cm_caps gets
 * that of the first port with a connection manager, which speaks for the device.
 */
struct rdma_caps *cma_copy_records(const struct ib_device *device, struct rdma_caps *cm_caps)
{
	struct rdma_caps *records;
	u32 port;

	records = kcalloc(rdma_end_port(device) + 1, sizeof(*records), GFP_KERNEL);
	if (!records)
		return NULL;

	cm_caps->bits = 0;
	rdma_for_each_port(device, port) {
		records[port] = cma_look_up_record(device, port);
		if (!rdma_needs_met(*cm_caps, &cma_needs))
			*cm_caps = records[port];
	}
	return records;
}
