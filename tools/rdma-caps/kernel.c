// SPDX-License-Identifier: GPL-2.0
/* Asking the kernel: one request is built, sent and answered at a time. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <linux/genetlink.h>

#include "tool.h"

/* The kernel fills at most this much for each read of a dump. */
#define RECEIVE_SIZE	32768
/* Ample for the longest lists of the longest names. */
#define REQUEST_SIZE	(4 * RDMA_CAPS_MAX_LIST * (RDMA_CAPS_MAX_NAME_LEN + 8))

struct refusal refusal;

static struct mnl_socket *sock;
static __u16 family;
static struct nlmsghdr *request;

static void start_message(__u16 type, __u16 flags, __u8 command)
{
	static __u32 buffer[REQUEST_SIZE / sizeof(__u32)];
	struct genlmsghdr *header;

	request = mnl_nlmsg_put_header(buffer);
	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	header->cmd = command;
	header->version = RDMA_CAPS_FAMILY_VERSION;
}

/* The controller's attributes have small numbers too, so they fit in a reply. */
static void take_family(const struct reply *reply, void *context)
{
	family = mnl_attr_get_u16(reply->attr[CTRL_ATTR_FAMILY_ID]);
}

/* The file that modprobe would load as @module, or NULL. @list is modules.dep. */
static char *module_file(FILE *list, const char *module)
{
	char *name = format("/%s.ko", module), *line = NULL;
	size_t size;

	rewind(list);
	while (getline(&line, &size, list) > 0) {
		line[strcspn(line, ":")] = '\0';
		if (strstr(line, name))
			return line;
	}
	return NULL;
}

/* Loading the module to see why that fails would change the host. */
static __noreturn void fail_not_loaded(void)
{
	const char *rebuild = "dpkg-reconfigure rdma-caps-dkms, or make install";
	struct utsname host;
	char *ib_core;
	FILE *list;

	uname(&host);
	list = fopen(format("/lib/modules/%s/modules.dep", host.release), "r");
	if (!list)
		fail(CANNOT_ASK, "rdma_caps is not loaded: run modprobe rdma_caps on the host");
	if (!module_file(list, "rdma_caps"))
		fail(CANNOT_ASK,
		     "rdma_caps is not built for Linux %s: install its headers, then run %s",
		     host.release, rebuild);

	ib_core = module_file(list, "ib_core");
	if (ib_core && strncmp(ib_core, "kernel/", strlen("kernel/")))
		fail(CANNOT_ASK,
		     "rdma_caps is not loaded: run modprobe rdma_caps. If that fails, it was not built against the vendor's %s: run %s",
		     ib_core, rebuild);
	fail(CANNOT_ASK,
	     "rdma_caps is not loaded: run modprobe rdma_caps. If that fails, dmesg says why; after a change of ib_core, run %s",
	     rebuild);
}

static void connect_once(void)
{
	int on = 1;

	if (sock)
		return;
	sock = mnl_socket_open(NETLINK_GENERIC);
	if (!sock || mnl_socket_setsockopt(sock, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(sock, NETLINK_CAP_ACK, &on, sizeof(on)))
		fail(CANNOT_ASK, "cannot open a netlink socket: %m");

	start_message(GENL_ID_CTRL, 0, CTRL_CMD_GETFAMILY);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, RDMA_CAPS_FAMILY_NAME);
	if (ask(take_family, NULL))
		return;
	if (refusal.err == ENOENT)
		fail_not_loaded();
	fail(CANNOT_ASK, "cannot find the netlink family: %s", refusal.text);
}

/* Every command replies, so none asks for an ack. */
void request_do(__u8 command)
{
	connect_once();
	start_message(family, 0, command);
}

void request_dump(__u8 command)
{
	connect_once();
	start_message(family, NLM_F_DUMP, command);
}

void put_bytes(__u16 type, const void *bytes, size_t len)
{
	if (!mnl_attr_put_check(request, REQUEST_SIZE, type, len, bytes))
		fail(CANNOT_ASK, "the request is too long");
}

void put_name(__u16 type, const char *name)
{
	size_t max = type == RDMA_CAPS_A_DEVICE ? RDMA_CAPS_MAX_DEVICE_LEN : RDMA_CAPS_MAX_NAME_LEN;

	if (strlen(name) > max)
		fail(CANNOT_ASK, "%.20s...: such a name has at most %zu bytes", name, max);
	put_bytes(type, name, strlen(name) + 1);
}

void put_number(__u16 type, __u32 number)
{
	put_bytes(type, &number, sizeof(number));
}

void put_minimum(const char *limit, __u32 wanted)
{
	struct nlattr *nest = mnl_attr_nest_start(request, RDMA_CAPS_A_LIMIT);

	put_bytes(RDMA_CAPS_A_LIMIT_NAME, limit, strlen(limit) + 1);
	put_number(RDMA_CAPS_A_LIMIT_WANTED, wanted);
	mnl_attr_nest_end(request, nest);
}

static bool refuse(int err, const char *text)
{
	refusal.err = err;
	refusal.text = allocated(strdup(text ?: strerror(err)));
	return false;
}

/* Both NLMSG_ERROR and NLMSG_DONE start with an error number, and may explain it. */
static bool take_ending(const struct nlmsghdr *message)
{
	size_t offset = message->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const int *err = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr;

	if (!*err)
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
	const struct nlattr *attr;

	*reply = (struct reply){ .message = message };
	mnl_attr_for_each(attr, message, GENL_HDRLEN) {
		__u16 type = mnl_attr_get_type(attr);

		if (type <= RDMA_CAPS_A_MAX && !reply->attr[type])
			reply->attr[type] = attr;
	}
}

/* Send the request and give @take each reply. On failure, see @refusal. */
bool ask(void (*take)(const struct reply *reply, void *context), void *context)
{
	static __u32 buffer[RECEIVE_SIZE / sizeof(__u32)];

	if (mnl_socket_sendto(sock, request, request->nlmsg_len) < 0)
		return refuse(errno, NULL);

	for (;;) {
		const struct nlmsghdr *message = (struct nlmsghdr *)buffer;
		int len = mnl_socket_recvfrom(sock, buffer, sizeof(buffer));
		struct reply reply;

		if (len < 0)
			return refuse(errno, NULL);
		for (; mnl_nlmsg_ok(message, len); message = mnl_nlmsg_next(message, &len)) {
			if (message->nlmsg_type < NLMSG_MIN_TYPE)
				return take_ending(message);
			index_reply(message, &reply);
			take(&reply, context);
			if (!(message->nlmsg_flags & NLM_F_MULTI))
				return true;
		}
	}
}

const char *reply_text(const struct reply *reply, __u16 type)
{
	return reply->attr[type] ? mnl_attr_get_str(reply->attr[type]) : NULL;
}

__u32 reply_number(const struct reply *reply, __u16 type)
{
	return reply->attr[type] ? mnl_attr_get_u32(reply->attr[type]) : 0;
}

static const char *name_in(const struct nlattr *attr)
{
	const struct nlattr *inner;

	if (mnl_attr_get_type(attr) == RDMA_CAPS_A_LIMIT)
		mnl_attr_for_each_nested(inner, attr)
			if (mnl_attr_get_type(inner) == RDMA_CAPS_A_LIMIT_NAME)
				return mnl_attr_get_str(inner);
	return mnl_attr_get_str(attr);
}

/* Append a list to @names. The kernel keeps the members of each list together. */
void reply_names(const struct reply *reply, __u16 type, struct names *names)
{
	const void *end = mnl_nlmsg_get_payload_tail(reply->message);
	const struct nlattr *attr = reply->attr[type];

	for (; attr && (const void *)attr < end; attr = mnl_attr_next(attr)) {
		if (mnl_attr_get_type(attr) != type || names->count == ARRAY_SIZE(names->name))
			break;
		names->name[names->count++] = name_in(attr);
	}
}

bool names_have(const struct names *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(names->name[i], name))
			return true;
	return false;
}

char *names_join(const struct names *names, const char *separator)
{
	size_t size = names->count * (RDMA_CAPS_MAX_NAME_LEN + strlen(separator)) + 1;
	char *list = allocated(malloc(size)), *end = list;

	for (size_t i = 0; i < names->count; i++) {
		if (i)
			end = stpcpy(end, separator);
		end = mempcpy(end, names->name[i], strnlen(names->name[i], RDMA_CAPS_MAX_NAME_LEN));
	}
	*end = '\0';
	return list;
}

struct vocabulary {
	__u16 type;
	char *list;
};

static void take_vocabulary(const struct reply *reply, void *context)
{
	struct vocabulary *vocabulary = context;
	struct names names = {};

	reply_names(reply, vocabulary->type, &names);
	vocabulary->list = names_join(&names, ", ");
}

/* The protocols or capabilities that the kernel knows, for a message. */
char *known_names(__u16 type)
{
	struct vocabulary vocabulary = { .type = type };

	request_do(RDMA_CAPS_CMD_NAMES_GET);
	if (!ask(take_vocabulary, &vocabulary))
		fail(CANNOT_ASK, "%s", refusal.text);
	return vocabulary.list;
}
