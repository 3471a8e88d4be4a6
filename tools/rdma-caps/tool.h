/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_TOOL_H
#define RDMA_CAPS_TOOL_H

#include <libmnl/libmnl.h>
#include <rdma/rdma_caps_netlink.h>

#include "kernel_env.h"
#include "caps/rules/rules.h"

/* The exit status. */
enum answer {
	YES,
	NO,
	CANNOT_ASK,
};

/* The commands. @args ends in NULL, and main() has checked its length. */
enum answer run_show(char **args);
enum answer run_set(char **args);
enum answer run_check(char **args);
enum answer run_route(char **args);
enum answer run_gid(char **args);
enum answer run_endpoint(char **args);
enum answer run_match(char **args);

/* main.c */
__noreturn void bad_usage(void);
__noreturn void finish(enum answer status);

/* text.c */
void *allocated(void *memory);
char *format(const char *fmt, ...) __printf(1, 2);
char *join(char *list, const char *separator, const char *item);
bool same_name(const char *typed, const char *name);
bool abbreviates(const char *typed, const char *word);
char *escape_for_terminal(const char *text, size_t *width);
char *escape_for_json(const char *text);
void note(const char *fmt, ...) __printf(1, 2);
__noreturn void fail(enum answer status, const char *fmt, ...) __printf(2, 3);

/* kernel.c */
struct names {
	const char *name[RDMA_CAPS_MAX_LIST];
	size_t count;
};

/* Valid only during the callback that gets it. */
struct reply {
	const struct nlmsghdr *message;
	const struct nlattr *attr[RDMA_CAPS_A_MAX + 1];
};

/* Why the last request failed: an errno, and the kernel's own words if it had any. */
extern struct refusal {
	int err;
	const char *text;
} refusal;

void request_do(__u8 command);
void request_dump(__u8 command);
void put_name(__u16 type, const char *name);
void put_bytes(__u16 type, const void *bytes, size_t len);
void put_number(__u16 type, __u32 number);
void put_minimum(const char *limit, __u32 wanted);
bool ask(void (*take)(const struct reply *reply, void *context), void *context);
const char *reply_text(const struct reply *reply, __u16 type);
__u32 reply_number(const struct reply *reply, __u16 type);
void reply_names(const struct reply *reply, __u16 type, struct names *names);
bool names_have(const struct names *names, const char *name);
char *names_join(const struct names *names, const char *separator);
char *known_names(__u16 type);

/* port.c */
bool is_device(const char *name);
bool is_port_name(const char *text);
void put_port(const char *text);
void field_port(const struct reply *reply);
__noreturn void fail_on_port(const char *text);

/* address.c */
struct address {
	int family;
	union {
		struct in_addr in;
		struct in6_addr in6;
	};
};

/* Which of a host's addresses to take, or AF_UNSPEC for the resolver's first. */
extern int wanted_family;

void choose_netdev(const char *name, unsigned int *ifindex);
struct address parse_address(const char *typed, unsigned int *ifindex);

/* route.c */
__noreturn void fail_without_route(const struct reply *reply);

/* output.c: a field with no @key is for the table alone, one with no @heading for JSON alone. */
extern bool output_json, output_pretty;

void row_begin(void);
void field_text(const char *key, const char *heading, const char *text);
void field_number(const char *key, const char *heading, __u32 number);
void field_bool(const char *key, const char *heading, bool value);
void field_names(const char *key, const char *heading, const struct names *names);
void print_ports(void);
void print_row(void);

/* cm.c */
#define STOCK_CM_DIRECTORY	"/sys/kernel/config/rdma_cm"

enum cm_kind {
	CM_NOT_LOADED,
	CM_STOCK,
	CM_CONVERTED,
};

bool module_is_absent(const char *module);
enum cm_kind find_cm_kind(void);
bool stock_cm_has_choice(const struct names *protocols);
const char *stock_cm_default(const char *device, __u32 port);
int stock_cm_open(const char *device, __u32 port, int flags);
bool stock_cm_write(int fd, const char *protocol);
void stock_cm_release(void);

/* ulps.c */
struct ulp {
	struct rdma_needs needs;
	const char *module;
	const char *aliases[3];
	const char *instead;
	/* Where it finds the first, which is optional, it uses the second without looking. */
	u64 if_granted;
	u64 then_required;
};

extern const struct ulp ulps[];

const struct ulp *find_ulp(const char *typed);

#endif /* RDMA_CAPS_TOOL_H */
