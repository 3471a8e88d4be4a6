// SPDX-License-Identifier: GPL-2.0
/* The simulator's QPs, SRQs and CQs: their limits and events. Run by sim-device.sh. */
#include "sim_connection.h"

static const struct link patient = { .patient = true };
static const struct link half_open = { .stay_in_rtr = true };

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
	KUNIT_CASE(fills_queues_then_flushes_in_order),
	KUNIT_CASE(a_slot_is_taken_until_a_completion_is_polled),
	KUNIT_CASE(makes_undefined_fields_wrong),
	KUNIT_CASE(shares_receives_down_to_a_limit),
	KUNIT_CASE(notifies_as_armed),
	KUNIT_CASE(reports_an_overflowed_cq),
	KUNIT_CASE(refuses_bad_qps_and_attributes),
	KUNIT_CASE(refuses_bad_requests),
	{}
};

static struct kunit_suite suite = {
	.name		= "rdma_sim_queues",
	.init		= rig_init,
	.exit		= rig_exit,
	.test_cases	= cases,
};

kunit_test_suite(suite);
MODULE_DESCRIPTION("Tests of queues on the simulated fabric");
MODULE_LICENSE("GPL");
