// SPDX-License-Identifier: GPL-2.0
// Make each of the RDMA CM's tests ask for the capability that it means.
// Every rule must match.

// Stock code asks port 1 where an id may have no port.
@ib_cm_on_device@
expression device;
@@
-	rdma_cap_ib_cm(device, 1)
+	cap_ib_cm(rdma_device_caps(device))

@iw_cm_on_device@
expression device;
@@
(
-	rdma_cap_iw_cm(device, 1)
+	cap_iw_cm(rdma_device_caps(device))
|
-	device->node_type == RDMA_NODE_RNIC
+	cap_iw_cm(rdma_device_caps(device))
)

@notify@
expression device;
@@
	switch (
-		device->node_type
+		(int)cap_ib_cm(rdma_device_caps(device))
	) {
	case
-		RDMA_NODE_IB_CA
+		true
	: ...
	}

@hard_need@
expression device, port;
@@
-	rdma_cap_ib_cm(device, port) || rdma_cap_iw_cm(device, port)
+	!rdma_needs_check(device, port, &cma_needs, NULL)

// These two choose whose reject codes apply.
@reject_codes@
identifier caller =~ "reject";
expression device, port;
@@
 caller(...) {
 <+...
(
-	rdma_ib_or_roce(device, port)
+	cap_ib_cm(rdma_port_caps(device, port))
|
-	rdma_protocol_iwarp(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))
)
 ...+>
 }

@ib_cm@
expression device, port;
@@
-	rdma_cap_ib_cm(device, port)
+	cap_ib_cm(rdma_port_caps(device, port))

@iw_cm@
expression device, port;
@@
-	rdma_cap_iw_cm(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))

// A join needs the SA alone: a send-only member attaches no QP.
@subnet_administrator@
expression device, port;
identifier test = { rdma_cap_ib_sa, rdma_cap_ib_mcast };
@@
-	test(device, port)
+	cap_ib_sa(rdma_port_caps(device, port))

@lid_address@
expression device, port;
@@
-	rdma_protocol_ib(device, port)
+	cap_lid_address(rdma_port_caps(device, port))

@opa_address@
expression device, port;
@@
-	rdma_cap_opa_ah(device, port)
+	cap_opa_address(rdma_port_caps(device, port))

@roce_address@
expression device, port;
identifier test = { rdma_protocol_roce, rdma_cap_eth_ah };
@@
-	test(device, port)
+	cap_roce_address(rdma_port_caps(device, port))

@roce_v1_address@
expression device, port;
@@
-	rdma_protocol_roce_eth_encap(device, port)
+	cap_roce_v1_address(rdma_port_caps(device, port))

@roce_v2_address@
expression device, port;
@@
-	rdma_protocol_roce_udp_encap(device, port)
+	cap_roce_v2_address(rdma_port_caps(device, port))

@tcp_address@
expression device, port;
@@
-	rdma_protocol_iwarp(device, port)
+	cap_tcp_address(rdma_port_caps(device, port))

@af_ib@
expression device, port;
@@
-	rdma_cap_af_ib(device, port)
+	cap_af_ib(rdma_port_caps(device, port))

@gid_types@
expression device, port;
@@
-	roce_gid_type_mask_support(device, port)
+	cma_caps_gid_types(device, port)

@register_needs@
expression client;
@@
-	ib_register_client(client)
+	rdma_needs_register_client(&cma_needs, client)

@unregister_needs@
expression client;
@@
-	ib_unregister_client(client)
+	rdma_needs_unregister_client(&cma_needs, client)

@include_glue@
@@
 #include "cma_priv.h"
+#include "cma_caps.h"
