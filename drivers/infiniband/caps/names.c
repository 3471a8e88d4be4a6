// SPDX-License-Identifier: GPL-2.0
/* The one spelling of each name that users see, and the forms that they type. */

#include <linux/ctype.h>
#include <linux/log2.h>

#include "caps_priv.h"

/* Longer text is refused unread. */
#define MAX_TYPED_LEN	64

static const char * const protocol_names[RDMA_PROTO_COUNT] = {
	[RDMA_PROTO_UNSPEC]	= "none",
	[RDMA_PROTO_IB]		= "ib",
	[RDMA_PROTO_OPA]	= "opa",
	[RDMA_PROTO_ROCE_V1]	= "roce-v1",
	[RDMA_PROTO_ROCE_V2]	= "roce-v2",
	[RDMA_PROTO_IWARP]	= "iwarp",
	[RDMA_PROTO_USNIC]	= "usnic",
	[RDMA_PROTO_USNIC_UDP]	= "usnic-udp",
	[RDMA_PROTO_EFA]	= "efa",
	[RDMA_PROTO_RAW_ETH]	= "raw-eth",
};

/* Accepted, never printed. */
static const struct {
	const char *name;
	enum rdma_protocol protocol;
} protocol_aliases[] = {
	{ "ib/roce-v1",	RDMA_PROTO_ROCE_V1 },
	{ "iboe",	RDMA_PROTO_ROCE_V1 },
	{ "v1",		RDMA_PROTO_ROCE_V1 },
	{ "1",		RDMA_PROTO_ROCE_V1 },
	{ "v2",		RDMA_PROTO_ROCE_V2 },
	{ "2",		RDMA_PROTO_ROCE_V2 },
	{ "infiniband",	RDMA_PROTO_IB },
	{ "omni-path",	RDMA_PROTO_OPA },
};

#define BIT_OF(cap)	const_ilog2(RDMA_CAP_##cap)

static const char * const cap_names[] = {
	[BIT_OF(IB_SMI)]		= "sm",
	[BIT_OF(IB_SA)]			= "sa",
	[BIT_OF(IB_GS)]			= "gs",
	[BIT_OF(IB_CM)]			= "cm",
	[BIT_OF(IW_CM)]			= "iw-cm",
	[BIT_OF(OPA_MAD)]		= "opa-mad",
	[BIT_OF(IB_ADDRESS)]		= "ib-address",
	[BIT_OF(OPA_ADDRESS)]		= "opa-address",
	[BIT_OF(ROCE_V1_ADDRESS)]	= "roce-v1-address",
	[BIT_OF(ROCE_V2_ADDRESS)]	= "roce-v2-address",
	[BIT_OF(TCP_ADDRESS)]		= "tcp-address",
	[BIT_OF(AF_IB)]			= "af-ib",
	[BIT_OF(GRH_REQUIRED)]		= "grh-required",
	[BIT_OF(KERNEL_VERBS)]		= "kernel-verbs",
	[BIT_OF(RC)]			= "rc",
	[BIT_OF(UC)]			= "uc",
	[BIT_OF(UD)]			= "ud",
	[BIT_OF(MCAST_ATTACH)]		= "mcast-attach",
	[BIT_OF(IB_MULTICAST)]		= "ib-multicast",
	[BIT_OF(RDMA_READ)]		= "rdma-read",
	[BIT_OF(RDMA_WRITE)]		= "rdma-write",
	[BIT_OF(SEND_IMM)]		= "send-imm",
	[BIT_OF(WRITE_IMM)]		= "write-imm",
	[BIT_OF(ATOMICS)]		= "atomics",
	[BIT_OF(MASKED_ATOMICS)]	= "masked-atomics",
	[BIT_OF(FAST_REG)]		= "fast-reg",
	[BIT_OF(SRQ)]			= "srq",
	[BIT_OF(SG_GAPS)]		= "sg-gaps",
	[BIT_OF(T10_PI)]		= "t10-pi",
	[BIT_OF(UD_CSUM)]		= "ud-csum",
	[BIT_OF(LSO)]			= "lso",
	[BIT_OF(LOCAL_INV)]		= "local-inv",
};

static_assert(BIT_ULL(ARRAY_SIZE(cap_names)) - 1 == RDMA_CAPS_ALL);

static const char * const limit_names[RDMA_LIMIT_COUNT] = {
	[RDMA_LIMIT_SEND_SGE]		= "send-sge",
	[RDMA_LIMIT_RECV_SGE]		= "recv-sge",
	[RDMA_LIMIT_WR]			= "wr",
	[RDMA_LIMIT_FAST_REG_PAGES]	= "fast-reg-pages",
};

/* Lower-case @text into @word, without the white space around it. */
static bool normalize(char word[MAX_TYPED_LEN + 1], const char *text, size_t len)
{
	if (len > MAX_TYPED_LEN)
		return false;

	while (len && isspace(text[len - 1]))
		len--;
	for (; len && isspace(*text); len--)
		text++;
	for (; len; len--, text++) {
		if (!*text)
			return false;
		*word++ = *text == ' ' || *text == '_' ? '-' : tolower(*text);
	}
	*word = '\0';
	return true;
}

/* A name's hyphens may be left out, as in "RoCEv2". */
static bool spells(const char *word, const char *name)
{
	for (; *name; name++)
		if (*word == *name)
			word++;
		else if (*name != '-')
			return false;
	return !*word;
}

/**
 * rdma_protocol_name() - a protocol's name, such as "roce-v2"
 * @protocol: any value
 *
 * Context: Any.
 * Return: The name; "none" for RDMA_PROTO_UNSPEC, "unknown" if out of range.
 */
const char *rdma_protocol_name(enum rdma_protocol protocol)
{
	return protocol < RDMA_PROTO_COUNT ? protocol_names[protocol] : "unknown";
}
EXPORT_SYMBOL_GPL(rdma_protocol_name);

/**
 * rdma_protocol_parse() - read a protocol's name as a user types it
 * @text: the name; it need not end in a NUL
 * @len: its length, at most 64
 *
 * Letter case and surrounding white space do not matter. A hyphen may be a
 * space, an underscore or nothing. "IB/RoCE v1" and "IBoE" mean RoCE v1, and
 * RoCE's versions may stand alone, as in "v2" or "2".
 *
 * Context: Any.
 * Return: An &enum rdma_protocol other than RDMA_PROTO_UNSPEC, or -EINVAL.
 */
int rdma_protocol_parse(const char *text, size_t len)
{
	char word[MAX_TYPED_LEN + 1];
	int i;

	if (!normalize(word, text, len))
		return -EINVAL;

	for (i = RDMA_PROTO_IB; i < RDMA_PROTO_COUNT; i++)
		if (spells(word, protocol_names[i]))
			return i;
	for (i = 0; i < ARRAY_SIZE(protocol_aliases); i++)
		if (spells(word, protocol_aliases[i].name))
			return protocol_aliases[i].protocol;
	return -EINVAL;
}
EXPORT_SYMBOL_GPL(rdma_protocol_parse);

/**
 * rdma_cap_name() - a capability's name, such as "ib-address"
 * @cap: one RDMA_CAP_* bit
 *
 * Context: Any.
 * Return: The name, or "unknown" for anything but one known bit.
 */
const char *rdma_cap_name(u64 cap)
{
	if (!(cap & RDMA_CAPS_ALL) || (cap & (cap - 1)))
		return "unknown";
	return cap_names[__ffs64(cap)];
}
EXPORT_SYMBOL_GPL(rdma_cap_name);

/**
 * rdma_cap_parse() - read a capability's name as a user types it
 * @text: the name, in any form that rdma_protocol_parse() would allow
 * @len: its length, at most 64
 *
 * Context: Any.
 * Return: One RDMA_CAP_* bit, or 0 if there is no such capability.
 */
u64 rdma_cap_parse(const char *text, size_t len)
{
	char word[MAX_TYPED_LEN + 1];
	int bit;

	if (!normalize(word, text, len))
		return 0;

	for (bit = 0; bit < ARRAY_SIZE(cap_names); bit++)
		if (spells(word, cap_names[bit]))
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

static int print_names(char *buf, size_t size, int len, const char * const *names, u64 set,
		       const char *separator)
{
	for (; set; set &= set - 1)
		len += scnprintf(buf + len, size - len, "%s%s", names[__ffs64(set)],
				 set & (set - 1) ? separator : "");
	return len;
}

int rdma_caps_print(char *buf, size_t size, int len, u64 caps, const char *separator)
{
	return print_names(buf, size, len, cap_names, caps & RDMA_CAPS_ALL, separator);
}

int rdma_protocols_print(char *buf, size_t size, int len, u32 protocols, const char *separator)
{
	return print_names(buf, size, len, protocol_names, protocols & RDMA_PROTOS_ALL, separator);
}
