// SPDX-License-Identifier: GPL-2.0
/* What a driver may state through query_protocol, and what it may not. */

#include <kunit/test.h>

#include "fixtures/fake_device.h"
#include "names.h"

#define ROCE_BOTH	(RDMA_CORE_PORT_IBA_ROCE | RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP)
#define OFFLOADS	(RDMA_CAP_UD_CSUM | RDMA_CAP_LSO)

/* A change to what is derived for the first of two RoCE ports. */
struct statement {
	const char *name;
	struct rdma_protocol_attr flip;
	int err;
	u32 features;
};

static int state(struct ib_device *device, u32 port, struct rdma_protocol_attr *attr)
{
	const struct statement *statement = to_fake(device)->spec.context;

	if (port != 1)
		return 0;

	attr->protocols ^= statement->flip.protocols;
	attr->mgmt_proto ^= statement->flip.mgmt_proto;
	attr->addressing ^= statement->flip.addressing;
	attr->verbs ^= statement->flip.verbs;
	memcpy(attr->max_lso, statement->flip.max_lso, sizeof(attr->max_lso));
	return statement->err;
}

static struct ib_device *stating(struct kunit *test, const struct statement *statement)
{
	struct fake_spec spec = {
		{ ROCE_BOTH, ROCE_BOTH }, FAKE_USUAL | statement->features,
		.query_protocol = state, .context = statement,
	};

	return fake_device_for_test(test, &spec);
}

static const struct statement faults[] = {
	{ "a callback that fails", .err = -EIO },
	{ "no protocol as a protocol", { .protocols = BIT(RDMA_PROTO_UNSPEC) } },
	{ "an unknown protocol", { .protocols = BIT(RDMA_PROTO_COUNT) } },
	{ "an unknown management bit", { .mgmt_proto = BIT(6) } },
	{ "a verb among the addresses", { .addressing = RDMA_CAP_SRQ } },
	{ "an unknown verb", { .verbs = RDMA_CAPS_ALL + 1 } },
	{ "a management bit set", { .mgmt_proto = IB_MGMT_PROTO_SA } },
	{ "verbs that ib_core lacks", { .verbs = RDMA_CAP_KERNEL_VERBS }, 0, FAKE_USER_ONLY },
	{ "LIDs on Ethernet", { .addressing = RDMA_CAP_IB_ADDRESS } },
	{ "OPA addresses without OPA", { .addressing = RDMA_CAP_OPA_ADDRESS } },
	{ "TCP without iWARP", { .addressing = RDMA_CAP_TCP_ADDRESS } },
	{ "an SRQ set, and RC cleared", { .verbs = RDMA_CAP_SRQ | RDMA_CAP_RC } },
	{ "masked atomics alone", { .verbs = RDMA_CAP_MASKED_ATOMICS } },
	{ "LSO without checksums", { .verbs = RDMA_CAP_LSO } },
	{ "an LSO limit without LSO", { .max_lso[RDMA_PROTO_ROCE_V2] = 4096 } },
	{ "an LSO limit for another protocol", { .verbs = OFFLOADS, .max_lso[RDMA_PROTO_IB] = 1 } },
};

KUNIT_ARRAY_PARAM_DESC(fault, faults, name);

static void a_bad_statement_empties_that_port_alone(struct kunit *test)
{
	struct ib_device *device = stating(test, test->param_value);

	KUNIT_EXPECT_EQ(test, rdma_port_caps(device, 1).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(device, 1), RDMA_PROTO_UNSPEC);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_ROCE_V2, IB_QPT_UD), 0);
	KUNIT_EXPECT_EQ(test, rdma_protocols(rdma_port_caps(device, 2)), RDMA_PROTOS_ROCE);
}

static void a_sound_statement_is_the_record(struct kunit *test)
{
	static const struct statement statement = { .flip = {
		.protocols	= BIT(RDMA_PROTO_ROCE_V2),
		.mgmt_proto	= IB_MGMT_PROTO_CM,
		.addressing	= RDMA_CAP_ROCE_V2_ADDRESS,
		.verbs		= RDMA_CAP_UC | RDMA_CAP_SEND_IMM,
	} };
	struct ib_device *device = stating(test, &statement);
	struct rdma_caps caps = rdma_port_caps(device, 1);

	KUNIT_EXPECT_STREQ(test, protocol_names(test, rdma_protocols(caps)), "roce-v1");
	KUNIT_EXPECT_STREQ(test, cap_names(test, caps.bits & RDMA_CAPS_ALL),
			   "gs roce-v1-address af-ib grh-required kernel-verbs rc uc ud mcast-attach rdma-read rdma-write write-imm fast-reg local-inv direct-read");
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(device, 1), RDMA_PROTO_ROCE_V1);
}

static void what_rests_on_a_cleared_bit_goes_with_it(struct kunit *test)
{
	static const struct {
		struct statement statement;
		const char *lost;
	} *row, rows[] = {
		{ { .flip.verbs = RDMA_CAP_UD }, "ud mcast-attach" },
		{ { .flip.verbs = RDMA_CAP_RC },
		  "rc rdma-read rdma-write send-imm write-imm fast-reg local-inv direct-read" },
		{ { .flip.mgmt_proto = IB_MGMT_PROTO_GS }, "gs cm" },
		{ { .flip.protocols = BIT(RDMA_PROTO_ROCE_V1) }, "roce-v1-address" },
		{ { .flip.protocols = BIT(RDMA_PROTO_ROCE_V2) }, "roce-v2-address" },
	};

	for (row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		struct ib_device *device = stating(test, &row->statement);
		u64 lost = rdma_port_caps(device, 1).bits ^ rdma_port_caps(device, 2).bits;

		KUNIT_EXPECT_STREQ(test, cap_names(test, lost & RDMA_CAPS_ALL), row->lost);
	}
}

static void lso_belongs_to_a_protocol_and_a_qp_type(struct kunit *test)
{
	static const struct statement limited = {
		.flip = { .verbs = OFFLOADS, .max_lso[RDMA_PROTO_ROCE_V2] = 8192 }
	};
	static const struct statement unlimited = { .flip.verbs = OFFLOADS };
	struct ib_device *device = stating(test, &limited);

	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_ROCE_V2, IB_QPT_UD), 8192);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_UNSPEC, IB_QPT_UD), 8192);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_ROCE_V1, IB_QPT_UD), 0);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_ROCE_V2, IB_QPT_RC), 0);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_COUNT, IB_QPT_UD), 0);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 2, RDMA_PROTO_ROCE_V2, IB_QPT_UD), 0);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(NULL, 1, RDMA_PROTO_ROCE_V2, IB_QPT_UD), 0);

	device = stating(test, &unlimited);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_ROCE_V1, IB_QPT_UD), 65536);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_IB, IB_QPT_UD), 0);
}

static void a_provider_registers_once_and_first(struct kunit *test)
{
	static const struct statement nothing;
	struct rdma_caps_provider first = {}, second;

	KUNIT_EXPECT_EQ(test, rdma_caps_register_provider(&first), -EINVAL);
	first.device = stating(test, &nothing);
	KUNIT_EXPECT_EQ(test, rdma_caps_register_provider(&first), -EINVAL);
	first.query_protocol = state;
	KUNIT_EXPECT_EQ(test, rdma_caps_register_provider(&first), -EBUSY);

	first.device = kunit_kzalloc(test, sizeof(*first.device), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, first.device);
	second = first;
	KUNIT_ASSERT_EQ(test, rdma_caps_register_provider(&first), 0);
	KUNIT_EXPECT_EQ(test, rdma_caps_register_provider(&second), -EEXIST);
	rdma_caps_unregister_provider(&first);
	KUNIT_ASSERT_EQ(test, rdma_caps_register_provider(&second), 0);
	rdma_caps_unregister_provider(&second);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(a_bad_statement_empties_that_port_alone, fault_gen_params),
	KUNIT_CASE(a_sound_statement_is_the_record),
	KUNIT_CASE(what_rests_on_a_cleared_bit_goes_with_it),
	KUNIT_CASE(lso_belongs_to_a_protocol_and_a_qp_type),
	KUNIT_CASE(a_provider_registers_once_and_first),
	{}
};

static struct kunit_suite suite = { .name = "rdma_caps_provider", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of providers' statements");
MODULE_LICENSE("GPL");
