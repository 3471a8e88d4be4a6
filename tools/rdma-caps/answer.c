// SPDX-License-Identifier: GPL-2.0
/* A path or a refusal as fields of a row, the same for every command. */

#include <arpa/inet.h>

#include "path.h"

void fields_of_path(const struct path *path)
{
	char gid[INET6_ADDRSTRLEN], pkey[sizeof("0xffff")];

	inet_ntop(AF_INET6, &path->gid, gid, sizeof(gid));
	sprintf(pkey, "0x%04x", path->pkey);

	field_text("protocol", "PROTOCOL", rdma_protocol_name(path->offer.protocol));
	field_number("gid_index", "INDEX", path->gid_index);
	field_text("gid", "GID", gid);
	field_text("netdev", "NETDEV", path->netdev ? path->netdev->name : NULL);
	field_text("pkey", "PKEY", path->pkey ? pkey : NULL);
	if (path->pkey)
		field_number("pkey_index", NULL, path->pkey_index);
	else
		field_text("pkey_index", NULL, NULL);
	field_size("mtu", "MTU", port_mtu(path->port, path->netdev));
	field_text("source", NULL, address_text(&path->src));
}

/* Returns the path's status. @text gets the advice, or NULL. */
enum answer fields_of_doubt(const struct path *path, const struct query *query, char **text)
{
	struct obstacle doubt = find_doubt(path, query);
	struct names codes = { { doubt.code }, 1 };

	*text = doubt.text;
	if (!doubt.code)
		return YES;
	field_names("obstacles", NULL, &codes);
	field_text("advice", NULL, doubt.text);
	return CANNOT_ASK;
}

/* @beyond is the word for what lies past this host. Returns the same for people. */
char *field_assumed(const struct path *path, const char *beyond)
{
	struct names assumed = { { beyond }, 1 };

	if (path->default_assumed)
		assumed.name[assumed.count++] = "cm-default";
	field_names("assumed", NULL, &assumed);
	return format("assumes that the %s fits%s", beyond,
		      path->default_assumed ? ", and the stock RDMA CM's default" : "");
}

void fields_of_refusal(const struct path *path, const char *text)
{
	field_text("error", NULL, text);
	field_text("cause", NULL, rdma_route_cause_name(path->cause));
}

enum answer refusal_status(const struct path *path)
{
	int err = -caps_route_errno(path->cause);

	return err == EINVAL || err == EAFNOSUPPORT || err == ENOMEM ? CANNOT_ASK : NO;
}

/* Give a refusal as the whole answer. */
void fail_without_path(const struct path *path, const char *text)
{
	if (!output_json)
		fail(refusal_status(path), "%s", text);
	row_begin();
	fields_of_refusal(path, text);
	print_row();
	finish(refusal_status(path));
}
