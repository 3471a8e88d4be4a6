// SPDX-License-Identifier: GPL-2.0
/* A connection's whole life, through whichever RDMA CM is loaded. */

#include <linux/delay.h>
#include <linux/module.h>

#include "bench.h"
#include "fixtures/cm_link.h"

#define ADDRESS		"192.0.2.1"
#define PORT		20000
#define CONNECTIONS	63

static int connect_and_disconnect(struct cm_link *link, int *gid_index)
{
	int err = cm_link_establish(link, ADDRESS, NULL, ADDRESS, PORT);

	if (err)
		return err;
	*gid_index = link->client.id->route.addr.dev_addr.sgid_attr->index;
	return cm_link_disconnect(link);
}

static int __init connect_bench_init(void)
{
	int counts[CONNECTIONS], gid_index, err;
	struct cm_link link;
	u64 start;

	/* Otherwise whether a woken worker preempts this task varies between runs. */
	sched_set_fifo(current);

	for (int i = 0; i < CONNECTIONS; i++) {
		/* Let the last one's deferred work and timers finish, uncounted. */
		msleep(100);
		start = ktime_get_ns();
		err = cm_link_open(&link);
		if (!err)
			err = connect_and_disconnect(&link, &gid_index);
		cm_link_close(&link);
		if (err)
			return err;
		counts[i] = ktime_get_ns() - start;
	}
	/* Over a call this long, the least of several tries varies more than the median. */
	bench_log("connection", "ours", counts, CONNECTIONS, 1);
	pr_info("bench: answer %d\n", gid_index);
	return 0;
}
module_init(connect_bench_init);

static void __exit connect_bench_exit(void)
{
}
module_exit(connect_bench_exit);

MODULE_DESCRIPTION("Instruction count of a connection through the RDMA CM");
MODULE_LICENSE("GPL");
