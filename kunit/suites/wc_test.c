// SPDX-License-Identifier: GPL-2.0
/* Completion readers, on ports that have no addresses of their own to go by. */

#include <kunit/test.h>

#include "fixtures/datagram.h"
#include "fixtures/fake_device.h"
#include "seeded.h"
#include "wc_reader.h"

#define IB		RDMA_CORE_PORT_IBA_IB
#define V1		RDMA_CORE_PORT_IBA_ROCE
#define V2		RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP
#define IWARP		RDMA_CORE_PORT_IWARP

#define LID_ONLY	(RDMA_WC_SL | RDMA_WC_PATH_BITS)
#define ROCE_ONLY	(RDMA_WC_DST_ADDR | RDMA_WC_VLAN)
#define EVERYWHERE	(RDMA_WC_SRC_ADDR | RDMA_WC_SRC_QP | RDMA_WC_PATH)
#define EVERY_FIELD	(EVERYWHERE | LID_ONLY | ROCE_ONLY | RDMA_WC_PKEY_INDEX)

#define WIDE_LID_GID	"fe80::6:6a00:1:2345"

static struct ib_device *port_of(struct kunit *test, u32 flags, u32 driver_id)
{
	const struct fake_spec spec = { { flags }, FAKE_USUAL, driver_id };

	return fake_device_for_test(test, &spec);
}

static const struct rdma_wc_reader *reader_of(struct kunit *test, u32 flags, u32 fields)
{
	return reader_for_test(test, port_of(test, flags, 0), IB_QPT_UD, fields);
}

static const struct declaration {
	const char *name;
	u32 flags;
	u32 driver_id;
	enum ib_qp_type qp_type;
	u32 refused;
	const char *cause;
} declarations[] = {
	{ "IB UD", IB, 0, IB_QPT_UD, ROCE_ONLY | RDMA_WC_PKEY_INDEX, "only RoCE" },
	{ "IB QP1", IB, 0, IB_QPT_GSI, ROCE_ONLY, "only RoCE" },
	{ "IB QP0", IB, 0, IB_QPT_SMI, ROCE_ONLY | RDMA_WC_PKEY_INDEX, "only RoCE" },
	{ "IB RC", IB, 0, IB_QPT_RC, EVERY_FIELD, "only a datagram QP" },
	{ "IB UC", IB, 0, IB_QPT_UC, EVERY_FIELD, "only a datagram QP" },
	{ "OPA QP1", PORT_OPA, 0, IB_QPT_GSI, ROCE_ONLY, "only RoCE" },
	{ "RoCE UD", V2, 0, IB_QPT_UD, LID_ONLY | RDMA_WC_PKEY_INDEX, "only InfiniBand" },
	{ "RoCE QP1", V1, 0, IB_QPT_GSI, LID_ONLY, "only InfiniBand" },
	{ "RoCE QP0", V2, 0, IB_QPT_SMI, EVERY_FIELD, "no QP of this type" },
	{ "rxe RC", V2, RDMA_DRIVER_RXE, IB_QPT_RC, EVERY_FIELD, "only a datagram QP" },
	{ "iWARP RC", IWARP, 0, IB_QPT_RC, EVERY_FIELD, "only a datagram QP" },
	{ "iWARP UD", IWARP, 0, IB_QPT_UD, EVERY_FIELD, "no QP of this type" },
	{ "a driver's own type", IB, 0, IB_QPT_RESERVED2, EVERY_FIELD, "only a datagram QP" },
	{ "bnxt_re QP1", V2, RDMA_DRIVER_BNXT_RE, IB_QPT_GSI, LID_ONLY, "only InfiniBand" },
	{ "bnxt_re UD", V2, RDMA_DRIVER_BNXT_RE, IB_QPT_UD,
	  LID_ONLY | RDMA_WC_VLAN | RDMA_WC_PKEY_INDEX, "only InfiniBand" },
	{ "ocrdma QP1", V2, RDMA_DRIVER_OCRDMA, IB_QPT_GSI, LID_ONLY | RDMA_WC_VLAN, "only" },
	{ "erdma QP1", V2, RDMA_DRIVER_ERDMA, IB_QPT_GSI, LID_ONLY | RDMA_WC_VLAN, "only" },
	{ "mana QP1", V2, COMPAT_DRIVER_MANA, IB_QPT_GSI, LID_ONLY | RDMA_WC_VLAN, "only" },
	{ "vmw_pvrdma QP1", V2, RDMA_DRIVER_VMW_PVRDMA, IB_QPT_GSI, LID_ONLY | RDMA_WC_VLAN,
	  "only" },
	{ "qedr QP1", V2, RDMA_DRIVER_QEDR, IB_QPT_GSI, LID_ONLY | RDMA_WC_SRC_QP | RDMA_WC_PATH,
	  "the source QP" },
};

KUNIT_ARRAY_PARAM_DESC(declaration, declarations, name);

static void fields_are_refused_at_set_up(struct kunit *test)
{
	const struct declaration *row = test->param_value;
	struct ib_device *device = port_of(test, row->flags, row->driver_id);
	struct rdma_wc_refusal refusal;
	struct rdma_wc_reader reader;

	KUNIT_EXPECT_EQ(test, -EOPNOTSUPP,
			rdma_wc_reader_init(&reader, device, 1, row->qp_type, EVERY_FIELD,
					    &refusal));
	KUNIT_EXPECT_EQ(test, refusal.fields, row->refused);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(refusal.cause, row->cause), "%s", refusal.cause);
	rdma_wc_reader_destroy(&reader);

	reader_for_test(test, device, row->qp_type, EVERY_FIELD & ~row->refused);
}

static void bad_declarations_name_their_cause(struct kunit *test)
{
	struct ib_device *device = port_of(test, V2, RDMA_DRIVER_BNXT_RE);
	static const struct {
		u32 port;
		u32 fields;
		int err;
		const char *cause;
	} rows[] = {
		{ 1, RDMA_WC_PKEY_INDEX, -EOPNOTSUPP, "only QP1 reports the P_Key index" },
		{ 1, RDMA_WC_VLAN, -EOPNOTSUPP, "the driver does not report the VLAN" },
		{ 1, BIT(31), -EINVAL, "there is no such field" },
		{ 2, RDMA_WC_PATH, -ENODEV, "the port is unknown" },
	};
	struct rdma_wc_refusal refusal;
	struct rdma_wc_reader reader;
	int i;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		KUNIT_EXPECT_EQ(test, rows[i].err,
				rdma_wc_reader_init(&reader, device, rows[i].port, IB_QPT_UD,
						    rows[i].fields, &refusal));
		KUNIT_EXPECT_EQ(test, refusal.fields, rows[i].fields);
		KUNIT_EXPECT_STREQ(test, refusal.cause, rows[i].cause);
	}
	KUNIT_EXPECT_EQ(test, -ENODEV, rdma_wc_reader_init(&reader, NULL, 1, IB_QPT_UD, 0, NULL));
}

/* Every reader gives @err, does not look at the header, and writes nothing. */
static void expect_nothing(struct kunit *test, const struct rdma_wc_reader *reader,
			   const struct ib_wc *wc, u32 fields, int err)
{
	const void *header = ZERO_SIZE_PTR;
	struct rdma_ud_path path;

	OPTIMIZER_HIDE_VAR(header);
	memset(&path, 0x5a, sizeof(path));
#define EXPECT(field, call) KUNIT_EXPECT_EQ(test, call, fields & (field) ? err : -EINVAL)
	EXPECT(RDMA_WC_SRC_ADDR, rdma_wc_src_addr(reader, wc, header, &path.src));
	EXPECT(RDMA_WC_DST_ADDR, rdma_wc_dst_addr(reader, wc, header, &path.src));
	EXPECT(RDMA_WC_PATH, rdma_wc_path(reader, wc, header, &path));
	EXPECT(RDMA_WC_SRC_QP, rdma_wc_src_qp(reader, wc));
	EXPECT(RDMA_WC_SL, rdma_wc_sl(reader, wc));
	EXPECT(RDMA_WC_PATH_BITS, rdma_wc_path_bits(reader, wc));
	EXPECT(RDMA_WC_VLAN, rdma_wc_vlan(reader, wc));
	EXPECT(RDMA_WC_PKEY_INDEX, rdma_wc_pkey_index(reader, wc));
#undef EXPECT
	KUNIT_EXPECT_NULL(test, memchr_inv(&path, 0x5a, sizeof(path)));
}

static void only_a_received_datagram_has_fields(struct kunit *test)
{
	static const u32 ports[] = { IB, PORT_OPA, V1, V2, PORT_ROCE_BOTH };
	const struct rdma_wc_reader *reader;
	struct ib_device *device;
	struct datagram d;
	u32 fields;
	int i;

	for (i = 0; i < ARRAY_SIZE(ports); i++) {
		device = port_of(test, ports[i], 0);
		fields = EVERY_FIELD & ~(rdma_protocol_roce(device, 1) ? LID_ONLY : ROCE_ONLY);
		reader = reader_for_test(test, device, IB_QPT_GSI, fields);

		datagram_init(&d, IB_QPT_GSI);
		d.wc.wc_flags = IB_WC_GRH | IB_WC_WITH_NETWORK_HDR_TYPE;
		expect_nothing(test, reader_for_test(test, device, IB_QPT_GSI, 0), &d.wc, 0, 0);

		/* As rxe leaves a connected QP's receive, here on a CQ shared with datagrams. */
		d.qp.qp_type = IB_QPT_RC;
		expect_nothing(test, reader, &d.wc, fields, -ENOMSG);
		d.qp.qp_type = IB_QPT_UC;
		expect_nothing(test, reader, &d.wc, fields, -ENOMSG);

		d.qp.qp_type = IB_QPT_RAW_PACKET;
		expect_nothing(test, reader, &d.wc, fields, -ENOMSG);
		d.qp.qp_type = IB_QPT_XRC_INI;
		expect_nothing(test, reader, &d.wc, fields, -ENOMSG);

		d.qp.qp_type = IB_QPT_GSI;
		d.wc.status = IB_WC_WR_FLUSH_ERR;
		expect_nothing(test, reader, &d.wc, fields, -EIO);
		d.wc.opcode = IB_WC_SEND;
		expect_nothing(test, reader, &d.wc, fields, -EIO);
		d.wc.status = IB_WC_SUCCESS;
		expect_nothing(test, reader, &d.wc, fields, -ENOMSG);
	}
}

static void a_refused_reader_gives_nothing(struct kunit *test)
{
	static const u32 ports[] = { IWARP, V2 };
	struct rdma_wc_reader reader;
	struct datagram d;
	int i;

	for (i = 0; i < ARRAY_SIZE(ports); i++) {
		datagram_init(&d, IB_QPT_RC);
		d.wc.wc_flags = IB_WC_GRH;
		KUNIT_EXPECT_EQ(test, -EOPNOTSUPP,
				rdma_wc_reader_init(&reader, port_of(test, ports[i], 0), 1,
						    IB_QPT_RC, RDMA_WC_SRC_ADDR, NULL));
		expect_nothing(test, &reader, &d.wc, 0, 0);
	}
}

static void lids(struct kunit *test)
{
	const struct rdma_wc_reader *ib = reader_of(test, IB, EVERYWHERE);
	const struct rdma_wc_reader *opa = reader_of(test, PORT_OPA, EVERYWHERE);
	struct datagram d;

	/* Without IB_WC_GRH, what the buffer held before is no header. */
	datagram_init(&d, IB_QPT_UD);
	d.hdr.ibgrh.sgid = gid_of(WIDE_LID_GID);
	datagram_flag(&d, RDMA_NETWORK_IPV4);
	expect_source(test, ib, &d, RDMA_WC_ADDR_LID16, RDMA_PROTO_IB, 0x2345, NULL);
	expect_source(test, opa, &d, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA, 0x2345, NULL);

	d.wc.wc_flags |= IB_WC_GRH;
	expect_source(test, opa, &d, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA, 0x12345, NULL);
	expect_source(test, ib, &d, RDMA_WC_ADDR_GID, RDMA_PROTO_IB, 0x2345, WIDE_LID_GID);

	datagram_grh(&d, NEXT_IS_BTH, gid_of("fe80::11:7500:1:2"), gid_of("fe80::1"));
	expect_source(test, opa, &d, RDMA_WC_ADDR_GID, RDMA_PROTO_OPA, 0x2345, "fe80::11:7500:1:2");

	d.wc.wc_flags = 0;
	d.wc.slid = 0xffff;
	expect_source(test, ib, &d, RDMA_WC_ADDR_LID16, RDMA_PROTO_IB, 0xffff, NULL);
	expect_source(test, opa, &d, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA, 0xffffffff, NULL);
}

static void plain_roce_headers(struct kunit *test)
{
	const struct rdma_wc_reader *reader = reader_of(test, PORT_ROCE_BOTH, EVERYWHERE);
	struct datagram d;

	datagram_init(&d, IB_QPT_UD);
	expect_error(test, reader, &d, -EBADMSG);
	datagram_ipv4(&d, 1, gid_of("192.0.2.2"), gid_of("192.0.2.1"));
	expect_ipv4(test, reader, &d, "192.0.2.2");
	/* bnxt_re's UD receives, and mlx5's private type for QP1. */
	d.wc.wc_flags = 0;
	d.qp.qp_type = IB_QPT_RESERVED2;
	expect_ipv4(test, reader, &d, "192.0.2.2");

	datagram_grh(&d, IPPROTO_UDP, gid_of("2001:db8::4500:1"), gid_of("2001:db8::2"));
	expect_ipv6(test, reader, &d, "2001:db8::4500:1");
	datagram_grh(&d, NEXT_IS_BTH, gid_of("69.0.0.1"), gid_of("69.0.0.2"));
	expect_v1(test, reader, &d, "69.0.0.1");
	expect_error(test, reader_of(test, V2, EVERYWHERE), &d, -EBADMSG);
	datagram_grh(&d, IPPROTO_TCP, gid_of("2001:db8::1"), gid_of("2001:db8::2"));
	expect_error(test, reader, &d, -EBADMSG);
}

static void stale_ipv4(struct datagram *d, u8 next_hdr, bool checksum)
{
	datagram_init(d, IB_QPT_UD);
	datagram_grh(d, next_hdr, gid_of("2001:db8::2"), gid_of("2001:db8::1"));
	datagram_ipv4(d, 1, gid_of("192.0.2.2"), gid_of("192.0.2.1"));
	if (!checksum)
		d->hdr.roce4grh.check = 0;
}

static void stale_bytes_never_make_ipv6(struct kunit *test)
{
	const struct rdma_wc_reader *both = reader_of(test, PORT_ROCE_BOTH, EVERYWHERE);
	struct datagram d;

	stale_ipv4(&d, IPPROTO_UDP, true);
	expect_ipv4(test, both, &d, "192.0.2.2");
	stale_ipv4(&d, IPPROTO_UDP, false);
	expect_error(test, both, &d, -ENOTUNIQ);
	datagram_flag(&d, RDMA_NETWORK_IPV4);
	expect_ipv4(test, both, &d, "192.0.2.2");

	/* Only the 0x60 is left. */
	stale_ipv4(&d, 0, false);
	expect_ipv4(test, both, &d, "192.0.2.2");

	stale_ipv4(&d, NEXT_IS_BTH, false);
	expect_error(test, both, &d, -ENOTUNIQ);
	expect_ipv4(test, reader_of(test, V2, EVERYWHERE), &d, "192.0.2.2");
	expect_v1(test, reader_of(test, V1, EVERYWHERE), &d, "2001:db8::4568:54");
}

static void the_drivers_flag(struct kunit *test)
{
	const struct rdma_wc_reader *reader = reader_of(test, PORT_ROCE_BOTH, EVERYWHERE);
	struct ib_device *ocrdma = port_of(test, PORT_ROCE_BOTH, RDMA_DRIVER_OCRDMA);
	struct datagram d;

	stale_ipv4(&d, IPPROTO_UDP, false);
	datagram_flag(&d, RDMA_NETWORK_IPV6);
	expect_ipv6(test, reader, &d, "2001:db8::4568:54");
	datagram_flag(&d, RDMA_NETWORK_ROCE_V1);
	expect_v1(test, reader, &d, "2001:db8::4568:54");

	/* bnxt_re's "unknown". */
	stale_ipv4(&d, 0, true);
	datagram_flag(&d, 0xff);
	expect_ipv4(test, reader, &d, "192.0.2.2");

	/* ocrdma's 1 is IPv4, and its 2 is IPv6. */
	reader = reader_for_test(test, ocrdma, IB_QPT_UD, EVERYWHERE);
	datagram_flag(&d, 1);
	expect_ipv4(test, reader, &d, "192.0.2.2");
	datagram_grh(&d, IPPROTO_UDP, gid_of("2001:db8::2"), gid_of("2001:db8::1"));
	datagram_flag(&d, 2);
	expect_ipv6(test, reader, &d, "2001:db8::2");
}

/* All but the source, which expect_source() covers. */
static void expect_path(struct kunit *test, const struct rdma_wc_reader *reader,
			const struct datagram *d, const struct rdma_ud_path *wanted)
{
	struct rdma_ud_path path;

	memset(&path, 0x5a, sizeof(path));
	KUNIT_ASSERT_EQ(test, rdma_wc_path(reader, &d->wc, &d->hdr, &path), 0);
	KUNIT_EXPECT_MEMEQ(test, &path.dgid, &wanted->dgid,
			   offsetofend(typeof(path), traffic_class) - offsetof(typeof(path), dgid));
}

static void fields_with_lids(struct kunit *test)
{
	struct ib_device *device = port_of(test, PORT_OPA, 0);
	const struct rdma_wc_reader *qp1 =
		reader_for_test(test, device, IB_QPT_GSI, EVERY_FIELD & ~ROCE_ONLY);
	struct rdma_ud_path wanted = { .src_qp = 0x123456, .vlan_id = RDMA_WC_NO_VLAN, .sl = 5,
				       .path_bits = 3 };
	struct datagram d;

	datagram_init(&d, IB_QPT_GSI);
	d.wc.wc_flags = IB_WC_WITH_VLAN;
	expect_path(test, reader_for_test(test, device, IB_QPT_UD, RDMA_WC_PATH), &d, &wanted);
	wanted.pkey_index = 7;
	expect_path(test, qp1, &d, &wanted);
	KUNIT_EXPECT_EQ(test, rdma_wc_src_qp(qp1, &d.wc), 0x123456);
	KUNIT_EXPECT_EQ(test, rdma_wc_sl(qp1, &d.wc), 5);
	KUNIT_EXPECT_EQ(test, rdma_wc_path_bits(qp1, &d.wc), 3);
	KUNIT_EXPECT_EQ(test, rdma_wc_pkey_index(qp1, &d.wc), 7);

	/* The rest of a made-up GRH is garbage. */
	datagram_grh(&d, 0xa5, gid_of(WIDE_LID_GID), gid_of("fe80::1"));
	expect_path(test, qp1, &d, &wanted);

	datagram_grh(&d, NEXT_IS_BTH, gid_of("fe80::2"), gid_of("fe80::1"));
	wanted.dgid = gid_of("fe80::1");
	wanted.flow_label = DATAGRAM_FLOW;
	wanted.traffic_class = DATAGRAM_TCLASS;
	expect_path(test, qp1, &d, &wanted);
}

static void fields_on_roce(struct kunit *test)
{
	const struct rdma_wc_reader *reader = reader_of(test, V2, EVERYWHERE | ROCE_ONLY);
	struct rdma_ud_path wanted = { .dgid = gid_of("192.0.2.1"), .src_qp = 0x123456,
				       .vlan_id = RDMA_WC_NO_VLAN,
				       .traffic_class = DATAGRAM_TCLASS };
	static const u16 vlans[][2] = {
		{ 0, RDMA_WC_NO_VLAN }, { 0xffff, RDMA_WC_NO_VLAN }, { 100, 100 },
	};
	struct rdma_wc_addr dst;
	struct datagram d;
	int i;

	stale_ipv4(&d, IPPROTO_UDP, true);
	expect_path(test, reader, &d, &wanted);
	KUNIT_ASSERT_EQ(test, rdma_wc_dst_addr(reader, &d.wc, &d.hdr, &dst), 0);
	KUNIT_EXPECT_EQ(test, dst.type, RDMA_WC_ADDR_IPV4);
	KUNIT_EXPECT_EQ(test, ntohl(dst.ipv4), 0xc0000201);

	datagram_grh(&d, IPPROTO_UDP, gid_of("2001:db8::2"), gid_of("ff0e::1"));
	wanted.dgid = gid_of("ff0e::1");
	wanted.flow_label = DATAGRAM_FLOW;
	KUNIT_ASSERT_EQ(test, rdma_wc_dst_addr(reader, &d.wc, &d.hdr, &dst), 0);
	KUNIT_EXPECT_MEMEQ(test, &dst.ipv6, &wanted.dgid, sizeof(dst.ipv6));

	/* The tag's priority comes as the service level. */
	d.wc.wc_flags |= IB_WC_WITH_VLAN;
	wanted.sl = d.wc.sl;
	for (i = 0; i < ARRAY_SIZE(vlans); i++) {
		d.wc.vlan_id = vlans[i][0];
		wanted.vlan_id = vlans[i][1];
		expect_path(test, reader, &d, &wanted);
		KUNIT_EXPECT_EQ(test, rdma_wc_vlan(reader, &d.wc), vlans[i][1]);
	}

	/* vmw_pvrdma passes the flag on, beside a stale VLAN. */
	wanted.vlan_id = RDMA_WC_NO_VLAN;
	expect_path(test, reader_for_test(test, port_of(test, V2, RDMA_DRIVER_VMW_PVRDMA),
					  IB_QPT_UD, RDMA_WC_PATH), &d, &wanted);
}

/* Each handler reads the whole GID table whenever an address changes. */
static void a_port_is_watched_once_for_all_readers(struct kunit *test)
{
	struct ib_device *device = port_of(test, V2, 0);
	size_t before = list_count_nodes(&device->event_handler_list);
	int i;

	for (i = 0; i < 20; i++)
		reader_for_test(test, device, IB_QPT_UD, RDMA_WC_PATH);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&device->event_handler_list), before + 1);
}

static void mutated_datagram(struct datagram *d, struct rnd_state *rng)
{
	static const u8 telling[] = { 0, 0x40, 0x45, 0x60, 0xff, IPPROTO_UDP, NEXT_IS_BTH };
	static const u8 offsets[] = { 0, 6, 20, 24, 26, 27, 29, 30, 31 };
	u32 kind = seeded_below(rng, 6), edits = seeded_below(rng, 4);
	union ib_gid gids[2];
	u8 *bytes = (u8 *)&d->hdr;

	prandom_bytes_state(rng, gids, sizeof(gids));
	prandom_bytes_state(rng, bytes, sizeof(d->hdr));
	if (kind % 3)
		datagram_grh(d, kind % 3 == 1 ? IPPROTO_UDP : NEXT_IS_BTH, gids[0], gids[1]);
	if (kind >= 3)
		datagram_ipv4(d, prandom_u32_state(rng), gids[0], gids[1]);
	while (edits--)
		if (seeded_below(rng, 2))
			bytes[offsets[seeded_below(rng, sizeof(offsets))]] =
				telling[seeded_below(rng, sizeof(telling))];
		else
			bytes[seeded_below(rng, sizeof(d->hdr))] ^= BIT(seeded_below(rng, 8));

	d->wc.wc_flags = IB_WC_GRH;
	if (!seeded_below(rng, 8))
		datagram_flag(d, RDMA_NETWORK_ROCE_V1 + seeded_below(rng, 3));
}

/* Whether ib_core's answer is more than a guess: the driver's word, or one sound reading. */
static bool mainline_is_sure(const struct datagram *d, bool *has_a_reading)
{
	const struct ipv6hdr *ip6 = (const void *)&d->hdr;
	const struct iphdr *ip = &d->hdr.roce4grh;
	bool six = ip6->version == 6 &&
		   (ip6->nexthdr == IPPROTO_UDP || ip6->nexthdr == NEXT_IS_BTH);
	bool four = ip->version == 4 && ip->ihl == 5 && ip->protocol == IPPROTO_UDP;
	bool sums = !ip_fast_csum(ip, 5) && ip->check != CSUM_MANGLED_0;

	*has_a_reading = six || four;
	if (d->wc.wc_flags & IB_WC_WITH_NETWORK_HDR_TYPE)
		return true;
	if (ip6->version != 6 || ip->ihl != 5)
		return six || four;
	if (!four)
		return six && !sums;
	/* ib_core does not see that a fragment is no RoCE, or that this may be an IPv6 group. */
	return sums && !(ip->frag_off & ~htons(IP_DF)) && !ipv6_addr_is_multicast(&ip6->daddr);
}

static void mutated_headers_agree_with_ib_core(struct kunit *test)
{
	static const u16 types[] = {
		[RDMA_NETWORK_ROCE_V1] = RDMA_WC_ADDR_GID,
		[RDMA_NETWORK_IPV4] = RDMA_WC_ADDR_IPV4,
		[RDMA_NETWORK_IPV6] = RDMA_WC_ADDR_IPV6,
	};
	const struct rdma_wc_reader *reader = reader_of(test, PORT_ROCE_BOTH, EVERYWHERE);
	unsigned int rounds = seeded_rounds(20000, 1000000), compared = 0, round;
	enum rdma_network_type type;
	struct rdma_ud_path path;
	bool has_a_reading, ok;
	union ib_gid sgid, dgid;
	struct rnd_state rng;
	struct datagram d;
	int err;

	seeded_init(&rng);
	datagram_init(&d, IB_QPT_UD);
	for (round = 0; round < rounds; round++) {
		mutated_datagram(&d, &rng);
		err = rdma_wc_path(reader, &d.wc, &d.hdr, &path);
		if (mainline_is_sure(&d, &has_a_reading)) {
			type = mainline_type(&d.wc, &d.hdr);
			ok = !err && !ib_get_gids_from_rdma_hdr(&d.hdr, type, &sgid, &dgid) &&
			     path.src.type == types[type] && !memcmp(&path.src.gid, &sgid, 16) &&
			     !memcmp(&path.dgid, &dgid, 16);
			compared++;
		} else {
			ok = has_a_reading ? !err || err == -ENOTUNIQ : err == -EBADMSG;
		}
		if (!ok)
			KUNIT_FAIL_AND_ABORT(test, "round %u gave %d: %40phN", round, err, &d.hdr);
		cond_resched();
	}
	KUNIT_EXPECT_GT(test, compared, rounds / 2);
}

static struct kunit_case wc_cases[] = {
	KUNIT_CASE_PARAM(fields_are_refused_at_set_up, declaration_gen_params),
	KUNIT_CASE(bad_declarations_name_their_cause),
	KUNIT_CASE(only_a_received_datagram_has_fields),
	KUNIT_CASE(a_refused_reader_gives_nothing),
	KUNIT_CASE(lids),
	KUNIT_CASE(plain_roce_headers),
	KUNIT_CASE(stale_bytes_never_make_ipv6),
	KUNIT_CASE(the_drivers_flag),
	KUNIT_CASE(fields_with_lids),
	KUNIT_CASE(fields_on_roce),
	KUNIT_CASE(a_port_is_watched_once_for_all_readers),
	KUNIT_CASE_SLOW(mutated_headers_agree_with_ib_core),
	{}
};

static struct kunit_suite wc_suite = { .name = "rdma_wc", .test_cases = wc_cases };
kunit_test_suite(wc_suite);

MODULE_DESCRIPTION("Tests of the completion readers");
MODULE_LICENSE("GPL");
