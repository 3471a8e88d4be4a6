// SPDX-License-Identifier: GPL-2.0
/* Netlink: ports' records and their default protocols. */

#include "netlink.h"

static int fill_port(struct sk_buff *skb, const struct caps_request *request)
{
	enum rdma_protocol usual = rdma_default_protocol(request->device, request->port);
	struct rdma_caps caps = rdma_port_caps(request->device, request->port);

	if (usual && nla_put_string(skb, RDMA_CAPS_A_DEFAULT_PROTOCOL, rdma_protocol_name(usual)))
		return -EMSGSIZE;

	return rdma_caps_nl_put_port(skb, request->device, request->port) ?:
	       rdma_caps_nl_put_protocols(skb, rdma_protocols(caps)) ?:
	       rdma_caps_nl_put_caps(skb, RDMA_CAPS_A_MGMT_PROTO, rdma_mgmt_proto(caps)) ?:
	       rdma_caps_nl_put_caps(skb, RDMA_CAPS_A_CAPABILITIES, caps.bits & ~RDMA_CAPS_MGMT);
}

int rdma_caps_nl_port_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct caps_request request = rdma_caps_nl_dump_request(cb);

	return rdma_caps_nl_dump_ports(skb, cb, &request, fill_port);
}

static int set_port(struct sk_buff *skb, const struct caps_request *request)
{
	int protocol, err = 0;

	/* Other namespaces may share the device, but do not own it. */
	if (!net_eq(read_pnet(&request->device->coredev.rdma_net), request->net)) {
		NL_SET_ERR_MSG(request->extack,
			       "the device belongs to another network namespace: set it from there");
		return -EACCES;
	}

	protocol = rdma_caps_nl_get_protocol(request, RDMA_CAPS_A_DEFAULT_PROTOCOL);
	if (protocol < 0)
		return protocol;

	/* GENL_ADMIN_PERM has checked both the sender and the socket's opener. */
	if (protocol)
		err = rdma_set_default_protocol(request->device, request->port, protocol, NULL);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG_ATTR(request->extack, request->attrs[RDMA_CAPS_A_DEFAULT_PROTOCOL],
				    "not supported as this port's default");
	return err ?: fill_port(skb, request);
}

int rdma_caps_nl_port_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rdma_caps_nl_answer_port(info, set_port);
}

static int fill_names(struct sk_buff *skb, const struct caps_request *request)
{
	return rdma_caps_nl_put_protocols(skb, RDMA_PROTOS_ALL) ?:
	       rdma_caps_nl_put_caps(skb, RDMA_CAPS_A_CAPABILITIES, RDMA_CAPS_ALL);
}

int rdma_caps_nl_names_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rdma_caps_nl_answer(info, fill_names);
}
