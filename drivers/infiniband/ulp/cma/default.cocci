// SPDX-License-Identifier: GPL-2.0
// Replace the RDMA CM's own default GID types by rdma_caps' default protocol.
// Every rule must match.

@get_default@
expression cma_dev, slot;
identifier port;
@@
 cma_get_default_gid_type(..., u32 port) {
 ...
-	return cma_dev->default_gid_type[slot];
+	return cma_caps_default_gid_type(cma_dev->device, port);
 }

@set_default@
expression cma_dev, slot, gid_type;
identifier port;
@@
 cma_set_default_gid_type(..., u32 port, ...) {
 ...
-	cma_dev->default_gid_type[slot] = gid_type;
-	return 0;
+	return cma_caps_set_default_gid_type(cma_dev->device, port, gid_type);
 }

@parse_default@
expression text;
@@
-	ib_cache_gid_parse_type_str(text)
+	cma_caps_parse_gid_type(text)

@on_attach@
expression cma_dev, slot;
identifier id_priv;
@@
-	id_priv->gid_type = cma_dev->default_gid_type[slot];
+	id_priv->gid_type = cma_caps_bound_gid_type(id_priv);

// A group is left as it was joined, whatever the default has become since.
@for_multicast@
expression slot;
symbol id_priv;
@@
-	id_priv->cma_dev->default_gid_type[slot]
+	id_priv->gid_type

@for_binding@
expression cma_dev, port, gid_type;
@@
-	gid_type = cma_dev->default_gid_type[port - 1];
+	gid_type = cma_caps_gid_type(id_priv, cma_dev->device, port);

@no_first_value@
expression cma_dev, slot, first, second, condition, complaint;
identifier gids;
@@
-	gids = cma_caps_gid_types(...);
-	WARN_ON(complaint);
-	if (condition)
-		cma_dev->default_gid_type[slot] = first;
-	else
-		cma_dev->default_gid_type[slot] = second;

@no_variable@
identifier no_first_value.gids;
@@
 cma_add_one(...) {
 ...
-	unsigned long gids = 0;
 ...
 }

@no_allocation@
expression cma_dev, array;
identifier unwind;
@@
-	cma_dev->default_gid_type = array;
-	if (!cma_dev->default_gid_type) {
-		...
-		goto unwind;
-	}

@no_unwinding@
identifier no_allocation.unwind;
@@
 cma_add_one(...) {
 <+...
-unwind:
 ...+>
 }

@no_freeing@
expression cma_dev;
@@
-	kfree(cma_dev->default_gid_type);

// Without the member, a use that no rule caught does not compile.
@no_member@
type T;
@@
 struct cma_device {
 ...
-	T *default_gid_type;
 ...
 };
