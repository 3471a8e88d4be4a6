// SPDX-License-Identifier: GPL-2.0
/*
 * sim-verbs CASE [COUNT]: use sim0 and sim1, which have LIDs, as a careless program
 * would. It fails if the simulator lets it have what it should not. $SEED seeds it.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define PAGE		4096
/* The MR is all of a buffer but for a guard at either end. */
#define BUFFER		(64 * PAGE)
#define GUARD		100
#define REGION		(BUFFER - 2 * GUARD)
#define DEPTH		64
#define QKEY		0x1234
#define KERNEL_ADDRESS	0xffff888000100000
#define ACCESS		(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | \
			 IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))

#define EXPECT(condition) require(condition, __LINE__, #condition)

static struct end {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
	unsigned char *buffer;
	unsigned char fill;
	int lid;
} near = { .fill = 1 }, far = { .fill = 2 };

static long count;

static void require(bool holds, int line, const char *text)
{
	if (!holds)
		err(1, "line %d: %s", line, text);
}

static void open_end(struct end *end, const char *name)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	struct ibv_port_attr port;

	while (device && *device && strcmp(ibv_get_device_name(*device), name))
		device++;
	EXPECT(device && *device && (end->context = ibv_open_device(*device)));
	EXPECT(!ibv_query_port(end->context, 1, &port));
	end->lid = port.lid;
	end->buffer = aligned_alloc(PAGE, BUFFER);
	memset(end->buffer, end->fill, BUFFER);
	EXPECT((end->pd = ibv_alloc_pd(end->context)));
	EXPECT((end->cq = ibv_create_cq(end->context, 4 * DEPTH, NULL, NULL, 0)));
	EXPECT((end->mr = ibv_reg_mr(end->pd, end->buffer + GUARD, REGION, ACCESS)));
}

static struct ibv_qp *create_qp(struct end *end, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr init = {
		.send_cq = end->cq,
		.recv_cq = end->cq,
		.cap = { DEPTH, DEPTH, 2, 2, 64 },
		.qp_type = type,
	};

	return ibv_create_qp(end->pd, &init);
}

static struct ibv_ah *create_ah(void)
{
	return ibv_create_ah(near.pd, &(struct ibv_ah_attr){ .dlid = far.lid, .port_num = 1 });
}

static void start_qp(struct end *end, const struct end *other)
{
	int init = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX;
	int rtr = IBV_QP_STATE, rts = IBV_QP_STATE | IBV_QP_SQ_PSN;
	struct ibv_qp_attr attr = {
		.port_num = 1, .qkey = QKEY, .qp_access_flags = ACCESS,
		.path_mtu = IBV_MTU_1024, .dest_qp_num = other->qp->qp_num,
		.ah_attr = { .dlid = other->lid, .port_num = 1 },
		.max_rd_atomic = 1, .max_dest_rd_atomic = 1,
		.min_rnr_timer = 1, .timeout = 1, .retry_cnt = 7,
	};

	init |= end->qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;
	if (end->qp->qp_type != IBV_QPT_UD)
		rtr |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	if (end->qp->qp_type == IBV_QPT_RC) {
		rtr |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		rts |= IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		       IBV_QP_RNR_RETRY;
	}
	attr.qp_state = IBV_QPS_INIT;
	EXPECT(!ibv_modify_qp(end->qp, &attr, init));
	attr.qp_state = IBV_QPS_RTR;
	EXPECT(!ibv_modify_qp(end->qp, &attr, rtr));
	attr.qp_state = IBV_QPS_RTS;
	EXPECT(!ibv_modify_qp(end->qp, &attr, rts));
}

/* With new QPs. False if there are none of @type. */
static bool reconnect(enum ibv_qp_type type)
{
	EXPECT((!near.qp || !ibv_destroy_qp(near.qp)) && (!far.qp || !ibv_destroy_qp(far.qp)));
	near.qp = create_qp(&near, type);
	far.qp = create_qp(&far, type);
	if (!near.qp || !far.qp)
		return false;
	start_qp(&near, &far);
	start_qp(&far, &near);
	return true;
}

static struct ibv_sge sge_of(const struct end *end, long offset, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)end->mr->addr + offset, length, end->mr->lkey };
}

static int post_recv(struct ibv_sge sge)
{
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };

	return ibv_post_recv(far.qp, &wr, &bad);
}

/* From the near end. On a UD QP, @remote.addr is the address handle. */
static int post(enum ibv_wr_opcode opcode, struct ibv_sge local, struct ibv_sge remote, int flags)
{
	struct ibv_send_wr *bad, wr = {
		.wr_id = near.qp->qp_num, .sg_list = &local, .num_sge = 1, .opcode = opcode,
		.send_flags = flags | IBV_SEND_SIGNALED, .invalidate_rkey = remote.lkey,
		.wr.rdma = { remote.addr, remote.lkey },
	};

	if (near.qp->qp_type == IBV_QPT_UD) {
		wr.wr.ud.ah = (void *)remote.addr;
		wr.wr.ud.remote_qpn = far.qp->qp_num;
		wr.wr.ud.remote_qkey = QKEY;
	} else if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD || opcode == IBV_WR_ATOMIC_CMP_AND_SWP) {
		wr.wr.atomic.compare_add = 1;
		wr.wr.atomic.rkey = remote.lkey;
	}
	return ibv_post_send(near.qp, &wr, &bad);
}

/* The completion's status, or the negated error of posting. */
static int run(enum ibv_wr_opcode opcode, struct ibv_sge local, struct ibv_sge remote, int flags)
{
	int n, error = post(opcode, local, remote, flags);
	struct ibv_wc wc;

	if (error)
		return -error;
	do {
		n = ibv_poll_cq(near.cq, 1, &wc);
	} while (!n);
	EXPECT(n == 1);
	return wc.status;
}

static int run_anew(enum ibv_wr_opcode opcode, struct ibv_sge local, struct ibv_sge remote)
{
	EXPECT(reconnect(IBV_QPT_RC) && !post_recv(sge_of(&far, 0, PAGE)));
	return run(opcode, local, remote, 0);
}

static bool is_filled(const unsigned char *bytes, size_t length, unsigned char fill)
{
	return bytes[0] == fill && !memcmp(bytes, bytes + 1, length - 1);
}

static bool has_guards(const struct end *end)
{
	return is_filled(end->buffer, GUARD, end->fill) &&
	       is_filled(end->buffer + GUARD + REGION, GUARD, end->fill);
}

static void memory(void)
{
	struct ibv_sge local = sge_of(&near, 0, 8), remote = sge_of(&far, 0, 8);
	struct ibv_sge stray = { KERNEL_ADDRESS, 8 };
	void *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ibv_pd *pd = ibv_alloc_pd(far.context);
	struct ibv_mr *mr = ibv_reg_mr(pd, far.buffer, PAGE, ACCESS);

	EXPECT(run_anew(IBV_WR_RDMA_WRITE, local, sge_of(&far, -1, 8)) == IBV_WC_REM_ACCESS_ERR);
	EXPECT(run_anew(IBV_WR_RDMA_WRITE, local, sge_of(&far, REGION - 7, 8)) ==
	       IBV_WC_REM_ACCESS_ERR);
	EXPECT(run_anew(IBV_WR_RDMA_READ, sge_of(&near, REGION - 7, 8), remote) ==
	       IBV_WC_LOC_PROT_ERR);
	EXPECT(run_anew(IBV_WR_SEND_WITH_INV, sge_of(&near, 0, 0), remote) == IBV_WC_REM_OP_ERR);

	/* The first keys are those of the kernel's DMA MRs, and then come our own. */
	for (stray.lkey = 0; stray.lkey < 4 << 8; stray.lkey += 1 << 8) {
		EXPECT(run_anew(IBV_WR_SEND, stray, remote) == IBV_WC_LOC_PROT_ERR);
		EXPECT(run_anew(IBV_WR_RDMA_READ, local, stray) == IBV_WC_REM_ACCESS_ERR);
	}
	EXPECT(reconnect(IBV_QPT_RC));
	EXPECT(run(IBV_WR_RDMA_WRITE, stray, remote, IBV_SEND_INLINE) == -EFAULT);
	EXPECT(run(IBV_WR_RDMA_WRITE, sge_of(&near, 0, 65), remote, IBV_SEND_INLINE) == -EINVAL);

	stray = (struct ibv_sge){ (uintptr_t)far.buffer, 8, mr->rkey };
	EXPECT(run_anew(IBV_WR_RDMA_WRITE, local, stray) == IBV_WC_REM_ACCESS_ERR);
	EXPECT((mr = ibv_reg_mr(far.pd, far.buffer, PAGE, ACCESS)));
	stray.lkey = mr->rkey;
	EXPECT(!ibv_dereg_mr(mr));
	EXPECT(run_anew(IBV_WR_RDMA_WRITE, local, stray) == IBV_WC_REM_ACCESS_ERR);

	EXPECT(!ibv_reg_mr(far.pd, (void *)KERNEL_ADDRESS, PAGE, 0));
	EXPECT(!ibv_reg_mr(far.pd, page, PAGE, IBV_ACCESS_LOCAL_WRITE));
	EXPECT(is_filled(near.buffer, BUFFER, near.fill));
	EXPECT(is_filled(far.buffer, BUFFER, far.fill));

	EXPECT(!run_anew(IBV_WR_RDMA_WRITE, sge_of(&near, 0, REGION), remote));
	EXPECT(is_filled(far.mr->addr, REGION, near.fill) && has_guards(&far));
}

static uint32_t mutated(uint32_t value)
{
	switch (random() % 24) {
	case 0:
		return value ^ 1U << random() % 32;
	case 1:
		return value + random() % 512 - 256;
	default:
		return value;
	}
}

static struct ibv_sge mutated_sge(const struct end *end, uint32_t length)
{
	long offset = random() % 2 ? 4 : REGION - length;

	return (struct ibv_sge){
		sge_of(end, (int32_t)mutated(offset), 0).addr, mutated(length),
		mutated(end->mr->lkey)
	};
}

static void mutated_requests(void)
{
	static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC };
	long succeeded = 0, failed = 0;
	int status = 1;

	while (count--) {
		uint32_t length = random() % 2 ? 8 : random() % (3 * PAGE);
		struct ibv_wc wc;

		if (status > 0 || near.qp->qp_type == IBV_QPT_UC)
			EXPECT(reconnect(types[random() % ARRAY_SIZE(types)]));
		post_recv(mutated_sge(&far, length));
		/* Inline data may come from anywhere in the program, so keep that in the buffer. */
		if (random() % 8)
			status = run(mutated(random() % 7), mutated_sge(&near, length),
				     mutated_sge(&far, length), random() % 8);
		else
			status = run(random() % 7, sge_of(&near, 0, mutated(64)),
				     mutated_sge(&far, length), IBV_SEND_INLINE);
		while (ibv_poll_cq(far.cq, 1, &wc))
			;
		succeeded += !status;
		failed += status > 0;
		EXPECT(has_guards(&near) && has_guards(&far));
	}
	EXPECT(succeeded > failed / 4 && failed > succeeded / 8);
}

enum kind { PD, CQ, MR, AH, QP, SRQ, GROUP, KINDS };

/* Group @n is attached to the near end's QP. */
static void *make(enum kind kind, long n)
{
	union ibv_gid group = { .raw = { 0xff, [12] = n >> 24, n >> 16, n >> 8, n } };

	switch (kind) {
	case PD:
		return ibv_alloc_pd(near.context);
	case CQ:
		return ibv_create_cq(near.context, 1000, NULL, NULL, 0);
	case MR:
		return ibv_reg_mr(near.pd, near.buffer, 1, 0);
	case AH:
		return create_ah();
	case QP:
		return create_qp(&near, IBV_QPT_RC);
	case SRQ:
		return ibv_create_srq(near.pd, &(struct ibv_srq_init_attr){ .attr = { DEPTH, 1 } });
	default:
		errno = ibv_attach_mcast(near.qp, &group, 0xc001);
		return errno ? NULL : near.qp;
	}
}

static long pinned_kib(void)
{
	FILE *file = fopen("/proc/self/status", "r");
	char line[256];
	long kib = -1;

	while (kib < 0 && fgets(line, sizeof(line), file))
		if (!strncmp(line, "VmPin:", 6))
			kib = atol(line + 6);
	fclose(file);
	return kib;
}

static void start_afresh(void)
{
	EXPECT(!ibv_close_device(near.context) && !ibv_close_device(far.context));
	EXPECT(pinned_kib() == 0);
	near.qp = NULL;
	far.qp = NULL;
	open_end(&near, "sim0");
	open_end(&far, "sim1");
	EXPECT(reconnect(IBV_QPT_UD));
}

/* Without CAP_IPC_LOCK, each kind of object runs into RLIMIT_MEMLOCK, and is refunded. */
static void limits(void)
{
	const long kib = 1024;
	long n;

	EXPECT(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ kib << 10, kib << 10 }));
	for (enum kind kind = 0; kind < KINDS; kind++) {
		start_afresh();
		for (n = 0; make(kind, n); n++)
			EXPECT(n < kib);
		EXPECT(errno == ENOMEM && n > 0);
		EXPECT(pinned_kib() <= kib && pinned_kib() > kib * 3 / 4);
	}
	start_afresh();
}

/* Hold a CQ of many megabytes until killed. */
static void hoard(void)
{
	EXPECT(ibv_create_cq(near.context, 200000, NULL, NULL, 0));
	warnx("holding");
	pause();
}

/* Fail each allocation of each verb in turn. The guest's leak scan does the rest. */
static void faults(void)
{
	int nth, fd = open("/proc/thread-self/fail-nth", O_RDWR);
	char left[16];
	bool made;

	EXPECT(fd >= 0 && reconnect(IBV_QPT_UD));
	for (enum kind kind = 0; kind <= KINDS; kind++) {
		for (nth = 1, *left = '0'; *left == '0'; nth++) {
			long pinned = pinned_kib();

			EXPECT(pwrite(fd, left, sprintf(left, "%d", nth), 0) > 0);
			made = kind < KINDS ? !!make(kind, nth) :
					      !ibv_resize_cq(near.cq, 900 + nth);
			EXPECT(pread(fd, left, sizeof(left), 0) > 0 && pwrite(fd, "0", 1, 0) == 1);
			EXPECT(made || pinned_kib() == pinned);
		}
		EXPECT(made && nth > 2);
	}
	start_afresh();
}

static void *poll_until_cancelled(void *polled)
{
	struct ibv_wc wc[8];

	for (;;) {
		int n = ibv_poll_cq(near.cq, ARRAY_SIZE(wc), wc);

		EXPECT(n >= 0);
		__atomic_add_fetch((long *)polled, n, __ATOMIC_RELAXED);
		while (n--)
			EXPECT(wc[n].qp_num == wc[n].wr_id);
		pthread_testcancel();
	}
	return NULL;
}

/* Destroy QPs while another thread polls for them, until done, killed or without a device. */
static void churn(void)
{
	static long polled;
	pthread_t poller;

	EXPECT(!pthread_create(&poller, NULL, poll_until_cancelled, &polled));
	while (count--) {
		struct ibv_mr *mr = ibv_reg_mr(far.pd, far.buffer, BUFFER, ACCESS);

		EXPECT(mr && reconnect(IBV_QPT_RC));
		for (int i = 0; i < DEPTH / 2; i++)
			EXPECT(!post(IBV_WR_RDMA_WRITE, sge_of(&near, 0, random() % (2 * PAGE)),
				     (struct ibv_sge){ (uintptr_t)far.buffer, 0, mr->rkey }, 0));
		EXPECT(!ibv_dereg_mr(mr));
		putchar('.');
		fflush(stdout);
	}
	EXPECT(!pthread_cancel(poller) && !pthread_join(poller, NULL) && polled);
}

/* Print a 1 for each of DEPTH datagrams that arrives, and a 0 for each that does not. */
static void datagrams(void)
{
	struct ibv_sge ah = { (uintptr_t)create_ah() };
	struct ibv_wc wc;

	EXPECT(ah.addr && reconnect(IBV_QPT_UD));
	for (int i = 0; i < DEPTH; i++) {
		EXPECT(!post_recv(sge_of(&far, 0, PAGE)));
		EXPECT(!run(IBV_WR_SEND, sge_of(&near, 0, 8), ah, 0));
		printf("%d", ibv_poll_cq(far.cq, 1, &wc));
	}
	putchar('\n');
}

/* Write and read back hundreds of packets. Print the milliseconds that the write took. */
static void transfer(void)
{
	unsigned char *ours = near.mr->addr;
	struct timespec start, end;

	for (int i = 0; i < REGION; i++)
		ours[i] = random();
	EXPECT(reconnect(IBV_QPT_RC));
	clock_gettime(CLOCK_MONOTONIC, &start);
	EXPECT(!run(IBV_WR_RDMA_WRITE, sge_of(&near, 0, REGION), sge_of(&far, 0, 0), 0));
	clock_gettime(CLOCK_MONOTONIC, &end);
	EXPECT(!memcmp(ours, far.mr->addr, REGION));
	memset(ours, 0, REGION);
	EXPECT(!run(IBV_WR_RDMA_READ, sge_of(&near, 0, REGION), sge_of(&far, 0, 0), 0));
	EXPECT(!memcmp(ours, far.mr->addr, REGION));
	printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000 +
			(end.tv_nsec - start.tv_nsec) / 1000000);
}

/* Print the verbs that work on sim0, by the names in its "lacks" file. */
static void verbs(void)
{
	static const struct {
		const char *name;
		enum ibv_wr_opcode opcode;
	} requests[] = {
		{ "rdma-read", IBV_WR_RDMA_READ },
		{ "rdma-write", IBV_WR_RDMA_WRITE },
		{ "send-imm", IBV_WR_SEND_WITH_IMM },
		{ "write-imm", IBV_WR_RDMA_WRITE_WITH_IMM },
		{ "atomics", IBV_WR_ATOMIC_FETCH_AND_ADD },
	};
	bool rc = reconnect(IBV_QPT_RC);

	printf("%s%s", rc ? "rc " : "", reconnect(IBV_QPT_UC) ? "uc " : "");
	if (reconnect(IBV_QPT_UD))
		printf("ud %s", make(GROUP, 0) ? "mcast-attach " : "");
	/* A QP that is attached to a group cannot be destroyed. */
	near.qp = NULL;
	for (size_t i = 0; rc && i < ARRAY_SIZE(requests); i++)
		if (!run_anew(requests[i].opcode, sge_of(&near, 4, 8), sge_of(&far, 4, 8)))
			printf("%s ", requests[i].name);
	puts(make(SRQ, 0) ? "srq" : "");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "memory", memory }, { "mutated", mutated_requests }, { "limits", limits },
		{ "faults", faults }, { "churn", churn }, { "datagrams", datagrams },
		{ "transfer", transfer }, { "verbs", verbs }, { "hoard", hoard },
	};

	count = argc > 2 ? atol(argv[2]) : -1;
	srandom(atoi(getenv("SEED") ?: "1"));
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(cases); i++) {
		if (strcmp(argv[1], cases[i].name))
			continue;
		open_end(&near, "sim0");
		open_end(&far, "sim1");
		cases[i].run();
		return 0;
	}
	errx(2, "name a case");
}
