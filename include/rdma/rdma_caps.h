/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_H
#define RDMA_CAPS_H

/* The rdma-caps tool compiles the rules too, and brings its own types for them. */
#ifdef __KERNEL__
#include <linux/bits.h>
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <rdma/ib_verbs.h>

/*
 * Consumers compile in the layouts of these headers, and symbol versions neither
 * cover them all nor exist on every kernel. So the exports lie in this namespace,
 * which changes with any layout: the loader refuses a module built for another.
 * They compile in ib_core's layouts too, so the build adds a tag for a vendor's.
 */
#define RDMA_CAPS_ABI	RDMA_CAPS_4
#ifndef RDMA_CAPS_STACK_TAG
#define RDMA_CAPS_STACK_TAG
#endif
#define RDMA_CAPS_NAMESPACE	__PASTE(RDMA_CAPS_ABI, RDMA_CAPS_STACK_TAG)
MODULE_INFO(import_ns, __stringify(RDMA_CAPS_NAMESPACE));
#endif

/**
 * DOC: The port's record
 *
 * When a device registers, rdma_caps.ko derives one record for each of its
 * ports. The record is an immutable value: copy it, keep it, and test it in
 * any context. It cannot dangle::
 *
 *	struct rdma_caps caps = rdma_port_caps(device, port);
 *
 *	if (cap_ib_sa(caps))
 *		...
 *
 * The record is there from before any &struct ib_client's add() until after the
 * last remove(), in whatever order the clients registered.
 */

/**
 * enum rdma_protocol - what a port can put on the wire
 * @RDMA_PROTO_UNSPEC: none, or "the port's default" as an argument
 * @RDMA_PROTO_IB: InfiniBand
 * @RDMA_PROTO_OPA: Omni-Path
 * @RDMA_PROTO_ROCE_V1: the InfiniBand transport in Ethernet frames
 * @RDMA_PROTO_ROCE_V2: the InfiniBand transport in UDP datagrams
 * @RDMA_PROTO_IWARP: RDMA over TCP
 * @RDMA_PROTO_USNIC: usNIC in Ethernet frames
 * @RDMA_PROTO_USNIC_UDP: usNIC in UDP datagrams
 * @RDMA_PROTO_EFA: the Elastic Fabric Adapter's own
 * @RDMA_PROTO_RAW_ETH: Ethernet frames that the caller builds
 * @RDMA_PROTO_COUNT: one more than the highest value
 */
enum rdma_protocol {
	RDMA_PROTO_UNSPEC,
	RDMA_PROTO_IB,
	RDMA_PROTO_OPA,
	RDMA_PROTO_ROCE_V1,
	RDMA_PROTO_ROCE_V2,
	RDMA_PROTO_IWARP,
	RDMA_PROTO_USNIC,
	RDMA_PROTO_USNIC_UDP,
	RDMA_PROTO_EFA,
	RDMA_PROTO_RAW_ETH,
	RDMA_PROTO_COUNT
};

#define RDMA_PROTOS_ALL		GENMASK(RDMA_PROTO_COUNT - 1, RDMA_PROTO_IB)
#define RDMA_PROTOS_ROCE	(BIT(RDMA_PROTO_ROCE_V1) | BIT(RDMA_PROTO_ROCE_V2))

/**
 * enum rdma_framing - what carries a protocol's packets
 * @RDMA_FRAMING_NONE: not a protocol
 * @RDMA_FRAMING_NATIVE: a link layer of its own
 * @RDMA_FRAMING_ETHERTYPE: Ethernet frames, without IP
 * @RDMA_FRAMING_UDP: UDP over IPv4 or IPv6
 * @RDMA_FRAMING_TCP: TCP over IPv4 or IPv6
 */
enum rdma_framing {
	RDMA_FRAMING_NONE,
	RDMA_FRAMING_NATIVE,
	RDMA_FRAMING_ETHERTYPE,
	RDMA_FRAMING_UDP,
	RDMA_FRAMING_TCP,
};

#define IB_MGMT_PROTO_SM	BIT(0)
#define IB_MGMT_PROTO_SA	BIT(1)
#define IB_MGMT_PROTO_GS	BIT(2)
#define IB_MGMT_PROTO_CM	BIT(3)
#define IB_MGMT_PROTO_IW_CM	BIT(4)
#define IB_MGMT_PROTO_OPA	BIT(5)

enum {
#define RDMA_CAP(cap, ...)	__##cap##_INDEX,
#include <rdma/rdma_cap_list.h>
	RDMA_CAP_COUNT
};

#define RDMA_CAPS_ALL		GENMASK_ULL(RDMA_CAP_COUNT - 1, 0)
#define RDMA_CAPS_MGMT		(RDMA_CAP_IB_SMI | RDMA_CAP_IB_SA | RDMA_CAP_IB_GS | \
				 RDMA_CAP_IB_CM | RDMA_CAP_IW_CM | RDMA_CAP_OPA_MAD)
#define RDMA_CAPS_ADDRESSING	(RDMA_CAP_IB_ADDRESS | RDMA_CAP_OPA_ADDRESS | \
				 RDMA_CAP_ROCE_V1_ADDRESS | RDMA_CAP_ROCE_V2_ADDRESS | \
				 RDMA_CAP_TCP_ADDRESS | RDMA_CAP_AF_IB | RDMA_CAP_GRH_REQUIRED)
#define RDMA_CAPS_VERBS		(RDMA_CAPS_ALL & ~RDMA_CAPS_MGMT & ~RDMA_CAPS_ADDRESSING)

#define RDMA_CAPS_PROTOCOL_SHIFT	48

/* What IPoIB sends to a driver that has LSO and states no limit. */
#define RDMA_DEFAULT_MAX_LSO	65536

/**
 * struct rdma_caps - what a port is and can do
 * @bits: RDMA_CAP_* bits, and above them the set of protocols
 */
struct rdma_caps {
	u64 bits;
};

#define RDMA_CAP(cap, test, ...) \
	static_assert(BIT_ULL(__##cap##_INDEX) == (cap), "a capability is out of order"); \
	static inline bool test(struct rdma_caps caps) \
	{ return caps.bits & BIT_ULL(__##cap##_INDEX); }
#include <rdma/rdma_cap_list.h>

/**
 * cap_lid_address() - peers have LIDs of either width
 * @caps: the port's record
 *
 * Return: Whether a ULP finds this port behind an IPoIB netdev, not an Ethernet one.
 */
static inline bool cap_lid_address(struct rdma_caps caps)
{
	return caps.bits & (RDMA_CAP_IB_ADDRESS | RDMA_CAP_OPA_ADDRESS);
}

/**
 * cap_roce_address() - peers are reached by either RoCE version
 * @caps: the port's record
 *
 * Return: Whether a ULP's GIDs are the IP addresses of Ethernet netdevs.
 */
static inline bool cap_roce_address(struct rdma_caps caps)
{
	return caps.bits & (RDMA_CAP_ROCE_V1_ADDRESS | RDMA_CAP_ROCE_V2_ADDRESS);
}

/**
 * rdma_protocols() - the protocols that a port speaks
 * @caps: the port's record
 *
 * Return: BIT() of each &enum rdma_protocol. The set may be empty.
 */
static inline u32 rdma_protocols(struct rdma_caps caps)
{
	return caps.bits >> RDMA_CAPS_PROTOCOL_SHIFT;
}

/**
 * rdma_mgmt_proto() - the management protocols that run on a port
 * @caps: the port's record
 *
 * Return: IB_MGMT_PROTO_* bits.
 */
static inline u32 rdma_mgmt_proto(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAPS_MGMT;
}

#ifdef __KERNEL__
/* The rest of a device's state is private; the look-ups below inline this much. */
struct rdma_caps_record {
	struct hlist_node hash;
	const struct ib_device *device;
	u32 last_port;
	struct rdma_caps any_port;
	struct rdma_caps ports[];
};

/* ib_core hands out indexes in sequence, so a chain is nearly always one long. */
#define RDMA_CAPS_BUCKETS	4096
extern struct hlist_head rdma_caps_records[RDMA_CAPS_BUCKETS];

/* The caller has preemption off, which costs less than preemptible RCU's calls. */
static __always_inline struct rdma_caps_record *
__rdma_caps_record(const struct ib_device *device)
{
	struct rdma_caps_record *record;
	struct hlist_head *bucket;

	if (unlikely(!device))
		return NULL;

	bucket = &rdma_caps_records[device->index % RDMA_CAPS_BUCKETS];
	hlist_for_each_entry_rcu(record, bucket, hash)
		if (likely(record->device == device))
			return record;
	return NULL;
}

/**
 * rdma_port_caps() - look up a port's record
 * @device: any device, or NULL
 * @port: any number
 *
 * Context: Any. Takes no lock and writes no shared memory.
 * Return: The record, which is empty for an unknown device or a bad port.
 */
static __always_inline struct rdma_caps rdma_port_caps(const struct ib_device *device, u32 port)
{
	const struct rdma_caps_record *record;
	struct rdma_caps caps = {};

	rcu_read_lock_sched();
	record = __rdma_caps_record(device);
	if (likely(record && port <= record->last_port))
		caps = record->ports[port];
	rcu_read_unlock_sched();
	return caps;
}

/**
 * rdma_device_caps() - what any of a device's ports can do
 * @device: any device, or NULL
 *
 * For checks that have no port, such as a wildcard listener's.
 *
 * Context: Any. Takes no lock and writes no shared memory.
 * Return: The union of the ports' records; empty for an unknown device.
 */
static __always_inline struct rdma_caps rdma_device_caps(const struct ib_device *device)
{
	const struct rdma_caps_record *record;
	struct rdma_caps caps = {};

	rcu_read_lock_sched();
	record = __rdma_caps_record(device);
	if (likely(record))
		caps = record->any_port;
	rcu_read_unlock_sched();
	return caps;
}
#endif /* __KERNEL__ */

const char *rdma_protocol_name(enum rdma_protocol protocol);
int rdma_protocol_parse(const char *text, size_t len);
enum rdma_framing rdma_protocol_framing(enum rdma_protocol protocol);
bool rdma_protocol_routable(enum rdma_protocol protocol);
bool rdma_protocol_connects(enum rdma_protocol protocol);
const char *rdma_cap_name(u64 cap);
u64 rdma_cap_parse(const char *text, size_t len);
bool rdma_name_matches(const char *text, size_t len, const char *name);

bool rdma_may_choose_protocol(const struct cred *cred);
enum rdma_protocol rdma_default_protocol(const struct ib_device *device, u32 port);
int rdma_set_default_protocol(const struct ib_device *device, u32 port,
			      enum rdma_protocol protocol, const struct cred *cred);
int rdma_choose_protocol(const struct ib_device *device, u32 port,
			 enum rdma_protocol protocol, const struct cred *cred);
u32 rdma_max_lso(const struct ib_device *device, u32 port, enum rdma_protocol protocol,
		 enum ib_qp_type qp_type);

#endif /* RDMA_CAPS_H */
