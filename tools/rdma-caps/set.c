// SPDX-License-Identifier: GPL-2.0
/* The command "set": a port's default and a stock RDMA CM's change together. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "tool.h"

struct setting {
	char *device;
	__u32 port;
	char *protocol;
	char *protocols;
	bool has_choice;
};

static void take_setting(const struct reply *reply, void *context)
{
	struct setting *setting = context;
	const char *protocol = reply_text(reply, RDMA_CAPS_A_DEFAULT_PROTOCOL);
	struct names protocols = {};

	reply_names(reply, RDMA_CAPS_A_PROTOCOLS, &protocols);
	*setting = (struct setting){
		.device		= format("%s", reply_text(reply, RDMA_CAPS_A_DEVICE)),
		.port		= reply_number(reply, RDMA_CAPS_A_PORT),
		.protocol	= format("%s", protocol ?: ""),
		.protocols	= names_join(&protocols, ", "),
		.has_choice	= stock_cm_has_choice(&protocols),
	};
}

/* With no @protocol, the kernel only checks that we may set it. */
static bool set_default(const char *port, const char *protocol, struct setting *result)
{
	request_do(RDMA_CAPS_CMD_PORT_SET);
	put_port(port);
	if (protocol)
		put_name(RDMA_CAPS_A_DEFAULT_PROTOCOL, protocol);
	return ask(take_setting, result);
}

enum answer run_set(char **args)
{
	const char *port = args[0], *protocol = args[2];
	struct setting before, after;
	int stock_cm = -1;
	enum cm_kind cm;

	if (!abbreviates(args[1], "default") && !same_name(args[1], "default_protocol"))
		bad_usage();

	cm = find_cm_kind();
	if (!set_default(port, NULL, &before)) {
		if (refusal.err == EPERM)
			fail(NO, "%s: not allowed without CAP_NET_ADMIN: run as the host's root",
			     port);
		if (refusal.err == EACCES)
			fail(NO, "%s: %s", port, refusal.text);
		fail_on_port(port);
	}

	if (before.has_choice && cm == CM_STOCK) {
		stock_cm = stock_cm_open(before.device, before.port, O_WRONLY);
		if (stock_cm < 0)
			fail(CANNOT_ASK, "cannot set the stock RDMA CM's default in %s: %m; %s",
			     STOCK_CM_DIRECTORY, "run as root, with configfs mounted");
	}

	if (!set_default(port, protocol, &after)) {
		if (refusal.err == ENOENT || refusal.err == EOPNOTSUPP)
			fail(refusal.err == ENOENT ? CANNOT_ASK : NO, "%s: %s; %s has %s", protocol,
			     refusal.text, port, *before.protocols ? before.protocols : "none");
		fail_on_port(port);
	}

	if (stock_cm >= 0 && !stock_cm_write(stock_cm, after.protocol)) {
		note("%s: cannot set the stock RDMA CM's default: %m", port);
		if (!set_default(port, before.protocol, &after))
			note("%s: cannot go back to %s: %s", port, before.protocol, refusal.text);
		return CANNOT_ASK;
	}
	if (before.has_choice && cm == CM_NOT_LOADED && strcmp(after.protocol, "roce-v2"))
		note("a stock rdma_cm, if loaded later, starts with roce-v2: then set this again");
	return YES;
}
