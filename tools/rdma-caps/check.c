// SPDX-License-Identifier: GPL-2.0
/* The command "check": whether each port meets a ULP's needs, and what else stands in the way. */

#include "path.h"

#define MAX_LIST	64
#define USER_PREFIX	"user:"

/* A question is a ULP, or a list of capabilities and protocols, which serves as its name. */
struct question {
	struct ulp ulp;
	bool registered;
	u32 protocols;
	u64 user_caps;
};

/* How one view of a port falls short of a question. */
struct shortfall {
	struct rdma_verdict verdict;
	u32 protocols;
	u64 user_caps;
};

static bool is_met(const struct shortfall *lack)
{
	return !caps_shortfall(&lack->verdict) && !lack->protocols && !lack->user_caps;
}

static struct shortfall hold_against(const struct question *question, const struct port *port,
				     const struct caps_port_facts *facts, struct rdma_caps user)
{
	const struct ulp *ulp = &question->ulp;
	struct rdma_needs needs = ulp->needs;
	struct shortfall lack = {
		.verdict	= port->verdict,
		.protocols	= question->protocols & ~rdma_protocols(facts->caps),
		.user_caps	= question->user_caps & ~user.bits,
	};

	if (facts->caps.bits & ulp->if_granted)
		needs.required |= ulp->then_required;
	if (!question->registered && !caps_meets_needs(facts, &needs, &lack.verdict))
		lack.verdict.granted = 0;
	return lack;
}

static void name_shortfall(const struct shortfall *lack, struct names *names)
{
	add_protocols(names, lack->protocols);
	add_caps(names, lack->verdict.missing | lack->verdict.missing_any_of);
	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++)
		if (lack->verdict.actual[limit] < lack->verdict.wanted[limit])
			add_name(names, rdma_limit_name(limit));
	for (u64 left = lack->user_caps; left; left &= left - 1)
		add_name(names, format(USER_PREFIX "%s", rdma_cap_name(left & -left)));
}

static char *list_names(const struct names *names)
{
	char *list = NULL;

	for (size_t i = 0; i < names->count; i++)
		list = join(list, ", ", names->name[i]);
	return list;
}

static char *shortfall_text(const struct shortfall *lack)
{
	struct shortfall beyond_needs = { .protocols = lack->protocols,
					  .user_caps = lack->user_caps };
	char text[RDMA_VERDICT_LEN], *more = NULL;
	struct names names = {};

	name_shortfall(&beyond_needs, &names);
	if (names.count)
		more = format("missing %s", list_names(&names));
	if (more && !caps_shortfall(&lack->verdict))
		return more;
	return join(more, "; ", rdma_verdict_text(&lack->verdict, text, sizeof(text)));
}

/* What stands between a capable port and a ULP's first transfer. */
struct obstacles {
	enum answer status;
	enum rdma_route_cause cause;
	struct names codes;
	char *text;
};

static void add_obstacle(struct obstacles *found, struct obstacle obstacle, enum answer status)
{
	if (!obstacle.code)
		return;
	add_name(&found->codes, obstacle.code);
	found->text = join(found->text, "; ", obstacle.text);
	found->status = both(found->status, status);
}

/* A port with LIDs has a GID without an address, so say what keeps its address from working. */
static enum rdma_route_cause explain_no_address(struct port *port)
{
	for (struct netdev **netdev = port_netdevs(port); *netdev; netdev++)
		if ((*netdev)->is_ipoib && netdev_rank(*netdev, AF_UNSPEC) < RANK_UNUSABLE)
			return port_link(port, *netdev) ?: RDMA_ROUTE_NO_ADDRESS;
	return RDMA_ROUTE_NO_ADDRESS;
}

static void judge_network(struct obstacles *found, const struct ulp *ulp, struct port *port,
			  const struct place *place)
{
	enum ulp_demand demand = ulp_demand(ulp);
	struct query query = { *place };
	struct path path = {};

	if (demand == DEMANDS_IP_OR_SA && cap_lid_address(port_outline(port).caps))
		demand = DEMANDS_LINK;
	if (demand != DEMANDS_NOTHING)
		path.cause = port_link(port, place->netdev);
	if (!path.cause && demand >= DEMANDS_IP) {
		path = port_path(port, &query);
		if (!path.cause && (path.rank & RANK_NO_ADDRESS))
			path.cause = explain_no_address(port);
		if (!path.cause)
			add_obstacle(found, find_doubt(&path, &query), CANNOT_ASK);
	}
	if (!path.cause)
		return;

	found->cause = path.cause;
	path.port = NULL;
	path.netdev = NULL;
	add_obstacle(found, (struct obstacle){ path.cause == RDMA_ROUTE_DOWN ? "link-down" :
					       rdma_route_cause_name(path.cause),
					       refusal_text(&path) }, NO);
}

static char *explain_refusal(const struct question *question, struct port *port, const char *reason)
{
	const char *list = protocol_list(rdma_protocols(port_record(port)->most.caps), ", ");

	if (!port->from_module)
		list = protocol_list(rdma_protocols(port_outline(port).caps), ", ");
	return format("%s (this port speaks %s): %s", reason, *list ? list : "no protocol",
		      question->ulp.instead ?: "use another port");
}

/* The same for all ports. */
static struct obstacles judge_host(const struct question *question)
{
	struct obstacles found = {};

	if (!question->registered)
		add_obstacle(&found, module_obstacle(&question->ulp), NO);
	add_obstacle(&found, namespace_obstacle(&question->ulp), NO);
	return found;
}

static enum answer judge_port(const struct question *question, struct port *port,
			      const struct place *place, struct obstacles found)
{
	struct record user = question->user_caps ? port_user_record(port) : (struct record){};
	const struct record *record = port_record(port);
	struct shortfall at_best = hold_against(question, port, &record->most, user.most.caps);
	struct shortfall at_worst = hold_against(question, port, &record->least, user.least.caps);
	enum answer capable = !is_met(&at_best) ? NO : is_met(&at_worst) ? YES : CANNOT_ASK, ok;
	char *reason = shortfall_text(capable == NO ? &at_best : &at_worst), *detail;
	struct names missing = {}, unknown = {};

	found.text = found.text ? format("%s", found.text) : NULL;
	name_shortfall(&at_best, &missing);
	if (capable == NO) {
		found = (struct obstacles){};
		detail = explain_refusal(question, port, reason);
	} else {
		judge_network(&found, &question->ulp, port, place);
		name_shortfall(&at_worst, &unknown);
		if (unknown.count)
			found.text = join(found.text, "; ",
					  format("cannot see whether it has enough: %s",
						 list_names(&unknown)));
		reason = found.text;
		detail = found.text ?: shortfall_text(&at_worst);
	}
	ok = capable_only ? capable : both(capable, found.status);

	row_begin();
	field_text("ulp", "ULP", question->ulp.needs.name);
	field_port(port);
	field_answer("ok", "OK", ok);
	field_answer("capable", NULL, capable);
	field_names("missing", NULL, &missing);
	if (ok != YES)
		field_text("reason", NULL, reason);
	if (unknown.count)
		field_names("unknown", NULL, &unknown);
	if (found.codes.count)
		field_names("obstacles", NULL, &found.codes);
	if (found.cause)
		field_text("cause", NULL, rdma_route_cause_name(found.cause));
	field_text(NULL, "DETAIL", detail);
	return ok;
}

/* Add a row for each port, and return whether any will do. */
static enum answer answer(const struct question *question, const struct place *place)
{
	struct obstacles of_host = judge_host(question);
	enum answer status = NO;

	if (question->registered)
		module_judge(question->ulp.needs.name);
	for (struct port **port = place->ports; *port; port++)
		if (port_exists(*port))
			status = either(status, judge_port(question, *port, place, of_host));
	return status;
}

static const char *find_registered(const char *typed)
{
	for (const char **name = module_ulps(); *name; name++)
		if (same_name(typed, *name))
			return *name;
	return NULL;
}

static bool find_question(const char *typed, struct question *question)
{
	const struct ulp *row = find_ulp(typed);
	const char *name = find_registered(row ? row->needs.name : typed);

	*question = (struct question){ .registered = name };
	if (row)
		question->ulp = *row;
	if (name)
		question->ulp.needs.name = name;
	return row || name;
}

/* Whether any ULP can run. */
static enum answer answer_all(const struct place *place)
{
	enum answer status = NO;
	struct question question;

	for (const struct ulp *ulp = ulps; ulp->needs.name; ulp++)
		if (find_question(ulp->needs.name, &question))
			status = either(status, answer(&question, place));
	for (const char **name = module_ulps(); *name; name++) {
		question = (struct question){ .ulp.needs.name = *name, .registered = true };
		if (!find_ulp(*name))
			status = either(status, answer(&question, place));
	}
	return status;
}

static __noreturn void fail_on_name(const char *typed)
{
	char *names = NULL;

	for (const struct ulp *ulp = ulps; ulp->needs.name; ulp++)
		names = join(names, ", ", ulp->needs.name);
	for (const char **name = module_ulps(); *name; name++)
		if (!find_ulp(*name))
			names = join(names, ", ", *name);
	note("%.60s: no such ULP or capability", typed);
	note("the ULPs are %s", names);
	note("the protocols are %s", protocol_list(RDMA_PROTOS_ALL, ", "));
	note("the capabilities are %s", caps_list(RDMA_CAPS_ALL, ", "));
	fail(CANNOT_ASK, "those of programs are " USER_PREFIX "%s",
	     caps_list(PROGRAM_CAPS, ", " USER_PREFIX));
}

static void add_to_list(struct question *list, const char *typed)
{
	bool of_user = !strncasecmp(typed, USER_PREFIX, strlen(USER_PREFIX));
	const char *name = of_user ? typed + strlen(USER_PREFIX) : typed;
	int protocol = rdma_protocol_parse(typed, strlen(typed));
	u64 cap = rdma_cap_parse(name, strlen(name));

	if (of_user && (cap & PROGRAM_CAPS))
		list->user_caps |= cap;
	else if (!of_user && cap)
		list->ulp.needs.required |= cap;
	else if (protocol > 0)
		list->protocols |= BIT(protocol);
	else
		fail_on_name(typed);
}

/* Whether each ULP in @text can run somewhere, and one port has all its capabilities. */
static enum answer answer_list(char *text, const struct place *place)
{
	struct question question, list = {};
	char *name = NULL, *typed;
	enum answer status = YES;
	int count = 0;

	while ((typed = strtok_r(text, ",", &text))) {
		typed += strspn(typed, " ");
		if (same_name(typed, ""))
			continue;
		if (++count > MAX_LIST)
			fail(CANNOT_ASK, "a list has at most %d names", MAX_LIST);
		if (find_question(typed, &question)) {
			status = both(status, answer(&question, place));
		} else {
			add_to_list(&list, typed);
			name = join(name, ",", typed);
		}
	}
	if (!count)
		bad_usage();
	list.ulp.needs.name = name;
	return name ? both(status, answer(&list, place)) : status;
}

/* A lone argument may be what to ask, or where. */
static bool is_only_place(const char *typed)
{
	struct question question;

	return !find_question(typed, &question) && !rdma_cap_parse(typed, strlen(typed)) &&
	       is_place(typed);
}

enum answer run_check(char **args)
{
	bool all = !args[0] || (!args[1] && is_only_place(args[0]));
	struct place place = find_place(all ? args[0] : args[1]);
	enum answer status = all ? answer_all(&place) : answer_list(args[0], &place);

	print_ports();
	return status;
}
