/* SPDX-License-Identifier: GPL-2.0 */
/* Connecting the two ends of sim_rig.h, and requests from the near end to the far end's MR. */
#ifndef RDMA_CAPS_SIM_CONNECTION_H
#define RDMA_CAPS_SIM_CONNECTION_H

#include <linux/scatterlist.h>

#include "fixtures/sim_rig.h"

#define PSN		0xfffffe
#define MR_OFFSET	100
#define MR_LENGTH	(2 * PAGE_SIZE)

/* All zero is a sound RC connection over IB that retries once. */
struct link {
	const char *name;
	struct rig_path path;
	bool uc;
	u16 pkey_index;
	u32 wrong_qpn;
	u32 wrong_psn;
	bool patient;
	bool stay_in_rtr;
	bool no_rd_atomic;
	bool no_dest_rd_atomic;
	enum ib_mtu far_mtu;
};

static const struct link sound;

static inline void connect_end(struct kunit *test, struct rig_end *end, struct rig_end *other,
			       const struct link *link, const struct rig_path *path)
{
	int rtr = IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN;
	int rts = IB_QP_STATE | IB_QP_SQ_PSN;
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_RTR,
		.path_mtu = end == &far_end && link->far_mtu ? link->far_mtu : IB_MTU_1024,
		.max_rd_atomic = !link->no_rd_atomic,
		.max_dest_rd_atomic = !link->no_dest_rd_atomic,
		.dest_qp_num = other->qp->qp_num + link->wrong_qpn,
		.rq_psn = PSN,
		.sq_psn = PSN + link->wrong_psn,
		.min_rnr_timer = 1,
		.timeout = !link->patient,
		.retry_cnt = 1,
		.rnr_retry = link->patient ? 7 : 1,
	};

	if (!link->uc) {
		rtr |= IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER;
		rts |= IB_QP_MAX_QP_RD_ATOMIC | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY;
	}
	rig_ah_attr(end, path, &attr.ah_attr);
	KUNIT_ASSERT_EQ(test, ib_modify_qp(end->qp, &attr, rtr), 0);
	if (link->stay_in_rtr && end == &far_end)
		return;

	attr.qp_state = IB_QPS_RTS;
	KUNIT_ASSERT_EQ(test, ib_modify_qp(end->qp, &attr, rts), 0);
}

static inline void connect(struct kunit *test, const struct link *link)
{
	enum ib_qp_type type = link->uc ? IB_QPT_UC : IB_QPT_RC;
	struct rig_path path = link->path;

	path.port = path.port ?: RIG_IB;
	rig_create_qp(&near_end, type, path.port, link->pkey_index);
	rig_create_qp(&far_end, type, path.port, link->pkey_index);
	connect_end(test, &near_end, &far_end, link, &path);
	connect_end(test, &far_end, &near_end, link, &path);
}

/* The MR is the end of page 2, all of page 0 and the start of page 3. */
static inline u32 mr_to_buffer(u32 offset)
{
	static const u8 pages[] = { 2, 0, 3 };

	offset += MR_OFFSET;
	return pages[offset / PAGE_SIZE] * PAGE_SIZE + offset % PAGE_SIZE;
}

static inline enum ib_wc_status register_mr(struct kunit *test, struct rig_end *end, int access)
{
	struct ib_reg_wr wr = { .wr.opcode = IB_WR_REG_MR, .mr = end->mr, .access = access };
	struct scatterlist sg[3];

	sg_init_table(sg, 3);
	sg_set_buf(&sg[0], end->buffer + mr_to_buffer(0), PAGE_SIZE - MR_OFFSET);
	sg_set_buf(&sg[1], end->buffer, PAGE_SIZE);
	sg_set_buf(&sg[2], end->buffer + 3 * PAGE_SIZE, MR_OFFSET);
	KUNIT_EXPECT_EQ(test, ib_dma_map_sg(end->device, sg, 3, DMA_BIDIRECTIONAL), 3);
	KUNIT_EXPECT_EQ(test, ib_map_mr_sg(end->mr, sg, 3, NULL, PAGE_SIZE), 3);
	ib_update_fast_reg_key(end->mr, ib_inc_rkey(end->mr->rkey));
	wr.key = end->mr->rkey;
	return rig_send(end, &wr.wr).status;
}

static inline enum ib_wc_status invalidate(struct rig_end *end, u32 key)
{
	struct ib_send_wr wr = { .opcode = IB_WR_LOCAL_INV, .ex.invalidate_rkey = key };

	return rig_send(end, &wr).status;
}

/* A request of the near end's for the start of the far end's MR. */
static inline struct ib_rdma_wr request(enum ib_wr_opcode opcode, struct ib_sge *sge)
{
	struct ib_rdma_wr wr = {
		.wr = { .wr_id = 7, .opcode = opcode, .sg_list = sge, .num_sge = 1 },
		.remote_addr = far_end.mr->iova,
		.rkey = far_end.mr->rkey,
	};

	if (opcode == IB_WR_SEND_WITH_INV)
		wr.wr.ex.invalidate_rkey = wr.rkey;
	else
		wr.wr.ex.imm_data = RIG_IMM;
	return wr;
}

static inline struct ib_wc run(enum ib_wr_opcode opcode, u32 length)
{
	struct ib_sge sge = rig_sge(&near_end, 0, length);
	struct ib_rdma_wr wr = request(opcode, &sge);

	return rig_send(&near_end, &wr.wr);
}

static inline int post(enum ib_wr_opcode opcode, int flags)
{
	struct ib_sge sge = rig_sge(&near_end, 0, 1);
	struct ib_rdma_wr wr = request(opcode, &sge);

	wr.wr.send_flags = flags;
	return ib_post_send(near_end.qp, &wr.wr, NULL);
}

static inline void connect_with_mr(struct kunit *test)
{
	connect(test, &sound);
	KUNIT_ASSERT_EQ(test, register_mr(test, &far_end, RIG_ALL_ACCESS), 0);
}

#endif /* RDMA_CAPS_SIM_CONNECTION_H */
