// SPDX-License-Identifier: GPL-2.0
/* Deriving a record, and finding it again. */

#include <kunit/test.h>
#include <rdma/rdma_endpoint.h>

#include "caps/caps.h"
#include "fixtures/fake_device.h"
#include "names.h"

static const u32 core_flags[16] = {
	RDMA_CORE_CAP_IB_MAD, RDMA_CORE_CAP_IB_SMI, RDMA_CORE_CAP_IB_CM, RDMA_CORE_CAP_IW_CM,
	RDMA_CORE_CAP_IB_SA, RDMA_CORE_CAP_OPA_MAD, RDMA_CORE_CAP_AF_IB, RDMA_CORE_CAP_ETH_AH,
	RDMA_CORE_CAP_OPA_AH, RDMA_CORE_CAP_IB_GRH_REQUIRED, RDMA_CORE_CAP_PROT_IB,
	RDMA_CORE_CAP_PROT_ROCE, RDMA_CORE_CAP_PROT_IWARP, RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP,
	RDMA_CORE_CAP_PROT_RAW_PACKET, RDMA_CORE_CAP_PROT_USNIC,
};

static bool speaks(struct rdma_caps caps, u32 protocols)
{
	return rdma_protocols(caps) & protocols;
}

/* The name of the first question that the two answer differently. */
static const char *disagreement(struct ib_device *dev)
{
	struct rdma_caps caps = caps_derive(caps_gather_facts(dev, 1), dev->ops.driver_id);
	bool qp1 = rdma_cap_ib_mad(dev, 1) && rdma_cap_ib_cm(dev, 1);
	bool eth = rdma_cap_eth_ah(dev, 1), ib = rdma_protocol_ib(dev, 1);
	const struct {
		const char *name;
		bool ours, mainline;
	} *q, questions[] = {
		{ "ib", speaks(caps, BIT(RDMA_PROTO_IB)), ib && !rdma_cap_opa_mad(dev, 1) },
		{ "opa", speaks(caps, BIT(RDMA_PROTO_OPA)), ib && rdma_cap_opa_mad(dev, 1) },
		{ "v1", speaks(caps, BIT(RDMA_PROTO_ROCE_V1)),
		  rdma_protocol_roce_eth_encap(dev, 1) },
		{ "v2", speaks(caps, BIT(RDMA_PROTO_ROCE_V2)),
		  rdma_protocol_roce_udp_encap(dev, 1) },
		{ "iwarp", speaks(caps, BIT(RDMA_PROTO_IWARP)), rdma_protocol_iwarp(dev, 1) },
		{ "raw", speaks(caps, BIT(RDMA_PROTO_RAW_ETH)), rdma_protocol_raw_packet(dev, 1) },
		{ "usnic", speaks(caps, BIT(RDMA_PROTO_USNIC)), rdma_protocol_usnic(dev, 1) },
		{ "sm", cap_ib_smi(caps), rdma_cap_ib_smi(dev, 1) },
		{ "sa", cap_ib_sa(caps), rdma_cap_ib_sa(dev, 1) },
		{ "gs", cap_ib_gs(caps), qp1 },
		{ "cm", cap_ib_cm(caps), qp1 },
		{ "iw-cm", cap_iw_cm(caps), rdma_cap_iw_cm(dev, 1) },
		{ "opa-mad", cap_opa_mad(caps), rdma_cap_opa_mad(dev, 1) },
		{ "ib-address", cap_ib_address(caps), ib || rdma_cap_ib_smi(dev, 1) },
		{ "opa-address", cap_opa_address(caps), rdma_cap_opa_ah(dev, 1) },
		{ "v1-address", cap_roce_v1_address(caps),
		  eth && rdma_protocol_roce_eth_encap(dev, 1) },
		{ "v2-address", cap_roce_v2_address(caps),
		  eth && rdma_protocol_roce_udp_encap(dev, 1) },
		{ "roce-address", cap_roce_address(caps), eth && rdma_protocol_roce(dev, 1) },
		{ "tcp-address", cap_tcp_address(caps), rdma_protocol_iwarp(dev, 1) },
		{ "af-ib", cap_af_ib(caps), rdma_cap_af_ib(dev, 1) },
		{ "grh", cap_grh_required(caps),
		  rdma_protocol_roce(dev, 1) || rdma_is_grh_required(dev, 1) },
		{ "rc", cap_rc(caps), rdma_ib_or_roce(dev, 1) || rdma_protocol_iwarp(dev, 1) },
		{ "ud", cap_ud(caps), rdma_ib_or_roce(dev, 1) },
		{ "ib-multicast", cap_ib_multicast(caps),
		  rdma_ib_or_roce(dev, 1) && rdma_cap_ib_mcast(dev, 1) },
	};

	for (q = questions; q < questions + ARRAY_SIZE(questions); q++)
		if (q->ours != q->mainline)
			return q->name;
	return NULL;
}

static void every_flag_combination_agrees_with_mainline(struct kunit *test)
{
	static const struct fake_spec spec = { { RDMA_CORE_PORT_IBA_IB }, FAKE_USUAL };
	struct ib_device *real = fake_device_for_test(test, &spec);
	struct ib_device *copy = kunit_kzalloc(test, sizeof(*copy), GFP_KERNEL);
	struct ib_port_data *ports = kunit_kcalloc(test, 2, sizeof(*ports), GFP_KERNEL);
	unsigned long combination, bit;
	const char *question;

	/* ib_core would not register most of these. */
	KUNIT_ASSERT_TRUE(test, copy && ports);
	copy->ops = real->ops;
	copy->attrs = real->attrs;
	copy->kverbs_provider = true;
	copy->phys_port_cnt = 1;
	copy->port_data = ports;
	ports[1].immutable = real->port_data[1].immutable;

	for (combination = 0; combination < BIT(ARRAY_SIZE(core_flags)); combination++) {
		ports[1].immutable.core_cap_flags = 0;
		for_each_set_bit(bit, &combination, ARRAY_SIZE(core_flags))
			ports[1].immutable.core_cap_flags |= core_flags[bit];

		question = disagreement(copy);
		if (question)
			KUNIT_FAIL_AND_ABORT(test, "flags %#x: %s",
					     ports[1].immutable.core_cap_flags, question);
	}
	KUNIT_EXPECT_EQ(test, hweight32(ports[1].immutable.core_cap_flags), 16);
}

static const struct fake_spec roce_then_ib = {
	{ RDMA_CORE_PORT_IBA_ROCE, RDMA_CORE_PORT_IBA_IB }, FAKE_USUAL
};

static void bad_arguments_give_the_empty_record(struct kunit *test)
{
	struct ib_device *device = fake_device_for_test(test, &roce_then_ib);
	struct ib_device *stranger = kunit_kzalloc(test, sizeof(*stranger), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, stranger);
	stranger->index = device->index;
	KUNIT_EXPECT_NE(test, rdma_port_caps(device, 2).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_port_caps(device, 0).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_port_caps(device, 3).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_port_caps(device, U32_MAX).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_port_caps(NULL, 1).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_device_caps(NULL).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_port_caps(stranger, 1).bits, 0);
	KUNIT_EXPECT_EQ(test, rdma_device_caps(stranger).bits, 0);
}

static void the_device_has_the_union_of_its_ports(struct kunit *test)
{
	struct rdma_caps caps = rdma_device_caps(fake_device_for_test(test, &roce_then_ib));

	KUNIT_EXPECT_STREQ(test, protocol_names(test, rdma_protocols(caps)), "ib roce-v1");
	KUNIT_EXPECT_TRUE(test, cap_ib_sa(caps) && cap_roce_v1_address(caps));
}

static void a_switch_has_port_0_only(struct kunit *test)
{
	static const struct fake_spec spec = {
		{ RDMA_CORE_PORT_IBA_IB }, FAKE_USER_ONLY,
		.node_type = RDMA_NODE_IB_SWITCH, .ports = 8
	};
	struct ib_device *device = fake_device_for_test(test, &spec);

	KUNIT_EXPECT_TRUE(test, cap_ib_smi(rdma_port_caps(device, 0)));
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(device, 0), RDMA_PROTO_IB);
	KUNIT_EXPECT_EQ(test, rdma_port_caps(device, 1).bits, 0);
}

/* As a new registration does, but without ib_core's own calls to the driver. */
static void add_again(struct kunit *test, struct ib_device *device, u32 index)
{
	caps_client.remove(device, ib_get_client_data(device, &caps_client));
	caps_record_destroy(device);
	KUNIT_EXPECT_EQ(test, rdma_port_caps(device, 1).bits, 0);
	device->index = index;
	caps_record_create(device);
	KUNIT_ASSERT_EQ(test, caps_client.add(device), 0);
}

static void devices_share_a_bucket(struct kunit *test)
{
	static const struct fake_spec iwarp = { { RDMA_CORE_PORT_IWARP }, FAKE_USUAL };
	struct ib_device *first = fake_device_for_test(test, &roce_then_ib);
	struct ib_device *second = fake_device_for_test(test, &iwarp);
	u32 index = second->index;

	add_again(test, second, first->index + RDMA_CAPS_BUCKETS);
	KUNIT_EXPECT_TRUE(test, cap_roce_v1_address(rdma_port_caps(first, 1)));
	KUNIT_EXPECT_TRUE(test, cap_tcp_address(rdma_port_caps(second, 1)));
	add_again(test, second, index);
	KUNIT_EXPECT_TRUE(test, cap_roce_v1_address(rdma_port_caps(first, 1)));
}

/* Dumps resume by index, and routes prefer the first device. */
static void a_device_that_returns_keeps_its_place(struct kunit *test)
{
	struct ib_device *first = fake_device_for_test(test, &roce_then_ib);
	struct ib_device *second = fake_device_for_test(test, &roce_then_ib);
	unsigned long index = first->index;
	struct caps_device *next;

	add_again(test, first, first->index);
	KUNIT_EXPECT_PTR_EQ(test, xa_load(&caps_listed_devices, index),
			    ib_get_client_data(first, &caps_client));
	next = xa_find_after(&caps_listed_devices, &index, ULONG_MAX, XA_PRESENT);
	KUNIT_EXPECT_PTR_EQ(test, next, ib_get_client_data(second, &caps_client));
}

/* If the record were freed at once, KASAN would report the reads under the lock. */
static void a_record_outlasts_its_last_reader(struct kunit *test)
{
	struct ib_device *device = fake_device_for_test(test, &roce_then_ib);
	struct caps_device *cdev = ib_get_client_data(device, &caps_client);
	struct rdma_caps caps;

	if (!preempt_model_preemptible())
		kunit_skip(test, "the work that frees a record cannot preempt its reader");

	caps_client.remove(device, cdev);
	flush_workqueue(ib_wq);
	rcu_read_lock();
	caps_record_destroy(device);
	while (work_busy(&cdev->free_work))
		cpu_relax();
	caps = cdev->record.ports[2];
	rcu_read_unlock();
	KUNIT_EXPECT_TRUE(test, cap_ib_sa(caps));

	caps_record_create(device);
	KUNIT_EXPECT_EQ(test, caps_client.add(device), 0);
}

static void the_driver_is_never_called(struct kunit *test)
{
	static const struct rdma_needs needs = { "test", .required = RDMA_CAP_IB_SA };
	static const struct fake_spec spec = { { RDMA_CORE_PORT_IBA_IB }, FAKE_USUAL };
	struct ib_device *device = fake_device_for_test(test, &spec);
	atomic_t *calls = &to_fake(device)->calls;
	struct ib_port_attr attr;

	atomic_set(calls, 0);
	add_again(test, device, device->index);
	KUNIT_EXPECT_TRUE(test, cap_ib_sa(rdma_port_caps(device, 1)));
	KUNIT_EXPECT_TRUE(test, cap_ib_sa(rdma_device_caps(device)));
	KUNIT_EXPECT_EQ(test, rdma_needs_check(device, 1, &needs, NULL), 0);
	KUNIT_EXPECT_EQ(test, rdma_default_protocol(device, 1), RDMA_PROTO_IB);
	KUNIT_EXPECT_EQ(test, rdma_max_lso(device, 1, RDMA_PROTO_IB, IB_QPT_UD), 0);
	KUNIT_EXPECT_EQ(test, atomic_read(calls), 0);

	/* The counter does count. */
	KUNIT_EXPECT_EQ(test, ib_query_port(device, 1, &attr), 0);
	KUNIT_EXPECT_GT(test, atomic_read(calls), 0);
}

static struct rdma_caps seen_in_add, seen_in_remove;

static int watcher_add(struct ib_device *device)
{
	seen_in_add = rdma_port_caps(device, 2);
	return 0;
}

static void watcher_remove(struct ib_device *device, void *data)
{
	seen_in_remove = rdma_port_caps(device, 2);
}

static struct ib_client watcher = { "watcher", watcher_add, watcher_remove };

static void watch_come_and_go(struct kunit *test, const struct fake_spec *spec)
{
	struct ib_device *device;

	seen_in_add.bits = 0;
	seen_in_remove.bits = 0;
	device = fake_device_create(spec);
	if (!IS_ERR(device))
		fake_device_destroy(device);
	KUNIT_EXPECT_EQ(test, seen_in_remove.bits, seen_in_add.bits);
}

static void a_client_sees_the_record_in_add_and_remove(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, ib_register_client(&watcher), 0);
	watch_come_and_go(test, &roce_then_ib);
	KUNIT_EXPECT_TRUE(test, cap_ib_sa(seen_in_add));
	ib_unregister_client(&watcher);
}

static int drop_sa(struct ib_device *device, u32 port, struct rdma_protocol_attr *attr)
{
	attr->mgmt_proto &= ~IB_MGMT_PROTO_SA;
	return 0;
}

/* Such as a stock RDMA CM, whose ULPs hear of a removal from its remove(). */
static void so_does_a_client_that_registered_first(struct kunit *test)
{
	struct fake_spec spec = roce_then_ib;

	ib_unregister_client(&caps_client);
	KUNIT_ASSERT_EQ(test, ib_register_client(&watcher), 0);
	KUNIT_ASSERT_EQ(test, ib_register_client(&caps_client), 0);

	spec.query_protocol = drop_sa;
	watch_come_and_go(test, &spec);
	KUNIT_EXPECT_TRUE(test, cap_ib_cm(seen_in_add) && !cap_ib_sa(seen_in_add));
	ib_unregister_client(&watcher);
}

struct removal {
	struct work_struct work;
	struct ib_device *device;
	struct completion done;
};

static void remove_device(struct work_struct *work)
{
	struct removal *removal = container_of(work, struct removal, work);

	fake_device_destroy(removal->device);
	complete(&removal->done);
}

static void expect_route_to_outlive(struct kunit *test, const struct fake_spec *spec)
{
	struct removal removal = { .device = fake_device_create(spec) };
	struct rdma_route_query query = { .net = &init_net, .device = removal.device };
	struct rdma_route_result route;
	struct rdma_endpoint endpoint;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, removal.device);
	KUNIT_ASSERT_EQ(test, rdma_route_get(&query, &route), 0);
	KUNIT_EXPECT_FALSE(test, rdma_route_stale(&route));

	init_completion(&removal.done);
	INIT_WORK_ONSTACK(&removal.work, remove_device);
	schedule_work(&removal.work);
	KUNIT_EXPECT_NE(test, wait_for_completion_timeout(&removal.done, 10 * HZ), 0);
	KUNIT_EXPECT_TRUE(test, rdma_route_stale(&route));
	KUNIT_EXPECT_EQ(test, rdma_endpoint_describe(&endpoint, route.sgid_attr, 0), -ESTALE);

	rdma_route_put(&route);
	flush_work(&removal.work);
	destroy_work_on_stack(&removal.work);
}

/* A ULP gets no remove() for a device without kernel verbs, or one that its add() refused. */
static void a_route_that_nobody_puts_blocks_no_removal(struct kunit *test)
{
	static const struct fake_spec efa = {
		{}, FAKE_USER_ONLY | FAKE_ACTIVE, RDMA_DRIVER_EFA, RDMA_NODE_UNSPECIFIED
	};
	static const struct fake_spec ib = { { RDMA_CORE_PORT_IBA_IB }, FAKE_USUAL | FAKE_ACTIVE };

	expect_route_to_outlive(test, &efa);
	expect_route_to_outlive(test, &ib);
}

static void each_inline_tests_its_own_bit(struct kunit *test)
{
	static bool (* const inlines[])(struct rdma_caps) = {
		cap_ib_smi, cap_ib_sa, cap_ib_gs, cap_ib_cm, cap_iw_cm, cap_opa_mad,
		cap_ib_address, cap_opa_address, cap_roce_v1_address, cap_roce_v2_address,
		cap_tcp_address, cap_af_ib, cap_grh_required, cap_kernel_verbs, cap_rc, cap_uc,
		cap_ud, cap_mcast_attach, cap_ib_multicast, cap_rdma_read, cap_rdma_write,
		cap_send_imm, cap_write_imm, cap_atomics, cap_masked_atomics, cap_fast_reg, cap_srq,
		cap_sg_gaps, cap_t10_pi, cap_ud_csum, cap_lso, cap_local_inv,
		cap_odp, cap_direct_read,
	};
	int bit;

	/* This order is compiled into consumers. */
	KUNIT_EXPECT_EQ(test, BIT_ULL(ARRAY_SIZE(inlines)) - 1, RDMA_CAPS_ALL);
	for (bit = 0; bit < ARRAY_SIZE(inlines); bit++) {
		KUNIT_EXPECT_TRUE(test, inlines[bit]((struct rdma_caps){ BIT_ULL(bit) }));
		KUNIT_EXPECT_FALSE(test, inlines[bit]((struct rdma_caps){ ~BIT_ULL(bit) }));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_flag_combination_agrees_with_mainline),
	KUNIT_CASE(bad_arguments_give_the_empty_record),
	KUNIT_CASE(the_device_has_the_union_of_its_ports),
	KUNIT_CASE(a_switch_has_port_0_only),
	KUNIT_CASE(devices_share_a_bucket),
	KUNIT_CASE(a_device_that_returns_keeps_its_place),
	KUNIT_CASE(a_record_outlasts_its_last_reader),
	KUNIT_CASE(the_driver_is_never_called),
	KUNIT_CASE(a_client_sees_the_record_in_add_and_remove),
	KUNIT_CASE(so_does_a_client_that_registered_first),
	KUNIT_CASE_SLOW(a_route_that_nobody_puts_blocks_no_removal),
	KUNIT_CASE(each_inline_tests_its_own_bit),
	{}
};

static struct kunit_suite suite = { .name = "rdma_caps_record", .test_cases = cases };
kunit_test_suite(suite);

IMPORT_KUNIT_EXPORTS();
MODULE_DESCRIPTION("Tests of deriving and finding a port's record");
MODULE_LICENSE("GPL");
