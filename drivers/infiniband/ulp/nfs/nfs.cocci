// SPDX-License-Identifier: GPL-2.0
// One module is both the client and the server.

// Registering only shows the needs to administrators, so its failure stops nothing.
// Sites: 1
@register_both@
@@
 rpc_rdma_init(void) {
 <+...
+	rdma_needs_register(&nfs_needs);
+	rdma_needs_register(&nfsd_needs);
	return 0;
 ...+>
 }

// Sites: 1
@unregister_both@
statement first, earlier;
@@
 rpc_rdma_cleanup(void) {
 ... when != earlier
+	rdma_needs_unregister(&nfs_needs);
+	rdma_needs_unregister(&nfsd_needs);
	first
 ... when any
 }

// The connection request has been held to the needs by now.
// Sites: 1
@list_of_fabrics@
statement refuse;
@@
-	if (!rdma_protocol_iwarp(...) && !rdma_ib_or_roce(...)) refuse
