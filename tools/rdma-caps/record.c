// SPDX-License-Identifier: GPL-2.0
/*
 * A port's record where no module has one: the facts that a stock kernel shows, put
 * through the same rules. Those that it hides are tried both ways. A kernel that keeps
 * records in ib_core shows them in sysfs.
 */

#include <infiniband/verbs.h>

#include "host.h"

#define QP1_FLAGS	(FACTS_OF_QP1 | FACT_CREATE_AH | FACT_AH_SIZE | RDMA_CORE_CAP_AF_IB)
#define ROCE_FLAGS	(RDMA_CORE_CAP_PROT_ROCE | RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP)
/* The facts about a device's ops and attributes. All are unknown until something shows them. */
#define DEVICE_FACTS	((FACT_CONNECTS - FACT_KERNEL_VERBS) & ~FACT_PROGRAM)
/* Above the number of every driver that has a quirk. */
#define DRIVER_IDS	32

static bool is_kind(const struct device *device, const char *kind)
{
	return !strcmp(device->kind, kind);
}

/* No driver mixes it with another protocol on one device. */
bool speaks_iwarp(const struct port *port)
{
	if (port->from_module)
		return cap_tcp_address(port->record.least.caps);
	return is_kind(port->device, "iw");
}

/* RDMA netlink gives the kind of the first port, and a later one may differ. */
static bool has_lids(const struct port *port)
{
	char layer[16];

	if (port->number <= 1)
		return is_kind(port->device, "ib") || is_kind(port->device, "opa");
	return !port_read(port, layer, sizeof(layer), "link_layer", -1) &&
	       !strcmp(layer, "InfiniBand");
}

static u64 version_of_row(struct port *port, int index)
{
	enum ib_gid_type type = index == NO_ROW ? IB_GID_TYPE_IB : row_type(port, index);

	if (!type)
		return 0;
	return type == IB_GID_TYPE_ROCE ? RDMA_CORE_CAP_PROT_ROCE :
					  RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP;
}

/*
 * ib_core makes a row of each version for every address, after a default one of each. A
 * route reads the first address's rows anyway, so those are tried first.
 */
static u64 roce_versions(struct port *port)
{
	u64 flags = version_of_row(port, 2) | version_of_row(port, 3);

	if (flags != ROCE_FLAGS)
		flags |= version_of_row(port, 0) | version_of_row(port, 1);
	return flags ?: version_of_row(port, next_row(port, 0, IB_GID_TYPE_IB));
}

/* A raw Ethernet port looks like a RoCE v1 one, but for its missing QP1. */
static u64 ethernet_flags(struct port *port)
{
	if ((port->number > 1 || !is_kind(port->device, "roce")) && !port_has_qp(port, 1))
		return RDMA_CORE_CAP_PROT_RAW_PACKET;
	return RDMA_CORE_CAP_ETH_AH | roce_versions(port);
}

/* Those that give the protocols. RDMA_CORE_CAP_ETH_AH alone means RoCE of an unknown version. */
static u64 core_flags(struct port *port)
{
	const struct device *device = port->device;

	if (has_lids(port))
		return RDMA_CORE_CAP_PROT_IB | RDMA_CORE_CAP_IB_SA |
		       (is_kind(device, "opa") ? RDMA_CORE_CAP_OPA_MAD | RDMA_CORE_CAP_OPA_AH : 0);
	if (is_kind(device, "iw"))
		return RDMA_CORE_CAP_PROT_IWARP | RDMA_CORE_CAP_IW_CM | FACT_KERNEL_VERBS;
	if (is_kind(device, "usnic"))
		return RDMA_CORE_CAP_PROT_USNIC |
		       (device->node_type == IBV_NODE_USNIC_UDP ? FACT_USNIC_UDP_NODE : 0);
	return device->node_type == IBV_NODE_UNSPECIFIED ? 0 : ethernet_flags(port);
}

/* Of the drivers in Linux, EFA alone has no type of node. */
static u32 evident_driver(const struct device *device)
{
	return device->node_type == IBV_NODE_UNSPECIFIED ? RDMA_DRIVER_EFA : RDMA_DRIVER_UNKNOWN;
}

static u64 unsure_versions(u64 flags)
{
	return (flags & RDMA_CORE_CAP_ETH_AH) && !(flags & ROCE_FLAGS) ? ROCE_FLAGS : 0;
}

/* A newer kernel may know more names than we do: those are left out. */
static bool add_names(struct port *port, const char *file, bool protocols, struct rdma_caps *caps)
{
	char text[1024], *rest = text, *name;

	if (port_read(port, text, sizeof(text), file, -1))
		return false;
	while ((name = strsep(&rest, " "))) {
		int protocol = rdma_protocol_parse(name, strlen(name));

		if (!protocols)
			caps->bits |= rdma_cap_parse(name, strlen(name));
		else if (protocol > 0)
			caps->bits |= BIT_ULL(RDMA_CAPS_PROTOCOL_SHIFT + protocol);
	}
	return true;
}

/* The module has these files too, with a default beside them. It is asked by netlink alone. */
static bool read_core_record(struct port *port)
{
	static bool has_none;
	struct rdma_caps caps = {};
	char text[16];

	if (has_none || port->from_module)
		return false;
	has_none = !add_names(port, "caps/protocols", true, &caps) ||
		   !port_read(port, text, sizeof(text), "caps/default_protocol", -1);
	if (has_none || !add_names(port, "caps/mgmt_proto", false, &caps) ||
	    !add_names(port, "caps/capabilities", false, &caps))
		return false;
	port->outline.caps = caps;
	return true;
}

static void read_outline(struct port *port)
{
	if (port->has_outline)
		return;
	port->has_outline = true;
	port->core_flags = core_flags(port);
	port->outline.caps = caps_derive(port->core_flags | unsure_versions(port->core_flags),
					 evident_driver(port->device));
	port->from_core = read_core_record(port);
	if (!port->from_module)
		port->outline.default_protocol = starting_default(port, port->outline.caps);
}

/* As much of the record as a route needs: protocols, address formats and the default. */
struct caps_port_facts port_outline(struct port *port)
{
	if (port->from_module)
		return port->record.least;
	read_outline(port);
	return port->outline;
}

/* A RoCE port without GIDs shows no version. Its outline then has both. */
bool versions_are_unknown(struct port *port)
{
	port_outline(port);
	return !port->from_module && !port->from_core && unsure_versions(port->core_flags);
}

struct bounds {
	u64 least, most;
};

static struct bounds gather_facts(struct port *port)
{
	const struct verbs_facts *verbs = device_verbs(port->device);
	u64 known = verbs->known_facts | FACT_FAST_REG | FACT_UD_CSUM, facts, unsure;
	u64 device_flags = port->device->cap_flags;

	read_outline(port);
	facts = port->core_flags | verbs->facts;
	facts |= device_flags & IBV_DEVICE_MEM_MGT_EXTENSIONS ? FACT_FAST_REG : 0;
	facts |= device_flags & IBV_DEVICE_UD_IP_CSUM ? FACT_UD_CSUM : 0;
	if ((facts & (RDMA_CORE_CAP_PROT_IB | RDMA_CORE_CAP_ETH_AH)) && port_has_qp(port, 1))
		facts |= QP1_FLAGS;
	if (evident_driver(port->device) || (facts & RDMA_CORE_CAP_PROT_USNIC))
		known |= FACT_KERNEL_VERBS;

	unsure = unsure_versions(facts);
	if (facts & RDMA_CORE_CAP_ETH_AH)
		unsure |= RDMA_CORE_CAP_PROT_RAW_PACKET;
	if (facts & RDMA_CORE_CAP_PROT_IB) {
		facts |= port_has_qp(port, 0) ? RDMA_CORE_CAP_IB_SMI : 0;
		facts |= port->grh_required ? RDMA_CORE_CAP_IB_GRH_REQUIRED : 0;
		unsure |= verbs->opened ? 0 : RDMA_CORE_CAP_IB_GRH_REQUIRED;
	}
	return (struct bounds){ facts, facts | unsure | (DEVICE_FACTS & ~known) };
}

/* An unknown driver may have any driver's quirks. Ports come in runs of the same kind. */
static struct bounds derive_for_any_driver(struct bounds facts)
{
	static struct bounds last_facts, caps;

	if (!memcmp(&facts, &last_facts, sizeof(facts)))
		return caps;
	last_facts = facts;
	caps = (struct bounds){ .least = ~0ULL };
	for (u32 driver = 0; driver < DRIVER_IDS; driver++) {
		if (driver == RDMA_DRIVER_EFA)
			continue;
		caps.least &= caps_derive(facts.least, driver).bits;
		caps.most |= caps_derive(facts.most, driver).bits;
	}
	return caps;
}

static struct record derive(struct port *port, u64 more_facts)
{
	struct bounds facts = gather_facts(port), caps;
	const struct verbs_facts *verbs = &port->device->verbs;
	u32 driver = verbs->has_node ? verbs->driver_id : evident_driver(port->device);
	struct record record = {};

	facts.least |= more_facts;
	facts.most |= more_facts;
	if (verbs->has_node || driver)
		caps = (struct bounds){ caps_derive(facts.least, driver).bits,
					caps_derive(facts.most, driver).bits };
	else
		caps = derive_for_any_driver(facts);

	record.least.caps.bits = caps.least;
	record.most.caps.bits = caps.most;
	memcpy(record.least.limits, verbs->least, sizeof(verbs->least));
	memcpy(record.most.limits, verbs->most, sizeof(verbs->most));
	return record;
}

/* What a kernel ULP can use. */
const struct record *port_record(struct port *port)
{
	if (!port->from_module && !port->has_record) {
		port->record = derive(port, 0);
		if (port->from_core) {
			port->record.least.caps = port->outline.caps;
			port->record.most.caps = port->outline.caps;
		}
		port->record.least.default_protocol = port->outline.default_protocol;
		port->record.most.default_protocol = port->outline.default_protocol;
	}
	port->has_record = true;
	return &port->record;
}

/* What a program can use, which is nothing if ib_uverbs has passed the device over. */
struct record port_user_record(struct port *port)
{
	struct record record = {};

	if (!device_verbs(port->device)->has_node && has_file(SYSFS_VERBS))
		return record;

	record = derive(port, FACT_PROGRAM | FACT_KERNEL_VERBS);
	record.least.caps.bits &= port->device->verbs.has_node ? PROGRAM_CAPS : 0;
	record.most.caps.bits &= PROGRAM_CAPS;
	return record;
}

/* The most bytes in a packet that is sent by @netdev, which may be NULL; 0 if unknown. */
u16 port_mtu(struct port *port, const struct netdev *netdev)
{
	struct rdma_caps caps = port_outline(port).caps;

	if (cap_roce_address(caps))
		return netdev ? caps_roce_mtu(netdev->mtu) : 0;
	if (!cap_lid_address(caps))
		return 0;
	if (!port->from_module)
		device_verbs(port->device);
	return port->mtu;
}
