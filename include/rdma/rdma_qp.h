/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_QP_H
#define RDMA_QP_H

#include <rdma/rdma_caps.h>

struct rdma_endpoint;
struct rdma_ud_path;

/**
 * DOC: Queue pairs
 *
 * A &struct ib_qp has no protocol: each packet follows the type of its source
 * GID. A &struct rdma_qp remembers the protocol that was chosen when the QP was
 * created, and picks source GIDs of that protocol. Posting, polling and every
 * other transition use the ordinary verbs on &rdma_qp.qp.
 */

/**
 * enum rdma_qp_flag - how a QP's address vectors find a RoCE peer's next hop
 * @RDMA_QP_NO_WAIT: fail with -EAGAIN while it is sought, and do not wait for it
 * @RDMA_QP_TRY_GATEWAY: send RoCE v1 to a gateway, which works if that is the peer itself
 */
enum rdma_qp_flag {
	RDMA_QP_NO_WAIT		= BIT(0),
	RDMA_QP_TRY_GATEWAY	= BIT(1),
};

/**
 * struct rdma_qp - a QP and its protocol, embedded in the ULP's own state
 * @qp: the QP
 * @net: the namespace whose addresses it uses
 * @ifindex: the netdev or VRF that it sends to peers by, or 0
 * @port: its port
 * @protocol: its protocol, whatever becomes of the port's default
 * @sl: the service level of its handles to peers
 * @traffic_class: their traffic class
 * @flags: &enum rdma_qp_flag bits
 *
 * All are immutable from rdma_qp_create() to rdma_qp_destroy().
 */
struct rdma_qp {
	struct ib_qp *qp;
	struct net *net;
	int ifindex;
	u32 port;
	enum rdma_protocol protocol;
	u8 sl;
	u8 traffic_class;
	u8 flags;
};

/**
 * struct rdma_qp_init_attr - what a QP is created with
 * @ib: as for ib_create_qp(); its port_num must be set
 * @net: the namespace, which the caller keeps alive as long as the QP
 * @ifindex: on RoCE, the netdev or VRF to send to peers by, or 0 for any. A
 *	link-local address is often on several: give the route's netdev.
 * @protocol: the protocol, or RDMA_PROTO_UNSPEC for the port's default
 * @cred: the user who named @protocol; NULL if the kernel did
 * @sl: for rdma_qp_create_ah(), the service level; on RoCE, the VLAN priority
 * @traffic_class: for rdma_qp_create_ah(), the traffic class or type of service
 * @flags: &enum rdma_qp_flag bits
 */
struct rdma_qp_init_attr {
	struct ib_qp_init_attr ib;
	struct net *net;
	int ifindex;
	enum rdma_protocol protocol;
	const struct cred *cred;
	u8 sl;
	u8 traffic_class;
	u8 flags;
};

/**
 * struct rdma_qp_attr - what ib_query_qp() cannot tell
 * @protocol: the protocol that the QP sends by, replies apart
 * @max_lso: the largest IB_WR_LSO send of that protocol and QP type, in bytes,
 *	or 0. Posting one also takes IB_QP_CREATE_IPOIB_UD_LSO at creation.
 */
struct rdma_qp_attr {
	enum rdma_protocol protocol;
	u32 max_lso;
};

int __rdma_qp_create(struct rdma_qp *qp, struct ib_pd *pd, struct rdma_qp_init_attr *attr,
		     const char *caller);

/**
 * rdma_qp_create() - create a QP that keeps to one protocol
 * @qp: filled in on success
 * @pd: the protection domain
 * @attr: the attributes; @attr->ib.cap is updated as by ib_create_qp()
 *
 * "rdma resource" shows the calling module as the QP's owner.
 *
 * Context: Process context. May sleep.
 * Return: 0; -EINVAL without a namespace, for an unknown flag, or if the port has no such
 * service level; -ENODEV if the namespace has no such port; -EOPNOTSUPP if the port lacks the
 * QP type or the protocol; -EPERM if the user may not override the default; or an error of
 * ib_create_qp().
 */
static inline int rdma_qp_create(struct rdma_qp *qp, struct ib_pd *pd,
				 struct rdma_qp_init_attr *attr)
{
	return __rdma_qp_create(qp, pd, attr, KBUILD_MODNAME);
}

int rdma_qp_start_ud(const struct rdma_qp *qp, u16 pkey_index, u32 qkey);
int rdma_qp_destroy(struct rdma_qp *qp);
void rdma_qp_query(const struct rdma_qp *qp, struct rdma_qp_attr *attr);

int rdma_qp_modify_rtr(const struct rdma_qp *qp, const struct rdma_endpoint *local,
		       const struct rdma_endpoint *peer, struct ib_qp_attr *attr, int mask);
struct ib_ah *rdma_qp_create_ah(const struct rdma_qp *qp, const struct rdma_endpoint *local,
				const struct rdma_endpoint *peer);
struct ib_ah *rdma_qp_create_reply_ah(const struct rdma_qp *qp, const struct rdma_ud_path *path);

#endif /* RDMA_QP_H */
