// SPDX-License-Identifier: GPL-2.0
/* The QP and endpoint calls, towards 192.0.2.2, which the script makes a known neighbour. */

#include <linux/etherdevice.h>
#include <linux/module.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_endpoint.h>

#include "bench.h"
#include "fixtures/datagram.h"

/* These calls allocate, so their counts vary. */
#define TRIES		32

#define RTR_MASK	(IB_QP_PATH_MTU | IB_QP_RQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC | \
			 IB_QP_MIN_RNR_TIMER)

static struct rdma_route_result route;
static struct rdma_endpoint local, peer;
static struct rdma_wc_reader reader;
static struct datagram datagram;
static struct ib_pd *pd;
static struct rdma_qp qp;

static struct rdma_qp_init_attr init = {
	.ib.cap = { .max_send_wr = 2, .max_recv_wr = 2, .max_send_sge = 1, .max_recv_sge = 1 },
	.net = &init_net,
};

static void resolved(int status, struct sockaddr *src, struct rdma_dev_addr *addr, void *done)
{
	WARN_ON(status);
	complete(done);
}

/* The caller holds its source GID already. rdma_resolve_ip() is ib_core's way to a peer's MAC. */
static void mainline_ah_attr(struct rdma_ah_attr *attr)
{
	struct rdma_dev_addr addr = { .net = &init_net, .bound_dev_if = route.ifindex };
	struct sockaddr_storage src, dst;
	DECLARE_COMPLETION_ONSTACK(done);

	rdma_gid2ip((struct sockaddr *)&src, &local.gid);
	rdma_gid2ip((struct sockaddr *)&dst, &peer.gid);
	if (!WARN_ON(rdma_resolve_ip((struct sockaddr *)&src, (struct sockaddr *)&dst, &addr,
				     MSEC_PER_SEC, resolved, false, &done)))
		wait_for_completion(&done);

	*attr = (struct rdma_ah_attr){ .type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = route.port };
	ether_addr_copy(attr->roce.dmac, addr.dst_dev_addr);
	rdma_ah_set_grh(attr, &peer.gid, 0, route.sgid_attr->index, addr.hoplimit, 0);
	attr->grh.sgid_attr = route.sgid_attr;
}

static struct ib_ah *mainline_ah(void)
{
	struct rdma_ah_attr attr;

	mainline_ah_attr(&attr);
	return rdma_create_ah(pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

static struct ib_ah *our_ah(void)
{
	return rdma_qp_create_ah(&qp, &local, &peer);
}

static struct ib_ah *mainline_reply_ah(void)
{
	return ib_create_ah_from_wc(pd, &datagram.wc, &datagram.hdr.ibgrh, route.port);
}

static struct ib_ah *our_reply_ah(void)
{
	struct rdma_ud_path path;
	int err = rdma_wc_path(&reader, &datagram.wc, &datagram.hdr, &path);

	return err ? ERR_PTR(err) : rdma_qp_create_reply_ah(&qp, &path);
}

static bool same_address(const struct rdma_ah_attr *a, const struct rdma_ah_attr *b)
{
	return !memcmp(&a->grh.dgid, &b->grh.dgid, sizeof(a->grh.dgid)) &&
	       a->grh.sgid_attr == b->grh.sgid_attr && a->grh.hop_limit == b->grh.hop_limit &&
	       is_valid_ether_addr(a->roce.dmac) && ether_addr_equal(a->roce.dmac, b->roce.dmac);
}

/* rxe's queries leave out the MAC address, so these two note what the driver is given. */
static int (*driver_create_ah)(struct ib_ah *ah, struct rdma_ah_init_attr *attr,
			       struct ib_udata *udata);
static int (*driver_modify_qp)(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			       struct ib_udata *udata);
static struct rdma_ah_attr given;

static int watch_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata)
{
	given = *attr->ah_attr;
	return driver_create_ah(ah, attr, udata);
}

static int watch_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			   struct ib_udata *udata)
{
	given = attr->ah_attr;
	return driver_modify_qp(ibqp, attr, mask, udata);
}

static void destroy_ah(struct ib_ah *ah)
{
	if (!WARN_ON(IS_ERR(ah)))
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
}

static __always_inline void count_ah(const char *name, struct ib_ah *(*mainline)(void),
				     struct ib_ah *(*ours)(void))
{
	struct rdma_ah_attr wanted;
	struct ib_ah *ah;

	driver_create_ah = route.device->ops.create_ah;
	route.device->ops.create_ah = watch_create_ah;
	destroy_ah(mainline());
	wanted = given;
	given = (struct rdma_ah_attr){};
	destroy_ah(ours());
	route.device->ops.create_ah = driver_create_ah;
	bench_agree(name, same_address(&wanted, &given));

	bench_pair(name, TRIES, 1, ah = mainline(), ah = ours(), destroy_ah(ah));
}

static int count_datagram_calls(void)
{
	int err;

	init.ib.qp_type = IB_QPT_UD;
	err = rdma_qp_create(&qp, pd, &init);
	if (err)
		return err;

	datagram_init(&datagram, IB_QPT_UD);
	datagram_ipv4(&datagram, 1, peer.gid, local.gid);
	datagram_flag(&datagram, RDMA_NETWORK_IPV4);
	err = rdma_wc_reader_init(&reader, route.device, route.port, IB_QPT_UD, RDMA_WC_PATH, NULL);
	if (!err) {
		count_ah("ah", mainline_ah, our_ah);
		count_ah("reply", mainline_reply_ah, our_reply_ah);
	}
	rdma_wc_reader_destroy(&reader);
	rdma_qp_destroy(&qp);
	return err;
}

static void mainline_rtr(void)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_RTR,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer.qpn,
	};

	mainline_ah_attr(&attr.ah_attr);
	WARN_ON(ib_modify_qp(qp.qp, &attr, RTR_MASK | IB_QP_STATE | IB_QP_AV | IB_QP_DEST_QPN));
}

static void our_rtr(void)
{
	struct ib_qp_attr attr = { .path_mtu = IB_MTU_1024 };

	WARN_ON(rdma_qp_modify_rtr(&qp, &local, &peer, &attr, RTR_MASK));
}

static void back_to_init(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RESET, .port_num = route.port };

	WARN_ON(ib_modify_qp(qp.qp, &attr, IB_QP_STATE));
	attr.qp_state = IB_QPS_INIT;
	WARN_ON(ib_modify_qp(qp.qp, &attr,
			     IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS));
}

static int count_rtr(void)
{
	struct rdma_ah_attr wanted;
	int err;

	init.ib.qp_type = IB_QPT_RC;
	err = rdma_qp_create(&qp, pd, &init);
	if (err)
		return err;

	driver_modify_qp = route.device->ops.modify_qp;
	route.device->ops.modify_qp = watch_modify_qp;
	back_to_init();
	mainline_rtr();
	wanted = given;
	back_to_init();
	our_rtr();
	route.device->ops.modify_qp = driver_modify_qp;
	bench_agree("rtr", same_address(&wanted, &given));

	back_to_init();
	bench_pair("rtr", TRIES, 1, mainline_rtr(), our_rtr(), back_to_init());
	return rdma_qp_destroy(&qp);
}

static void finish_create(void)
{
	if (WARN_ON(IS_ERR_OR_NULL(qp.qp)))
		return;

	bench_agree("create", qp.qp->qp_type == IB_QPT_RC && qp.qp->pd == pd);
	WARN_ON(ib_destroy_qp(qp.qp));
	qp.qp = NULL;
}

static void count_create(void)
{
	init.ib.qp_type = IB_QPT_RC;
	bench_pair("create", TRIES, 1, qp.qp = ib_create_qp(pd, &init.ib),
		   rdma_qp_create(&qp, pd, &init), finish_create());
}

static void count_endpoints(void)
{
	enum rdma_endpoint_fault fault;
	u8 wire[RDMA_ENDPOINT_LEN];
	struct rdma_match match;

	bench("describe", 1, WARN_ON(rdma_endpoint_describe(&local, route.sgid_attr, 0)));
	bench("exchange", 10, WARN_ON(rdma_endpoint_encode(&local, wire, &fault));
	      WARN_ON(rdma_endpoint_decode(&peer, wire, sizeof(wire), &fault));
	      WARN_ON(!rdma_endpoint_match(&local, &peer, &match)));
	peer.gid = gid_of("192.0.2.2");
	peer.qpn = 0x123;
}

static int count_verbs(void)
{
	struct ib_cq *cq = ib_alloc_cq(route.device, NULL, 8, 0, IB_POLL_DIRECT);
	int err;

	if (IS_ERR(cq))
		return PTR_ERR(cq);

	init.ib.send_cq = cq;
	init.ib.recv_cq = cq;
	init.ib.port_num = route.port;
	count_create();
	err = count_datagram_calls();
	if (!err)
		err = count_rtr();
	ib_free_cq(cq);
	return err;
}

static int __init qp_bench_init(void)
{
	struct rdma_route_query query = { .net = &init_net };
	int err = rdma_route_get(&query, &route);

	if (err)
		return err;

	/* Otherwise whether a woken worker preempts this task varies between runs. */
	sched_set_fifo(current);

	count_endpoints();
	pd = ib_alloc_pd(route.device, 0);
	err = PTR_ERR_OR_ZERO(pd);
	if (!err) {
		err = count_verbs();
		ib_dealloc_pd(pd);
	}
	rdma_route_put(&route);
	return err;
}
module_init(qp_bench_init);

static void __exit qp_bench_exit(void)
{
}
module_exit(qp_bench_exit);

MODULE_DESCRIPTION("Instruction counts of the QP and endpoint calls");
MODULE_LICENSE("GPL");
