// SPDX-License-Identifier: GPL-2.0
// SMB Direct where the client and the server each have their own.

// Registering only shows the needs to administrators, so its failure stops nothing.
// Sites: 1
@register_client@
@@
 init_cifs(void) {
 <+...
+	rdma_needs_register(&cifs_needs);
	return 0;
 ...+>
 }

// Sites: 1
@unregister_client@
statement first, earlier;
@@
 exit_cifs(void) {
 ... when != earlier
+	rdma_needs_unregister(&cifs_needs);
	first
 ... when any
 }

// rdma_filter_event() takes their place.
// Sites: 2
@gates_of_ids@
identifier caller = { smbd_ia_open, smb_direct_handle_connect_request };
identifier test =~ "frwr_is_supported$";
statement refuse;
@@
 caller(...) {
 <+...
-	if (!test(...)) refuse
 ...+>
 }

// Sites: 1
@gate_in_add@
expression device;
@@
-	!rdma_frwr_is_supported(&device->attrs)
+	rdma_needs_check_device(device, &ksmbd_needs)

// Sites: 1
@gate_of_netdev@
expression device;
@@
-	rdma_frwr_is_supported(&device->attrs)
+	!rdma_needs_check_device(device, &ksmbd_needs)

// Sites: 2
@no_helpers@
typedef bool;
identifier test =~ "frwr_is_supported$";
@@
-static bool test(...) { ... }

// iWARP has a TCP port of its own.
// Sites: 1
@service_port@
expression device;
@@
-	device->node_type != RDMA_NODE_IB_CA
+	cap_iw_cm(rdma_device_caps(device))

// Its CM carries the read depths as private data.
// Sites: 1
@depths_in_request@
expression device, port;
@@
-	rdma_protocol_iwarp(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))

// Sites: 1
@depths_to_server@
expression device, port;
identifier immutable;
statement send, otherwise;
@@
-	device->ops.get_port_immutable(device, port, &immutable);
	if (
-	    immutable.core_cap_flags & RDMA_CORE_PORT_IWARP
+	    cap_iw_cm(rdma_port_caps(device, port))
	) send else otherwise

// Sites: 1
@no_variable@
identifier depths_to_server.immutable;
@@
-	struct ib_port_immutable immutable;
