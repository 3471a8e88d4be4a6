// SPDX-License-Identifier: GPL-2.0
/*
 * An RC client and server through the RDMA CM, stock or converted. The server
 * listens while the module is loaded, and returns each client's greeting.
 * Writing an IPv4 address to the parameter "greet" runs the client.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/inet.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <rdma/rdma_cm_caps.h>

#define HELLO_PORT		7471
#define HELLO_LEN		64
#define HELLO_TIMEOUT_MS	20000

static const struct rdma_needs hello_needs = {
	.name		= "hello",
	.required	= RDMA_CAP_RC,
	.any_of		= RDMA_CAP_IB_CM | RDMA_CAP_IW_CM,
	.min		= { [RDMA_LIMIT_WR] = 2, [RDMA_LIMIT_CQE] = 4 },
};

static char *protocol_name;
module_param_named(protocol, protocol_name, charp, 0444);
MODULE_PARM_DESC(protocol, "The only protocol to use, e.g. roce-v2");

static enum rdma_protocol hello_protocol;
static struct rdma_cm_id *hello_listener;
static struct workqueue_struct *hello_wq;

/* A connection's progress has a bit for each of the CM's events, and these. */
#define HELLO_RECEIVED	30
#define HELLO_FAILED	31

struct hello_conn {
	struct rdma_cm_id *id;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_cqe received, sent;
	u8 *message;
	u64 dma;
	unsigned long progress;
	int error;		/* valid once HELLO_FAILED is set */
	wait_queue_head_t wait;
	struct work_struct work;
};

static void hello_note(struct hello_conn *conn, int step)
{
	smp_mb__before_atomic();	/* pairs with hello_await() */
	set_bit(step, &conn->progress);
	wake_up(&conn->wait);
}

static void hello_fail(struct hello_conn *conn, int error)
{
	cmpxchg(&conn->error, 0, error);
	hello_note(conn, HELLO_FAILED);
}

static int hello_await(struct hello_conn *conn, int step)
{
	if (!wait_event_timeout(conn->wait,
				READ_ONCE(conn->progress) & (BIT(step) | BIT(HELLO_FAILED)),
				msecs_to_jiffies(HELLO_TIMEOUT_MS)))
		return -ETIMEDOUT;
	smp_rmb();	/* pairs with hello_note() */
	return test_bit(step, &conn->progress) ? 0 : conn->error;
}

static int hello_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct hello_conn *conn = id->context;

	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
	case RDMA_CM_EVENT_ESTABLISHED:
		hello_note(conn, event->event);
		break;
	case RDMA_CM_EVENT_REJECTED:
		hello_fail(conn, -ECONNREFUSED);
		break;
	default:
		hello_fail(conn, event->status < 0 ? event->status : -ECONNRESET);
	}
	return 0;
}

static void hello_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct hello_conn *conn = cq->cq_context;

	if (wc->status != IB_WC_SUCCESS)
		hello_fail(conn, -EIO);
	else if (wc->wr_cqe == &conn->received)
		hello_note(conn, HELLO_RECEIVED);
}

static struct hello_conn *hello_alloc(void)
{
	struct hello_conn *conn = kzalloc(sizeof(*conn), GFP_KERNEL);

	if (!conn)
		return NULL;
	/* What is sent, then what is received. */
	conn->message = kcalloc(2, HELLO_LEN, GFP_KERNEL);
	if (!conn->message) {
		kfree(conn);
		return NULL;
	}
	conn->received.done = hello_done;
	conn->sent.done = hello_done;
	init_waitqueue_head(&conn->wait);
	return conn;
}

/* The id goes last: it is what keeps the device. */
static void hello_free(struct hello_conn *conn)
{
	struct rdma_cm_id *id = conn->id;

	if (!IS_ERR_OR_NULL(id)) {
		if (id->qp) {
			rdma_disconnect(id);
			ib_drain_qp(id->qp);
			rdma_destroy_qp(id);
		}
		if (conn->dma)
			ib_dma_unmap_single(id->device, conn->dma, 2 * HELLO_LEN,
					    DMA_BIDIRECTIONAL);
		if (!IS_ERR_OR_NULL(conn->cq))
			ib_free_cq(conn->cq);
		if (!IS_ERR_OR_NULL(conn->pd))
			ib_dealloc_pd(conn->pd);
		rdma_destroy_id(id);
	}
	kfree(conn->message);
	kfree(conn);
}

/* Make the QP, with one receive posted. Each queue has room for a drain too. */
static int hello_create_qp(struct hello_conn *conn)
{
	struct ib_device *device = conn->id->device;
	struct ib_qp_init_attr attr = {
		.cap = { .max_send_wr = 2, .max_recv_wr = 2, .max_send_sge = 1, .max_recv_sge = 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.qp_type = IB_QPT_RC,
	};
	struct ib_sge sge = { .length = HELLO_LEN };
	struct ib_recv_wr wr = { .wr_cqe = &conn->received, .sg_list = &sge, .num_sge = 1 };
	u64 dma;
	int err;

	conn->pd = ib_alloc_pd(device, 0);
	if (IS_ERR(conn->pd))
		return PTR_ERR(conn->pd);
	conn->cq = ib_alloc_cq_any(device, conn, 4, IB_POLL_WORKQUEUE);
	if (IS_ERR(conn->cq))
		return PTR_ERR(conn->cq);
	dma = ib_dma_map_single(device, conn->message, 2 * HELLO_LEN, DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(device, dma))
		return -ENOMEM;
	conn->dma = dma;

	attr.send_cq = conn->cq;
	attr.recv_cq = conn->cq;
	err = rdma_create_qp(conn->id, conn->pd, &attr);
	if (err)
		return err;

	sge.addr = conn->dma + HELLO_LEN;
	sge.lkey = conn->pd->local_dma_lkey;
	return ib_post_recv(conn->id->qp, &wr, NULL);
}

static int hello_send(struct hello_conn *conn, unsigned int offset)
{
	struct ib_sge sge = { conn->dma + offset, HELLO_LEN, conn->pd->local_dma_lkey };
	struct ib_send_wr wr = {
		.wr_cqe = &conn->sent, .sg_list = &sge, .num_sge = 1, .opcode = IB_WR_SEND,
	};

	return ib_post_send(conn->id->qp, &wr, NULL);
}

/* A stock RDMA CM cannot be steered. hello_check() still holds it to both. */
static int hello_steer(struct rdma_cm_id *id)
{
	int err = rdma_set_needs(id, &hello_needs);

	if (!err)
		err = rdma_set_protocol(id, hello_protocol, NULL);
	return err == -ENOPROTOOPT ? 0 : err;
}

/* This logs the reason for a refusal. */
static int hello_check(const struct rdma_cm_id *id)
{
	return rdma_check_id(id, &hello_needs, hello_protocol, NULL);
}

static int hello_connect(struct hello_conn *conn, struct sockaddr *peer)
{
	struct rdma_conn_param param = { .retry_count = 7 };

	conn->id = rdma_create_id(current->nsproxy->net_ns, hello_event, conn, RDMA_PS_TCP,
				  IB_QPT_RC);
	if (IS_ERR(conn->id))
		return PTR_ERR(conn->id);

	return hello_steer(conn->id) ?:
	       rdma_resolve_addr(conn->id, NULL, peer, HELLO_TIMEOUT_MS) ?:
	       hello_await(conn, RDMA_CM_EVENT_ADDR_RESOLVED) ?:
	       hello_check(conn->id) ?:
	       rdma_resolve_route(conn->id, HELLO_TIMEOUT_MS) ?:
	       hello_await(conn, RDMA_CM_EVENT_ROUTE_RESOLVED) ?:
	       hello_create_qp(conn) ?:
	       rdma_connect(conn->id, &param) ?:
	       hello_await(conn, RDMA_CM_EVENT_ESTABLISHED);
}

static int hello_greet(const char *text, const struct kernel_param *param)
{
	struct sockaddr_in peer = { .sin_family = AF_INET, .sin_port = htons(HELLO_PORT) };
	struct hello_conn *conn;
	const char *end;
	int err;

	if (!READ_ONCE(hello_listener))
		return -EAGAIN;
	if (!in4_pton(skip_spaces(text), -1, (u8 *)&peer.sin_addr, -1, &end) || *skip_spaces(end))
		return -EINVAL;
	conn = hello_alloc();
	if (!conn)
		return -ENOMEM;

	get_random_bytes(conn->message, HELLO_LEN);
	err = hello_connect(conn, (struct sockaddr *)&peer) ?:
	      hello_send(conn, 0) ?:
	      hello_await(conn, HELLO_RECEIVED);
	if (!err) {
		ib_dma_sync_single_for_cpu(conn->id->device, conn->dma, 2 * HELLO_LEN,
					   DMA_BIDIRECTIONAL);
		if (memcmp(conn->message, conn->message + HELLO_LEN, HELLO_LEN))
			err = -EBADMSG;
	}
	hello_free(conn);
	return err;
}

static const struct kernel_param_ops hello_greet_ops = { .set = hello_greet };
module_param_cb(greet, &hello_greet_ops, NULL, 0200);
MODULE_PARM_DESC(greet, "Write a server's IPv4 address here, once the module has loaded");

/* Outside the id's handler, accepting takes the handler's lock. */
static int hello_accept(struct rdma_cm_id *id)
{
	struct rdma_conn_param param = {};
	int err;

	rdma_lock_handler(id);
	err = rdma_accept(id, &param);
	rdma_unlock_handler(id);
	return err;
}

static void hello_serve(struct work_struct *work)
{
	struct hello_conn *conn = container_of(work, struct hello_conn, work);
	int err;

	err = hello_create_qp(conn) ?:
	      hello_accept(conn->id) ?:
	      hello_await(conn, RDMA_CM_EVENT_ESTABLISHED) ?:
	      hello_await(conn, HELLO_RECEIVED);
	if (!err) {
		pr_info("greeted by %s\n", rdma_protocol_name(rdma_id_protocol(conn->id)));
		/* The client's disconnection ends it. */
		if (!hello_send(conn, HELLO_LEN))
			hello_await(conn, HELLO_FAILED);
	}
	hello_free(conn);
}

/* An error makes the RDMA CM reject the request, and destroy its id. */
static int hello_request(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct hello_conn *conn;
	int err;

	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return 0;
	err = hello_check(id);
	if (err)
		return err;

	conn = hello_alloc();
	if (!conn)
		return -ENOMEM;
	conn->id = id;
	id->context = conn;
	id->event_handler = hello_event;
	INIT_WORK(&conn->work, hello_serve);
	queue_work(hello_wq, &conn->work);
	return 0;
}

static int hello_listen(void)
{
	struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(HELLO_PORT) };
	struct rdma_cm_id *id;
	int err;

	id = rdma_create_id(current->nsproxy->net_ns, hello_request, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);

	err = hello_steer(id) ?: rdma_bind_addr(id, (struct sockaddr *)&any) ?: rdma_listen(id, 8);
	if (err) {
		rdma_destroy_id(id);
		return err;
	}
	if (hello_check(id))
		pr_info("waiting for a port that will do\n");
	WRITE_ONCE(hello_listener, id);
	return 0;
}

static int __init hello_init(void)
{
	int err;

	if (protocol_name) {
		err = rdma_protocol_parse(protocol_name, strlen(protocol_name));
		if (err < 0) {
			pr_err("unknown protocol \"%*pE\"\n", (int)strlen(protocol_name),
			       protocol_name);
			return err;
		}
		hello_protocol = err;
	}

	hello_wq = alloc_workqueue("rdma_hello", WQ_UNBOUND, 0);
	if (!hello_wq)
		return -ENOMEM;
	err = rdma_needs_register(&hello_needs);
	if (err)
		goto destroy_wq;
	err = hello_listen();
	if (err)
		goto unregister;
	return 0;

unregister:
	rdma_needs_unregister(&hello_needs);
destroy_wq:
	destroy_workqueue(hello_wq);
	return err;
}
module_init(hello_init);

static void __exit hello_exit(void)
{
	rdma_destroy_id(hello_listener);
	rdma_needs_unregister(&hello_needs);
	destroy_workqueue(hello_wq);
}
module_exit(hello_exit);

MODULE_DESCRIPTION("A sample RC client and server");
MODULE_LICENSE("GPL");
