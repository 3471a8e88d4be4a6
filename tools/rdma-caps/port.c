// SPDX-License-Identifier: GPL-2.0
/* How a port is named: in an argument, in an answer and in an error. */

#include <errno.h>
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
