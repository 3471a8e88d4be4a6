// SPDX-License-Identifier: GPL-2.0
// Make each of the RDMA CM's tests ask for the capability that it means. Most
// become a look-up here, and records.cocci turns each look-up into a load.

// Sites: 2
@include_glue@
@@
 #include "cma_priv.h"
+#include "cma_caps.h"

// Stock code asks port 1 where an id may have no port.
// Sites: 4
@ib_cm_on_device@
expression device;
@@
-	rdma_cap_ib_cm(device, 1)
+	cap_ib_cm(rdma_device_caps(device))

// Sites: 2
@iw_cm_on_device@
expression device;
@@
-	rdma_cap_iw_cm(device, 1)
+	cap_iw_cm(rdma_device_caps(device))

// A wildcard listener's ids have a device, and no port.
// Sites: 1
@iw_cm_by_node_type@
expression id;
@@
-	id->device->node_type == RDMA_NODE_RNIC
+	cap_iw_cm(rdma_device_caps(id->device))

// spatch removes a switch cleanly only as a whole.
// Sites: 1
@notify@
expression device, notify;
identifier result;
statement by_node_type;
@@
 rdma_notify(...) {
 ...
-	int result;
 ...
(
-	by_node_type
&
	switch (device->node_type) {
	case RDMA_NODE_IB_CA:
		result = notify;
		break;
	default:
		result = 0;
		break;
	}
)
-	return result;
+	if (!cap_ib_cm(rdma_device_caps(device)))
+		return 0;
+	return notify;
 }

// Sites: 1
@hard_need@
expression device, port;
@@
-	rdma_cap_ib_cm(device, port) || rdma_cap_iw_cm(device, port)
+	cma_serves_port(device, port)

// A request needs its netdev before it has a listener, and with that the records.
// On RoCE, ib_cm always gives the GID that it was sent to.
// Sites: 1
@gid_in_request@
@@
 struct cma_req_info {
 ...
	union ib_gid local_gid;
+	const struct ib_gid_attr *sgid_attr;
 ...
 };

// Sites: 1
@gid_of_connection@
struct cma_req_info *req;
const struct ib_cm_req_event_param *param;
@@
	req->port = param->port;
+	req->sgid_attr = param->ppath_sgid_attr;

// Sites: 1
@gid_of_datagram@
struct cma_req_info *req;
const struct ib_cm_sidr_req_event_param *param;
@@
	req->port = param->port;
+	req->sgid_attr = param->sgid_attr;

// Sites: 1
@request_by_roce@
expression req;
@@
 cma_get_net_dev(...) {
 <+...
-	rdma_protocol_roce(req->device, req->port)
+	cma_is_roce_gid(req->sgid_attr)
 ...+>
 }

// These two choose whose reject codes apply.
// Sites: 2
@ib_reject_codes@
expression device, port;
@@
-	rdma_ib_or_roce(device, port)
+	cap_ib_cm(rdma_port_caps(device, port))

// Sites: 2
@iw_reject_codes@
identifier caller =~ "reject";
expression device, port;
@@
 caller(...) {
 <+...
-	rdma_protocol_iwarp(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))
 ...+>
 }

// Sites: 5
@ib_cm@
expression device, port;
@@
-	rdma_cap_ib_cm(device, port)
+	cap_ib_cm(rdma_port_caps(device, port))

// Sites: 5
@iw_cm@
expression device, port;
@@
-	rdma_cap_iw_cm(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))

// A join needs the SA alone: a send-only member attaches no QP.
// Sites: 4 +rdma_resolve_ib_service
@subnet_administrator@
expression device, port;
identifier test = { rdma_cap_ib_sa, rdma_cap_ib_mcast };
@@
-	test(device, port)
+	cap_ib_sa(rdma_port_caps(device, port))

// Sites: 3
@lid_address@
expression device, port;
@@
-	rdma_protocol_ib(device, port)
+	cap_lid_address(rdma_port_caps(device, port))

// Sites: 1
@opa_address@
expression device, port;
@@
-	rdma_cap_opa_ah(device, port)
+	cap_opa_address(rdma_port_caps(device, port))

// Sites: 10 +RDMA_DRIVER_RXE
@roce_address@
expression device, port;
identifier test = { rdma_protocol_roce, rdma_cap_eth_ah };
@@
-	test(device, port)
+	cap_roce_address(rdma_port_caps(device, port))

// Sites: 1
@roce_v1_address@
expression device, port;
@@
-	rdma_protocol_roce_eth_encap(device, port)
+	cap_roce_v1_address(rdma_port_caps(device, port))

// Sites: 1
@roce_v2_address@
expression device, port;
@@
-	rdma_protocol_roce_udp_encap(device, port)
+	cap_roce_v2_address(rdma_port_caps(device, port))

// Sites: 1 +rdma_get_gid_attr
@tcp_address@
expression device, port;
@@
-	rdma_protocol_iwarp(device, port)
+	cap_tcp_address(rdma_port_caps(device, port))

// Sites: 1
@af_ib@
expression device, port;
@@
-	rdma_cap_af_ib(device, port)
+	cap_af_ib(rdma_port_caps(device, port))

// Sites: 3
@gid_types@
expression device, port;
@@
-	roce_gid_type_mask_support(device, port)
+	cma_gid_types(rdma_port_caps(device, port))

// Sites: 1
@register_needs@
expression client;
@@
-	ib_register_client(client)
+	cma_register_client(client)

// Sites: 2
@unregister_needs@
expression client;
@@
-	ib_unregister_client(client)
+	cma_unregister_client(client)
