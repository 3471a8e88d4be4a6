// SPDX-License-Identifier: GPL-2.0
/*
 * RC and UC. A message arrives whole or not at all, and every check comes
 * before the first byte moves. The responder's functions return the status
 * that an RC requester would learn from the acknowledgment, or its absence.
 */
#include "verbs.h"

#define SIM_PSN_MASK		GENMASK(23, 0)
#define SIM_RNR_FOREVER		7

static u32 sim_path_mtu(const struct sim_qp *qp)
{
	return ib_mtu_enum_to_int(qp->attr.path_mtu);
}

/* @length bytes as @qp sends them */
static struct sim_packets sim_packets_of(struct sim_qp *qp, u32 length)
{
	return (struct sim_packets){
		.from = qp->port,
		.av = &qp->av,
		.count = DIV_ROUND_UP(length, sim_path_mtu(qp)) ?: 1,
		.length = length,
		.size = min(length, sim_path_mtu(qp)),
		.pkey = qp->port->pkeys[qp->attr.pkey_index],
	};
}

/*
 * Send those of @packets that have not crossed yet, and return the port that now
 * has them all, or NULL. As RC goes back only to the lost packet, and counts its
 * retries anew whenever it gains ground, a long message survives a lossy cable.
 */
static struct sim_port *sim_carry(struct sim_packets *packets, struct sim_progress *progress)
{
	u32 done = min(progress->packets, packets->count - 1), left = packets->count - done;
	struct sim_port *port;

	packets->count = left;
	packets->length -= done * packets->size;
	port = sim_route(packets);
	if (port && packets->count == left) {
		progress->packets = 0;
		return port;
	}

	if (port) {
		progress->packets = done + packets->count;
		progress->retries = 0;
	}
	sim_count(packets, port, true);
	return NULL;
}

/* Whether the responder's acknowledgments would come back to @qp. They are never lost. */
static bool sim_answers(struct sim_qp *responder, struct sim_qp *qp)
{
	struct sim_packets ack = sim_packets_of(responder, 0);
	u16 vlan;

	ack.count = 0;
	return responder->attr.dest_qp_num == qp->ibqp.qp_num &&
	       responder->attr.rq_psn == qp->attr.sq_psn &&
	       sim_route(&ack) == qp->port && sim_accepts(qp->port, &ack, &vlan);
}

static struct sim_qp *sim_find_responder(struct sim_qp *qp, struct sim_port *port,
					 const struct sim_packets *request, u32 length)
{
	struct sim_qp *responder;
	u16 vlan, index;

	/* For a read, it is the response that has to fit. */
	if (!port->dev || !sim_accepts(port, request, &vlan) ||
	    min(length, sim_path_mtu(qp)) > ib_mtu_enum_to_int(min(port->mtu, qp->port->mtu)))
		return NULL;

	responder = sim_qp_find(port, qp->attr.dest_qp_num);
	if (!responder || responder->ibqp.qp_type != qp->ibqp.qp_type ||
	    responder->av.wire != qp->av.wire)
		return NULL;

	if (!sim_port_check_pkey(port, request->pkey, responder->attr.pkey_index,
				 responder->attr.pkey_index, &index))
		return NULL;

	return qp->ibqp.qp_type == IB_QPT_UC || sim_answers(responder, qp) ? responder : NULL;
}

static enum ib_wc_status sim_respond_send(struct sim_qp *responder, struct sim_qp *qp,
					  const struct sim_send_wqe *wqe,
					  const struct sim_recv_wqe *recv)
{
	bool invalidate = wqe->opcode == IB_WR_SEND_WITH_INV;
	struct ib_wc wc = { .byte_len = wqe->length };
	struct sim_cursor from = sim_payload(qp, wqe);
	struct ib_pd *pd = responder->ibqp.pd;

	wc.status = sim_recv_check(responder, recv, wqe->length);
	if (!wc.status && invalidate && !sim_mr_can_invalidate(pd, wqe->invalidate_rkey))
		wc.status = IB_WC_MW_BIND_ERR;

	if (!wc.status) {
		sim_copy(&SIM_SGE_CURSOR(responder, recv->sge), &from, wqe->length);
		if (invalidate)
			sim_mr_invalidate(pd, wqe->invalidate_rkey);
	}
	sim_recv_complete(responder, wqe, &wc);

	if (!wc.status)
		return IB_WC_SUCCESS;
	return wc.status == IB_WC_LOC_LEN_ERR ? IB_WC_REM_INV_REQ_ERR : IB_WC_REM_OP_ERR;
}

/* A fault that no receive completion can report. UC only drops the message. */
static enum ib_wc_status sim_responder_fail(struct sim_qp *responder, enum ib_wc_status status)
{
	if (responder->ibqp.qp_type == IB_QPT_RC) {
		sim_qp_set_state(responder, IB_QPS_ERR);
		sim_qp_event(responder, status == IB_WC_REM_ACCESS_ERR ?
					IB_EVENT_QP_ACCESS_ERR : IB_EVENT_QP_REQ_ERR);
	}
	return status;
}

/* sim_lock makes it atomic among QPs, though not against a CPU. */
static void sim_atomic(struct sim_cursor *local, struct sim_cursor *remote,
		       const struct sim_send_wqe *wqe)
{
	struct sim_cursor target = *remote;
	u64 old, new;

	sim_copy(&SIM_BUFFER_CURSOR(&old, sizeof(old)), remote, sizeof(old));
	new = wqe->opcode == IB_WR_ATOMIC_FETCH_AND_ADD ? old + wqe->compare_add : wqe->swap;
	if (wqe->opcode == IB_WR_ATOMIC_FETCH_AND_ADD || old == wqe->compare_add)
		sim_copy(&target, &SIM_BUFFER_CURSOR(&new, sizeof(new)), sizeof(new));
	sim_copy(local, &SIM_BUFFER_CURSOR(&old, sizeof(old)), sizeof(old));
}

static enum ib_wc_status sim_respond_rdma(struct sim_qp *responder, struct sim_qp *qp,
					  const struct sim_send_wqe *wqe)
{
	struct sim_cursor remote = SIM_SGE_CURSOR(responder, &wqe->remote);
	struct sim_cursor local = sim_payload(qp, wqe);
	int access = sim_remote_access(wqe);

	if (sim_fetches(wqe) && !responder->attr.max_dest_rd_atomic) {
		sim_misuse(responder, "a read or atomic came, and max_dest_rd_atomic is 0");
		return sim_responder_fail(responder, IB_WC_REM_INV_REQ_ERR);
	}
	if (!(responder->attr.qp_access_flags & access) ||
	    (access == IB_ACCESS_REMOTE_ATOMIC && !IS_ALIGNED(wqe->remote.addr, sizeof(u64))))
		return sim_responder_fail(responder, IB_WC_REM_INV_REQ_ERR);
	if (!sim_sges_valid(responder->ibqp.pd, &wqe->remote, 1, access))
		return sim_responder_fail(responder, IB_WC_REM_ACCESS_ERR);

	if (sim_fetches(wqe)) {
		struct sim_packets response = sim_packets_of(responder, wqe->length);

		if (!sim_carry(&response, &qp->oldest))
			return IB_WC_RETRY_EXC_ERR;
		sim_count(&response, qp->port, true);
	}

	if (access == IB_ACCESS_REMOTE_ATOMIC)
		sim_atomic(&local, &remote, wqe);
	else if (access == IB_ACCESS_REMOTE_READ)
		sim_copy(&local, &remote, wqe->length);
	else
		sim_copy(&remote, &local, wqe->length);

	if (wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM)
		sim_recv_complete(responder, wqe, &(struct ib_wc){ .byte_len = wqe->length });
	return IB_WC_SUCCESS;
}

static enum ib_wc_status sim_respond(struct sim_qp *responder, struct sim_qp *qp,
				     const struct sim_send_wqe *wqe)
{
	u32 mtu = sim_path_mtu(qp), responder_mtu = sim_path_mtu(responder);
	const struct sim_recv_wqe *recv;

	/* This is how a CM learns of a connection whose last message was lost. */
	if (responder->attr.qp_state == IB_QPS_RTR && !responder->established) {
		responder->established = true;
		sim_qp_event(responder, IB_EVENT_COMM_EST);
	}

	if (sim_opcodes[wqe->opcode].verbs & responder->port->config.lacks)
		return sim_responder_fail(responder, IB_WC_REM_INV_REQ_ERR);

	/* Every packet but the last must be as long as its receiver's path MTU, and none longer. */
	if (mtu != responder_mtu && wqe->length > min(mtu, responder_mtu)) {
		sim_misuse(qp, "its path MTU differs from its peer's");
		return sim_fetches(wqe) ? IB_WC_LOC_LEN_ERR :
					  sim_responder_fail(responder, IB_WC_REM_INV_REQ_ERR);
	}

	if (sim_remote_access(wqe) && wqe->opcode != IB_WR_RDMA_WRITE_WITH_IMM)
		return sim_respond_rdma(responder, qp, wqe);

	recv = sim_recv_peek(responder);
	if (!recv)
		return IB_WC_RNR_RETRY_EXC_ERR;
	if (wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM)
		return sim_respond_rdma(responder, qp, wqe);
	return sim_respond_send(responder, qp, wqe, recv);
}

/* Codes 2 to 31, then 0, stand for 20, 30, 40, 60, 80 ... 655,360 us. Code 1 is under a jiffy. */
static unsigned long sim_rnr_delay(u8 code)
{
	code = code ?: 32;
	return usecs_to_jiffies(5 * ((2 + code % 2) << (code / 2)));
}

static unsigned long sim_ack_timeout(u8 exponent)
{
	return nsecs_to_jiffies(4096ULL << exponent) + 1;
}

/* Return @status if it is final, or else pause for another attempt. */
static int sim_retry(struct sim_qp *qp, const struct sim_qp *responder, enum ib_wc_status status)
{
	const struct ib_qp_attr *attr = &qp->attr;
	unsigned long delay;

	/* A timeout of 0 never expires, but the message goes once the way is clear. */
	if (status == IB_WC_RETRY_EXC_ERR && !attr->timeout)
		delay = HZ / 10;
	else if (status == IB_WC_RETRY_EXC_ERR && qp->oldest.retries++ < attr->retry_cnt)
		delay = sim_ack_timeout(attr->timeout);
	else if (status == IB_WC_RNR_RETRY_EXC_ERR &&
		 (attr->rnr_retry == SIM_RNR_FOREVER || qp->oldest.rnr_retries++ < attr->rnr_retry))
		delay = sim_rnr_delay(responder->attr.min_rnr_timer);
	else
		return status;
	return sim_send_pause(qp, jiffies + delay);
}

int sim_connected_send(struct sim_qp *qp, const struct sim_send_wqe *wqe)
{
	struct sim_packets request = sim_packets_of(qp, sim_fetches(wqe) ? 0 : wqe->length);
	enum ib_wc_status status = IB_WC_RETRY_EXC_ERR;
	struct sim_qp *responder = NULL;
	struct sim_port *port;

	if (sim_fetches(wqe) && !qp->attr.max_rd_atomic) {
		sim_misuse(qp, "a read or atomic was posted, and max_rd_atomic is 0");
		return IB_WC_LOC_QP_OP_ERR;
	}
	if (sim_send_delay(qp, wqe, request))
		return -EAGAIN;

	/* The progress of a read is its response's. */
	port = sim_carry(&request, sim_fetches(wqe) ? &(struct sim_progress){} : &qp->oldest);
	if (port) {
		responder = sim_find_responder(qp, port, &request, wqe->length);
		if (responder)
			status = sim_respond(responder, qp, wqe);
		sim_count(&request, port, !status);
	}
	if (status && qp->ibqp.qp_type == IB_QPT_RC)
		return sim_retry(qp, responder, status);

	qp->attr.sq_psn = (qp->attr.sq_psn + sim_packets_of(qp, wqe->length).count) & SIM_PSN_MASK;
	if (responder)
		responder->attr.rq_psn = qp->attr.sq_psn;
	return IB_WC_SUCCESS;
}
