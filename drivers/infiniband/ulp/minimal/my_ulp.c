// SPDX-License-Identifier: GPL-2.0
/* Someone else's module, which has only the installed headers. */
#include <linux/module.h>
#include <rdma/rdma_caps.h>
#include <rdma/rdma_caps_provider.h>
#include <rdma/rdma_cm_caps.h>
#include <rdma/rdma_endpoint.h>
#include <rdma/rdma_needs.h>
#include <rdma/rdma_wc.h>

static const struct rdma_needs my_needs = {
	.name		= "my_ulp",
	.required	= RDMA_CAP_RC | RDMA_CAP_FAST_REG,
	.any_of		= RDMA_CAP_IB_CM | RDMA_CAP_IW_CM,
};

static int my_add(struct ib_device *device)
{
	u32 port;

	rdma_for_each_port(device, port)
		if (rdma_needs_met(rdma_port_caps(device, port), &my_needs))
			dev_info(&device->dev, "my_ulp runs on port %u\n", port);
	return 0;
}

static struct ib_client my_client = {
	.name	= "my_ulp",
	.add	= my_add,
};

static int __init my_init(void)
{
	return rdma_needs_register_client(&my_needs, &my_client);
}

static void __exit my_exit(void)
{
	rdma_needs_unregister_client(&my_needs, &my_client);
}

module_init(my_init);
module_exit(my_exit);

MODULE_DESCRIPTION("A ULP built against the installed rdma_caps");
MODULE_LICENSE("GPL");
