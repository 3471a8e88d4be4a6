// SPDX-License-Identifier: GPL-2.0
// It has no client to register its needs with.

// Registering only shows the needs to administrators, so its failure stops nothing.
// Sites: 1
@register_transport@
@@
 p9_trans_rdma_init(void) {
 <+...
+	rdma_needs_register(&p9_rdma_needs);
	return 0;
 ...+>
 }

// Sites: 1
@unregister_transport@
statement first, earlier;
@@
 p9_trans_rdma_exit(void) {
 ... when != earlier
+	rdma_needs_unregister(&p9_rdma_needs);
	first
 ... when any
 }

// With no retries, one lost packet ends the mount. So does one of rxe's spurious timeouts.
// Sites: 1
@retry_sends@
identifier param;
@@
 param.initiator_depth = P9_RDMA_ORD;
+param.retry_count = 7;
