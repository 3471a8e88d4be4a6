// SPDX-License-Identifier: GPL-2.0
/* The command "show". */

#include "path.h"

struct cm_findings {
	char *apart;		/* the first port where the stock CM has another default */
	bool unseen;
};

static const char *state_name(enum ib_port_state state)
{
	static const char * const names[] = { "down", "down", "init", "armed", "active" };

	return names[MIN(state, IB_PORT_ACTIVE)];
}

static bool has_cm(struct port *port)
{
	struct rdma_caps caps = port_outline(port).caps;

	if (port->from_module)
		return cap_ib_cm(caps) || cap_iw_cm(caps);
	return rdma_protocols(caps) & caps_protocols_with(FACT_CONNECTS);
}

static void field_cm(struct port *port, struct cm_findings *cm)
{
	enum rdma_protocol ours = port_outline(port).default_protocol, theirs;
	const char *cell = "stock";

	if (!has_cm(port) || cm_kind() == CM_NOT_LOADED) {
		field_text(NULL, "RDMA-CM", NULL);
		return;
	}
	if (cm_kind() == CM_CONVERTED) {
		field_text("rdma_cm", "RDMA-CM", "converted");
		return;
	}

	field_text("rdma_cm", NULL, "stock");
	if (has_roce_choice(port) && !versions_are_unknown(port)) {
		theirs = stock_cm_default(port);
		field_text("rdma_cm_default", NULL, theirs ? rdma_protocol_name(theirs) : NULL);
		cm->unseen |= !theirs;
		if (!theirs || (port->from_module && theirs != ours))
			cell = format("stock:%s", theirs ? rdma_protocol_name(theirs) : "unknown");
		if (theirs && theirs != ours && port->from_module && !cm->apart)
			cm->apart = port_name(port);
	}
	field_text(NULL, "RDMA-CM", cell);
}

static void fields_of_record(struct port *port)
{
	const struct record *record = port_record(port);
	struct record user = port_user_record(port);
	u64 caps = record->least.caps.bits;
	struct rdma_caps unsure = { record->most.caps.bits & ~caps };
	struct names unknown = {};

	field_caps("mgmt_proto", "MANAGEMENT", caps & RDMA_CAPS_MGMT);
	field_caps("capabilities", NULL, caps & ~RDMA_CAPS_MGMT);
	field_caps(NULL, "ADDRESSING", caps & RDMA_CAPS_ADDRESSING);
	field_caps(NULL, "KERNEL VERBS", caps & RDMA_CAPS_VERBS);
	field_caps("user_capabilities", "USER VERBS", user.least.caps.bits);

	add_protocols(&unknown, rdma_protocols(unsure));
	add_caps(&unknown, unsure.bits);
	for (u64 left = user.most.caps.bits & ~user.least.caps.bits; left; left &= left - 1)
		add_name(&unknown, format("user:%s", rdma_cap_name(left & -left)));
	field_names("unknown", "UNKNOWN", &unknown);
}

/* Without the module, the only default is the RDMA CM's. */
static void port_row(struct port *port, struct cm_findings *cm)
{
	struct netdev *netdev = *port_netdevs(port);
	struct caps_port_facts outline = port_outline(port);
	bool unsure = versions_are_unknown(port), assumed;
	struct names protocols = {};

	if (!port->from_module)
		outline.default_protocol = unsure ? RDMA_PROTO_UNSPEC :
						    port_default(port, &assumed);
	add_protocols(&protocols, unsure ? 0 : rdma_protocols(outline.caps));

	row_begin();
	field_port(port);
	field_text("state", "STATE", state_name(port->state));
	field_text("netdev", "NETDEV", netdev ? netdev->name : NULL);
	field_size("mtu", "MTU", port_mtu(port, netdev));
	field_names("protocols", unsure ? NULL : "PROTOCOLS", &protocols);
	if (unsure)
		field_text(NULL, "PROTOCOLS", "roce-unknown");
	field_text("default_protocol", "DEFAULT",
		   outline.default_protocol ? rdma_protocol_name(outline.default_protocol) : NULL);
	field_cm(port, cm);
	if (output_json || output_details)
		fields_of_record(port);
}

enum answer run_show(char **args)
{
	struct place place = find_place(args[0]);
	struct cm_findings cm = {};
	char ignored[PARAMETER_LEN];

	for (struct port **port = place.ports; *port; port++)
		if (port_exists(*port))
			port_row(*port, &cm);
	print_ports();

	/* The module loads all the same, so this may be the only place where anyone sees it. */
	module_parameter(ignored);
	if (*ignored)
		note("the module ignored default_protocol=%s: the protocols are %s", ignored,
		     protocol_list(RDMA_PROTOS_ALL, ", "));
	if (cm.apart && !output_json)
		note("%s: the stock RDMA CM has a default of its own, which answers follow",
		     cm.apart);
	if (cm.unseen && !output_json)
		note("to see the stock RDMA CM's default takes rdma_ucm and an address; %s",
		     "of many ports, name one");
	return YES;
}
