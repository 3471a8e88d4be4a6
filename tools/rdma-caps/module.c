// SPDX-License-Identifier: GPL-2.0
/* What only rdma_caps.ko knows: exact records, the ports' defaults, and the registered ULPs. */

#include <search.h>
#include <stdlib.h>
#include <linux/genetlink.h>
#include <rdma/rdma_caps_netlink.h>

#include "host.h"
#include "netlink.h"

#define SYSFS_MODULE	"/sys/module/rdma_caps"

bool ignore_module;

static __u16 family;

static void begin_generic(__u16 type, __u16 flags, __u8 command)
{
	struct genlmsghdr *header = begin_request(NETLINK_GENERIC, type, flags, sizeof(*header));

	header->cmd = command;
	header->version = RDMA_CAPS_FAMILY_VERSION;
}

static void take_family(const struct reply *reply, void *context)
{
	family = mnl_attr_get_u16(reply->attr[CTRL_ATTR_FAMILY_ID]);
}

/* Asked for a family that is not there, the kernel would try to load it. */
bool has_module(void)
{
	static bool asked;

	if (!asked && !ignore_module && has_file(SYSFS_MODULE)) {
		begin_generic(GENL_ID_CTRL, 0, CTRL_CMD_GETFAMILY);
		put_text(CTRL_ATTR_FAMILY_NAME, RDMA_CAPS_FAMILY_NAME);
		ask(take_family, NULL);
	}
	asked = true;
	return family;
}

void begin_module_request(int command, const struct port *port)
{
	begin_generic(family, 0, command);
	put_text(RDMA_CAPS_A_DEVICE, port->device->name);
	put_number(RDMA_CAPS_A_PORT, port->number);
}

/* NULL if its device has only just come. */
static struct port *port_of(const struct reply *reply)
{
	struct device *device = device_by_name(reply_text(reply, RDMA_CAPS_A_DEVICE));

	return device ? device_port(device, reply_number(reply, RDMA_CAPS_A_PORT)) : NULL;
}

static enum rdma_protocol protocol_named(const char *name)
{
	int protocol = name ? rdma_protocol_parse(name, strlen(name)) : 0;

	return protocol > 0 ? protocol : RDMA_PROTO_UNSPEC;
}

/*
 * The kernel lists capabilities in the order of their bits, so each search goes on from
 * the last. A newer module may know more of them than we do: those are left out.
 */
static u64 caps_in(const struct reply *reply, __u16 type)
{
	const void *end = mnl_nlmsg_get_payload_tail(reply->message);
	const struct nlattr *attr = reply->attr[type];
	u64 caps = 0, cap = 1;

	for (; attr && (const void *)attr < end && attr->nla_type == type;
	     attr = mnl_attr_next(attr)) {
		const char *name = mnl_attr_get_str(attr);

		while ((cap & RDMA_CAPS_ALL) && strcmp(name, rdma_cap_name(cap)))
			cap <<= 1;
		caps |= cap & RDMA_CAPS_ALL;
	}
	return caps;
}

static void read_limit(const struct nlattr *nest, u32 *wanted, u32 *actual)
{
	const char *name = mnl_attr_get_str(nested(nest, RDMA_CAPS_A_LIMIT_NAME));

	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++) {
		if (strcmp(name, rdma_limit_name(limit)))
			continue;
		actual[limit] = mnl_attr_get_u32(nested(nest, RDMA_CAPS_A_LIMIT_ACTUAL));
		if (wanted)
			wanted[limit] = mnl_attr_get_u32(nested(nest, RDMA_CAPS_A_LIMIT_WANTED));
	}
}

static void take_record(const struct reply *reply, void *context)
{
	struct port *port = port_of(reply);
	struct caps_port_facts facts = {};
	const struct nlattr *attr;

	if (!port)
		return;
	facts.default_protocol = protocol_named(reply_text(reply, RDMA_CAPS_A_DEFAULT_PROTOCOL));
	facts.caps.bits = caps_in(reply, RDMA_CAPS_A_MGMT_PROTO) |
			  caps_in(reply, RDMA_CAPS_A_CAPABILITIES);
	mnl_attr_for_each(attr, reply->message, GENL_HDRLEN) {
		if (attr->nla_type == RDMA_CAPS_A_PROTOCOLS)
			facts.caps.bits |= (BIT_ULL(protocol_named(mnl_attr_get_str(attr))) &
					    RDMA_PROTOS_ALL) << RDMA_CAPS_PROTOCOL_SHIFT;
		else if (attr->nla_type == (RDMA_CAPS_A_LIMIT | NLA_F_NESTED))
			read_limit(attr, NULL, facts.limits);
	}

	port->from_module = true;
	port->falls_back = reply_number(reply, RDMA_CAPS_A_FALLBACK);
	port->record = (struct record){ facts, facts };
	port->mtu = reply_number(reply, RDMA_CAPS_A_MTU);
	/* Until it is reloaded after an upgrade, the module may be one that gives no limits. */
	if (!reply->attr[RDMA_CAPS_A_LIMIT])
		memset(port->record.most.limits, 0xff, sizeof(facts.limits));
}

void module_read_ports(void)
{
	begin_generic(family, NLM_F_DUMP, RDMA_CAPS_CMD_PORT_GET);
	if (!ask(take_record, NULL))
		fail(CANNOT_ASK, "cannot ask rdma_caps: %s", refusal.text);
}

/* With no @protocol, the kernel only checks that we may. On failure, see @refusal. */
bool module_set_default(struct port *port, enum rdma_protocol protocol)
{
	begin_module_request(RDMA_CAPS_CMD_PORT_SET, port);
	if (protocol)
		put_text(RDMA_CAPS_A_DEFAULT_PROTOCOL, rdma_protocol_name(protocol));
	return ask(take_record, NULL);
}

static const char **ulp_names;
static void *ulp_tree;

static int compare_names(const void *first, const void *second)
{
	return strcmp(first, second);
}

static void take_ulp(const struct reply *reply, void *count)
{
	char *name = allocated(strdup(reply_text(reply, RDMA_CAPS_A_ULP)));

	if (*(char **)allocated(tsearch(name, &ulp_tree, compare_names)) == name)
		ulp_names = append(ulp_names, count, name);
}

/* The names of the ULPs that have declared their needs to the kernel, ending in NULL. */
const char **module_ulps(void)
{
	static const char *none;
	size_t count = 0;

	if (!ulp_names && has_module()) {
		begin_generic(family, NLM_F_DUMP, RDMA_CAPS_CMD_ULP_GET);
		if (!ask(take_ulp, &count))
			fail(CANNOT_ASK, "cannot ask rdma_caps: %s", refusal.text);
	}
	ulp_names = ulp_names ?: &none;
	return ulp_names;
}

bool module_has_ulp(const char *name)
{
	module_ulps();
	return tfind(name, &ulp_tree, compare_names);
}

static void take_verdict(const struct reply *reply, void *context)
{
	struct port *port = port_of(reply);
	const struct nlattr *attr;

	if (!port)
		return;
	port->verdict = (struct rdma_verdict){
		.missing	= caps_in(reply, RDMA_CAPS_A_MISSING),
		.missing_any_of	= caps_in(reply, RDMA_CAPS_A_MISSING_ANY_OF),
		.granted	= caps_in(reply, RDMA_CAPS_A_GRANTED),
	};
	mnl_attr_for_each(attr, reply->message, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == RDMA_CAPS_A_LIMIT)
			read_limit(attr, port->verdict.wanted, port->verdict.actual);
	if (!reply->attr[RDMA_CAPS_A_OK] && !caps_shortfall(&port->verdict))
		fail(CANNOT_ASK, "%s: rdma_caps is newer than this program",
		     reply_text(reply, RDMA_CAPS_A_REASON));
}

/* Set each port's verdict to the kernel's, on a registered ULP. */
void module_judge(const char *ulp)
{
	begin_generic(family, NLM_F_DUMP, RDMA_CAPS_CMD_CHECK);
	put_text(RDMA_CAPS_A_ULP, ulp);
	if (!ask(take_verdict, NULL))
		fail(CANNOT_ASK, "%s: %s", ulp, refusal.text);
}

struct ownership {
	const struct port *port;
	u32 index;
	enum answer answer;
};

static void take_row(const struct reply *reply, void *context)
{
	struct ownership *row = context;

	if (reply->attr[RDMA_CAPS_A_GID_INDEX])
		row->answer = port_of(reply) == row->port &&
			      reply_number(reply, RDMA_CAPS_A_GID_INDEX) == row->index ? YES : NO;
}

/* Whether a RoCE row is that of @netdev, and not of its namesake in another namespace. */
enum answer module_owns_row(struct port *port, int index, const struct netdev *netdev)
{
	struct ownership row = { port, index, CANNOT_ASK };

	if (!has_module())
		return CANNOT_ASK;
	begin_generic(family, 0, RDMA_CAPS_CMD_ROUTE_GET);
	put_bytes(RDMA_CAPS_A_SRC, &port->rows[index].gid, sizeof(union ib_gid));
	put_number(RDMA_CAPS_A_IFINDEX, netdev->facts.ifindex);
	put_text(RDMA_CAPS_A_PROTOCOL,
		 rdma_protocol_name(caps_gid_protocol(port->rows[index].type, RDMA_PROTO_UNSPEC)));
	ask(take_row, &row);
	return row.answer;
}

/* The module's default_protocol. If it has ignored one, that goes to @ignored. */
enum rdma_protocol module_parameter(char ignored[PARAMETER_LEN])
{
	char text[PARAMETER_LEN];

	*ignored = '\0';
	if (!has_module() ||
	    read_text(text, sizeof(text), SYSFS_MODULE "/parameters/default_protocol"))
		return RDMA_PROTO_UNSPEC;
	if (!strncmp(text, "ignored ", strlen("ignored ")))
		copy_text(ignored, text + strlen("ignored "), PARAMETER_LEN);
	return protocol_named(text);
}
