// SPDX-License-Identifier: GPL-2.0
/* A connection's whole life, through whichever RDMA CM is loaded. */

#include <linux/delay.h>
#include <linux/module.h>

#include "bench.h"
#include "fixtures/cm_link.h"

#define ADDRESS		"192.0.2.1"
#define PORT		20000
#define CONNECTIONS	8

static int connect_and_disconnect(void)
{
	struct cm_link link;
	int err;

	err = cm_link_open(&link) ?: cm_link_listen(&link, ADDRESS, PORT) ?:
	      cm_link_resolve(&link, NULL, ADDRESS, PORT) ?: cm_link_connect(&link) ?:
	      cm_link_disconnect(&link);
	cm_link_close(&link);
	return err;
}

static int __init connect_bench_init(void)
{
	u64 start, least = U64_MAX;
	int i, err;

	/* Otherwise whether a woken worker preempts this task varies between runs. */
	sched_set_fifo(current);

	for (i = 0; i < CONNECTIONS; i++) {
		/* Let the last one's deferred work and timers finish, uncounted. */
		msleep(100);
		start = ktime_get_ns();
		err = connect_and_disconnect();
		if (err)
			return err;
		least = min(least, ktime_get_ns() - start);
	}
	pr_info("bench: connection %llu\n", least);
	return 0;
}
module_init(connect_bench_init);

static void __exit connect_bench_exit(void)
{
}
module_exit(connect_bench_exit);

MODULE_DESCRIPTION("Instruction count of a connection through the RDMA CM");
MODULE_LICENSE("GPL");
