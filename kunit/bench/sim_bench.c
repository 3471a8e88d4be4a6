// SPDX-License-Identifier: GPL-2.0
/*
 * Whole operations over the simulated fabric: a read of @disk, or else a UDP
 * packet from ib0 to ib1. The CPU never idles while it waits for either, so the
 * clock counts every instruction on their way.
 */
#include <linux/fs.h>
#include <linux/inet.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>
#include <net/udp_tunnel.h>

#include "bench.h"

static char *disk;
module_param(disk, charp, 0);
static unsigned int size;
module_param(size, uint, 0);

static bool failed;

static void read_disk(struct file *file, void *buffer)
{
	loff_t position = 0;

	failed |= kernel_read(file, buffer, size, &position) != size;
}

static int bench_disk(void *buffer)
{
	struct file *file = filp_open(disk, O_RDONLY | O_DIRECT, 0);

	if (IS_ERR(file))
		return PTR_ERR(file);

	bench("io", size < SZ_64K ? 200 : 5, read_disk(file, buffer));
	fput(file);
	return 0;
}

static void pass_packet(struct socket *from, struct socket *to, void *buffer)
{
	struct kvec data = { buffer, size };

	failed |= kernel_sendmsg(from, &(struct msghdr){}, &data, 1, size) != size ||
		  kernel_recvmsg(to, &(struct msghdr){}, &data, 1, size, 0) != size;
}

static int open_socket(const char *netdev, const char *local, const char *peer,
		       struct socket **socket)
{
	struct udp_port_cfg config = {
		.family = AF_INET,
		.local_ip.s_addr = in_aton(local),
		.peer_ip.s_addr = in_aton(peer),
		.local_udp_port = htons(9),
		.peer_udp_port = htons(9),
	};
	struct net_device *dev = dev_get_by_name(&init_net, netdev);

	if (!dev)
		return -ENODEV;

	config.bind_ifindex = dev->ifindex;
	dev_put(dev);
	return udp_sock_create4(&init_net, &config, socket);
}

static int bench_packet(void *buffer)
{
	struct socket *from, *to;
	int err;

	err = open_socket("ib0", "192.0.2.1", "192.0.2.2", &from);
	if (err)
		return err;

	err = open_socket("ib1", "192.0.2.2", "192.0.2.1", &to);
	if (!err) {
		bench("io", 1024, pass_packet(from, to, buffer));
		sock_release(to);
	}
	sock_release(from);
	return err;
}

static int __init sim_bench_init(void)
{
	void *buffer = vzalloc(size);
	int err;

	if (!buffer)
		return -ENOMEM;

	/* Otherwise whether a woken worker preempts this task varies between runs. */
	sched_set_fifo(current);
	err = disk ? bench_disk(buffer) : bench_packet(buffer);
	vfree(buffer);
	return err ?: failed ? -EIO : 0;
}

static void __exit sim_bench_exit(void)
{
}

module_init(sim_bench_init);
module_exit(sim_bench_exit);
MODULE_DESCRIPTION("Instructions per packet and per read over the simulated fabric");
MODULE_LICENSE("GPL");
