/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Verbs objects and the data path.
 *
 * Posting only copies the request into a ring. The QP's work item then takes
 * sim_lock and plays both ends: it copies the data straight into the receiver's
 * memory and makes both completions. So no kernel consumer is called back from
 * within a verb. A program's own system call does that work for it.
 */
#ifndef SIM_VERBS_H
#define SIM_VERBS_H

#include "ring.h"
#include "sim.h"

#define SIM_FIRST_QPN		2
#define SIM_MAX_QPN		(IB_MULTICAST_QPN - 1)
#define SIM_MAX_QP		(SIM_MAX_QPN - SIM_FIRST_QPN + 1)
#define SIM_MAX_WR		SZ_16K
#define SIM_MAX_SGE		32
#define SIM_MAX_INLINE		512
#define SIM_MAX_CQE		SZ_256K
#define SIM_MAX_RD_ATOMIC	16
#define SIM_MAX_MR_PAGES	512
#define SIM_MAX_LSO_HEADER	128
/* For a completion whose byte_len is undefined */
#define SIM_POISON_LENGTH	0xdeadbeef

/* A key is an MR's index above a tag of 8 bits, which the consumer chooses. */
#define SIM_KEY_INDEX(key)	((key) >> 8)
#define SIM_MAX_MR		SIM_KEY_INDEX(U32_MAX)

struct sim_pd {
	struct ib_pd ibpd;
	struct sim_charge charge;
};

struct sim_ah {
	struct ib_ah ibah;
	struct sim_charge charge;
	u32 number;
	struct rdma_ah_attr attr;
	struct sim_av av;
};

/* sim_lock guards @limit. */
struct sim_srq {
	struct ib_srq ibsrq;
	struct sim_ring ring;
	u32 max_sge;
	u32 limit;
};

struct sim_cqe {
	struct ib_wc wc;
	/* The slots of the send queue that polling it frees; 0 for a receive */
	u32 sends;
	/* The address handle that must last until then, or 0 */
	u32 ah;
};

struct sim_opcode {
	u8 qp_types;
	u8 completion;
	u8 remote_access;
	/* What both ends' ports need for it, on a connected QP */
	u64 verbs;
};

struct sim_send_wqe {
	u64 wr_id;
	u64 length;
	unsigned long posted;
	enum ib_wr_opcode opcode;
	int flags;
	__be32 imm_data;
	u32 invalidate_rkey;
	union {
		struct {
			/* The responder's memory, with the R_Key as its key */
			struct ib_sge remote;
			u64 compare_add;
			u64 swap;
		};
		struct {
			u32 key;
			int access;
		} reg;
		struct {
			/* As on irdma and bnxt_re, only the handle's number */
			u32 ah;
			u32 qpn;
			u32 qkey;
			u16 pkey_index;
			u16 hlen;
			u16 mss;
		} ud;
	};
	int num_sge;
	/* An LSO request's header follows the last entry. Inline data takes their place. */
	struct ib_sge sge[];
};

struct sim_recv_wqe {
	u64 wr_id;
	u64 length;
	int num_sge;
	struct ib_sge sge[];
};

/* How far a QP's oldest send has come */
struct sim_progress {
	unsigned long resume;
	bool paused;
	bool delayed;
	u8 retries;
	u8 rnr_retries;
	/* Of its data, those that crossed before one was lost */
	u32 packets;
};

/*
 * The send queue's lock guards @unsignaled_posts, and sim_lock everything from
 * @port on. @port and @attr.qp_state are also read without it, and so are
 * written with WRITE_ONCE().
 */
struct sim_qp {
	struct ib_qp ibqp;
	struct sim_context *owner;
	struct ib_qp_cap cap;
	u32 create_flags;
	bool signal_all;
	struct sim_ring sq;
	struct sim_ring rq;
	struct delayed_work work;
	atomic_t sends_outstanding;
	u32 unsignaled_posts;

	struct sim_port *port;
	struct ib_qp_attr attr;
	struct sim_av av;
	bool established;
	bool left_srq;
	/* Sends that have run since the last completion */
	u32 unreported;
	struct sim_progress oldest;
};

/* @packet.av points at @av. */
struct sim_datagram {
	struct sim_packets packet;
	struct sim_av av;
	const struct sim_send_wqe *wqe;
	void *frame;
	u32 src_qpn;
	u32 dest_qpn;
	u32 qkey;
};

struct sim_mcast_member {
	struct list_head node;
	struct sim_charge charge;
	struct sim_qp *qp;
	union ib_gid gid;
	u16 lid;
	u32 attachments;
};

/* A position in a scatter list that sim_sges_valid() has accepted, or in a buffer. */
struct sim_cursor {
	struct sim_dev *dev;
	const struct ib_sge *sge;
	u32 sge_used;
	void *ptr;
	size_t left;
};

#define SIM_SGE_CURSOR(qp, list) \
	((struct sim_cursor){ .dev = to_sim_dev((qp)->ibqp.device), .sge = (list) })
#define SIM_BUFFER_CURSOR(buffer, size) \
	((struct sim_cursor){ .ptr = (buffer), .left = (size) })

static inline struct sim_qp *to_sim_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct sim_qp, ibqp);
}

static inline struct sim_srq *to_sim_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct sim_srq, ibsrq);
}

static inline struct sim_pd *to_sim_pd(struct ib_pd *ibpd)
{
	return container_of(ibpd, struct sim_pd, ibpd);
}

/* The program that made @pd and so what is in it, or NULL. */
static inline struct sim_context *sim_owner(struct ib_pd *pd)
{
	return to_sim_pd(pd)->charge.context;
}

static inline struct sim_ah *to_sim_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct sim_ah, ibah);
}

static inline bool sim_qp_is_connected(const struct sim_qp *qp)
{
	return qp->ibqp.qp_type == IB_QPT_RC || qp->ibqp.qp_type == IB_QPT_UC;
}

static inline bool sim_qp_is_mad(const struct sim_qp *qp)
{
	return qp->ibqp.qp_type == IB_QPT_SMI || qp->ibqp.qp_type == IB_QPT_GSI;
}

static inline bool sim_qp_can_receive(const struct sim_qp *qp)
{
	return qp->attr.qp_state >= IB_QPS_RTR && qp->attr.qp_state != IB_QPS_ERR;
}

static inline u32 sim_source_lid(const struct sim_packets *packets)
{
	const struct sim_port *from = packets->from;

	if (packets->av->dlid == SIM_PERMISSIVE_LID)
		return SIM_PERMISSIVE_LID;
	return from->lid | (packets->av->path_bits & (BIT(from->lmc) - 1));
}

/* post.c */
extern const struct ib_device_ops sim_post_ops;
extern const struct sim_opcode sim_opcodes[];

static inline int sim_remote_access(const struct sim_send_wqe *wqe)
{
	return sim_opcodes[wqe->opcode].remote_access;
}

/* Whether the data comes from the responder: a read or an atomic */
static inline bool sim_fetches(const struct sim_send_wqe *wqe)
{
	return sim_remote_access(wqe) & (IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_ATOMIC);
}

/* The requester's side of the data */
static inline struct sim_cursor sim_payload(struct sim_qp *qp, const struct sim_send_wqe *wqe)
{
	if (wqe->flags & IB_SEND_INLINE)
		return SIM_BUFFER_CURSOR((void *)wqe->sge, wqe->length);
	return SIM_SGE_CURSOR(qp, wqe->sge);
}

/* agent.c */
extern const struct ib_device_ops sim_agent_ops;
bool sim_switch_receive(struct sim_port *port, struct sim_datagram *datagram);

/* ah.c */
extern const struct ib_device_ops sim_ah_ops;
int sim_av_init(struct sim_av *av, struct ib_device *ibdev, const struct rdma_ah_attr *attr);
bool sim_ah_read(struct sim_dev *dev, u32 number, struct sim_av *av);

/* cq.c */
extern const struct ib_device_ops sim_cq_ops;
void sim_cq_push(struct ib_cq *ibcq, const struct sim_cqe *cqe, bool solicited);
void sim_cq_notify(void);
void sim_cq_purge(struct ib_cq *ibcq, const struct ib_qp *ibqp);

/* interrupt.c */
void sim_interrupt(void (*handler)(struct ib_event *event, void *context), struct ib_event *event,
		   void *context);

/* mcast.c */
extern const struct ib_device_ops sim_mcast_ops;
bool sim_mcast_matches(const struct sim_mcast_member *member, const union ib_gid *gid, u32 lid);

/* mr.c */
extern const struct ib_device_ops sim_mr_ops;
bool sim_mr_register(struct ib_pd *pd, u32 key, int access);
bool sim_mr_can_invalidate(struct ib_pd *pd, u32 key);
void sim_mr_invalidate(struct ib_pd *pd, u32 key);
bool sim_sges_valid(struct ib_pd *pd, const struct ib_sge *sge, int num_sge, int access);
void sim_copy(struct sim_cursor *to, struct sim_cursor *from, size_t length);

/* qp.c */
extern const struct ib_device_ops sim_qp_ops;
struct sim_qp *sim_qp_find(struct sim_port *port, u32 qpn);
void sim_qp_set_state(struct sim_qp *qp, enum ib_qp_state state);
void sim_qp_event(struct sim_qp *qp, enum ib_event_type type);
void sim_misuse(struct sim_qp *qp, const char *what);

/* srq.c */
extern const struct ib_device_ops sim_srq_ops;
void sim_srq_check_limit(struct sim_srq *srq, u32 left);

/* wr.c */
void sim_wr_run(struct sim_qp *qp);
void sim_wr_work(struct work_struct *work);
int sim_send_pause(struct sim_qp *qp, unsigned long when);
int sim_send_delay(struct sim_qp *qp, const struct sim_send_wqe *wqe, struct sim_packets packets);
const struct sim_recv_wqe *sim_recv_peek(struct sim_qp *qp);
enum ib_wc_status sim_recv_check(struct sim_qp *qp, const struct sim_recv_wqe *wqe, u32 length);
void sim_recv_complete(struct sim_qp *qp, const struct sim_send_wqe *send, const struct ib_wc *wc);

/* connected.c and datagram.c: return the completion's status, or -EAGAIN after a pause. */
int sim_connected_send(struct sim_qp *qp, const struct sim_send_wqe *wqe);
int sim_datagram_send(struct sim_qp *qp, const struct sim_send_wqe *wqe);

/* offload.c */
void sim_offload_set_checksums(void *frame, u32 length);
bool sim_offload_checksums_ok(void *frame, u32 length);
bool sim_offload_can_segment(const void *header, u32 hlen);
void sim_offload_segment(void *frame, u32 length, u32 index, u32 offset, bool last);

#endif /* SIM_VERBS_H */
