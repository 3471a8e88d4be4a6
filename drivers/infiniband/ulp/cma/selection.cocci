// SPDX-License-Identifier: GPL-2.0
// Make binding and listening honour rdma_set_protocol() and rdma_set_needs().
// Every rule must match.

@room_for_wishes@
identifier id_priv, parent;
identifier allocate =~ "^kzalloc";
@@
 __rdma_create_id(..., const struct rdma_id_private *parent) {
 <+...
-	id_priv = allocate(...);
+	id_priv = cma_caps_alloc_id(parent);
 ...+>
 }

@bind_by_address@
expression attr, device, port, gid_type, gid, id_priv;
@@
	attr = cma_validate_port(device, port, gid_type, gid, id_priv);
+	attr = cma_caps_admit(id_priv, attr);

@choose_among_ports@
expression attr, id_priv;
symbol ret;
@@
 cma_acquire_dev_by_src_ip(...) {
 <+...
	attr = cma_caps_admit(id_priv, ...);
+	attr = cma_caps_yield(id_priv, attr);
+	ret = cma_caps_bind_error(ret, attr);
 ...+>
 }

// A source is bound before the id has its destination.
@know_destination@
expression id_priv, result;
identifier daddr;
@@
 rdma_bind_addr_dst(..., const struct sockaddr *daddr) {
 <+...
+	cma_caps_expect(id_priv, daddr);
	result = cma_acquire_dev_by_src_ip(id_priv);
+	cma_caps_expect(id_priv, NULL);
 ...+>
 }

@bind_by_gid@
identifier id_priv;
expression device, port;
@@
 cma_resolve_ib_dev(struct rdma_id_private *id_priv) {
 <+...
	if (!cap_af_ib(rdma_port_caps(device, port))
+	    || cma_caps_check_port(id_priv, device, port)
	) continue;
 ...+>
 }

@loopback_device@
identifier id_priv;
expression condition, device;
@@
 cma_bind_loopback(struct rdma_id_private *id_priv) {
 <+...
	if (condition && !cap_ib_cm(rdma_device_caps(device))) continue;
+	if (!cma_caps_device_fits(id_priv, device))
+		continue;
 ...+>
 }

@loopback_port@
identifier id_priv;
expression device, port, state;
@@
 cma_bind_loopback(struct rdma_id_private *id_priv) {
 <+...
-	ib_get_cached_port_state(device, port, state)
+	cma_caps_port_state(id_priv, device, port, state)
 ...+>
 }

// With no active port, stock code falls back on port 1.
@loopback_fallback@
identifier id_priv;
expression device, port, gid;
@@
 cma_bind_loopback(struct rdma_id_private *id_priv) {
 <+...
-	rdma_query_gid(device, port, 0, gid)
+	cma_caps_port_gid(id_priv, device, port, gid)
 ...+>
 }

@listen_on_device@
identifier id_priv, cma_dev;
expression to_destroy;
@@
 cma_listen_on_dev(struct rdma_id_private *id_priv, struct cma_device *cma_dev, ...) {
 ...
	*to_destroy = NULL;
+	if (!cma_caps_device_fits(id_priv, cma_dev->device))
+		return 0;
 ...
 }

// A passive QP follows the packet, so a listener cannot keep to a protocol.
@listen_without_protocol@
identifier result;
@@
 rdma_listen(...) {
 ...
	int result;
+
+	if (cma_caps_names_protocol(id_priv))
+		return -EINVAL;
 ...
 }

// Stock code raises the path to RoCE v2 for a gateway, but keeps a v1 source GID.
@follow_gateway@
identifier status;
statement otherwise;
@@
 addr_handler(int status, ...) {
 <+...
+	if (!status && id_priv->cma_dev)
+		status = cma_caps_follow_route(id_priv);
	if (!status && !id_priv->cma_dev) { ... } else otherwise
 ...+>
 }
