// SPDX-License-Identifier: GPL-2.0
/* What memory keys allow and refuse on the simulator. Run by sim-device.sh. */
#include "sim_connection.h"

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

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(refuses, refuses_gen_params),
	KUNIT_CASE(invalidates_locally),
	KUNIT_CASE(invalidates_remotely),
	KUNIT_CASE(refuses_to_register_twice_or_invalidate_a_dma_key),
	KUNIT_CASE(refuses_a_key_of_another_pd),
	{}
};

static struct kunit_suite suite = {
	.name		= "rdma_sim_keys",
	.init		= rig_init,
	.exit		= rig_exit,
	.test_cases	= cases,
};

kunit_test_suite(suite);
MODULE_DESCRIPTION("Tests of memory keys on the simulated fabric");
MODULE_LICENSE("GPL");
