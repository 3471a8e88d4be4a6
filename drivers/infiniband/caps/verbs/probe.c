// SPDX-License-Identifier: GPL-2.0
/*
 * Asking a peer which protocols reach it. All of it runs in the caller's thread, which
 * polls: so nothing outlives the call, and each wait sees a kill or a device's removal.
 */

#include <linux/random.h>
#include <linux/slab.h>
#include <rdma/ib_mad.h>

#include "../rules/probe.h"
#include "verbs.h"

#define INBOXES		4

struct lane;

struct inbox {
	struct ib_cqe cqe;
	struct lane *lane;
	struct ib_sge sge;
	/* A datagram that overflows its buffer fails the QP, so there is room for any. */
	struct {
		u8 header[RDMA_WC_HEADER_LEN];
		union {
			struct caps_mad mad;
			u8 room[CAPS_MAX_MTU];
		};
	} data __aligned(COMPAT_DMA_MINALIGN);
};

/* The QP that asks by one protocol. */
struct lane {
	struct probe *probe;
	struct rdma_qp qp;
	struct ib_ah *ah;
	struct ib_cqe sent;
	struct ib_sge sge;
	struct inbox *inboxes[INBOXES];
	struct caps_mad request __aligned(COMPAT_DMA_MINALIGN);
};

struct probe {
	struct rdma_route_query query;	/* of this very route */
	const struct rdma_route_result *route;
	ktime_t start;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct rdma_wc_reader reader;

	/* The current round: with the subnet administrator, and then with the peer. */
	struct rdma_endpoint to;
	u16 pkey_index;
	u8 sl;
	struct caps_round round;
	struct lane *lanes[RDMA_PROTO_COUNT];
	struct caps_mad reply;
};

static u32 elapsed_ms(const struct probe *probe)
{
	return ktime_ms_delta(ktime_get(), probe->start);
}

/* Whether the route is worth waiting for. Other clients' remove() may be waiting for us. */
static int check_route(const struct rdma_route_result *route)
{
	bool leaving;

	down_read(&caps_devices_rwsem);
	leaving = caps_device_is_leaving(route->owner);
	up_read(&caps_devices_rwsem);
	return leaving || rdma_route_stale(route) ? -ESTALE : 0;
}

static int pause(const struct probe *probe)
{
	schedule_timeout_killable(1);
	return fatal_signal_pending(current) ? -EINTR : check_route(probe->route);
}

/*
 * Sets the GID to send to. Returns -EAGAIN until the next hop has answered. No netdev is
 * held between two calls, as IPoIB's removal would wait for it.
 */
static int find_neighbour(struct probe *probe, union ib_gid *dgid)
{
	struct caps_net_flow flow = {};
	u8 address[MAX_ADDR_LEN];
	int err;

	err = caps_route_errno(caps_flow_from_query(&flow, &probe->query));
	if (!err && (!flow.entry || flow.ip.multicast))
		err = -EINVAL;
	if (!err)
		err = caps_flow_link_address(&flow, false, address);
	if (!err && flow.ndev->type == ARPHRD_INFINIBAND)
		memcpy(dgid, address + CAPS_IPOIB_GID_OFFSET, sizeof(*dgid));
	else
		memcpy(dgid, &flow.ip.dst, sizeof(*dgid));
	caps_flow_put(&flow);
	return err;
}

static int await_neighbour(struct probe *probe, union ib_gid *dgid)
{
	int err;

	while ((err = find_neighbour(probe, dgid)) == -EAGAIN) {
		if (elapsed_ms(probe) >= CAPS_NEIGHBOUR_MS)
			return -EAGAIN;
		err = pause(probe);
		if (err)
			break;
	}
	return err;
}

static int map(struct ib_pd *pd, struct ib_sge *sge, void *data, u32 length,
	       enum dma_data_direction direction)
{
	u64 addr = ib_dma_map_single(pd->device, data, length, direction);

	if (ib_dma_mapping_error(pd->device, addr))
		return -ENOMEM;
	*sge = (struct ib_sge){ .addr = addr, .length = length, .lkey = pd->local_dma_lkey };
	return 0;
}

static void unmap(struct ib_pd *pd, const struct ib_sge *sge, enum dma_data_direction direction)
{
	if (sge->length)
		ib_dma_unmap_single(pd->device, sge->addr, sge->length, direction);
}

static int post_inbox(struct inbox *inbox)
{
	struct ib_recv_wr wr = { .wr_cqe = &inbox->cqe, .sg_list = &inbox->sge, .num_sge = 1 };
	struct ib_qp *qp = inbox->lane->qp.qp;

	ib_dma_sync_single_for_device(qp->device, inbox->sge.addr, inbox->sge.length,
				      DMA_FROM_DEVICE);
	return ib_post_recv(qp, &wr, NULL);
}

static bool is_from_addressee(const struct inbox *inbox, const struct ib_wc *wc)
{
	const struct probe *probe = inbox->lane->probe;
	struct rdma_wc_addr src;

	if (rdma_wc_src_addr(&probe->reader, wc, inbox->data.header, &src) ||
	    rdma_wc_src_qp(&probe->reader, wc) != CAPS_GSI_QPN ||
	    src.protocol != inbox->lane->qp.protocol)
		return false;
	if (probe->to.lid)
		return src.lid == probe->to.lid;
	return !memcmp(&src.gid, &probe->to.gid, sizeof(src.gid));
}

static void received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct inbox *inbox = container_of(wc->wr_cqe, struct inbox, cqe);
	struct lane *lane = inbox->lane;
	struct probe *probe = lane->probe;

	if (wc->status != IB_WC_SUCCESS)
		return;

	ib_dma_sync_single_for_cpu(cq->device, inbox->sge.addr, inbox->sge.length, DMA_FROM_DEVICE);
	if (is_from_addressee(inbox, wc) && wc->byte_len >= RDMA_WC_HEADER_LEN &&
	    caps_mad_answers(&inbox->data.mad, wc->byte_len - RDMA_WC_HEADER_LEN, &lane->request)) {
		probe->reply = inbox->data.mad;
		caps_round_note(&probe->round, lane->qp.protocol, elapsed_ms(probe));
	}
	post_inbox(inbox);
}

/* A send that fails is one more packet that got no answer. */
static void sent(struct ib_cq *cq, struct ib_wc *wc)
{
}

static int add_inbox(struct lane *lane, struct inbox **slot)
{
	struct inbox *inbox = kzalloc(sizeof(*inbox), GFP_KERNEL);

	if (!inbox)
		return -ENOMEM;

	*slot = inbox;
	inbox->lane = lane;
	inbox->cqe.done = received;
	return map(lane->probe->pd, &inbox->sge, &inbox->data, sizeof(inbox->data),
		   DMA_FROM_DEVICE) ?: post_inbox(inbox);
}

/* Whatever this returns, the lane needs close_lane(). */
static int open_lane(struct probe *probe, enum rdma_protocol protocol,
		     const struct caps_mad *request)
{
	struct rdma_qp_init_attr attr = {
		.ib = {
			.qp_type = IB_QPT_UD,
			.port_num = probe->route->port,
			.send_cq = probe->cq,
			.recv_cq = probe->cq,
			.cap = { CAPS_MAX_TRIES, INBOXES, 1, 1 },
			.sq_sig_type = IB_SIGNAL_ALL_WR,
		},
		.net = probe->query.net,
		.ifindex = probe->route->ifindex,
		.protocol = protocol,
		.sl = probe->sl,
		.flags = RDMA_QP_NO_WAIT | RDMA_QP_TRY_GATEWAY,
	};
	struct lane *lane = kzalloc(sizeof(*lane), GFP_KERNEL);
	int err;

	if (!lane)
		return -ENOMEM;

	probe->lanes[protocol] = lane;
	lane->probe = probe;
	lane->sent.done = sent;
	lane->request = *request;
	err = map(probe->pd, &lane->sge, &lane->request, sizeof(*request), DMA_TO_DEVICE) ?:
	      rdma_qp_create(&lane->qp, probe->pd, &attr) ?:
	      rdma_qp_start_ud(&lane->qp, probe->pkey_index, CAPS_GSI_QKEY);
	for (int i = 0; i < INBOXES && !err; i++)
		err = add_inbox(lane, &lane->inboxes[i]);
	return err;
}

static void close_lane(struct lane *lane)
{
	struct ib_pd *pd = lane->probe->pd;

	rdma_qp_destroy(&lane->qp);
	if (lane->ah)
		rdma_destroy_ah(lane->ah, RDMA_DESTROY_AH_SLEEPABLE);
	for (int i = 0; i < INBOXES && lane->inboxes[i]; i++) {
		unmap(pd, &lane->inboxes[i]->sge, DMA_FROM_DEVICE);
		kfree(lane->inboxes[i]);
	}
	unmap(pd, &lane->sge, DMA_TO_DEVICE);
	kfree(lane);
}

static int send_request(struct lane *lane)
{
	const struct rdma_endpoint from = { .gid = lane->probe->route->sgid_attr->gid };
	struct ib_ud_wr wr = {
		.wr = { .wr_cqe = &lane->sent, .sg_list = &lane->sge, .num_sge = 1,
			.opcode = IB_WR_SEND },
		.remote_qpn = CAPS_GSI_QPN,
		.remote_qkey = CAPS_GSI_QKEY,
	};

	wr.ah = lane->ah ?: rdma_qp_create_ah(&lane->qp, &from, &lane->probe->to);
	if (IS_ERR(wr.ah))
		return PTR_ERR(wr.ah);
	lane->ah = wr.ah;
	return ib_post_send(lane->qp.qp, &wr.wr, NULL);
}

static int run_round(struct probe *probe)
{
	struct caps_round *round = &probe->round;
	int err;

	for (;;) {
		for (u32 due = caps_round_due(round, elapsed_ms(probe)); due; due &= due - 1) {
			err = send_request(probe->lanes[__ffs(due)]);
			/* A full table may have the source's GID in one version only. */
			if (err == -EADDRNOTAVAIL && __ffs(due) != round->wanted)
				round->asked &= ~BIT(__ffs(due));
			else if (err && err != -EAGAIN)
				return err;
		}

		err = pause(probe);
		if (err)
			return err;
		ib_process_cq_direct(probe->cq, probe->cq->cqe);
		if (caps_round_is_over(round, elapsed_ms(probe)))
			return 0;
	}
}

/* Send @request to QP1 of @probe->to by each of its protocols. Each round has a CQ of its own. */
static int ask(struct probe *probe, const struct caps_mad *request)
{
	u32 protocols = probe->to.protocols;
	int err = 0;

	probe->cq = ib_alloc_cq(probe->pd->device, NULL,
				hweight32(protocols) * (CAPS_MAX_TRIES + INBOXES), 0,
				IB_POLL_DIRECT);
	if (IS_ERR(probe->cq))
		return PTR_ERR(probe->cq);

	for (u32 left = protocols; left && !err; left &= left - 1)
		err = open_lane(probe, __ffs(left), request);
	probe->round = caps_round_start(protocols, probe->route->protocol, elapsed_ms(probe));
	err = err ?: run_round(probe);

	for (int protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++) {
		if (probe->lanes[protocol])
			close_lane(probe->lanes[protocol]);
		probe->lanes[protocol] = NULL;
	}
	ib_free_cq(probe->cq);
	return err;
}

/* Leaves the subnet administrator's answer in @probe->reply. */
static int ask_for_path(struct probe *probe, const union ib_gid *dgid, struct caps_mad *request)
{
	const struct rdma_route_result *route = probe->route;
	struct ib_port_attr attr;
	int err;

	err = ib_query_port(route->device, route->port, &attr) ?:
	      ib_find_cached_pkey(route->device, route->port, IB_DEFAULT_PKEY_FULL,
				  &probe->pkey_index);
	if (err)
		return err;

	probe->sl = attr.sm_sl;
	probe->to = (struct rdma_endpoint){ .protocols = BIT(RDMA_PROTO_IB), .lid = attr.sm_lid };
	probe->to.gid.global.subnet_prefix = route->sgid_attr->gid.global.subnet_prefix;
	probe->to.gid.global.interface_id = cpu_to_be64(IB_SA_WELL_KNOWN_GUID);
	caps_format_path_query(request, get_random_u64(), &route->sgid_attr->gid, dgid,
			       route->pkey);
	return ask(probe, request);
}

static int ask_peer(struct probe *probe, struct rdma_endpoint *peer,
		    struct rdma_probe_result *result)
{
	struct caps_mad request;
	int err;

	if (probe->route->protocol == RDMA_PROTO_IB) {
		err = ask_for_path(probe, &peer->gid, &request);
		result->cause = RDMA_PROBE_NO_PATH;
		if (err || !caps_read_path(&probe->reply, peer, &probe->sl))
			return err;
	}

	probe->to = *peer;
	probe->pkey_index = probe->route->pkey_index;
	caps_format_probe(&request, get_random_u64());
	err = ask(probe, &request);
	if (!err)
		*result = caps_round_verdict(&probe->round);
	return err;
}

/* The caller keeps the device from being removed. */
static int use_device(struct probe *probe, struct rdma_endpoint *peer,
		      struct rdma_probe_result *result)
{
	const struct rdma_route_result *route = probe->route;
	int err;

	probe->pd = ib_alloc_pd(route->device, 0);
	if (IS_ERR(probe->pd))
		return PTR_ERR(probe->pd);

	err = rdma_wc_reader_init(&probe->reader, route->device, route->port, IB_QPT_UD,
				  RDMA_WC_SRC_ADDR | RDMA_WC_SRC_QP, NULL) ?:
	      ask_peer(probe, peer, result);
	rdma_wc_reader_destroy(&probe->reader);
	ib_dealloc_pd(probe->pd);
	return err;
}

static int run_probe(struct probe *probe, u32 protocols, struct rdma_probe_result *result)
{
	struct rw_semaphore *in_use = &probe->route->owner->in_use;
	struct rdma_endpoint peer = { .protocols = protocols };
	int err;

	err = await_neighbour(probe, &peer.gid);
	if (err)
		return err == -EAGAIN ? 0 : err;

	if (!down_read_trylock(in_use))
		return -ESTALE;
	err = check_route(probe->route) ?: use_device(probe, &peer, result);
	up_read(in_use);
	return err;
}

/**
 * rdma_route_probe() - ask a route's peer which protocols reach it
 * @query: what @route was asked with; its destination is one host
 * @route: from rdma_route_get()
 * @result: gets the verdict, unless there is an error
 *
 * Each protocol of the port is tried, even RoCE v1 behind a gateway, which may be the
 * peer itself. Nothing is remembered. A peer that answers takes milliseconds, a mismatch
 * half a second and silence two, after up to 2.2 seconds for the next hop.
 *
 * The caller need not keep the device registered: a removal ends the probe at once.
 *
 * Context: Process context, but not an &struct ib_event_handler. May sleep, killably.
 * Return: 0 if there is a verdict; -EINVAL if @route is a refusal, or the destination
 * is missing or a group; -EOPNOTSUPP unless the port is InfiniBand or RoCE and has UD
 * QPs for the kernel; -ESTALE if the route's GID or device goes; -EINTR if the task is
 * killed; or an error of the routing table or the driver.
 */
int rdma_route_probe(const struct rdma_route_query *query, const struct rdma_route_result *route,
		     struct rdma_probe_result *result)
{
	struct sockaddr_in6 src = { .sin6_family = AF_INET6, .sin6_addr = route->src };
	struct rdma_probe_result found = { RDMA_PROBE_NO_HOST, route->protocol };
	struct rdma_caps caps;
	struct probe *probe;
	int err;

	might_sleep();
	if (!route->device || !query->net || !query->dst)
		return -EINVAL;
	caps = route->owner->record.ports[route->port];
	if (!caps_probed_protocols(caps) || !cap_ud(caps) || !cap_kernel_verbs(caps))
		return -EOPNOTSUPP;

	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return -ENOMEM;

	probe->query = (struct rdma_route_query){ query->net, query->dst, (struct sockaddr *)&src,
						  route->ifindex };
	probe->route = route;
	probe->start = ktime_get();
	err = check_route(route) ?: run_probe(probe, caps_probed_protocols(caps), &found);
	kfree(probe);
	if (!err)
		*result = found;
	return err;
}
EXPORT_SYMBOL_GPL(rdma_route_probe);
