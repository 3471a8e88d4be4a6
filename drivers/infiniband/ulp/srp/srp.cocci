// SPDX-License-Identifier: GPL-2.0
// Make SRP and its target take only the ports that will do, and judge each by itself.

// Sites: 1
@initiator_device@
identifier device;
statement first, earlier;
@@
 srp_add_one(struct ib_device *device) {
 ... when != earlier
+	if (rdma_needs_check_device(device, &srp_needs))
+		return -EOPNOTSUPP;
	first
 ... when any
 }

// Sites: 1
@initiator_port@
expression host, srp_dev, port;
@@
+	if (srp_check_port(srp_dev->dev, port, srp_dev->use_fast_reg))
+		continue;
	host = srp_add_port(srp_dev, port);

// Sites: 1
@login_by_gid@
expression cm_id, device;
@@
 srp_new_ib_cm_id(...) {
 <+...
+	if (srp_check_login_by_gid(device, target->srp_host->port))
+		return -EOPNOTSUPP;
	cm_id = ib_create_cm_id(device, ...);
 ...+>
 }

// Sites: 1
@target_device@
identifier device;
statement first, earlier;
@@
 srpt_add_one(struct ib_device *device) {
 ... when != earlier
+	if (rdma_needs_check_device(device, &srpt_needs))
+		return -EOPNOTSUPP;
	first
 ... when any
 }

// A port that is left without a name cannot be given a portal.
// Sites: 1
@target_port@
identifier sport;
statement first, earlier;
@@
 srpt_refresh_port(struct srpt_port *sport) {
 ... when != earlier
+	if (rdma_needs_check(sport->sdev->device, sport->port, &srpt_needs, NULL))
+		return 0;
	first
 ... when any
 }

// A RoCE port has no GID until it has a netdev. That event refreshes it again.
// Sites: 1
@port_without_gid@
identifier result;
@@
 srpt_refresh_port(...) {
 <+...
	result = rdma_query_gid(...);
	if (result)
-		return result;
+		return 0;
 ...+>
 }

// Sites: 1
@management_agent@
expression device, port;
@@
-	rdma_protocol_iwarp(device, port)
+	!cap_ib_gs(rdma_port_caps(device, port))

// The listener is the device's, and serves each of its ports.
// Sites: 1
@listen_by_gid@
expression device;
@@
-	rdma_port_get_link_layer(device, 1) == IB_LINK_LAYER_INFINIBAND
+	cap_lid_address(rdma_device_caps(device))
