/* SPDX-License-Identifier: GPL-2.0 */
/* Found only if the kernel has no header of this name. The suites do not run there. */
#ifndef RDMA_CAPS_KUNIT_VISIBILITY_H
#define RDMA_CAPS_KUNIT_VISIBILITY_H

#define VISIBLE_IF_KUNIT	static
#define EXPORT_SYMBOL_IF_KUNIT	COMPAT_NOTHING
#define COMPAT_NOTHING(...)

#endif /* RDMA_CAPS_KUNIT_VISIBILITY_H */
