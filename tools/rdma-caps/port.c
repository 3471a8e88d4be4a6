// SPDX-License-Identifier: GPL-2.0
/* How a port is named: in an argument, in an answer and in an error. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool.h"

bool is_device(const char *name)
{
	char *path = format("/sys/class/infiniband/%s/ports", name);
	bool found = *name && !access(path, F_OK);

	free(path);
	return found;
}

/* Where the device's name ends: at a slash, or at a colon as in NCCL's and UCX's DEV:PORT. */
static const char *end_of_device(const char *text)
{
	const char *colon = strrchr(text, ':');

	if (colon && isdigit((unsigned char)colon[1]) && !strchr(text, '/') && !is_device(text))
		return colon;
	return strchrnul(text, '/');
}

/* Whether @text has the form DEV/PORT. */
bool is_port_name(const char *text)
{
	const char *end = end_of_device(text);

	return *end && end[1] && !end[1 + strspn(end + 1, "0123456789")];
}

/* Add DEV or DEV/PORT to the request; NULL adds nothing. */
void put_port(const char *text)
{
	unsigned long long port;
	const char *end;
	char *device;

	if (!text)
		return;
	end = end_of_device(text);
	device = allocated(strndup(text, end - text));
	put_name(RDMA_CAPS_A_DEVICE, device);
	free(device);
	if (!*end || !end[1])
		return;

	port = strtoull(end + 1, NULL, 10);
	if (!is_port_name(text) || port > UINT32_MAX)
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
