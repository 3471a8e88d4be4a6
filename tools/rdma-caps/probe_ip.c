// SPDX-License-Identifier: GPL-2.0
/*
 * What IP tells of a peer: how large a packet gets there, and whether TCP has a listener.
 * The size cannot be tried on QP1, where a datagram that is too long may fail the peer's QP.
 */

#include <poll.h>
#include <unistd.h>
#include <netinet/icmp6.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>

#include "probe.h"

/* TCP sends a lost SYN again after a second. */
#define TCP_WAIT_MS	1300

/* ICMP and ICMPv6 have the same layout here. */
struct echo_packet {
	u8 type, code;
	u16 checksum, id, size;
	u64 cookie;
	u8 padding[CAPS_MAX_MTU + CAPS_ROCE_HEADERS];
};

/* A round asks by each of several protocols. Here its bits stand for RoCE's MTUs. */
static unsigned int size_of(u16 mtu)
{
	return __ffs(mtu / CAPS_MIN_MTU);
}

static void set_option(int fd, int level, int option, int value)
{
	setsockopt(fd, level, option, &value, sizeof(value));
}

/* Ping with packets as long as RoCE's, for each MTU up to @mtu. */
struct echo start_echo(const struct path *path, u16 mtu)
{
	int protocol = path->family == AF_INET ? IPPROTO_ICMP : IPPROTO_ICMPV6;
	struct echo echo = { path, path_socket(path, SOCK_DGRAM, protocol),
			     .cookie = random_number() };

	if (echo.fd < 0) {
		echo.fd = path_socket(path, SOCK_RAW, protocol);
		echo.raw = true;
	}
	if (echo.fd < 0)
		echo.skipped = format("cannot ping: %m%s", errno == EPERM ? ": run as root" : "");

	/* Never fragment, ignore a learnt MTU, and tell of fragments that come. */
	if (path->family == AF_INET) {
		set_option(echo.fd, SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
		set_option(echo.fd, SOL_IP, IP_RECVFRAGSIZE, 1);
	} else {
		set_option(echo.fd, SOL_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE);
		set_option(echo.fd, SOL_IPV6, IPV6_DONTFRAG, 1);
		set_option(echo.fd, SOL_IPV6, IPV6_RECVFRAGSIZE, 1);
	}
	echo.round = caps_round_start(GENMASK(size_of(mtu), 0), size_of(mtu), now_ms());
	return echo;
}

static void send_echo(const struct echo *echo, unsigned int size)
{
	const struct path *path = echo->path;
	bool ipv4 = path->family == AF_INET;
	struct echo_packet packet = { ipv4 ? ICMP_ECHO : ICMP6_ECHO_REQUEST, .size = size,
				      .cookie = echo->cookie };
	size_t len = (CAPS_MIN_MTU << size) + CAPS_ROCE_HEADERS -
		     (ipv4 ? sizeof(struct iphdr) : sizeof(struct ip6_hdr));
	struct sockaddr_storage name;
	socklen_t name_len = make_sockaddr(&path->dst, path->netdev->facts.ifindex, &name);

	if (ipv4)
		packet.checksum = ip_fast_csum(&packet, len / 4);
	sendto(echo->fd, &packet, len, 0, (struct sockaddr *)&name, name_len);
}

/*
 * Returns whether there may be more. An echo in fragments does not count: a NIC may take
 * a frame that is longer than its MTU.
 */
static bool receive_echo(struct echo *echo)
{
	bool ipv4 = echo->path->family == AF_INET;
	struct iphdr header;
	struct echo_packet packet;
	struct iovec parts[] = {
		{ &header, ipv4 && echo->raw ? sizeof(header) : 0 },
		{ &packet, offsetof(struct echo_packet, padding) },
	};
	char fragment_size[CMSG_SPACE(sizeof(int))];
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts),
				  .msg_control = fragment_size,
				  .msg_controllen = sizeof(fragment_size) };
	ssize_t len = recvmsg(echo->fd, &message, 0);

	if (len == (ssize_t)(parts[0].iov_len + parts[1].iov_len) && !message.msg_controllen &&
	    packet.type == (ipv4 ? ICMP_ECHOREPLY : ICMP6_ECHO_REPLY) &&
	    packet.cookie == echo->cookie && packet.size <= size_of(CAPS_MAX_MTU))
		caps_round_note(&echo->round, packet.size, now_ms());
	return len >= 0;
}

/* Returns whether it is over. */
bool step_echo(struct echo *echo)
{
	if (echo->skipped)
		return true;

	while (receive_echo(echo))
		;
	if (echo->round.answers & BIT(echo->round.wanted))
		return true;
	for (u32 due = caps_round_due(&echo->round, now_ms()); due; due &= due - 1)
		send_echo(echo, __ffs(due));
	return caps_round_is_over(&echo->round, now_ms());
}

/* The largest MTU whose packet came back, or 0. */
u16 echoed_mtu(const struct echo *echo)
{
	u16 mtu = CAPS_MAX_MTU;

	while (mtu >= CAPS_MIN_MTU && !(echo->round.answers & BIT(size_of(mtu))))
		mtu /= 2;
	return mtu < CAPS_MIN_MTU ? 0 : mtu;
}

/* The handshake's last ACK is held back, and a reset goes instead, so no service accepts. */
enum answer listens_on_tcp(const struct path *path, u16 service)
{
	struct pollfd attempt = { path_socket(path, SOCK_STREAM, 0), POLLOUT };
	const struct linger reset = { 1, 0 };
	struct sockaddr_storage name;
	socklen_t len = make_service(&path->dst, path->netdev->facts.ifindex, service, &name);
	int err;

	set_option(attempt.fd, SOL_TCP, TCP_DEFER_ACCEPT, 1);
	setsockopt(attempt.fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	err = connect(attempt.fd, (struct sockaddr *)&name, len) ? errno : 0;
	len = sizeof(err);
	if (err == EINPROGRESS && poll(&attempt, 1, TCP_WAIT_MS) > 0)
		getsockopt(attempt.fd, SOL_SOCKET, SO_ERROR, &err, &len);
	close(attempt.fd);

	if (!err)
		return YES;
	return err == ECONNREFUSED ? NO : CANNOT_ASK;
}
