// SPDX-License-Identifier: GPL-2.0
// Keep the records beside the device and the id, and read them there.

// Without the default GID types, a use of them that no rule caught does not compile.
// Sites: 1
@records_in_device@
type T;
@@
 struct cma_device {
 ...
-	T *default_gid_type;
+	struct rdma_caps cm_caps;
+	struct rdma_caps *port_caps;
 ...
 };

// Sites: 1
@copy_records@
expression cma_dev, array;
statement unwind;
@@
-	cma_dev->default_gid_type = array;
+	cma_dev->port_caps = cma_copy_records(device, &cma_dev->cm_caps);
	if (
-	    !cma_dev->default_gid_type
+	    !cma_dev->port_caps
	) unwind

// Sites: 2
@free_records@
expression cma_dev;
@@
-	kfree(cma_dev->default_gid_type);
+	kfree(cma_dev->port_caps);

// Sites: 1
@unwind_label@
@@
 cma_add_one(...) {
 <+...
(
-	goto free_gid_type;
+	goto free_port_caps;
|
-free_gid_type:
+free_port_caps:
)
 ...+>
 }

// An id has its port by now, unless it listens on all of them.
// Sites: 1
@record_in_id@
expression id_priv, cma_dev;
@@
 _cma_attach_to_dev(...) {
 <+...
	id_priv->id.device = cma_dev->device;
+	to_cma_id(id_priv)->caps = cma_dev->port_caps[id_priv->id.port_num];
 ...+>
 }

// Sites: 1
@validation_parameter@
identifier device, port;
@@
 cma_validate_port(struct ib_device *device,
-	u32 port,
+	u32 port, struct rdma_caps caps,
	...) { ... }

// Sites: 3 +rdma_get_gid_attr +RDMA_DRIVER_RXE
@in_validation@
@@
 cma_validate_port(...) {
 <+...
-	rdma_port_caps(...)
+	caps
 ...+>
 }

// Sites: 3
@validation_of_any_port@
struct cma_device *cma_dev;
expression port, wanted_type, gid, id_priv;
@@
-	cma_validate_port(cma_dev->device, port, wanted_type, gid, id_priv)
+	cma_validate_port(cma_dev->device, port, cma_dev->port_caps[port], wanted_type, gid, id_priv)

// Sites: 1
@validation_of_request_port@
struct cma_req_info *req;
@@
	cma_validate_port(req->device, req->port,
+		rdma_port_caps(req->device, req->port),
		...)

// Sites: 2
@of_request_port@
struct cma_req_info *req;
identifier listener;
@@
 cma_ib_acquire_dev(..., const struct rdma_id_private *listener, ...) {
 <+...
-	rdma_port_caps(req->device, req->port)
+	listener->cma_dev->port_caps[req->port]
 ...+>
 }

// Sites: 1
@of_listener_port@
identifier id;
expression device, port;
@@
 cma_protocol_roce(const struct rdma_cm_id *id) {
 <+...
-	rdma_port_caps(device, port)
+	cma_device_of(id)->port_caps[port]
 ...+>
 }

// Sites: 7
@of_private_id@
expression id_priv;
@@
-	rdma_port_caps(id_priv->id.device, id_priv->id.port_num)
+	cma_id_caps(&id_priv->id)

// Sites: 21 +rdma_resolve_ib_service
@of_id@
expression id;
@@
-	rdma_port_caps(id->device, id->port_num)
+	cma_id_caps(id)

// Sites: 5
@of_port@
struct cma_device *cma_dev;
expression port;
@@
-	rdma_port_caps(cma_dev->device, port)
+	cma_dev->port_caps[port]

// Sites: 2
@of_device@
struct cma_device *cma_dev;
@@
-	rdma_device_caps(cma_dev->device)
+	cma_dev->cm_caps

// Sites: 2
@of_private_ids_device@
expression id_priv;
@@
-	rdma_device_caps(id_priv->id.device)
+	id_priv->cma_dev->cm_caps

// rdma_iw_cm_id() comes before struct cma_device, and only serves "rdma resource".
// Sites: 3
@of_ids_device@
identifier caller != rdma_iw_cm_id;
struct rdma_cm_id *id;
@@
 caller(...) {
 <+...
-	rdma_device_caps(id->device)
+	id_priv->cma_dev->cm_caps
 ...+>
 }
