// SPDX-License-Identifier: GPL-2.0
/* The simulator's management agent: its events, and mutated packets. Run by sim-device.sh. */
#include <rdma/ib_cache.h>

#include "fixtures/sim_rig.h"
#include "seeded.h"

/* KUnit ends a case after five minutes, so the long form is many runs with different seeds. */
#define ROUNDS		seeded_rounds(1000, 5000)
/* A mutated Set can take the link down or move a LID. */
#define REPAIR_EVERY	32

union port_info {
	u8 data[IB_SMP_DATA_SIZE];
	struct ib_port_info info;
};

/* All that a Set can change */
struct port_snapshot {
	union port_info port;
	u8 pkeys[IB_SMP_DATA_SIZE];
};

static unsigned long events;
static struct rnd_state rng;
static DECLARE_COMPLETION(sent);

static void take_snapshot(struct kunit *test, struct port_snapshot *shot)
{
	KUNIT_EXPECT_EQ(test,
			rig_sma(&far_end, IB_MGMT_METHOD_GET, IB_SMP_ATTR_PORT_INFO, &shot->port),
			0);
	KUNIT_EXPECT_EQ(test,
			rig_sma(&far_end, IB_MGMT_METHOD_GET, IB_SMP_ATTR_PKEY_TABLE, shot->pkeys),
			0);
}

static void note_event(struct ib_event_handler *handler, struct ib_event *event)
{
	if (event->element.port_num == RIG_IB)
		set_bit(event->event, &events);
}

static const struct event_row {
	const char *name;
	enum ib_event_type event;
	__be16 attribute;
	/* The byte of the attribute to set */
	u8 offset, value;
} announces_rows[] = {
	{ "a prefix", IB_EVENT_GID_CHANGE, IB_SMP_ATTR_PORT_INFO, 15, 1 },
	{ "a LID", IB_EVENT_LID_CHANGE, IB_SMP_ATTR_PORT_INFO, 17, 32 },
	{ "a manager", IB_EVENT_SM_CHANGE, IB_SMP_ATTR_PORT_INFO, 19, 32 },
	{ "a lost link", IB_EVENT_PORT_ERR, IB_SMP_ATTR_PORT_INFO, 32, IB_PORT_DOWN },
	{ "reregistration", IB_EVENT_CLIENT_REREGISTER, IB_SMP_ATTR_PORT_INFO, 51, 0x80 },
	{ "a P_Key", IB_EVENT_PKEY_CHANGE, IB_SMP_ATTR_PKEY_TABLE, 63, 9 },
};

KUNIT_ARRAY_PARAM_DESC(announces, announces_rows, name);

/* A Get's two states would be requests in a Set. */
static void leave_states_alone(struct ib_port_info *info)
{
	info->linkspeed_portstate = 0;
	info->portphysstate_linkdown = 0;
}

static void announces(struct kunit *test)
{
	const struct event_row *row = test->param_value;
	struct ib_event_handler handler;
	union port_info set = {};
	union ib_gid gid;

	/* The rig's own events must be over. */
	flush_workqueue(ib_wq);
	events = 0;
	INIT_IB_EVENT_HANDLER(&handler, far_end.device, note_event);
	ib_register_event_handler(&handler);

	KUNIT_EXPECT_EQ(test, rig_sma(&far_end, IB_MGMT_METHOD_GET, row->attribute, &set), 0);
	if (row->attribute == IB_SMP_ATTR_PORT_INFO)
		leave_states_alone(&set.info);
	set.data[row->offset] = row->value;
	KUNIT_EXPECT_EQ(test, rig_sma(&far_end, IB_MGMT_METHOD_SET, row->attribute, &set), 0);

	flush_workqueue(ib_wq);
	ib_unregister_event_handler(&handler);

	/* ib_core keeps this event of an IB port's to itself, and reads the GID again. */
	if (row->event == IB_EVENT_GID_CHANGE)
		KUNIT_EXPECT_TRUE(test, !rdma_query_gid(far_end.device, RIG_IB, 0, &gid) &&
				  gid.raw[7] == row->value);
	else
		KUNIT_EXPECT_EQ(test, events, BIT(row->event));
}

/* A sound request to the far port, with up to three bytes changed. */
static void make_packet(struct ib_smp *smp, const struct port_snapshot *sound)
{
	static const __be16 attributes[] = {
		IB_SMP_ATTR_PORT_INFO, IB_SMP_ATTR_PORT_INFO, IB_SMP_ATTR_PORT_INFO,
		IB_SMP_ATTR_PKEY_TABLE, IB_SMP_ATTR_NODE_INFO, IB_SMP_ATTR_NODE_DESC,
		IB_SMP_ATTR_GUID_INFO, IB_SMP_ATTR_SM_INFO,
	};
	int changes = 1 + seeded_below(&rng, 3);

	*smp = (struct ib_smp){ .attr_id = attributes[seeded_below(&rng, ARRAY_SIZE(attributes))] };
	ib_init_query_mad(smp);
	if (seeded_below(&rng, 3))
		smp->method = IB_MGMT_METHOD_SET;
	if (seeded_below(&rng, 2)) {
		smp->mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
		smp->dr_slid = IB_LID_PERMISSIVE;
		smp->dr_dlid = IB_LID_PERMISSIVE;
		smp->hop_cnt = 1;
		smp->initial_path[1] = RIG_IB;
	}
	memcpy(smp->data, smp->attr_id == IB_SMP_ATTR_PKEY_TABLE ? sound->pkeys : sound->port.data,
	       sizeof(smp->data));

	while (changes--) {
		u32 part = seeded_below(&rng, 8);
		u8 *byte = (u8 *)smp;

		/* Mostly where it matters: the attribute, and the header. */
		if (part < 4)
			byte = smp->data + seeded_below(&rng, sizeof(smp->data));
		else if (part < 7)
			byte += seeded_below(&rng, offsetof(struct ib_smp, reserved));
		else
			byte += seeded_below(&rng, sizeof(*smp));
		*byte = seeded_below(&rng, 2) ? *byte ^ BIT(seeded_below(&rng, 8)) :
						seeded_below(&rng, 256);
	}
}

static void start_mutating(struct kunit *test, struct port_snapshot *sound)
{
	seeded_init(&rng);
	take_snapshot(test, sound);
	leave_states_alone(&sound->port.info);
}

static void assert_port_is_sane(struct kunit *test)
{
	struct ib_port_attr port;

	KUNIT_ASSERT_EQ(test, ib_query_port(far_end.device, RIG_IB, &port), 0);
	KUNIT_ASSERT_TRUE(test, port.lid < 0xc000 && port.sm_lid < 0xc000 && port.lmc < 8);
	KUNIT_ASSERT_TRUE(test, port.state >= IB_PORT_DOWN && port.state <= IB_PORT_ACTIVE);
	KUNIT_ASSERT_TRUE(test, ib_mtu_enum_to_int(port.active_mtu) > 0);
}

static void only_an_accepted_set_changes_the_port(struct kunit *test)
{
	struct port_snapshot sound = {}, before = {}, after = {};
	u32 i, refused = 0, changed = 0;
	static struct ib_smp smp, reply;

	start_mutating(test, &sound);
	for (i = 0; i < ROUNDS; i++) {
		bool replied, accepted, differs;

		assert_port_is_sane(test);
		if (i % REPAIR_EVERY == 0)
			rig_activate();
		make_packet(&smp, &sound);
		take_snapshot(test, &before);
		replied = rig_process_mad(&far_end, &smp, &reply) & IB_MAD_RESULT_REPLY;
		take_snapshot(test, &after);

		accepted = replied && !(reply.status & ~IB_SMP_DIRECTION);
		differs = memcmp(&before, &after, sizeof(before));
		KUNIT_ASSERT_TRUE(test, !differs || (accepted && smp.method == IB_MGMT_METHOD_SET));
		if (replied) {
			KUNIT_ASSERT_TRUE(test, reply.tid == smp.tid &&
					  reply.attr_id == smp.attr_id);
			KUNIT_ASSERT_EQ(test, reply.method, IB_MGMT_METHOD_GET_RESP);
		}
		refused += replied && !accepted;
		changed += differs;
		cond_resched();
	}
	KUNIT_EXPECT_TRUE(test, refused > ROUNDS / 20 && changed > ROUNDS / 20);
}

static void note_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	complete(&sent);
}

/* ib_core itself refuses a route that cannot leave the port. */
static bool send_packet(struct kunit *test, struct ib_mad_agent *agent, struct ib_ah *ahs[2],
			const struct port_snapshot *sound)
{
	struct ib_mad_send_buf *buffer;
	bool posted;

	buffer = ib_create_send_mad(agent, agent->qp->qp_num, seeded_below(&rng, 8) ? 0 : 0xffff, 0,
				    IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				    IB_MGMT_BASE_VERSION);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, buffer);

	make_packet(buffer->mad, sound);
	buffer->ah = ahs[((struct ib_smp *)buffer->mad)->dr_dlid == IB_LID_PERMISSIVE];
	posted = !ib_post_send_mad(buffer, NULL);
	if (posted)
		wait_for_completion(&sent);
	ib_free_send_mad(buffer);
	return posted;
}

static void send_packets(struct kunit *test, struct ib_mad_agent *smi, struct ib_mad_agent *gsi,
			 struct ib_ah *ahs[2])
{
	u64 replies = rig_counter(&near_end, RIG_IB, "ib_rx");
	struct port_snapshot sound = {};
	u32 tries, posted = 0;

	start_mutating(test, &sound);
	for (tries = 0; posted < ROUNDS && tries < 2 * ROUNDS; tries++) {
		assert_port_is_sane(test);
		/* Not rig_activate(), which a Set that is still on its way would upset. */
		if (tries % REPAIR_EVERY == 0) {
			rig_set_port(&far_end, 0, IB_PORT_PHYS_STATE_POLLING);
			rig_set_port(&near_end, 0, IB_PORT_PHYS_STATE_POLLING);
		}
		posted += send_packet(test, seeded_below(&rng, 8) ? smi : gsi, ahs, &sound);
	}
	KUNIT_EXPECT_EQ(test, posted, ROUNDS);
	KUNIT_EXPECT_TRUE(test, rig_counter(&near_end, RIG_IB, "ib_rx") - replies > ROUNDS / 4);
}

KUNIT_DEFINE_ACTION_WRAPPER(unregister_agent, ib_unregister_mad_agent, struct ib_mad_agent *);

static void destroy_ah(void *ah)
{
	rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
}

static void survives_mutated_packets_from_the_link(struct kunit *test)
{
	struct ib_mad_agent *agents[2];
	struct rdma_ah_attr attr;
	struct ib_ah *ahs[2];
	int i;

	rig_ah_attr(&near_end, &(struct rig_path){ RIG_IB }, &attr);
	for (i = 0; i < 2; i++) {
		agents[i] = ib_register_mad_agent(near_end.device, RIG_IB,
						  i ? IB_QPT_GSI : IB_QPT_SMI, NULL, 0, note_sent,
						  NULL, NULL, 0);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, agents[i]);
		KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, unregister_agent, agents[i]),
				0);

		ahs[i] = rdma_create_ah(agents[i]->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, ahs[i]);
		KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, destroy_ah, ahs[i]), 0);
		rdma_ah_set_dlid(&attr, be16_to_cpu(IB_LID_PERMISSIVE));
	}
	send_packets(test, agents[0], agents[1], ahs);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(announces, announces_gen_params),
	KUNIT_CASE(only_an_accepted_set_changes_the_port),
	KUNIT_CASE(survives_mutated_packets_from_the_link),
	{}
};

static struct kunit_suite suite = {
	.name		= "rdma_sim_mad",
	.init		= rig_init,
	.exit		= rig_exit,
	.test_cases	= cases,
};

kunit_test_suite(suite);
MODULE_DESCRIPTION("Tests of the simulated subnet management agent");
MODULE_LICENSE("GPL");
