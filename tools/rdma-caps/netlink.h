/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_NETLINK_H
#define TOOL_NETLINK_H

#include <libmnl/libmnl.h>

#include "tool.h"

/* Above every attribute that the tool reads, in any family. */
#define MAX_ATTRIBUTES	96

/* Valid only during the callback that gets it, which must not ask anything. */
struct reply {
	const struct nlmsghdr *message;
	const void *header;
	const struct nlattr *attr[MAX_ATTRIBUTES];
};

/* Why the last request failed: an errno, and the kernel's own words if it had any. */
extern struct refusal {
	int err;
	const char *text;
} refusal;

void *begin_request(int bus, __u16 type, __u16 flags, size_t header_size);
void put_bytes(__u16 type, const void *bytes, size_t len);
void put_text(__u16 type, const char *text);
void put_number(__u16 type, __u32 number);
bool ask(void (*take)(const struct reply *reply, void *context), void *context);

const char *reply_text(const struct reply *reply, __u16 type);
__u32 reply_number(const struct reply *reply, __u16 type);
const struct nlattr *nested(const struct nlattr *nest, __u16 type);

#endif /* TOOL_NETLINK_H */
