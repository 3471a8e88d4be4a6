// SPDX-License-Identifier: GPL-2.0
/* How a port is named, and the commands "show" and "set". */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

/* Whether @text has the form DEV/PORT. */
bool is_port_name(const char *text)
{
	const char *slash = strrchr(text, '/');

	return slash && slash[1] && !slash[1 + strspn(slash + 1, "0123456789")];
}

/* Add DEV or DEV/PORT to the request; NULL adds nothing. */
void put_port(const char *text)
{
	const char *slash = text ? strchrnul(text, '/') : NULL;
	unsigned long long port;
	char *device;

	if (!text)
		return;
	device = allocated(strndup(text, slash - text));
	put_name(RDMA_CAPS_A_DEVICE, device);
	free(device);
	if (!*slash || !slash[1])
		return;

	port = strtoull(slash + 1, NULL, 10);
	if (!is_port_name(text) || strchr(slash + 1, '/') || port > UINT32_MAX)
		fail(CANNOT_ASK, "%s: expected DEV/PORT, such as mlx5_0/1", text);
	put_number(RDMA_CAPS_A_PORT, port);
}

void field_port(const struct reply *reply)
{
	const char *device = reply_text(reply, RDMA_CAPS_A_DEVICE);
	__u32 port = reply_number(reply, RDMA_CAPS_A_PORT);
	char name[RDMA_CAPS_MAX_DEVICE_LEN + sizeof("/4294967295")];

	if (output_json) {
		field_text("device", NULL, device);
		field_number("port", NULL, port);
	} else {
		snprintf(name, sizeof(name), "%s/%u", device, port);
		field_text(NULL, "PORT", name);
	}
}

/* Give up over a refused request about the port that the user called @text, or about all. */
void fail_on_port(const char *text)
{
	if (!text)
		fail(CANNOT_ASK, "%s", refusal.text);
	fail(CANNOT_ASK, "%s: %s%s", text, refusal.text,
	     refusal.err == ENODEV ? "; rdma-caps show lists the ports" : "");
}

struct stock_cm_doubts {
	char *differs;
	bool unreadable;
};

static void field_cm(const struct reply *reply, const struct names *protocols,
		     const struct names *mgmt_proto, struct stock_cm_doubts *doubts)
{
	const char *ours = reply_text(reply, RDMA_CAPS_A_DEFAULT_PROTOCOL), *theirs;
	const char *device = reply_text(reply, RDMA_CAPS_A_DEVICE);
	__u32 port = reply_number(reply, RDMA_CAPS_A_PORT);
	char cell[sizeof("stock:") + RDMA_CAPS_MAX_NAME_LEN] = "stock";

	if (!(names_have(mgmt_proto, "cm") || names_have(mgmt_proto, "iw-cm")) ||
	    cm_kind() == CM_NOT_LOADED) {
		field_text(NULL, "RDMA-CM", NULL);
		return;
	}
	if (cm_kind() == CM_CONVERTED) {
		field_text("rdma_cm", "RDMA-CM", "converted");
		return;
	}

	field_text("rdma_cm", NULL, "stock");
	if (stock_cm_has_choice(protocols)) {
		theirs = stock_cm_default(device, port);
		field_text("rdma_cm_default", NULL, theirs);
		if (!theirs || strcmp(theirs, ours))
			sprintf(cell, "stock:%s", theirs ?: "unknown");
		if (!theirs)
			doubts->unreadable = true;
		else if (strcmp(theirs, ours) && !doubts->differs)
			doubts->differs = format("%s/%u default %s", device, port, ours);
	}
	field_text(NULL, "RDMA-CM", cell);
}

static void take_port(const struct reply *reply, void *doubts)
{
	struct names protocols = {}, mgmt_proto = {}, capabilities = {};

	reply_names(reply, RDMA_CAPS_A_PROTOCOLS, &protocols);
	reply_names(reply, RDMA_CAPS_A_MGMT_PROTO, &mgmt_proto);
	reply_names(reply, RDMA_CAPS_A_CAPABILITIES, &capabilities);

	row_begin();
	field_port(reply);
	field_names("protocols", "PROTOCOLS", &protocols);
	field_text("default_protocol", "DEFAULT", reply_text(reply, RDMA_CAPS_A_DEFAULT_PROTOCOL));
	field_cm(reply, &protocols, &mgmt_proto, doubts);
	field_names("mgmt_proto", "MANAGEMENT", &mgmt_proto);
	field_names("capabilities", "CAPABILITIES", &capabilities);
}

enum answer run_show(char **args)
{
	struct stock_cm_doubts doubts = {};

	request_dump(RDMA_CAPS_CMD_PORT_GET);
	put_port(args[0]);
	if (!ask(take_port, &doubts))
		fail_on_port(args[0]);

	stock_cm_release();
	print_ports();
	if (doubts.differs && !output_json)
		note("the stock RDMA CM has another default: run rdma-caps set %s", doubts.differs);
	if (doubts.unreadable && !output_json)
		note("the stock RDMA CM has its own default: only root can read it, in configfs");
	return YES;
}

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

	if (!same_name(args[1], "default") && !same_name(args[1], "default_protocol"))
		bad_usage();

	if (!set_default(port, NULL, &before)) {
		if (refusal.err == EPERM)
			fail(NO, "%s: not allowed without CAP_NET_ADMIN: run as the host's root",
			     port);
		if (refusal.err == EACCES)
			fail(NO, "%s: %s", port, refusal.text);
		fail_on_port(port);
	}

	if (before.has_choice && cm_kind() == CM_STOCK) {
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
	if (before.has_choice && cm_kind() == CM_NOT_LOADED && strcmp(after.protocol, "roce-v2"))
		note("a stock rdma_cm, if loaded later, starts with roce-v2: then set this again");
	return YES;
}
