// SPDX-License-Identifier: GPL-2.0
/* The command "set ... fallback". */

#include <rdma/rdma_caps_netlink.h>

#include "netlink.h"
#include "probe.h"

/* Without a value, the kernel only checks that we may. */
static void send_switch(const struct port *port, const bool *on)
{
	begin_module_request(RDMA_CAPS_CMD_PORT_SET, port);
	if (on)
		put_number(RDMA_CAPS_A_FALLBACK, *on);
	if (ask(NULL, NULL))
		return;
	fail(refusal.err == ENODEV ? CANNOT_ASK : NO, "%s: %s", port_name(port),
	     refusal.err == EPERM ? "not allowed without CAP_NET_ADMIN: run as the host's root" :
				    refusal.text);
}

/* For all ports it is no fault that some cannot fall back. */
enum answer set_fallback(const struct place *place, const char *typed)
{
	int parsed = caps_parse_switch(typed, strlen(typed));
	struct port **ports = NULL;
	bool on = parsed > 0;
	size_t count = 0;

	if (parsed < 0)
		fail(CANNOT_ASK, "%.60s: expected on or off", typed);
	if (!has_module())
		fail(CANNOT_ASK, "the fallback takes rdma_caps.ko and the converted RDMA CM");

	for (struct port **port = place->ports; *port; port++) {
		if (!place->typed &&
		    !(port_exists(*port) && caps_can_fall_back(port_outline(*port).caps)))
			continue;
		send_switch(*port, NULL);
		ports = append(ports, &count, *port);
	}
	if (!count && on)
		fail(NO, "no port has both RoCE versions and UD QPs, as a fallback takes");

	for (size_t i = 0; i < count; i++) {
		send_switch(ports[i], &on);
		row_begin();
		field_port(ports[i]);
		field_bool("fallback", "FALLBACK", on);
		field_bool("changed", "CHANGED", on != ports[i]->falls_back);
	}
	if (on && cm_kind() == CM_STOCK)
		note("the RDMA CM that is loaded ignores this: install the converted one");
	print_rows();
	return YES;
}
