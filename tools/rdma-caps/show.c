// SPDX-License-Identifier: GPL-2.0
/* The command "show". */

#include <stdio.h>
#include <string.h>

#include "tool.h"

struct cm_findings {
	enum cm_kind kind;
	char *differs;
	bool unreadable;
};

static void field_cm(const struct reply *reply, const struct names *protocols,
		     const struct names *mgmt_proto, struct cm_findings *cm)
{
	const char *ours = reply_text(reply, RDMA_CAPS_A_DEFAULT_PROTOCOL), *theirs;
	const char *device = reply_text(reply, RDMA_CAPS_A_DEVICE);
	__u32 port = reply_number(reply, RDMA_CAPS_A_PORT);
	char cell[sizeof("stock:") + RDMA_CAPS_MAX_NAME_LEN] = "stock";

	if (!(names_have(mgmt_proto, "cm") || names_have(mgmt_proto, "iw-cm")) ||
	    cm->kind == CM_NOT_LOADED) {
		field_text(NULL, "RDMA-CM", NULL);
		return;
	}
	if (cm->kind == CM_CONVERTED) {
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
			cm->unreadable = true;
		else if (strcmp(theirs, ours) && !cm->differs)
			cm->differs = format("%s/%u default %s", device, port, ours);
	}
	field_text(NULL, "RDMA-CM", cell);
}

static void take_port(const struct reply *reply, void *cm)
{
	struct names protocols = {}, mgmt_proto = {}, capabilities = {};

	reply_names(reply, RDMA_CAPS_A_PROTOCOLS, &protocols);
	reply_names(reply, RDMA_CAPS_A_MGMT_PROTO, &mgmt_proto);
	reply_names(reply, RDMA_CAPS_A_CAPABILITIES, &capabilities);

	row_begin();
	field_port(reply);
	field_names("protocols", "PROTOCOLS", &protocols);
	field_text("default_protocol", "DEFAULT", reply_text(reply, RDMA_CAPS_A_DEFAULT_PROTOCOL));
	field_cm(reply, &protocols, &mgmt_proto, cm);
	field_names("mgmt_proto", "MANAGEMENT", &mgmt_proto);
	field_names("capabilities", "CAPABILITIES", &capabilities);
}

/* The module loads all the same, so this may be the only place where anyone sees it. */
static void note_ignored_parameter(void)
{
	FILE *file = fopen("/sys/module/rdma_caps/parameters/default_protocol", "r");
	char text[64];

	if (!file)
		return;
	if (fscanf(file, "ignored %63[^\n]", text) == 1)
		note("the module ignored default_protocol=%s: the protocols are %s", text,
		     known_names(RDMA_CAPS_A_PROTOCOLS));
	fclose(file);
}

enum answer run_show(char **args)
{
	struct cm_findings cm = { find_cm_kind() };

	request_dump(RDMA_CAPS_CMD_PORT_GET);
	put_port(args[0]);
	if (!ask(take_port, &cm))
		fail_on_port(args[0]);

	stock_cm_release();
	print_ports();
	note_ignored_parameter();
	if (cm.differs && !output_json)
		note("the stock RDMA CM has another default: run rdma-caps set %s", cm.differs);
	if (cm.unreadable && !output_json)
		note("the stock RDMA CM has its own default: only root can read it, in configfs");
	return YES;
}
