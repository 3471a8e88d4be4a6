/* SPDX-License-Identifier: GPL-2.0 */
/* What the suites of the completion readers share. */
#ifndef RDMA_CAPS_WC_READER_H
#define RDMA_CAPS_WC_READER_H

#include <kunit/test.h>

#include "fixtures/datagram.h"

static inline void destroy_reader(void *reader)
{
	rdma_wc_reader_destroy(reader);
}

/* For port 1. The reader goes when the test ends. */
static inline const struct rdma_wc_reader *reader_for_test(struct kunit *test,
							   struct ib_device *device,
							   enum ib_qp_type qp_type, u32 fields)
{
	struct rdma_wc_reader *reader = kunit_kmalloc(test, sizeof(*reader), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, reader);
	KUNIT_ASSERT_EQ(test, rdma_wc_reader_init(reader, device, 1, qp_type, fields, NULL), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, destroy_reader, reader), 0);
	return reader;
}

/* The single reader and the grouped one both give @err, or else @wanted in every byte. */
static inline void expect_read(struct kunit *test, int line, const struct rdma_wc_reader *reader,
			       const struct datagram *d, int err, struct rdma_wc_addr wanted)
{
	struct rdma_wc_addr addr;
	struct rdma_ud_path path;

	memset(&addr, err ? 0 : 0x5a, sizeof(addr));
	path.src = addr;
	KUNIT_EXPECT_EQ_MSG(test, rdma_wc_src_addr(reader, &d->wc, &d->hdr, &addr), err,
			    "line %d", line);
	KUNIT_EXPECT_EQ_MSG(test, rdma_wc_path(reader, &d->wc, &d->hdr, &path), err,
			    "line %d", line);
	KUNIT_EXPECT_MEMEQ_MSG(test, &addr, &wanted, sizeof(wanted), "line %d", line);
	KUNIT_EXPECT_MEMEQ_MSG(test, &path.src, &wanted, sizeof(wanted), "line %d", line);
}

static inline struct rdma_wc_addr addr_of(u16 type, u16 protocol, u32 lid, const char *text)
{
	struct rdma_wc_addr addr = { .type = type, .protocol = protocol, .lid = lid };

	addr.gid = gid_of(text);
	return addr;
}

#define expect_error(test, reader, d, err) \
	expect_read(test, __LINE__, reader, d, err, (struct rdma_wc_addr){})
#define expect_source(test, reader, d, type, protocol, lid, text) \
	expect_read(test, __LINE__, reader, d, 0, addr_of(type, protocol, lid, text))
#define expect_ipv4(test, reader, d, text) \
	expect_source(test, reader, d, RDMA_WC_ADDR_IPV4, RDMA_PROTO_ROCE_V2, 0, text)
#define expect_ipv6(test, reader, d, text) \
	expect_source(test, reader, d, RDMA_WC_ADDR_IPV6, RDMA_PROTO_ROCE_V2, 0, text)
#define expect_v1(test, reader, d, text) \
	expect_source(test, reader, d, RDMA_WC_ADDR_GID, RDMA_PROTO_ROCE_V1, 0, text)

#endif /* RDMA_CAPS_WC_READER_H */
