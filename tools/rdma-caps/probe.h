/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_PROBE_H
#define TOOL_PROBE_H

/*
 * The questions that "probe" puts to a peer. None blocks: each is stepped until it is over,
 * so that several can wait at once. A @skipped says why one could not be put, for people.
 */

#include "caps/rules/probe.h"
#include "path.h"

/* probe_link.c */
#define MAX_SIBLINGS	16

struct neighbour {
	bool known;
	bool confirmed;		/* lately, by the neighbour itself */
	union ib_gid gid;	/* on IPoIB */
};

u32 now_ms(void);
void nap(void);
u64 random_number(void);
int path_socket(const struct path *path, int type, int protocol);
struct neighbour find_neighbour(const struct path *path);
bool seek_neighbour(const struct path *path);
struct path *sibling_paths(const struct path *path, size_t *count);

/* probe_mad.c: Gets to QP1, through ib_umad. */
struct mad_port {
	int fd;
	u32 sa_agent, peer_agent;
	bool has_sent;
	char *skipped;
};

struct mad_question {
	struct caps_round round;
	struct rdma_endpoint to;
	u16 pkey_index;
	u8 sl;
	int gid_index[RDMA_PROTO_COUNT];
	struct caps_mad request, reply;
};

struct mad_port open_mad_port(const struct port *port);
void ask_for_path(struct mad_question *question, const struct path *path, const union ib_gid *dgid);
void ask_protocols(struct mad_question *question, const struct path *path,
		   const struct rdma_endpoint *peer, u8 sl);
void step_questions(struct mad_port *port, struct mad_question *questions, size_t count);

/* probe_cm.c: a request that the peer's connection manager rejects by itself. */
struct knock {
	const struct path *path;
	u16 service;
	int fd;
	struct caps_round round;
	struct caps_path_record record;
	u32 path_flags;
	bool has_record;
	bool listens;
	char *skipped;
};

struct knock start_knock(const struct path *path, u16 service);
bool step_knock(struct knock *knock);

/* probe_ip.c */
struct echo {
	const struct path *path;
	int fd;
	bool raw;
	u64 cookie;
	struct caps_round round;
	char *skipped;
};

struct echo start_echo(const struct path *path, u16 mtu);
bool step_echo(struct echo *echo);
u16 echoed_mtu(const struct echo *echo);
enum answer listens_on_tcp(const struct path *path, u16 service);

#endif /* TOOL_PROBE_H */
