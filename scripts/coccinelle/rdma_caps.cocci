// SPDX-License-Identifier: GPL-2.0
// Convert a ULP to rdma_caps.  Documentation/converting.rst is the guide.
//
// -D patch       rewrites each test that has one meaning.
// -D declare     holds the RDMA CM's ids to the declaration in -D needs=NAME, and
//                registers it with the ULP's client.
// -D context     shows the tests that only the ULP's author can decide.

virtual patch
virtual declare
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

// With isomorphisms these have too many forms for spatch.
@on_demand_paging depends on patch disable all@
expression device;
@@
(
-	!!(device->attrs.kernel_cap_flags & IBK_ON_DEMAND_PAGING) &&
-	!!(device->attrs.odp_caps.per_transport_caps.rc_odp_caps & IB_ODP_SUPPORT_WRITE) &&
-	!!(device->attrs.odp_caps.per_transport_caps.rc_odp_caps & IB_ODP_SUPPORT_READ)
+	cap_odp(rdma_device_caps(device))
|
-	(device->attrs.kernel_cap_flags & IBK_ON_DEMAND_PAGING) &&
-	(device->attrs.odp_caps.per_transport_caps.rc_odp_caps & IB_ODP_SUPPORT_WRITE) &&
-	(device->attrs.odp_caps.per_transport_caps.rc_odp_caps & IB_ODP_SUPPORT_READ)
+	cap_odp(rdma_device_caps(device))
)

// Through a pointer that the same function has taken to a device's attributes.
@through_pointer depends on patch@
identifier attr;
expression device, other;
@@
	attr = &device->attrs
	<... when != attr = other
(
-	(attr->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS)
+	cap_fast_reg(rdma_device_caps(device))
|
-	(attr->kernel_cap_flags & IBK_SG_GAPS_REG)
+	cap_sg_gaps(rdma_device_caps(device))
|
-	(attr->kernel_cap_flags & IBK_INTEGRITY_HANDOVER)
+	cap_t10_pi(rdma_device_caps(device))
)
	...>

@of_device depends on patch disable is_zero, isnt_zero@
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
|
-	device->attrs.atomic_cap != IB_ATOMIC_NONE
+	cap_atomics(rdma_device_caps(device))
|
-	device->attrs.atomic_cap == IB_ATOMIC_NONE
+	!cap_atomics(rdma_device_caps(device))
|
-	device->attrs.masked_atomic_cap != IB_ATOMIC_NONE
+	cap_masked_atomics(rdma_device_caps(device))
|
-	device->attrs.masked_atomic_cap == IB_ATOMIC_NONE
+	!cap_masked_atomics(rdma_device_caps(device))
|
-	!device->attrs.max_srq
+	!cap_srq(rdma_device_caps(device))
)

@asks depends on patch@
identifier look_up = { rdma_port_caps, rdma_device_caps };
@@
	look_up(...)

@declared depends on declare@
identifier call = { rdma_set_needs, rdma_filter_event };
@@
	call(...)

@steer depends on declare && !declared@
identifier virtual.needs;
identifier bind = { rdma_bind_addr, rdma_resolve_addr };
expression id, result;
@@
(
+	rdma_set_needs(id, &needs);
	result = bind(id, ...);
|
+	rdma_set_needs(id, &needs);
	return bind(id, ...);
)

@listen depends on declare@
identifier virtual.needs;
expression id, backlog;
@@
-	rdma_listen(id, backlog)
+	rdma_listen_for(id, backlog, &needs)

@handler depends on declare && !declared exists@
identifier handle, id, event;
@@
 int handle(struct rdma_cm_id *id, struct rdma_cm_event *event, ...) {
 ... when any
	\(RDMA_CM_EVENT_ADDR_RESOLVED \| RDMA_CM_EVENT_CONNECT_REQUEST\)
 ... when any
 }

@filter depends on declare@
identifier virtual.needs, handler.handle, handler.id, handler.event;
statement first, earlier;
@@
 handle(...) {
 ... when != earlier
+	if (rdma_filter_event(id, event, &needs))
+		return -EOPNOTSUPP;
	first
 ... when any
 }

@client depends on declare@
identifier virtual.needs;
expression client;
@@
(
-	ib_register_client(client)
+	rdma_needs_register_client(&needs, client)
|
-	ib_unregister_client(client)
+	rdma_needs_unregister_client(&needs, client)
)

@included@
@@
(
 #include <rdma/rdma_caps.h>
|
 #include <rdma/rdma_cm_caps.h>
)

@after_system_headers depends on asks && !included@
@@
 #include <...>
+#include <rdma/rdma_caps.h>

@after_own_headers depends on asks && !included && !after_system_headers@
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
identifier member = { node_type, core_cap_flags, driver_id, gid_type,
		      atomic_cap, masked_atomic_cap, max_srq, odp_caps };
@@
(
*	e->member
|
*	e.member
)

// A flag among others, or read where no device is at hand, or that needs a port.
// Or the name of a fabric.
@constant depends on context@
identifier name = { IB_DEVICE_MEM_MGT_EXTENSIONS, IBK_SG_GAPS_REG, IBK_INTEGRITY_HANDOVER,
		    IBK_ON_DEMAND_PAGING, IB_DEVICE_UD_IP_CSUM, IBK_UD_TSO, ARPHRD_INFINIBAND,
		    RDMA_TRANSPORT_IB, RDMA_TRANSPORT_IWARP, RDMA_TRANSPORT_USNIC,
		    RDMA_TRANSPORT_USNIC_UDP };
@@
*	name

// A device's ports may differ.
@first_port depends on context@
expression device;
@@
*	rdma_port_caps(device, 1)
