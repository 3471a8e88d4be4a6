// SPDX-License-Identifier: GPL-2.0
/* RC and UC on the simulator, and the faults that it must report. Run by sim-device.sh. */
#include <linux/delay.h>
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
static const struct link patient = { .patient = true };
static const struct link unreliable = { .uc = true };
static const struct link half_open = { .stay_in_rtr = true };

static void connect_end(struct kunit *test, struct rig_end *end, struct rig_end *other,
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

static void connect(struct kunit *test, const struct link *link)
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
static u32 mr_to_buffer(u32 offset)
{
	static const u8 pages[] = { 2, 0, 3 };

	offset += MR_OFFSET;
	return pages[offset / PAGE_SIZE] * PAGE_SIZE + offset % PAGE_SIZE;
}

static enum ib_wc_status register_mr(struct kunit *test, struct rig_end *end, int access)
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

static enum ib_wc_status invalidate(struct rig_end *end, u32 key)
{
	struct ib_send_wr wr = { .opcode = IB_WR_LOCAL_INV, .ex.invalidate_rkey = key };

	return rig_send(end, &wr).status;
}

/* A request of the near end's for the start of the far end's MR. */
static struct ib_rdma_wr request(enum ib_wr_opcode opcode, struct ib_sge *sge)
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

static struct ib_wc run(enum ib_wr_opcode opcode, u32 length)
{
	struct ib_sge sge = rig_sge(&near_end, 0, length);
	struct ib_rdma_wr wr = request(opcode, &sge);

	return rig_send(&near_end, &wr.wr);
}

static int post(enum ib_wr_opcode opcode, int flags)
{
	struct ib_sge sge = rig_sge(&near_end, 0, 1);
	struct ib_rdma_wr wr = request(opcode, &sge);

	wr.wr.send_flags = flags;
	return ib_post_send(near_end.qp, &wr.wr, NULL);
}

static bool mr_equals_near_buffer(void)
{
	u32 i = 0;

	while (i < MR_LENGTH && far_end.buffer[mr_to_buffer(i)] == near_end.buffer[i])
		i++;
	return i == MR_LENGTH;
}

static const struct link moves_data_rows[] = {
	{ "RC over IB" },
	{ "UC over IB", .uc = true },
	{ "a limited member", .pkey_index = RIG_LIMITED_FULL },
	{ "RoCE v1", { RIG_ROCE_TO_V1, RIG_V1, "192.0.2.1", "192.0.2.2" } },
	{ "RoCE v2, IPv4", { RIG_ROCE, RIG_V2, "192.0.2.1", "192.0.2.2" } },
	{ "RoCE v2, IPv6", { RIG_ROCE, RIG_V2, "2001:db8::1", "2001:db8::2" } },
};

KUNIT_ARRAY_PARAM_DESC(moves_data, moves_data_rows, name);

static void moves_data(struct kunit *test)
{
	struct ib_sge from[] = { rig_sge(&near_end, 9, 1000), {}, rig_sge(&near_end, 5000, 2000) };
	struct ib_sge to[] = { rig_sge(&far_end, 4097, 2500), rig_sge(&far_end, 7000, 600) };
	struct ib_recv_wr recv = { .wr_id = 3, .sg_list = to, .num_sge = ARRAY_SIZE(to) };
	struct ib_rdma_wr wr = request(IB_WR_SEND_WITH_IMM, from);
	const struct link *link = test->param_value;
	struct ib_wc wc;

	connect(test, link);

	wr.wr.num_sge = ARRAY_SIZE(from);
	KUNIT_EXPECT_EQ(test, ib_post_recv(far_end.qp, &recv, NULL), 0);
	wc = rig_send(&near_end, &wr.wr);
	KUNIT_EXPECT_TRUE(test, !wc.status && wc.opcode == IB_WC_SEND && wc.wr_id == 7 &&
			  wc.qp == near_end.qp);
	wc = rig_wait(&far_end);
	KUNIT_EXPECT_TRUE(test, !wc.status && wc.opcode == IB_WC_RECV && wc.wr_id == 3 &&
			  wc.qp == far_end.qp);
	KUNIT_EXPECT_TRUE(test, wc.byte_len == 3000 && wc.wc_flags == IB_WC_WITH_IMM &&
			  wc.ex.imm_data == RIG_IMM);
	KUNIT_EXPECT_TRUE(test, !memcmp(far_end.buffer + 4097, near_end.buffer + 9, 1000));
	KUNIT_EXPECT_TRUE(test, !memcmp(far_end.buffer + 5097, near_end.buffer + 5000, 1500));
	KUNIT_EXPECT_TRUE(test, !memcmp(far_end.buffer + 7000, near_end.buffer + 6500, 500));
	KUNIT_EXPECT_TRUE(test, rig_untouched(&far_end, 0, 4097) &&
			  rig_untouched(&far_end, 7500, RIG_SIZE));

	KUNIT_EXPECT_EQ(test, register_mr(test, &far_end, RIG_ALL_ACCESS), 0);
	if (!link->uc) {
		wc = run(IB_WR_RDMA_READ, MR_LENGTH);
		KUNIT_EXPECT_TRUE(test, !wc.status && wc.opcode == IB_WC_RDMA_READ &&
				  wc.byte_len == MR_LENGTH);
		KUNIT_EXPECT_TRUE(test, mr_equals_near_buffer() &&
				  rig_untouched(&near_end, MR_LENGTH, RIG_SIZE));
		KUNIT_EXPECT_TRUE(test, rig_untouched(&far_end, 7500, RIG_SIZE));
		memset(near_end.buffer, 0, PAGE_SIZE / 2);
	}

	KUNIT_EXPECT_EQ(test, run(IB_WR_RDMA_WRITE, MR_LENGTH).status, 0);
	KUNIT_EXPECT_TRUE(test, mr_equals_near_buffer() && rig_cq_is_empty(&far_end));
	KUNIT_EXPECT_TRUE(test, rig_untouched(&far_end, 7500, mr_to_buffer(0)));
	KUNIT_EXPECT_TRUE(test, rig_untouched(&far_end, mr_to_buffer(MR_LENGTH), RIG_SIZE));

	near_end.buffer[4] = 0xff;
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, (struct ib_sge){}), 0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_RDMA_WRITE_WITH_IMM, 5).status, 0);
	wc = rig_wait(&far_end);
	KUNIT_EXPECT_TRUE(test, !wc.status && wc.opcode == IB_WC_RECV_RDMA_WITH_IMM &&
			  wc.byte_len == 5);
	KUNIT_EXPECT_TRUE(test, wc.wc_flags == IB_WC_WITH_IMM && wc.ex.imm_data == RIG_IMM);
	KUNIT_EXPECT_TRUE(test, mr_equals_near_buffer());
}

static const struct fault {
	const char *name;
	enum ib_wr_opcode opcode;
	enum ib_wc_status status;
	/* Added to those of a sound request for the whole MR */
	u32 lkey, rkey, length;
	s64 addr, remote_addr;
	/* The same for the receive */
	u32 recv_lkey;
	int recv_length;
	int denied_by_mr, denied_by_qp;
	enum ib_wc_status recv_status;
	enum ib_event_type event;
} refuses_rows[] = {
	{ "a bad L_Key", IB_WR_SEND, IB_WC_LOC_PROT_ERR, .lkey = 1 },
	{ "an L_Key of no MR", IB_WR_RDMA_READ, IB_WC_LOC_PROT_ERR, .lkey = BIT(30) },
	{ "an address of no memory", IB_WR_SEND, IB_WC_LOC_PROT_ERR, .addr = BIT_ULL(63) },
	{ "a message of 2 GiB", IB_WR_SEND, IB_WC_LOC_LEN_ERR, .length = BIT(31) },
	{ "a receive that is too short", IB_WR_SEND, IB_WC_REM_INV_REQ_ERR, .recv_length = -1,
	  .recv_status = IB_WC_LOC_LEN_ERR },
	{ "a receive with a bad L_Key", IB_WR_SEND, IB_WC_REM_OP_ERR, .recv_lkey = 1,
	  .recv_status = IB_WC_LOC_PROT_ERR },
	{ "a receive past its MR", IB_WR_SEND, IB_WC_REM_OP_ERR, .recv_length = 1,
	  .recv_status = IB_WC_LOC_PROT_ERR },
	{ "a receive into a read-only MR", IB_WR_SEND, IB_WC_REM_OP_ERR,
	  .denied_by_mr = RIG_ALL_ACCESS, .recv_status = IB_WC_LOC_PROT_ERR },
	{ "invalidating a bad R_Key", IB_WR_SEND_WITH_INV, IB_WC_REM_OP_ERR, .rkey = 1,
	  .recv_status = IB_WC_MW_BIND_ERR },
	{ "a write with a bad R_Key", IB_WR_RDMA_WRITE, IB_WC_REM_ACCESS_ERR, .rkey = 1,
	  .event = IB_EVENT_QP_ACCESS_ERR },
	{ "a read with a bad R_Key", IB_WR_RDMA_READ, IB_WC_REM_ACCESS_ERR, .rkey = BIT(30),
	  .event = IB_EVENT_QP_ACCESS_ERR },
	{ "a write one byte too long", IB_WR_RDMA_WRITE, IB_WC_REM_ACCESS_ERR, .length = 1,
	  .event = IB_EVENT_QP_ACCESS_ERR },
	{ "a write one byte too early", IB_WR_RDMA_WRITE_WITH_IMM, IB_WC_REM_ACCESS_ERR,
	  .remote_addr = -1, .event = IB_EVENT_QP_ACCESS_ERR },
	{ "a read one byte too late", IB_WR_RDMA_READ, IB_WC_REM_ACCESS_ERR, .remote_addr = 1,
	  .event = IB_EVENT_QP_ACCESS_ERR },
	{ "a write that the MR denies", IB_WR_RDMA_WRITE, IB_WC_REM_ACCESS_ERR,
	  .denied_by_mr = IB_ACCESS_REMOTE_WRITE, .event = IB_EVENT_QP_ACCESS_ERR },
	{ "a read that the MR denies", IB_WR_RDMA_READ, IB_WC_REM_ACCESS_ERR,
	  .denied_by_mr = IB_ACCESS_REMOTE_READ, .event = IB_EVENT_QP_ACCESS_ERR },
	{ "a read that the QP denies", IB_WR_RDMA_READ, IB_WC_REM_INV_REQ_ERR,
	  .denied_by_qp = IB_ACCESS_REMOTE_READ, .event = IB_EVENT_QP_REQ_ERR },
};

KUNIT_ARRAY_PARAM_DESC(refuses, refuses_rows, name);

static void refuses(struct kunit *test)
{
	const struct fault *fault = test->param_value;
	struct ib_qp_attr attr = { .qp_access_flags = RIG_REMOTE & ~fault->denied_by_qp };
	struct ib_sge sge = rig_sge(&near_end, 0, MR_LENGTH);
	struct ib_sge recv = { .length = MR_LENGTH + fault->recv_length };
	bool far_fails = fault->recv_status || fault->event;
	struct ib_rdma_wr wr;

	connect(test, &sound);
	KUNIT_EXPECT_EQ(test, register_mr(test, &far_end, RIG_ALL_ACCESS & ~fault->denied_by_mr),
			0);
	KUNIT_EXPECT_EQ(test, ib_modify_qp(far_end.qp, &attr, IB_QP_ACCESS_FLAGS), 0);
	recv.addr = far_end.mr->iova;
	recv.lkey = far_end.mr->lkey + fault->recv_lkey;
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, recv), 0);

	sge.lkey += fault->lkey;
	sge.addr += fault->addr;
	sge.length += fault->length;
	wr = request(fault->opcode, &sge);
	wr.rkey += fault->rkey;
	wr.remote_addr += fault->remote_addr;
	if (fault->opcode == IB_WR_SEND_WITH_INV)
		wr.wr.ex.invalidate_rkey = wr.rkey;

	KUNIT_EXPECT_EQ(test, rig_send(&near_end, &wr.wr).status, fault->status);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, rig_state(&far_end), far_fails ? IB_QPS_ERR : IB_QPS_RTS);
	if (far_fails)
		KUNIT_EXPECT_EQ(test, rig_wait(&far_end).status,
				fault->recv_status ?: IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, far_end.events, fault->event ? BIT(fault->event) : 0);
	KUNIT_EXPECT_TRUE(test, rig_untouched(&near_end, 0, RIG_SIZE) &&
			  rig_untouched(&far_end, 0, RIG_SIZE));
}

static void connect_with_mr(struct kunit *test)
{
	connect(test, &sound);
	KUNIT_ASSERT_EQ(test, register_mr(test, &far_end, RIG_ALL_ACCESS), 0);
}

static void expect_key_is_dead(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(IB_WR_RDMA_WRITE, 1).status, IB_WC_REM_ACCESS_ERR);
	KUNIT_EXPECT_TRUE(test, rig_untouched(&far_end, 0, RIG_SIZE));
}

static void invalidates_locally(struct kunit *test)
{
	connect_with_mr(test);
	KUNIT_EXPECT_EQ(test, invalidate(&far_end, far_end.mr->rkey), 0);
	KUNIT_EXPECT_EQ(test, register_mr(test, &far_end, RIG_ALL_ACCESS), 0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_RDMA_READ, 1).status, 0);
	KUNIT_EXPECT_EQ(test, invalidate(&far_end, far_end.mr->rkey), 0);
	expect_key_is_dead(test);
}

static void invalidates_remotely(struct kunit *test)
{
	struct ib_wc wc;

	connect_with_mr(test);
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 1)), 0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND_WITH_INV, 0).status, 0);
	wc = rig_wait(&far_end);
	KUNIT_EXPECT_TRUE(test, wc.wc_flags == IB_WC_WITH_INVALIDATE &&
			  wc.ex.invalidate_rkey == far_end.mr->rkey);
	expect_key_is_dead(test);
}

static void refuses_to_register_twice_or_invalidate_a_dma_key(struct kunit *test)
{
	connect_with_mr(test);
	KUNIT_EXPECT_EQ(test, register_mr(test, &far_end, RIG_ALL_ACCESS), IB_WC_MW_BIND_ERR);
	KUNIT_EXPECT_EQ(test, invalidate(&near_end, near_end.pd->local_dma_lkey),
			IB_WC_MW_BIND_ERR);
}

static void refuses_a_key_of_another_pd(struct kunit *test)
{
	struct ib_sge sge = rig_sge(&near_end, 0, 1);
	struct ib_rdma_wr wr = request(IB_WR_SEND, &sge);
	struct ib_pd *other;

	connect(test, &sound);
	other = ib_alloc_pd(near_end.device, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, other);
	sge.lkey = other->local_dma_lkey;
	KUNIT_EXPECT_EQ(test, rig_send(&near_end, &wr.wr).status, IB_WC_LOC_PROT_ERR);
	ib_dealloc_pd(other);
}

static const struct link gives_up_rows[] = {
	{ "the wrong QP", .wrong_qpn = 1 },
	{ "the wrong PSN", .wrong_psn = 1 },
	{ "two limited members", .pkey_index = RIG_LIMITED_LIMITED },
	{ "another partition", .pkey_index = RIG_OTHER_PARTITION },
	{ "another VLAN", { RIG_ROCE, RIG_V2, "192.0.2.1", "198.51.100.2" } },
};

KUNIT_ARRAY_PARAM_DESC(gives_up, gives_up_rows, name);

static void gives_up(struct kunit *test)
{
	connect(test, test->param_value);
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 1)), 0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, IB_WC_RETRY_EXC_ERR);
	KUNIT_EXPECT_TRUE(test, rig_cq_is_empty(&far_end) && rig_untouched(&far_end, 0, RIG_SIZE));
}

static void counts_rnr_retries(struct kunit *test)
{
	u64 drops = rig_counter(&far_end, RIG_IB, "ib_drop");

	connect(test, &sound);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, IB_WC_RNR_RETRY_EXC_ERR);
	KUNIT_EXPECT_EQ(test, rig_counter(&far_end, RIG_IB, "ib_drop"), drops + 2);
	KUNIT_EXPECT_EQ(test, rig_state(&far_end), IB_QPS_RTS);
}

/* Post a send, and return once @end has dropped it @times times. */
static void post_until_dropped(struct kunit *test, struct rig_end *end, int times)
{
	u64 goal = rig_counter(end, RIG_IB, "ib_drop") + times;
	unsigned long deadline = jiffies + RIG_PATIENCE;

	KUNIT_EXPECT_EQ(test, post(IB_WR_SEND, IB_SEND_SIGNALED), 0);
	while (rig_counter(end, RIG_IB, "ib_drop") < goal) {
		KUNIT_ASSERT_TRUE(test, time_before(jiffies, deadline));
		usleep_range(1000, 2000);
	}
	KUNIT_EXPECT_TRUE(test, rig_cq_is_empty(&near_end));
}

static void waits_for_a_receive(struct kunit *test)
{
	connect(test, &patient);
	post_until_dropped(test, &far_end, 9);
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 1)), 0);
	KUNIT_EXPECT_TRUE(test, !rig_wait(&near_end).status && !rig_wait(&far_end).status);
}

static void waits_for_the_link(struct kunit *test)
{
	connect(test, &patient);
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 1)), 0);
	rig_set_port(&far_end, 0, IB_PORT_PHYS_STATE_DISABLED);
	post_until_dropped(test, &near_end, 1);
	rig_activate();
	KUNIT_EXPECT_TRUE(test, !rig_wait(&near_end).status && !rig_wait(&far_end).status);
}

static void uc_loses_a_message_and_goes_on(struct kunit *test)
{
	connect(test, &unreliable);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, 0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_RDMA_WRITE, 1).status, 0);
	KUNIT_EXPECT_EQ(test, post(IB_WR_RDMA_READ, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 2)), 0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 2).status, 0);
	KUNIT_EXPECT_EQ(test, rig_wait(&far_end).byte_len, 2);
}

static void fills_queues_then_flushes_in_order(struct kunit *test)
{
	int i;

	connect(test, &patient);
	for (i = 0; i <= RIG_DEPTH; i++) {
		int wanted = i < RIG_DEPTH ? 0 : -ENOMEM;

		KUNIT_EXPECT_EQ(test, post(IB_WR_SEND, 0), wanted);
		KUNIT_EXPECT_EQ(test, rig_post_recv(&near_end, rig_sge(&near_end, 0, i)), wanted);
	}

	rig_set_state(&near_end, IB_QPS_ERR);
	for (i = -RIG_DEPTH; i <= RIG_DEPTH; i++) {
		struct ib_wc wc;

		if (i == RIG_DEPTH)
			KUNIT_EXPECT_EQ(test, rig_post_recv(&near_end, rig_sge(&near_end, 0, i)),
					0);
		wc = rig_wait(&near_end);
		KUNIT_EXPECT_EQ(test, wc.status, IB_WC_WR_FLUSH_ERR);
		KUNIT_EXPECT_EQ(test, wc.wr_id, i < 0 ? 7 : i);
	}
}

static void a_slot_is_taken_until_a_completion_is_polled(struct kunit *test)
{
	u64 misuses = rig_counter(&near_end, RIG_IB, "misuse");
	int i;

	connect_with_mr(test);
	for (i = 1; i < RIG_DEPTH; i++)
		KUNIT_EXPECT_EQ(test, post(IB_WR_RDMA_WRITE, 0), 0);
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, (struct ib_sge){}), 0);
	KUNIT_EXPECT_EQ(test, post(IB_WR_RDMA_WRITE_WITH_IMM, IB_SEND_SIGNALED), 0);
	KUNIT_EXPECT_TRUE(test, !rig_wait(&far_end).status && rig_state(&near_end) == IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, post(IB_WR_RDMA_WRITE, 0), -ENOMEM);
	KUNIT_EXPECT_EQ(test, rig_counter(&near_end, RIG_IB, "misuse"), misuses);

	KUNIT_EXPECT_EQ(test, rig_wait(&near_end).status, 0);
	for (i = 0; i < RIG_DEPTH; i++)
		KUNIT_EXPECT_EQ(test, post(IB_WR_RDMA_WRITE, 0), 0);
	KUNIT_EXPECT_EQ(test, post(IB_WR_RDMA_WRITE, IB_SEND_SIGNALED), -ENOMEM);
	KUNIT_EXPECT_EQ(test, rig_counter(&near_end, RIG_IB, "misuse"), misuses + 1);
}

static const struct misuse {
	const char *name;
	struct link link;
	enum ib_wr_opcode opcode;
	/* The longest that passes, if any does */
	u32 sound_length;
	enum ib_wc_status status;
} punishes_rows[] = {
	{ "a read with no max_rd_atomic", { .no_rd_atomic = true }, IB_WR_RDMA_READ, 0,
	  IB_WC_LOC_QP_OP_ERR },
	{ "a read with no max_dest_rd_atomic", { .no_dest_rd_atomic = true }, IB_WR_RDMA_READ, 0,
	  IB_WC_REM_INV_REQ_ERR },
	{ "a write to a smaller path MTU", { .far_mtu = IB_MTU_512 }, IB_WR_RDMA_WRITE, 512,
	  IB_WC_REM_INV_REQ_ERR },
	{ "a write to a larger path MTU", { .far_mtu = IB_MTU_2048 }, IB_WR_RDMA_WRITE, 1024,
	  IB_WC_REM_INV_REQ_ERR },
	{ "a read from a larger path MTU", { .far_mtu = IB_MTU_2048 }, IB_WR_RDMA_READ, 1024,
	  IB_WC_LOC_LEN_ERR },
};

KUNIT_ARRAY_PARAM_DESC(punishes, punishes_rows, name);

static u64 misuses_at_both_ends(void)
{
	return rig_counter(&near_end, RIG_IB, "misuse") + rig_counter(&far_end, RIG_IB, "misuse");
}

static void punishes(struct kunit *test)
{
	const struct misuse *row = test->param_value;
	u64 misuses = misuses_at_both_ends();

	connect(test, &row->link);
	KUNIT_ASSERT_EQ(test, register_mr(test, &far_end, RIG_ALL_ACCESS), 0);
	if (row->sound_length)
		KUNIT_EXPECT_EQ(test, run(row->opcode, row->sound_length).status, 0);
	KUNIT_EXPECT_EQ(test, run(row->opcode, row->sound_length + 1).status, row->status);
	KUNIT_EXPECT_EQ(test, misuses_at_both_ends(), misuses + 1);
}

static void keeps_to_what_its_port_lacks(struct kunit *test)
{
	struct ib_reg_wr reg = { .wr.opcode = IB_WR_REG_MR, .mr = near_end.mr };
	struct link link = { .path = { RIG_ROCE_TO_V1, RIG_V1, "192.0.2.1", "192.0.2.2" } };

	connect(test, &link);
	reg.key = near_end.mr->rkey;
	KUNIT_EXPECT_EQ(test, ib_post_send(near_end.qp, &reg.wr, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, post(IB_WR_LOCAL_INV, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, MR_LENGTH + 1).status, IB_WC_LOC_LEN_ERR);
}

static void makes_undefined_fields_wrong(struct kunit *test)
{
	struct ib_wc wc;

	connect_with_mr(test);
	wc = run(IB_WR_RDMA_WRITE, 5);
	KUNIT_EXPECT_TRUE(test, !wc.status && wc.byte_len > RIG_SIZE);

	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 1)), 0);
	wc = run(IB_WR_SEND, 2);
	KUNIT_EXPECT_TRUE(test, wc.status && wc.opcode & IB_WC_RECV);
	wc = rig_wait(&far_end);
	KUNIT_EXPECT_TRUE(test, wc.status && !(wc.opcode & IB_WC_RECV) && wc.byte_len > RIG_SIZE);
}

/* The buffer changes while the request waits for a receive. */
static void copies_inline_data_as_it_is_posted(struct kunit *test)
{
	char text[RIG_INLINE + 1] = "inline";
	struct ib_sge from[] = { { (uintptr_t)text + 2, 4 }, { (uintptr_t)text, 2 } };
	struct ib_rdma_wr wr = request(IB_WR_SEND, from);

	connect(test, &patient);
	wr.wr.num_sge = ARRAY_SIZE(from);
	wr.wr.send_flags = IB_SEND_INLINE;
	KUNIT_EXPECT_EQ(test, ib_post_send(near_end.qp, &wr.wr, NULL), 0);
	memset(text, 0, sizeof(text));
	KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 6)), 0);
	KUNIT_EXPECT_EQ(test, rig_wait(&far_end).byte_len, 6);
	KUNIT_EXPECT_MEMEQ(test, far_end.buffer, "linein", 6);

	from[1].length = RIG_INLINE - 3;
	KUNIT_EXPECT_EQ(test, ib_post_send(near_end.qp, &wr.wr, NULL), -EINVAL);
}

static enum ib_wc_status run_atomic(enum ib_wr_opcode opcode, u32 offset, u64 operand, u64 swap)
{
	struct ib_sge sge = rig_sge(&near_end, 0, sizeof(u64));
	struct ib_atomic_wr wr = {
		.wr = { .opcode = opcode, .sg_list = &sge, .num_sge = 1 },
		.remote_addr = far_end.mr->iova + offset,
		.compare_add = operand,
		.swap = swap,
		.rkey = far_end.mr->rkey,
	};

	return rig_send(&near_end, &wr.wr).status;
}

static void adds_and_swaps_atomically(struct kunit *test)
{
	u64 *target = (u64 *)(far_end.buffer + mr_to_buffer(4)), *old = (u64 *)near_end.buffer;

	connect_with_mr(test);
	*target = U32_MAX;
	KUNIT_EXPECT_EQ(test, run_atomic(IB_WR_ATOMIC_FETCH_AND_ADD, 4, 1, 0), 0);
	KUNIT_EXPECT_TRUE(test, *old == U32_MAX && *target == BIT_ULL(32));
	KUNIT_EXPECT_EQ(test, run_atomic(IB_WR_ATOMIC_CMP_AND_SWP, 4, 0, 9), 0);
	KUNIT_EXPECT_TRUE(test, *old == BIT_ULL(32) && *target == BIT_ULL(32));
	KUNIT_EXPECT_EQ(test, run_atomic(IB_WR_ATOMIC_CMP_AND_SWP, 4, BIT_ULL(32), 9), 0);
	KUNIT_EXPECT_TRUE(test, *old == BIT_ULL(32) && *target == 9);
	KUNIT_EXPECT_EQ(test, run_atomic(IB_WR_ATOMIC_FETCH_AND_ADD, 8, 1, 0),
			IB_WC_REM_INV_REQ_ERR);
}

static void shares_receives_down_to_a_limit(struct kunit *test)
{
	struct ib_srq_attr attr = { .srq_limit = 2 };
	int i;

	rig_create_srq(&far_end);
	connect(test, &sound);
	KUNIT_EXPECT_EQ(test, ib_post_recv(far_end.qp, &(struct ib_recv_wr){}, NULL), -EINVAL);
	for (i = 1; i <= 3; i++)
		KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, i)), 0);
	KUNIT_EXPECT_EQ(test, ib_modify_srq(far_end.srq, &attr, IB_SRQ_LIMIT), 0);

	for (i = 1; i <= 2; i++) {
		KUNIT_EXPECT_EQ(test, far_end.events, 0);
		KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, 0);
		KUNIT_EXPECT_EQ(test, rig_wait(&far_end).wr_id, i);
	}
	KUNIT_EXPECT_EQ(test, far_end.events, BIT(IB_EVENT_SRQ_LIMIT_REACHED));
	KUNIT_EXPECT_TRUE(test, !ib_query_srq(far_end.srq, &attr) && !attr.srq_limit);

	/* A failed QP leaves the last receive to others. */
	rig_set_state(&far_end, IB_QPS_ERR);
	KUNIT_EXPECT_EQ(test, invalidate(&far_end, 0), IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_TRUE(test, rig_state(&far_end) == IB_QPS_ERR && rig_cq_is_empty(&far_end));
	KUNIT_EXPECT_TRUE(test, far_end.events & BIT(IB_EVENT_QP_LAST_WQE_REACHED));
}

static void notifies_as_armed(struct kunit *test)
{
	int i;

	connect(test, &half_open);
	for (i = 0; i < 3; i++)
		KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 1)), 0);

	KUNIT_EXPECT_EQ(test,
			ib_req_notify_cq(far_end.cq, IB_CQ_SOLICITED | IB_CQ_REPORT_MISSED_EVENTS),
			0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, 0);
	KUNIT_EXPECT_EQ(test, rig_state(&far_end), IB_QPS_RTR);
	KUNIT_EXPECT_EQ(test, atomic_read(&far_end.notifications), 0);
	KUNIT_EXPECT_EQ(test, far_end.events, BIT(IB_EVENT_COMM_EST));

	KUNIT_EXPECT_EQ(test, post(IB_WR_SEND, IB_SEND_SOLICITED), 0);
	KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, 0);
	KUNIT_EXPECT_TRUE(test, rig_state(&near_end) == IB_QPS_RTS && rig_cq_is_empty(&near_end));
	KUNIT_EXPECT_EQ(test, atomic_read(&far_end.notifications), 1);
	KUNIT_EXPECT_EQ(test,
			ib_req_notify_cq(far_end.cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS),
			1);

	rig_set_state(&far_end, IB_QPS_RESET);
	KUNIT_EXPECT_TRUE(test, rig_cq_is_empty(&far_end));
}

static void reports_an_overflowed_cq(struct kunit *test)
{
	int i;

	connect(test, &sound);
	for (i = 0; i <= RIG_CQ_SIZE; i++) {
		KUNIT_EXPECT_EQ(test, far_end.events, 0);
		KUNIT_EXPECT_EQ(test, rig_post_recv(&far_end, rig_sge(&far_end, 0, 1)), 0);
		KUNIT_EXPECT_EQ(test, run(IB_WR_SEND, 1).status, 0);
	}
	KUNIT_EXPECT_EQ(test, far_end.events, BIT(IB_EVENT_CQ_ERR));
}

static int create_error(struct ib_qp_init_attr init, u32 port)
{
	struct ib_qp *qp;

	init.port_num = port;
	qp = ib_create_qp(near_end.pd, &init);
	return IS_ERR(qp) ? PTR_ERR(qp) : ib_destroy_qp(qp);
}

static void refuses_bad_qps_and_attributes(struct kunit *test)
{
	struct ib_qp_init_attr init = rig_qp_init_attr(&near_end, IB_QPT_RC);
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS, .pkey_index = 32 };

	KUNIT_EXPECT_EQ(test, create_error(init, RIG_IB), 0);
	KUNIT_EXPECT_EQ(test, create_error(init, RIG_NO_RC), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, create_error(init, RIG_NO_RC + 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, create_error(rig_qp_init_attr(&near_end, IB_QPT_UC), RIG_ROCE),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, create_error(rig_qp_init_attr(&near_end, IB_QPT_RAW_PACKET), 0),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, create_error(rig_qp_init_attr(&near_end, IB_QPT_GSI), RIG_IB),
			-EBUSY);
	init.cap.max_recv_sge = near_end.device->attrs.max_recv_sge + 1;
	KUNIT_EXPECT_EQ(test, create_error(init, RIG_IB), -EINVAL);

	rig_create_qp(&near_end, IB_QPT_RC, RIG_IB, 0);
	KUNIT_EXPECT_EQ(test, post(IB_WR_SEND, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_modify_qp(near_end.qp, &attr, IB_QP_STATE), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_modify_qp(near_end.qp, &attr, IB_QP_PKEY_INDEX), -EINVAL);
	attr.port_num = RIG_NO_RC;
	KUNIT_EXPECT_EQ(test, ib_modify_qp(near_end.qp, &attr, IB_QP_PORT), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rig_state(&near_end), IB_QPS_INIT);
}

static void refuses_bad_requests(struct kunit *test)
{
	struct ib_sge sges[RIG_SGES + 1] = {};
	struct ib_recv_wr recv = { .sg_list = sges, .num_sge = ARRAY_SIZE(sges) };
	struct ib_send_wr second = { .opcode = IB_WR_SEND, .sg_list = sges, .num_sge = -1 };
	struct ib_rdma_wr first = request(IB_WR_RDMA_WRITE, sges);
	const struct ib_send_wr *bad = NULL;

	connect(test, &sound);
	KUNIT_EXPECT_EQ(test, ib_post_recv(near_end.qp, &recv, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, post(IB_WR_MASKED_ATOMIC_FETCH_AND_ADD, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, post(IB_WR_RESERVED1, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, post(IB_WR_RDMA_READ, IB_SEND_INLINE), -EINVAL);

	/* What precedes a bad request runs, and an empty write needs no key. */
	first.wr.next = &second;
	first.wr.send_flags = IB_SEND_SIGNALED;
	KUNIT_EXPECT_EQ(test, ib_post_send(near_end.qp, &first.wr, &bad), -EINVAL);
	KUNIT_EXPECT_TRUE(test, bad == &second && !rig_wait(&near_end).status);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(moves_data, moves_data_gen_params),
	KUNIT_CASE_PARAM(refuses, refuses_gen_params),
	KUNIT_CASE(invalidates_locally),
	KUNIT_CASE(invalidates_remotely),
	KUNIT_CASE(refuses_to_register_twice_or_invalidate_a_dma_key),
	KUNIT_CASE(refuses_a_key_of_another_pd),
	KUNIT_CASE_PARAM(gives_up, gives_up_gen_params),
	KUNIT_CASE(counts_rnr_retries),
	KUNIT_CASE(waits_for_a_receive),
	KUNIT_CASE(waits_for_the_link),
	KUNIT_CASE(uc_loses_a_message_and_goes_on),
	KUNIT_CASE(fills_queues_then_flushes_in_order),
	KUNIT_CASE(a_slot_is_taken_until_a_completion_is_polled),
	KUNIT_CASE_PARAM(punishes, punishes_gen_params),
	KUNIT_CASE(keeps_to_what_its_port_lacks),
	KUNIT_CASE(makes_undefined_fields_wrong),
	KUNIT_CASE(copies_inline_data_as_it_is_posted),
	KUNIT_CASE(adds_and_swaps_atomically),
	KUNIT_CASE(shares_receives_down_to_a_limit),
	KUNIT_CASE(notifies_as_armed),
	KUNIT_CASE(reports_an_overflowed_cq),
	KUNIT_CASE(refuses_bad_qps_and_attributes),
	KUNIT_CASE(refuses_bad_requests),
	{}
};

static struct kunit_suite suite = {
	.name		= "rdma_sim_connected",
	.init		= rig_init,
	.exit		= rig_exit,
	.test_cases	= cases,
};

kunit_test_suite(suite);
MODULE_DESCRIPTION("Tests of RC and UC on the simulated fabric");
MODULE_LICENSE("GPL");
