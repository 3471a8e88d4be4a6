// SPDX-License-Identifier: GPL-2.0
/* Netlink: routes, each port's best GID, and the endpoint at that GID. */

#include <linux/cred.h>
#include <rdma/rdma_endpoint.h>
#include <rdma/rdma_route.h>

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

static int put_route(struct sk_buff *skb, const struct rdma_route_result *route)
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
	err = rdma_caps_nl_put_port(skb, route.device, route.port) ?: put_route(skb, &route);
	rdma_route_put(&route);
	return err;
}

int rdma_caps_nl_route_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rdma_caps_nl_answer(info, fill_route);
}

/* Name the request's port, then give either @put's attributes for its best GID or a refusal. */
static int fill_at_best_gid(struct sk_buff *skb, const struct caps_request *request,
			    int (*put)(struct sk_buff *skb, const struct caps_request *request,
				       const struct rdma_route_result *route))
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

static int put_gid(struct sk_buff *skb, const struct caps_request *request,
		   const struct rdma_route_result *route)
{
	return put_route(skb, route);
}

static int fill_gid(struct sk_buff *skb, const struct caps_request *request)
{
	return fill_at_best_gid(skb, request, put_gid);
}

int rdma_caps_nl_gid_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct caps_request request = rdma_caps_nl_dump_request(cb);

	return rdma_caps_nl_dump_ports(skb, cb, &request, fill_gid);
}

static int describe(const struct caps_request *request, const struct rdma_route_result *route,
		    struct rdma_endpoint *endpoint)
{
	int err = rdma_endpoint_describe(endpoint, route->sgid_attr, 0);

	if (err)
		NL_SET_ERR_MSG(request->extack, "the port has no address or P_Key to give a peer");
	return err;
}

static int put_endpoint(struct sk_buff *skb, const struct caps_request *request,
			const struct rdma_route_result *route)
{
	struct rdma_endpoint endpoint;
	u8 wire[RDMA_ENDPOINT_LEN];

	return describe(request, route, &endpoint) ?:
	       rdma_endpoint_encode(&endpoint, wire, NULL) ?:
	       nla_put(skb, RDMA_CAPS_A_ENDPOINT, sizeof(wire), wire);
}

static int fill_endpoint(struct sk_buff *skb, const struct caps_request *request)
{
	return fill_at_best_gid(skb, request, put_endpoint);
}

int rdma_caps_nl_endpoint_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rdma_caps_nl_answer_port(info, fill_endpoint);
}

static int get_peer(const struct caps_request *request, struct rdma_endpoint *peer)
{
	const struct nlattr *attr = request->attrs[RDMA_CAPS_A_ENDPOINT];
	enum rdma_endpoint_fault fault;

	if (!attr) {
		NL_SET_ERR_MSG(request->extack, "the request has no endpoint");
		return -EINVAL;
	}
	if (rdma_endpoint_decode(peer, nla_data(attr), nla_len(attr), &fault)) {
		/* The macros take only literals, and Linux 6.1 has none that formats. */
		request->extack->_msg = rdma_endpoint_fault_text(fault);
		NL_SET_BAD_ATTR(request->extack, attr);
		return -EBADMSG;
	}
	return 0;
}

static int put_match(struct sk_buff *skb, const struct caps_request *request,
		     const struct rdma_route_result *route)
{
	struct rdma_endpoint local, peer;
	struct rdma_match match;
	bool compatible;
	char *text;
	int err;

	err = get_peer(request, &peer) ?: describe(request, route, &local);
	if (err)
		return err;
	compatible = rdma_endpoint_match(&local, &peer, &match);

	text = rdma_caps_nl_text_start(skb, RDMA_CAPS_A_REASON, RDMA_MATCH_LEN);
	if (!text)
		return -EMSGSIZE;
	rdma_caps_nl_text_end(skb, rdma_match_text(&match, text, RDMA_MATCH_LEN));
	return compatible ? nla_put_flag(skb, RDMA_CAPS_A_OK) : 0;
}

static int fill_match(struct sk_buff *skb, const struct caps_request *request)
{
	return fill_at_best_gid(skb, request, put_match);
}

int rdma_caps_nl_match_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rdma_caps_nl_answer_port(info, fill_match);
}
