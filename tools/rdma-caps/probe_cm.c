// SPDX-License-Identifier: GPL-2.0
/*
 * Whether anything listens on a peer's port, without the listener's ever knowing.
 *
 * The peer's connection manager looks for a listener first, and then at the request's path.
 * So a request whose path has a GID that cannot be right is rejected either way, before any
 * service hears of it, and the reason tells which. It goes through this host's RDMA CM,
 * because rejections come to QP1, where ib_cm takes them.
 */

#include "probe.h"
#include "ucm.h"

#define RESOLVE_MS		1000
/* A QP number that is in use would make the peer drop that connection as stale. */
#define NO_CONNECTIONS_QPN	CAPS_GSI_QPN

/* From the InfiniBand specification. */
#define REJECT_NO_SERVICE	8
#define REJECT_STALE		10

/* The kernel's numbers, which its headers for programs lack. */
enum {
	EVENT_ADDR_RESOLVED	= 0,
	EVENT_ROUTE_RESOLVED	= 2,
	EVENT_CONNECT_RESPONSE	= 5,
	EVENT_REJECTED		= 8,
};

/* What an id is for. An id that has found its path cannot be given another. */
enum role {
	FINDS_PATH = 1,		/* 0 would get no events */
	KNOCKS,
};

/* Unless @done, give errno as the reason to skip. Returns @done. */
static bool note_refusal(struct knock *knock, bool done)
{
	if (!done && !knock->skipped)
		knock->skipped = format("this host's RDMA CM refuses: %m");
	return done;
}

static bool command(struct knock *knock, u32 number, const void *in, u16 in_len, u16 out_len)
{
	return note_refusal(knock, ucm_command(knock->fd, number, in, in_len, out_len));
}

static void start_id(struct knock *knock, enum role role)
{
	const struct path *path = knock->path;
	int scope = path->netdev->facts.ifindex;
	struct rdma_ucm_resolve_addr resolve = { .timeout_ms = RESOLVE_MS };
	struct sockaddr_storage name;

	if (!note_refusal(knock, ucm_create_id(knock->fd, role, RDMA_PS_TCP, &resolve.id)))
		return;

	resolve.src_size = make_sockaddr(&path->src, scope, &name);
	memcpy(&resolve.src_addr, &name, resolve.src_size);
	resolve.dst_size = make_service(&path->dst, scope, knock->service, &name);
	memcpy(&resolve.dst_addr, &name, resolve.dst_size);
	command(knock, RDMA_USER_CM_CMD_RESOLVE_ADDR, &resolve, sizeof(resolve), 0);
}

static void find_route(struct knock *knock, u32 id)
{
	struct rdma_ucm_resolve_route resolve = { id, RESOLVE_MS };

	if (!ucm_is_bound_to(knock->fd, id, knock->path->port))
		knock->skipped = format("the RDMA CM takes another port for this source");
	else
		command(knock, RDMA_USER_CM_CMD_RESOLVE_ROUTE, &resolve, sizeof(resolve), 0);
}

/* On RoCE the two ends get different IP families. On InfiniBand, without a GRH, any GID travels. */
static void spoil_path(struct knock *knock)
{
	struct caps_path_record *record = &knock->record;
	const struct in_addr loopback = { htonl(INADDR_LOOPBACK) };

	if (knock->path->offer.protocol != RDMA_PROTO_IB)
		record->sgid.address = knock->path->family == AF_INET ? in6addr_loopback :
				       mapped_address(AF_INET, &loopback);
	else if (record->hop_limit)
		knock->skipped = format("on a path with a GRH, the service would see the request");
	else
		record->dgid = (union ib_gid){};
}

static void take_path(struct knock *knock, u32 id)
{
	struct {
		u32 count, reserved;
		struct ib_path_rec_data first;
	} paths = {};
	struct rdma_ucm_query query = { (uintptr_t)&paths, id, RDMA_USER_CM_QUERY_PATH };

	if (knock->has_record ||
	    !command(knock, RDMA_USER_CM_CMD_QUERY, &query, sizeof(query), sizeof(paths)))
		return;

	memcpy(&knock->record, paths.first.path_rec, sizeof(knock->record));
	knock->path_flags = paths.first.flags;
	knock->has_record = true;
	spoil_path(knock);
	start_id(knock, KNOCKS);
}

static void send_request(struct knock *knock, u32 id)
{
	struct ib_path_rec_data path = { knock->path_flags };
	struct rdma_ucm_set_option option = { (uintptr_t)&path, id, RDMA_OPTION_IB,
					      RDMA_OPTION_IB_PATH, sizeof(path) };
	struct rdma_ucm_connect connect = { { NO_CONNECTIONS_QPN, .valid = 1 }, id };

	memcpy(path.path_rec, &knock->record, sizeof(knock->record));
	if (command(knock, RDMA_USER_CM_CMD_SET_OPTION, &option, sizeof(option), 0))
		command(knock, RDMA_USER_CM_CMD_CONNECT, &connect, sizeof(connect), 0);
}

/* Any other event is a try that got no answer. A stale one met another probe's at the peer. */
static void take_event(struct knock *knock, const struct rdma_ucm_event_resp *event)
{
	bool rejected = event->event == EVENT_REJECTED;

	if (event->event == EVENT_ADDR_RESOLVED && event->uid == KNOCKS) {
		send_request(knock, event->id);
	} else if (event->event == EVENT_ADDR_RESOLVED) {
		find_route(knock, event->id);
	} else if (event->event == EVENT_ROUTE_RESOLVED && event->uid == FINDS_PATH) {
		take_path(knock, event->id);
	} else if (rejected ? event->status != REJECT_STALE :
			      event->event == EVENT_CONNECT_RESPONSE) {
		knock->listens = !rejected || event->status != REJECT_NO_SERVICE;
		caps_round_note(&knock->round, knock->round.wanted, now_ms());
	}
}

/* Nothing listens on @service 0, so that only asks whether a connection manager is there. */
struct knock start_knock(const struct path *path, u16 service)
{
	struct knock knock = { path, service, ucm_open() };

	if (knock.fd < 0)
		knock.skipped = errno != ENOENT ? format(UCM_NODE ": %m") :
				format("rdma_ucm is not loaded: run modprobe rdma_ucm");
	knock.round = caps_round_start(BIT(path->offer.protocol), path->offer.protocol, now_ms());
	return knock;
}

/* Returns whether it is over. The ids go with the program. */
bool step_knock(struct knock *knock)
{
	struct rdma_ucm_event_resp event = {};

	while (!knock->skipped && ucm_get_event(knock->fd, &event))
		take_event(knock, &event);
	if (!knock->skipped && caps_round_due(&knock->round, now_ms()))
		start_id(knock, knock->has_record ? KNOCKS : FINDS_PATH);
	return knock->skipped || caps_round_is_over(&knock->round, now_ms());
}
