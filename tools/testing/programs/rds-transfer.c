// SPDX-License-Identifier: GPL-2.0
/* rds-transfer FROM TO: send messages between two local addresses by RDS over RDMA. */

#include <arpa/inet.h>
#include <err.h>
#include <linux/rds.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define MESSAGES	64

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

int main(int argc, char **argv)
{
	static unsigned char sent[16384], received[sizeof(sent) + 1];
	struct sockaddr_in from, to;
	int sender, receiver, message;
	size_t i;

	if (argc != 3)
		errx(2, "usage: rds-transfer FROM TO");
	sender = bound_socket(argv[1], &from);
	receiver = bound_socket(argv[2], &to);

	for (message = 0; message < MESSAGES; message++) {
		for (i = 0; i < sizeof(sent); i++)
			sent[i] = random();
		if (sendto(sender, sent, sizeof(sent), 0, (struct sockaddr *)&to, sizeof(to)) < 0)
			err(1, "send");
		if (recv(receiver, received, sizeof(received), 0) != sizeof(sent) ||
		    memcmp(sent, received, sizeof(sent)))
			errx(1, "message %d did not arrive as it was sent", message);
	}
	return 0;
}
