/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_PATH_H
#define TOOL_PATH_H

/* From a question to the port and the GID that answer it, as rdma_route_get() finds them. */

#include "host.h"

/* Where the user has asked: some ports, and perhaps one netdev of theirs. */
struct place {
	struct port **ports;		/* ends in NULL */
	struct netdev *netdev;
	bool names_ports;
	const char *typed;
};

/* What is all zero is not asked for. */
struct query {
	struct place place;
	sa_family_t family;
	struct in6_addr src, dst;
	u16 service;			/* the destination's port, for a probe */
	struct subnet subnet;		/* of the source, if it has a family */
	enum rdma_protocol protocol;
	bool by_verbs;			/* for a program that does without the RDMA CM */
};

/* A fixed word for programs, and advice for people. */
struct obstacle {
	const char *code;
	char *text;
};

/* An answer, or with a @cause, a refusal and the port that came nearest, if any did. */
struct path {
	enum rdma_route_cause cause;
	struct port *port;
	struct netdev *netdev;
	struct caps_offer offer;
	bool default_assumed;

	unsigned int rank;
	int gid_index;
	union ib_gid gid;
	u16 pkey, pkey_index;
	sa_family_t family;
	struct in6_addr src, dst, next_hop;
	bool gateway;
	bool stays_with_cm;		/* the RDMA CM would not have gone on to another port */
};

/* place.c */
bool is_place(const char *typed);
struct place find_place(const char *typed);
struct port *only_port(const struct place *place);
void field_port(const struct port *port);
void print_ports(void);

/* path.c */
struct path find_path(const struct query *query);
struct path port_path(struct port *port, const struct query *query);
unsigned int rank_row(struct port *port, int index, const struct query *query,
		      const struct caps_offer *offer);
enum rdma_route_cause port_link(struct port *port, const struct netdev *netdev);
char *refusal_text(const struct path *path);

/* doubt.c */
struct obstacle find_doubt(const struct path *path, const struct query *query);

/* answer.c */
void fields_of_path(const struct path *path);
enum answer fields_of_doubt(const struct path *path, const struct query *query, char **text);
char *field_assumed(const struct path *path, const char *beyond);
void fields_of_refusal(const struct path *path, const char *text);
enum answer refusal_status(const struct path *path);
__noreturn void fail_without_path(const struct path *path, const char *text);

/* route.c */
void parse_route(char **args, struct query *query);
struct path search_path(const struct query *query);

/* probe_set.c */
enum answer set_fallback(const struct place *place, const char *typed);

/* ulp_host.c */
enum ulp_demand {
	DEMANDS_LINK,
	DEMANDS_NOTHING,
	DEMANDS_IP,
	DEMANDS_IP_OR_SA,
};

enum ulp_demand ulp_demand(const struct ulp *ulp);
struct obstacle module_obstacle(const struct ulp *ulp);
struct obstacle namespace_obstacle(const struct ulp *ulp);

#endif /* TOOL_PATH_H */
