// SPDX-License-Identifier: GPL-2.0
/* The command "check": the kernel's verdicts, and what else stands in a ULP's way. */

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

/* A question is a ULP, or a list of capabilities and protocols, which serves as its name. */
struct question {
	struct ulp ulp;
	bool is_list;
	u32 protocols;		/* those in the list */
	bool registered;
	bool not_loaded;
	bool met;
};

/* The names of the ULPs that have declared their needs to the kernel. */
static char **registered;
static size_t registered_count;
static void *registered_tree;

static int compare_registered(const void *first, const void *second)
{
	return strcmp(first, second);
}

static const char *find_registered(const char *typed)
{
	for (size_t i = 0; i < registered_count; i++)
		if (same_name(typed, registered[i]))
			return registered[i];
	return NULL;
}

static void take_registered(const struct reply *reply, void *context)
{
	const char *name = reply_text(reply, RDMA_CAPS_A_ULP);

	if (tfind(name, &registered_tree, compare_registered))
		return;
	registered = allocated(reallocarray(registered, registered_count + 1, sizeof(*registered)));
	registered[registered_count] = allocated(strdup(name));
	allocated(tsearch(registered[registered_count++], &registered_tree, compare_registered));
}

/* Name each obstacle for programs, and return advice on them for people, or NULL. */
static char *find_obstacles(const struct reply *reply, const struct question *question,
			    struct names *obstacles)
{
	char *advice = NULL;

	if (question->not_loaded) {
		obstacles->name[obstacles->count++] = "not-loaded";
		advice = format("not loaded: run modprobe %s", question->ulp.module);
	}
	switch (reply_number(reply, RDMA_CAPS_A_LINK)) {
	case RDMA_CAPS_LINK_DOWN:
		obstacles->name[obstacles->count++] = "link-down";
		return join(advice, "; ", "link down: check the cable, and that both ends are up");
	case RDMA_CAPS_LINK_NO_SUBNET_MANAGER:
		obstacles->name[obstacles->count++] = "no-subnet-manager";
		return join(advice, "; ", "no subnet manager: start one, such as opensm");
	}
	return advice;
}

static char *explain_refusal(const struct reply *reply, const struct question *question,
			     const char *reason)
{
	struct names protocols = {};
	char *list, *detail;

	reply_names(reply, RDMA_CAPS_A_PROTOCOLS, &protocols);
	list = names_join(&protocols, ", ");
	detail = format("%s (this port speaks %s): %s", reason, *list ? list : "no protocol",
			question->ulp.instead ?: "use another port");
	free(list);
	return detail;
}

/* What the port lacks beyond the kernel's verdict. */
static void find_more_missing(const struct reply *reply, const struct question *question,
			      struct names *missing)
{
	const struct ulp *ulp = &question->ulp;
	struct names protocols = {}, granted = {};

	reply_names(reply, RDMA_CAPS_A_PROTOCOLS, &protocols);
	for (u32 left = question->protocols; left; left &= left - 1)
		if (!names_have(&protocols, rdma_protocol_name(__ffs(left))))
			missing->name[missing->count++] = rdma_protocol_name(__ffs(left));

	reply_names(reply, RDMA_CAPS_A_GRANTED, &granted);
	if (!question->registered && ulp->if_granted &&
	    names_have(&granted, rdma_cap_name(ulp->if_granted)) &&
	    !names_have(&granted, rdma_cap_name(ulp->then_required)))
		missing->name[missing->count++] = rdma_cap_name(ulp->then_required);
}

static void take_verdict(const struct reply *reply, void *context)
{
	const char *reason = reply_text(reply, RDMA_CAPS_A_REASON);
	struct names missing = {}, obstacles = {};
	bool met = reply->attr[RDMA_CAPS_A_OK];
	struct question *question = context;
	char *detail = NULL, *own_reason = NULL;

	find_more_missing(reply, question, &missing);
	if (missing.count) {
		char *more = names_join(&missing, ", ");

		own_reason = format("missing %s%s%s", more, met ? "" : "; ", met ? "" : reason);
		reason = own_reason;
		met = false;
		free(more);
	}
	reply_names(reply, RDMA_CAPS_A_MISSING, &missing);
	reply_names(reply, RDMA_CAPS_A_MISSING_ANY_OF, &missing);
	reply_names(reply, RDMA_CAPS_A_LIMIT, &missing);
	if (met)
		detail = find_obstacles(reply, question, &obstacles);
	else if (!output_json)
		detail = explain_refusal(reply, question, reason);

	row_begin();
	field_text("ulp", "ULP", question->ulp.needs.name);
	field_port(reply);
	field_bool("ok", "OK", met);
	field_names("missing", NULL, &missing);
	if (!met)
		field_text("reason", NULL, reason);
	if (obstacles.count)
		field_names("obstacles", NULL, &obstacles);
	field_text(NULL, "DETAIL", detail ?: reason);
	free(detail);
	free(own_reason);
	question->met |= met;
}

/*
 * The kernel reads the capabilities, since it may know more of them than we do. Needs
 * cannot name a protocol, so those are returned, to be looked for in each reply.
 */
static u32 put_typed_caps(const char *list)
{
	char *copy = allocated(strdup(list)), *rest = copy, *name;
	u32 protocols = 0;

	/* A request must have some need. */
	put_minimum(rdma_limit_name(RDMA_LIMIT_WR), 0);
	while ((name = strtok_r(rest, ",", &rest))) {
		int protocol = rdma_protocol_parse(name, strlen(name));

		if (protocol > 0)
			protocols |= BIT(protocol);
		else
			put_name(RDMA_CAPS_A_REQUIRED, name);
	}
	free(copy);
	return protocols;
}

static void put_caps(__u16 type, u64 caps)
{
	for (; caps; caps &= caps - 1)
		put_name(type, rdma_cap_name(caps & -caps));
}

static void put_needs(const struct ulp *ulp)
{
	put_caps(RDMA_CAPS_A_REQUIRED, ulp->needs.required);
	put_caps(RDMA_CAPS_A_ANY_OF, ulp->needs.any_of);
	put_caps(RDMA_CAPS_A_OPTIONAL, ulp->needs.optional | ulp->then_required);
	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++)
		if (ulp->needs.min[limit])
			put_minimum(rdma_limit_name(limit), ulp->needs.min[limit]);
}

static __noreturn void fail_on_name(const char *typed)
{
	char *names = NULL;

	for (const struct ulp *ulp = ulps; ulp->needs.name; ulp++)
		names = join(names, ", ", ulp->needs.name);
	for (size_t i = 0; i < registered_count; i++)
		if (!find_ulp(registered[i]))
			names = join(names, ", ", registered[i]);
	note("%s: no such ULP or capability", typed);
	note("the ULPs are %s", names);
	note("the protocols are %s", known_names(RDMA_CAPS_A_PROTOCOLS));
	fail(CANNOT_ASK, "the capabilities are %s", known_names(RDMA_CAPS_A_CAPABILITIES));
}

/* Add a row for each port, and return whether any will do. */
static bool answer(struct question *question, const char *port)
{
	const struct ulp *ulp = &question->ulp;

	request_dump(RDMA_CAPS_CMD_CHECK);
	put_port(port);
	if (question->registered) {
		put_name(RDMA_CAPS_A_ULP, ulp->needs.name);
	} else if (question->is_list) {
		question->protocols = put_typed_caps(ulp->needs.name);
	} else {
		put_needs(ulp);
		question->not_loaded = module_is_absent(ulp->module);
	}

	if (ask(take_verdict, question))
		return question->met;
	if (refusal.err == ENOENT && !question->registered)
		fail_on_name(ulp->needs.name);
	fail_on_port(port);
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
static bool answer_all(const char *port)
{
	struct question question;
	bool met = false;

	for (const struct ulp *ulp = ulps; ulp->needs.name; ulp++)
		if (find_question(ulp->needs.name, &question))
			met |= answer(&question, port);
	for (size_t i = 0; i < registered_count; i++) {
		question = (struct question){ .ulp.needs.name = registered[i], .registered = true };
		if (!find_ulp(registered[i]))
			met |= answer(&question, port);
	}
	return met;
}

/* Whether each ULP in @list can run somewhere, and one port has all its capabilities. */
static bool answer_list(char *list, const char *port)
{
	char *capabilities = NULL, *typed;
	struct question question;
	bool met = true;
	int count = 0;

	while ((typed = strtok_r(list, ",", &list))) {
		if (same_name(typed, ""))
			continue;
		if (++count > RDMA_CAPS_MAX_LIST)
			fail(CANNOT_ASK, "a list has at most %d names", RDMA_CAPS_MAX_LIST);
		if (find_question(typed, &question))
			met &= answer(&question, port);
		else
			capabilities = join(capabilities, ",", typed + strspn(typed, " "));
	}
	if (!count)
		bad_usage();
	if (capabilities) {
		question = (struct question){ .ulp.needs.name = capabilities, .is_list = true };
		met &= answer(&question, port);
	}
	return met;
}

/* A lone argument may be what to ask, or where. */
static bool is_place(const char *typed)
{
	struct question question;

	return is_port_name(typed) || (!find_question(typed, &question) && is_device(typed));
}

enum answer run_check(char **args)
{
	bool met;

	request_dump(RDMA_CAPS_CMD_ULP_GET);
	if (!ask(take_registered, NULL))
		fail_on_port(NULL);

	if (!args[0] || (!args[1] && is_place(args[0])))
		met = answer_all(args[0]);
	else
		met = answer_list(args[0], args[1]);

	print_ports();
	return met ? YES : NO;
}
