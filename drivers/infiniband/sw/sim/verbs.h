/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Verbs objects and the data path.
 *
 * Posting only copies the request into a ring. The QP's work item then takes
 * sim_link_lock() and plays both ends: it copies the data straight into the
 * receiver's memory and makes both completions. So no consumer is called back
 * from within a verb, and a CQ's handler never runs twice at once.
 */
#ifndef SIM_VERBS_H
#define SIM_VERBS_H

#include "ring.h"
#include "sim.h"

#define SIM_MAX_QPN		(IB_MULTICAST_QPN - 1)
#define SIM_MAX_WR		SZ_16K
#define SIM_MAX_SGE		32
#define SIM_MAX_CQE		SZ_256K
#define SIM_MAX_RD_ATOMIC	16
#define SIM_MAX_MR_PAGES	512
#define SIM_MAX_LSO_HEADER	128

/* A key is an MR's index above a tag of 8 bits, which the consumer chooses. */
#define SIM_KEY_INDEX(key)	((key) >> 8)
#define SIM_MAX_MR		SIM_KEY_INDEX(U32_MAX)

struct sim_ah {
	struct ib_ah ibah;
	struct rdma_ah_attr attr;
	struct sim_av av;
};

struct sim_send_wqe {
	u64 wr_id;
	u64 length;
	enum ib_wr_opcode opcode;
	enum ib_wc_opcode completion;
	int flags;
	__be32 imm_data;
	u32 invalidate_rkey;
	union {
		/* The responder's memory, with the R_Key as its key */
		struct ib_sge remote;
		struct {
			u32 key;
			int access;
		} reg;
		struct {
			struct sim_av av;
			u32 qpn;
			u32 qkey;
			u16 pkey_index;
			u16 hlen;
			u16 mss;
		} ud;
	};
	int num_sge;
	/* An LSO request's header follows the last entry. */
	struct ib_sge sge[];
};

struct sim_recv_wqe {
	u64 wr_id;
	u64 length;
	int num_sge;
	struct ib_sge sge[];
};

/*
 * The device's lock guards everything from @port on. @port and @attr.qp_state
 * are also read without it, and so are written with WRITE_ONCE().
 */
struct sim_qp {
	struct ib_qp ibqp;
	struct ib_qp_cap cap;
	u32 create_flags;
	bool signal_all;
	struct sim_ring sq;
	struct sim_ring rq;
	struct delayed_work work;

	struct sim_port *port;
	struct ib_qp_attr attr;
	struct sim_av av;
	bool established;
	/* Of the oldest send */
	u8 retries;
	u8 rnr_retries;
};

struct sim_mcast_member {
	struct list_head node;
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

/* ah.c */
extern const struct ib_device_ops sim_ah_ops;
int sim_av_init(struct sim_av *av, struct ib_device *ibdev, const struct rdma_ah_attr *attr);

/* cq.c */
extern const struct ib_device_ops sim_cq_ops;
void sim_cq_push(struct ib_cq *ibcq, const struct ib_wc *wc, bool solicited);
void sim_cq_purge(struct ib_cq *ibcq, const struct ib_qp *ibqp);

/* mcast.c */
extern const struct ib_device_ops sim_mcast_ops;
bool sim_mcast_matches(const struct sim_mcast_member *member, const union ib_gid *gid, u32 lid);

/* mr.c */
extern const struct ib_device_ops sim_mr_ops;
bool sim_mr_register(struct sim_qp *qp, u32 key, int access);
bool sim_mr_can_invalidate(struct sim_qp *qp, u32 key);
void sim_mr_invalidate(struct sim_qp *qp, u32 key);
bool sim_sges_valid(struct sim_qp *qp, const struct ib_sge *sge, int num_sge, int access);
void sim_copy(struct sim_cursor *to, struct sim_cursor *from, size_t length);

/* qp.c */
extern const struct ib_device_ops sim_qp_ops;
struct sim_qp *sim_qp_find(struct sim_port *port, u32 qpn);
void sim_qp_set_state(struct sim_qp *qp, enum ib_qp_state state);
void sim_qp_event(struct sim_qp *qp, enum ib_event_type type);

/* post.c */
extern const struct ib_device_ops sim_post_ops;

/* wr.c */
void sim_wr_work(struct work_struct *work);
enum ib_wc_status sim_recv_check(struct sim_qp *qp, const struct sim_recv_wqe *wqe, u32 length);
void sim_recv_complete(struct sim_qp *qp, const struct sim_send_wqe *send, struct ib_wc *wc);

/* connected.c */
int sim_connected_send(struct sim_qp *qp, const struct sim_send_wqe *wqe);

/* datagram.c */
enum ib_wc_status sim_datagram_send(struct sim_qp *qp, const struct sim_send_wqe *wqe);

/* offload.c */
void sim_offload_set_checksums(void *frame, u32 length);
bool sim_offload_checksums_ok(void *frame, u32 length);
bool sim_offload_can_segment(const void *header, u32 hlen);
void sim_offload_segment(void *frame, u32 length, u32 index, u32 offset, bool last);

#endif /* SIM_VERBS_H */
