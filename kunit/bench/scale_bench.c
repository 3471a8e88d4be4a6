// SPDX-License-Identifier: GPL-2.0
/*
 * What rdma_caps spends on a port when its device registers. The devices have
 * no kernel verbs, so ours is the only client between their hook and this one.
 */

#include <linux/module.h>
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "bench.h"
#include "fixtures/fake_device.h"

static unsigned int devices = 1, ports = 1;
module_param(devices, uint, 0);
module_param(ports, uint, 0);

static struct task_struct *adding;
static u64 started, instructions, bytes;

static void on_kmalloc(void *unused, unsigned long site, const void *ptr, size_t wanted,
		       size_t size, gfp_t gfp, int node)
{
	if (adding == current && in_task())
		bytes += size;
}

static void on_cache_alloc(void *unused, unsigned long site, const void *ptr,
			   struct kmem_cache *cache, gfp_t gfp, int node)
{
	on_kmalloc(unused, site, ptr, 0, kmem_cache_size(cache), gfp, node);
}

static int before_rdma_caps(struct ib_device *device)
{
	adding = current;
	started = ktime_get_ns();
	return 0;
}

static int after_rdma_caps(struct ib_device *device)
{
	if (adding == current)
		instructions += ktime_get_ns() - started;
	adding = NULL;
	return 0;
}

static struct ib_client client = { "scale_bench", after_rdma_caps, .no_kverbs_req = true };

static int register_all(struct ib_device **made)
{
	const struct fake_spec spec = {
		{ RDMA_CORE_PORT_IBA_IB }, FAKE_USER_ONLY,
		.ports = ports, .before_clients = before_rdma_caps,
	};
	int count, err = 0;

	for (count = 0; count < devices && !err; count += !err) {
		made[count] = fake_device_create(&spec);
		err = PTR_ERR_OR_ZERO(made[count]);
	}
	while (count--)
		fake_device_destroy(made[count]);
	return err;
}

/* A pass of its own, since the probes cost instructions. */
static int count_bytes(struct ib_device **made)
{
	int err = register_trace_kmalloc(on_kmalloc, NULL);

	if (err)
		return err;

	err = register_trace_kmem_cache_alloc(on_cache_alloc, NULL);
	if (!err) {
		err = register_all(made);
		unregister_trace_kmem_cache_alloc(on_cache_alloc, NULL);
	}
	unregister_trace_kmalloc(on_kmalloc, NULL);
	tracepoint_synchronize_unregister();
	return err;
}

static int __init scale_bench_init(void)
{
	struct ib_device **made = kcalloc(devices, sizeof(*made), GFP_KERNEL);
	int err = made ? ib_register_client(&client) : -ENOMEM;

	if (!err) {
		err = register_all(made);
		pr_info("bench: instructions %llu\n", div_u64(instructions, devices * ports));
		err = err ?: count_bytes(made);
		pr_info("bench: bytes %llu\n", div_u64(bytes, devices * ports));
		ib_unregister_client(&client);
	}
	kfree(made);
	return err;
}
module_init(scale_bench_init);

static void __exit scale_bench_exit(void)
{
}
module_exit(scale_bench_exit);

MODULE_DESCRIPTION("Cost of rdma_caps for each port that registers");
MODULE_LICENSE("GPL");
