// SPDX-License-Identifier: GPL-2.0
// Neither side has a client to register its needs with.

// Registering only shows the needs to administrators, so its failure stops nothing.
// Sites: 1
@register_initiator@
@@
 iser_init(void) {
 <+...
+	rdma_needs_register(&iser_needs);
	return 0;
 ...+>
 }

// Sites: 1
@unregister_initiator@
statement first, earlier;
@@
 iser_exit(void) {
 ... when != earlier
+	rdma_needs_unregister(&iser_needs);
	first
 ... when any
 }

// Sites: 1
@register_target@
@@
 isert_init(void) {
 <+...
+	rdma_needs_register(&isert_needs);
	return 0;
 ...+>
 }

// Sites: 1
@unregister_target@
statement first, earlier;
@@
 isert_exit(void) {
 ... when != earlier
+	rdma_needs_unregister(&isert_needs);
	first
 ... when any
 }
