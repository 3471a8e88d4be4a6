// SPDX-License-Identifier: GPL-2.0
// Make RDS ask for the IB CM, and refuse an atomic that its port cannot post.

// Sites: 1
@gate_in_add@
identifier device;
statement refuse, again;
@@
 rds_ib_add_one(struct ib_device *device) {
 <+...
	if (
-	    device->node_type != RDMA_NODE_IB_CA
+	    rdma_needs_check_device(device, &rds_needs)
	) refuse
-	if (!(device->attrs.device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS)) again
 ...+>
 }

// rdma_filter_event() takes their place.
// Sites: 2
@gates_in_handler@
symbol device;
expression id;
statement refuse;
@@
-	if (id->device->node_type != RDMA_NODE_IB_CA) refuse

// Sites: 1
@gate_in_bind@
expression id;
@@
-	id->device->node_type != RDMA_NODE_IB_CA
+	rdma_check_id(id, &rds_needs, RDMA_PROTO_UNSPEC, NULL)

// Sites: 1
@new_operation@
typedef bool, u64;
@@
 struct rds_transport {
 ...
	int (*xmit_atomic)(...);
+	bool (*lacks_atomics)(struct rds_connection *conn);
 ...
 };

// Sites: 1
@ask_transport@
expression wanted, conn;
@@
	wanted &&
-	!conn->c_trans->xmit_atomic
+	(!conn->c_trans->xmit_atomic || conn->c_trans->lacks_atomics(conn))

// Sites: 1
@record_in_connection@
@@
 struct rds_ib_connection {
 ...
	struct rds_ib_device *rds_ibdev;
+	u64 i_caps;
 ...
 };

// Sites: 1
@keep_record@
expression ic, rds_ibdev;
@@
	ic->i_pd = rds_ibdev->pd;
+	WRITE_ONCE(ic->i_caps, rdma_port_caps(ic->i_cm_id->device, ic->i_cm_id->port_num).bits);

// Sites: 1
@answer@
@@
+static bool rds_ib_lacks_atomics(struct rds_connection *conn)
+{
+	const struct rds_ib_connection *ic = conn->c_transport_data;
+	struct rdma_caps kept = { READ_ONCE(ic->i_caps) };
+
+	return rds_ib_port_lacks_atomics(kept, &conn->c_laddr, conn->c_dev_if);
+}
+
 static void rds_ib_unregister_client(void) { ... }

// Sites: 1
@offer_answer@
identifier transport, post;
@@
 struct rds_transport transport = {
	.xmit_atomic = post,
+	.lacks_atomics = rds_ib_lacks_atomics,
 };
