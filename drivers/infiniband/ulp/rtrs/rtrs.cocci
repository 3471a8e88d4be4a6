// SPDX-License-Identifier: GPL-2.0
// Register the client's needs, as it has no ib_client, and fit the server's to its option.

// Registering only shows the needs to administrators, so its failure stops nothing.
// Sites: 1
@register_client@
@@
 rtrs_client_init(void) {
 <+...
+	rdma_needs_register(&rtrs_client_needs);
	return 0;
 ...+>
 }

// Sites: 1
@unregister_client@
statement first, earlier;
@@
 rtrs_client_exit(void) {
 ... when != earlier
+	rdma_needs_unregister(&rtrs_client_needs);
	first
 ... when any
 }

// Sites: 1
@server_option@
statement first, earlier;
@@
 rtrs_server_init(void) {
 ... when != earlier
+	if (!always_invalidate)
+		rtrs_server_needs.required &= ~RTRS_SERVER_TO_INVALIDATE;
	first
 ... when any
 }
