// SPDX-License-Identifier: GPL-2.0
// Make IPoIB ask for what it needs. Every rule must match.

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

@gate_in_lookup@
expression device, port;
@@
 ipoib_get_net_dev_by_params(...) {
 <+...
-	rdma_protocol_ib(device, port)
+	ipoib_runs_on(device, port)
 ...+>
 }

@opa_path_records@
expression device, port;
@@
-	rdma_cap_opa_ah(device, port)
+	cap_opa_address(rdma_port_caps(device, port))

// The QP's create flags stay as they are: mlx5 needs LSO's for checksums too.
@checksum_offload@
identifier priv;
@@
-	priv->hca_caps & IB_DEVICE_UD_IP_CSUM
+	cap_ud_csum(rdma_port_caps(priv->ca, priv->port))

@segmentation_offload@
identifier priv;
statement enable;
@@
 ipoib_set_dev_features(struct ipoib_dev_priv *priv) {
 <+...
+	ipoib_limit_lso(priv->dev, priv->ca, priv->port);
	if (
-	priv->kernel_caps & IBK_UD_TSO
+	cap_lso(rdma_port_caps(priv->ca, priv->port))
	) enable
 ...+>
 }

// Peers and ipoib_set_mode() both go by this flag in the link address.
@connected_mode@
identifier flags;
@@
 ipoib_cm_dev_init(...) {
 <+...
-	flags = IPOIB_FLAGS_RC;
+	flags = ipoib_can_connect(priv->ca, priv->port) ? IPOIB_FLAGS_RC : 0;
 ...+>
 }

@register_needs@
expression client;
@@
-	ib_register_client(client)
+	rdma_needs_register_client(&ipoib_needs, client)

@unregister_needs@
expression client;
@@
-	ib_unregister_client(client)
+	rdma_needs_unregister_client(&ipoib_needs, client)

@include_glue depends on gate_in_add || connected_mode@
@@
 #include "ipoib.h"
+#include "ipoib_caps.h"
