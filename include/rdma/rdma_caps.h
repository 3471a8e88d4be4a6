/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_H
#define RDMA_CAPS_H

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
#define RDMA_CAPS_ABI	RDMA_CAPS_2
#ifndef RDMA_CAPS_STACK_TAG
#define RDMA_CAPS_STACK_TAG
#endif
#define RDMA_CAPS_NAMESPACE	__PASTE(RDMA_CAPS_ABI, RDMA_CAPS_STACK_TAG)
MODULE_INFO(import_ns, __stringify(RDMA_CAPS_NAMESPACE));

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

/* Consumers compile these bits in: append, never renumber. */
#define RDMA_CAP_IB_SMI		((u64)IB_MGMT_PROTO_SM)
#define RDMA_CAP_IB_SA		((u64)IB_MGMT_PROTO_SA)
#define RDMA_CAP_IB_GS		((u64)IB_MGMT_PROTO_GS)
#define RDMA_CAP_IB_CM		((u64)IB_MGMT_PROTO_CM)
#define RDMA_CAP_IW_CM		((u64)IB_MGMT_PROTO_IW_CM)
#define RDMA_CAP_OPA_MAD	((u64)IB_MGMT_PROTO_OPA)
#define RDMA_CAP_IB_ADDRESS	BIT_ULL(6)
#define RDMA_CAP_OPA_ADDRESS	BIT_ULL(7)
#define RDMA_CAP_ROCE_V1_ADDRESS	BIT_ULL(8)
#define RDMA_CAP_ROCE_V2_ADDRESS	BIT_ULL(9)
#define RDMA_CAP_TCP_ADDRESS	BIT_ULL(10)
#define RDMA_CAP_AF_IB		BIT_ULL(11)
#define RDMA_CAP_GRH_REQUIRED	BIT_ULL(12)
#define RDMA_CAP_KERNEL_VERBS	BIT_ULL(13)
#define RDMA_CAP_RC		BIT_ULL(14)
#define RDMA_CAP_UC		BIT_ULL(15)
#define RDMA_CAP_UD		BIT_ULL(16)
#define RDMA_CAP_MCAST_ATTACH	BIT_ULL(17)
#define RDMA_CAP_IB_MULTICAST	BIT_ULL(18)
#define RDMA_CAP_RDMA_READ	BIT_ULL(19)
#define RDMA_CAP_RDMA_WRITE	BIT_ULL(20)
#define RDMA_CAP_SEND_IMM	BIT_ULL(21)
#define RDMA_CAP_WRITE_IMM	BIT_ULL(22)
#define RDMA_CAP_ATOMICS	BIT_ULL(23)
#define RDMA_CAP_MASKED_ATOMICS	BIT_ULL(24)
#define RDMA_CAP_FAST_REG	BIT_ULL(25)
#define RDMA_CAP_SRQ		BIT_ULL(26)
#define RDMA_CAP_SG_GAPS	BIT_ULL(27)
#define RDMA_CAP_T10_PI		BIT_ULL(28)
#define RDMA_CAP_UD_CSUM	BIT_ULL(29)
#define RDMA_CAP_LSO		BIT_ULL(30)
#define RDMA_CAP_LOCAL_INV	BIT_ULL(31)

#define RDMA_CAPS_SPAN(first, last)	(((last) << 1) - (first))
#define RDMA_CAPS_MGMT		RDMA_CAPS_SPAN(RDMA_CAP_IB_SMI, RDMA_CAP_OPA_MAD)
#define RDMA_CAPS_ADDRESSING	RDMA_CAPS_SPAN(RDMA_CAP_IB_ADDRESS, RDMA_CAP_GRH_REQUIRED)
#define RDMA_CAPS_VERBS		RDMA_CAPS_SPAN(RDMA_CAP_KERNEL_VERBS, RDMA_CAP_LOCAL_INV)
#define RDMA_CAPS_ALL		(RDMA_CAPS_MGMT | RDMA_CAPS_ADDRESSING | RDMA_CAPS_VERBS)
/* The verbs that exist only on an RC QP. */
#define RDMA_CAPS_RC_VERBS	(RDMA_CAPS_SPAN(RDMA_CAP_RDMA_READ, RDMA_CAP_T10_PI) | \
				 RDMA_CAP_LOCAL_INV)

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

/**
 * cap_ib_smi() - the port has QP0
 * @caps: the port's record
 *
 * Return: Whether a ULP can exchange subnet management packets. A virtual
 * function has the bit too, so it does not promise that a subnet manager may
 * run here.
 */
static inline bool cap_ib_smi(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_IB_SMI;
}

/**
 * cap_ib_sa() - the subnet has an administrator
 * @caps: the port's record
 *
 * Return: Whether a ULP can ask for path records and join multicast groups
 * through ib_sa, once a subnet manager is running.
 */
static inline bool cap_ib_sa(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_IB_SA;
}

/**
 * cap_ib_gs() - the port has QP1
 * @caps: the port's record
 *
 * Return: Whether a ULP can register a MAD agent for a general service.
 */
static inline bool cap_ib_gs(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_IB_GS;
}

/**
 * cap_ib_cm() - the IB connection manager runs on the port
 * @caps: the port's record
 *
 * Return: Whether a ULP can connect through ib_cm, directly or through the RDMA
 * CM.
 */
static inline bool cap_ib_cm(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_IB_CM;
}

/**
 * cap_iw_cm() - the iWARP connection manager runs on the port
 * @caps: the port's record
 *
 * Return: Whether a ULP can connect through iw_cm, directly or through the RDMA
 * CM.
 */
static inline bool cap_iw_cm(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_IW_CM;
}

/**
 * cap_opa_mad() - management datagrams may be OPA's
 * @caps: the port's record
 *
 * Return: Whether a MAD agent can use OPA's base version and its 2,048-byte
 * packets.
 */
static inline bool cap_opa_mad(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_OPA_MAD;
}

/**
 * cap_ib_address() - peers have 16-bit LIDs
 * @caps: the port's record
 *
 * Return: Whether a ULP can build an address handle from a LID, as path records
 * carry it.
 */
static inline bool cap_ib_address(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_IB_ADDRESS;
}

/**
 * cap_opa_address() - peers have 32-bit LIDs
 * @caps: the port's record
 *
 * Return: Whether a ULP can use OPA's address handles and path records.
 */
static inline bool cap_opa_address(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_OPA_ADDRESS;
}

/**
 * cap_lid_address() - peers have LIDs of either width
 * @caps: the port's record
 *
 * Return: Whether a ULP finds this port behind an IPoIB netdev, not an Ethernet
 * one.
 */
static inline bool cap_lid_address(struct rdma_caps caps)
{
	return caps.bits & (RDMA_CAP_IB_ADDRESS | RDMA_CAP_OPA_ADDRESS);
}

/**
 * cap_roce_v1_address() - peers are reached by RoCE v1
 * @caps: the port's record
 *
 * Return: Whether a ULP can address a peer on the same Ethernet link by its
 * GID.
 */
static inline bool cap_roce_v1_address(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_ROCE_V1_ADDRESS;
}

/**
 * cap_roce_v2_address() - peers are reached by RoCE v2
 * @caps: the port's record
 *
 * Return: Whether a ULP can address a peer by its IP address, through gateways
 * too.
 */
static inline bool cap_roce_v2_address(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_ROCE_V2_ADDRESS;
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
 * cap_tcp_address() - peers are TCP sockets
 * @caps: the port's record
 *
 * Return: Whether a ULP names a peer by IP address and port; there are no
 * address handles.
 */
static inline bool cap_tcp_address(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_TCP_ADDRESS;
}

/**
 * cap_af_ib() - the RDMA CM takes a struct sockaddr_ib
 * @caps: the port's record
 *
 * Return: Whether a ULP can bind and connect by GID. RoCE ports have it too:
 * for LIDs, ask cap_ib_address().
 */
static inline bool cap_af_ib(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_AF_IB;
}

/**
 * cap_grh_required() - every address needs a global route header
 * @caps: the port's record
 *
 * Return: Whether a ULP must set a GRH in each address handle, even inside the
 * subnet.
 */
static inline bool cap_grh_required(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_GRH_REQUIRED;
}

/**
 * cap_kernel_verbs() - kernel callers can use the device
 * @caps: the port's record
 *
 * Return: Whether a ULP can allocate PDs, CQs and QPs. Without it those verbs
 * may be NULL, and the port has none of the capabilities below.
 */
static inline bool cap_kernel_verbs(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_KERNEL_VERBS;
}

/**
 * cap_rc() - reliable connected QPs
 * @caps: the port's record
 *
 * Return: Whether a ULP can create an IB_QPT_RC QP, and send and receive on it.
 */
static inline bool cap_rc(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_RC;
}

/**
 * cap_uc() - unreliable connected QPs
 * @caps: the port's record
 *
 * Return: Whether a ULP can create an IB_QPT_UC QP.
 */
static inline bool cap_uc(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_UC;
}

/**
 * cap_ud() - unreliable datagram QPs
 * @caps: the port's record
 *
 * Return: Whether a ULP can create an IB_QPT_UD QP and address handles for it.
 */
static inline bool cap_ud(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_UD;
}

/**
 * cap_mcast_attach() - UD QPs can receive multicast
 * @caps: the port's record
 *
 * Return: Whether a ULP can call ib_attach_mcast().
 */
static inline bool cap_mcast_attach(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_MCAST_ATTACH;
}

/**
 * cap_ib_multicast() - InfiniBand multicast
 * @caps: the port's record
 *
 * Return: Whether a ULP can join a group through the SA and attach a UD QP to
 * it.
 */
static inline bool cap_ib_multicast(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_IB_MULTICAST;
}

/**
 * cap_rdma_read() - RDMA read
 * @caps: the port's record
 *
 * Return: Whether a ULP can post IB_WR_RDMA_READ on an RC QP. On iWARP the sink
 * must be registered for remote writing, which rdma_rw_ctx_init() sees to.
 */
static inline bool cap_rdma_read(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_RDMA_READ;
}

/**
 * cap_rdma_write() - RDMA write
 * @caps: the port's record
 *
 * Return: Whether a ULP can post IB_WR_RDMA_WRITE on an RC QP.
 */
static inline bool cap_rdma_write(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_RDMA_WRITE;
}

/**
 * cap_send_imm() - send with immediate data
 * @caps: the port's record
 *
 * Return: Whether a ULP can post IB_WR_SEND_WITH_IMM on an RC QP.
 */
static inline bool cap_send_imm(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_SEND_IMM;
}

/**
 * cap_write_imm() - RDMA write with immediate data
 * @caps: the port's record
 *
 * Return: Whether a ULP can post IB_WR_RDMA_WRITE_WITH_IMM on an RC QP.
 */
static inline bool cap_write_imm(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_WRITE_IMM;
}

/**
 * cap_atomics() - atomic operations
 * @caps: the port's record
 *
 * Return: Whether a ULP can post compare-and-swap and fetch-and-add on an RC
 * QP.
 */
static inline bool cap_atomics(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_ATOMICS;
}

/**
 * cap_masked_atomics() - masked atomic operations
 * @caps: the port's record
 *
 * Return: Whether a ULP can post the masked forms of both atomic operations.
 */
static inline bool cap_masked_atomics(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_MASKED_ATOMICS;
}

/**
 * cap_fast_reg() - fast memory registration
 * @caps: the port's record
 *
 * Return: Whether a ULP can use ib_alloc_mr() and IB_WR_REG_MR, and a peer can
 * invalidate the region. To invalidate it locally, ask cap_local_inv().
 */
static inline bool cap_fast_reg(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_FAST_REG;
}

/**
 * cap_local_inv() - local invalidation
 * @caps: the port's record
 *
 * Return: Whether a ULP can post IB_WR_LOCAL_INV.
 */
static inline bool cap_local_inv(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_LOCAL_INV;
}

/**
 * cap_srq() - shared receive queues
 * @caps: the port's record
 *
 * Return: Whether a ULP can create an SRQ and feed its RC QPs from it.
 */
static inline bool cap_srq(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_SRQ;
}

/**
 * cap_sg_gaps() - registration of lists with gaps
 * @caps: the port's record
 *
 * Return: Whether a ULP can allocate IB_MR_TYPE_SG_GAPS regions.
 */
static inline bool cap_sg_gaps(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_SG_GAPS;
}

/**
 * cap_t10_pi() - T10 protection information offload
 * @caps: the port's record
 *
 * Return: Whether a ULP can use ib_alloc_mr_integrity() and
 * IB_WR_REG_MR_INTEGRITY.
 */
static inline bool cap_t10_pi(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_T10_PI;
}

/**
 * cap_ud_csum() - IP checksum offload on UD
 * @caps: the port's record
 *
 * Return: Whether a ULP can set IB_SEND_IP_CSUM and trust IB_WC_IP_CSUM_OK. Where
 * the port has cap_lso() too, that takes a QP made with IB_QP_CREATE_IPOIB_UD_LSO.
 */
static inline bool cap_ud_csum(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_UD_CSUM;
}

/**
 * cap_lso() - large send offload on UD
 * @caps: the port's record
 *
 * Return: Whether a ULP can post IB_WR_LSO, up to rdma_max_lso() bytes.
 */
static inline bool cap_lso(struct rdma_caps caps)
{
	return caps.bits & RDMA_CAP_LSO;
}

const char *rdma_protocol_name(enum rdma_protocol protocol);
int rdma_protocol_parse(const char *text, size_t len);
enum rdma_framing rdma_protocol_framing(enum rdma_protocol protocol);
bool rdma_protocol_routable(enum rdma_protocol protocol);
const char *rdma_cap_name(u64 cap);
u64 rdma_cap_parse(const char *text, size_t len);

bool rdma_may_choose_protocol(const struct cred *cred);
enum rdma_protocol rdma_default_protocol(const struct ib_device *device, u32 port);
int rdma_set_default_protocol(const struct ib_device *device, u32 port,
			      enum rdma_protocol protocol, const struct cred *cred);
int rdma_choose_protocol(const struct ib_device *device, u32 port,
			 enum rdma_protocol protocol, const struct cred *cred);
u32 rdma_max_lso(const struct ib_device *device, u32 port, enum rdma_protocol protocol,
		 enum ib_qp_type qp_type);

#endif /* RDMA_CAPS_H */
