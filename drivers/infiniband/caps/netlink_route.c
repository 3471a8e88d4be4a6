// SPDX-License-Identifier: GPL-2.0
/* Netlink: routes, and each port's best GID. */

#include <linux/cred.h>

#include "netlink.h"

union ip_address {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
};

/* That there is no route is an answer, with more to say than an extended ack has room for. */
static int put_refusal(struct sk_buff *skb, const struct rdma_route_result *route, int err)
{
	char *text = rdma_caps_nl_text_start(skb, RDMA_CAPS_A_ERROR, RDMA_ROUTE_TEXT_LEN);

	if (!text)
		return -EMSGSIZE;
	rdma_caps_nl_text_end(skb, rdma_route_text(route, text, RDMA_ROUTE_TEXT_LEN));

	return nla_put_string(skb, RDMA_CAPS_A_CAUSE, rdma_route_cause_name(route->cause)) ?:
	       nla_put_u32(skb, RDMA_CAPS_A_ERRNO, -err) ?:
	       route->retry ? nla_put_flag(skb, RDMA_CAPS_A_RETRY) : 0;
}

static int put_route(struct sk_buff *skb, const struct caps_request *request,
		     const struct rdma_route_result *route)
{
	const struct ib_gid_attr *sgid = route->sgid_attr;

	if (route->ifindex && (nla_put_u32(skb, RDMA_CAPS_A_IFINDEX, route->ifindex) ||
			       nla_put_string(skb, RDMA_CAPS_A_NETDEV, route->netdev_name)))
		return -EMSGSIZE;

	return nla_put_string(skb, RDMA_CAPS_A_PROTOCOL, rdma_protocol_name(route->protocol)) ?:
	       nla_put_string(skb, RDMA_CAPS_A_REASON, rdma_route_reason_name(route->reason)) ?:
	       nla_put_u32(skb, RDMA_CAPS_A_GID_INDEX, sgid->index) ?:
	       nla_put(skb, RDMA_CAPS_A_GID, sizeof(sgid->gid), &sgid->gid);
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
	struct rdma_route_query query = { .net = request->net, .cred = current_cred() };
	union ip_address dst = {}, src = {};
	struct rdma_route_result route;
	int protocol, err;

	err = get_address(request, RDMA_CAPS_A_DST, &dst) ?:
	      get_address(request, RDMA_CAPS_A_SRC, &src);
	if (err)
		return err;
	protocol = rdma_caps_nl_get_protocol(request, RDMA_CAPS_A_PROTOCOL);
	if (protocol < 0)
		return protocol;

	query.protocol = protocol;
	query.dst = dst.any.sa_family ? &dst.any : NULL;
	query.src = src.any.sa_family ? &src.any : NULL;
	if (request->attrs[RDMA_CAPS_A_IFINDEX])
		query.ifindex = nla_get_u32(request->attrs[RDMA_CAPS_A_IFINDEX]);

	err = rdma_route_get(&query, &route);
	if (err)
		return put_refusal(skb, &route, err);
	err = rdma_caps_nl_put_port(skb, route.device, route.port) ?:
	      put_route(skb, request, &route);
	rdma_route_put(&route);
	return err;
}

int rdma_caps_nl_route_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rdma_caps_nl_answer(info, fill_route);
}

/* Name the request's port, then give either @put's attributes for its best GID or a refusal. */
int rdma_caps_nl_at_best_gid(struct sk_buff *skb, const struct caps_request *request,
			     caps_route_fn put)
{
	const struct rdma_route_query query = {
		.net	= request->net,
		.device	= request->device,
		.port	= request->port,
	};
	struct rdma_route_result route;
	int err;

	err = rdma_caps_nl_put_port(skb, request->device, request->port);
	if (err)
		return err;
	err = rdma_route_get(&query, &route);
	if (err)
		return put_refusal(skb, &route, err);
	err = put(skb, request, &route);
	rdma_route_put(&route);
	return err;
}

static int fill_gid(struct sk_buff *skb, const struct caps_request *request)
{
	return rdma_caps_nl_at_best_gid(skb, request, put_route);
}

int rdma_caps_nl_gid_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct caps_request request = rdma_caps_nl_dump_request(cb);

	return rdma_caps_nl_dump_ports(skb, cb, &request, fill_gid);
}
