// SPDX-License-Identifier: GPL-2.0
/* The wire form of endpoints, and matching. */

#include <kunit/test.h>
#include <linux/hex.h>
#include <rdma/rdma_endpoint.h>

#include "fixtures/datagram.h"
#include "seeded.h"

#define IB	RDMA_PROTO_IB
#define OPA	RDMA_PROTO_OPA
#define V1	RDMA_PROTO_ROCE_V1
#define V2	RDMA_PROTO_ROCE_V2
#define IWARP	RDMA_PROTO_IWARP
#define EFA	RDMA_PROTO_EFA

/* Bytes 0 to 19, then both addresses. Users store these: they must keep their meaning. */
static const char * const tokens[][2] = {
	{ "010400180000ffff00000000001234560ec40ec4",
	  "00000000000000000000ffffc000020120010db8000000000000000000000001" },
	{ "0101000200018001000023450000001100000000",
	  "fe800000000000000002c9030000000100000000000000000000000000000000" },
	{ "0105002000000000000000000000000000000000",
	  "0000000000000000000000000000000000000000000000000000000000000000" },
	{ "0102000400000001000123450000000000000000",
	  "fe80000000000000001175000000000100000000000000000000000000000000" },
};

enum { ROCE_TOKEN, IB_TOKEN, IWARP_TOKEN, OPA_TOKEN };

static void wire_of(u8 *wire, int token)
{
	WARN_ON(hex2bin(wire, tokens[token][0], 20) || hex2bin(wire + 20, tokens[token][1], 32));
}

static void version_1_is_pinned(struct kunit *test)
{
	const struct rdma_endpoint wanted[] = {
		{ RDMA_PROTOS_ROCE, V2, gid_of("192.0.2.1"), gid_of("2001:db8::1"),
		  .qpn = 0x123456, .qkey = 0x0ec40ec4, .pkey = 0xffff },
		{ BIT(IB), IB, gid_of("fe80::2:c903:0:1"), .lid = 0x2345, .qpn = 0x11,
		  .pkey = 0x8001, .grh_required = true },
		{ BIT(IWARP), IWARP },
		{ BIT(OPA), OPA, gid_of("fe80::11:7500:0:1"), .lid = 0x12345, .pkey = 1 },
	};
	/* Off by one, since a buffer from the network has any alignment. */
	u8 pinned[RDMA_ENDPOINT_LEN + 1] __aligned(8) = {}, wire[RDMA_ENDPOINT_LEN];
	struct rdma_endpoint endpoint;
	int i;

	for (i = 0; i < ARRAY_SIZE(wanted); i++) {
		wire_of(pinned + 1, i);
		KUNIT_ASSERT_EQ(test, rdma_endpoint_decode(&endpoint, pinned + 1, 52, NULL), 0);
		KUNIT_EXPECT_MEMEQ(test, &endpoint, &wanted[i], sizeof(endpoint));

		/* Version 2 only adds to it. */
		pinned[1] = 2;
		KUNIT_ASSERT_EQ(test, rdma_endpoint_encode(&wanted[i], wire, NULL), 0);
		KUNIT_EXPECT_MEMEQ(test, wire, pinned + 1, sizeof(wire));
	}
}

static void version_2_is_pinned(struct kunit *test)
{
	u8 pinned[RDMA_ENDPOINT_LEN], wire[RDMA_ENDPOINT_LEN];
	struct rdma_endpoint endpoint;

	wire_of(pinned, IB_TOKEN);
	pinned[0] = 2;
	KUNIT_ASSERT_EQ(test, hex2bin(pinned + 52, "000001020800", 6), 0);
	KUNIT_ASSERT_EQ(test, rdma_endpoint_decode(&endpoint, pinned, 58, NULL), 0);
	KUNIT_EXPECT_EQ(test, endpoint.sm_lid, 0x102);
	KUNIT_EXPECT_EQ(test, endpoint.mtu, 2048);
	KUNIT_ASSERT_EQ(test, rdma_endpoint_encode(&endpoint, wire, NULL), 0);
	KUNIT_EXPECT_MEMEQ(test, wire, pinned, sizeof(wire));
}

static const struct bad_wire {
	const char *name;
	int token;
	int offset;
	const char *hex;
	size_t len;
	enum rdma_endpoint_fault fault;
	int err;
	const char *text;
} bad_wires[] = {
#define BAD(name, token, offset, hex, fault, text) \
	{ name, token##_TOKEN, offset, hex, 52, RDMA_ENDPOINT_##fault, -EINVAL, text }
	{ "empty", 0, 0, "", 0, RDMA_ENDPOINT_SHORT, -EMSGSIZE, "too short" },
	{ "a byte short", 0, 0, "", 51, RDMA_ENDPOINT_SHORT, -EMSGSIZE, "too short" },
	{ "a byte over", 0, 0, "", 53, RDMA_ENDPOINT_OVERSIZED, -EMSGSIZE, "too long" },
	{ "version 0", 0, 0, "00", 52, RDMA_ENDPOINT_UNKNOWN_VERSION, -EPROTONOSUPPORT, "version" },
	{ "version 2, cut short", 0, 0, "02", 52, RDMA_ENDPOINT_SHORT, -EMSGSIZE, "too short" },
	{ "version 3, longer", 0, 0, "03", 60, RDMA_ENDPOINT_UNKNOWN_VERSION, -EPROTONOSUPPORT,
	  "version" },
	{ "no protocol", 0, 1, "00", 52, RDMA_ENDPOINT_UNKNOWN_PROTOCOL, -EPROTONOSUPPORT,
	  "unknown protocol" },
	{ "a later protocol", 0, 1, "0f8000", 52, RDMA_ENDPOINT_UNKNOWN_PROTOCOL, -EPROTONOSUPPORT,
	  "unknown protocol" },
	{ "a later protocol beside ours", 0, 2, "8018", 52, RDMA_ENDPOINT_OK, 0, "valid" },
	BAD("protocol bit 0", ROCE, 3, "19", RESERVED, "reserved"),
	BAD("an unknown flag", IB, 4, "80", RESERVED, "reserved"),
	BAD("uses what it lacks", ROCE, 3, "08", BAD_PROTOCOLS, "protocols"),
	BAD("RoCE and IB", ROCE, 3, "1a", BAD_PROTOCOLS, "protocols"),
	BAD("RoCE with a GRH flag", ROCE, 5, "01", BAD_GRH, "GRH"),
	BAD("RoCE with a LID", ROCE, 11, "01", BAD_LID, "LID"),
	BAD("IB with a group's LID", IB, 10, "c000", BAD_LID, "LID"),
	BAD("IB with a wide LID", IB, 9, "01", BAD_LID, "LID"),
	BAD("OPA with a group's LID", OPA, 8, "f0000000", BAD_LID, "LID"),
	BAD("P_Key 0x8000", IB, 6, "8000", BAD_PKEY, "P_Key"),
	BAD("iWARP with a P_Key", IWARP, 6, "ffff", BAD_PKEY, "P_Key"),
	BAD("a wide QP number", IB, 12, "01", BAD_QPN, "QP number"),
	BAD("no GID", ROCE, 30, "000000000000", BAD_GID, "missing"),
	BAD("0.0.0.0", ROCE, 32, "00000000", BAD_GID, "missing"),
	BAD("an IPv4 group", ROCE, 32, "e0", BAD_GID, "unicast"),
	BAD("broadcast", ROCE, 32, "ffffffff", BAD_GID, "unicast"),
	BAD("a multicast GID", IB, 20, "ff", BAD_GID, "unicast"),
	BAD("iWARP with a group", IWARP, 20, "ff", BAD_GID, "unicast"),
	BAD("two IPv6 addresses", ROCE, 20, "20", BAD_ALT_GID, "second"),
	BAD("a group as the second", ROCE, 36, "ff", BAD_ALT_GID, "second"),
	BAD("a second without a first", IWARP, 36, "20", BAD_ALT_GID, "second"),
	BAD("IB with a second", IB, 46, "ffffc0000201", BAD_ALT_GID, "second"),
#undef BAD
#define BAD(name, token, offset, hex, fault, text) \
	{ name, token##_TOKEN, offset, hex, 58, RDMA_ENDPOINT_##fault, -EINVAL, text }
	BAD("an MTU of 1500", ROCE, 56, "05dc", BAD_MTU, "MTU"),
	BAD("an MTU of 8192", IB, 56, "2000", BAD_MTU, "MTU"),
	BAD("iWARP with an MTU", IWARP, 56, "0400", BAD_MTU, "MTU"),
	BAD("RoCE with a manager", ROCE, 55, "01", BAD_LID, "LID"),
#undef BAD
};

KUNIT_ARRAY_PARAM_DESC(bad_wire, bad_wires, name);

static void bad_input_names_its_cause(struct kunit *test)
{
	const struct bad_wire *row = test->param_value;
	/* Of the exact size, so that KASAN sees any read past it. */
	u8 *exact = kunit_kmalloc(test, row->len, GFP_KERNEL);
	enum rdma_endpoint_fault fault;
	struct rdma_endpoint endpoint;
	u8 wire[64] = {};

	KUNIT_ASSERT_NOT_NULL(test, exact);
	wire_of(wire, row->token);
	if (row->len == RDMA_ENDPOINT_LEN)
		wire[0] = 2;
	KUNIT_ASSERT_EQ(test, hex2bin(wire + row->offset, row->hex, strlen(row->hex) / 2), 0);
	memcpy(exact, wire, row->len);

	memset(&endpoint, 0x5a, sizeof(endpoint));
	KUNIT_EXPECT_EQ(test, rdma_endpoint_decode(&endpoint, exact, row->len, &fault), row->err);
	KUNIT_EXPECT_EQ(test, fault, row->fault);
	KUNIT_EXPECT_NOT_NULL(test, strstr(rdma_endpoint_fault_text(fault), row->text));
	KUNIT_EXPECT_EQ(test, !memchr_inv(&endpoint, 0x5a, sizeof(endpoint)), !!row->err);
}

static void what_decode_would_refuse_is_not_encoded(struct kunit *test)
{
	struct rdma_endpoint endpoint = { BIT(IWARP) | BIT(16), IWARP };
	u8 wire[RDMA_ENDPOINT_LEN] = {};
	enum rdma_endpoint_fault fault;

	KUNIT_EXPECT_EQ(test, rdma_endpoint_encode(&endpoint, wire, &fault), -EINVAL);
	KUNIT_EXPECT_EQ(test, fault, RDMA_ENDPOINT_RESERVED);
	endpoint = (struct rdma_endpoint){ BIT(IWARP), IWARP + 256 };
	KUNIT_EXPECT_EQ(test, rdma_endpoint_encode(&endpoint, wire, NULL), -EPROTONOSUPPORT);
	KUNIT_EXPECT_NULL(test, memchr_inv(wire, 0, sizeof(wire)));
	KUNIT_EXPECT_STREQ(test, rdma_endpoint_fault_text(1000), "unknown");
}

struct side {
	enum rdma_protocol protocol;
	u32 also;
	const char *gid;
	const char *alt_gid;
	u16 pkey;
	u16 mtu;
	u32 lid, sm_lid;
};

#define ON_IB(pkey)			{ IB, 0, "fe80::1", NULL, pkey }
#define ROCE(uses, also, gid, alt)	{ uses, also, gid, alt, 0xffff }
#define WITH_MTU(mtu)			{ V2, 0, "192.0.2.1", NULL, 0xffff, mtu }
#define ON_FABRIC(gid, lid, sm_lid)	{ IB, 0, gid, NULL, 0xffff, 0, lid, sm_lid }
#define ELSEWHERE "mismatch; subnet: the ports are on different fabrics"
#define A4	"192.0.2.1"
#define B4	"192.0.2.2"
#define A6	"2001:db8::1"
#define B6	"2001:db8::2"
#define NO_IPV4	"; address family: initiator uses IPv4, responder has IPv6 "
#define NO_IPV6	"; address family: initiator uses IPv6, responder has IPv4 "
#define NO_V2	"mismatch; protocol: initiator uses roce-v2, responder supports roce-v1 "
#define USES	"mismatch; protocol: initiator uses "
#define LIMITED	"mismatch; neither is a full member: "
#define APART	"; partition: initiator has P_Key "

static const struct pair {
	const char *name;
	struct side initiator, responder;
	u32 mismatches;
	const char *text;
} pairs[] = {
	{ "v2, which has v1, to v1", ROCE(V2, BIT(V1), A4, NULL), ROCE(V1, 0, B4, NULL),
	  RDMA_MISMATCH_PROTOCOL,
	  NO_V2 "(roce-v1 would work)" },
	{ "v2 alone to v1", ROCE(V2, 0, A4, NULL), ROCE(V1, 0, B6, NULL), RDMA_MISMATCH_PROTOCOL,
	  NO_V2 "(none in common)" },
	{ "v1 to both, default v2", ROCE(V1, 0, A4, NULL), ROCE(V2, BIT(V1), B4, NULL), 0,
	  "compatible on roce-v1" },
	{ "iWARP to RoCE", { IWARP, 0, A4 }, ROCE(V2, BIT(V1), B4, NULL), RDMA_MISMATCH_PROTOCOL,
	  USES "iwarp, responder supports roce-v1 and roce-v2 (none in common)" },
	{ "IB to OPA", ON_IB(0xffff), { OPA, 0, "fe80::2", NULL, 0x8001 }, RDMA_MISMATCH_PROTOCOL,
	  USES "ib, responder supports opa (none in common)" },
	{ "IPv4 to IPv6", ROCE(V2, 0, A4, "fe80::1"), ROCE(V2, 0, B6, NULL), RDMA_MISMATCH_FAMILY,
	  "mismatch" NO_IPV4 "(none in common)" },
	{ "IPv4, with IPv6, to IPv6", ROCE(V2, 0, A4, A6), ROCE(V2, 0, B6, NULL),
	  RDMA_MISMATCH_FAMILY, "mismatch" NO_IPV4 "(IPv6 would work)" },
	{ "IPv6 to IPv4 and link-local", ROCE(V2, 0, A6, NULL), ROCE(V2, 0, B4, "fe80::2"),
	  RDMA_MISMATCH_FAMILY, "mismatch" NO_IPV6 "(none in common)" },
	{ "link-local to the same", ROCE(V2, 0, "fe80::1", NULL), ROCE(V2, 0, B4, "fe80::2"), 0,
	  "compatible on roce-v2" },
	{ "IPv6 to both", ROCE(V2, 0, A6, NULL), ROCE(V2, 0, B4, B6), 0, "compatible on roce-v2" },
	{ "IPv4 to both", ROCE(V1, 0, A4, NULL), ROCE(V1, 0, B6, B4), 0, "compatible on roce-v1" },
	{ "iWARP, IPv6 to IPv4", { IWARP, 0, A6, A4 }, { IWARP, 0, B4 }, RDMA_MISMATCH_FAMILY,
	  "mismatch" NO_IPV6 "(IPv4 would work)" },
	{ "iWARP, to no known address", { IWARP, 0, A6 }, { IWARP }, 0, "compatible on iwarp" },
	{ "EFA", { EFA, 0, "fe80::1" }, { EFA, 0, B4 }, 0, "compatible on efa" },
	{ "limited to limited", ON_IB(0x0001), ON_IB(0x0001), RDMA_MISMATCH_MEMBERSHIP,
	  LIMITED "initiator has P_Key 0x0001, responder 0x0001 (0x8001 would work)" },
	{ "limited to full", ON_IB(0x0001), ON_IB(0x8001), 0, "compatible on ib" },
	{ "full to limited", ON_IB(0xffff), ON_IB(0x7fff), 0, "compatible on ib" },
	{ "two partitions", ON_IB(0x8001), ON_IB(0x0002), RDMA_MISMATCH_PARTITION,
	  "mismatch; partition: initiator has P_Key 0x8001, responder 0x0002 (0x8002 would work)" },
	{ "a larger MTU to a smaller", WITH_MTU(4096), WITH_MTU(1024), RDMA_MISMATCH_MTU,
	  "mismatch; MTU: initiator has 4096, responder 1024 (the same on both netdevs would work)"
	},
	{ "a smaller MTU to a larger", WITH_MTU(1024), WITH_MTU(4096), 0, "compatible on roce-v2" },
	{ "to an unknown MTU", WITH_MTU(4096), WITH_MTU(0), 0, "compatible on roce-v2" },
	{ "one fabric", ON_FABRIC("fe80::1", 1, 1), ON_FABRIC("fe80::2", 2, 1), 0,
	  "compatible on ib" },
	{ "two managers", ON_FABRIC("fe80::1", 1, 1), ON_FABRIC("fe80::2", 2, 3),
	  RDMA_MISMATCH_SUBNET, ELSEWHERE },
	{ "one LID twice", ON_FABRIC("fe80::1", 2, 1), ON_FABRIC("fe80::2", 2, 1),
	  RDMA_MISMATCH_SUBNET, ELSEWHERE },
	{ "two prefixes", ON_FABRIC("fe80::1", 1, 0), ON_FABRIC("fec0::2", 2, 0),
	  RDMA_MISMATCH_SUBNET, ELSEWHERE },
	{ "everything at once", ROCE(V2, BIT(V1), A4, A6), { V1, 0, B6, NULL, 0x8001 },
	  RDMA_MISMATCH_PROTOCOL | RDMA_MISMATCH_FAMILY | RDMA_MISMATCH_PARTITION,
	  NO_V2 "(roce-v1 would work)"
	  NO_IPV4 "(IPv6 would work)"
	  APART "0xffff, responder 0x8001 (0x8001 would work)" },
};

KUNIT_ARRAY_PARAM_DESC(pair, pairs, name);

static struct rdma_endpoint endpoint_of(const struct side *side)
{
	return (struct rdma_endpoint){ BIT(side->protocol) | side->also, side->protocol,
				       gid_of(side->gid), gid_of(side->alt_gid),
				       .pkey = side->pkey, .mtu = side->mtu, .lid = side->lid,
				       .sm_lid = side->sm_lid };
}

static void matching(struct kunit *test)
{
	const struct pair *row = test->param_value;
	struct rdma_endpoint initiator = endpoint_of(&row->initiator);
	struct rdma_endpoint responder = endpoint_of(&row->responder);
	char text[RDMA_MATCH_LEN], cut[12];
	struct rdma_match match;

	KUNIT_EXPECT_EQ(test, rdma_endpoint_match(&initiator, &responder, NULL), !row->mismatches);
	rdma_endpoint_match(&initiator, &responder, &match);
	KUNIT_EXPECT_EQ(test, match.mismatches, row->mismatches);
	KUNIT_EXPECT_STREQ(test, rdma_match_text(&match, text, sizeof(text)), row->text);

	text[sizeof(cut) - 1] = '\0';
	KUNIT_EXPECT_STREQ(test, rdma_match_text(&match, cut, sizeof(cut)), text);
}

static void the_longest_text_fits(struct kunit *test)
{
	const struct rdma_match match = { ~0U, RDMA_PROTO_USNIC_UDP, ~0U, ~0U,
					  AF_INET, AF_INET6, AF_INET6 };
	char text[2 * RDMA_MATCH_LEN];

	KUNIT_EXPECT_LT(test, strlen(rdma_match_text(&match, text, sizeof(text))), RDMA_MATCH_LEN);
}

static void the_destination_is_of_the_sources_family(struct kunit *test)
{
	struct rdma_endpoint peer = { BIT(V2), V2, gid_of(B4), gid_of(B6) };
	union ib_gid ipv4 = gid_of(A4), ipv6 = gid_of(A6), none = {};

	KUNIT_EXPECT_TRUE(test, rdma_endpoint_dgid(&peer, &ipv4) == &peer.gid);
	KUNIT_EXPECT_TRUE(test, rdma_endpoint_dgid(&peer, &ipv6) == &peer.alt_gid);
	peer.alt_gid = none;
	KUNIT_EXPECT_NULL(test, rdma_endpoint_dgid(&peer, &ipv6));
	KUNIT_EXPECT_NULL(test, rdma_endpoint_dgid(&peer, &none));
	peer.protocol = IB;
	KUNIT_EXPECT_TRUE(test, rdma_endpoint_dgid(&peer, &ipv6) == &peer.gid);
}

/* Taking all that a mismatch says would work must end it. */
static bool advice_works(struct rdma_endpoint initiator, const struct rdma_endpoint *responder)
{
	struct rdma_match match;
	u32 known;

	if (rdma_endpoint_match(&initiator, responder, &match))
		return true;
	known = match.common_protocols & RDMA_PROTOS_ALL;
	if (match.mismatches & RDMA_MISMATCH_SUBNET)
		return true;
	if (!known || ((match.mismatches & RDMA_MISMATCH_FAMILY) && !match.common_family))
		return true;

	initiator.protocol = __ffs(known);
	if (match.mismatches & RDMA_MISMATCH_FAMILY)
		swap(initiator.gid, initiator.alt_gid);
	initiator.pkey = match.working_pkey;
	initiator.mtu = match.responder_mtu;
	return rdma_endpoint_match(&initiator, responder, NULL);
}

static void mutated_input_is_refused_or_kept_whole(struct kunit *test)
{
	unsigned int rounds = seeded_rounds(20000, 1000000), round, edits;
	struct rdma_endpoint endpoint, last = { BIT(IWARP), IWARP };
	u8 *buffer = kunit_kzalloc(test, 64, GFP_KERNEL), *input;
	u8 wire[64] = {}, again[RDMA_ENDPOINT_LEN];
	enum rdma_endpoint_fault fault;
	struct rnd_state rng;
	u32 faults = 0, len;
	bool ok;

	KUNIT_ASSERT_NOT_NULL(test, buffer);
	seeded_init(&rng);
	for (round = 0; round < rounds; round++) {
		wire_of(wire, seeded_below(&rng, ARRAY_SIZE(tokens)));
		wire[0] = 1 + seeded_below(&rng, 2);
		len = wire[0] == 1 ? 52 : 58;
		memset(wire + 52, 0, 6);
		for (edits = 1 + seeded_below(&rng, 3); edits; edits--)
			if (seeded_below(&rng, 2))
				wire[seeded_below(&rng, 12)] ^= BIT(seeded_below(&rng, 8));
			else
				wire[seeded_below(&rng, len)] = prandom_u32_state(&rng) | 0xf0;
		if (!seeded_below(&rng, 16))
			len = seeded_below(&rng, 65);
		/* At the end of its allocation, where KASAN sees any read past it. */
		input = memcpy(buffer + 64 - len, wire, len);

		if (rdma_endpoint_decode(&endpoint, input, len, &fault)) {
			ok = fault != RDMA_ENDPOINT_OK;
		} else {
			ok = len == (input[0] == 1 ? 52 : 58) &&
			     !rdma_endpoint_encode(&endpoint, again, NULL) &&
			     !memcmp(again + 1, input + 1, len - 1) &&
			     advice_works(endpoint, &last);
			last = endpoint;
		}
		if (!ok)
			KUNIT_FAIL_AND_ABORT(test, "round %u: %*phN", round, len, input);
		faults |= BIT(fault);
		cond_resched();
	}
	KUNIT_EXPECT_EQ(test, faults, GENMASK(RDMA_ENDPOINT_BAD_MTU, RDMA_ENDPOINT_OK));
}

static struct kunit_case endpoint_cases[] = {
	KUNIT_CASE(version_1_is_pinned),
	KUNIT_CASE(version_2_is_pinned),
	KUNIT_CASE_PARAM(bad_input_names_its_cause, bad_wire_gen_params),
	KUNIT_CASE(what_decode_would_refuse_is_not_encoded),
	KUNIT_CASE_PARAM(matching, pair_gen_params),
	KUNIT_CASE(the_longest_text_fits),
	KUNIT_CASE(the_destination_is_of_the_sources_family),
	KUNIT_CASE_SLOW(mutated_input_is_refused_or_kept_whole),
	{}
};

static struct kunit_suite endpoint_suite = {
	.name = "rdma_endpoint",
	.test_cases = endpoint_cases,
};

kunit_test_suite(endpoint_suite);

MODULE_DESCRIPTION("Tests of endpoints' wire form and matching");
MODULE_LICENSE("GPL");
