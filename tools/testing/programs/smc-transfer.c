// SPDX-License-Identifier: GPL-2.0
/*
 * smc-transfer FROM TO [MESSAGES|paced]: send messages between two local addresses
 * by SMC-R. It fails if the connection has fallen back on TCP.
 */

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <linux/smc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only the kernel's tcp_info counts bytes. Installed, its header has casts without __force. */
#ifdef __CHECKER__
#include <asm/byteorder.h>
#undef __constant_cpu_to_be32
#define __constant_cpu_to_be32 ___constant_swab32
#endif
#include <linux/tcp.h>

#include "pace.h"

#define MESSAGE_LEN	16384

static int note_family(const struct nlmsghdr *reply, void *family)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			*(int *)family = mnl_attr_get_u16(attr);
	return MNL_CB_STOP;
}

static int ask(int *family, int command, int attribute, const char *value)
{
	struct mnl_socket *netlink = mnl_socket_open(NETLINK_GENERIC);
	static char buf[8192];
	struct nlmsghdr *request = mnl_nlmsg_put_header(buf);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, GENL_HDRLEN);
	ssize_t len;

	request->nlmsg_type = *family;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	header->cmd = command;
	mnl_attr_put_strz(request, attribute, value);
	if (!netlink || mnl_socket_sendto(netlink, request, request->nlmsg_len) < 0)
		return -1;
	len = mnl_socket_recvfrom(netlink, buf, sizeof(buf));
	return len < 0 ? -1 : mnl_cb_run(buf, len, 0, 0, note_family, family);
}

/* Over RoCE v2 both ends must name one enterprise, in exactly 32 characters. */
static void name_enterprise(void)
{
	int family = GENL_ID_CTRL;

	if (ask(&family, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME, SMC_GENL_FAMILY_NAME) < 0 ||
	    (ask(&family, SMC_NETLINK_ADD_UEID, SMC_NLA_EID_TABLE_ENTRY,
		 "RDMA-CAPS                       ") < 0 && errno != EEXIST))
		err(1, "naming an enterprise");
}

static int bound_socket(const char *text, struct sockaddr_in *address)
{
	int fd = socket(AF_SMC, SOCK_STREAM, 0);
	socklen_t len = sizeof(*address);

	*address = (struct sockaddr_in){ .sin_family = AF_INET };
	if (inet_pton(AF_INET, text, &address->sin_addr) != 1)
		errx(2, "%s is not an IPv4 address", text);
	if (fd < 0 || bind(fd, (struct sockaddr *)address, len) ||
	    getsockname(fd, (struct sockaddr *)address, &len))
		err(1, "an SMC socket on %s", text);
	return fd;
}

static void fill(unsigned char *message)
{
	for (size_t i = 0; i < MESSAGE_LEN; i++)
		message[i] = random();
}

static void receive(int listener, int messages)
{
	static unsigned char sent[MESSAGE_LEN], received[MESSAGE_LEN];
	int fd = accept(listener, NULL, NULL);
	struct tcp_info tcp;
	socklen_t len = sizeof(tcp);

	for (int message = 0; message < messages; message++) {
		fill(sent);
		if (recv(fd, received, MESSAGE_LEN, MSG_WAITALL) != MESSAGE_LEN ||
		    memcmp(sent, received, MESSAGE_LEN) || write(fd, "", 1) != 1)
			errx(1, "message %d did not arrive as it was sent", message);
	}
	if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &tcp, &len))
		err(1, "asking TCP");
	if (tcp.tcpi_bytes_received >= MESSAGE_LEN)
		errx(1, "the data came by TCP");
}

int main(int argc, char **argv)
{
	int sender, listener, status, messages = argc > 3 ? parse_messages(argv[3]) : 64;
	static unsigned char sent[MESSAGE_LEN];
	struct sockaddr_in from, to;
	char ack;

	if (argc < 3 || messages < 1)
		errx(2, "usage: smc-transfer FROM TO [MESSAGES|paced]");
	listener = bound_socket(argv[2], &to);
	name_enterprise();
	if (listen(listener, 1))
		err(1, "listen");
	if (!fork()) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		receive(listener, messages);
		return 0;
	}

	sender = bound_socket(argv[1], &from);
	if (connect(sender, (struct sockaddr *)&to, sizeof(to)))
		err(1, "connect");
	for (int message = 0; message < messages; message++) {
		await_turn(messages);
		fill(sent);
		if (write(sender, sent, MESSAGE_LEN) != MESSAGE_LEN || read(sender, &ack, 1) != 1)
			err(1, "send");
		end_turn(messages);
	}
	return wait(&status) < 0 || status;
}
