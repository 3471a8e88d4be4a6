/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_HOST_H
#define TOOL_HOST_H

/*
 * The host as the caller's network namespace sees it, from the interfaces of a stock
 * kernel, and from rdma_caps.ko where that is loaded. Each fact is read when it is
 * first wanted, and kept until the program ends. None of this changes the host.
 */

#include "tool.h"

#define SYSFS_DEVICES	"/sys/class/infiniband"
#define SYSFS_VERBS	"/sys/class/infiniband_verbs"
#define NO_ROW		(-1)

struct ip_address {
	struct ip_address *next;	/* of the same netdev, IPv4 first */
	struct netdev *netdev;
	struct subnet own;
	enum caps_address_state state;
	u32 added;			/* in hundredths of a second since the boot */
};

enum ipv4_setting { ARP_IGNORE, ARP_FILTER, ACCEPT_LOCAL, IPV4_SETTINGS };

struct netdev {
	struct caps_netdev facts;
	char name[IFNAMSIZ];
	u32 mtu;
	struct ip_address *addresses;

	/* How netdevs stack. An upper is a VLAN or the like; a master is a bond or the like. */
	int lower, master;
	struct netdev *first_upper, *next_upper;
	bool is_vlan, is_vrf;
	bool on_foreign;		/* it is stacked on another namespace's netdev */
	bool backup;			/* as a bond's link */

	bool uses_arp;
	int settings[IPV4_SETTINGS];
	unsigned int settings_read;

	bool is_ipoib;
	union ib_gid ipoib_gid;
	u16 partition;
};

/* A slot of a GID table, as far as it has been read. */
struct gid_row {
	union ib_gid gid;
	bool has_gid, has_type, has_netdev, past_end;
	enum ib_gid_type type;
	struct netdev *netdev;		/* NULL if it is another namespace's */
};

/* What the port has for certain, and what it may have. They differ in what cannot be seen. */
struct record {
	struct caps_port_facts least, most;
};

/* What a device tells a program. */
struct verbs_facts {
	bool asked;
	bool has_node;			/* ib_uverbs offers the device, and names its driver */
	u32 driver_id;
	bool opened;
	u64 facts, known_facts;
	u32 least[RDMA_LIMIT_COUNT], most[RDMA_LIMIT_COUNT];
};

struct device {
	char name[IB_DEVICE_NAME_MAX];
	u32 index;
	u8 node_type;
	u64 cap_flags;
	char kind[8];			/* "ib", "opa", "roce", "iw", "usnic" or "", of port 1 */
	u32 port_count;
	struct port *ports;
	struct verbs_facts verbs;
};

struct port {
	struct device *device;
	u32 number;

	/* Set by port_exists(). */
	bool asked, gone;
	enum ib_port_state state;
	u32 lid, sm_lid;
	int ifindex;			/* of its own netdev, if that is in this namespace */

	bool falls_back;		/* as the module says */
	struct rdma_verdict verdict;	/* set by module_judge() */

	/* The rest is private to the file that reads it. */
	bool from_module, from_core, has_record;
	struct record record;
	bool has_outline, grh_required;
	u64 core_flags;
	struct caps_port_facts outline;
	u16 mtu;
	struct gid_row *rows;
	int slots_kept;
	struct netdev **netdevs;
	bool asked_cm;
	enum rdma_protocol cm_default;
};

/* netdev.c: lists of netdevs end in NULL. */
struct netdev *netdev_by_index(int ifindex);
struct netdev *netdev_by_name(const char *name);
struct netdev *netdev_as_typed(const char *typed);
struct netdev **all_netdevs(void);
struct netdev **netdevs_stacked_on(struct netdev *lower);
struct ip_address *netdev_address(const struct netdev *netdev, const struct in6_addr *addr);
unsigned int netdev_rank(const struct netdev *netdev, sa_family_t family);
int netdev_sysctl(struct netdev *netdev, enum ipv4_setting setting);
struct ip_address **addresses_in(const struct subnet *subnet);
struct ip_address **holders_of(const struct in6_addr *addr);
struct in6_addr neighbour_of(const struct in6_addr *addr);
bool has_foreign_netdevs(void);

/* stack.c */
struct host_flow {
	struct caps_flow ip;
	struct in6_addr next_hop;
};

extern const struct caps_stack host_stack;

int caller_vrf(void);

/* device.c: lists of ports end in NULL. */
void begin_nldev(int command, __u16 flags);
struct port **all_ports(void);
struct device *device_by_name(const char *name);
struct port *device_port(struct device *device, u32 number);
char *port_name(const struct port *port);
bool port_exists(struct port *port);
bool port_has_qp(const struct port *port, u32 qpn);
int port_read(const struct port *port, char *text, size_t size, const char *file, int index);
bool port_find_pkey(const struct port *port, u16 partition, u16 *index, u16 *pkey);

/* gid_table.c */
struct gid_row *gid_slot(struct port *port, int index);
enum ib_gid_type row_type(struct port *port, int index);
int next_row(struct port *port, int first, enum ib_gid_type type);
struct caps_row_facts read_row(struct port *port, int index);
int find_row(struct port *port, int first, const struct in6_addr *addr, enum ib_gid_type type,
	     const struct netdev *netdev);
bool table_is_full(struct port *port);
bool is_among(const struct netdev *netdev, struct netdev **list);
struct netdev **port_netdevs(struct port *port);

/* verbs.c */
const struct verbs_facts *device_verbs(struct device *device);

/* record.c */
#define PROGRAM_CAPS	(RDMA_CAP_RC | RDMA_CAP_UC | RDMA_CAP_UD | RDMA_CAP_MCAST_ATTACH | \
			 RDMA_CAP_IB_MULTICAST | RDMA_CAP_RDMA_READ | RDMA_CAP_RDMA_WRITE | \
			 RDMA_CAP_SEND_IMM | RDMA_CAP_WRITE_IMM | RDMA_CAP_ATOMICS | RDMA_CAP_SRQ)

struct caps_port_facts port_outline(struct port *port);
const struct record *port_record(struct port *port);
struct record port_user_record(struct port *port);
bool speaks_iwarp(const struct port *port);
bool versions_are_unknown(struct port *port);
u16 port_mtu(struct port *port, const struct netdev *netdev);

/* module.c */
#define PARAMETER_LEN	80

extern bool ignore_module;

bool has_module(void);
void begin_module_request(int command, const struct port *port);
void module_read_ports(void);
bool module_set_default(struct port *port, enum rdma_protocol protocol);
const char **module_ulps(void);
bool module_has_ulp(const char *name);
void module_judge(const char *ulp);
enum answer module_owns_row(struct port *port, int index, const struct netdev *netdev);
enum rdma_protocol module_parameter(char ignored[PARAMETER_LEN]);

/* cm.c */
#define STOCK_CM_DIRECTORY	"/sys/kernel/config/rdma_cm"

enum cm_kind {
	CM_NOT_LOADED,
	CM_STOCK,
	CM_CONVERTED,
};

enum cm_kind cm_kind(void);
bool has_roce_choice(struct port *port);
char *stock_cm_file(const struct port *port);
enum rdma_protocol stock_cm_default(struct port *port);
enum rdma_protocol port_default(struct port *port, bool *assumed);

/* stored.c: NULL stands for all ports, and RDMA_PROTO_UNSPEC for nothing stored. */
#define STORE_PARENT	"/etc/rdma-caps"
#define STORE_DIRECTORY	STORE_PARENT "/default"

enum rdma_protocol stored_default(const struct port *port);
bool store_default(const struct port *port, enum rdma_protocol protocol);
enum rdma_protocol starting_default(const struct port *port, struct rdma_caps caps);

#endif /* TOOL_HOST_H */
