// SPDX-License-Identifier: GPL-2.0
/*
 * A port's record as a function of its facts: generic rules, then the drivers that
 * they misjudge, and last what a driver states for itself.
 */

#include "rules.h"

static_assert(RDMA_CAP_COUNT <= RDMA_CAPS_PROTOCOL_SHIFT, "a record has no room for more");
static_assert(RDMA_PROTO_COUNT <= 16, "records and endpoints have 16 bits for protocols");

/* By bit number. A capability rests only on protocols and on lower bits. */
static const struct capability {
	bool (*test)(struct rdma_caps caps);
	const char *name;
	u64 shown_by;	/* a port has it if it has all of these facts, or any of @or_by */
	u64 rests_on;	/* it is void without one of these bits of the record, and all of @and_on */
	u64 or_by;
	u64 and_on;
} capabilities[RDMA_CAP_COUNT] = {
#define RDMA_CAP(cap, ...) \
	[__##cap##_INDEX] = { __VA_ARGS__ },
#include <rdma/rdma_cap_list.h>
};

#define ON_IWARP	RDMA_CORE_CAP_PROT_IWARP

static const struct quirk {
	u32 driver_id;
	u64 on;		/* it applies to ports with this fact, */
	u64 unless;	/* and without this one */
	u64 set;
	u64 clear;
	u32 completions;	/* WC_* faults */
} quirks[] = {
	/* Nothing shows which RoCE drivers have UC. */
	{ RDMA_DRIVER_MLX4,	FACT_ROCE,	.set = RDMA_CAP_UC },
	{ RDMA_DRIVER_MLX5,	FACT_ROCE,	.set = RDMA_CAP_UC },
	{ RDMA_DRIVER_RXE,	FACT_ROCE,	.set = RDMA_CAP_UC },
	{ COMPAT_DRIVER_IONIC,	FACT_ROCE,	.set = RDMA_CAP_UC },
	/* Its kernel send path refuses the atomics that it advertises. */
	{ RDMA_DRIVER_MLX5,	FACT_IB_TRANSPORT, .unless = FACT_PROGRAM,
	  .clear = RDMA_CAP_ATOMICS },
	/* Without segmentation, it offloads checksums only on its own IPoIB netdev. */
	{ RDMA_DRIVER_MLX5,	FACT_LIDS,	.unless = FACT_UD_TSO, .clear = RDMA_CAP_UD_CSUM },
	/* These advertise what their send paths have no opcode for. */
	{ RDMA_DRIVER_HNS,	FACT_ROCE,	.clear = RDMA_CAP_LOCAL_INV },
	{ RDMA_DRIVER_BNXT_RE,	FACT_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	{ RDMA_DRIVER_VMW_PVRDMA, FACT_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	{ RDMA_DRIVER_IRDMA,	FACT_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	{ COMPAT_DRIVER_IONIC,	FACT_ROCE,	.clear = RDMA_CAP_MASKED_ATOMICS },
	/* Its address handles serve QP1 alone, whose completions lack the source QP. */
	{ RDMA_DRIVER_QEDR,	FACT_ROCE,	.clear = RDMA_CAP_UD,
	  .completions = WC_NO_SRC_QP_ON_QP1 },
	/* RC is for user space only. */
	{ COMPAT_DRIVER_MANA,	FACT_ROCE,	.unless = FACT_PROGRAM, .clear = RDMA_CAP_RC },
	/* It has no kernel verbs, and its datagrams are its own. */
	{ RDMA_DRIVER_EFA,	FACT_PROGRAM,	.set = RDMA_CAP_UD },
	/* Stable kernels took its RoCE mode without the UD and GSI QPs. */
	{ RDMA_DRIVER_ERDMA,	FACT_ROCE,	.unless = FACT_AH_SIZE,
	  .clear = RDMA_CAP_UD | RDMA_CAP_IB_GS | RDMA_CAP_IB_CM },
	/* Immediate data is an extension of iWARP, without a flag. */
	{ RDMA_DRIVER_ERDMA,	ON_IWARP, .set = RDMA_CAP_SEND_IMM | RDMA_CAP_WRITE_IMM },
	{ RDMA_DRIVER_IRDMA,	ON_IWARP, .set = RDMA_CAP_WRITE_IMM },
	/* It asks only for local access to the sink of a read. */
	{ RDMA_DRIVER_SIW,	ON_IWARP, .set = RDMA_CAP_DIRECT_READ },
	/* These report their RoCE mode's atomics in iWARP mode too. */
	{ RDMA_DRIVER_IRDMA,	ON_IWARP, .clear = RDMA_CAP_ATOMICS },
	{ RDMA_DRIVER_QEDR,	ON_IWARP, .clear = RDMA_CAP_ATOMICS },
	/* These never write a completion's VLAN. vmw_pvrdma may set the flag all the same. */
	{ RDMA_DRIVER_BNXT_RE,	.completions = WC_NO_VLAN_ON_UD },
	{ RDMA_DRIVER_ERDMA,	.completions = WC_NO_VLAN },
	{ COMPAT_DRIVER_MANA,	.completions = WC_NO_VLAN },
	{ RDMA_DRIVER_VMW_PVRDMA, .completions = WC_NO_VLAN },
	/* It also stores its hardware's code for the header type, not the core's. */
	{ RDMA_DRIVER_OCRDMA,	.completions = WC_NO_VLAN | WC_WRONG_HEADER_TYPE },
};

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
	return capabilities[__ffs64(cap)].name;
}
EXPORT_SYMBOL_GPL(rdma_cap_name);

static bool has_all(u64 bits, u64 wanted)
{
	return (bits & wanted) == wanted;
}

/* The capabilities among @bits that lack what they rest on, directly or not. */
static u64 unfounded(u64 bits)
{
	u64 founded = bits;

	for (int bit = 0; bit < RDMA_CAP_COUNT; bit++) {
		const struct capability *cap = &capabilities[bit];

		if (cap->rests_on && !((founded & cap->rests_on) && has_all(founded, cap->and_on)))
			founded &= ~BIT_ULL(bit);
	}
	return bits & ~founded;
}

struct rdma_caps caps_derive(u64 facts, u32 driver_id)
{
	u64 bits = 0;

	for (int protocol = RDMA_PROTO_UNSPEC + 1; protocol < RDMA_PROTO_COUNT; protocol++) {
		const struct caps_protocol *row = &caps_protocols[protocol];

		if (has_all(facts, row->shown_by) && !(facts & row->hidden_by) &&
		    (!row->driver_id || row->driver_id == driver_id)) {
			bits |= BIT_ULL(RDMA_CAPS_PROTOCOL_SHIFT + protocol);
			facts |= row->traits;
		}
	}

	for (int bit = 0; bit < RDMA_CAP_COUNT; bit++)
		if (has_all(facts, capabilities[bit].shown_by) || (facts & capabilities[bit].or_by))
			bits |= BIT_ULL(bit);

	for (const struct quirk *row = quirks; row < quirks + ARRAY_SIZE(quirks); row++)
		if (row->driver_id == driver_id && (facts & row->on) && !(facts & row->unless))
			bits = (bits | row->set) & ~row->clear;

	/* Ops and attributes are the device's: drop what this port cannot use of them. */
	return (struct rdma_caps){ bits & ~(unfounded(bits) & RDMA_CAPS_VERBS) };
}
EXPORT_SYMBOL_IF_KUNIT(caps_derive);

u32 caps_completion_faults(u32 driver_id)
{
	u32 faults = 0;

	for (const struct quirk *quirk = quirks; quirk < quirks + ARRAY_SIZE(quirks); quirk++)
		if (quirk->driver_id == driver_id)
			faults |= quirk->completions;
	return faults;
}

static bool has_stray_lso_limit(const struct rdma_protocol_attr *attr)
{
	u32 with_lso = attr->verbs & RDMA_CAP_LSO ? attr->protocols : 0;

	for (int protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++)
		if (attr->max_lso[protocol] && !(with_lso & BIT(protocol)))
			return true;
	return false;
}

/* Replace the derived @caps by a driver's statement. If that is unsound, say what it @states. */
bool caps_take_statement(struct rdma_caps *caps, const struct rdma_protocol_attr *attr,
			 struct seq_buf *states)
{
	u64 stated = (u64)attr->protocols << RDMA_CAPS_PROTOCOL_SHIFT | attr->mgmt_proto |
		     attr->addressing | attr->verbs;
	u64 unserved = stated & ~caps->bits & (RDMA_CAPS_MGMT | RDMA_CAP_KERNEL_VERBS);
	u64 baseless = unfounded(stated) & ~caps->bits;

	if ((attr->protocols & ~RDMA_PROTOS_ALL) || (attr->mgmt_proto & ~RDMA_CAPS_MGMT) ||
	    (attr->addressing & ~RDMA_CAPS_ADDRESSING) || (attr->verbs & ~RDMA_CAPS_VERBS))
		seq_buf_printf(states, "an unknown or misplaced bit");
	else if (unserved)
		seq_buf_printf(states, "%s, which ib_core will not serve",
			       rdma_cap_name(unserved & -unserved));
	else if (baseless)
		seq_buf_printf(states, "%s without what that rests on",
			       rdma_cap_name(baseless & -baseless));
	else if (has_stray_lso_limit(attr))
		seq_buf_printf(states, "an LSO limit where it has no LSO");

	caps->bits = seq_buf_used(states) ? 0 : stated & ~unfounded(stated);
	return !seq_buf_used(states);
}
