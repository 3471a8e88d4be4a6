// SPDX-License-Identifier: GPL-2.0
/* Ports' records, their default protocols and their fallback switches. */

#include "../rules/probe.h"
#include "netlink.h"

static int put_mtu(struct sk_buff *skb, const struct caps_request *request)
{
	struct ib_port_attr attr;

	if (ib_query_port(request->device, request->port, &attr))
		return 0;
	return nla_put_u32(skb, RDMA_CAPS_A_MTU, max(ib_mtu_enum_to_int(attr.active_mtu), 0));
}

static int fill_port(struct sk_buff *skb, const struct caps_request *request)
{
	struct caps_port_facts port;

	caps_read_port(request->device, request->port, &port);
	if (port.default_protocol && nla_put_string(skb, RDMA_CAPS_A_DEFAULT_PROTOCOL,
						    rdma_protocol_name(port.default_protocol)))
		return -EMSGSIZE;

	if (caps_nl_put_port(skb, request->device, request->port) ||
	    caps_nl_put_protocols(skb, rdma_protocols(port.caps)) ||
	    caps_nl_put_caps(skb, RDMA_CAPS_A_MGMT_PROTO, rdma_mgmt_proto(port.caps)) ||
	    caps_nl_put_caps(skb, RDMA_CAPS_A_CAPABILITIES, port.caps.bits & ~RDMA_CAPS_MGMT))
		return -EMSGSIZE;

	if (caps_can_fall_back(port.caps) &&
	    nla_put_u32(skb, RDMA_CAPS_A_FALLBACK,
			rdma_port_fallback(request->device, request->port)))
		return -EMSGSIZE;

	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++)
		if (caps_nl_put_limit(skb, limit, 0, port.limits[limit]))
			return -EMSGSIZE;
	return cap_lid_address(port.caps) ? put_mtu(skb, request) : 0;
}

int rdma_caps_nl_port_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct caps_request request = caps_nl_dump_request(cb);

	return caps_nl_dump_ports(skb, cb, &request, fill_port);
}

static int set_port(struct sk_buff *skb, const struct caps_request *request)
{
	const struct nlattr *fallback = request->attrs[RDMA_CAPS_A_FALLBACK];
	int protocol, err = 0;

	/* Other namespaces may share the device, but do not own it. */
	if (!net_eq(rdma_dev_net(request->device), request->net)) {
		NL_SET_ERR_MSG(request->extack,
			       "the device belongs to another network namespace: set it from there");
		return -EACCES;
	}

	protocol = caps_nl_get_protocol(request, RDMA_CAPS_A_DEFAULT_PROTOCOL);
	if (protocol < 0)
		return protocol;

	if (fallback && nla_get_u32(fallback) &&
	    !caps_can_fall_back(rdma_port_caps(request->device, request->port))) {
		NL_SET_ERR_MSG_ATTR(request->extack, fallback,
				    "a fallback takes a port with both RoCE versions and UD QPs");
		return -EOPNOTSUPP;
	}

	/* GENL_ADMIN_PERM has checked both the sender and the socket's opener. */
	if (protocol)
		err = rdma_set_default_protocol(request->device, request->port, protocol, NULL);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG_ATTR(request->extack, request->attrs[RDMA_CAPS_A_DEFAULT_PROTOCOL],
				    "not supported as this port's default");
	if (!err && fallback)
		err = rdma_set_port_fallback(request->device, request->port, nla_get_u32(fallback),
					     NULL);
	if (err)
		return err;
	return fill_port(skb, request);
}

int rdma_caps_nl_port_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	return caps_nl_answer(info, true, set_port);
}

static int fill_names(struct sk_buff *skb, const struct caps_request *request)
{
	if (caps_nl_put_protocols(skb, RDMA_PROTOS_ALL))
		return -EMSGSIZE;
	return caps_nl_put_caps(skb, RDMA_CAPS_A_CAPABILITIES, RDMA_CAPS_ALL);
}

int rdma_caps_nl_names_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return caps_nl_answer(info, false, fill_names);
}
