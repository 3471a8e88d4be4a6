/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_NEEDS_H
#define RDMA_NEEDS_H

#include <rdma/rdma_caps.h>

/**
 * DOC: Needs
 *
 * A ULP declares what it needs, never which standard it expects: there is no
 * bit for a protocol. rdma_needs_met() is the quick test. rdma_needs_check()
 * adds the numeric minimums, and explains a refusal to the caller, the
 * ``rdma_caps:rdma_needs_refused`` tracepoint and the debug log.
 */

/**
 * enum rdma_limit - a device's limit that a ULP may need a minimum of
 * @RDMA_LIMIT_SEND_SGE: scatter/gather entries in a send
 * @RDMA_LIMIT_RECV_SGE: scatter/gather entries in a receive
 * @RDMA_LIMIT_WR: work requests in a queue
 * @RDMA_LIMIT_FAST_REG_PAGES: pages in a fast registration
 * @RDMA_LIMIT_READ_DEPTH: RDMA reads that a QP can have outstanding
 * @RDMA_LIMIT_RESPONDER_DEPTH: RDMA reads of its peer's that a QP can serve at once
 * @RDMA_LIMIT_READ_SGE: scatter/gather entries in an RDMA read
 * @RDMA_LIMIT_CQE: entries in a completion queue
 * @RDMA_LIMIT_SRQ_WR: work requests in a shared receive queue
 * @RDMA_LIMIT_COUNT: the number of limits
 */
enum rdma_limit {
	RDMA_LIMIT_SEND_SGE,
	RDMA_LIMIT_RECV_SGE,
	RDMA_LIMIT_WR,
	RDMA_LIMIT_FAST_REG_PAGES,
	RDMA_LIMIT_READ_DEPTH,
	RDMA_LIMIT_RESPONDER_DEPTH,
	RDMA_LIMIT_READ_SGE,
	RDMA_LIMIT_CQE,
	RDMA_LIMIT_SRQ_WR,
	RDMA_LIMIT_COUNT
};

/**
 * struct rdma_needs - what a ULP needs of a port
 * @name: the ULP, as administrators know it: shorter than RDMA_NEEDS_NAME_LEN
 * @required: RDMA_CAP_* bits, all of which the port must have
 * @any_of: RDMA_CAP_* bits, one of which the port must have, unless 0
 * @optional: RDMA_CAP_* bits that the ULP uses where it can
 * @min: the least that will do, by &enum rdma_limit
 */
struct rdma_needs {
	const char *name;
	u64 required;
	u64 any_of;
	u64 optional;
	u32 min[RDMA_LIMIT_COUNT];
};

/* For &rdma_needs.any_of: what the RDMA CM connects with. */
#define RDMA_CAPS_ANY_CM	(RDMA_CAP_IB_CM | RDMA_CAP_IW_CM)

#define RDMA_NEEDS_NAME_LEN	32

/**
 * struct rdma_verdict - how a port measures up to a declaration
 * @missing: the required bits that the port lacks
 * @missing_any_of: the whole of &rdma_needs.any_of if the port has none, else 0
 * @granted: the optional bits that the port has
 * @wanted: the declaration's minimums
 * @actual: the port's limits; one is unmet if it is less than in @wanted
 */
struct rdma_verdict {
	u64 missing;
	u64 missing_any_of;
	u64 granted;
	u32 wanted[RDMA_LIMIT_COUNT];
	u32 actual[RDMA_LIMIT_COUNT];
};

/* Room for a verdict that names every capability and every limit. */
#define RDMA_VERDICT_LEN	832

/**
 * rdma_needs_met() - whether a port has the capabilities that a ULP needs
 * @caps: the port's record
 * @needs: the declaration; a constant one folds into a mask
 *
 * Context: Any. Reports nothing.
 * Return: Whether the bits suffice. &rdma_needs.min is not looked at.
 */
static __always_inline bool rdma_needs_met(struct rdma_caps caps, const struct rdma_needs *needs)
{
	return !(needs->required & ~caps.bits) && (!needs->any_of || (needs->any_of & caps.bits));
}

int rdma_needs_evaluate(const struct ib_device *device, u32 port,
			const struct rdma_needs *needs, struct rdma_verdict *verdict);
int rdma_needs_check(const struct ib_device *device, u32 port,
		     const struct rdma_needs *needs, struct rdma_verdict *verdict);
int rdma_needs_check_device(const struct ib_device *device, const struct rdma_needs *needs);
const char *rdma_verdict_text(const struct rdma_verdict *verdict, char *buf, size_t size);
const char *rdma_limit_name(enum rdma_limit limit);
int rdma_needs_validate(const struct rdma_needs *needs);

int rdma_needs_register(const struct rdma_needs *needs);
void rdma_needs_unregister(const struct rdma_needs *needs);
int rdma_needs_register_client(const struct rdma_needs *needs, struct ib_client *client);
void rdma_needs_unregister_client(const struct rdma_needs *needs, struct ib_client *client);

#endif /* RDMA_NEEDS_H */
