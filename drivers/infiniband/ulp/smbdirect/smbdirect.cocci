// SPDX-License-Identifier: GPL-2.0
// SMB Direct where the client and the server share one module.

// Registering only shows the needs to administrators, so its failure stops nothing.
// Sites: 1
@register_client@
@@
 smbdirect_module_init(void) {
 <+...
+	rdma_needs_register(&cifs_needs);
	return 0;
 ...+>
 }

// Sites: 1
@unregister_client@
statement first, earlier;
@@
 smbdirect_module_exit(void) {
 ... when != earlier
+	rdma_needs_unregister(&cifs_needs);
	first
 ... when any
 }

// rdma_filter_event() takes their place.
// Sites: 2
@gates_of_ids@
statement refuse;
identifier caller !~ "node_type$";
@@
 caller(...) {
 <+...
-	if (!smbdirect_frwr_is_supported(...)) refuse
 ...+>
 }

// Its callers know a connection manager by a node type.
// Sites: 1
@kind_of_device@
identifier device;
statement refuse, by_node_type;
@@
 smbdirect_ib_device_rdma_capable_node_type(struct ib_device *device) {
	if (
-	    !smbdirect_frwr_is_supported(...)
+	    rdma_needs_check_device(device, &ksmbd_shared_needs)
	) refuse
-	by_node_type
-	return RDMA_NODE_UNSPECIFIED;
+	return cap_iw_cm(rdma_device_caps(device)) ? RDMA_NODE_RNIC : RDMA_NODE_IB_CA;
 }

// Sites: 1
@no_helper@
typedef bool, u8;
@@
-bool smbdirect_frwr_is_supported(...) { ... }

// Sites: 1
@no_export@
declarer name EXPORT_SYMBOL_GPL;
@@
-EXPORT_SYMBOL_GPL(smbdirect_frwr_is_supported);

// Sites: 1
@kind_of_listed_device@
expression device, kind;
@@
-	kind = device->node_type;
+	kind = smbdirect_ib_device_rdma_capable_node_type(device);

// An IPoIB link address has its port's GID after four bytes.
// Sites: 1
@ipoib_helper@
iterator name list_for_each_entry;
@@
+static bool smbdirect_serves_ipoib(const struct net_device *netdev)
+{
+	const struct ib_gid_attr *attr;
+	struct smbdirect_device *sdev;
+	struct rdma_verdict verdict;
+	bool serves = false;
+	union ib_gid gid;
+
+	memcpy(&gid, netdev->dev_addr + 4, sizeof(gid));
+	read_lock(&smbdirect_globals.devices.lock);
+	list_for_each_entry(sdev, &smbdirect_globals.devices.list, list) {
+		attr = rdma_find_gid(sdev->ib_dev, &gid, IB_GID_TYPE_IB, NULL);
+		if (IS_ERR(attr))
+			continue;
+		serves |= !rdma_needs_evaluate(attr->device, attr->port_num, &ksmbd_shared_needs, &verdict);
+		rdma_put_gid_attr(attr);
+	}
+	read_unlock(&smbdirect_globals.devices.lock);
+	return serves;
+}
+
 static u8 smbdirect_netdev_find_rdma_capable_node_type(...) { ... }

// Sites: 1
@include_cache depends on file in "fs/smb/smbdirect/devices.c"@
@@
 #include "internal.h"
+#include <rdma/ib_cache.h>

// Sites: 1
@ipoib_netdev@
expression netdev;
@@
-	netdev->type == ARPHRD_INFINIBAND
+	netdev->type == ARPHRD_INFINIBAND && smbdirect_serves_ipoib(netdev)

// The service's port, the read depths and the core's use of MRs go by the connection manager.
// Sites: 9
@iw_cm@
expression device, port;
@@
-	rdma_protocol_iwarp(device, port)
+	cap_iw_cm(rdma_port_caps(device, port))

// Sites: 4
@ib_cm@
expression device, port;
@@
-	rdma_ib_or_roce(device, port)
+	cap_ib_cm(rdma_port_caps(device, port))

// Sites: 1
@lid_address@
expression device, port;
@@
-	rdma_protocol_ib(device, port)
+	cap_lid_address(rdma_port_caps(device, port))
