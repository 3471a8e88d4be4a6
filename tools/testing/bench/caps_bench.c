// SPDX-License-Identifier: GPL-2.0
/* Tests of a port's capabilities, on rxe0. */

#include <linux/module.h>
#include <rdma/rdma_needs.h>

#include "bench.h"
#include "fixtures/fake_device.h"

#define ROUNDS	100

/* A ULP's own structure, from which every argument is read. */
struct ulp {
	struct ib_device *device;
	u32 port;
	u32 core_cap_flags;
	struct rdma_caps caps;
};

static const struct rdma_needs four_needs = {
	.name		= "bench",
	.required	= RDMA_CAP_RC | RDMA_CAP_UD | RDMA_CAP_IB_CM | RDMA_CAP_FAST_REG,
};

static __always_inline bool four_needs_by_hand(struct ib_device *device, u32 port)
{
	/* A kernel ULP is only ever given devices with kernel verbs. */
	return rdma_cap_ib_cm(device, port) &&
	       (device->attrs.device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS) &&
	       device->ops.create_ah;
}

static __always_inline bool any_port_has_cm(struct ib_device *device)
{
	u32 port;

	rdma_for_each_port(device, port)
		if (rdma_cap_ib_cm(device, port))
			return true;
	return false;
}

/*
 * A function for each row, so that the compiler knows no more of the ULP than in
 * real code. Both sides must say yes of one port, and no of the other.
 */
#define DEFINE_ROW(name, mainline, ours)						\
static __always_inline bool name##_mainline(const struct ulp *u) { return mainline; }	\
static __always_inline bool name##_ours(const struct ulp *u) { return ours; }		\
static noinline __noclone void count_##name(const struct ulp *yes, const struct ulp *no)	\
{											\
	bench_agree(#name, name##_mainline(yes) && name##_ours(yes) &&			\
		    !name##_mainline(no) && !name##_ours(no));				\
	bench_pair(#name, 1, ROUNDS, bench_branch(name##_mainline(yes)),		\
		   bench_branch(name##_ours(yes)));					\
}

DEFINE_ROW(kept, rdma_cap_ib_cm(u->device, u->port), cap_ib_cm(u->caps))
DEFINE_ROW(both_kept, u->core_cap_flags & RDMA_CORE_CAP_IB_CM, cap_ib_cm(u->caps))
DEFINE_ROW(port, rdma_cap_ib_cm(u->device, u->port), cap_ib_cm(rdma_port_caps(u->device, u->port)))
DEFINE_ROW(device, any_port_has_cm(u->device), cap_ib_cm(rdma_device_caps(u->device)))
DEFINE_ROW(needs_kept, four_needs_by_hand(u->device, u->port), rdma_needs_met(u->caps, &four_needs))
DEFINE_ROW(needs_port, four_needs_by_hand(u->device, u->port),
	   rdma_needs_met(rdma_port_caps(u->device, u->port), &four_needs))

static void count_verdicts(const struct ulp *yes, const struct ulp *no)
{
	struct rdma_verdict verdict;

	bench("check_met", ROUNDS,
	      WARN_ON(rdma_needs_check(yes->device, yes->port, &four_needs, &verdict)));
	bench("check_refused", ROUNDS,
	      WARN_ON(!rdma_needs_check(no->device, no->port, &four_needs, &verdict)));
}

static struct ulp first_port(struct ib_device *device)
{
	return (struct ulp){
		.device = device,
		.port = 1,
		.core_cap_flags = ib_port_immutable_read(device, 1)->core_cap_flags,
		.caps = rdma_port_caps(device, 1),
	};
}

static int __init caps_bench_init(void)
{
	static const struct fake_spec raw_spec = { { RDMA_CORE_PORT_RAW_PACKET }, FAKE_USER_ONLY };
	struct ib_device *rxe = bench_get_device("rxe0"), *raw;
	struct ulp yes, no;

	if (!rxe)
		return -ENODEV;

	raw = fake_device_create(&raw_spec);
	if (!IS_ERR(raw)) {
		yes = first_port(rxe);
		no = first_port(raw);
		count_kept(&yes, &no);
		count_both_kept(&yes, &no);
		count_port(&yes, &no);
		count_device(&yes, &no);
		count_needs_kept(&yes, &no);
		count_needs_port(&yes, &no);
		count_verdicts(&yes, &no);
		fake_device_destroy(raw);
	}
	ib_device_put(rxe);
	return PTR_ERR_OR_ZERO(raw);
}
module_init(caps_bench_init);

static void __exit caps_bench_exit(void)
{
}
module_exit(caps_bench_exit);

MODULE_DESCRIPTION("Instruction counts of rdma_caps' records and needs");
MODULE_LICENSE("GPL");
