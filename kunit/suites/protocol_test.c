// SPDX-License-Identifier: GPL-2.0
/* Protocols' names and facts, the default, and who may override it. */

#include <kunit/test.h>
#include <linux/ctype.h>
#include <rdma/rdma_needs.h>

#include "fixtures/fake_device.h"
#include "seeded.h"
#include "user.h"

static int parse(const char *text)
{
	return rdma_protocol_parse(text, strlen(text));
}

static void what_users_type_is_understood(struct kunit *test)
{
	static const struct {
		const char *text;
		int protocol;
	} *row, rows[] = {
		{ "roce-v2", RDMA_PROTO_ROCE_V2 }, { "RoCE v2", RDMA_PROTO_ROCE_V2 },
		{ "RoCEv2", RDMA_PROTO_ROCE_V2 }, { "ROCE_V2\r\n", RDMA_PROTO_ROCE_V2 },
		{ " \troce-v2\r", RDMA_PROTO_ROCE_V2 }, { "IB/RoCE v1\n", RDMA_PROTO_ROCE_V1 },
		{ "ib/roce v1", RDMA_PROTO_ROCE_V1 }, { "IBoE", RDMA_PROTO_ROCE_V1 },
		{ "InfiniBand", RDMA_PROTO_IB }, { "Omni-Path", RDMA_PROTO_OPA },
		{ "usNIC", RDMA_PROTO_USNIC }, { "usNIC UDP", RDMA_PROTO_USNIC_UDP },
		{ "V2", RDMA_PROTO_ROCE_V2 }, { "2\n", RDMA_PROTO_ROCE_V2 },
		{ "v1", RDMA_PROTO_ROCE_V1 }, { "1", RDMA_PROTO_ROCE_V1 }, { "3", -EINVAL },
		{ "", -EINVAL }, { "\n", -EINVAL }, { "roce", -EINVAL }, { "roce-v3", -EINVAL },
		{ "roce-v22", -EINVAL }, { "none", -EINVAL }, { "ib opa", -EINVAL },
		{ "ib\nopa", -EINVAL }, { "-ib", -EINVAL },
	};
	char padded[66];

	for (row = rows; row < rows + ARRAY_SIZE(rows); row++)
		KUNIT_EXPECT_EQ_MSG(test, parse(row->text), row->protocol, "%s", row->text);

	KUNIT_EXPECT_EQ(test, rdma_protocol_parse("ib\0x", 4), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_protocol_parse("iboe", 2), RDMA_PROTO_IB);
	snprintf(padded, sizeof(padded), "%-65s", "ib");
	KUNIT_EXPECT_EQ(test, rdma_protocol_parse(padded, 64), RDMA_PROTO_IB);
	KUNIT_EXPECT_EQ(test, rdma_protocol_parse(padded, 65), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_cap_parse(padded, 65), 0);
	KUNIT_EXPECT_EQ(test, rdma_cap_parse("RDMA_Read\n", 10), RDMA_CAP_RDMA_READ);
	KUNIT_EXPECT_EQ(test, rdma_cap_parse("ipoib", 5), 0);
}

static void each_name_reads_back(struct kunit *test)
{
	const char *name;
	int i;

	for (i = RDMA_PROTO_IB; i < RDMA_PROTO_COUNT; i++)
		KUNIT_EXPECT_EQ(test, parse(rdma_protocol_name(i)), i);
	for (i = 0; BIT_ULL(i) & RDMA_CAPS_ALL; i++) {
		name = rdma_cap_name(BIT_ULL(i));
		KUNIT_EXPECT_EQ(test, rdma_cap_parse(name, strlen(name)), BIT_ULL(i));
	}
	KUNIT_EXPECT_STREQ(test, rdma_cap_name(BIT_ULL(i)), "unknown");
	KUNIT_EXPECT_STREQ(test, rdma_cap_name(RDMA_CAP_RC | RDMA_CAP_UD), "unknown");
	KUNIT_EXPECT_STREQ(test, rdma_protocol_name(-1), "unknown");
	KUNIT_EXPECT_STREQ(test, rdma_limit_name(RDMA_LIMIT_COUNT), "unknown");
}

static const struct {
	const char *letters;
	enum rdma_protocol protocol;
} spellings[] = {
	{ "ib", RDMA_PROTO_IB }, { "infiniband", RDMA_PROTO_IB }, { "opa", RDMA_PROTO_OPA },
	{ "omni-path", RDMA_PROTO_OPA }, { "roce-v1", RDMA_PROTO_ROCE_V1 },
	{ "ib/roce-v1", RDMA_PROTO_ROCE_V1 }, { "iboe", RDMA_PROTO_ROCE_V1 },
	{ "roce-v2", RDMA_PROTO_ROCE_V2 }, { "iwarp", RDMA_PROTO_IWARP },
	{ "usnic", RDMA_PROTO_USNIC }, { "usnic-udp", RDMA_PROTO_USNIC_UDP },
	{ "efa", RDMA_PROTO_EFA }, { "raw-eth", RDMA_PROTO_RAW_ETH },
	{ "v1", RDMA_PROTO_ROCE_V1 }, { "1", RDMA_PROTO_ROCE_V1 },
	{ "v2", RDMA_PROTO_ROCE_V2 }, { "2", RDMA_PROTO_ROCE_V2 },
};

/* The rule as documented: try each way to write each name's one hyphen. */
static int naive_parse(char *text, size_t len)
{
	static const char * const hyphens[] = { "-", "_", " ", "" };
	const char *name, *dash;
	int i, h;

	if (memchr(text, 0, len))
		return -EINVAL;
	text[len] = '\0';
	text = strim(text);

	for (i = 0; i < ARRAY_SIZE(spellings); i++) {
		name = spellings[i].letters;
		dash = strchrnul(name, '-');
		if (strncasecmp(text, name, dash - name))
			continue;
		for (h = *dash ? 0 : 3; h < ARRAY_SIZE(hyphens); h++)
			if (strstarts(text + (dash - name), hyphens[h]) &&
			    !strcasecmp(text + (dash - name) + strlen(hyphens[h]), dash + !!*dash))
				return spellings[i].protocol;
	}
	return -EINVAL;
}

static void mutated_names_agree_with_a_naive_reader(struct kunit *test)
{
	static const char likely[] = " -_\r\n\t/12v";
	unsigned int round, accepted = 0, rounds = seeded_rounds(20000, 1000000);
	struct rnd_state rng;
	int len, edits, at, got;
	char text[24];

	seeded_init(&rng);
	for (round = 0; round < rounds; round++) {
		len = strscpy(text, spellings[seeded_below(&rng, ARRAY_SIZE(spellings))].letters);
		for (edits = 1 + seeded_below(&rng, 3); edits && len; edits--) {
			at = seeded_below(&rng, len);
			switch (seeded_below(&rng, 4)) {
			case 0:
				text[at] = toupper(text[at]);
				break;
			case 1:
				text[at] = seeded_below(&rng, 256);
				break;
			case 2:
				memmove(text + at, text + at + 1, --len - at);
				break;
			default:
				at += seeded_below(&rng, 2);
				memmove(text + at + 1, text + at, len++ - at);
				text[at] = likely[seeded_below(&rng, sizeof(likely))];
			}
		}
		got = rdma_protocol_parse(text, len);
		accepted += got > 0;
		if (got != naive_parse(text, len))
			KUNIT_FAIL_AND_ABORT(test, "'%*pE' read as %d", len, text, got);
		cond_resched();
	}
	KUNIT_EXPECT_TRUE(test, accepted > rounds / 20 && accepted < rounds / 2);
}

static void only_ip_framings_are_routable(struct kunit *test)
{
	u32 routable = 0;
	int protocol;

	for (protocol = 0; protocol <= RDMA_PROTO_COUNT; protocol++)
		routable |= rdma_protocol_routable(protocol) << protocol;
	KUNIT_EXPECT_EQ(test, routable, BIT(RDMA_PROTO_ROCE_V2) | BIT(RDMA_PROTO_IWARP) |
					BIT(RDMA_PROTO_USNIC_UDP));
	KUNIT_EXPECT_EQ(test, rdma_protocol_framing(RDMA_PROTO_OPA), RDMA_FRAMING_NATIVE);
	KUNIT_EXPECT_EQ(test, rdma_protocol_framing(RDMA_PROTO_ROCE_V1), RDMA_FRAMING_ETHERTYPE);
	KUNIT_EXPECT_EQ(test, rdma_protocol_framing(RDMA_PROTO_IWARP), RDMA_FRAMING_TCP);
	KUNIT_EXPECT_EQ(test, rdma_protocol_framing(RDMA_PROTO_UNSPEC), RDMA_FRAMING_NONE);
}

#define V1_AND_RAW	(RDMA_CORE_PORT_IBA_ROCE | RDMA_CORE_PORT_RAW_PACKET)

static const struct fake_spec four_ports = {
	{ V1_AND_RAW | RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP, V1_AND_RAW, RDMA_CORE_PORT_RAW_PACKET,
	  RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_SMI }, FAKE_USUAL
};

static void the_default_is_one_that_the_port_can_use(struct kunit *test)
{
	struct ib_device *dev = fake_device_for_test(test, &four_ports);

	KUNIT_EXPECT_EQ(test, rdma_default_protocol(dev, 1), RDMA_PROTO_ROCE_V2);
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(dev, 3), RDMA_PROTO_RAW_ETH);
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(dev, 4), RDMA_PROTO_UNSPEC);
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(dev, 5), RDMA_PROTO_UNSPEC);

	KUNIT_EXPECT_EQ(test, rdma_set_default_protocol(dev, 2, RDMA_PROTO_ROCE_V2, NULL),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rdma_set_default_protocol(dev, 2, RDMA_PROTO_RAW_ETH, NULL),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rdma_set_default_protocol(dev, 2, RDMA_PROTO_UNSPEC, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_set_default_protocol(dev, 2, RDMA_PROTO_COUNT, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_set_default_protocol(dev, 0, RDMA_PROTO_ROCE_V1, NULL), -ENODEV);
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(dev, 2), RDMA_PROTO_ROCE_V1);
	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 4, RDMA_PROTO_UNSPEC, NULL), -EOPNOTSUPP);
}

static void only_an_administrator_departs_from_the_default(struct kunit *test)
{
	struct ib_device *dev = fake_device_for_test(test, &four_ports);
	const struct cred *user = user_without_net_admin(test), *root = current_cred();
	enum rdma_protocol v1 = RDMA_PROTO_ROCE_V1, v2 = RDMA_PROTO_ROCE_V2;

	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 1, RDMA_PROTO_UNSPEC, user), v2);
	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 1, v2, user), v2);
	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 1, v1, user), -EPERM);
	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 1, RDMA_PROTO_IB, user), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 1, v1, root), v1);
	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 1, v1, NULL), v1);

	KUNIT_EXPECT_EQ(test, rdma_set_default_protocol(dev, 1, v1, user), -EPERM);
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(dev, 1), v2);
	KUNIT_EXPECT_EQ(test, rdma_set_default_protocol(dev, 1, v1, root), 0);
	KUNIT_EXPECT_EQ(test, rdma_choose_protocol(dev, 1, RDMA_PROTO_UNSPEC, user), v1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(what_users_type_is_understood),
	KUNIT_CASE(each_name_reads_back),
	KUNIT_CASE_SLOW(mutated_names_agree_with_a_naive_reader),
	KUNIT_CASE(only_ip_framings_are_routable),
	KUNIT_CASE(the_default_is_one_that_the_port_can_use),
	KUNIT_CASE(only_an_administrator_departs_from_the_default),
	{}
};

static struct kunit_suite suite = { .name = "rdma_caps_protocol", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of protocols' names and of the default");
MODULE_LICENSE("GPL");
