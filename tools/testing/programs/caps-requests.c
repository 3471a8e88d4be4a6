// SPDX-License-Identifier: GPL-2.0
/*
 * Netlink requests that rdma-caps would never send, for a guest in which DEVICE
 * has both RoCE versions on port 1 and reaches 192.0.2.2:
 *
 *   caps-requests malformed DEVICE		each gets its own error and text
 *   caps-requests faults DEVICE		fail each allocation of each request in turn
 *   caps-requests mutate DEVICE SEED COUNT
 *   caps-requests interrupt port|check|gid|ulp COMMAND
 *				list a dump, and run COMMAND after its first part
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <rdma/rdma_caps_netlink.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define DO(name)		{ RDMA_CAPS_CMD_##name }
#define DUMP(name)		{ RDMA_CAPS_CMD_##name, NLM_F_DUMP }
#define BYTES(name, ...)	{ RDMA_CAPS_A_##name, __VA_ARGS__ }
#define TEXT(name, text)	BYTES(name, text, sizeof(text))
#define NUMBER(name, n)		BYTES(name, &(__u32){ n }, 4)
#define LIMIT(...)		BYTES(LIMIT, .nest = (struct attr []) { __VA_ARGS__, {} })
#define OURS			BYTES(DEVICE, device, 0)
#define PEER			BYTES(DST, "\xc0\x00\x02\x02", 4)
#define LONG_NAME		"12345678901234567890123456789012345678901234567890123456789012345"

/* A read this small makes the kernel split a dump into parts of a page. */
#define PART_SIZE		4096

struct attr {
	__u16 type;
	const void *data;
	size_t len;		/* 0 for a string that is known only at run time */
	int repeats;
	const struct attr *nest;
};

struct request {
	struct {
		__u8 command;
		__u16 flags;
	};
	struct attr attrs[7];
	int err;
	const char *text;
};

struct outcome {
	int err;
	char text[128];
	unsigned int replies;
	__u64 hash;		/* of the replies */
	int refusal;		/* the error in a reply */
};

static char device[RDMA_CAPS_MAX_DEVICE_LEN + 1];
static char endpoint[58];

static const struct request get_family = {
	{ CTRL_CMD_GETFAMILY }, { { CTRL_ATTR_FAMILY_NAME, RDMA_CAPS_FAMILY_NAME } }
};

static const struct request good[] = {
	{ DUMP(PORT_GET) },
	{ DUMP(PORT_GET), { OURS, NUMBER(PORT, 1) } },
	{ DO(PORT_SET), { OURS, NUMBER(PORT, 1), TEXT(DEFAULT_PROTOCOL, "RoCE v1") } },
	{ DO(NAMES_GET) },
	{ DUMP(ULP_GET) },
	{ DUMP(CHECK), { TEXT(ULP, "many_ways") } },
	{ DUMP(CHECK), { OURS, TEXT(REQUIRED, "rc"), TEXT(ANY_OF, "iw-cm"), TEXT(OPTIONAL, "ud"),
			 LIMIT(TEXT(LIMIT_NAME, "wr"), NUMBER(LIMIT_WANTED, 1 << 30)) } },
	{ DUMP(CHECK), { LIMIT(TEXT(LIMIT_NAME, "Send SGE"), NUMBER(LIMIT_WANTED, 1)) } },
	{ DO(ROUTE_GET), { PEER, TEXT(PROTOCOL, "roce-v1") } },
	{ DO(ROUTE_GET), { BYTES(DST, "\x20\x01\x0d\xb8\0\0\0\0\0\0\0\0\0\0\0\2", 16) } },
	{ DO(ROUTE_GET), { PEER, BYTES(SRC, "\xc0\x00\x02\x01", 4), NUMBER(IFINDEX, 1) } },
	{ DUMP(GID_GET) },
	{ DO(ENDPOINT_GET), { OURS } },
	{ DO(MATCH), { OURS, BYTES(ENDPOINT, endpoint, sizeof(endpoint)) } },
};

static const struct request malformed[] = {
	{ DUMP(PORT_GET), { NUMBER(PORT, 1) }, EINVAL, "names no device" },
	{ DUMP(PORT_GET), { TEXT(DEVICE, "") }, ENODEV, "no such device" },
	{ DUMP(PORT_GET), { TEXT(DEVICE, LONG_NAME) }, EINVAL, "policy" },
	{ DUMP(PORT_GET), { BYTES(DEVICE, "open", 4) }, EINVAL, "policy" },
	{ DUMP(PORT_GET), { OURS, NUMBER(PORT, 0) }, ENODEV, "no such port" },
	{ DUMP(PORT_GET), { OURS, NUMBER(PORT, ~0U) }, ENODEV, "no such port" },
	{ DUMP(PORT_GET), { OURS, BYTES(PORT, "1", 1) }, EINVAL, "length" },
	{ DUMP(PORT_GET), { TEXT(ULP, "ipoib") }, EINVAL, "Unknown attribute" },
	{ DO(PORT_SET), {}, EINVAL, "names no device" },
	{ DO(PORT_SET), { OURS, TEXT(DEFAULT_PROTOCOL, "roce") }, ENOENT, "no such protocol" },
	{ DO(PORT_SET), { OURS, TEXT(DEFAULT_PROTOCOL, "none") }, ENOENT, "no such protocol" },
	{ DO(PORT_SET), { OURS, TEXT(DEFAULT_PROTOCOL, "ib") }, EOPNOTSUPP, "not supported" },
	{ DUMP(CHECK), {}, EINVAL, "either" },
	{ DUMP(CHECK), { TEXT(ULP, "many_ways"), TEXT(REQUIRED, "rc") }, EINVAL, "either" },
	{ DUMP(CHECK), { TEXT(ULP, "nobody") }, ENOENT, "no such ULP" },
	{ DUMP(CHECK), { TEXT(REQUIRED, "ib") }, ENOENT, "no such capability" },
	{ DUMP(CHECK), { TEXT(OPTIONAL, LONG_NAME) }, ERANGE, "policy" },
	{ DUMP(CHECK), { BYTES(ANY_OF, "rc", 3, .repeats = 64) }, E2BIG, "at most 64" },
	{ DUMP(CHECK), { BYTES(ANY_OF, "rc", 3, .repeats = 8000) }, E2BIG, "at most 64" },
	{ DUMP(CHECK), { LIMIT(TEXT(LIMIT_NAME, "wr")) }, EINVAL, "a name and a wanted" },
	{ DUMP(CHECK), { LIMIT(TEXT(LIMIT_NAME, "mtu"), NUMBER(LIMIT_WANTED, 1)) },
	  ENOENT, "no such limit" },
	{ DO(ROUTE_GET), { BYTES(DST, "12345", 5) }, EINVAL, "4 or 16" },
	{ DO(ROUTE_GET), { PEER, BYTES(SRC, "12", 2) }, EINVAL, "4 or 16" },
	{ DO(ROUTE_GET), { PEER, TEXT(PROTOCOL, "tcp") }, ENOENT, "no such protocol" },
	{ DO(MATCH), { OURS }, EINVAL, "no endpoint" },
	{ DO(MATCH), { OURS, BYTES(ENDPOINT, endpoint, sizeof(endpoint) - 1) }, EBADMSG, "short" },
};

static struct mnl_socket *sock;
static __u16 family = GENL_ID_CTRL;
static struct nlmsghdr *message;
static void (*on_attr)(const struct nlattr *attr);
static const char *interruption;

static void reconnect(void)
{
	int on = 1;

	if (sock)
		mnl_socket_close(sock);
	sock = mnl_socket_open(NETLINK_GENERIC);
	if (!sock || mnl_socket_setsockopt(sock, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(sock, NETLINK_CAP_ACK, &on, sizeof(on)))
		err(2, "netlink");
}

static void put_attrs(const struct attr *attr)
{
	for (; attr->type; attr++) {
		if (attr->nest) {
			struct nlattr *nest = mnl_attr_nest_start(message, attr->type);

			put_attrs(attr->nest);
			mnl_attr_nest_end(message, nest);
			continue;
		}
		for (int i = 0; i <= attr->repeats; i++)
			mnl_attr_put(message, attr->type, attr->len ?: strlen(attr->data) + 1,
				     attr->data);
	}
}

static struct genlmsghdr *build(const struct request *request)
{
	static __u32 buffer[32768];
	struct genlmsghdr *header;

	memset(buffer, 0, 1024);
	message = mnl_nlmsg_put_header(buffer);
	message->nlmsg_type = family;
	message->nlmsg_flags = NLM_F_REQUEST | request->flags;
	header = mnl_nlmsg_put_extra_header(message, sizeof(*header));
	header->cmd = request->command;
	put_attrs(request->attrs);
	return header;
}

static void take_ending(const struct nlmsghdr *ending, struct outcome *outcome)
{
	size_t offset = ending->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *attr;

	outcome->err = -*(int *)mnl_nlmsg_get_payload(ending);
	mnl_attr_for_each(attr, ending, offset)
		if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
			sprintf(outcome->text, "%.127s", mnl_attr_get_str(attr));
}

static void take_reply(const struct nlmsghdr *reply, struct outcome *outcome)
{
	const unsigned char *byte = mnl_nlmsg_get_payload(reply);
	const struct nlattr *attr;

	outcome->replies++;
	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == RDMA_CAPS_A_ERRNO)
			outcome->refusal = mnl_attr_get_u32(attr);
		if (on_attr)
			on_attr(attr);
	}
	if (attr != mnl_nlmsg_get_payload_tail(reply))
		errx(1, "a reply does not end with its last attribute");
	for (; byte < (const unsigned char *)attr; byte++)
		outcome->hash = outcome->hash * 131 + *byte;
}

static struct outcome exchange(void)
{
	static __u32 buffer[PART_SIZE / sizeof(__u32)];
	struct outcome outcome = {};
	int len = mnl_socket_sendto(sock, message, message->nlmsg_len);

	while (len > 0 && (len = mnl_socket_recvfrom(sock, buffer, sizeof(buffer))) > 0) {
		const struct nlmsghdr *reply = (struct nlmsghdr *)buffer;
		int left = len;

		for (; mnl_nlmsg_ok(reply, left); reply = mnl_nlmsg_next(reply, &left)) {
			if (reply->nlmsg_type < NLMSG_MIN_TYPE) {
				take_ending(reply, &outcome);
				return outcome;
			}
			take_reply(reply, &outcome);
			if (!(reply->nlmsg_flags & NLM_F_MULTI))
				return outcome;
		}
		if (interruption && (puts("--") < 0 || fflush(stdout) || system(interruption)))
			errx(2, "%s failed", interruption);
		interruption = NULL;
	}
	outcome.err = errno;
	return outcome;
}

static struct outcome must_ask(const struct request *request)
{
	struct outcome outcome;

	build(request);
	outcome = exchange();
	if (outcome.err)
		errx(1, "command %u: %s %s", request->command, strerror(outcome.err), outcome.text);
	return outcome;
}

static void keep_family(const struct nlattr *attr)
{
	if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
		family = mnl_attr_get_u16(attr);
}

static void keep_endpoint(const struct nlattr *attr)
{
	if (mnl_attr_get_type(attr) == RDMA_CAPS_A_ENDPOINT)
		memcpy(endpoint, mnl_attr_get_payload(attr), sizeof(endpoint));
}

static void print_name(const struct nlattr *attr)
{
	if (mnl_attr_get_type(attr) == RDMA_CAPS_A_DEVICE)
		printf("%s/", mnl_attr_get_str(attr));
	else if (mnl_attr_get_type(attr) == RDMA_CAPS_A_PORT)
		printf("%u\n", mnl_attr_get_u32(attr));
	else if (mnl_attr_get_type(attr) == RDMA_CAPS_A_ULP)
		puts(mnl_attr_get_str(attr));
}

static void restore_default(void)
{
	must_ask(&(struct request){ DO(PORT_SET), { OURS, TEXT(DEFAULT_PROTOCOL, "roce-v2") } });
}

static int send_malformed(void)
{
	int failures = 0;

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++) {
		struct outcome got;

		build(&malformed[i]);
		got = exchange();
		if (got.err == malformed[i].err && !got.replies &&
		    strstr(got.text, malformed[i].text))
			continue;
		warnx("row %zu: %s, \"%s\"", i + 1, strerror(got.err), got.text);
		failures++;
	}
	return !!failures;
}

/* Returns whether the @nth allocation was reached. */
static bool exchange_with_fault(int nth, struct outcome *outcome)
{
	int fd = open("/proc/self/fail-nth", O_RDWR);
	char text[16];

	sprintf(text, "%d", nth);
	if (fd < 0 || pwrite(fd, text, strlen(text), 0) < 0)
		err(2, "fail-nth");
	*outcome = exchange();
	if (pread(fd, text, sizeof(text), 0) <= 0 || pwrite(fd, "0", 1, 0) < 0)
		err(2, "fail-nth");
	close(fd);
	return text[0] == '0';
}

static int fail_each_allocation(void)
{
	const struct request *state = &good[0];
	__u64 before = must_ask(state).hash;
	int faults = 0;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		struct outcome wanted = must_ask(&good[i]), got;
		bool reached = true;

		for (int nth = 1; reached; nth++) {
			restore_default();
			build(&good[i]);
			reached = exchange_with_fault(nth, &got);
			faults += reached;
			/* A dump that failed half way is still running on its socket. */
			reconnect();

			if (nth == 1 && !reached)
				errx(1, "request %zu: no fault was injected", i + 1);
			if (!got.err && got.hash == wanted.hash)
				continue;
			if (!reached ||
			    (got.err != ENOMEM && got.err != ENOBUFS && got.refusal != ENOMEM))
				errx(1, "request %zu, fault %d: a wrong answer: %s", i + 1, nth,
				     strerror(got.err));
			if (must_ask(state).hash != before)
				errx(1, "request %zu, fault %d: it took effect", i + 1, nth);
		}
		restore_default();
	}
	printf("%d faults in %zu requests\n", faults, ARRAY_SIZE(good));
	return 0;
}

/* The netlink header stays whole, so that nothing reaches another family. */
static void mutate(struct genlmsghdr *header)
{
	static const __u8 edges[] = { 0, 1, 2, 3, 4, 5, 8, 16, 0x7f, 0x80, 0xff };
	size_t len = mnl_nlmsg_get_payload_len(message) - GENL_HDRLEN;
	__u8 *attrs = (__u8 *)header + GENL_HDRLEN;
	const struct request *other;

	switch (random() % 8) {
	case 0:
		other = &good[random() % ARRAY_SIZE(good)];
		header->cmd = other->command;
		message->nlmsg_flags = NLM_F_REQUEST | other->flags;
		break;
	case 1:
		message->nlmsg_len = MNL_ALIGN(message->nlmsg_len);
		put_attrs(good[random() % ARRAY_SIZE(good)].attrs);
		break;
	case 2:
		message->nlmsg_len -= random() % (len + 1);
		break;
	case 3:
	case 4:
		attrs[random() % (len ?: 1)] = edges[random() % ARRAY_SIZE(edges)];
		break;
	default:
		attrs[random() % (len ?: 1)] ^= 1 << random() % 8;
	}
}

static int send_mutants(unsigned int seed, int count)
{
	__u64 before = must_ask(&good[0]).hash;
	int answered = 0;

	srandom(seed);
	for (int i = 0; i < count; i++) {
		const struct request *request = random() % 4 ? &good[random() % ARRAY_SIZE(good)] :
						&malformed[random() % ARRAY_SIZE(malformed)];
		struct genlmsghdr *header = build(request);
		struct outcome got;

		for (int changes = 1 + random() % 3; changes; changes--)
			mutate(header);
		got = exchange();
		if (got.err && !got.text[0])
			errx(1, "seed %u, request %d: no text for %s", seed, i, strerror(got.err));
		answered += !got.err;
	}

	restore_default();
	if (must_ask(&good[0]).hash != before)
		errx(1, "seed %u: a port's record changed", seed);
	printf("%d requests: %d answered, %d refused\n", count, answered, count - answered);
	return answered < count / 10 || count - answered < count / 10;
}

static int interrupt_dump(const char *kind, const char *command)
{
	const struct request check = { DUMP(CHECK), { TEXT(ULP, "many_ways") } };

	on_attr = print_name;
	interruption = command;
	must_ask(!strcmp(kind, "check") ? &check :
		 !strcmp(kind, "gid") ? &(struct request){ DUMP(GID_GET) } :
		 !strcmp(kind, "ulp") ? &(struct request){ DUMP(ULP_GET) } : &good[0]);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "too few arguments");

	reconnect();
	on_attr = keep_family;
	must_ask(&get_family);
	if (!strcmp(argv[1], "interrupt") && argc == 4)
		return interrupt_dump(argv[2], argv[3]);

	snprintf(device, sizeof(device), "%s", argv[2]);
	on_attr = keep_endpoint;
	must_ask(&(struct request){ DO(ENDPOINT_GET), { OURS } });
	on_attr = NULL;

	if (!strcmp(argv[1], "malformed"))
		return send_malformed();
	if (!strcmp(argv[1], "faults"))
		return fail_each_allocation();
	if (!strcmp(argv[1], "mutate") && argc == 5)
		return send_mutants(strtoul(argv[3], NULL, 0), atoi(argv[4]));
	errx(2, "no such mode");
}
