// SPDX-License-Identifier: GPL-2.0
/* What endpoints and completion readers make of real GID tables. Run by addresses.sh. */

#include <kunit/test.h>
#include <linux/iopoll.h>
#include <linux/umh.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_endpoint.h>

#include "caps/rules/rules.h"
#include "seeded.h"
#include "wc_reader.h"

#define FIELDS		(RDMA_WC_SRC_ADDR | RDMA_WC_PATH)
#define PATIENCE_US	(90 * USEC_PER_SEC)

static struct ib_device *devices[8];

static int remember(struct ib_device *device)
{
	int i = 0;

	while (i < ARRAY_SIZE(devices) - 1 && devices[i])
		i++;
	devices[i] = device;
	return 0;
}

static struct ib_client client = { .name = "addresses", .add = remember };

static struct ib_device *device_named(struct kunit *test, const char *name)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(devices) && devices[i]; i++)
		if (!strcmp(dev_name(&devices[i]->dev), name))
			return devices[i];
	KUNIT_FAIL_AND_ABORT(test, "no device %s", name);
	return NULL;
}

static void put_row(void *row)
{
	rdma_put_gid_attr(row);
}

static bool has_gid(struct ib_device *device, union ib_gid gid)
{
	const struct ib_gid_attr *row =
		rdma_find_gid_by_port(device, &gid, IB_GID_TYPE_ROCE_UDP_ENCAP, 1, NULL);

	if (!IS_ERR(row))
		rdma_put_gid_attr(row);
	return !IS_ERR(row);
}

/*
 * On sim1's netdev. Returns once the GID table has followed. Readers hear of an
 * address just after it is added, and so before it can be seen to be deleted.
 */
static void change_address(struct kunit *test, const char *verb, const char *address)
{
	const char * const argv[] = { "/bin/ip", "address", verb, address, "dev", "eth0", NULL };
	struct ib_device *device = device_named(test, "sim1");
	bool has, wanted = !strcmp(verb, "add");

	KUNIT_ASSERT_EQ(test, call_usermodehelper(argv[0], (char **)argv, NULL, UMH_WAIT_PROC), 0);
	KUNIT_ASSERT_EQ(test, 0, read_poll_timeout(has_gid, has, has == wanted, 1000, PATIENCE_US,
						   false, device, gid_of(address)));
}

/* A RoCE row by its address, or else row 0. */
static const struct ib_gid_attr *row_of(struct kunit *test, const char *name, u32 port,
					enum rdma_protocol protocol, const char *address)
{
	struct ib_device *device = device_named(test, name);
	union ib_gid gid = gid_of(address);
	const struct ib_gid_attr *row;

	if (BIT(protocol) & RDMA_PROTOS_ROCE)
		row = rdma_find_gid_by_port(device, &gid, rdma_protocol_gid_type(protocol), port,
					    NULL);
	else
		row = rdma_get_gid_attr(device, port, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, row);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_row, (void *)row), 0);
	return row;
}

#define V1	RDMA_PROTO_ROCE_V1
#define V2	RDMA_PROTO_ROCE_V2

static const struct description {
	const char *name;
	const char *device;
	u32 port;
	enum rdma_protocol protocol;
	u32 also;
	const char *gid;
	const char *alt_gid;
} descriptions[] = {
	{ "v2 alone, IPv4", "sim1", 1, V2, 0, "192.0.2.1", "2001:db8::1" },
	{ "v2 alone, IPv6", "sim1", 1, V2, 0, "2001:db8::1", "192.0.2.1" },
	{ "a VLAN has none of its parent's", "sim1", 1, V2, 0, "2001:db8:100::1", NULL },
	{ "v1 of both", "sim0", 1, V1, BIT(V2), "192.0.2.1", "2001:db8::1" },
	{ "v2 of both", "sim0", 1, V2, BIT(V1), "2001:db8::1", "192.0.2.1" },
	{ "IB without a LID", "sim0", 2, RDMA_PROTO_IB },
	{ "OPA", "sim0", 3, RDMA_PROTO_OPA },
	{ "siw", "siw0", 1, RDMA_PROTO_IWARP, 0, "192.0.2.1", "2001:db8::1" },
	{ "siw with only a link-local address", "siw1", 1, RDMA_PROTO_IWARP },
};

KUNIT_ARRAY_PARAM_DESC(description, descriptions, name);

static void describing_a_port(struct kunit *test)
{
	const struct description *d = test->param_value;
	const struct ib_gid_attr *row = row_of(test, d->device, d->port, d->protocol, d->gid);
	bool iwarp = d->protocol == RDMA_PROTO_IWARP;
	struct rdma_endpoint endpoint, wanted = {
		.protocols = BIT(d->protocol) | d->also,
		.protocol = d->protocol,
		.gid = iwarp ? gid_of(d->gid) : row->gid,
		.alt_gid = gid_of(d->alt_gid),
		.pkey = iwarp ? 0 : IB_DEFAULT_PKEY_FULL,
	};
	u8 wire[RDMA_ENDPOINT_LEN];

	KUNIT_ASSERT_EQ(test, rdma_endpoint_describe(&endpoint, row, 0), 0);
	KUNIT_EXPECT_MEMEQ(test, &endpoint, &wanted, offsetofend(typeof(wanted), grh_required));
	KUNIT_EXPECT_EQ(test, rdma_endpoint_encode(&endpoint, wire, NULL), 0);
}

static void what_cannot_be_described(struct kunit *test)
{
	const struct ib_gid_attr *row = row_of(test, "sim0", 2, RDMA_PROTO_IB, NULL);
	struct rdma_endpoint endpoint = {};

	KUNIT_EXPECT_EQ(test, rdma_endpoint_describe(&endpoint, row, 1), -ENOENT);
	KUNIT_EXPECT_EQ(test, rdma_endpoint_describe(&endpoint, row, 1000), -ENOENT);

	change_address(test, "add", "2001:db8::7");
	row = row_of(test, "sim1", 1, V2, "2001:db8::7");
	change_address(test, "del", "2001:db8::7");
	KUNIT_EXPECT_EQ(test, rdma_endpoint_describe(&endpoint, row, 0), -ESTALE);
	KUNIT_EXPECT_NULL(test, memchr_inv(&endpoint, 0, sizeof(endpoint)));
}

static const struct rdma_wc_reader *reader_of(struct kunit *test, const char *name)
{
	return reader_for_test(test, device_named(test, name), IB_QPT_UD, FIELDS);
}

/* From 192.0.2.2, over a whole stale header, with the checksum zeroed. */
static void stale_ipv4(struct datagram *d, u8 next_hdr, u16 id, const char *dst)
{
	datagram_init(d, IB_QPT_UD);
	datagram_grh(d, next_hdr, gid_of("2001:db8::2"), gid_of("2001:db8::1"));
	datagram_ipv4(d, id, gid_of("192.0.2.2"), gid_of(dst));
	d->hdr.roce4grh.check = 0;
}

static void own_addresses_settle_stale_headers(struct kunit *test)
{
	const struct rdma_wc_reader *reader = reader_of(test, "sim0");
	struct datagram d;

	stale_ipv4(&d, IPPROTO_UDP, 1, "192.0.2.1");
	expect_ipv4(test, reader, &d, "192.0.2.2");
	stale_ipv4(&d, NEXT_IS_BTH, 1, "192.0.2.1");
	expect_ipv4(test, reader, &d, "192.0.2.2");
	stale_ipv4(&d, IPPROTO_UDP, 1, "239.1.1.1");
	expect_ipv4(test, reader, &d, "192.0.2.2");

	/* With this id it also reads as a packet to an IPv6 group. */
	stale_ipv4(&d, IPPROTO_UDP, 0xff0e, "192.0.2.1");
	expect_error(test, reader, &d, -ENOTUNIQ);
	ip_send_check(&d.hdr.roce4grh);
	expect_ipv4(test, reader, &d, "192.0.2.2");
}

static void addresses_come_and_go(struct kunit *test)
{
	const struct rdma_wc_reader *reader = reader_of(test, "sim1");
	struct datagram d;

	stale_ipv4(&d, IPPROTO_UDP, 1, "198.51.100.9");
	expect_error(test, reader, &d, -ENOTUNIQ);
	change_address(test, "add", "198.51.100.9");
	change_address(test, "del", "198.51.100.9");
	/* The packet may have been waiting in the CQ. */
	expect_ipv4(test, reader, &d, "192.0.2.2");
}

static void ipv6_to(struct datagram *d, const char *dst)
{
	datagram_init(d, IB_QPT_UD);
	datagram_grh(d, IPPROTO_UDP, gid_of("2001:db8::4500:1"), gid_of(dst));
}

static void ipv6_addresses_that_look_like_ipv4(struct kunit *test)
{
	const struct rdma_wc_reader *reader = reader_of(test, "sim1");
	char address[INET6_ADDRSTRLEN];
	struct datagram d;
	int i;

	for (i = 0; i <= CAPS_MAX_PREFIXES + 1; i++) {
		snprintf(address, sizeof(address), "fd0%x:0:4011::1", i);
		change_address(test, "add", address);
		change_address(test, "del", address);
		ipv6_to(&d, address);
		expect_ipv6(test, reader, &d, "2001:db8::4500:1");

		/* Past the limit, any prefix may be the port's. */
		stale_ipv4(&d, IPPROTO_UDP, 1, "192.0.2.1");
		if (i < CAPS_MAX_PREFIXES)
			expect_ipv4(test, reader, &d, "192.0.2.2");
		else
			expect_error(test, reader, &d, -ENOTUNIQ);
	}

	/* These end in the port's IPv4 address, so only a checksum or a fragment can tell. */
	ipv6_to(&d, "fd00:0:4011::c000:201");
	expect_error(test, reader, &d, -ENOTUNIQ);
	ipv6_to(&d, "fd00:0:4011:1::c000:201");
	expect_ipv6(test, reader, &d, "2001:db8::4500:1");
	ipv6_to(&d, "fd00:1:4011::c000:201");
	expect_ipv6(test, reader, &d, "2001:db8::4500:1");
}

/* Make an IPv6 header sum up as IPv4, by the last 16 bits of its source. */
static void fit_checksum(struct datagram *d)
{
	struct iphdr *ip = &d->hdr.roce4grh;

	ip->tot_len = 0;
	ip->tot_len = (__force __be16)ip_fast_csum(ip, 5);
}

/* Senders choose their addresses freely; the destination is one of the port's. */
static void no_sender_is_misread(struct kunit *test)
{
	const union ib_gid own[] = {
		gid_of("192.0.2.1"), gid_of("2001:db8::1"), gid_of("fd77:0:4011:5::9"),
		gid_of("fd77:0:4011:5::c000:201"),
	};
	unsigned int rounds = seeded_rounds(20000, 1000000), round, ambiguous = 0;
	const struct rdma_wc_reader *reader;
	struct rdma_wc_addr addr;
	struct rnd_state rng;
	union ib_gid src;
	struct datagram d;
	u32 to;
	int err;

	change_address(test, "add", "fd77:0:4011:5::9");
	reader = reader_of(test, "sim1");
	change_address(test, "del", "fd77:0:4011:5::9");

	seeded_init(&rng);
	datagram_init(&d, IB_QPT_UD);
	for (round = 0; round < rounds; round++) {
		to = seeded_below(&rng, ARRAY_SIZE(own));
		prandom_bytes_state(&rng, &src, sizeof(src));
		src.raw[12] = 0x45;
		if (to) {
			datagram_grh(&d, IPPROTO_UDP, src, own[to]);
			if (seeded_below(&rng, 2))
				fit_checksum(&d);
			src = d.hdr.ibgrh.sgid;
		} else {
			memcpy(&src, &own[0], 12);
			datagram_ipv4(&d, prandom_u32_state(&rng), src, own[0]);
			if (seeded_below(&rng, 2))
				d.hdr.roce4grh.check = 0;
		}

		err = rdma_wc_src_addr(reader, &d.wc, &d.hdr, &addr);
		if (err ? err != -ENOTUNIQ : memcmp(&addr.gid, &src, sizeof(src)))
			KUNIT_FAIL_AND_ABORT(test, "round %u gave %d: %40phN", round, err, &d.hdr);
		ambiguous += err && to != 3;
		cond_resched();
	}
	/* Those with a zeroed checksum and an id that starts as a group does: 1 in 2,048. */
	KUNIT_EXPECT_LT(test, ambiguous, rounds / 500);
}

static int addresses_init(struct kunit_suite *suite)
{
	return ib_register_client(&client);
}

static void addresses_exit(struct kunit_suite *suite)
{
	ib_unregister_client(&client);
}

static struct kunit_case addresses_cases[] = {
	KUNIT_CASE_PARAM(describing_a_port, description_gen_params),
	KUNIT_CASE_SLOW(what_cannot_be_described),
	KUNIT_CASE(own_addresses_settle_stale_headers),
	KUNIT_CASE_SLOW(addresses_come_and_go),
	KUNIT_CASE_SLOW(ipv6_addresses_that_look_like_ipv4),
	KUNIT_CASE_SLOW(no_sender_is_misread),
	{}
};

static struct kunit_suite addresses_suite = {
	.name = "rdma_addresses",
	.suite_init = addresses_init,
	.suite_exit = addresses_exit,
	.test_cases = addresses_cases,
};

kunit_test_suite(addresses_suite);

MODULE_DESCRIPTION("Tests of endpoints and completion readers on real GID tables");
MODULE_LICENSE("GPL");
