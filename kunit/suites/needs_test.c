// SPDX-License-Identifier: GPL-2.0
/* Needs against ports, the reasons given, and registered declarations. */

#include <kunit/test.h>

#include "ulp/ipoib/ipoib_caps.h"
#include "caps/caps.h"
#include "fixtures/fake_device.h"

#define V2	RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP
#define OPA	(RDMA_CORE_PORT_INTEL_OPA | RDMA_CORE_CAP_OPA_AH)
#define ANY_CM	(RDMA_CAP_IB_CM | RDMA_CAP_IW_CM)
#define RNIC(driver) { { RDMA_CORE_PORT_IWARP }, FAKE_READ | FAKE_FAST_REG, driver, RDMA_NODE_RNIC }
#define NEEDS(...) (&(const struct rdma_needs){ .name = "test", __VA_ARGS__ })

static int drop_lids(struct ib_device *device, u32 port, struct rdma_protocol_attr *attr)
{
	attr->addressing &= ~RDMA_CAP_IB_ADDRESS;
	return 0;
}

static const struct fake_spec ib = { { RDMA_CORE_PORT_IBA_IB }, FAKE_USUAL };
static const struct fake_spec opa = { { OPA }, FAKE_USUAL };
static const struct fake_spec opa_v2 = { { OPA }, FAKE_USUAL, .query_protocol = drop_lids };
static const struct fake_spec roce = { { V2 }, FAKE_USUAL };
static const struct fake_spec roce_then_ib = { { V2, RDMA_CORE_PORT_IBA_IB }, FAKE_USUAL };
static const struct fake_spec qedr = { { V2 }, FAKE_USUAL, RDMA_DRIVER_QEDR };
static const struct fake_spec irdma_roce = { { V2 }, FAKE_USUAL, RDMA_DRIVER_IRDMA };
static const struct fake_spec siw = RNIC(RDMA_DRIVER_SIW);
static const struct fake_spec cxgb4 = RNIC(RDMA_DRIVER_CXGB4);
static const struct fake_spec irdma_iwarp = RNIC(RDMA_DRIVER_IRDMA);
static const struct fake_spec erdma = RNIC(RDMA_DRIVER_ERDMA);
static const struct fake_spec efa = { {}, FAKE_USER_ONLY, RDMA_DRIVER_EFA, RDMA_NODE_UNSPECIFIED };
static const struct fake_spec usnic = {
	{ RDMA_CORE_PORT_USNIC }, FAKE_USER_ONLY, RDMA_DRIVER_USNIC, RDMA_NODE_USNIC_UDP
};

static const struct needs_row {
	const char *name;
	const struct rdma_needs *needs;
	struct {
		const struct fake_spec *device;
		const char *verdict;
		u32 port;	/* 1 if 0 */
	} ports[5];
} rows[] = {
	{ "RDS", NEEDS(.required = RDMA_CAP_RC | RDMA_CAP_IB_CM),
	  { { &siw, "missing cm" }, { &roce, "met" } } },
	{ "one declaration: the iWARP CM", NEEDS(.required = RDMA_CAP_IW_CM),
	  { { &siw, "met" }, { &roce, "missing iw-cm" }, { &ib, "missing iw-cm" } } },
	{ "another: the IB CM", NEEDS(.required = RDMA_CAP_IB_CM),
	  { { &siw, "missing cm" }, { &roce, "met" }, { &ib, "met" } } },
	{ "one SGE too many", NEEDS(.min[RDMA_LIMIT_SEND_SGE] = 4),
	  { { &siw, "send-sge: needs 4, has 3" } } },
	{ "every limit, exactly", NEEDS(.min = { 3, 4, 128, 64 }), { { &siw, "met" } } },
	{ "reads and queues, exactly", NEEDS(.min[RDMA_LIMIT_READ_DEPTH] = 1, 2, 5, 256),
	  { { &siw, "met" } } },
	{ "reads and queues, one more", NEEDS(.min[RDMA_LIMIT_READ_DEPTH] = 2, 3, 6, 257, 1),
	  { { &roce, "read-depth: needs 2, has 1; responder-depth: needs 3, has 2; "
		     "read-sge: needs 6, has 5; cqe: needs 257, has 256; "
		     "srq-wr: needs 1, has 0" } } },
	{ "a read into any buffer", NEEDS(.required = RDMA_CAP_DIRECT_READ),
	  { { &cxgb4, "missing direct-read" }, { &roce, "met" }, { &siw, "met" } } },
	{ "everything at once",
	  NEEDS(.required = RDMA_CAP_UD | RDMA_CAP_IB_SA, .any_of = RDMA_CAP_UC | RDMA_CAP_LSO,
		.optional = RDMA_CAP_RC | RDMA_CAP_SRQ, .min = { 4, 5, 129, 65 }),
	  { { &siw, "missing sa, ud; missing one of uc, lso; send-sge: needs 4, has 3; "
		    "recv-sge: needs 5, has 4; wr: needs 129, has 128; "
		    "fast-reg-pages: needs 65, has 64; granted rc" } } },
	{ "limits that a kernel caller cannot use", NEEDS(.min = { 1, 0, 0, 1 }),
	  { { &efa, "send-sge: needs 1, has 0; fast-reg-pages: needs 1, has 0" } } },
	{ "one device's ports", NEEDS(.required = RDMA_CAP_IB_SA),
	  { { &roce_then_ib, "missing sa", 1 }, { &roce_then_ib, "met", 2 } } },
	{ "SM", NEEDS(.required = RDMA_CAP_IB_SMI),
	  { { &roce, "missing sm" }, { &siw, "missing sm" }, { &ib, "met" } } },
	{ "GS", NEEDS(.required = RDMA_CAP_IB_GS),
	  { { &roce, "met" }, { &siw, "missing gs" }, { &ib, "met" } } },
	{ "EFA", NEEDS(.required = RDMA_CAP_KERNEL_VERBS | RDMA_CAP_RC, .any_of = ANY_CM),
	  { { &efa, "missing kernel-verbs, rc; missing one of cm, iw-cm" } } },
	{ "any CM", NEEDS(.any_of = ANY_CM),
	  { { &usnic, "missing one of cm, iw-cm" }, { &roce, "met" }, { &siw, "met" } } },
	{ "qedr", NEEDS(.required = RDMA_CAP_RC | RDMA_CAP_UD), { { &qedr, "missing ud" } } },
	{ "IPoIB", &ipoib_needs,
	  { { &ib, "met; granted cm, rc" }, { &opa, "met; granted cm, rc" },
	    { &opa_v2, "missing ib-address; granted cm, rc" },
	    { &roce, "missing sa, ib-address, ib-multicast; granted cm, rc" },
	    { &siw, "missing sa, ib-address, ud, ib-multicast; granted rc" } } },
	{ "DRBD", NEEDS(.required = RDMA_CAP_SEND_IMM),
	  { { &siw, "missing send-imm" }, { &cxgb4, "missing send-imm" },
	    { &irdma_iwarp, "missing send-imm" }, { &erdma, "met" }, { &irdma_roce, "met" } } },
};

KUNIT_ARRAY_PARAM_DESC(row, rows, name);

static void each_port_gets_its_verdict(struct kunit *test)
{
	const struct needs_row *row = test->param_value;
	char text[RDMA_VERDICT_LEN];
	struct rdma_verdict verdict;
	int i;

	for (i = 0; i < ARRAY_SIZE(row->ports) && row->ports[i].device; i++) {
		struct ib_device *device = fake_device_for_test(test, row->ports[i].device);
		const char *wanted = row->ports[i].verdict;
		u32 port = row->ports[i].port ?: 1;

		KUNIT_EXPECT_EQ(test, rdma_needs_check(device, port, row->needs, &verdict),
				strstarts(wanted, "met") ? 0 : -EOPNOTSUPP);
		KUNIT_EXPECT_STREQ(test, rdma_verdict_text(&verdict, text, sizeof(text)), wanted);
		KUNIT_EXPECT_EQ(test, rdma_needs_met(rdma_port_caps(device, port), row->needs),
				!strstr(wanted, "missing"));
	}
}

static void a_device_that_returns_as_ib_is_judged_anew(struct kunit *test)
{
	const struct rdma_needs *needs = NEEDS(.required = RDMA_CAP_IB_SA);
	struct ib_device *device = fake_device_create(&roce);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, device);
	KUNIT_EXPECT_EQ(test, rdma_needs_check(device, 1, needs, NULL), -EOPNOTSUPP);
	fake_device_destroy(device);
	KUNIT_EXPECT_EQ(test, rdma_needs_check(fake_device_for_test(test, &ib), 1, needs, NULL), 0);
}

static void bad_questions_get_their_own_errors(struct kunit *test)
{
	struct ib_device *device = fake_device_for_test(test, &ib);
	const struct rdma_needs nameless = {}, blank = { "" };
	struct rdma_verdict verdict;

	KUNIT_EXPECT_EQ(test, rdma_needs_check(device, 0, &ipoib_needs, NULL), -ENODEV);
	KUNIT_EXPECT_EQ(test, rdma_needs_check(NULL, 1, &ipoib_needs, &verdict), -ENODEV);
	KUNIT_EXPECT_EQ(test, verdict.missing, ipoib_needs.required);
	KUNIT_EXPECT_EQ(test, rdma_needs_check(device, 1, NULL, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_needs_check(device, 1, &nameless, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_needs_check(device, 1, &blank, NULL), -EINVAL);

	/* Needs cannot name a protocol. */
	KUNIT_EXPECT_EQ(test, rdma_needs_validate(NEEDS(.required = CAPS_PROTO(IB))), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_needs_validate(NEEDS(.any_of = CAPS_PROTO(IB))), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_needs_validate(NEEDS(.optional = CAPS_PROTO(IB))), -EINVAL);
}

static void the_longest_verdict_fits(struct kunit *test)
{
	struct rdma_verdict verdict = { RDMA_CAPS_VERBS, RDMA_CAPS_MGMT, RDMA_CAPS_ADDRESSING };
	char text[RDMA_VERDICT_LEN];

	memset32(verdict.wanted, U32_MAX, RDMA_LIMIT_COUNT);
	memset32(verdict.actual, U32_MAX - 1, RDMA_LIMIT_COUNT);
	KUNIT_EXPECT_NOT_NULL(test, strstr(rdma_verdict_text(&verdict, text, sizeof(text)),
					   "af-ib, grh-required"));
	KUNIT_EXPECT_STREQ(test, rdma_verdict_text(&verdict, text, 12), "missing ker");
	KUNIT_EXPECT_STREQ(test, rdma_verdict_text(&verdict, text, 1), "");
}

static int is_this(const struct rdma_needs *needs, void *wanted)
{
	return needs == wanted;
}

static bool registered(const struct rdma_needs *needs)
{
	unsigned long cursor = 0;

	return caps_walk_needs(&cursor, is_this, (void *)needs);
}

static void a_ulp_registers_several_declarations(struct kunit *test)
{
	static const struct rdma_needs iw = { "test", RDMA_CAP_IW_CM };
	static const struct rdma_needs cm = { "test", RDMA_CAP_IB_CM };
	static const struct rdma_needs verbose = { "a-name-of-exactly-32-characters!" };

	KUNIT_EXPECT_EQ(test, rdma_needs_register(NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_needs_register(&verbose), -ENAMETOOLONG);
	KUNIT_EXPECT_EQ(test, rdma_needs_register(&iw), 0);
	KUNIT_EXPECT_EQ(test, rdma_needs_register(&iw), -EEXIST);
	KUNIT_EXPECT_EQ(test, rdma_needs_register_client(&iw, NULL), -EEXIST);
	KUNIT_EXPECT_EQ(test, rdma_needs_register(&cm), 0);
	KUNIT_EXPECT_TRUE(test, registered(&iw) && registered(&cm));

	rdma_needs_unregister(&iw);
	rdma_needs_unregister(&iw);
	KUNIT_EXPECT_TRUE(test, !registered(&iw) && registered(&cm));
	rdma_needs_unregister(&cm);
	KUNIT_EXPECT_FALSE(test, registered(&cm));
}

static int count_visit(const struct rdma_needs *needs, void *visits)
{
	++*(int *)visits;
	return 0;
}

static void a_name_finds_only_its_own_declarations(struct kunit *test)
{
	static const struct rdma_needs all[] = { { "one" }, { "other" }, { "one" } };
	int i, visits = 0;

	for (i = 0; i < ARRAY_SIZE(all); i++)
		KUNIT_EXPECT_EQ(test, rdma_needs_register(&all[i]), 0);
	KUNIT_EXPECT_EQ(test, caps_walk_named_needs("one", count_visit, &visits), 2);
	KUNIT_EXPECT_EQ(test, visits, 2);
	for (i = 0; i < ARRAY_SIZE(all); i++)
		rdma_needs_unregister(&all[i]);
	KUNIT_EXPECT_EQ(test, caps_walk_named_needs("one", NULL, NULL), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(each_port_gets_its_verdict, row_gen_params),
	KUNIT_CASE(a_device_that_returns_as_ib_is_judged_anew),
	KUNIT_CASE(bad_questions_get_their_own_errors),
	KUNIT_CASE(the_longest_verdict_fits),
	KUNIT_CASE(a_ulp_registers_several_declarations),
	KUNIT_CASE(a_name_finds_only_its_own_declarations),
	{}
};

static struct kunit_suite suite = { .name = "rdma_caps_needs", .test_cases = cases };
kunit_test_suite(suite);

IMPORT_KUNIT_EXPORTS();
MODULE_DESCRIPTION("Tests of needs and verdicts");
MODULE_LICENSE("GPL");
