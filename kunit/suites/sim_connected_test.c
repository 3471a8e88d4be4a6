// SPDX-License-Identifier: GPL-2.0
/* RC and UC on the simulator: moving data, retries and misuses. Run by sim-device.sh. */
#include <linux/delay.h>

#include "sim_connection.h"

static const struct link patient = { .patient = true };
static const struct link unreliable = { .uc = true };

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

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(moves_data, moves_data_gen_params),
	KUNIT_CASE_PARAM(gives_up, gives_up_gen_params),
	KUNIT_CASE(counts_rnr_retries),
	KUNIT_CASE(waits_for_a_receive),
	KUNIT_CASE(waits_for_the_link),
	KUNIT_CASE(uc_loses_a_message_and_goes_on),
	KUNIT_CASE_PARAM(punishes, punishes_gen_params),
	KUNIT_CASE(keeps_to_what_its_port_lacks),
	KUNIT_CASE(copies_inline_data_as_it_is_posted),
	KUNIT_CASE(adds_and_swaps_atomically),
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
