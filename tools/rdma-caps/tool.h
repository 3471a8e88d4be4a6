/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_TOOL_H
#define RDMA_CAPS_TOOL_H

#include <sys/param.h>

#include "kernel_env.h"
#include "caps/rules/rules.h"

/* The exit status. The last is also for what cannot be told. */
enum answer {
	YES,
	NO,
	CANNOT_ASK,
};

static inline enum answer either(enum answer one, enum answer other)
{
	return one == YES || other == NO ? one : other;
}

static inline enum answer both(enum answer one, enum answer other)
{
	return one == NO || other == YES ? one : other;
}

/* The commands. @args ends in NULL, and main() has checked its length. */
enum answer run_show(char **args);
enum answer run_check(char **args);
enum answer run_route(char **args);
enum answer run_gid(char **args);
enum answer run_env(char **args);
enum answer run_endpoint(char **args);
enum answer run_match(char **args);
enum answer run_probe(char **args);
enum answer run_set(char **args);
enum answer run_restore(char **args);
enum answer run_sync(char **args);

/* env.c: for on_exit(). */
void fail_the_eval(int status, void *unused);

/* main.c */
extern bool capable_only, runtime_only;

__noreturn void bad_usage(void);
__noreturn void finish(enum answer status);

/* text.c: the program is short-lived, so little is ever freed. */
void *allocated(void *memory);
void *grow(void *array, size_t count, size_t size);
void *append(void *list, size_t *count, const void *pointer);
char *format(const char *fmt, ...) __printf(1, 2);
void copy_text(char *to, const char *from, size_t size);
char *join(char *list, const char *separator, const char *item);
bool same_name(const char *typed, const char *name);
bool abbreviates(const char *typed, const char *word);
bool is_number(const char *text, unsigned long max);
enum rdma_protocol parse_protocol(const char *typed);
char *caps_list(u64 caps, const char *separator);
char *protocol_list(u32 protocols, const char *separator);
char *escape_for_terminal(const char *text, size_t *width);
char *escape_for_json(const char *text);
void note(const char *fmt, ...) __printf(1, 2);
__noreturn void fail(enum answer status, const char *fmt, ...) __printf(2, 3);

/* file.c */
bool has_file(const char *path);
int read_text_at(int directory, const char *path, char *text, size_t size);
int read_text(char *text, size_t size, const char *fmt, ...) __printf(3, 4);

/* address.c: an address is kept as a GID is, with IPv4 mapped into IPv6. */
struct address {
	sa_family_t family;
	struct in6_addr addr;
	const char *scope;		/* as in fe80::1%eth0, or NULL */
	u16 service;			/* as in 192.0.2.2:4420, or 0 */
};

/* All zero holds every address. */
struct subnet {
	union ib_gid gid;
	sa_family_t family;
	u8 length;			/* of 128 bits */
};

/* Which of a host's addresses to take, or AF_UNSPEC for the resolver's first. */
extern int wanted_family;

struct address parse_address(const char *typed);
struct in6_addr mapped_address(sa_family_t family, const void *bytes);
socklen_t make_sockaddr(const struct in6_addr *addr, int scope, struct sockaddr_storage *name);
socklen_t make_service(const struct in6_addr *addr, int scope, u16 service,
		       struct sockaddr_storage *name);
char *address_text(const struct in6_addr *addr);
bool is_subnet(const char *typed);
struct subnet parse_subnet(const char *typed);
struct subnet make_subnet(sa_family_t family, const void *bytes, unsigned int length);
bool subnet_has(const struct subnet *subnet, const union ib_gid *gid);
char *subnet_text(const struct subnet *subnet);

/* output.c: a field with no @key is for the table alone, one with no @heading for JSON alone. */
struct names {
	const char *name[2 * RDMA_CAP_COUNT + RDMA_PROTO_COUNT + RDMA_LIMIT_COUNT];
	size_t count;
};

extern bool output_json, output_pretty, output_details;

void add_name(struct names *names, const char *name);
void add_caps(struct names *names, u64 caps);
void add_protocols(struct names *names, u32 protocols);
void row_begin(void);
void field_text(const char *key, const char *heading, const char *text);
void field_number(const char *key, const char *heading, __u32 number);
void field_size(const char *key, const char *heading, __u32 size);
void field_bool(const char *key, const char *heading, bool value);
void field_answer(const char *key, const char *heading, enum answer answer);
void field_names(const char *key, const char *heading, const struct names *names);
void field_caps(const char *key, const char *heading, u64 caps);
void print_rows(void);
void print_row(void);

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
