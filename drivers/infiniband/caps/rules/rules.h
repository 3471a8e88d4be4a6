/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPS_RULES_H
#define CAPS_RULES_H

/**
 * DOC: Rules
 *
 * Every decision is made here, from plain facts: what a port can do, whether that
 * meets a ULP's needs, which protocol and GID a peer gets, whether two endpoints
 * match, what a RoCE header holds, what a probe's answers mean, and the words for
 * each refusal.
 *
 * Nothing here touches a device, a lock or an allocator. The layers above gather
 * the facts and act on the verdicts. So the same files compile into the rdma-caps
 * tool, and into tests that run on the host.
 *
 * Three tables hold what is known: of each protocol, of each capability, and of
 * each driver that the generic rules misjudge.
 */

#ifdef __KERNEL__
#include <kunit/visibility.h>
#include <linux/ctype.h>
#include <linux/hash.h>
#include <linux/seq_buf.h>
#include <net/ip.h>
#include <net/ipv6.h>
#endif
#include <rdma/rdma_caps_provider.h>
#include <rdma/rdma_endpoint.h>
#include <rdma/rdma_wc.h>

/* A protocol as a bit of the record. */
#define CAPS_PROTO(name)	BIT_ULL(RDMA_CAPS_PROTOCOL_SHIFT + RDMA_PROTO_##name)

/*
 * What a record is derived from. The low 32 bits are the port's RDMA_CORE_CAP_* flags.
 * These are its device's ops and attributes, which not every port can use:
 */
#define FACT_MAD_SIZE		BIT_ULL(32)
#define FACT_USNIC_UDP_NODE	BIT_ULL(33)
#define FACT_KERNEL_VERBS	BIT_ULL(34)
#define FACT_CREATE_AH		BIT_ULL(35)
#define FACT_AH_SIZE		BIT_ULL(36)
#define FACT_ATTACH_MCAST	BIT_ULL(37)
#define FACT_READ_DEPTH		BIT_ULL(38)
#define FACT_ATOMICS		BIT_ULL(39)
#define FACT_MASKED_ATOMICS	BIT_ULL(40)
#define FACT_FAST_REG		BIT_ULL(41)
#define FACT_SRQ		BIT_ULL(42)
#define FACT_SG_GAPS		BIT_ULL(43)
#define FACT_INTEGRITY		BIT_ULL(44)
#define FACT_ODP		BIT_ULL(48)
#define FACT_UD_CSUM		BIT_ULL(45)
#define FACT_UD_TSO		BIT_ULL(46)
/* Ask what a program can use, in place of a kernel ULP. */
#define FACT_PROGRAM		BIT_ULL(47)
/* And these are the traits of its protocols, which the rules add by themselves: */
#define FACT_CONNECTS		BIT_ULL(59)	/* RC QPs and a connection manager */
#define FACT_IB_TRANSPORT	BIT_ULL(60)	/* datagrams, immediate data and P_Keys */
#define FACT_LIDS		BIT_ULL(61)
#define FACT_IP			BIT_ULL(62)	/* peers have IP addresses */
#define FACT_ROCE		BIT_ULL(63)	/* GIDs are a netdev's IP addresses */

/* ib_mad takes no agent for QP1 on a port without the CM's flag. */
#define FACTS_OF_QP1	(FACT_KERNEL_VERBS | FACT_MAD_SIZE | \
			 RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_CM)

struct caps_protocol {
	const char *name;
	const char *aliases[4];		/* accepted, never printed */
	enum rdma_framing framing;
	u64 traits;
	enum ib_gid_type gid_type;
	u32 max_lid;			/* of a port, not of a group */
	u8 max_sl;
	u64 shown_by;			/* a port speaks it if it has all of these facts, */
	u64 hidden_by;			/* none of these, */
	u32 driver_id;			/* and this driver, if one is given */
	bool preferred;			/* the default wherever a port has it */
	bool own_qp_type;		/* so never a choice where a port has another */
};

/* What the rules know of a port that exists. */
struct caps_port_facts {
	struct rdma_caps caps;
	enum rdma_protocol default_protocol;
	u32 limits[RDMA_LIMIT_COUNT];	/* the device's */
};

/* What a caller wants of a port. */
struct caps_question {
	enum rdma_protocol protocol;	/* RDMA_PROTO_UNSPEC for the port's default */
	bool may_override;
	bool gateway;			/* the peer is behind one */
	bool has_resolver;		/* a program, such as ibacm, can find InfiniBand routers */
	bool keeps_default;		/* whatever the gateway, as the stock RDMA CM does */
	bool multicast;
	sa_family_t family;
	const struct rdma_needs *needs;	/* or NULL */
};

/* A port's answer to a question: the protocol that it uses or was tried with, and why. */
struct caps_offer {
	enum rdma_protocol protocol;
	enum rdma_route_reason reason;
	struct rdma_verdict verdict;
};

/* What is wrong with a GID. A worse fault has a higher bit, and the least rank wins. */
#define RANK_IPV6		BIT(0)
#define RANK_DEPRECATED		BIT(1)
#define RANK_NOT_DEFAULT	BIT(2)
#define RANK_LINK_LOCAL		BIT(3)
#define RANK_NO_ADDRESS		BIT(4)
#define RANK_DOWN		BIT(5)
#define RANK_UNSURE_VLAN	BIT(6)
#define RANK_UNUSABLE		BIT(7)

/* ib_core keeps up to this many slots of a RoCE table for its own link-local GIDs. */
#define CAPS_RESERVED_GID_SLOTS	2
#define CAPS_MIN_MTU		256
#define CAPS_MAX_MTU		4096
/* A GRH, UDP, the base and the longest extended transport headers, and the CRC. */
#define CAPS_ROCE_HEADERS	(40 + 8 + 12 + 4 + 28 + 4)

enum caps_address_state {
	CAPS_ADDRESS_UNUSABLE,	/* absent, or not through duplicate detection */
	CAPS_ADDRESS_DEPRECATED,
	CAPS_ADDRESS_PREFERRED,
};

/* All zero for no netdev. */
struct caps_netdev {
	int ifindex;
	int vrf;		/* the one that it is in, or is */
	int vlan_base;		/* the netdev below its VLANs, if it is one */
	bool running;
	bool live;		/* running, with a carrier */
	bool loopback;
	bool bond_link;
};

/* A row of a RoCE port's table. */
struct caps_row_facts {
	const union ib_gid *gid;
	enum ib_gid_type type;
	enum caps_address_state address;
	struct caps_netdev netdev;
};

/* What lies between a port and the wire. */
struct caps_link_facts {
	enum ib_port_state state;
	bool netdev_down;	/* the one to send by */
	bool lower_down;	/* an iWARP port's own */
	bool lacks_pkey;	/* that of the IPoIB netdev */
};

/* What the routing table says. */
struct caps_hop {
	struct in6_addr src;
	int ifindex;
	bool gateway;
	bool local;
	bool guessed;		/* it has no route, so IPv4 takes the peer to be on the link */
};

struct caps_flow;

/* Returns whether to stop. */
typedef bool (*caps_address_fn)(const union ib_gid *address, void *context);

/* The rules' questions to an IP stack: the kernel's, or one seen through rtnetlink. */
struct caps_stack {
	struct caps_netdev (*netdev)(struct caps_flow *flow, int ifindex);
	/* The holder of @addr that caps_rank_holder() ranks least, or 0. */
	int (*owner)(struct caps_flow *flow, const struct in6_addr *addr,
		     const struct caps_netdev *scope);
	/* Visit the usable addresses of the flow's netdev, and return whether @visit stopped. */
	bool (*addresses)(struct caps_flow *flow, caps_address_fn visit, void *context);
	enum rdma_route_cause (*route)(struct caps_flow *flow, const struct in6_addr *src, int oif,
				       struct caps_hop *hop);
};

/*
 * A question to the IP stack, and its answer. An address is all zero until it is known.
 * With a source, @netdev is the one to leave by; without, it may be a VRF.
 */
struct caps_flow {
	const struct caps_stack *stack;
	sa_family_t family;
	union {
		struct in6_addr src;
		union ib_gid src_gid;
	};
	struct in6_addr dst;
	struct caps_netdev netdev;
	bool may_guess;		/* a peer without a route is known to be on the link */
	bool gateway;
	bool local;
	bool multicast;
};

/* What a driver's completions get wrong. */
#define WC_NO_VLAN_ON_UD	BIT(0)
#define WC_NO_VLAN_ON_QP1	BIT(1)
#define WC_NO_VLAN		(WC_NO_VLAN_ON_UD | WC_NO_VLAN_ON_QP1)
#define WC_NO_SRC_QP_ON_QP1	BIT(2)
#define WC_WRONG_HEADER_TYPE	BIT(3)

#define CAPS_IPV4_HASH_BITS	8
#define CAPS_MAX_PREFIXES	8

/*
 * A summary of the addresses that a RoCE v2 port has had. It only grows, since a
 * packet can wait in a CQ for longer than its address lives. One writer at a time
 * may run beside any number of readers.
 */
struct caps_own_addresses {
	/* The IPv6 /64 prefixes that look like bytes 4 to 11 of an IPv4 header. */
	u32 prefix_count;
	__be64 prefixes[CAPS_MAX_PREFIXES];
	DECLARE_BITMAP(ipv4_hashes, 1 << CAPS_IPV4_HASH_BITS);
};

/* protocol.c */
extern const struct caps_protocol caps_protocols[RDMA_PROTO_COUNT];

bool caps_protocol_has(enum rdma_protocol protocol, u64 traits);
u32 caps_protocols_with(u64 traits);
enum rdma_protocol caps_gid_protocol(enum ib_gid_type type, enum rdma_protocol otherwise);
u32 caps_choices(struct rdma_caps caps);
enum rdma_protocol caps_first_default(struct rdma_caps caps, enum rdma_protocol wish);
u16 caps_roce_mtu(unsigned int netdev_mtu);

/* names.c */
struct seq_buf caps_text(char *buf, size_t size);
void caps_print_caps(struct seq_buf *text, u64 caps, const char *separator);
void caps_print_protocols(struct seq_buf *text, u32 protocols, const char *separator);

/* derive.c */
struct rdma_caps caps_derive(u64 facts, u32 driver_id);
u32 caps_completion_faults(u32 driver_id);
bool caps_take_statement(struct rdma_caps *caps, const struct rdma_protocol_attr *attr,
			 struct seq_buf *states);

/* needs.c */
bool caps_meets_needs(const struct caps_port_facts *port, const struct rdma_needs *needs,
		      struct rdma_verdict *verdict);
unsigned int caps_shortfall(const struct rdma_verdict *verdict);
void caps_print_verdict(struct seq_buf *text, const struct rdma_verdict *verdict);

/* route.c */
enum rdma_route_cause caps_make_offer(const struct caps_port_facts *port,
				      const struct caps_question *question,
				      struct caps_offer *offer);
unsigned int caps_rank_address(const union ib_gid *address, sa_family_t family);
bool caps_row_is_usable(const struct caps_row_facts *row);
unsigned int caps_rank_roce_row(const struct caps_row_facts *row,
				const struct caps_question *question,
				const struct caps_offer *offer);
bool caps_iwarp_serves(const struct caps_netdev *own, const struct caps_netdev *netdev);
enum rdma_route_cause caps_judge_link(struct rdma_caps caps, const struct caps_link_facts *link);
enum rdma_route_cause caps_explain_no_row(const struct caps_flow *flow, bool holds_source,
					  bool backup, bool table_full);
void caps_follow_row(struct caps_offer *offer, enum ib_gid_type type);
unsigned int caps_rank_vlan(u16 row_vlan, u16 wanted_vlan, bool also_untagged);
int caps_route_errno(enum rdma_route_cause cause);
int caps_route_conclude(struct rdma_route_result *route, enum rdma_route_cause cause);
void caps_print_refusal(struct seq_buf *text, const struct rdma_route_result *route);

/* flow.c */
bool caps_needs_scope(const struct in6_addr *addr);
unsigned int caps_rank_holder(const struct caps_netdev *holder, const struct caps_netdev *scope);
enum rdma_route_cause caps_routing_cause(int err);
enum rdma_route_cause caps_flow_route(struct caps_flow *flow);
enum rdma_route_cause caps_flow_resolve(struct caps_flow *flow, int ifindex);

/* endpoint.c */
u32 caps_kin(enum rdma_protocol protocol);
void caps_offer_iwarp_address(struct rdma_endpoint *endpoint, const union ib_gid *address);
void caps_offer_roce_row(struct rdma_endpoint *endpoint, const struct caps_row_facts *row);
void caps_describe_lids(struct rdma_endpoint *endpoint, struct rdma_caps caps, u32 lid, u32 sm_lid);
const union ib_gid *caps_connection_source(const struct rdma_endpoint *local,
					   const struct rdma_endpoint *peer);

/* completion.c */
u64 caps_for_qp_type(enum ib_qp_type type);
int caps_plan_reader(struct rdma_caps caps, u32 faults, enum ib_qp_type qp_type, u32 fields,
		     struct rdma_wc_reader *reader, struct rdma_wc_refusal *refusal);
void caps_add_own_address(struct caps_own_addresses *own, const union ib_gid *gid);

#define CAPS_PKEY_FULL_MEMBER	0x8000
#define CAPS_PKEY_PARTITION	0x7fff

/* An IP address is kept as a GID is, with IPv4 mapped into IPv6. */
static inline const struct in6_addr *gid_address(const union ib_gid *gid)
{
	return (const struct in6_addr *)gid->raw;
}

/* AF_UNSPEC if @gid is all zero. */
static inline sa_family_t gid_family(const union ib_gid *gid)
{
	if (ipv6_addr_v4mapped(gid_address(gid)))
		return AF_INET;
	return ipv6_addr_any(gid_address(gid)) ? AF_UNSPEC : AF_INET6;
}

static inline bool gid_is_link_local(const union ib_gid *gid)
{
	if (gid_family(gid) == AF_INET)
		return ipv4_is_linklocal_169(gid_address(gid)->s6_addr32[3]);
	return ipv6_addr_type(gid_address(gid)) & IPV6_ADDR_LINKLOCAL;
}

static inline bool gid_is_unicast(const union ib_gid *gid)
{
	__be32 ipv4 = gid_address(gid)->s6_addr32[3];

	if (gid_family(gid) == AF_INET)
		return ipv4 && !ipv4_is_multicast(ipv4) && !ipv4_is_lbcast(ipv4);
	return gid_family(gid) && !ipv6_addr_is_multicast(gid_address(gid));
}

/* A default GID spells out its MAC, and RoCE v1 needs no IP address beside it. */
static inline bool gid_spells_mac(const union ib_gid *gid)
{
	return gid->global.subnet_prefix == cpu_to_be64(0xfe80ULL << 48) &&
	       gid->raw[11] == 0xff && gid->raw[12] == 0xfe;
}

static inline bool flow_has_source(const struct caps_flow *flow)
{
	return !ipv6_addr_any(&flow->src);
}

/* An IPoIB link address is 4 bytes of flags and QPN, then a GID. */
#define CAPS_IPOIB_GID_OFFSET	4

/* IPoIB's broadcast group has the partition in its GID. */
static inline u16 ipoib_partition(const u8 *broadcast)
{
	return (broadcast[8] << 8 | broadcast[9]) & CAPS_PKEY_PARTITION;
}

#endif /* CAPS_RULES_H */
