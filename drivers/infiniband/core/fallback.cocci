// SPDX-License-Identifier: GPL-2.0
// Let the peer's answers choose the RoCE version, as an address is resolved.

// Stock code raises the path to RoCE v2 for a gateway, but keeps a v1 source GID.
// Sites: 1
@choose_version@
identifier status;
statement otherwise;
@@
 addr_handler(int status, ...) {
 <+...
	if (!status && !id_priv->cma_dev) { ... } else otherwise
+	if (!status)
+		status = cma_choose_version(id_priv, addr_handler, cma_wq);
+	if (status == -EINPROGRESS)
+		goto out;
 ...+>
 }

// Sites: 1
@cancel_wait@
@@
 cma_cancel_operation(...) {
 <+...
	rdma_addr_cancel(...);
+	cma_cancel_peer_wait(id_priv);
 ...+>
 }

// Sites: 1
@start_probes@
identifier result, unwind;
@@
+	result = cma_fallback_init();
+	if (result)
+		goto unwind;
+
	result = register_pernet_subsys(...);
	if (result) goto unwind;

// Sites: 2
@stop_probes@
symbol cma_wq;
@@
+	cma_fallback_exit();
	destroy_workqueue(cma_wq);
