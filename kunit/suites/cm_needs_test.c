// SPDX-License-Identifier: GPL-2.0
/*
 * rdma_set_needs() and rdma_set_protocol() where one address has two devices,
 * and binding to unusual ports.
 * Run by soft-devices.sh, which puts siw0 and then rxe0 on one netdev.
 */

#include <rdma/ib_cache.h>
#include <rdma/iw_cm.h>
#include <rdma/rdma_cm_caps.h>

#include "fixtures/fake_device.h"
#include "link.h"
#include "user.h"

#define SHARED	"192.0.2.1"

static const struct rdma_needs rds = { "rds", RDMA_CAP_RC | RDMA_CAP_IB_CM };
static const struct rdma_needs iwarp_cm = { "iw", RDMA_CAP_IW_CM };
static const struct rdma_needs with_sa = { "sa", RDMA_CAP_IB_SA };

static const char *device_of(const struct cm_end *end)
{
	return end->id && end->id->device ? end->id->device->name : "none";
}

static struct cm_link *link_with(struct kunit *test, const struct rdma_needs *listener,
				 const struct rdma_needs *client)
{
	struct cm_link *link = link_for_test(test);

	if (listener)
		KUNIT_ASSERT_EQ(test, rdma_set_needs(link->listener.id, listener), 0);
	if (client)
		KUNIT_ASSERT_EQ(test, rdma_set_needs(link->client.id, client), 0);
	return link;
}

static const struct connection {
	const char *name;
	const struct rdma_needs *listener, *client;
	const char *listen_on, *source, *device;
	int err;
} connections[] = {
	{ "no needs: the first device", NULL, NULL, SHARED, NULL, "siw0" },
	{ "bound ids", &rds, &rds, SHARED, SHARED, "rxe0" },
	{ "wildcard ids", &rds, &rds, NULL, NULL, "rxe0" },
	{ "the other way", &iwarp_cm, &iwarp_cm, NULL, NULL, "siw0" },
	{ "no listener on siw0", &rds, &iwarp_cm, NULL, NULL, "none", -ECONNREFUSED },
	{ "no listener on rxe0", &iwarp_cm, &rds, NULL, NULL, "none", -ECONNREFUSED },
};

KUNIT_ARRAY_PARAM_DESC(connection, connections, name);

static void needs_pick_the_device(struct kunit *test)
{
	const struct connection *row = test->param_value;
	struct cm_link *link = link_with(test, row->listener, row->client);
	u16 port = fresh_port();

	KUNIT_ASSERT_EQ(test, cm_link_listen(link, row->listen_on, port), 0);
	KUNIT_ASSERT_EQ(test, cm_link_resolve(link, row->source, SHARED, port), 0);
	KUNIT_EXPECT_EQ(test, cm_link_connect(link), row->err);
	KUNIT_EXPECT_STREQ(test, device_of(&link->server), row->device);
}

static void a_refusal_is_not_a_missing_device(struct kunit *test)
{
	struct cm_link *link = link_with(test, &with_sa, &with_sa);

	KUNIT_EXPECT_EQ(test, cm_link_listen(link, SHARED, fresh_port()), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, cm_link_resolve(link, SHARED, SHARED, 1), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, cm_link_resolve(link, NULL, SHARED, 1), -EOPNOTSUPP);
	KUNIT_EXPECT_STREQ(test, device_of(&link->client), "none");
}

static void loopback_keeps_to_the_needs(struct kunit *test)
{
	struct cm_link *link = link_with(test, NULL, &rds);

	KUNIT_EXPECT_EQ(test, cm_link_resolve(link, NULL, "127.0.0.1", 1), 0);
	KUNIT_EXPECT_STREQ(test, device_of(&link->client), "rxe0");
	link = link_with(test, NULL, &with_sa);
	KUNIT_EXPECT_EQ(test, cm_link_resolve(link, NULL, "127.0.0.1", 1), -ENODEV);
}

static void a_protocol_picks_the_device(struct kunit *test)
{
	struct cm_link *link = link_for_test(test);
	struct rdma_cm_id *id = link->client.id;

	KUNIT_EXPECT_EQ(test, rdma_set_protocol(id, RDMA_PROTO_ROCE_V1, NULL), 0);
	KUNIT_EXPECT_EQ(test, cm_link_resolve(link, SHARED, SHARED, 1), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rdma_set_protocol(id, RDMA_PROTO_ROCE_V2, current_cred()), 0);
	KUNIT_EXPECT_EQ(test, cm_link_resolve(link, NULL, SHARED, 1), 0);
	KUNIT_EXPECT_STREQ(test, device_of(&link->client), "rxe0");

	KUNIT_EXPECT_EQ(test, rdma_set_protocol(id, RDMA_PROTO_IWARP, NULL), -EALREADY);
	KUNIT_EXPECT_EQ(test, rdma_set_needs(id, &rds), -EALREADY);
}

static void a_refused_option_changes_nothing(struct kunit *test)
{
	const struct cred *user = user_without_net_admin(test);
	struct cm_link *link = link_for_test(test);
	struct rdma_cm_id *id = link->client.id;

	KUNIT_EXPECT_EQ(test, rdma_set_protocol(id, RDMA_PROTO_UNSPEC, user), 0);
	KUNIT_EXPECT_EQ(test, rdma_set_protocol(id, RDMA_PROTO_ROCE_V2, user), -EPERM);
	KUNIT_EXPECT_EQ(test, rdma_set_protocol(id, RDMA_PROTO_EFA, NULL), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rdma_set_protocol(id, RDMA_PROTO_COUNT, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_set_needs(id, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, cm_link_resolve(link, NULL, SHARED, 1), 0);
	KUNIT_EXPECT_STREQ(test, device_of(&link->client), "siw0");
}

static void a_listener_keeps_to_its_protocol(struct kunit *test)
{
	struct cm_link *link = link_with(test, NULL, &iwarp_cm);
	u16 port = fresh_port();

	KUNIT_ASSERT_EQ(test, rdma_set_protocol(link->listener.id, RDMA_PROTO_ROCE_V2, NULL), 0);
	KUNIT_ASSERT_EQ(test, cm_link_listen(link, NULL, port), 0);
	KUNIT_ASSERT_EQ(test, cm_link_resolve(link, NULL, SHARED, port), 0);
	KUNIT_EXPECT_EQ(test, rdma_id_protocol(link->client.id), RDMA_PROTO_IWARP);
	KUNIT_EXPECT_EQ(test, cm_link_connect(link), -ECONNREFUSED);
}

static void the_verdict_tells_a_need_from_a_protocol(struct kunit *test)
{
	struct cm_link *link = link_with(test, &with_sa, NULL);
	struct rdma_cm_id *client = link->client.id;
	struct rdma_cm_verdict verdict;
	char text[64];

	KUNIT_ASSERT_EQ(test, cm_link_listen(link, SHARED, fresh_port()), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rdma_check_id(link->listener.id, &with_sa, 0, &verdict), -EOPNOTSUPP);
	KUNIT_EXPECT_STREQ(test, rdma_cm_verdict_text(&verdict, text, sizeof(text)),
			   "rxe0/1: missing sa");

	KUNIT_ASSERT_EQ(test, rdma_set_protocol(client, RDMA_PROTO_ROCE_V1, NULL), 0);
	KUNIT_ASSERT_EQ(test, cm_link_resolve(link, NULL, SHARED, 1), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, rdma_id_protocol(client), RDMA_PROTO_UNSPEC);
	KUNIT_EXPECT_EQ(test, rdma_check_id(client, NULL, RDMA_PROTO_ROCE_V1, &verdict),
			-EOPNOTSUPP);
	KUNIT_EXPECT_STREQ(test, rdma_cm_verdict_text(&verdict, text, sizeof(text)),
			   "rxe0/1: uses roce-v2, not roce-v1");
}

static const struct odd_device {
	const char *name;
	struct fake_spec spec;
	u32 port;
} odd_devices[] = {
	{ "a record without cm",
	  { { RDMA_CORE_PORT_IBA_IB & ~RDMA_CORE_CAP_IB_MAD }, FAKE_USUAL }, 1 },
	{ "a first port without a CM",
	  { { RDMA_CORE_PORT_RAW_PACKET, RDMA_CORE_PORT_IBA_IB }, FAKE_USUAL }, 2 },
};

KUNIT_ARRAY_PARAM_DESC(odd_device, odd_devices, name);

static void every_port_with_gids_can_be_bound(struct kunit *test)
{
	const struct odd_device *row = test->param_value;
	struct ib_device *device = fake_device_for_test(test, &row->spec);
	struct cm_link *link = link_for_test(test);
	char address[64];
	union ib_gid gid;

	KUNIT_ASSERT_EQ(test, rdma_query_gid(device, row->port, 0, &gid), 0);
	snprintf(address, sizeof(address), "ib:%pI6c", &gid);
	KUNIT_ASSERT_EQ(test, cm_link_listen(link, address, fresh_port()), 0);
	KUNIT_EXPECT_PTR_EQ(test, link->listener.id->device, device);
	KUNIT_EXPECT_EQ(test, link->listener.id->port_num, row->port);
}

static struct iw_cm_id *drivers_listener;

static int note_listener(struct iw_cm_id *id, int backlog)
{
	drivers_listener = id;
	return 0;
}

static int forget_listener(struct iw_cm_id *id)
{
	drivers_listener = NULL;
	return 0;
}

/* cxgb4 asks this of each id that "rdma resource" shows. */
static void an_id_without_a_port_has_its_iw_cm_id(struct kunit *test)
{
	static const struct fake_spec rnic = {
		{ RDMA_CORE_PORT_IWARP }, FAKE_USUAL, .node_type = RDMA_NODE_RNIC
	};
	struct ib_device *device = fake_device_for_test(test, &rnic);
	struct rdma_cm_id *id;

	device->ops.iw_create_listen = note_listener;
	device->ops.iw_destroy_listen = forget_listener;
	KUNIT_ASSERT_EQ(test, cm_link_listen(link_for_test(test), NULL, fresh_port()), 0);
	KUNIT_ASSERT_NOT_NULL(test, drivers_listener);

	/* The CM's own id for this device: its private structure starts with the public one. */
	id = drivers_listener->context;
	KUNIT_ASSERT_PTR_EQ(test, id->device, device);
	KUNIT_EXPECT_EQ(test, id->port_num, 0);
	KUNIT_EXPECT_PTR_EQ(test, rdma_iw_cm_id(id), drivers_listener);
}

static void a_roce_listener_has_no_iw_cm_id(struct kunit *test)
{
	struct cm_link *link = link_with(test, &rds, NULL);

	KUNIT_ASSERT_EQ(test, cm_link_listen(link, SHARED, fresh_port()), 0);
	KUNIT_EXPECT_NULL(test, rdma_iw_cm_id(link->listener.id));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(needs_pick_the_device, connection_gen_params),
	KUNIT_CASE(a_refusal_is_not_a_missing_device),
	KUNIT_CASE(loopback_keeps_to_the_needs),
	KUNIT_CASE(a_protocol_picks_the_device),
	KUNIT_CASE(a_refused_option_changes_nothing),
	KUNIT_CASE(a_listener_keeps_to_its_protocol),
	KUNIT_CASE(the_verdict_tells_a_need_from_a_protocol),
	KUNIT_CASE_PARAM(every_port_with_gids_can_be_bound, odd_device_gen_params),
	KUNIT_CASE(an_id_without_a_port_has_its_iw_cm_id),
	KUNIT_CASE(a_roce_listener_has_no_iw_cm_id),
	{}
};

static struct kunit_suite suite = { .name = "rdma_caps_cm_needs", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of the converted RDMA CM's choice of port");
MODULE_LICENSE("GPL");
