// SPDX-License-Identifier: GPL-2.0
/* The commands "endpoint" and "match". A token is an endpoint's bytes in hexadecimal. */

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

/* Far more than an endpoint has, so that the kernel can tell a newer version from junk. */
#define MAX_TOKEN_BYTES	512

static const char hex_digits[] = "0123456789abcdef";

static void take_endpoint(const struct reply *reply, void *context)
{
	const struct nlattr *attr = reply->attr[RDMA_CAPS_A_ENDPOINT];
	const __u8 *bytes;
	char *token;
	size_t len;

	if (!attr)
		fail_without_route(reply);

	bytes = mnl_attr_get_payload(attr);
	len = mnl_attr_get_payload_len(attr);
	token = allocated(calloc(len + 1, 2));
	for (size_t i = 0; i < len; i++) {
		token[2 * i] = hex_digits[bytes[i] >> 4];
		token[2 * i + 1] = hex_digits[bytes[i] & 0xf];
	}

	if (output_json) {
		row_begin();
		field_port(reply);
		field_text("token", NULL, token);
		print_row();
	} else {
		puts(token);
	}
	free(token);
}

enum answer run_endpoint(char **args)
{
	request_do(RDMA_CAPS_CMD_ENDPOINT_GET);
	put_port(args[0]);
	if (!ask(take_endpoint, NULL))
		fail_on_port(args[0]);
	return YES;
}

/* Mail and chat wrap and indent a token, and editors mark the start of its file. */
static void put_token(const char *token)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	__u8 bytes[MAX_TOKEN_BYTES] = {};
	const char *at = token;
	size_t digits = 0;

	if (!strncmp(at, byte_order_mark, strlen(byte_order_mark)))
		at += strlen(byte_order_mark);
	for (; *at; at++) {
		const char *digit = strchr(hex_digits, tolower((unsigned char)*at));

		if (isspace((unsigned char)*at) || *at == '"' || *at == '\'')
			continue;
		if (!digit)
			fail(CANNOT_ASK, "byte %td of the token is not a hexadecimal digit: %s",
			     at - token + 1, "give what rdma-caps endpoint printed on the peer");
		if (digits == 2 * sizeof(bytes))
			fail(CANNOT_ASK, "a token has at most %zu digits", digits);
		bytes[digits / 2] = bytes[digits / 2] << 4 | (digit - hex_digits);
		digits++;
	}
	if (digits % 2)
		fail(CANNOT_ASK, "the token has an odd number of digits: copy it again, whole");
	put_bytes(RDMA_CAPS_A_ENDPOINT, bytes, digits / 2);
}

static void take_match(const struct reply *reply, void *context)
{
	const char *reason = reply_text(reply, RDMA_CAPS_A_REASON);
	bool *compatible = context;

	if (!reason)
		fail_without_route(reply);

	*compatible = reply->attr[RDMA_CAPS_A_OK];
	row_begin();
	field_port(reply);
	field_bool("ok", "OK", *compatible);
	field_text("reason", "DETAIL", reason);
}

enum answer run_match(char **args)
{
	bool compatible;

	request_do(RDMA_CAPS_CMD_MATCH);
	put_port(args[0]);
	put_token(args[1]);
	if (!ask(take_match, &compatible)) {
		if (refusal.err == EBADMSG)
			fail(CANNOT_ASK, "bad token: %s", refusal.text);
		fail_on_port(args[0]);
	}
	print_row();
	return compatible ? YES : NO;
}
