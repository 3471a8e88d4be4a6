// SPDX-License-Identifier: GPL-2.0
// Make IPoIB ask for what it needs.

// Sites: 1
@gate_in_add@
identifier device;
expression port;
@@
 ipoib_add_one(struct ib_device *device) {
 <+...
-	!rdma_protocol_ib(device, port)
+	rdma_needs_check(device, port, &ipoib_needs, NULL)
 ...+>
 }

// What follows searches IPoIB's own netdevs, so it finds none on any other port.
// Sites: 1
@gate_in_lookup@
@@
 ipoib_get_net_dev_by_params(...) {
 ...
-	if (!rdma_protocol_ib(...))
-		return NULL;
 ...
 }

// Sites: 1
@allocate_priv@
identifier device, port, priv;
identifier allocate =~ "^kzalloc";
@@
 ipoib_intf_init(struct ib_device *device, u32 port, ...) {
 <+...
-	priv = allocate(...);
+	priv = ipoib_alloc_priv(device, port);
 ...+>
 }

// Sites: 1
@opa_path_records@
expression priv;
@@
-	rdma_cap_opa_ah(priv->ca, priv->port)
+	cap_opa_address(ipoib_caps(priv))

// The QP's create flags stay as they are: mlx5 needs LSO's for checksums too.
// Sites: 1
@checksum_offload@
identifier priv;
@@
-	priv->hca_caps & IB_DEVICE_UD_IP_CSUM
+	ipoib_has_checksums(priv->ca, ipoib_caps(priv))

// Sites: 1
@segmentation_offload@
identifier priv;
statement enable;
@@
 ipoib_set_dev_features(struct ipoib_dev_priv *priv) {
 <+...
+	ipoib_limit_lso(priv);
	if (
-	priv->kernel_caps & IBK_UD_TSO
+	cap_lso(ipoib_caps(priv))
	) enable
 ...+>
 }

// Peers and ipoib_set_mode() both go by this flag in the link address.
// Sites: 1
@connected_mode@
identifier flags;
@@
 ipoib_cm_dev_init(...) {
 <+...
-	flags = IPOIB_FLAGS_RC;
+	flags = ipoib_can_connect(priv) ? IPOIB_FLAGS_RC : 0;
 ...+>
 }

// Sites: 1
@register_needs@
expression client;
@@
-	ib_register_client(client)
+	rdma_needs_register_client(&ipoib_needs, client)

// Sites: 2
@unregister_needs@
expression client;
@@
-	ib_unregister_client(client)
+	rdma_needs_unregister_client(&ipoib_needs, client)

// Sites: 2
@include_glue depends on gate_in_add || connected_mode@
@@
 #include "ipoib.h"
+#include "ipoib_record.h"
