// SPDX-License-Identifier: GPL-2.0
/* Netlink: the endpoint at a port's best GID, and whether it matches a peer's. */

#include <rdma/rdma_endpoint.h>

#include "netlink.h"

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
	return rdma_caps_nl_at_best_gid(skb, request, put_endpoint);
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
	return rdma_caps_nl_at_best_gid(skb, request, put_match);
}

int rdma_caps_nl_match_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rdma_caps_nl_answer_port(info, fill_match);
}
