// SPDX-License-Identifier: GPL-2.0
/*
 * A datagram echo client and server for any fabric: a ULP to copy.
 *
 * Each port that meets the needs answers requests, and has a file in debugfs,
 * rdma_echo/DEVICE/PORT. Reading it gives the port's endpoint. Writing a peer's
 * endpoint to it sends a request, and succeeds when the echo is back.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <rdma/rdma_endpoint.h>
#include <rdma/rdma_needs.h>
#include <rdma/rdma_wc.h>

#define ECHO_QKEY	0x0ec40ec4
#define ECHO_DEPTH	2	/* a request and a reply; a receive and the drain's */

static const struct rdma_needs echo_needs = { .name = "echo", .required = RDMA_CAP_UD };

struct echo_message {
	__be32 is_reply;
	__be32 serial;
};

/* The device reads or writes only what starts at @header. */
struct echo_buffer {
	struct ib_cqe cqe;
	struct completion sent;
	enum ib_wc_status status;
	struct ib_sge sge;
	u8 header[RDMA_WC_HEADER_LEN] ____cacheline_aligned;
	struct echo_message message;
	u8 excess[];
};

/* @request_lock guards changes of @serial. The rest is immutable. */
struct echo_port {
	struct ib_pd *pd;
	struct ib_cq *send_cq, *recv_cq;
	struct rdma_qp qp;
	struct rdma_wc_reader reader;
	struct echo_buffer *inbox;
	bool started;
	struct mutex request_lock;	/* one request at a time */
	struct completion answered;
	__be32 serial;
};

struct echo_device {
	struct dentry *directory;
	struct echo_port ports[];	/* by port number */
};

static struct dentry *echo_root;
static struct ib_client echo_client;

static int echo_map(struct ib_pd *pd, struct ib_sge *sge, void *data, u32 length)
{
	u64 addr = ib_dma_map_single(pd->device, data, length, DMA_BIDIRECTIONAL);

	if (ib_dma_mapping_error(pd->device, addr))
		return -ENOMEM;
	*sge = (struct ib_sge){ .addr = addr, .length = length, .lkey = pd->local_dma_lkey };
	return 0;
}

static void echo_unmap(struct ib_pd *pd, const struct ib_sge *sge)
{
	ib_dma_unmap_single(pd->device, sge->addr, sge->length, DMA_BIDIRECTIONAL);
}

static void echo_sent(struct ib_cq *cq, struct ib_wc *wc)
{
	struct echo_buffer *out = container_of(wc->wr_cqe, struct echo_buffer, cqe);

	out->status = wc->status;
	complete(&out->sent);
}

static int echo_post_send(struct echo_port *port, struct ib_ah *ah, u32 qpn,
			  struct echo_buffer *out)
{
	struct ib_ud_wr wr = {
		.wr = { .wr_cqe = &out->cqe, .sg_list = &out->sge, .num_sge = 1,
			.opcode = IB_WR_SEND },
		.ah = ah,
		.remote_qpn = qpn,
		.remote_qkey = ECHO_QKEY,
	};
	int err;

	out->cqe.done = echo_sent;
	init_completion(&out->sent);
	err = ib_post_send(port->qp.qp, &wr.wr, NULL);
	if (err)
		return err;

	wait_for_completion(&out->sent);
	if (out->status == IB_WC_SUCCESS)
		return 0;

	/* A failed send stops a UD QP's send queue until it is told to go on. */
	ib_modify_qp(port->qp.qp, &(struct ib_qp_attr){ .qp_state = IB_QPS_RTS }, IB_QP_STATE);
	return -EIO;
}

/* Consumes @ah, which may be an error. */
static int echo_send(struct echo_port *port, struct ib_ah *ah, u32 qpn, struct echo_message message)
{
	struct echo_buffer *out;
	int err = -ENOMEM;

	if (IS_ERR(ah))
		return PTR_ERR(ah);

	out = kzalloc(sizeof(*out), GFP_KERNEL);
	if (!out)
		goto out_ah;

	out->message = message;
	err = echo_map(port->pd, &out->sge, &out->message, sizeof(message));
	if (err)
		goto out_free;

	err = echo_post_send(port, ah, qpn, out);
	echo_unmap(port->pd, &out->sge);
out_free:
	kfree(out);
out_ah:
	rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
	return err;
}

/* A busy ULP would keep many receives posted. */
static int echo_post_recv(struct echo_port *port)
{
	struct echo_buffer *in = port->inbox;
	struct ib_recv_wr wr = { .wr_cqe = &in->cqe, .sg_list = &in->sge, .num_sge = 1 };

	ib_dma_sync_single_for_device(port->pd->device, in->sge.addr, in->sge.length,
				      DMA_BIDIRECTIONAL);
	return ib_post_recv(port->qp.qp, &wr, NULL);
}

/* Runs in a workqueue, since making an address handle may wait for a neighbour. */
static void echo_received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct echo_port *port = cq->cq_context;
	struct echo_buffer *in = port->inbox;
	struct echo_message message;
	struct rdma_ud_path path;
	bool valid;

	ib_dma_sync_single_for_cpu(cq->device, in->sge.addr, in->sge.length, DMA_BIDIRECTIONAL);
	valid = !rdma_wc_path(&port->reader, wc, in->header, &path) &&
		wc->byte_len == RDMA_WC_HEADER_LEN + sizeof(message);
	message = in->message;
	if (wc->status == IB_WC_WR_FLUSH_ERR || echo_post_recv(port) || !valid)
		return;

	if (!message.is_reply) {
		message.is_reply = cpu_to_be32(1);
		echo_send(port, rdma_qp_create_reply_ah(&port->qp, &path), path.src_qp, message);
	} else if (message.serial == READ_ONCE(port->serial)) {
		pr_info_ratelimited("echo by %s from GID %pI6c, LID %u\n",
				    rdma_protocol_name(path.src.protocol), &path.src.gid,
				    path.src.lid);
		complete(&port->answered);
	}
}

/* Addresses come and go, so ask each time. */
static int echo_describe(struct echo_port *port, struct rdma_endpoint *local)
{
	struct rdma_route_query query = { .net = port->qp.net, .device = port->pd->device,
					  .port = port->qp.port, .protocol = port->qp.protocol };
	struct rdma_route_result route;
	int err = rdma_route_get(&query, &route);

	if (err)
		return err;
	err = rdma_endpoint_describe(local, route.sgid_attr, 0);
	rdma_route_put(&route);
	local->qpn = port->qp.qp->qp_num;
	local->qkey = ECHO_QKEY;
	return err;
}

static int echo_request(struct echo_port *port, const struct rdma_endpoint *peer)
{
	struct echo_message message = { .serial = cpu_to_be32(get_random_u32()) };
	struct rdma_endpoint local;
	char text[RDMA_MATCH_LEN];
	struct rdma_match match;
	int err = echo_describe(port, &local);

	if (err)
		return err;
	if (!rdma_endpoint_match(&local, peer, &match)) {
		pr_info("%s\n", rdma_match_text(&match, text, sizeof(text)));
		return -EPROTONOSUPPORT;
	}

	mutex_lock(&port->request_lock);
	WRITE_ONCE(port->serial, message.serial);
	reinit_completion(&port->answered);
	err = echo_send(port, rdma_qp_create_ah(&port->qp, &local, peer), peer->qpn, message);
	if (!err && !wait_for_completion_timeout(&port->answered, 10 * HZ))
		err = -ETIMEDOUT;
	mutex_unlock(&port->request_lock);
	return err;
}

static ssize_t echo_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	struct rdma_endpoint local;
	u8 wire[RDMA_ENDPOINT_LEN];
	int err;

	err = echo_describe(file->private_data, &local);
	if (err)
		return err;
	err = rdma_endpoint_encode(&local, wire, NULL);
	if (err)
		return err;
	return simple_read_from_buffer(buf, count, pos, wire, sizeof(wire));
}

static ssize_t echo_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	u8 wire[RDMA_ENDPOINT_LEN + 1];
	size_t len = min(count, sizeof(wire));
	enum rdma_endpoint_fault fault;
	struct rdma_endpoint peer;
	int err;

	if (copy_from_user(wire, buf, len))
		return -EFAULT;
	err = rdma_endpoint_decode(&peer, wire, len, &fault);
	if (err) {
		pr_info("%s\n", rdma_endpoint_fault_text(fault));
		return err;
	}
	err = echo_request(file->private_data, &peer);
	return err ? err : (ssize_t)count;
}

static const struct file_operations echo_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.read = echo_read,
	.write = echo_write,
};

static int echo_create_qp(struct echo_port *port, struct ib_device *device, u32 number)
{
	struct rdma_qp_init_attr attr = {
		.ib = { .qp_type = IB_QPT_UD, .port_num = number, .sq_sig_type = IB_SIGNAL_ALL_WR,
			.cap = { .max_send_wr = ECHO_DEPTH, .max_send_sge = 1,
				 .max_recv_wr = ECHO_DEPTH, .max_recv_sge = 1 } },
		.net = read_pnet(&device->coredev.rdma_net),
	};
	int err;

	port->pd = ib_alloc_pd(device, 0);
	if (IS_ERR(port->pd))
		return PTR_ERR(port->pd);
	port->send_cq = ib_alloc_cq_any(device, port, ECHO_DEPTH, IB_POLL_SOFTIRQ);
	if (IS_ERR(port->send_cq))
		return PTR_ERR(port->send_cq);
	port->recv_cq = ib_alloc_cq_any(device, port, ECHO_DEPTH, IB_POLL_UNBOUND_WORKQUEUE);
	if (IS_ERR(port->recv_cq))
		return PTR_ERR(port->recv_cq);

	attr.ib.send_cq = port->send_cq;
	attr.ib.recv_cq = port->recv_cq;
	err = rdma_qp_create(&port->qp, port->pd, &attr);
	if (err)
		return err;
	return rdma_qp_start_ud(&port->qp, 0, ECHO_QKEY);
}

/* A datagram that overflows its buffer fails the QP, so there is room for any. */
static int echo_create_inbox(struct echo_port *port, struct ib_device *device, u32 number)
{
	struct ib_port_attr attr;
	int err, mtu;

	err = ib_query_port(device, number, &attr);
	if (err)
		return err;
	mtu = max_t(int, ib_mtu_enum_to_int(attr.max_mtu), attr.phys_mtu);

	port->inbox = kzalloc(struct_size(port->inbox, excess, mtu), GFP_KERNEL);
	if (!port->inbox)
		return -ENOMEM;
	port->inbox->cqe.done = echo_received;
	return echo_map(port->pd, &port->inbox->sge, port->inbox->header, RDMA_WC_HEADER_LEN + mtu);
}

/* Whatever this returns, the port needs echo_stop(). */
static int echo_start(struct echo_port *port, struct ib_device *device, u32 number)
{
	int err;

	mutex_init(&port->request_lock);
	init_completion(&port->answered);
	err = rdma_wc_reader_init(&port->reader, device, number, IB_QPT_UD, RDMA_WC_PATH, NULL);
	if (err)
		return err;
	err = echo_create_qp(port, device, number);
	if (err)
		return err;
	err = echo_create_inbox(port, device, number);
	if (err)
		return err;
	return echo_post_recv(port);
}

static void echo_stop(struct echo_port *port)
{
	/* No send outlives its caller, and some drivers cannot drain a UD send queue. */
	if (port->started)
		ib_drain_rq(port->qp.qp);
	rdma_qp_destroy(&port->qp);
	if (!IS_ERR_OR_NULL(port->recv_cq))
		ib_free_cq(port->recv_cq);
	if (!IS_ERR_OR_NULL(port->send_cq))
		ib_free_cq(port->send_cq);
	if (port->inbox && port->inbox->sge.length)
		echo_unmap(port->pd, &port->inbox->sge);
	if (!IS_ERR_OR_NULL(port->pd))
		ib_dealloc_pd(port->pd);
	rdma_wc_reader_destroy(&port->reader);
	kfree(port->inbox);
}

static void echo_create_files(struct ib_device *device, struct echo_device *echo)
{
	char name[12];
	u32 number;

	echo->directory = debugfs_create_dir(dev_name(&device->dev), echo_root);
	rdma_for_each_port(device, number) {
		snprintf(name, sizeof(name), "%u", number);
		if (echo->ports[number].started)
			debugfs_create_file(name, 0600, echo->directory, &echo->ports[number],
					    &echo_fops);
	}
}

static int echo_add(struct ib_device *device)
{
	struct echo_device *echo;
	u32 number;

	echo = kvzalloc(struct_size(echo, ports, rdma_end_port(device) + 1), GFP_KERNEL);
	if (!echo)
		return -ENOMEM;

	rdma_for_each_port(device, number) {
		int err;

		if (rdma_needs_check(device, number, &echo_needs, NULL))
			continue;
		err = echo_start(&echo->ports[number], device, number);
		if (err)
			dev_err(&device->dev, "no echo on port %u: %pe\n", number, ERR_PTR(err));
		echo->ports[number].started = !err;
	}
	echo_create_files(device, echo);
	ib_set_client_data(device, &echo_client, echo);
	return 0;
}

static void echo_rename(struct ib_device *device, void *data)
{
	struct echo_device *echo = data;

	debugfs_remove(echo->directory);
	echo_create_files(device, echo);
}

static void echo_remove(struct ib_device *device, void *data)
{
	struct echo_device *echo = data;
	u32 number;

	/* This waits for requests under way. */
	debugfs_remove(echo->directory);
	rdma_for_each_port(device, number)
		echo_stop(&echo->ports[number]);
	kvfree(echo);
}

static struct ib_client echo_client = {
	.name = "echo",
	.add = echo_add,
	.rename = echo_rename,
	.remove = echo_remove,
};

static int __init echo_init(void)
{
	int err;

	echo_root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	err = rdma_needs_register_client(&echo_needs, &echo_client);
	if (err)
		debugfs_remove(echo_root);
	return err;
}
module_init(echo_init);

static void __exit echo_exit(void)
{
	rdma_needs_unregister_client(&echo_needs, &echo_client);
	debugfs_remove(echo_root);
}
module_exit(echo_exit);

MODULE_DESCRIPTION("Sample RDMA datagram echo client and server");
MODULE_LICENSE("GPL");
