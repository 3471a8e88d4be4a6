/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Devices, ports and the links between them.
 *
 * One mutex guards all that a device's hardware would hold: its ports' state,
 * its QPs' attributes and its memory keys. A transfer holds the mutexes of both
 * ends of its cable from start to finish, so no object needs a reference count:
 * once it is out of its table, nothing can be using it.
 *
 * Lock order:
 *
 *	the configfs subsystem's su_mutex
 *	  RTNL, or a GID table's mutex in ib_core
 *	    sim_cables_lock
 *	      sim_dev.lock, the lower address first
 *	        sim_ring.lock
 *
 * Nothing waits for memory under sim_dev.lock, as reclaim may need the device.
 */
#ifndef SIM_H
#define SIM_H

#include <linux/sizes.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_caps_provider.h>

#define SIM_MAX_PORTS		1024
/* A MAD agent has 8 bits for its port: ib_core would free the wrong port's. */
#define SIM_MAX_MAD_PORT	U8_MAX
#define SIM_MIN_GIDS		4
#define SIM_MAX_GIDS		1024
#define SIM_DEFAULT_GIDS	64
#define SIM_PKEYS		32
#define SIM_MAX_MTU		4096
#define SIM_MAX_MESSAGE		SZ_1G
#define SIM_MIN_LSO		SZ_4K
#define SIM_MAX_LSO		SZ_128K
#define SIM_NO_VLAN		0xffff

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

struct sim_personality {
	const char *name;
	enum sim_medium medium;
	u32 core_cap_flags;
	u64 lacks_addressing;
};

struct sim_port_config {
	const struct sim_personality *personality;
	u32 gids;
	u32 rc;
};

/* @max_lso is the limit that the device states, or 0 if it states none. */
struct sim_dev_config {
	bool lso;
	u32 max_lso;
};

/*
 * @dev, @num and @config are immutable. @peer changes under sim_cables_lock
 * and su_mutex, and either one holds it still. RTNL guards @netdev and
 * @netdev_node, and @dev->lock the rest.
 */
struct sim_port {
	struct sim_dev *dev;
	u32 num;
	struct sim_port_config config;
	struct sim_port *peer;

	enum ib_port_state state;
	bool disabled;
	enum ib_mtu mtu;
	u32 cap_mask;
	u16 pkeys[SIM_PKEYS];
	u16 pkey_violations;
	u16 qkey_violations;
	struct sim_qp *mad_qps[2];
	u64 counters[SIM_WIRES][SIM_COUNTERS];

	/* What a subnet manager sets */
	__be64 prefix;
	u16 lid;
	u16 sm_lid;
	u8 lmc;
	u8 sm_sl;
	u8 subnet_timeout;

	/* RoCE */
	struct net_device *netdev;
	struct hlist_node netdev_node;
	struct list_head gids;
	u8 mac[ETH_ALEN];
};

/*
 * @lock guards the fields that follow it and the node description, except that
 * objects join @qps and @mrs without it, in a state in which they accept nothing.
 * The rest is immutable.
 */
struct sim_dev {
	struct ib_device ibdev;
	/* As in configfs: @ibdev can be renamed. */
	char name[IB_DEVICE_NAME_MAX];
	struct sim_dev_config config;
	struct rdma_caps_provider provider;
	struct sim_port *ports;

	struct mutex lock; /* see above */
	bool leaving;
	struct xarray qps;
	struct xarray mrs;
	u32 next_qpn;
	u32 next_mr;
	struct list_head mcast_members;
	/* The payload of the datagram that the device is sending. */
	void *frame;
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

static inline struct sim_dev *to_sim_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct sim_dev, ibdev);
}

static inline struct sim_port *to_sim_port(struct ib_device *ibdev, u32 num)
{
	return &to_sim_dev(ibdev)->ports[num - 1];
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

static inline __be64 sim_port_guid(const struct sim_port *port)
{
	return port->dev->ibdev.node_guid | cpu_to_be64(port->num);
}

/* main.c */
extern struct workqueue_struct *sim_wq;

/* configfs.c */
int sim_configfs_init(void);
void sim_configfs_exit(void);

/* pair.c */
int sim_pair_init(void);
void sim_pair_exit(void);

/* personality.c */
const struct sim_personality *sim_personality_parse(const char *text);
int sim_provider_register(struct sim_dev *dev);
void sim_provider_unregister(struct sim_dev *dev);

/* device.c */
struct sim_dev *sim_dev_create(const char *name, const struct sim_dev_config *config,
			       const struct sim_port_config *ports, u32 num_ports);
void sim_dev_destroy(struct sim_dev *dev);

/* port.c */
extern const struct ib_device_ops sim_port_ops;
void sim_port_init(struct sim_dev *dev, u32 num, const struct sim_port_config *config);
void sim_port_event(struct sim_port *port, enum ib_event_type type);
void sim_port_set_state(struct sim_port *port, enum ib_port_state state);
u8 sim_port_phys_state(const struct sim_port *port);
bool sim_port_check_pkey(struct sim_port *port, u16 pkey, u16 first, u16 last, u16 *index);

/* link.c */
void sim_link_lock(struct sim_port *port);
void sim_link_unlock(struct sim_port *port);
void sim_link_update(struct sim_port *port);
void sim_link_connect(struct sim_port *a, struct sim_port *b);
void sim_link_disconnect(struct sim_port *port);
bool sim_link_carries(const struct sim_port *port, bool smp);
struct sim_port *sim_link_route(struct sim_port *port, const struct sim_av *av, bool smp);
bool sim_link_accepts(struct sim_port *port, const struct sim_av *av, bool smp, u16 *vlan);

/* roce.c */
extern const struct ib_device_ops sim_roce_ops;
extern struct notifier_block sim_roce_notifier;
int sim_roce_attach(struct sim_port *port, struct net *net, const char *name);
void sim_roce_detach(struct sim_port *port);
bool sim_roce_accepts(struct sim_port *port, const struct sim_av *av, u16 *vlan);

/* sma.c */
extern const struct ib_device_ops sim_sma_ops;

/* counters.c */
extern const struct ib_device_ops sim_counter_ops;
void sim_count(struct sim_port *from, struct sim_port *to, enum sim_wire wire, u32 packets,
	       bool accepted);

#endif /* SIM_H */
