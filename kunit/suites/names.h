/* SPDX-License-Identifier: GPL-2.0 */
/* Sets as text, so that a failed expectation can be read. */
#ifndef RDMA_CAPS_TEST_NAMES_H
#define RDMA_CAPS_TEST_NAMES_H

#include <kunit/test.h>
#include <rdma/rdma_needs.h>

static inline const char *set_names(struct kunit *test, u64 set, bool protocols)
{
	char *text = kunit_kzalloc(test, RDMA_VERDICT_LEN, GFP_KERNEL);
	int len = 0;

	KUNIT_ASSERT_NOT_NULL(test, text);
	for (; set; set &= set - 1)
		len += scnprintf(text + len, RDMA_VERDICT_LEN - len, "%s%s", len ? " " : "",
				 protocols ? rdma_protocol_name(__ffs64(set)) :
					     rdma_cap_name(set & -set));
	return text;
}

#define cap_names(test, caps)		set_names(test, caps, false)
#define protocol_names(test, protocols)	set_names(test, protocols, true)

#endif /* RDMA_CAPS_TEST_NAMES_H */
