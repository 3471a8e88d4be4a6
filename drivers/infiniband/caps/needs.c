// SPDX-License-Identifier: GPL-2.0
/* Holding a port against a ULP's needs, and saying why it falls short. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "caps_priv.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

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

/* The attributes are device-wide: a port that cannot use one has none of it. */
static void read_limits(const struct ib_device *device, struct rdma_caps caps, u32 *limits)
{
	if (cap_kernel_verbs(caps)) {
		limits[RDMA_LIMIT_SEND_SGE] = device->attrs.max_send_sge;
		limits[RDMA_LIMIT_RECV_SGE] = device->attrs.max_recv_sge;
		limits[RDMA_LIMIT_WR] = device->attrs.max_qp_wr;
	}
	if (cap_fast_reg(caps))
		limits[RDMA_LIMIT_FAST_REG_PAGES] = device->attrs.max_fast_reg_page_list_len;
}

static bool verdict_met(const struct rdma_verdict *verdict)
{
	int limit;

	for (limit = 0; limit < RDMA_LIMIT_COUNT; limit++)
		if (verdict->actual[limit] < verdict->wanted[limit])
			return false;
	return !verdict->missing && !verdict->missing_any_of;
}

/**
 * rdma_needs_evaluate() - rdma_needs_check() without the report
 * @device: any device, or NULL
 * @port: any number
 * @needs: the declaration
 * @verdict: filled in, unless @needs is invalid
 *
 * For a caller that only asks, and turns nothing down.
 *
 * Context: Any.
 * Return: As rdma_needs_check().
 */
int rdma_needs_evaluate(const struct ib_device *device, u32 port,
			const struct rdma_needs *needs, struct rdma_verdict *verdict)
{
	struct rdma_caps caps;
	bool known;

	if (rdma_needs_validate(needs))
		return -EINVAL;

	rcu_read_lock_sched();
	known = rdma_caps_find_port(device, port, &caps);
	rcu_read_unlock_sched();

	*verdict = (struct rdma_verdict){
		.missing	= needs->required & ~caps.bits,
		.missing_any_of	= needs->any_of & caps.bits ? 0 : needs->any_of,
		.granted	= needs->optional & caps.bits,
	};
	memcpy(verdict->wanted, needs->min, sizeof(verdict->wanted));
	if (!known)
		return -ENODEV;

	read_limits(device, caps, verdict->actual);
	return verdict_met(verdict) ? 0 : -EOPNOTSUPP;
}
EXPORT_SYMBOL_GPL(rdma_needs_evaluate);

static int print_clause(char *buf, size_t size, int len, const char *lead, u64 caps)
{
	if (!caps)
		return len;
	len += scnprintf(buf + len, size - len, "%s%s ", len ? "; " : "", lead);
	return rdma_caps_print(buf, size, len, caps, ", ");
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
	int len = scnprintf(buf, size, "%s", verdict_met(verdict) ? "met" : "");
	int limit;

	len = print_clause(buf, size, len, "missing", verdict->missing);
	len = print_clause(buf, size, len, "missing one of", verdict->missing_any_of);
	for (limit = 0; limit < RDMA_LIMIT_COUNT; limit++)
		if (verdict->actual[limit] < verdict->wanted[limit])
			len += scnprintf(buf + len, size - len, "%s%s: needs %u, has %u",
					 len ? "; " : "", rdma_limit_name(limit),
					 verdict->wanted[limit], verdict->actual[limit]);
	print_clause(buf, size, len, "granted", verdict->granted);
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_verdict_text);

static const char *escaped_name(const struct ib_device *device, char *buf, size_t size)
{
	snprintf(buf, size, CAPS_NAME_FMT, caps_name_len(device), device->name);
	return buf;
}

/* Formats nothing unless someone listens: pr_debug() evaluates its arguments only then. */
static noinline_for_stack void report_refusal(const struct ib_device *device, u32 port,
					      const struct rdma_needs *needs,
					      const struct rdma_verdict *verdict)
{
	char name[4 * IB_DEVICE_NAME_MAX], reason[RDMA_VERDICT_LEN];

	if (trace_rdma_needs_refused_enabled())
		trace_rdma_needs_refused(needs->name, escaped_name(device, name, sizeof(name)),
					 port, rdma_verdict_text(verdict, reason, sizeof(reason)));
	pr_debug("%s refuses %s/%u: %s\n", needs->name, escaped_name(device, name, sizeof(name)),
		 port, rdma_verdict_text(verdict, reason, sizeof(reason)));
}

/**
 * rdma_needs_check() - decide whether a ULP can use a port
 * @device: any device, or NULL
 * @port: any number
 * @needs: the declaration
 * @verdict: gets every unmet need and the optional ones granted; may be NULL
 *
 * A refusal fires the rdma_needs_refused tracepoint and a debug message.
 *
 * Context: Any.
 * Return: 0 if it can; -EOPNOTSUPP if the port falls short; -ENODEV if the port
 * is unknown; -EINVAL if rdma_needs_validate() refuses @needs.
 */
int rdma_needs_check(const struct ib_device *device, u32 port,
		     const struct rdma_needs *needs, struct rdma_verdict *verdict)
{
	struct rdma_verdict unwanted;
	int err;

	verdict = verdict ?: &unwanted;
	err = rdma_needs_evaluate(device, port, needs, verdict);
	if (err == -EOPNOTSUPP)
		report_refusal(device, port, needs, verdict);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_needs_check);
