// SPDX-License-Identifier: GPL-2.0
/* Properties of records, needs, offers and the ranking of GIDs. */

#include <arpa/inet.h>

#include "caps/rules/probe.h"
#include "properties.h"

/* The rules add the facts above these by themselves. */
#define GATHERED_FACTS	(FACT_CONNECTS - 1)

static struct caps_port_facts take_port(struct input *input)
{
	u64 facts = take_bits(input) & GATHERED_FACTS;
	struct caps_port_facts port = { caps_derive(facts, pick(input, 24)) };

	port.default_protocol = caps_first_default(port.caps, pick(input, RDMA_PROTO_COUNT));
	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++)
		port.limits[limit] = pick(input, 256);
	return port;
}

static bool no_verb_lacks_what_it_rests_on(struct input *input)
{
	struct caps_port_facts port = take_port(input);
	struct rdma_caps caps = port.caps;

	EXPECT(cap_kernel_verbs(caps) || !(caps.bits & RDMA_CAPS_VERBS));
	EXPECT(cap_rc(caps) || !(cap_rdma_read(caps) || cap_fast_reg(caps) || cap_atomics(caps)));
	EXPECT(cap_ud(caps) || !(cap_mcast_attach(caps) || cap_lso(caps)));
	EXPECT(cap_ib_sa(caps) || !cap_ib_multicast(caps));
	EXPECT(cap_fast_reg(caps) || !cap_local_inv(caps));
	EXPECT(rdma_protocols(caps) ? rdma_protocols(caps) & BIT(port.default_protocol) :
				      !port.default_protocol);
	return cap_ib_multicast(caps);
}

static bool a_driver_may_always_state_less(struct input *input)
{
	struct rdma_caps derived = take_port(input).caps, caps = derived;
	u64 kept = derived.bits & ~BIT_ULL(pick(input, RDMA_CAP_COUNT));
	struct rdma_protocol_attr attr = {
		rdma_protocols(derived), kept & RDMA_CAPS_MGMT, kept & RDMA_CAPS_ADDRESSING,
		kept & RDMA_CAPS_VERBS,
	};
	char fault[80];
	struct seq_buf text = caps_text(fault, sizeof(fault));

	EXPECT(caps_take_statement(&caps, &attr, &text));
	EXPECT(!(caps.bits & ~kept) && rdma_protocols(caps) == rdma_protocols(derived));
	EXPECT(cap_rc(caps) || !cap_rdma_write(caps));
	return caps.bits != kept;
}

static bool a_verdict_names_each_unmet_need(struct input *input)
{
	struct caps_port_facts port = take_port(input);
	struct rdma_needs needs = { "test", take_bits(input) & RDMA_CAPS_ALL };
	char text[RDMA_VERDICT_LEN + 1], *cut;
	size_t size = 1 + pick(input, 64);
	struct rdma_verdict verdict;
	bool met, enough;

	if (pick(input, 2))
		needs.required &= port.caps.bits;
	needs.any_of = pick(input, 4) * RDMA_CAP_IB_CM;
	needs.optional = take_bits(input) & RDMA_CAPS_ALL;
	needs.min[RDMA_LIMIT_WR] = pick(input, 2) ? pick(input, 256) : 0;
	enough = needs.min[RDMA_LIMIT_WR] <=
		 (cap_kernel_verbs(port.caps) ? port.limits[RDMA_LIMIT_WR] : 0);

	met = caps_meets_needs(&port, &needs, &verdict);
	EXPECT(met == (rdma_needs_met(port.caps, &needs) && enough));
	EXPECT(strlen(rdma_verdict_text(&verdict, text, sizeof(text))) < RDMA_VERDICT_LEN);
	EXPECT(met == !strncmp(text, "met", 3) && enough == !strstr(text, "wr: needs"));
	for (u64 left = needs.required & ~port.caps.bits; left; left &= left - 1)
		EXPECT(strstr(text, rdma_cap_name(left & -left)));

	cut = malloc(size);
	EXPECT(cut && !strncmp(rdma_verdict_text(&verdict, cut, size), text, size - 1));
	free(cut);
	return met;
}

static bool an_offer_keeps_to_the_question(struct input *input)
{
	struct caps_port_facts port = take_port(input);
	struct caps_question question = {};
	struct caps_offer offer;

	question.protocol = pick(input, 2) ? pick(input, RDMA_PROTO_COUNT) : 0;
	question.may_override = pick(input, 2);
	question.gateway = pick(input, 2);
	question.multicast = !pick(input, 4);
	if (caps_make_offer(&port, &question, &offer)) {
		/* A plain question is refused only by a port that speaks nothing. */
		EXPECT(question.protocol || question.gateway || question.multicast ||
		       !rdma_protocols(port.caps));
		return false;
	}

	EXPECT(rdma_protocols(port.caps) & BIT(offer.protocol));
	EXPECT(!question.protocol || offer.protocol == question.protocol);
	EXPECT(!question.gateway || rdma_protocol_routable(offer.protocol));
	EXPECT(!question.multicast || cap_mcast_attach(port.caps));
	EXPECT(offer.protocol == port.default_protocol ||
	       (question.protocol ? question.may_override : question.gateway));
	return offer.reason == RDMA_REASON_GATEWAY;
}

struct row {
	bool live, global, usual_version, ipv4, preferred;
	unsigned int rank;
};

static struct row take_row(struct input *input, const struct caps_question *question,
			   const struct caps_offer *offer)
{
	static const char * const addresses[2][2] = {
		{ "fe80::1", "::ffff:169.254.0.1" }, { "2001:db8::1", "::ffff:192.0.2.1" },
	};
	unsigned int traits = pick(input, 32);
	struct row row = { traits & 1, traits & 2, traits & 4, traits & 8, traits & 16 };
	bool v2 = row.usual_version == (offer->protocol == RDMA_PROTO_ROCE_V2);
	union ib_gid gid;
	struct caps_row_facts facts = {
		&gid,
		v2 ? IB_GID_TYPE_ROCE_UDP_ENCAP : IB_GID_TYPE_ROCE,
		row.preferred ? CAPS_ADDRESS_PREFERRED : CAPS_ADDRESS_DEPRECATED,
		{ .live = row.live },
	};

	EXPECT(inet_pton(AF_INET6, addresses[row.global][row.ipv4], &gid) == 1);
	gid.raw[15] = pick(input, 256);
	row.rank = caps_rank_roce_row(&facts, question, offer);
	EXPECT((row.rank >= RANK_UNUSABLE) ==
	       ((question->family && (question->family == AF_INET) != row.ipv4) ||
		(question->protocol && !row.usual_version)));
	return row;
}

/* The order that the manual gives. */
static bool is_better(const struct row *first, const struct row *second)
{
	if (first->live != second->live)
		return first->live;
	if (first->global != second->global)
		return first->global;
	if (first->usual_version != second->usual_version)
		return first->usual_version;
	if (first->preferred != second->preferred)
		return first->preferred;
	return first->ipv4 && !second->ipv4;
}

static bool gids_rank_as_the_manual_says(struct input *input)
{
	static const sa_family_t families[] = { AF_UNSPEC, AF_UNSPEC, AF_INET, AF_INET6 };
	struct caps_offer offer = { pick(input, 2) ? RDMA_PROTO_ROCE_V1 : RDMA_PROTO_ROCE_V2 };
	struct caps_question question = { .family = families[pick(input, 4)] };
	struct row first, second;

	if (!pick(input, 4))
		question.protocol = offer.protocol;
	first = take_row(input, &question, &offer);
	second = take_row(input, &question, &offer);
	if (first.rank >= RANK_UNUSABLE || second.rank >= RANK_UNUSABLE)
		return false;
	EXPECT((first.rank < second.rank) == is_better(&first, &second));
	return first.rank < second.rank;
}

/* Three drivers give a program a verb that they deny the kernel. */
static bool a_program_loses_no_verb(struct input *input)
{
	static const struct {
		u32 driver;
		u64 gains;
	} drivers[] = {
		{ RDMA_DRIVER_MLX5, RDMA_CAP_ATOMICS }, { COMPAT_DRIVER_MANA, RDMA_CAP_RC },
		{ RDMA_DRIVER_RXE },
	};
	u64 facts = RDMA_CORE_CAP_PROT_ROCE | FACT_KERNEL_VERBS | FACT_ATOMICS, kernel, program;
	unsigned int which = pick(input, ARRAY_SIZE(drivers));

	facts |= take_bits(input) & (FACT_SRQ | FACT_CREATE_AH | FACT_READ_DEPTH);
	kernel = caps_derive(facts, drivers[which].driver).bits;
	program = caps_derive(facts | FACT_PROGRAM, drivers[which].driver).bits;
	EXPECT(!(kernel & ~program) && !(kernel & drivers[which].gains));
	EXPECT(drivers[which].gains ? program & drivers[which].gains : program == kernel);
	EXPECT(cap_ud(caps_derive(FACT_PROGRAM | FACT_KERNEL_VERBS, RDMA_DRIVER_EFA)));
	return program != kernel;
}

/* The peer takes up to a second to find its next hop, and then answers in order. */
static bool one_lost_packet_changes_no_verdict(struct input *input)
{
	enum rdma_protocol wanted = RDMA_PROTO_ROCE_V1 + pick(input, 2);
	u32 spoken = pick(input, 4) << RDMA_PROTO_ROCE_V1, lost = pick(input, 6);
	u32 ready = pick(input, 2) ? 4 * pick(input, 251) : 0, delay = 1 + pick(input, 10);
	struct caps_round round = caps_round_start(RDMA_PROTOS_ROCE, wanted, 0);
	u32 now, sent = 0, tries[RDMA_PROTO_COUNT] = {}, arrives[RDMA_PROTO_COUNT] = {};

	for (now = 0; !caps_round_is_over(&round, now); now++) {
		for (u32 due = caps_round_due(&round, now); due; due &= due - 1) {
			EXPECT(++tries[__ffs(due)] <= CAPS_MAX_TRIES);
			if (sent++ != lost && (spoken & BIT(__ffs(due))) && !arrives[__ffs(due)])
				arrives[__ffs(due)] = (now > ready ? now : ready) + delay;
		}
		for (u32 left = spoken; left; left &= left - 1)
			if (arrives[__ffs(left)] == now + 1)
				caps_round_note(&round, __ffs(left), now + 1);
	}
	EXPECT(caps_round_verdict(&round).answers == spoken && now <= 2000);
	EXPECT(ready || lost < sent || !(spoken & BIT(wanted)) || now <= 50);
	return lost < sent && caps_round_verdict(&round).cause == RDMA_PROBE_MISMATCH;
}

const struct property verdict_properties[] = {
	{ "no verb lacks what it rests on", no_verb_lacks_what_it_rests_on },
	{ "a driver may always state less", a_driver_may_always_state_less },
	{ "a verdict names each unmet need", a_verdict_names_each_unmet_need },
	{ "a program loses no verb", a_program_loses_no_verb },
	{ "an offer keeps to the question", an_offer_keeps_to_the_question },
	{ "GIDs rank as the manual says", gids_rank_as_the_manual_says },
	{ "one lost packet changes no verdict", one_lost_packet_changes_no_verdict },
	{}
};
