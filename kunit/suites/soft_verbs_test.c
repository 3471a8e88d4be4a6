// SPDX-License-Identifier: GPL-2.0
/*
 * Try each QP type and operation on a real driver: it works exactly if the
 * record says so. Run by soft-devices.sh, for rxe and for siw.
 */

#include <linux/iopoll.h>
#include <rdma/ib_sa.h>

#include "link.h"
#include "names.h"

#define PATTERN		0x1122334455667788ULL
#define IMMEDIATE	cpu_to_be32(0xfeedface)
#define QKEY		0x11223344
#define PATIENCE_US	(20 * USEC_PER_SEC)

static char *address;
module_param(address, charp, 0);

/* One end's page of memory, registered for remote use. */
struct side {
	struct cm_end *end;
	u64 *words;
	struct ib_sge sge;
	struct ib_mr *mr;
};

/* rxe and siw do no DMA, so nothing is mapped or synced. */
struct trial {
	struct kunit *test;
	struct ib_device *device;
	struct side near, far;
	struct ib_wc wc;
};

static bool completes(struct trial *t, struct side *side)
{
	int polled;

	return !read_poll_timeout(ib_poll_cq, polled, polled == 1, 1000, PATIENCE_US, false,
				  side->end->cq, 1, &t->wc) && t->wc.status == IB_WC_SUCCESS;
}

static bool sends(struct trial *t, struct ib_qp *qp, struct ib_send_wr *wr)
{
	wr->sg_list = &t->near.sge;
	wr->num_sge = 1;
	return !ib_post_send(qp, wr, NULL) && completes(t, &t->near);
}

static void post_receive(struct trial *t, struct ib_qp *qp)
{
	struct ib_sge sge = { t->far.sge.addr, PAGE_SIZE, qp->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };

	KUNIT_ASSERT_EQ(t->test, qp->srq ? ib_post_srq_recv(qp->srq, &wr, NULL) :
					   ib_post_recv(qp, &wr, NULL), 0);
}

static void free_mr(void *mr)
{
	ib_dereg_mr(mr);
}

static bool owns_mr(struct trial *t, struct ib_mr *mr)
{
	return !IS_ERR(mr) && !kunit_add_action_or_reset(t->test, free_mr, mr);
}

static bool registers(struct trial *t, struct side *side)
{
	struct ib_reg_wr wr = {
		.wr.opcode = IB_WR_REG_MR,
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE |
			  (t->device->attrs.atomic_cap ? IB_ACCESS_REMOTE_ATOMIC : 0),
	};
	struct scatterlist sg;

	side->mr = ib_alloc_mr(side->end->pd, IB_MR_TYPE_MEM_REG, 1);
	sg_init_one(&sg, side->words, PAGE_SIZE);
	if (!owns_mr(t, side->mr) || ib_dma_map_sg(t->device, &sg, 1, DMA_BIDIRECTIONAL) != 1 ||
	    ib_map_mr_sg(side->mr, &sg, 1, NULL, PAGE_SIZE) != 1)
		return false;

	wr.mr = side->mr;
	wr.key = side->mr->rkey;
	side->sge.lkey = side->mr->lkey;
	return !ib_post_send(side->end->id->qp, &wr.wr, NULL) && completes(t, side);
}

static bool try_fast_reg(struct trial *t)
{
	return registers(t, &t->near) && registers(t, &t->far);
}

static bool try_local_inv(struct trial *t)
{
	struct ib_send_wr wr = { .opcode = IB_WR_LOCAL_INV };

	KUNIT_ASSERT_TRUE(t->test, try_fast_reg(t));
	wr.ex.invalidate_rkey = t->near.mr->rkey;
	return !ib_post_send(t->near.end->id->qp, &wr, NULL) && completes(t, &t->near);
}

static bool rc_sends(struct trial *t, enum ib_wr_opcode opcode)
{
	struct ib_send_wr wr = { .opcode = opcode, .ex.imm_data = IMMEDIATE };

	post_receive(t, t->far.end->id->qp);
	return sends(t, t->near.end->id->qp, &wr) && completes(t, &t->far) &&
	       t->far.words[0] == PATTERN;
}

static bool got_immediate(const struct trial *t)
{
	return (t->wc.wc_flags & IB_WC_WITH_IMM) && t->wc.ex.imm_data == IMMEDIATE;
}

static bool try_rc(struct trial *t)
{
	return rc_sends(t, IB_WR_SEND);
}

static bool try_send_imm(struct trial *t)
{
	return rc_sends(t, IB_WR_SEND_WITH_IMM) && got_immediate(t);
}

static bool does_rdma(struct trial *t, enum ib_wr_opcode opcode)
{
	struct ib_rdma_wr wr = { .wr = { .opcode = opcode, .ex.imm_data = IMMEDIATE } };

	KUNIT_ASSERT_TRUE(t->test, try_fast_reg(t));
	wr.remote_addr = t->far.mr->iova;
	wr.rkey = t->far.mr->rkey;
	return sends(t, t->near.end->id->qp, &wr.wr);
}

static bool try_read(struct trial *t)
{
	t->far.words[0] = ~PATTERN;
	return does_rdma(t, IB_WR_RDMA_READ) && t->near.words[0] == ~PATTERN;
}

static bool try_direct_read(struct trial *t)
{
	struct ib_rdma_wr wr = { .wr.opcode = IB_WR_RDMA_READ };

	KUNIT_ASSERT_TRUE(t->test, registers(t, &t->far));
	t->far.words[0] = ~PATTERN;
	wr.remote_addr = t->far.mr->iova;
	wr.rkey = t->far.mr->rkey;
	return sends(t, t->near.end->id->qp, &wr.wr) && t->near.words[0] == ~PATTERN;
}

static bool try_write(struct trial *t)
{
	u64 word;

	return does_rdma(t, IB_WR_RDMA_WRITE) &&
	       !read_poll_timeout(READ_ONCE, word, word == PATTERN, 1000, PATIENCE_US, false,
				  t->far.words[0]);
}

static bool try_write_imm(struct trial *t)
{
	post_receive(t, t->far.end->id->qp);
	return does_rdma(t, IB_WR_RDMA_WRITE_WITH_IMM) && completes(t, &t->far) &&
	       got_immediate(t) && t->far.words[0] == PATTERN;
}

static bool does_atomic(struct trial *t, enum ib_wr_opcode opcode, u64 compare_add, u64 result)
{
	struct ib_atomic_wr wr = {
		.wr.opcode = opcode, .remote_addr = t->far.mr->iova, .rkey = t->far.mr->rkey,
		.compare_add = compare_add, .swap = result,
	};

	return sends(t, t->near.end->id->qp, &wr.wr) && t->far.words[0] == result;
}

static bool try_atomics(struct trial *t)
{
	KUNIT_ASSERT_TRUE(t->test, try_fast_reg(t));
	return does_atomic(t, IB_WR_ATOMIC_FETCH_AND_ADD, 5, 5) &&
	       does_atomic(t, IB_WR_ATOMIC_CMP_AND_SWP, 5, 9);
}

static bool try_masked_atomics(struct trial *t)
{
	KUNIT_ASSERT_TRUE(t->test, try_fast_reg(t));
	return does_atomic(t, IB_WR_MASKED_ATOMIC_FETCH_AND_ADD, 5, 5);
}

static bool try_sg_gaps(struct trial *t)
{
	return owns_mr(t, ib_alloc_mr(t->near.end->pd, IB_MR_TYPE_SG_GAPS, 2));
}

static bool try_t10_pi(struct trial *t)
{
	return owns_mr(t, ib_alloc_mr_integrity(t->near.end->pd, 1, 1));
}

static void free_qp(void *qp)
{
	ib_destroy_qp(qp);
}

static struct rdma_ah_attr path_to_self(struct trial *t)
{
	const struct rdma_dev_addr *local = &t->near.end->id->route.addr.dev_addr;
	const struct ib_gid_attr *gid = local->sgid_attr;
	struct rdma_ah_attr attr = { .type = rdma_ah_find_type(t->device, 1), .port_num = 1 };

	rdma_ah_set_grh(&attr, (union ib_gid *)&gid->gid, 0, gid->index, 64, 0);
	memcpy(attr.roce.dmac, local->src_dev_addr, ETH_ALEN);
	return attr;
}

/* A UD or UC QP that is ready to send to itself, or NULL if there is no such type. */
static struct ib_qp *looped_qp(struct trial *t, enum ib_qp_type type, u32 create_flags)
{
	struct ib_qp_init_attr init = {
		.send_cq = t->near.end->cq, .recv_cq = t->far.end->cq, .cap = { 1, 1, 1, 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR, .qp_type = type, .create_flags = create_flags,
	};
	struct ib_qp_attr attr = { .port_num = 1, .qkey = QKEY, .path_mtu = IB_MTU_1024 };
	struct ib_qp *qp = ib_create_qp(t->near.end->pd, &init);
	bool ud = type == IB_QPT_UD;
	const int masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT |
				(ud ? IB_QP_QKEY : IB_QP_ACCESS_FLAGS),
		[IB_QPS_RTR] = ud ? 0 : IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN,
		[IB_QPS_RTS] = IB_QP_SQ_PSN,
	};

	if (IS_ERR(qp))
		return NULL;
	KUNIT_ASSERT_EQ(t->test, kunit_add_action_or_reset(t->test, free_qp, qp), 0);

	attr.ah_attr = path_to_self(t);
	attr.dest_qp_num = qp->qp_num;
	for (attr.qp_state = IB_QPS_INIT; attr.qp_state <= IB_QPS_RTS; attr.qp_state++)
		KUNIT_ASSERT_EQ(t->test, 0,
				ib_modify_qp(qp, &attr, IB_QP_STATE | masks[attr.qp_state]));
	post_receive(t, qp);
	return qp;
}

static bool try_uc(struct trial *t)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };
	struct ib_qp *qp = looped_qp(t, IB_QPT_UC, 0);

	return qp && sends(t, qp, &wr) && completes(t, &t->far) && t->far.words[0] == PATTERN;
}

static bool ud_sends(struct trial *t, enum ib_wr_opcode opcode, int send_flags, u32 create_flags)
{
	struct ib_ud_wr wr = { .wr = { .opcode = opcode, .send_flags = send_flags }, .mss = 4 };
	struct ib_qp *qp = looped_qp(t, IB_QPT_UD, create_flags);
	struct rdma_ah_attr path = path_to_self(t);
	bool arrived;

	if (!qp)
		return false;

	wr.ah = rdma_create_ah(qp->pd, &path, RDMA_CREATE_AH_SLEEPABLE);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(t->test, wr.ah);
	wr.remote_qpn = qp->qp_num;
	wr.remote_qkey = QKEY;
	arrived = sends(t, qp, &wr.wr) && completes(t, &t->far);
	rdma_destroy_ah(wr.ah, RDMA_DESTROY_AH_SLEEPABLE);
	return arrived;
}

static bool try_ud(struct trial *t)
{
	return ud_sends(t, IB_WR_SEND, 0, 0) && t->far.words[sizeof(struct ib_grh) / 8] == PATTERN;
}

static bool try_ud_csum(struct trial *t)
{
	/* IPoIB's header, then UDP in IPv4 with both checksums left to the device. */
	static const u8 packet[32] = { 8, 0, 0, 0, 0x45, 0, 0, 28, [12] = 64, 17, [29] = 8 };

	memcpy(t->near.words, packet, sizeof(packet));
	t->near.sge.length = sizeof(packet);
	return ud_sends(t, IB_WR_SEND, IB_SEND_IP_CSUM, 0) && (t->wc.wc_flags & IB_WC_IP_CSUM_OK);
}

static bool try_lso(struct trial *t)
{
	return ud_sends(t, IB_WR_LSO, 0, IB_QP_CREATE_IPOIB_UD_LSO);
}

static bool try_mcast_attach(struct trial *t)
{
	union ib_gid group = { .raw = { 0xff, 0x0e, [15] = 1 } };
	struct ib_qp *qp = looped_qp(t, IB_QPT_UD, 0);

	return qp && !ib_attach_mcast(qp, &group, 0xc001) && !ib_detach_mcast(qp, &group, 0xc001);
}

static bool try_ib_multicast(struct trial *t)
{
	struct ib_sa_mcmember_rec rec;
	union ib_gid group = {};

	/* A port that the SA's client serves says "no such group" instead. */
	return ib_sa_get_mcmember_rec(t->device, 1, &group, &rec) != -ENODEV;
}

static const struct attempt {
	u64 cap;
	bool (*works)(struct trial *t);
} attempts[] = {
	{ RDMA_CAP_RC, try_rc }, { RDMA_CAP_UC, try_uc }, { RDMA_CAP_UD, try_ud },
	{ RDMA_CAP_MCAST_ATTACH, try_mcast_attach }, { RDMA_CAP_IB_MULTICAST, try_ib_multicast },
	{ RDMA_CAP_RDMA_READ, try_read }, { RDMA_CAP_RDMA_WRITE, try_write },
	{ RDMA_CAP_SEND_IMM, try_send_imm }, { RDMA_CAP_WRITE_IMM, try_write_imm },
	{ RDMA_CAP_ATOMICS, try_atomics }, { RDMA_CAP_MASKED_ATOMICS, try_masked_atomics },
	{ RDMA_CAP_FAST_REG, try_fast_reg }, { RDMA_CAP_SRQ, try_rc },
	{ RDMA_CAP_SG_GAPS, try_sg_gaps }, { RDMA_CAP_T10_PI, try_t10_pi },
	{ RDMA_CAP_UD_CSUM, try_ud_csum }, { RDMA_CAP_LSO, try_lso },
	{ RDMA_CAP_LOCAL_INV, try_local_inv }, { RDMA_CAP_DIRECT_READ, try_direct_read },
};

/* All but kernel-verbs, which any of them shows, and odp, which needs a program's memory. */
static_assert(ARRAY_SIZE(attempts) + 2 == __const_hweight64(RDMA_CAPS_VERBS));

static void describe(const struct attempt *attempt, char *text)
{
	strscpy(text, rdma_cap_name(attempt->cap), KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(attempt, attempts, describe);

static void prepare_side(struct trial *t, struct side *side, struct cm_end *end, u64 *words)
{
	side->end = end;
	side->words = words;
	side->sge.addr = ib_dma_map_single(t->device, words, PAGE_SIZE, DMA_BIDIRECTIONAL);
	side->sge.length = sizeof(*words);
	side->sge.lkey = end->pd->local_dma_lkey;
}

static void it_works_if_and_only_if_claimed(struct kunit *test)
{
	const struct attempt *attempt = test->param_value;
	u64 *pages = kunit_kzalloc(test, 2 * PAGE_SIZE, GFP_KERNEL);
	struct cm_link *link = link_for_test(test);
	struct trial t = { test };

	KUNIT_ASSERT_NOT_NULL(test, pages);
	link->with_srq = attempt->cap == RDMA_CAP_SRQ;
	KUNIT_ASSERT_EQ(test, cm_link_establish(link, address, NULL, address, fresh_port()), 0);

	t.device = link->client.id->device;
	prepare_side(&t, &t.near, &link->client, pages);
	prepare_side(&t, &t.far, &link->server, pages + PAGE_SIZE / sizeof(*pages));
	t.near.words[0] = PATTERN;
	KUNIT_EXPECT_EQ(test, attempt->works(&t),
			!!(rdma_port_caps(t.device, 1).bits & attempt->cap));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(it_works_if_and_only_if_claimed, attempt_gen_params),
	{}
};

static struct kunit_suite suite = { .name = "rdma_caps_soft_verbs", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Trials of each capability on rxe and siw");
MODULE_LICENSE("GPL");
