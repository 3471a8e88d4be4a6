/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_TEST_LINK_H
#define RDMA_CAPS_TEST_LINK_H

#include <kunit/test.h>

#include "fixtures/cm_link.h"

static inline void close_link_action(void *link)
{
	cm_link_close(link);
}

/* An open link, until the test ends. */
static inline struct cm_link *link_for_test(struct kunit *test)
{
	struct cm_link *link = kunit_kzalloc(test, sizeof(*link), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, link);
	KUNIT_ASSERT_EQ(test, kunit_add_action(test, close_link_action, link), 0);
	KUNIT_ASSERT_EQ(test, cm_link_open(link), 0);
	return link;
}

/* A TCP port of iWARP's lingers after its connection, so none is used twice. */
static inline u16 fresh_port(void)
{
	static u16 port = 20000;

	return port++;
}

#endif /* RDMA_CAPS_TEST_LINK_H */
