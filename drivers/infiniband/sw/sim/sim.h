/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Nodes, ports and the cables between them.
 *
 * One mutex, sim_lock, guards all that hardware would hold: ports' state, QPs'
 * attributes, memory keys and forwarding tables. A transfer holds it from start
 * to finish, so no object needs a reference count: once it is out of its table,
 * nothing can be using it.
 *
 * Lock order:
 *
 *	the configfs subsystem's su_mutex
 *	  RTNL, or a GID table's mutex in ib_core
 *	    sim_lock
 *	      sim_ring.lock, or the lock of sim_dev.ahs
 *
 * Nothing waits for memory under sim_lock, as reclaim may need the fabric. So
 * nothing touches a program's unpinned pages under it either.
 */
#ifndef SIM_H
#define SIM_H

#include <linux/prandom.h>
#include <linux/sizes.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_caps_provider.h>

/* Locally administered, but not 0x02...: SRP listens on its GUID, and ib_cm reserves such ids. */
#define SIM_OUI			0x060000
#define SIM_PART_ID		1

#define SIM_MAX_PORTS		1024
/* A MAD agent has 8 bits for its port: ib_core would free the wrong port's. */
#define SIM_MAX_MAD_PORT	U8_MAX
#define SIM_MAX_SWITCH_PORT	(U8_MAX - 1)
#define SIM_MIN_GIDS		4
#define SIM_MAX_GIDS		1024
#define SIM_DEFAULT_GIDS	64
#define SIM_PKEYS		32
#define SIM_PKEY_FULL_MEMBER	BIT(15)
#define SIM_MAX_MTU		4096
#define SIM_MAX_MESSAGE		SZ_1G
#define SIM_MIN_LSO		SZ_4K
#define SIM_MAX_LSO		SZ_128K
#define SIM_NO_VLAN		0xffff
#define SIM_FIRST_MLID		0xc000
#define SIM_PERMISSIVE_LID	0xffff
#define SIM_MLIDS		1024
#define SIM_PPM			1000000
/* 4.096 us * 2^18: about a second, as the host may be emulated. */
#define SIM_RESPONSE_TIME	18

/* The verbs that a port can be made without */
#define SIM_OPTIONAL_VERBS								\
	(RDMA_CAP_RC | RDMA_CAP_UC | RDMA_CAP_UD | RDMA_CAP_MCAST_ATTACH |		\
	 RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE | RDMA_CAP_SEND_IMM |			\
	 RDMA_CAP_WRITE_IMM | RDMA_CAP_ATOMICS | RDMA_CAP_FAST_REG | RDMA_CAP_SRQ |	\
	 RDMA_CAP_LOCAL_INV)

/* Only ports on the same medium bring a link up. */
enum sim_medium {
	SIM_MEDIUM_IB,
	SIM_MEDIUM_OPA,
	SIM_MEDIUM_ETHERNET,
};

enum sim_wire {
	SIM_WIRE_IB,
	SIM_WIRE_OPA,
	SIM_WIRE_ROCE_V1,
	SIM_WIRE_ROCE_V2,
	SIM_WIRES
};

enum sim_counter {
	SIM_TX,
	SIM_RX,
	SIM_DROP,
	SIM_LOOPBACK,
	SIM_COUNTERS
};

/* Numbered as the bits of PortCountersExtended's CounterSelect */
enum sim_traffic {
	SIM_XMIT_WORDS,
	SIM_RCV_WORDS,
	SIM_XMIT_PACKETS,
	SIM_RCV_PACKETS,
	SIM_XMIT_UNICAST,
	SIM_RCV_UNICAST,
	SIM_XMIT_MULTICAST,
	SIM_RCV_MULTICAST,
	SIM_TRAFFIC_COUNTERS
};

/* Numbered as the bits of PortCounters' CounterSelect */
enum sim_error {
	SIM_LINK_DOWNED = 2,
	SIM_RCV_ERRORS,
	SIM_RELAY_ERRORS = 5,
	SIM_XMIT_DISCARDS,
	SIM_XMIT_CONSTRAINT,
	SIM_RCV_CONSTRAINT,
	SIM_ERROR_COUNTERS
};

struct sim_personality {
	const char *name;
	enum sim_medium medium;
	u32 core_cap_flags;
	u64 lacks_addressing;
};

/* What the cable does to packets that leave by a port */
struct sim_faults {
	u32 drop_ppm;
	u32 delay_ms;
	u32 jitter_ms;
	u32 seed;
};

/* Each member of these two is a file in configfs. */
struct sim_port_config {
	const struct sim_personality *personality;
	u64 lacks;
	u32 gids;
	u32 max_mtu;
	u32 max_msg_sz;
	u32 header_type;
	struct sim_faults faults;
};

struct sim_node_config {
	u8 node_type;
	u32 user_verbs;
	bool lso;
	/* The limit that the device states, or 0 if it states none */
	u32 max_lso;
	u32 max_qp;
	u32 max_qp_wr;
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 max_sge_rd;
	u32 max_inline_data;
	u32 max_qp_rd_atom;
	u32 max_cqe;
	u32 max_srq_wr;
	u32 max_mr;
	u32 max_fast_reg_page_list_len;
};

/*
 * @node, @dev, @num and @config but for its faults are immutable. @peer changes
 * under sim_lock and su_mutex, and either one suffices to read it. RTNL guards
 * @netdev and @netdev_node, and sim_lock the rest.
 */
struct sim_port {
	struct sim_node *node;
	/* NULL on a switch */
	struct sim_dev *dev;
	u32 num;
	struct sim_port_config config;
	struct sim_port *peer;
	/* QP1 has its own, so that chatter on it does not change what a seed does to others. */
	struct rnd_state rng[2];

	enum ib_port_state state;
	/* On a switch: the link has come or gone since the last Get of PortInfo. */
	bool change_unread;
	bool disabled;
	enum ib_mtu mtu;
	u32 cap_mask;
	u16 pkeys[SIM_PKEYS];
	u16 pkey_violations;
	u16 qkey_violations;
	struct sim_qp *mad_qps[2];
	u64 counters[SIM_WIRES][SIM_COUNTERS];
	u64 traffic[SIM_TRAFFIC_COUNTERS];
	u64 errors[SIM_ERROR_COUNTERS];
	atomic_t misuses;

	/* What a subnet manager sets */
	__be64 prefix;
	u16 lid;
	u16 sm_lid;
	u8 lmc;
	u8 sm_sl;
	u8 subnet_timeout;
	bool enforce_inbound;
	bool enforce_outbound;

	/* RoCE */
	struct net_device *netdev;
	struct hlist_node netdev_node;
	struct list_head gids;
	u8 mac[ETH_ALEN];
};

/* What a device and a switch have in common. It is immutable. */
struct sim_node {
	/* As in configfs: an ib_device can be renamed. */
	char name[IB_DEVICE_NAME_MAX];
	struct sim_node_config config;
	/* A port's GUID has its number in the low bits. */
	__be64 guid;
	u32 num_ports;
	/* By number. Only a switch uses port 0, for its agents. */
	struct sim_port *ports;
};

/*
 * sim_lock guards everything from @leaving on, and the node description, except
 * that objects join @qps and @mrs without it, in a state in which they accept
 * nothing. Address handles come and go in any context, under their array's lock.
 */
struct sim_dev {
	struct ib_device ibdev;
	struct sim_node node;
	struct rdma_caps_provider provider;
	/* The verbs that no port has */
	u64 lacks;
	struct xarray ahs;
	u32 next_ah;

	bool leaving;
	struct xarray qps;
	struct xarray mrs;
	u32 next_qpn;
	u32 next_mr;
	struct list_head mcast_members;
};

/* sim_lock guards all but @node. */
struct sim_switch {
	struct sim_node node;
	bool port_state_changed;
	u8 life_time;
	u16 top_lid;
	u8 unicast[SIM_FIRST_MLID];
	/* A bit for each port, in the 16-bit words of MulticastForwardingTable */
	u16 multicast[SIM_MLIDS][16];

	/* The last multicast packet that came, where it did, and its place in the queue */
	u64 flood;
	struct sim_port *flood_port;
	struct list_head flood_node;
};

/* What an address handle or a connected QP puts in its packets' headers. */
struct sim_av {
	union ib_gid sgid;
	union ib_gid dgid;
	u32 flow_label;
	u32 dlid;
	u16 port;
	u16 vlan;
	u8 smac[ETH_ALEN];
	u8 dmac[ETH_ALEN];
	u8 wire;
	u8 sl;
	u8 path_bits;
	u8 hop_limit;
	u8 traffic_class;
	bool global;
};

/**
 * struct sim_packets - the packets of one message, on their way
 * @from: the port that sends them
 * @av: their headers
 * @count: how many. A cable that loses one cuts this down to those before it.
 *	With 0, the way is only traced, and nothing is counted or lost.
 * @length: the payload of them all
 * @size: the payload of the largest
 * @pkey: their P_Key
 * @smp: whether they are for subnet management
 * @gsi: whether they are from QP1
 * @delay_ms: if not NULL, each cable adds its delay here
 * @hops: the cables that they have crossed
 * @arrival: the port at the end of the last of those
 */
struct sim_packets {
	struct sim_port *from;
	const struct sim_av *av;
	u32 count;
	u32 length;
	u32 size;
	u16 pkey;
	bool smp;
	bool gsi;
	u32 *delay_ms;
	u32 hops;
	struct sim_port *arrival;
};

static inline struct sim_dev *to_sim_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct sim_dev, ibdev);
}

static inline const struct sim_node_config *sim_config(struct ib_device *ibdev)
{
	return &to_sim_dev(ibdev)->node.config;
}

static inline struct sim_port *to_sim_port(struct ib_device *ibdev, u32 num)
{
	return &to_sim_dev(ibdev)->node.ports[num];
}

static inline bool sim_is_switch(const struct sim_node *node)
{
	return node->config.node_type == RDMA_NODE_IB_SWITCH;
}

static inline struct sim_switch *to_sim_switch(struct sim_node *node)
{
	return container_of(node, struct sim_switch, node);
}

static inline enum sim_medium sim_port_medium(const struct sim_port *port)
{
	return port->config.personality->medium;
}

static inline bool sim_port_is_eth(const struct sim_port *port)
{
	return sim_port_medium(port) == SIM_MEDIUM_ETHERNET;
}

/* Every personality but raw-eth */
static inline bool sim_has_rdma(const struct sim_personality *personality)
{
	return personality->core_cap_flags & RDMA_CORE_CAP_IB_MAD;
}

static inline u16 sim_port_pkeys(const struct sim_port *port)
{
	return sim_port_is_eth(port) ? 1 : SIM_PKEYS;
}

static inline enum ib_mtu sim_port_max_mtu(const struct sim_port *port)
{
	return ib_mtu_int_to_enum(port->config.max_mtu);
}

/* A switch has one for all its ports. */
static inline __be64 sim_port_guid(const struct sim_port *port)
{
	return port->node->guid | cpu_to_be64(port->dev ? port->num : 0);
}

/* main.c */
extern struct mutex sim_lock;
extern struct workqueue_struct *sim_wq;

/* configfs.c */
int sim_configfs_init(void);
void sim_configfs_exit(void);

/* preset.c */
int sim_preset_init(void);
void sim_preset_exit(void);

/* personality.c */
const struct sim_personality *sim_personality_parse(const char *text);
int sim_provider_register(struct sim_dev *dev);
void sim_provider_unregister(struct sim_dev *dev);

/* node.c */
int sim_node_init(struct sim_node *node, struct sim_dev *dev, const char *name,
		  const struct sim_node_config *config, const struct sim_port_config *ports,
		  u32 num_ports);
void sim_node_cleanup(struct sim_node *node);
struct sim_port *sim_node_port(const struct sim_node *node, u32 num);

/* device.c */
struct sim_node *sim_dev_create(const char *name, const struct sim_node_config *config,
				const struct sim_port_config *ports, u32 num_ports);
void sim_dev_destroy(struct sim_node *node);

/* switch.c */
struct sim_node *sim_switch_create(const char *name, const struct sim_node_config *config,
				   const struct sim_port_config *ports, u32 num_ports);
void sim_switch_destroy(struct sim_node *node);
struct sim_port *sim_switch_lookup(struct sim_switch *sw, u32 lid);
bool sim_switch_floods(const struct sim_switch *sw, u32 mlid, u32 port);
u16 sim_switch_attribute(struct sim_switch *sw, __be16 id, u32 modifier, const void *set,
			 void *reply);

/* port.c */
extern const struct ib_device_ops sim_port_ops;
void sim_port_init(struct sim_port *port, const struct sim_port_config *config);
void sim_port_event(struct sim_port *port, enum ib_event_type type);
void sim_port_set_state(struct sim_port *port, enum ib_port_state state);
u8 sim_port_phys_state(const struct sim_port *port);
bool sim_port_check_pkey(struct sim_port *port, u16 pkey, u16 first, u16 last, u16 *index);

/* link.c */
extern unsigned int sim_slow_ports;
void sim_link_update(struct sim_port *port);
void sim_link_connect(struct sim_port *a, struct sim_port *b);
void sim_link_disconnect(struct sim_port *port);
void sim_link_set_faults(struct sim_port *port, const struct sim_faults *faults);
struct sim_port *sim_link_cross(struct sim_packets *packets, struct sim_port *out);

/* fabric.c */
bool sim_is_multicast(const struct sim_packets *packets);
bool sim_can_send(const struct sim_port *port, bool smp);
struct sim_port *sim_route(struct sim_packets *packets);
void sim_flood(struct sim_packets *packet,
	       void (*deliver)(struct sim_packets *packet, struct sim_port *port));
bool sim_accepts(struct sim_port *port, const struct sim_packets *packets, u16 *vlan);

/* roce.c */
extern const struct ib_device_ops sim_roce_ops;
extern struct notifier_block sim_roce_notifier;
int sim_roce_attach(struct sim_port *port, struct net *net, const char *name);
void sim_roce_detach(struct sim_port *port);
bool sim_roce_accepts(struct sim_port *port, const struct sim_av *av, u16 *vlan);

/* counters.c */
extern const struct ib_device_ops sim_counter_ops;
void sim_count(const struct sim_packets *packets, struct sim_port *to, bool accepted);

/* sma.c and pma.c: fill in @reply's zeroed data for a request that came by @in. */
u16 sim_sma_answer(struct sim_port *in, const struct ib_mad *request, struct ib_mad *reply);
u16 sim_pma_answer(struct sim_port *in, const struct ib_mad *request, struct ib_mad *reply);

#endif /* SIM_H */
