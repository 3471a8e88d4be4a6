// SPDX-License-Identifier: GPL-2.0
/*
 * What rdma_caps spends on a port when its device registers: in its class interface,
 * which lies between two of this module's, and in its add(). The devices have no
 * kernel verbs, so ours is the only client between their hook and this one.
 */

#include <linux/module.h>
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "bench.h"
#include "fixtures/fake_device.h"

#define DEVICES		1000
#define TRIES		4

static struct ib_device *made[DEVICES];
static unsigned int made_count;

static struct task_struct *adding;
static int instructions, bytes;
static u64 started;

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

static int resume_counting(struct ib_device *device)
{
	adding = current;
	started = ktime_get_ns();
	return 0;
}

static int pause_counting(struct ib_device *device)
{
	if (adding == current)
		instructions += ktime_get_ns() - started;
	adding = NULL;
	return 0;
}

static int before_record(COMPAT_CLASS_DEV_PARAMS)
{
	instructions = 0;
	bytes = 0;
	return resume_counting(NULL);
}

static int after_record(COMPAT_CLASS_DEV_PARAMS)
{
	return pause_counting(NULL);
}

static struct class_interface before = { .add_dev = before_record };
static struct class_interface after = { .add_dev = after_record };

static struct ib_client client = { "scale_bench", pause_counting, .no_kverbs_req = true };

/* Add devices until there are @total. @samples gets each one's *@counter, for a port. */
static int grow_to(unsigned int total, u32 ports, const int *counter, int *samples)
{
	const struct fake_spec spec = {
		{ RDMA_CORE_PORT_IBA_IB }, FAKE_USER_ONLY,
		.ports = ports, .before_clients = resume_counting,
	};

	for (; made_count < total; made_count++) {
		made[made_count] = fake_device_create(&spec);
		if (IS_ERR(made[made_count]))
			return PTR_ERR(made[made_count]);
		if (samples)
			*samples++ = *counter / ports;
	}
	return 0;
}

/* On devices of their own, since the probes cost instructions. */
static int count_bytes(unsigned int total, u32 ports, int *samples)
{
	int err = register_trace_kmalloc(on_kmalloc, NULL);

	if (err)
		return err;

	err = register_trace_kmem_cache_alloc(on_cache_alloc, NULL);
	if (!err) {
		err = grow_to(total, ports, &bytes, samples);
		unregister_trace_kmem_cache_alloc(on_cache_alloc, NULL);
	}
	unregister_trace_kmalloc(on_kmalloc, NULL);
	tracepoint_synchronize_unregister();
	return err;
}

/* What the last devices cost, on the way to @total of them. */
static int count_devices(const char *name, unsigned int total)
{
	int samples[BENCH_SAMPLES * TRIES], err;

	err = grow_to(total - BENCH_SAMPLES - ARRAY_SIZE(samples), 1, NULL, NULL);
	if (err)
		return err;

	err = grow_to(total - BENCH_SAMPLES, 1, &instructions, samples);
	if (err)
		return err;
	bench_log(name, "instructions", samples, BENCH_SAMPLES, TRIES);

	err = count_bytes(total, 1, samples);
	if (err)
		return err;
	bench_log(name, "bytes", samples, BENCH_SAMPLES, 1);
	return 0;
}

static int count_ports(const char *name, u32 ports)
{
	int samples[3], err;

	err = grow_to(made_count + ARRAY_SIZE(samples), ports, &instructions, samples);
	if (err)
		return err;
	bench_log(name, "instructions", samples, ARRAY_SIZE(samples), 1);

	err = count_bytes(made_count + 1, ports, samples);
	if (err)
		return err;
	bench_log(name, "bytes", samples, 1, 1);
	return 0;
}

static int enclose_rdma_caps(void)
{
	int err = grow_to(1, 1, NULL, NULL);

	if (err)
		return err;

	before.class = made[0]->dev.class;
	after.class = before.class;
	WARN_ON(class_interface_register(&before) || class_interface_register(&after));
	/* Interfaces are called in their list's order. No device comes or goes meanwhile. */
	list_move_tail(&before.node, before.node.prev);
	return 0;
}

static int __init scale_bench_init(void)
{
	int err = enclose_rdma_caps();

	if (err)
		return err;

	WARN_ON(ib_register_client(&client));
	err = count_ports("ports100", 100);
	if (!err)
		err = count_ports("ports1000", 1000);
	if (!err)
		err = count_devices("devices100", 100);
	if (!err)
		err = count_devices("devices1000", DEVICES);

	ib_unregister_client(&client);
	class_interface_unregister(&after);
	class_interface_unregister(&before);
	while (made_count)
		fake_device_destroy(made[--made_count]);
	return err;
}
module_init(scale_bench_init);

static void __exit scale_bench_exit(void)
{
}
module_exit(scale_bench_exit);

MODULE_DESCRIPTION("Cost of rdma_caps for each port that registers");
MODULE_LICENSE("GPL");
