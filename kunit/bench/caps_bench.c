// SPDX-License-Identifier: GPL-2.0
/* Records, needs, names and defaults, on a real device among many fake ones. */

#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/rdma_caps_provider.h>
#include <rdma/rdma_needs.h>

#include "bench.h"
#include "fixtures/fake_device.h"

#define ROUNDS	1000

static unsigned int others;
module_param(others, uint, 0);

/* A ULP's own structure, from which every argument is read. */
static struct ulp {
	struct ib_device *device;
	u32 port;
	struct rdma_caps caps;
	struct rdma_verdict verdict;
	char text[RDMA_VERDICT_LEN];
} *ulp;

static const struct rdma_needs four_needs = {
	.name		= "bench",
	.required	= RDMA_CAP_RC | RDMA_CAP_UD | RDMA_CAP_IB_CM | RDMA_CAP_FAST_REG,
};

static const struct rdma_needs with_minimums = {
	.name		= "bench",
	.required	= RDMA_CAP_RC | RDMA_CAP_UD | RDMA_CAP_IB_CM | RDMA_CAP_FAST_REG,
	.min		= { 2, 2, 64, 16 },
};

static const struct rdma_needs everything = { .name = "bench", .required = RDMA_CAPS_ALL };

static __always_inline bool four_needs_by_hand(struct ib_device *device, u32 port)
{
	return device->kverbs_provider && rdma_ib_or_roce(device, port) && device->ops.create_ah &&
	       rdma_cap_ib_cm(device, port) &&
	       (device->attrs.device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS) &&
	       device->attrs.max_fast_reg_page_list_len;
}

static int bench_add(struct ib_device *device);

static struct ib_client client = { .name = "caps_bench", .add = bench_add };

static int bench_add(struct ib_device *device)
{
	if (device->ops.driver_id != RDMA_DRIVER_RXE)
		return -EOPNOTSUPP;

	ulp->device = device;
	ulp->port = 1;
	ulp->caps = rdma_port_caps(device, 1);
	ib_set_client_data(device, &client, ulp);
	return 0;
}

static __always_inline bool client_data_has_cm(struct ib_device *device)
{
	const struct ulp *data = ib_get_client_data(device, &client);

	return cap_ib_cm(data->caps);
}

static noinline void bench_tests(struct ulp *u)
{
	struct ib_port_attr attr;

	bench("rdma_cap", ROUNDS, bench_branch(rdma_cap_ib_cm(u->device, u->port)));
	bench("cap", ROUNDS, bench_branch(cap_ib_cm(u->caps)));
	bench("by_hand", ROUNDS, bench_branch(four_needs_by_hand(u->device, u->port)));
	bench("needs_met", ROUNDS, bench_branch(rdma_needs_met(u->caps, &four_needs)));
	bench("client_data", ROUNDS, bench_branch(client_data_has_cm(u->device)));
	bench("query_port", ROUNDS, ib_query_port(u->device, u->port, &attr);
	      bench_branch(attr.port_cap_flags));
	bench("port_caps", ROUNDS, bench_branch(cap_ib_cm(rdma_port_caps(u->device, u->port))));
	bench("device_caps", ROUNDS, bench_branch(cap_ib_cm(rdma_device_caps(u->device))));
	pr_info("bench: record_bytes %zu\n", sizeof(u->caps));
}

static noinline void bench_calls(struct ulp *u)
{
	bench("validate", ROUNDS, rdma_needs_validate(&with_minimums));
	bench("evaluate", ROUNDS, rdma_needs_evaluate(u->device, 1, &with_minimums, &u->verdict));
	bench("check_met", ROUNDS, rdma_needs_check(u->device, 1, &with_minimums, &u->verdict));
	bench("text_short", ROUNDS, rdma_verdict_text(&u->verdict, u->text, sizeof(u->text)));
	bench("check_refused", ROUNDS, rdma_needs_check(u->device, 1, &everything, &u->verdict));
	bench("text_long", 100, rdma_verdict_text(&u->verdict, u->text, sizeof(u->text)));

	bench("default", ROUNDS, rdma_default_protocol(u->device, 1));
	bench("set_default", ROUNDS,
	      rdma_set_default_protocol(u->device, 1, RDMA_PROTO_ROCE_V2, NULL));
	bench("choose", ROUNDS, rdma_choose_protocol(u->device, 1, RDMA_PROTO_UNSPEC, NULL));
	bench("may_choose", ROUNDS, rdma_may_choose_protocol(current_cred()));
	bench("max_lso", ROUNDS, rdma_max_lso(u->device, 1, RDMA_PROTO_UNSPEC, IB_QPT_UD));

	bench("protocol_name", ROUNDS, rdma_protocol_name(RDMA_PROTO_ROCE_V2));
	bench("cap_name", ROUNDS, rdma_cap_name(RDMA_CAP_LSO));
	bench("limit_name", ROUNDS, rdma_limit_name(RDMA_LIMIT_WR));
	bench("framing", ROUNDS, rdma_protocol_framing(RDMA_PROTO_ROCE_V2));
	bench("routable", ROUNDS, rdma_protocol_routable(RDMA_PROTO_ROCE_V2));
	bench("protocol_parse", ROUNDS, rdma_protocol_parse("RoCE v2\n", 8));
	bench("protocol_parse_long", ROUNDS, rdma_protocol_parse(u->text, sizeof(u->text)));
	bench("cap_parse", ROUNDS, rdma_cap_parse("lso", 3));
}

static int state_nothing(struct ib_device *device, u32 port, struct rdma_protocol_attr *attr)
{
	return 0;
}

static int decline(struct ib_device *device)
{
	return -EOPNOTSUPP;
}

/* With as many other declarations and providers as there are other devices. */
static int bench_registration(void)
{
	static struct ib_client idle = { .name = "idle", .add = decline };
	struct registrant {
		struct ib_device unregistered;
		struct rdma_caps_provider provider;
		struct rdma_needs needs;
	} *all = kvcalloc(others + 1, sizeof(*all), GFP_KERNEL), *one, *last;

	if (!all)
		return -ENOMEM;

	last = all + others;
	for (one = all; one <= last; one++) {
		one->provider.device = &one->unregistered;
		one->provider.query_protocol = state_nothing;
		one->needs = four_needs;
	}
	for (one = all; one < last; one++)
		WARN_ON(rdma_caps_register_provider(&one->provider) ?:
			rdma_needs_register(&one->needs));

	bench("register", 10, WARN_ON(rdma_needs_register(&last->needs));
	      rdma_needs_unregister(&last->needs));
	bench("register_client", 1, WARN_ON(rdma_needs_register_client(&last->needs, &idle));
	      rdma_needs_unregister_client(&last->needs, &idle));
	bench("provider", 10, WARN_ON(rdma_caps_register_provider(&last->provider));
	      rdma_caps_unregister_provider(&last->provider));

	for (one = all; one < last; one++) {
		rdma_needs_unregister(&one->needs);
		rdma_caps_unregister_provider(&one->provider);
	}
	kvfree(all);
	return 0;
}

static int __init caps_bench_init(void)
{
	static const struct fake_spec spec = { { RDMA_CORE_PORT_RAW_PACKET }, FAKE_USER_ONLY };
	struct ib_device **fakes = kcalloc(others, sizeof(*fakes), GFP_KERNEL);
	int made, err = -ENOMEM;

	ulp = kzalloc(sizeof(*ulp), GFP_KERNEL);
	for (made = 0; fakes && made < others; made++) {
		fakes[made] = fake_device_create(&spec);
		if (IS_ERR(fakes[made]))
			break;
	}

	if (ulp && made == others)
		err = ib_register_client(&client);
	if (!err) {
		err = ulp->device ? 0 : -ENODEV;
		if (!err) {
			bench_tests(ulp);
			bench_calls(ulp);
			err = bench_registration();
		}
		ib_unregister_client(&client);
	}

	while (made--)
		fake_device_destroy(fakes[made]);
	kfree(fakes);
	kfree(ulp);
	return err;
}
module_init(caps_bench_init);

static void __exit caps_bench_exit(void)
{
}
module_exit(caps_bench_exit);

MODULE_DESCRIPTION("Instruction counts of rdma_caps' records and needs");
MODULE_LICENSE("GPL");
