// SPDX-License-Identifier: GPL-2.0
/* The command "probe": walk the path to a peer, and stop at the first thing that is wrong. */

#include "probe.h"

/* After this much silence, the search widens to other VLANs and other kinds of question. */
#define WIDEN_MS	300
/* The peer has just answered, so two tries show that it answers no ping. */
#define PING_MS		700

struct probe {
	struct query query;
	struct path path;
	u16 service;
	struct neighbour neighbour;
	struct path *siblings;
	size_t sibling_count;
	struct knock knock;		/* once it has a path */

	u32 answers;
	u16 mtu;
	enum answer listener;
	struct names skipped, why_skipped;

	enum answer status;
	const char *cause;
	char *text, *remedy;
};

/* Returns false, as each step does that ends the walk. */
static bool conclude(struct probe *probe, enum answer status, const char *cause, char *text,
		     char *remedy)
{
	probe->status = status;
	probe->cause = cause;
	probe->text = text;
	probe->remedy = remedy;
	return false;
}

static void skip(struct probe *probe, const char *step, char *why)
{
	add_name(&probe->skipped, step);
	add_name(&probe->why_skipped, why);
}

static char *verdict_text(const struct rdma_probe_result *result)
{
	char text[RDMA_PROBE_TEXT_LEN];

	return format("%s", rdma_probe_text(result, text, sizeof(text)));
}

static bool conclude_as_kernel(struct probe *probe, const struct rdma_probe_result *result,
			       char *remedy)
{
	return conclude(probe, NO, rdma_probe_cause_name(result->cause), verdict_text(result),
			remedy);
}

static const char *segment_name(const struct probe *probe)
{
	return probe->path.netdev->is_ipoib ? "partition" : "VLAN";
}

static bool refuse_route(struct probe *probe, const struct path *path)
{
	return conclude(probe, refusal_status(path), rdma_route_cause_name(path->cause),
			refusal_text(path), NULL);
}

static bool check_route(struct probe *probe)
{
	struct path *path = &probe->path;
	const struct in6_addr *dst = &probe->query.dst;

	if (ipv6_addr_any(dst) || ipv6_addr_is_multicast(dst) ||
	    (ipv6_addr_v4mapped(dst) && ipv4_is_multicast(dst->s6_addr32[3])))
		fail(CANNOT_ASK, "expected the address of one host");

	/* RoCE v1 crosses no gateway, but the gateway may be the peer: so ask. */
	*path = search_path(&probe->query);
	if (path->cause == RDMA_ROUTE_NOT_ROUTABLE && path->offer.protocol == RDMA_PROTO_ROCE_V1 &&
	    find_row(path->port, 0, &path->src, IB_GID_TYPE_ROCE, path->netdev) != NO_ROW) {
		enum rdma_route_cause link = port_link(path->port, path->netdev);

		path->cause = link ?: path->cause;
		return !link || refuse_route(probe, path);
	}
	return !path->cause || refuse_route(probe, path);
}

static void seek_on_siblings(struct probe *probe)
{
	bool sought = true;

	if (probe->siblings)
		return;
	probe->siblings = sibling_paths(&probe->path, &probe->sibling_count);
	for (size_t i = 0; i < probe->sibling_count; i++)
		if (!find_neighbour(&probe->siblings[i]).known)
			sought &= seek_neighbour(&probe->siblings[i]);
	if (!sought)
		skip(probe, "segments", format("asking on another %s takes CAP_NET_ADMIN",
					       segment_name(probe)));
}

static bool conclude_elsewhere(struct probe *probe, const struct path *sibling)
{
	const struct netdev *netdev = probe->path.netdev;

	return conclude(probe, NO, netdev->is_ipoib ? "wrong-partition" : "wrong-vlan",
			format("%s answers on %s, but the route leaves by %s",
			       address_text(&sibling->next_hop), sibling->netdev->name,
			       netdev->name),
			format("put both ends on one %s, or move this host's address to %s",
			       segment_name(probe), sibling->netdev->name));
}

static bool check_neighbour(struct probe *probe)
{
	const struct rdma_probe_result no_host = { RDMA_PROBE_NO_HOST };
	const struct path *path = &probe->path;
	u32 start = now_ms();

	probe->neighbour = find_neighbour(path);
	if (probe->neighbour.known)
		return true;
	if (!seek_neighbour(path))
		return conclude(probe, CANNOT_ASK, "unconfirmed",
				format("cannot send to the next hop: %m"), NULL);

	while (now_ms() - start < CAPS_NEIGHBOUR_MS) {
		nap();
		probe->neighbour = find_neighbour(path);
		if (probe->neighbour.known)
			return true;
		if (now_ms() - start >= WIDEN_MS)
			seek_on_siblings(probe);
	}

	for (size_t i = 0; i < probe->sibling_count; i++)
		if (find_neighbour(&probe->siblings[i]).known)
			return conclude_elsewhere(probe, &probe->siblings[i]);
	return conclude_as_kernel(probe, &no_host,
				  format("check that %s is up, and on the same %s as %s",
					 address_text(&path->next_hop), segment_name(probe),
					 path->netdev->name));
}

static bool find_lid(struct probe *probe, struct mad_port *port, struct rdma_endpoint *peer, u8 *sl)
{
	const struct rdma_probe_result no_path = { RDMA_PROBE_NO_PATH };
	struct mad_question question;

	peer->gid = probe->neighbour.gid;
	ask_for_path(&question, &probe->path, &peer->gid);
	for (; step_questions(port, &question, 1), !port->skipped; nap())
		if (caps_round_is_over(&question.round, now_ms()))
			break;
	if (port->skipped || caps_read_path(&question.reply, peer, sl))
		return true;

	if (!question.round.answers)
		return conclude(probe, NO, rdma_route_cause_name(RDMA_ROUTE_NO_MANAGER),
				format("the subnet manager at LID %u does not answer",
				       probe->path.port->sm_lid),
				format("start one, such as opensm"));
	return conclude_as_kernel(probe, &no_path,
				  format("check that its port is up and in partition 0x%04x, %s",
					 probe->path.pkey | CAPS_PKEY_FULL_MEMBER,
					 "and that one end is a full member"));
}

/* All that is asked at once. The first question is the path's, and the rest are its siblings'. */
struct survey {
	struct mad_port port;
	struct rdma_endpoint peer;
	struct mad_question questions[1 + MAX_SIBLINGS];
	size_t count;
	struct echo echo;
};

/* The RDMA CM keeps to the port's default, whatever the user has named. */
static void begin_knock(struct probe *probe)
{
	bool assumed;

	if (probe->knock.path)
		return;
	probe->knock = start_knock(&probe->path, probe->service);
	if (probe->query.protocol &&
	    probe->query.protocol != port_default(probe->path.port, &assumed))
		probe->knock.skipped = format("the RDMA CM does not use %s on this port",
					      rdma_protocol_name(probe->query.protocol));
}

/*
 * Returns whether the knock is over. Linux answers ARP for any of its addresses on any VLAN,
 * but RoCE only on the address's own, so a silent peer is asked on the others too.
 */
static bool widen(struct probe *probe, struct survey *survey)
{
	if (!survey->echo.path) {
		survey->echo = start_echo(&probe->path, CAPS_MIN_MTU);
		begin_knock(probe);
		if (!survey->port.skipped && !probe->path.netdev->is_ipoib) {
			seek_on_siblings(probe);
			survey->count += probe->sibling_count;
		}
	}

	for (size_t i = 1; i < survey->count; i++) {
		const struct path *sibling = &probe->siblings[i - 1];

		if (!survey->questions[i].round.wanted && find_neighbour(sibling).known)
			ask_protocols(&survey->questions[i], sibling, &survey->peer, 0);
	}
	step_echo(&survey->echo);
	return step_knock(&probe->knock);
}

static void run_survey(struct probe *probe, struct survey *survey)
{
	u32 start = now_ms();

	for (;; nap()) {
		bool knocked = false;

		if (!survey->port.skipped)
			step_questions(&survey->port, survey->questions, survey->count);
		if (survey->port.skipped ||
		    (!survey->questions->round.answers && now_ms() - start >= WIDEN_MS))
			knocked = widen(probe, survey);
		if (survey->port.skipped ? knocked :
					   caps_round_is_over(&survey->questions->round, now_ms()))
			return;
	}
}

static char *advise_on_no_rdma(const struct probe *probe, u32 asked)
{
	char *advice = format("give it an RDMA device for that address, on the same %s",
			      segment_name(probe));
	u32 untried = asked & RDMA_PROTOS_ROCE ? RDMA_PROTOS_ROCE & ~asked : 0;

	if (asked & BIT(RDMA_PROTO_ROCE_V2))
		advice = join(advice, ", ", "and let UDP port 4791 pass");
	if (untried)
		advice = format("%s; or it may have only %s, which this port lacks", advice,
				protocol_list(untried, ""));
	return advice;
}

static bool explain_silence(struct probe *probe, const struct survey *survey,
			    const struct rdma_probe_result *silent)
{
	const struct path *path = &probe->path;
	bool is_there = survey->echo.round.answers ||
			(!path->gateway && find_neighbour(path).confirmed);

	for (size_t i = 1; i < survey->count; i++)
		if (survey->questions[i].round.answers)
			return conclude_elsewhere(probe, &probe->siblings[i - 1]);
	if (path->cause)
		return refuse_route(probe, path);
	if (probe->knock.skipped)
		skip(probe, "listener", probe->knock.skipped);
	if (survey->port.skipped && probe->knock.skipped)
		return conclude(probe, CANNOT_ASK, "unconfirmed",
				format("the peer could not be asked"), NULL);

	if (!is_there && !survey->echo.skipped)
		return conclude(probe, NO, rdma_probe_cause_name(RDMA_PROBE_NO_HOST),
				format("%s, nor to a ping", verdict_text(silent)),
				format("check that it is up, its route back, and any firewall"));
	if (!is_there || survey->port.skipped)
		return conclude_as_kernel(probe, silent,
					  format("probe again as root, with ib_umad loaded"));

	/* Not every system answers a Get, but each must answer a connection request. */
	return conclude(probe, probe->knock.skipped ? CANNOT_ASK : NO, "no-rdma",
			format("a host is there, but %s", verdict_text(silent)),
			advise_on_no_rdma(probe, silent->asked));
}

/* Whether the RDMA CM will ask the peer too, and take the version that is answered. */
static bool cm_crosses(const struct probe *probe)
{
	if (probe->path.offer.reason == RDMA_REASON_GATEWAY)
		return true;
	return cm_kind() == CM_CONVERTED && !probe->query.protocol && probe->path.port->falls_back;
}

static bool judge_answers(struct probe *probe, const struct rdma_probe_result *result)
{
	struct caps_offer *offer = &probe->path.offer;
	enum rdma_protocol other = __ffs(result->answers);
	const char *name = rdma_protocol_name(other);
	char *remedy;

	probe->answers = result->answers;
	probe->text = verdict_text(result);
	if (cm_crosses(probe) && (result->cause || offer->reason == RDMA_REASON_GATEWAY)) {
		if (offer->protocol != other)
			probe->text = format("%s; the RDMA CM takes %s", probe->text, name);
		offer->protocol = other;
		return true;
	}
	if (!result->cause)
		return true;

	if (probe->query.protocol)
		return conclude_as_kernel(probe, result, format("use %s", name));

	remedy = format("run rdma-caps set %s default %s", port_name(probe->path.port), name);
	if (cm_kind() == CM_CONVERTED && caps_can_fall_back(port_outline(probe->path.port).caps))
		remedy = format("%s, or for such peers alone, rdma-caps set %s fallback on", remedy,
				port_name(probe->path.port));
	return conclude_as_kernel(probe, result, remedy);
}

static bool check_protocols(struct probe *probe)
{
	const struct path *path = &probe->path;
	struct survey survey = { open_mad_port(path->port), { .gid.address = path->dst },
				 .count = 1 };
	struct rdma_probe_result result;
	u8 sl = 0;

	if (path->offer.protocol == RDMA_PROTO_IB && !survey.port.skipped &&
	    !find_lid(probe, &survey.port, &survey.peer, &sl))
		return false;
	probe->mtu = survey.peer.mtu;

	ask_protocols(survey.questions, path, &survey.peer, sl);
	if (!(survey.questions->round.asked & BIT(path->offer.protocol)) && !survey.port.skipped)
		survey.port.skipped = format("ib_umad cannot use a GID whose index is above 255");
	run_survey(probe, &survey);

	result = caps_round_verdict(&survey.questions->round);
	if (survey.port.skipped) {
		skip(probe, "protocols", survey.port.skipped);
		result = caps_round_verdict(&probe->knock.round);
	} else if (!result.answers && probe->knock.round.answers) {
		skip(probe, "protocols", format("the peer answers only the RDMA CM's requests"));
		result = caps_round_verdict(&probe->knock.round);
	} else {
		return result.answers ? judge_answers(probe, &result) :
					explain_silence(probe, &survey, &result);
	}
	if (!result.answers)
		return explain_silence(probe, &survey, &result);

	/* Where the RDMA CM has a choice, it does not say which version it took. */
	probe->answers = cm_crosses(probe) ? 0 : result.answers;
	probe->text = probe->answers ? verdict_text(&result) : format("the peer answers");
	return true;
}

/* InfiniBand's MTU is in the path, and TCP finds its own. RoCE takes its netdev's on trust. */
static bool check_mtu(struct probe *probe)
{
	const struct path *path = &probe->path;
	u16 own = caps_roce_mtu(path->netdev->mtu);
	u32 start = now_ms();
	struct echo echo;

	if (!caps_protocol_has(path->offer.protocol, FACT_ROCE))
		return true;
	if (!own)
		return conclude(probe, NO, "mtu",
				format("%s's MTU is too small for RoCE", path->netdev->name),
				format("raise it to %u or more", CAPS_MIN_MTU + CAPS_ROCE_HEADERS));

	echo = start_echo(path, own);
	while (!step_echo(&echo) && (echo.round.answers || now_ms() - start < PING_MS))
		nap();
	probe->mtu = echoed_mtu(&echo);
	if (!probe->mtu)
		skip(probe, "mtu", echo.skipped ?: format("the peer answers no ping"));
	if (!probe->mtu || probe->mtu == own)
		return true;

	return conclude(probe, NO, "mtu",
			format("RoCE would send %u bytes a packet, but only %u reach the peer", own,
			       probe->mtu),
			format("raise the MTU to %u all the way, or lower %s's below %u",
			       path->netdev->mtu, path->netdev->name,
			       2 * probe->mtu + CAPS_ROCE_HEADERS));
}

static bool conclude_no_listener(struct probe *probe, const char *detail)
{
	probe->listener = NO;
	return conclude(probe, NO, "no-listener",
			format("nothing listens on port %u%s", probe->service, detail),
			format("start the service on the peer, or check the port's number"));
}

static bool check_listener(struct probe *probe)
{
	if (!probe->service)
		return true;

	begin_knock(probe);
	while (!step_knock(&probe->knock))
		nap();
	if (probe->knock.skipped) {
		skip(probe, "listener", probe->knock.skipped);
		return conclude(probe, CANNOT_ASK, "unconfirmed", probe->text, NULL);
	}
	if (probe->knock.listens) {
		probe->listener = YES;
		return true;
	}

	if (listens_on_tcp(&probe->path, probe->service) != YES)
		return conclude_no_listener(probe, probe->knock.round.answers ? "" :
					    ": the peer's connection manager does not answer");
	probe->listener = NO;
	return conclude(probe, NO, "tcp-only",
			format("port %u has a listener on TCP, but none on RDMA", probe->service),
			format("turn on the service's RDMA transport, or check its port for that"));
}

/* For iWARP, which has no QP1. */
static bool check_tcp(struct probe *probe)
{
	if (!probe->service) {
		skip(probe, "protocols", format("iWARP answers only on a listener's port"));
		return conclude(probe, CANNOT_ASK, "unconfirmed", format("the next hop is there"),
				format("name a port, as in HOST:4420"));
	}

	probe->listener = listens_on_tcp(&probe->path, probe->service);
	if (probe->listener == NO)
		return conclude_no_listener(probe, "");
	if (probe->listener == CANNOT_ASK)
		return conclude(probe, NO, rdma_probe_cause_name(RDMA_PROBE_SILENT),
				format("the peer does not answer on TCP port %u", probe->service),
				format("check that it is up, its route back, and any firewall"));
	skip(probe, "protocols", format("TCP cannot tell whether the listener speaks iWARP"));
	probe->text = format("the peer accepts TCP on port %u", probe->service);
	return true;
}

static bool check_peer(struct probe *probe)
{
	enum rdma_protocol protocol = probe->path.offer.protocol;

	if (protocol == RDMA_PROTO_IWARP)
		return check_tcp(probe);
	if (caps_probed_protocols(port_outline(probe->path.port).caps) & BIT(protocol))
		return check_protocols(probe) && check_mtu(probe) && check_listener(probe);
	return conclude(probe, CANNOT_ASK, "unconfirmed",
			format("a peer cannot be asked on %s", rdma_protocol_name(protocol)), NULL);
}

static void report(const struct probe *probe)
{
	enum rdma_protocol protocol = probe->path.offer.protocol;
	struct names answers = {};

	add_protocols(&answers, probe->answers);
	row_begin();
	if (probe->path.port) {
		field_port(probe->path.port);
	} else {
		field_text("device", "PORT", NULL);
		field_text("port", NULL, NULL);
	}
	field_text("protocol", "PROTOCOL", protocol ? rdma_protocol_name(protocol) : NULL);
	field_names("answers", "ANSWERS", &answers);
	field_size("mtu", "MTU", probe->mtu);
	if (probe->listener == CANNOT_ASK)
		field_text("listener", "LISTENER", NULL);
	else
		field_answer("listener", "LISTENER", probe->listener);
	field_text("cause", "CAUSE", probe->cause);
	field_text("detail", NULL, probe->text);
	field_text("remedy", NULL, probe->remedy);
	field_names("skipped", NULL, &probe->skipped);
	field_names("why_skipped", NULL, &probe->why_skipped);
	print_row();
	if (output_json)
		return;

	printf("\n%s\n", escape_for_terminal(probe->text, &(size_t){ 0 }));
	if (probe->remedy)
		printf("remedy: %s\n", escape_for_terminal(probe->remedy, &(size_t){ 0 }));
	for (size_t i = 0; i < probe->skipped.count; i++)
		printf("skipped %s: %s\n", probe->skipped.name[i], probe->why_skipped.name[i]);
}

enum answer run_probe(char **args)
{
	struct probe probe = { .listener = CANNOT_ASK };

	parse_route(args, &probe.query);
	probe.service = probe.query.service;
	if (check_route(&probe) && check_neighbour(&probe) && check_peer(&probe))
		conclude(&probe, YES, rdma_probe_cause_name(RDMA_PROBE_OK), probe.text, NULL);
	report(&probe);
	return probe.status;
}
