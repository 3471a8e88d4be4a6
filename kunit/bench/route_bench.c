// SPDX-License-Identifier: GPL-2.0
/* What one route costs, given as "query=", and with "verbs=1" what the QP calls cost. */

#include <linux/module.h>
#include <net/addrconf.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "bench.h"
#include "fixtures/qp_probe.h"

static char query[128];
module_param_string(query, query, sizeof(query), 0);
static bool verbs;
module_param(verbs, bool, 0);

/* How programs pick a GID: look at every slot. */
static noinline int scan(struct ib_device *device, const struct ib_gid_attr *wanted)
{
	int slots = ib_port_immutable_read(device, 1)->gid_tbl_len;
	const struct ib_gid_attr *attr;
	int index, found = -1;

	for (index = 0; index < slots; index++) {
		attr = rdma_get_gid_attr(device, 1, index);
		if (IS_ERR(attr))
			continue;
		if (attr->gid_type == wanted->gid_type &&
		    !memcmp(&attr->gid, &wanted->gid, sizeof(attr->gid)))
			found = index;
		rdma_put_gid_attr(attr);
	}
	return found;
}

static void scan_all(const struct ib_gid_attr *wanted)
{
	struct ib_device *device;
	unsigned long index;

	xa_for_each(&probe_devices, index, device)
		bench_use(scan(device, wanted));
}

static void choose_ipv6_source(const struct rdma_route_query *question, int ifindex)
{
	const struct sockaddr_in6 *dst = (const struct sockaddr_in6 *)question->dst;
	struct net_device *ndev = dev_get_by_index(question->net, ifindex);
	struct in6_addr src;

	WARN_ON(ipv6_dev_get_saddr(question->net, ndev, &dst->sin6_addr, 0, &src));
	dev_put(ndev);
}

static int bench_route(const struct rdma_route_query *question)
{
	static struct rdma_route_result route, again;
	static char text[RDMA_ROUTE_TEXT_LEN];
	int err = rdma_route_get(question, &route);

	bench("route", 10, rdma_route_get(question, &again); rdma_route_put(&again));
	if (err) {
		pr_info("bench: cause %s\n", rdma_route_cause_name(route.cause));
		bench("text", 10, rdma_route_text(&route, text, sizeof(text)));
		bench("names", 1000, bench_use(rdma_route_cause_name(route.cause));
		      bench_use(rdma_route_reason_name(route.reason)));
		return 0;
	}

	pr_info("bench: cause ok\n");
	pr_info("bench: index %u\n", route.sgid_attr->index);
	bench("scan", 2, bench_use(scan(route.device, route.sgid_attr)));
	bench("scan_all", 1, scan_all(route.sgid_attr));
	if (question->dst && question->dst->sa_family == AF_INET6)
		bench("source", 2, choose_ipv6_source(question, route.ifindex));
	if (question->dst)
		bench("cm", 2, WARN_ON(probe_cm_resolve(question, NULL, 0)));
	bench("stale", 1000, bench_branch(rdma_route_stale(&route)));
	bench("stale_mainline", 1000, rcu_read_lock();
	      bench_branch(IS_ERR(rdma_read_gid_attr_ndev_rcu(route.sgid_attr)));
	      rcu_read_unlock());
	bench("protocol", 1000,
	      bench_use(rdma_route_protocol(route.device, route.port, 0, true, NULL, NULL)));
	rdma_route_put(&route);
	return 0;
}

static void resolved(int status, struct sockaddr *src, struct rdma_dev_addr *addr, void *done)
{
	WARN_ON(status);
	complete(done);
}

/* Mainline's one exported way to a peer's MAC, and then the cheapest to a known GID's row. */
static void mainline_ah_attr(struct probe_end *end, struct rdma_endpoint *peer,
			     struct rdma_ah_attr *attr)
{
	struct rdma_dev_addr addr = { .net = end->qp.net, .bound_dev_if = end->route.ifindex };
	struct sockaddr_storage src, dst;
	DECLARE_COMPLETION_ONSTACK(done);

	rdma_gid2ip((struct sockaddr *)&src, &end->endpoint.gid);
	rdma_gid2ip((struct sockaddr *)&dst, &peer->gid);
	if (!WARN_ON(rdma_resolve_ip((struct sockaddr *)&src, (struct sockaddr *)&dst, &addr, 1000,
				     resolved, false, &done)))
		wait_for_completion(&done);

	*attr = (struct rdma_ah_attr){ .type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = end->qp.port };
	ether_addr_copy(attr->roce.dmac, addr.dst_dev_addr);
	rdma_move_grh_sgid_attr(attr, &peer->gid, 0, addr.hoplimit, 0,
				rdma_find_gid_by_port(end->pd->device, &end->endpoint.gid,
						      IB_GID_TYPE_ROCE_UDP_ENCAP, end->qp.port,
						      NULL));
}

static void destroy_ah(struct ib_ah *ah)
{
	if (!WARN_ON(IS_ERR(ah)))
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
}

static void destroy_qp(struct ib_qp *qp)
{
	if (!WARN_ON(IS_ERR(qp)))
		ib_destroy_qp(qp);
}

static int bench_datagrams(struct probe_end *end, struct rdma_endpoint *peer)
{
	struct ib_ah *ah = rdma_qp_create_ah(&end->qp, NULL, &end->endpoint);
	union rdma_network_hdr *header = (void *)end->buffer;
	int err = PTR_ERR_OR_ZERO(ah) ?: probe_end_send(end, end, ah);
	struct rdma_ah_attr attr;
	struct rdma_qp_attr got;
	struct rdma_qp qp = {};

	destroy_ah(ah);
	if (err)
		return err;
	/* A real completion, made to look as if it came from the peer. */
	memcpy(&header->roce4grh.saddr, peer->gid.raw + 12, 4);

	bench("create", 10, WARN_ON(rdma_qp_create(&qp, end->pd, &end->init));
	      rdma_qp_destroy(&qp));
	bench("create_mainline", 10, destroy_qp(ib_create_qp(end->pd, &end->init.ib)));
	bench("query", 1000, rdma_qp_query(&end->qp, &got));
	bench("ah", 10, destroy_ah(rdma_qp_create_ah(&end->qp, &end->endpoint, peer)));
	bench("ah_unpinned", 10, destroy_ah(rdma_qp_create_ah(&end->qp, NULL, peer)));
	bench("ah_mainline", 10, mainline_ah_attr(end, peer, &attr);
	      destroy_ah(rdma_create_ah(end->pd, &attr, RDMA_CREATE_AH_SLEEPABLE));
	      rdma_destroy_ah_attr(&attr));
	bench("reply", 10, WARN_ON(rdma_wc_path(&end->reader, &end->wc, header, &end->path));
	      destroy_ah(rdma_qp_create_reply_ah(&end->qp, &end->path)));
	bench("reply_mainline", 10,
	      destroy_ah(ib_create_ah_from_wc(end->pd, &end->wc, &header->ibgrh, end->qp.port)));
	return 0;
}

static void back_to_init(struct probe_end *end)
{
	WARN_ON(probe_end_set_state(end, IB_QPS_RESET, 0) ||
		probe_end_set_state(end, IB_QPS_INIT,
				    IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS));
}

/* Each round goes back to INIT; the script takes off what that costs. */
static int bench_connection(struct probe_end *end, struct rdma_endpoint *peer)
{
	struct ib_qp_attr attr;
	int mask;

	probe_rtr_attr(&attr, &mask);
	bench("reset", 10, back_to_init(end));
	bench("rtr", 10, WARN_ON(rdma_qp_modify_rtr(&end->qp, &end->endpoint, peer, &attr, mask));
	      back_to_init(end));
	attr.qp_state = IB_QPS_RTR;
	mask |= IB_QP_STATE | IB_QP_AV | IB_QP_DEST_QPN;
	bench("rtr_mainline", 10, mainline_ah_attr(end, peer, &attr.ah_attr);
	      WARN_ON(ib_modify_qp(end->qp.qp, &attr, mask));
	      rdma_destroy_ah_attr(&attr.ah_attr); back_to_init(end));
	return 0;
}

static int bench_verbs(void)
{
	struct probe_end *end = probe_end_open(query);
	struct rdma_endpoint peer;
	int err;

	if (IS_ERR(end))
		return PTR_ERR(end);
	peer = end->endpoint;
	rdma_ip2gid((struct sockaddr *)&end->args.dst, &peer.gid);
	err = end->args.qp_type == IB_QPT_UD ? bench_datagrams(end, &peer) :
					       bench_connection(end, &peer);
	probe_end_close(end);
	return err;
}

static int __init route_bench_init(void)
{
	struct probe_args args;
	int err;

	/* A thousand new addresses leave work behind, which would count in a long call. */
	sched_set_fifo(current);
	strreplace(query, '+', ' ');
	if (verbs)
		return bench_verbs();
	err = probe_parse(query, &args) ?: bench_route(&args.query);
	probe_release(&args);
	return err;
}

static void __exit route_bench_exit(void)
{
}

module_init(route_bench_init);
module_exit(route_bench_exit);

MODULE_DESCRIPTION("Instruction counts of routes and the QP wrapper");
MODULE_LICENSE("GPL");
