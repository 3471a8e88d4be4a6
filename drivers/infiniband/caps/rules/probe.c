// SPDX-License-Identifier: GPL-2.0
/* What a probe sends, when it sends it, and what the answers mean. */

#include "probe.h"

#define MAD_BASE_VERSION	1
#define MAD_GET			0x01
#define MAD_GET_RESPONSE	0x81
#define MAD_CLASS_PORT_INFO	0x0001
#define MAD_PATH_RECORD		0x0035
#define MAD_RMPP_ACTIVE		BIT(0)

/* Of a path: both GIDs, that it is reversible, how many to give, and the P_Key. */
#define PATH_COMPONENTS		(BIT(2) | BIT(3) | BIT(11) | BIT(12) | BIT(13))
#define PATH_ONE_REVERSIBLE	0x81

/* A peer can take a second to find its own next hop, so silence is given two. */
#define SILENT_TRIES		4
#define SILENT_INTERVAL_MS	500
/* After a first answer the rest come quickly. Wait longer if the wanted protocol is missing. */
#define MISMATCH_TRIES		2
#define MISMATCH_INTERVAL_MS	150
#define SPARE_TRIES		1
#define SPARE_INTERVAL_MS	15

static_assert(SILENT_TRIES + MISMATCH_TRIES + SPARE_TRIES == CAPS_MAX_TRIES, "queues are sized so");

static const struct {
	const char *name;
	const char *text;
} causes[] = {
	[RDMA_PROBE_OK]		= { "ok", "the peer answers on " },
	[RDMA_PROBE_NO_HOST]	= { "no-host", "no host answers for the next hop's address" },
	[RDMA_PROBE_NO_PATH]	= { "no-path",
		"the subnet manager gives no path to the peer in this partition" },
	[RDMA_PROBE_SILENT]	= { "silent", "the peer does not answer on " },
	[RDMA_PROBE_MISMATCH]	= { "protocol-mismatch", "the peer answers only on " },
};

static void format_get(struct caps_mad *request, u8 class, u8 version, u16 attribute, u64 nonce)
{
	*request = (struct caps_mad){
		.base_version	= MAD_BASE_VERSION,
		.class		= class,
		.class_version	= version,
		.method		= MAD_GET,
		.tid		= cpu_to_be64(nonce),
		.attribute	= cpu_to_be16(attribute),
	};
}

void caps_format_probe(struct caps_mad *request, u64 nonce)
{
	format_get(request, CAPS_PROBE_CLASS, CAPS_PROBE_VERSION, MAD_CLASS_PORT_INFO, nonce);
	request->oui = cpu_to_be32(CAPS_PROBE_OUI);
	/* Without it, ib_mad gives a program no answer that came by RoCE v2 over IPv4. */
	request->rmpp_flags = MAD_RMPP_ACTIVE;
}

void caps_format_path_query(struct caps_mad *request, u64 nonce, const union ib_gid *sgid,
			    const union ib_gid *dgid, u16 pkey)
{
	format_get(request, CAPS_SA_CLASS, CAPS_SA_VERSION, MAD_PATH_RECORD, nonce);
	request->components = cpu_to_be64(PATH_COMPONENTS);
	request->path.sgid = *sgid;
	request->path.dgid = *dgid;
	request->path.reversible_count = PATH_ONE_REVERSIBLE;
	request->path.pkey = cpu_to_be16(pkey | CAPS_PKEY_FULL_MEMBER);
}

/* @len is what arrived. Any status will do: a refusal is an answer too. */
bool caps_mad_answers(const struct caps_mad *reply, size_t len, const struct caps_mad *request)
{
	return len >= sizeof(*reply) && reply->base_version == request->base_version &&
	       reply->class == request->class && reply->method == MAD_GET_RESPONSE &&
	       reply->tid == request->tid && reply->attribute == request->attribute;
}

/* Whether the subnet administrator's @reply has a path. If so, add it to @peer. */
bool caps_read_path(const struct caps_mad *reply, struct rdma_endpoint *peer, u8 *sl)
{
	unsigned int mtu = reply->path.mtu & 0x3f;

	if (reply->status || !reply->path.dlid || !mtu || mtu > 5)
		return false;

	peer->lid = be16_to_cpu(reply->path.dlid);
	peer->grh_required = reply->path.hop_limit;
	peer->mtu = CAPS_MIN_MTU << (mtu - 1);
	*sl = reply->path.sl & 0xf;
	return true;
}

/* Omni-Path has paths of another form, and iWARP has no QP1. */
u32 caps_probed_protocols(struct rdma_caps caps)
{
	return rdma_protocols(caps) & (BIT(RDMA_PROTO_IB) | RDMA_PROTOS_ROCE);
}

struct caps_round caps_round_start(u32 protocols, enum rdma_protocol wanted, u32 now)
{
	return (struct caps_round){
		.wanted		= wanted,
		.asked		= protocols,
		.tries_left	= SILENT_TRIES,
		.interval	= SILENT_INTERVAL_MS,
		.next_try	= now,
	};
}

bool caps_round_is_over(const struct caps_round *round, u32 now)
{
	return round->answers == round->asked || (!round->tries_left && now >= round->next_try);
}

/* The protocols to send by now. */
u32 caps_round_due(struct caps_round *round, u32 now)
{
	if (!round->tries_left || now < round->next_try)
		return 0;

	round->tries_left--;
	round->last_try = now;
	round->next_try = now + round->interval;
	return round->asked & ~round->answers;
}

/* An answer has come by @protocol. The others are always asked again, in case one was lost. */
void caps_round_note(struct caps_round *round, enum rdma_protocol protocol, u32 now)
{
	u32 before = round->answers, took = now - round->last_try;

	round->answers |= BIT(protocol) & round->asked;
	if (round->answers == before || (before && protocol != round->wanted))
		return;

	round->tries_left = protocol == round->wanted ? SPARE_TRIES : MISMATCH_TRIES;
	round->interval = MISMATCH_INTERVAL_MS;
	if (protocol == round->wanted && took < MISMATCH_INTERVAL_MS)
		round->interval = took > SPARE_INTERVAL_MS ? took : SPARE_INTERVAL_MS;
	round->next_try = now + round->interval;
}

struct rdma_probe_result caps_round_verdict(const struct caps_round *round)
{
	struct rdma_probe_result result = { RDMA_PROBE_OK, round->wanted, round->asked,
					    round->answers };

	if (!(round->answers & BIT(round->wanted)))
		result.cause = round->answers ? RDMA_PROBE_MISMATCH : RDMA_PROBE_SILENT;
	return result;
}

/**
 * rdma_probe_text() - a verdict as one line of text
 * @result: from rdma_route_probe()
 * @buf: for the line, which is cut short if it does not fit
 * @size: the size of @buf, at least 1; RDMA_PROBE_TEXT_LEN suffices
 *
 * Such as "the peer answers only on roce-v1, not on roce-v2".
 *
 * Context: Any.
 * Return: @buf.
 */
const char *rdma_probe_text(const struct rdma_probe_result *result, char *buf, size_t size)
{
	struct seq_buf text = caps_text(buf, size);

	seq_buf_printf(&text, "%s", causes[result->cause].text);
	if (result->cause == RDMA_PROBE_SILENT)
		caps_print_protocols(&text, result->asked, " or ");
	caps_print_protocols(&text, result->answers, " and ");
	if (result->cause == RDMA_PROBE_MISMATCH)
		seq_buf_printf(&text, ", not on %s", rdma_protocol_name(result->protocol));
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_probe_text);

/**
 * rdma_probe_cause_name() - a verdict as one word, such as "protocol-mismatch"
 * @cause: any value
 *
 * Context: Any.
 * Return: The name, or "unknown".
 */
const char *rdma_probe_cause_name(enum rdma_probe_cause cause)
{
	return cause < ARRAY_SIZE(causes) ? causes[cause].name : "unknown";
}
EXPORT_SYMBOL_GPL(rdma_probe_cause_name);

/* It takes both RoCE versions, and a UD QP to ask the peer from. */
bool caps_can_fall_back(struct rdma_caps caps)
{
	return (rdma_protocols(caps) & RDMA_PROTOS_ROCE) == RDMA_PROTOS_ROCE &&
	       !((RDMA_CAP_KERNEL_VERBS | RDMA_CAP_UD) & ~caps.bits);
}

/* Returns 1 for on, 0 for off, or -EINVAL. kstrtobool() would take "north" for off. */
int caps_parse_switch(const char *text, size_t len)
{
	static const char * const words[] = {
		"off", "on", "0", "1", "n", "y", "no", "yes", "false", "true",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (rdma_name_matches(text, len, words[i]))
			return i % 2;
	return -EINVAL;
}
