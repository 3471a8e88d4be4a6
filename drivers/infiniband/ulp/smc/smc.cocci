// SPDX-License-Identifier: GPL-2.0
// Make SMC take only the devices, and then the ports, that will do.

// Sites: 1
@gate_in_add@
expression device;
@@
-	device->node_type != RDMA_NODE_IB_CA
+	rdma_needs_check_device(device, &smc_needs)

// Every choice of a port for a link goes through here.
// Sites: 1
@gate_of_port@
identifier smcibdev, port;
statement first, earlier;
@@
 smc_ib_determine_gid(struct smc_ib_device *smcibdev, u8 port, ...) {
 ... when != earlier
+	if (rdma_needs_check(smcibdev->ibdev, port, &smc_needs, NULL))
+		return -ENODEV;
	first
 ... when any
 }
