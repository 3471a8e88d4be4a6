// SPDX-License-Identifier: GPL-2.0
/* Routes, each port's best GID, the endpoint at that GID, and whether it matches a peer's. */

#include "netlink.h"

union ip_address {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
};

/* A refusal is a reply, not an error: an extended ack has no room for all that it says. */
static int put_refusal(struct sk_buff *skb, const struct rdma_route_result *route)
{
	char *text = kmalloc(RDMA_ROUTE_TEXT_LEN, GFP_KERNEL);
	int err = 0;

	if (!text)
		return -ENOMEM;
	rdma_route_text(route, text, RDMA_ROUTE_TEXT_LEN);
	if (nla_put_string(skb, RDMA_CAPS_A_ERROR, text) ||
	    nla_put_string(skb, RDMA_CAPS_A_CAUSE, rdma_route_cause_name(route->cause)) ||
	    nla_put_u32(skb, RDMA_CAPS_A_ERRNO, -caps_route_errno(route->cause)) ||
	    (route->retry && nla_put_flag(skb, RDMA_CAPS_A_RETRY)))
		err = -EMSGSIZE;
	kfree(text);
	return err;
}

static int put_route(struct sk_buff *skb, const struct rdma_route_result *route)
{
	const struct ib_gid_attr *sgid = route->sgid_attr;

	if (route->ifindex && (nla_put_u32(skb, RDMA_CAPS_A_IFINDEX, route->ifindex) ||
			       nla_put_string(skb, RDMA_CAPS_A_NETDEV, route->netdev_name)))
		return -EMSGSIZE;

	if (nla_put_string(skb, RDMA_CAPS_A_PROTOCOL, rdma_protocol_name(route->protocol)) ||
	    nla_put_string(skb, RDMA_CAPS_A_REASON, rdma_route_reason_name(route->reason)) ||
	    nla_put_u32(skb, RDMA_CAPS_A_GID_INDEX, sgid->index) ||
	    nla_put_u32(skb, RDMA_CAPS_A_PKEY, route->pkey) ||
	    nla_put_u32(skb, RDMA_CAPS_A_PKEY_INDEX, route->pkey_index) ||
	    nla_put(skb, RDMA_CAPS_A_GID, sizeof(sgid->gid), &sgid->gid))
		return -EMSGSIZE;
	return 0;
}

static noinline_for_stack int put_match(struct sk_buff *skb, const struct caps_request *request,
					const struct rdma_endpoint *local)
{
	const struct nlattr *attr = request->attrs[RDMA_CAPS_A_ENDPOINT];
	enum rdma_endpoint_fault fault;
	char text[RDMA_MATCH_LEN];
	struct rdma_endpoint peer;
	struct rdma_match match;

	if (!attr) {
		NL_SET_ERR_MSG(request->extack, "the request has no endpoint");
		return -EINVAL;
	}
	if (rdma_endpoint_decode(&peer, nla_data(attr), nla_len(attr), &fault)) {
		compat_set_extack_text(request->extack, rdma_endpoint_fault_text(fault));
		NL_SET_BAD_ATTR(request->extack, attr);
		return -EBADMSG;
	}

	if (rdma_endpoint_match(local, &peer, &match) && nla_put_flag(skb, RDMA_CAPS_A_OK))
		return -EMSGSIZE;
	return nla_put_string(skb, RDMA_CAPS_A_REASON, rdma_match_text(&match, text, sizeof(text)));
}

/* What the request's command wants to know of a port's best GID. */
static int put_best_gid(struct sk_buff *skb, const struct caps_request *request,
			const struct rdma_route_result *route)
{
	const struct genlmsghdr *asked = nlmsg_data(request->message);
	struct rdma_endpoint local;
	u8 wire[RDMA_ENDPOINT_LEN];
	int err;

	if (asked->cmd == RDMA_CAPS_CMD_GID_GET)
		return put_route(skb, route);

	err = rdma_endpoint_describe(&local, route->sgid_attr, route->pkey_index);
	if (err) {
		NL_SET_ERR_MSG(request->extack, "the port has no address or P_Key to give a peer");
		return err;
	}
	if (asked->cmd == RDMA_CAPS_CMD_MATCH)
		return put_match(skb, request, &local);

	err = rdma_endpoint_encode(&local, wire, NULL);
	if (err)
		return err;
	return nla_put(skb, RDMA_CAPS_A_ENDPOINT, sizeof(wire), wire);
}

static int fill_best_gid(struct sk_buff *skb, const struct caps_request *request)
{
	struct rdma_route_query query = { request->net, .device = request->device,
					  .port = request->port };
	struct rdma_route_result route;
	int err;

	if (caps_nl_put_port(skb, request->device, request->port))
		return -EMSGSIZE;
	if (request->attrs[RDMA_CAPS_A_IFINDEX])
		query.ifindex = nla_get_u32(request->attrs[RDMA_CAPS_A_IFINDEX]);
	if (rdma_route_get(&query, &route))
		return put_refusal(skb, &route);
	err = put_best_gid(skb, request, &route);
	rdma_route_put(&route);
	return err;
}

int rdma_caps_nl_gid_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct caps_request request = caps_nl_dump_request(cb);

	return caps_nl_dump_ports(skb, cb, &request, fill_best_gid);
}

int rdma_caps_nl_endpoint_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return caps_nl_answer(info, true, fill_best_gid);
}

int rdma_caps_nl_match_doit(struct sk_buff *skb, struct genl_info *info)
{
	return caps_nl_answer(info, true, fill_best_gid);
}

static int get_address(const struct caps_request *request, int type, union ip_address *address)
{
	const struct nlattr *attr = request->attrs[type];

	if (attr && nla_len(attr) == sizeof(struct in_addr)) {
		address->in.sin_family = AF_INET;
		address->in.sin_addr.s_addr = nla_get_in_addr(attr);
	} else if (attr && nla_len(attr) == sizeof(struct in6_addr)) {
		address->in6.sin6_family = AF_INET6;
		address->in6.sin6_addr = nla_get_in6_addr(attr);
	} else if (attr) {
		NL_SET_ERR_MSG_ATTR(request->extack, attr, "an address has 4 or 16 bytes");
		return -EINVAL;
	}
	return 0;
}

static int fill_route(struct sk_buff *skb, const struct caps_request *request)
{
	struct rdma_route_query query = { .net = request->net };
	union ip_address dst = {}, src = {};
	struct rdma_route_result route;
	int protocol, err;

	if (get_address(request, RDMA_CAPS_A_DST, &dst) ||
	    get_address(request, RDMA_CAPS_A_SRC, &src))
		return -EINVAL;
	protocol = caps_nl_get_protocol(request, RDMA_CAPS_A_PROTOCOL);
	if (protocol < 0)
		return protocol;

	query.protocol = protocol;
	query.dst = dst.any.sa_family ? &dst.any : NULL;
	query.src = src.any.sa_family ? &src.any : NULL;
	if (request->attrs[RDMA_CAPS_A_IFINDEX])
		query.ifindex = nla_get_u32(request->attrs[RDMA_CAPS_A_IFINDEX]);

	if (rdma_route_get(&query, &route))
		return put_refusal(skb, &route);
	err = caps_nl_put_port(skb, route.device, route.port);
	if (!err)
		err = put_route(skb, &route);
	rdma_route_put(&route);
	return err;
}

int rdma_caps_nl_route_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return caps_nl_answer(info, false, fill_route);
}
