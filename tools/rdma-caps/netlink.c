// SPDX-License-Identifier: GPL-2.0
/* Asking the kernel on any netlink bus: one request is built, sent and answered at a time. */

#include "netlink.h"

/* The kernel fills at most this much for each read of a dump. */
#define RECEIVE_SIZE	32768
#define REQUEST_SIZE	1024

struct refusal refusal;

static struct mnl_socket *sock;
static struct nlmsghdr *request;
static size_t family_header_size;

static struct mnl_socket *open_bus(int bus)
{
	struct mnl_socket *new = mnl_socket_open2(bus, SOCK_CLOEXEC);
	int on = 1;

	if (!new || mnl_socket_setsockopt(new, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(new, NETLINK_CAP_ACK, &on, sizeof(on)))
		fail(CANNOT_ASK, "cannot open a netlink socket: %m");
	return new;
}

/* Returns the family's header, all zero. Every request has a reply, so none asks for an ack. */
void *begin_request(int bus, __u16 type, __u16 flags, size_t header_size)
{
	static __u32 buffer[REQUEST_SIZE / sizeof(__u32)];
	static struct mnl_socket *sockets[MAX_LINKS];

	sockets[bus] = sockets[bus] ?: open_bus(bus);
	sock = sockets[bus];
	family_header_size = header_size;
	request = mnl_nlmsg_put_header(buffer);
	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	return mnl_nlmsg_put_extra_header(request, header_size);
}

void put_bytes(__u16 type, const void *bytes, size_t len)
{
	if (!mnl_attr_put_check(request, REQUEST_SIZE, type, len, bytes))
		fail(CANNOT_ASK, "the request is too long");
}

void put_text(__u16 type, const char *text)
{
	put_bytes(type, text, strlen(text) + 1);
}

void put_number(__u16 type, __u32 number)
{
	put_bytes(type, &number, sizeof(number));
}

static bool refuse(int err, const char *text)
{
	static char copy[256];

	snprintf(copy, sizeof(copy), "%s", text ?: strerror(err));
	refusal = (struct refusal){ err, copy };
	return false;
}

/* Both NLMSG_ERROR and NLMSG_DONE may start with an error number, and explain it. */
static bool take_ending(const struct nlmsghdr *message)
{
	size_t offset = message->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const int *err = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr;

	if (mnl_nlmsg_get_payload_len(message) < sizeof(*err) || *err >= 0)
		return true;
	if (message->nlmsg_flags & NLM_F_ACK_TLVS)
		mnl_attr_for_each(attr, message, offset)
			if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
				return refuse(-*err, mnl_attr_get_str(attr));
	return refuse(-*err, NULL);
}

/* Of attributes that repeat, @reply keeps the first. */
static void index_reply(const struct nlmsghdr *message, struct reply *reply)
{
	const char *end = (const char *)message + message->nlmsg_len;
	const char *at = (const char *)NLMSG_DATA(message) + NLMSG_ALIGN(family_header_size);

	*reply = (struct reply){ message, NLMSG_DATA(message) };
	/* Not by mnl_attr_for_each(), whose five calls an attribute are half of a dump's cost. */
	while (at < end) {
		const struct nlattr *attr = (const struct nlattr *)at;
		__u16 type = attr->nla_type & NLA_TYPE_MASK;

		if (type < MAX_ATTRIBUTES && !reply->attr[type])
			reply->attr[type] = attr;
		at += NLA_ALIGN(attr->nla_len);
	}
}

/*
 * Send the request and give each reply to @take, which may be NULL. On failure, see
 * @refusal: EINTR means that a dump ran to its end, but its table changed meanwhile.
 */
bool ask(void (*take)(const struct reply *reply, void *context), void *context)
{
	static __u32 buffer[RECEIVE_SIZE / sizeof(__u32)];
	bool changed = false;

	if (mnl_socket_sendto(sock, request, request->nlmsg_len) < 0)
		return refuse(errno, NULL);

	for (;;) {
		const struct nlmsghdr *message = (struct nlmsghdr *)buffer;
		int len = mnl_socket_recvfrom(sock, buffer, sizeof(buffer));
		struct reply reply;

		if (len < 0)
			return refuse(errno, NULL);
		for (; mnl_nlmsg_ok(message, len); message = mnl_nlmsg_next(message, &len)) {
			changed |= message->nlmsg_flags & NLM_F_DUMP_INTR;
			if (message->nlmsg_type < NLMSG_MIN_TYPE)
				return take_ending(message) && (!changed || refuse(EINTR, NULL));
			if (take) {
				index_reply(message, &reply);
				take(&reply, context);
			}
			if (!(request->nlmsg_flags & NLM_F_DUMP))
				return true;
		}
	}
}

const char *reply_text(const struct reply *reply, __u16 type)
{
	return reply->attr[type] ? mnl_attr_get_str(reply->attr[type]) : NULL;
}

/* An attribute of 8 or 32 bits, or 0. */
__u32 reply_number(const struct reply *reply, __u16 type)
{
	const struct nlattr *attr = reply->attr[type];

	if (!attr)
		return 0;
	return mnl_attr_get_payload_len(attr) == 1 ? mnl_attr_get_u8(attr) : mnl_attr_get_u32(attr);
}

/* @nest may be NULL. */
const struct nlattr *nested(const struct nlattr *nest, __u16 type)
{
	const struct nlattr *attr;

	if (nest)
		mnl_attr_for_each_nested(attr, nest)
			if (mnl_attr_get_type(attr) == type)
				return attr;
	return NULL;
}
