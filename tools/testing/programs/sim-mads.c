// SPDX-License-Identifier: GPL-2.0
/*
 * Management packets that opensm would never send, or not on demand, from sim0.
 *
 *	sim-mads route SWITCH LID PORT	send LID by that port of the switch with that LID
 *	sim-mads flood SWITCH		send the first 32 groups by all its first 16 ports
 *	sim-mads acknowledge SWITCH	clear its PortStateChange
 *	sim-mads mutate SWITCH COUNT	send it, and what lies behind it, mutated packets
 */

#include <err.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>
#include <stdbool.h>
#include <stdlib.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define PERMISSIVE	0xffff
#define PHYS_DISABLED	3

static struct ibmad_port *port;
static ib_portid_t target;

static void set(int attribute, int modifier, uint8_t *data)
{
	if (!smp_set_via(data, &target, attribute, modifier, 0, port))
		errx(1, "the switch refused");
}

static void route(int lid, int out)
{
	uint8_t block[IB_SMP_DATA_SIZE] = {};

	if (!smp_query_via(block, &target, IB_ATTR_LINEARFORWTBL, lid / sizeof(block), 0, port))
		errx(1, "the switch does not answer");
	block[lid % sizeof(block)] = out;
	set(IB_ATTR_LINEARFORWTBL, lid / sizeof(block), block);
}

static void flood(void)
{
	uint8_t block[IB_SMP_DATA_SIZE];

	memset(block, 0xff, sizeof(block));
	set(IB_ATTR_MULTICASTFORWTBL, 0, block);
}

/* The bit is cleared by writing it back. */
static void acknowledge(void)
{
	uint8_t info[IB_SMP_DATA_SIZE] = {};

	if (!smp_query_via(info, &target, IB_ATTR_SWITCH_INFO, 0, 0, port))
		errx(1, "the switch does not answer");
	set(IB_ATTR_SWITCH_INFO, 0, info);
}

/* Mostly a number that a port, a block or a state could be. */
static uint8_t likely_byte(void)
{
	return random() % 4 ? random() % 6 : random();
}

static void make_packet(struct umad_smp *smp, int class)
{
	static const uint8_t attributes[] = {
		IB_ATTR_NODE_DESC, IB_ATTR_NODE_INFO, IB_ATTR_SWITCH_INFO, IB_ATTR_PORT_INFO,
		IB_ATTR_PKEY_TBL, IB_ATTR_LINEARFORWTBL, IB_ATTR_MULTICASTFORWTBL,
		IB_GSI_PORT_COUNTERS_EXT, CLASS_PORT_INFO,
	};
	uint16_t slid = PERMISSIVE, dlid = PERMISSIVE;

	*smp = (struct umad_smp){
		.base_version = 1, .mgmt_class = class, .class_version = 1,
		.method = random() % 2 ? IB_MAD_METHOD_GET : IB_MAD_METHOD_SET,
	};
	mad_set_field64(smp, 0, IB_MAD_TRID_F, random());
	mad_set_field(smp, 0, IB_MAD_ATTRID_F, attributes[random() % ARRAY_SIZE(attributes)]);
	mad_set_field(smp, 0, IB_MAD_ATTRMOD_F,
		      (uint32_t)likely_byte() << (random() % 4 ? 0 : random() % 32));
	for (size_t i = 0; i < sizeof(smp->data); i++)
		smp->data[i] = random() % 2 ? likely_byte() : 0;
	smp->data[36] = (1 + random() % 5) << 4;	/* PortInfo's MTU */

	if (class == IB_SMI_DIRECT_CLASS) {
		smp->hop_cnt = 1 + random() % 4;
		for (int i = 1; i <= smp->hop_cnt; i++)
			smp->initial_path[i] = likely_byte();
	}
	if (random() % 2)
		((uint8_t *)smp)[2 + random() % (random() % 2 ? 6 : sizeof(*smp) - 2)] =
			likely_byte();

	/* With a source LID, ib_core lets any route leave. Without, it logs a bad first hop. */
	if (random() % 4 || smp->hop_ptr || smp->status || smp->hop_cnt - 1U >= 63)
		slid = random() % 2 ? likely_byte() : PERMISSIVE ^ 0x100;
	if (mad_get_field(smp, 0, IB_DRSMP_DIRECTION_F))
		dlid = random() % 2 ? 0x100 : 0;
	mad_set_field(smp, 0, IB_DRSMP_DRSLID_F, slid);
	mad_set_field(smp, 0, IB_DRSMP_DRDLID_F, dlid);
	if (slid == PERMISSIVE)
		smp->initial_path[1] = 1;
	else if (!smp->hop_ptr && random() % 2)
		smp->hop_ptr = 1;

	/* No subnet manager enables a port again. */
	if (smp->data[33] >> 4 == PHYS_DISABLED)
		smp->data[33] = 0;
}

static void mutate(long count)
{
	static const int classes[] = {
		IB_SMI_DIRECT_CLASS, IB_SMI_DIRECT_CLASS, IB_SMI_CLASS, IB_PERFORMANCE_CLASS,
	};
	void *packet = umad_alloc(1, umad_size() + IB_MAD_SIZE);

	srandom(atoi(getenv("SEED") ?: "1"));
	while (count--) {
		int class = classes[random() % ARRAY_SIZE(classes)];
		bool gsi = class == IB_PERFORMANCE_CLASS;
		bool by_lid = class != IB_SMI_DIRECT_CLASS || random() % 8 == 0;

		make_packet(umad_get_mad(packet), class);
		umad_set_addr(packet, by_lid ? target.lid : PERMISSIVE, gsi, 0,
			      gsi ? IB_DEFAULT_QP1_QKEY : 0);
		/* ib_core refuses some, and drops the replies, for which nobody waits. */
		umad_send(mad_rpc_portid(port), mad_rpc_class_agent(port, class), packet,
			  IB_MAD_SIZE, 0, 0);
	}
}

int main(int argc, char **argv)
{
	int classes[] = { IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_PERFORMANCE_CLASS };

	port = mad_rpc_open_port((char[]){ "sim0" }, 1, classes, ARRAY_SIZE(classes));
	if (!port || argc < 3)
		errx(2, "this needs sim0, a command and a switch's LID");
	mad_rpc_set_timeout(port, 30000);
	target.lid = atoi(argv[2]);

	if (!strcmp(argv[1], "route") && argc == 5)
		route(atoi(argv[3]), atoi(argv[4]));
	else if (!strcmp(argv[1], "flood") && argc == 3)
		flood();
	else if (!strcmp(argv[1], "acknowledge") && argc == 3)
		acknowledge();
	else if (!strcmp(argv[1], "mutate") && argc == 4)
		mutate(atol(argv[3]));
	else
		errx(2, "no such command");
	return 0;
}
