// SPDX-License-Identifier: GPL-2.0
/* Holding a port against a ULP's needs, and saying why it falls short. */

#include "rules.h"

/**
 * rdma_needs_validate() - check a declaration itself
 * @needs: the declaration
 *
 * Context: Any.
 * Return: 0, or -EINVAL if it has no name or a bit that is no RDMA_CAP_*.
 */
int rdma_needs_validate(const struct rdma_needs *needs)
{
	if (!needs || !needs->name || !needs->name[0] ||
	    ((needs->required | needs->any_of | needs->optional) & ~RDMA_CAPS_ALL))
		return -EINVAL;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_needs_validate);

/* 0 if the needs are met; otherwise more for each one that is not. */
unsigned int caps_shortfall(const struct rdma_verdict *verdict)
{
	bool met = !verdict->missing && !verdict->missing_any_of;

	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++)
		if (verdict->actual[limit] < verdict->wanted[limit])
			met = false;
	return met ? 0 : 1 + hweight64(verdict->missing) + !!verdict->missing_any_of;
}

bool caps_meets_needs(const struct caps_port_facts *port, const struct rdma_needs *needs,
		      struct rdma_verdict *verdict)
{
	*verdict = (struct rdma_verdict){
		.missing	= needs->required & ~port->caps.bits,
		.missing_any_of	= needs->any_of & port->caps.bits ? 0 : needs->any_of,
		.granted	= needs->optional & port->caps.bits,
	};
	memcpy(verdict->wanted, needs->min, sizeof(verdict->wanted));

	/* The limits are the device's: a port that cannot use one has none of it. */
	if (cap_kernel_verbs(port->caps))
		memcpy(verdict->actual, port->limits, sizeof(verdict->actual));
	if (!cap_fast_reg(port->caps))
		verdict->actual[RDMA_LIMIT_FAST_REG_PAGES] = 0;
	if (!cap_rdma_read(port->caps))
		verdict->actual[RDMA_LIMIT_READ_SGE] = 0;
	if (!cap_srq(port->caps))
		verdict->actual[RDMA_LIMIT_SRQ_WR] = 0;
	return !caps_shortfall(verdict);
}

static void print_clause(struct seq_buf *text, const char **separator, const char *lead, u64 caps)
{
	if (!caps)
		return;
	seq_buf_printf(text, "%s%s ", *separator, lead);
	caps_print_caps(text, caps, ", ");
	*separator = "; ";
}

void caps_print_verdict(struct seq_buf *text, const struct rdma_verdict *verdict)
{
	const char *separator = "";

	if (!caps_shortfall(verdict)) {
		seq_buf_printf(text, "met");
		separator = "; ";
	}
	print_clause(text, &separator, "missing", verdict->missing);
	print_clause(text, &separator, "missing one of", verdict->missing_any_of);
	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++) {
		if (verdict->actual[limit] >= verdict->wanted[limit])
			continue;
		seq_buf_printf(text, "%s%s: needs %u, has %u", separator, rdma_limit_name(limit),
			       verdict->wanted[limit], verdict->actual[limit]);
		separator = "; ";
	}
	print_clause(text, &separator, "granted", verdict->granted);
}

/**
 * rdma_verdict_text() - a verdict as one line of text
 * @verdict: from rdma_needs_check()
 * @buf: for the line, which is cut short if it does not fit
 * @size: the size of @buf, at least 1; RDMA_VERDICT_LEN suffices
 *
 * Such as "missing sa, ud; missing one of cm, iw-cm; send-sge: needs 4, has 3",
 * or "met; granted rc, lso".
 *
 * Context: Any.
 * Return: @buf.
 */
const char *rdma_verdict_text(const struct rdma_verdict *verdict, char *buf, size_t size)
{
	struct seq_buf text = caps_text(buf, size);

	caps_print_verdict(&text, verdict);
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_verdict_text);
