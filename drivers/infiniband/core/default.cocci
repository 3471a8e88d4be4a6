// SPDX-License-Identifier: GPL-2.0
// Replace the RDMA CM's own default GID types by rdma_caps' default protocol.

// Sites: 1
@get_default@
expression cma_dev, slot;
identifier port;
@@
 cma_get_default_gid_type(..., u32 port) {
 ...
-	return cma_dev->default_gid_type[slot];
+	return cma_port_gid_type(cma_dev->device, port, cma_dev->port_caps[port]);
 }

// Sites: 1
@set_default@
expression cma_dev, slot, wanted;
identifier port;
@@
 cma_set_default_gid_type(..., u32 port, ...) {
 ...
-	cma_dev->default_gid_type[slot] = wanted;
-	return 0;
+	return cma_set_port_gid_type(cma_dev->device, port, wanted);
 }

// Sites: 1
@parse_default@
expression text;
@@
-	ib_cache_gid_parse_type_str(text)
+	cma_parse_gid_type(text)

// Sites: 1
@on_attach@
expression cma_dev, slot;
identifier id_priv;
@@
-	id_priv->gid_type = cma_dev->default_gid_type[slot];
+	id_priv->gid_type = cma_bound_gid_type(id_priv);

// Sites: 3
@for_multicast@
expression result, slot;
symbol id_priv;
@@
-	result = id_priv->cma_dev->default_gid_type[slot];
+	result = cma_new_gid_type(id_priv);

// Sites: 3
@for_binding@
expression cma_dev, port, gid_type;
@@
-	gid_type = cma_dev->default_gid_type[port - 1];
+	gid_type = cma_gid_type_on_port(id_priv, cma_dev->device, port, cma_dev->port_caps[port]);

// Sites: 1
@no_first_value@
expression cma_dev, slot, first, second, condition, complaint;
identifier gids;
@@
-	gids = cma_gid_types(...);
-	WARN_ON(complaint);
-	if (condition)
-		cma_dev->default_gid_type[slot] = first;
-	else
-		cma_dev->default_gid_type[slot] = second;

// Sites: 1
@no_variable@
identifier no_first_value.gids;
@@
 cma_add_one(...) {
 ...
-	unsigned long gids = 0;
 ...
 }

// Sites: 1
@no_preference@
@@
-#define CMA_PREFERRED_ROCE_GID_TYPE IB_GID_TYPE_ROCE_UDP_ENCAP
