// SPDX-License-Identifier: GPL-2.0
/* A registered port's verdict on a ULP's needs, and the report of a refusal. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "caps.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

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
	struct caps_port_facts facts;
	bool known, met;

	if (rdma_needs_validate(needs))
		return -EINVAL;

	known = caps_read_port(device, port, &facts);
	met = caps_meets_needs(&facts, needs, verdict);
	if (!known)
		return -ENODEV;
	return met ? 0 : -EOPNOTSUPP;
}
EXPORT_SYMBOL_GPL(rdma_needs_evaluate);

static const char *escaped_name(const struct ib_device *device, char *buf, size_t size)
{
	snprintf(buf, size, CAPS_NAME_FMT, caps_name_len(device->name), device->name);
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
