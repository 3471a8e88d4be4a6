// SPDX-License-Identifier: GPL-2.0
/* The one spelling of each name that users see, and the forms that they type. */

#include "rules.h"

/* Longer text is refused unread. */
#define MAX_TYPED_LEN	64

static const char * const limit_names[RDMA_LIMIT_COUNT] = {
	[RDMA_LIMIT_SEND_SGE]		= "send-sge",
	[RDMA_LIMIT_RECV_SGE]		= "recv-sge",
	[RDMA_LIMIT_WR]			= "wr",
	[RDMA_LIMIT_FAST_REG_PAGES]	= "fast-reg-pages",
	[RDMA_LIMIT_READ_DEPTH]		= "read-depth",
	[RDMA_LIMIT_RESPONDER_DEPTH]	= "responder-depth",
	[RDMA_LIMIT_READ_SGE]		= "read-sge",
	[RDMA_LIMIT_CQE]		= "cqe",
	[RDMA_LIMIT_SRQ_WR]		= "srq-wr",
};

static bool is_joiner(char c)
{
	return c == '-' || c == '_' || c == ' ';
}

/**
 * rdma_name_matches() - whether a user's text spells a name
 * @text: what the user typed; it need not end in a NUL
 * @len: its length; more than 64 bytes spell nothing
 * @name: the name, whose words are joined by hyphens or underscores
 *
 * Letter case and surrounding white space do not matter. Words may be joined by
 * a hyphen, an underscore, a space or nothing, as in "RoCEv2".
 *
 * Context: Any.
 * Return: Whether it does.
 */
bool rdma_name_matches(const char *text, size_t len, const char *name)
{
	const char *end = text + len;

	if (len > MAX_TYPED_LEN)
		return false;

	while (text < end && isspace((u8)end[-1]))
		end--;
	while (text < end && isspace((u8)*text))
		text++;

	for (; *name; name++) {
		if (is_joiner(*name))
			text += text < end && is_joiner(*text);
		else if (text == end || tolower((u8)*text++) != tolower((u8)*name))
			return false;
	}
	return text == end;
}
EXPORT_SYMBOL_GPL(rdma_name_matches);

/**
 * rdma_protocol_name() - a protocol's name, such as "roce-v2"
 * @protocol: any value
 *
 * Context: Any.
 * Return: The name; "none" for RDMA_PROTO_UNSPEC, "unknown" if out of range.
 */
const char *rdma_protocol_name(enum rdma_protocol protocol)
{
	return protocol < RDMA_PROTO_COUNT ? caps_protocols[protocol].name : "unknown";
}
EXPORT_SYMBOL_GPL(rdma_protocol_name);

/**
 * rdma_protocol_parse() - read a protocol's name as a user types it
 * @text: the name, in any form that rdma_name_matches() allows
 * @len: its length
 *
 * "IB/RoCE v1" and "IBoE" mean RoCE v1, and RoCE's versions may stand alone, as
 * in "v2" or "2".
 *
 * Context: Any.
 * Return: An &enum rdma_protocol other than RDMA_PROTO_UNSPEC, or -EINVAL.
 */
int rdma_protocol_parse(const char *text, size_t len)
{
	for (int protocol = RDMA_PROTO_UNSPEC + 1; protocol < RDMA_PROTO_COUNT; protocol++) {
		const struct caps_protocol *row = &caps_protocols[protocol];

		if (rdma_name_matches(text, len, row->name))
			return protocol;
		for (size_t i = 0; i < ARRAY_SIZE(row->aliases) && row->aliases[i]; i++)
			if (rdma_name_matches(text, len, row->aliases[i]))
				return protocol;
	}
	return -EINVAL;
}
EXPORT_SYMBOL_GPL(rdma_protocol_parse);

/**
 * rdma_cap_parse() - read a capability's name as a user types it
 * @text: the name, in any form that rdma_name_matches() allows
 * @len: its length
 *
 * Context: Any.
 * Return: One RDMA_CAP_* bit, or 0 if there is no such capability.
 */
u64 rdma_cap_parse(const char *text, size_t len)
{
	for (int bit = 0; bit < RDMA_CAP_COUNT; bit++)
		if (rdma_name_matches(text, len, rdma_cap_name(BIT_ULL(bit))))
			return BIT_ULL(bit);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cap_parse);

/**
 * rdma_limit_name() - a limit's name, such as "send-sge"
 * @limit: any value
 *
 * Context: Any.
 * Return: The name, or "unknown" if out of range.
 */
const char *rdma_limit_name(enum rdma_limit limit)
{
	return limit < RDMA_LIMIT_COUNT ? limit_names[limit] : "unknown";
}
EXPORT_SYMBOL_GPL(rdma_limit_name);

/* An empty text in @buf. What does not fit is cut off. */
struct seq_buf caps_text(char *buf, size_t size)
{
	struct seq_buf text;

	seq_buf_init(&text, buf, size);
	buf[0] = '\0';
	return text;
}

void caps_print_caps(struct seq_buf *text, u64 caps, const char *separator)
{
	for (caps &= RDMA_CAPS_ALL; caps; caps &= caps - 1)
		seq_buf_printf(text, "%s%s", rdma_cap_name(caps & -caps),
			       caps & (caps - 1) ? separator : "");
}

void caps_print_protocols(struct seq_buf *text, u32 protocols, const char *separator)
{
	for (protocols &= RDMA_PROTOS_ALL; protocols; protocols &= protocols - 1)
		seq_buf_printf(text, "%s%s", rdma_protocol_name(__ffs(protocols)),
			       protocols & (protocols - 1) ? separator : "");
}
