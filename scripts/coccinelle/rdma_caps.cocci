// SPDX-License-Identifier: GPL-2.0
// Convert a ULP to rdma_caps.  Documentation/converting.rst is the guide.
//
// -D patch    rewrites each test that has one meaning.
// -D context  shows the tests that only the ULP's author can decide.

virtual patch
virtual context

// "iWARP, InfiniBand or RoCE" is a list of the fabrics that have a CM.
@any_cm depends on patch@
expression device, port;
@@
(
-	!rdma_protocol_iwarp(device, port) && !rdma_ib_or_roce(device, port)
+	!(rdma_mgmt_proto(rdma_port_caps(device, port)) & (IB_MGMT_PROTO_CM | IB_MGMT_PROTO_IW_CM))
|
-	!rdma_ib_or_roce(device, port) && !rdma_protocol_iwarp(device, port)
+	!(rdma_mgmt_proto(rdma_port_caps(device, port)) & (IB_MGMT_PROTO_CM | IB_MGMT_PROTO_IW_CM))
)

@of_port depends on patch@
expression device, port;
@@
(
-	rdma_cap_ib_smi(device, port)
+	cap_ib_smi(rdma_port_caps(device, port))
|
-	rdma_cap_ib_sa(device, port)
+	cap_ib_sa(rdma_port_caps(device, port))
|
-	rdma_cap_ib_cm(device, port)
+	cap_ib_cm(rdma_port_caps(device, port))
|
-	rdma_cap_iw_cm(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))
|
-	rdma_cap_opa_mad(device, port)
+	cap_opa_mad(rdma_port_caps(device, port))
|
-	rdma_cap_af_ib(device, port)
+	cap_af_ib(rdma_port_caps(device, port))
|
-	rdma_cap_opa_ah(device, port)
+	cap_opa_address(rdma_port_caps(device, port))
|
-	rdma_cap_eth_ah(device, port)
+	cap_roce_address(rdma_port_caps(device, port))
|
-	rdma_protocol_roce(device, port)
+	cap_roce_address(rdma_port_caps(device, port))
|
-	rdma_protocol_roce_eth_encap(device, port)
+	cap_roce_v1_address(rdma_port_caps(device, port))
|
-	rdma_protocol_roce_udp_encap(device, port)
+	cap_roce_v2_address(rdma_port_caps(device, port))
)

@of_device depends on patch@
expression device;
@@
(
-	(device->attrs.device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS)
+	cap_fast_reg(rdma_device_caps(device))
|
-	(device->attrs.kernel_cap_flags & IBK_SG_GAPS_REG)
+	cap_sg_gaps(rdma_device_caps(device))
|
-	(device->attrs.kernel_cap_flags & IBK_INTEGRITY_HANDOVER)
+	cap_t10_pi(rdma_device_caps(device))
)

@included@
@@
 #include <rdma/rdma_caps.h>

@after_system_headers depends on (any_cm || of_port || of_device) && !included@
@@
 #include <...>
+#include <rdma/rdma_caps.h>

@after_own_headers depends on (any_cm || of_port || of_device) && !included && !after_system_headers@
@@
 #include "..."
+#include <rdma/rdma_caps.h>

// These name a fabric, or cover more than one capability.
@fabric depends on context@
identifier test = { rdma_protocol_ib, rdma_protocol_iwarp, rdma_protocol_usnic,
		    rdma_protocol_raw_packet, rdma_ib_or_roce, rdma_port_get_link_layer,
		    rdma_node_get_transport, rdma_cap_ib_mad, rdma_cap_ib_mcast,
		    rdma_is_grh_required };
@@
*	test(...)

@member depends on context@
expression e;
identifier member = { node_type, core_cap_flags, driver_id };
@@
(
*	e->member
|
*	e.member
)

// A flag that was read through a pointer to the attributes, or needs a port.
@flag depends on context@
identifier flag = { IB_DEVICE_MEM_MGT_EXTENSIONS, IBK_SG_GAPS_REG, IBK_INTEGRITY_HANDOVER,
		    IB_DEVICE_UD_IP_CSUM, IBK_UD_TSO };
expression flags;
@@
*	flags & flag

// A device's ports may differ.
@first_port depends on context@
expression device;
@@
*	rdma_port_caps(device, 1)
