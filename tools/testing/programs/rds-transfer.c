// SPDX-License-Identifier: GPL-2.0
/*
 * rds-transfer FROM TO [MESSAGES|paced|atomic]: send messages between two local addresses
 * by RDS over RDMA. With "atomic" it first offers a fetch-and-add, and prints the answer.
 */

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <linux/rds.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "pace.h"

static int bound_socket(const char *text, struct sockaddr_in *address)
{
	int fd = socket(AF_RDS, SOCK_SEQPACKET, 0), transport = RDS_TRANS_IB;

	*address = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(4000) };
	if (inet_pton(AF_INET, text, &address->sin_addr) != 1)
		errx(2, "%s is not an IPv4 address", text);
	if (fd < 0 || setsockopt(fd, SOL_RDS, SO_RDS_TRANSPORT, &transport, sizeof(transport)) ||
	    bind(fd, (struct sockaddr *)address, sizeof(*address)))
		err(1, "an RDS socket on %s", text);
	return fd;
}

/*
 * lockdep objects when RDS makes a connection in the RDMA CM's handler. A send that
 * fails late makes it beforehand.
 */
static void prepare_to_accept(int fd, struct sockaddr_in *from)
{
	struct cmsghdr too_short = { CMSG_LEN(0), SOL_RDS, RDS_CMSG_RDMA_DEST };
	struct msghdr message = {
		.msg_name = from, .msg_namelen = sizeof(*from),
		.msg_control = &too_short, .msg_controllen = sizeof(too_short),
	};

	sendmsg(fd, &message, 0);
}

static void offer_atomic(int fd, struct sockaddr_in *to)
{
	static __u64 fetched;
	struct {
		struct cmsghdr header;
		struct rds_atomic_args args;
	} control = {
		{ CMSG_LEN(sizeof(control.args)), SOL_RDS, RDS_CMSG_ATOMIC_FADD },
		{ .local_addr = (unsigned long)&fetched, .fadd.add = 1 },
	};
	struct msghdr message = {
		.msg_name = to, .msg_namelen = sizeof(*to),
		.msg_control = &control, .msg_controllen = sizeof(control),
	};

	printf("atomic: %s\n", sendmsg(fd, &message, 0) < 0 ? strerror(errno) : "accepted");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	static unsigned char sent[16384], received[sizeof(sent) + 1];
	struct sockaddr_in from, to;
	int sender, receiver, message, messages = 64;
	size_t i;

	if (argc < 3)
		errx(2, "usage: rds-transfer FROM TO [MESSAGES|paced|atomic]");
	sender = bound_socket(argv[1], &from);
	receiver = bound_socket(argv[2], &to);
	prepare_to_accept(receiver, &from);
	if (argc > 3 && !strcmp(argv[3], "atomic"))
		offer_atomic(sender, &to);
	else if (argc > 3)
		messages = parse_messages(argv[3]);

	for (message = 0; message < messages; message++) {
		await_turn(messages);
		for (i = 0; i < sizeof(sent); i++)
			sent[i] = random();
		if (sendto(sender, sent, sizeof(sent), 0, (struct sockaddr *)&to, sizeof(to)) < 0)
			err(1, "send");
		if (recv(receiver, received, sizeof(received), 0) != sizeof(sent) ||
		    memcmp(sent, received, sizeof(sent)))
			errx(1, "message %d did not arrive as it was sent", message);
		end_turn(messages);
	}
	return 0;
}
