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

static const char *escaped(const char *name, char *buf, size_t size)
{
	snprintf(buf, size, CAPS_NAME_FMT, caps_name_len(name), name);
	return buf;
}

void caps_trace_refusal(const char *ulp, const char *device, u32 port, const char *reason)
{
	char name[4 * IB_DEVICE_NAME_MAX];

	if (trace_rdma_needs_refused_enabled())
		trace_rdma_needs_refused(ulp, escaped(device, name, sizeof(name)), port, reason);
}

/* Formats nothing unless someone listens: pr_debug() evaluates its arguments only then. */
static noinline_for_stack void report_refusal(const struct ib_device *device, u32 port,
					      const struct rdma_needs *needs,
					      const struct rdma_verdict *verdict)
{
	char reason[CAPS_REASON_LEN];

	if (trace_rdma_needs_refused_enabled())
		caps_trace_refusal(needs->name, device->name, port,
				   rdma_verdict_text(verdict, reason, sizeof(reason)));
	pr_debug("%s refuses " CAPS_NAME_FMT "/%u: %s\n", needs->name, caps_name_len(device->name),
		 device->name, port, rdma_verdict_text(verdict, reason, sizeof(reason)));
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

/**
 * rdma_needs_check_device() - decide whether a ULP can use any port of a device
 * @device: a registered device
 * @needs: the declaration
 *
 * For the top of a client's add(). If it can use none, each port's refusal is
 * reported as by rdma_needs_check().
 *
 * Context: Any.
 * Return: 0 if it can, or else as rdma_needs_check().
 */
int rdma_needs_check_device(const struct ib_device *device, const struct rdma_needs *needs)
{
	struct rdma_verdict verdict;
	int err = -ENODEV;
	u32 port;

	rdma_for_each_port(device, port)
		if (!rdma_needs_evaluate(device, port, needs, &verdict))
			return 0;
	rdma_for_each_port(device, port)
		err = rdma_needs_check(device, port, needs, &verdict);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_needs_check_device);
