/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_TEST_USER_H
#define RDMA_CAPS_TEST_USER_H

#include <kunit/test.h>
#include <linux/cred.h>

static inline void put_user_action(void *cred)
{
	put_cred(cred);
}

/* Credentials with every capability but that one, until the test ends. */
static inline const struct cred *user_without_net_admin(struct kunit *test)
{
	struct cred *cred = prepare_creds();

	KUNIT_ASSERT_NOT_NULL(test, cred);
	cap_lower(cred->cap_effective, CAP_NET_ADMIN);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_user_action, cred), 0);
	return cred;
}

#endif /* RDMA_CAPS_TEST_USER_H */
