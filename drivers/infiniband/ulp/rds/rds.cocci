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
typedef bool;
@@
 struct rds_transport {
 ...
	int (*xmit_atomic)(...);
+	bool (*expects_atomics)(struct rds_connection *conn);
 ...
 };

// 1 if the connection's latest port has atomics, -1 if not, and 0 before it has had one.
// Sites: 1
@kept_in_connection@
@@
 struct rds_connection {
 ...
	int c_npaths;
+	int c_atomics;
 ...
 };

// The test moves to where only an atomic pays for it.
// Sites: 1
@test_of_each_message@
expression wanted, conn;
statement refuse;
@@
-	if (wanted && !conn->c_trans->xmit_atomic) refuse

// Sites: 1
@ask@
@@
+static bool rds_conn_has_atomics(struct rds_connection *conn)
+{
+	int known = READ_ONCE(conn->c_atomics);
+
+	if (likely(known > 0))
+		return true;
+	return !known && conn->c_trans->expects_atomics &&
+	       conn->c_trans->expects_atomics(conn);
+}
+
 int rds_cmsg_atomic(...) { ... }

// Sites: 1
@test_of_atomic@
identifier rs, rm, args;
@@
 int rds_cmsg_atomic(struct rds_sock *rs, struct rds_message *rm, ...) {
 <+...
+	if (!rds_conn_has_atomics(rm->m_conn_path->cp_conn))
+		return -EOPNOTSUPP;
+
	args = CMSG_DATA(...);
 ...+>
 }

// Sites: 1
@keep@
expression ic, rds_ibdev;
@@
	ic->i_pd = rds_ibdev->pd;
+	WRITE_ONCE(conn->c_atomics, rds_ib_id_has_atomics(ic->i_cm_id) ? 1 : -1);

// Sites: 1
@answer@
@@
+static bool rds_ib_expects_atomics(struct rds_connection *conn)
+{
+	return rds_ib_address_has_atomics(&conn->c_laddr, conn->c_dev_if);
+}
+
 static void rds_ib_unregister_client(void) { ... }

// Sites: 1
@offer_answer@
identifier transport, post;
@@
 struct rds_transport transport = {
	.xmit_atomic = post,
+	.expects_atomics = rds_ib_expects_atomics,
 };
