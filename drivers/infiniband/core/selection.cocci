// SPDX-License-Identifier: GPL-2.0
// Make binding and listening honour rdma_set_protocol() and rdma_set_needs().

// Sites: 1
@allocate_id@
identifier id_priv, parent;
identifier allocate =~ "^kzalloc";
@@
 __rdma_create_id(..., const struct rdma_id_private *parent) {
 <+...
-	id_priv = allocate(...);
+	id_priv = cma_alloc_id(parent);
 ...+>
 }

// Sites: 4
@bind_by_address@
expression attr, device, port, gid_type, gid, id_priv;
@@
	attr = cma_validate_port(device, port, gid_type, gid, id_priv);
+	attr = cma_skip_unfit_port(id_priv, attr);

// Sites: 1
@choose_among_ports@
expression attr, id_priv;
symbol ret;
@@
 cma_acquire_dev_by_src_ip(...) {
 <+...
	attr = cma_skip_unfit_port(id_priv, ...);
+	attr = cma_skip_down_port(id_priv, attr);
+	ret = cma_bind_error(ret, attr);
 ...+>
 }

// A source is bound before the id has its destination.
// Sites: 1
@know_destination@
expression id_priv, result;
identifier daddr;
@@
 rdma_bind_addr_dst(..., const struct sockaddr *daddr) {
 <+...
+	to_cma_id(id_priv)->pending_dst = daddr;
	result = cma_acquire_dev_by_src_ip(id_priv);
+	to_cma_id(id_priv)->pending_dst = NULL;
 ...+>
 }

// Sites: 1
@bind_by_gid@
identifier id_priv;
expression device, port;
@@
 cma_resolve_ib_dev(struct rdma_id_private *id_priv) {
 <+...
	if (!cap_af_ib(rdma_port_caps(device, port))) continue;
+	if (cma_check_port_fit(id_priv, device, port))
+		continue;
 ...+>
 }

// Sites: 1
@loopback_device@
identifier id_priv;
expression condition, device;
@@
 cma_bind_loopback(struct rdma_id_private *id_priv) {
 <+...
	if (condition && !cap_ib_cm(rdma_device_caps(device))) continue;
+	if (!cma_device_fits(id_priv, device))
+		continue;
 ...+>
 }

// Sites: 1
@loopback_port@
identifier id_priv;
expression device, port, state, active;
statement take;
@@
 cma_bind_loopback(struct rdma_id_private *id_priv) {
 <+...
+	if (cma_check_port_fit(id_priv, device, port))
+		continue;
	if (!ib_get_cached_port_state(device, port, state) && active) take
 ...+>
 }

// With no active port, stock code falls back on port 1.
// Sites: 1
@loopback_fallback@
identifier id_priv, result, unlock;
expression device, port, gid;
@@
 cma_bind_loopback(struct rdma_id_private *id_priv) {
 <+...
+	result = cma_check_port_fit(id_priv, device, port);
+	if (result)
+		goto unlock;
	result = rdma_query_gid(device, port, 0, gid);
	if (result) goto unlock;
 ...+>
 }

// Sites: 1
@listen_on_device@
identifier id_priv, cma_dev;
expression to_destroy;
@@
 cma_listen_on_dev(struct rdma_id_private *id_priv, struct cma_device *cma_dev, ...) {
 ...
	*to_destroy = NULL;
+	if (!cma_device_fits(id_priv, cma_dev->device))
+		return 0;
 ...
 }

// Sites: 1
@gid_of_request@
identifier req, gid_type;
@@
 cma_ib_acquire_dev(..., struct cma_req_info *req) {
 <+...
	gid_type = cma_gid_type_on_port(...);
+	gid_type = cma_request_gid_type(req->sgid_attr, gid_type);
 ...+>
 }

// Sites: 1
@protocol_of_request@
expression result, conn_id, listen_id, req;
@@
	result = cma_ib_acquire_dev(conn_id, listen_id, req);
+	if (!result)
+		result = cma_check_request(conn_id);

// Sites: 1
@report_bind@
identifier id_priv;
@@
 cma_acquire_dev_by_src_ip(struct rdma_id_private *id_priv) {
 <+...
	mutex_unlock(&lock);
-	return ret;
+	return cma_report_bind(id_priv, ret);
 ...+>
 }
