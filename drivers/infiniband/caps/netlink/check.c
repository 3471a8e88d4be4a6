// SPDX-License-Identifier: GPL-2.0
/* The registered ULPs, and each port's verdict on a ULP's needs. */

#include <linux/nospec.h>

#include "netlink.h"

struct ulp_dump {
	struct sk_buff *skb;
	struct netlink_callback *cb;
};

static int put_ulp(const struct rdma_needs *needs, void *context)
{
	struct ulp_dump *dump = context;
	void *header = caps_nl_dump_header(dump->skb, dump->cb);

	if (!header || nla_put_string(dump->skb, RDMA_CAPS_A_ULP, needs->name)) {
		genlmsg_cancel(dump->skb, header);
		return dump->skb->len;
	}
	genlmsg_end(dump->skb, header);
	return 0;
}

int rdma_caps_nl_ulp_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct ulp_dump dump = { skb, cb };

	return caps_walk_needs((unsigned long *)&cb->args[0], put_ulp, &dump);
}

/* The needs are those registered as @ulp if that is set, else @needs. */
struct check {
	struct caps_request request;
	const char *ulp;
	struct rdma_needs needs;

	/* For the port at hand: the nearest verdict so far, and how far off it is. */
	struct rdma_verdict verdict;
	unsigned int shortfall;
};

static int parse_cap(const struct nlattr *attr, u64 *caps, struct netlink_ext_ack *extack)
{
	u64 cap = rdma_cap_parse(nla_data(attr), strnlen(nla_data(attr), nla_len(attr)));

	if (!cap) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "no such capability");
		return -ENOENT;
	}
	*caps |= cap;
	return 0;
}

static int parse_limit(const struct nlattr *attr, u32 *minimums, struct netlink_ext_ack *extack)
{
	const struct nlattr *wanted = nla_find_nested(attr, RDMA_CAPS_A_LIMIT_WANTED);
	const struct nlattr *name = nla_find_nested(attr, RDMA_CAPS_A_LIMIT_NAME);

	if (!name || !wanted) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "a limit needs a name and a wanted value");
		return -EINVAL;
	}
	for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++) {
		if (rdma_name_matches(nla_data(name), strnlen(nla_data(name), nla_len(name)),
				      rdma_limit_name(limit))) {
			minimums[limit] = max(minimums[limit], nla_get_u32(wanted));
			return 0;
		}
	}
	NL_SET_ERR_MSG_ATTR(extack, name, "no such limit");
	return -ENOENT;
}

static int parse_needs(const struct caps_request *request, struct rdma_needs *needs)
{
	u64 *const lists[] = { &needs->required, &needs->any_of, &needs->optional, NULL };
	u8 lengths[ARRAY_SIZE(lists)] = {};
	const struct nlattr *attr;
	int left, err;

	BUILD_BUG_ON(RDMA_CAPS_A_LIMIT - RDMA_CAPS_A_REQUIRED != ARRAY_SIZE(lists) - 1);
	nlmsg_for_each_attr(attr, request->message, GENL_HDRLEN, left) {
		unsigned int list = nla_type(attr) - RDMA_CAPS_A_REQUIRED;

		if (list >= ARRAY_SIZE(lists))
			continue;
		list = array_index_nospec(list, ARRAY_SIZE(lists));
		if (++lengths[list] > RDMA_CAPS_MAX_LIST) {
			NL_SET_ERR_MSG_ATTR(request->extack, attr, "a list has at most "
					    __stringify(RDMA_CAPS_MAX_LIST) " members");
			return -E2BIG;
		}
		err = lists[list] ? parse_cap(attr, lists[list], request->extack) :
				    parse_limit(attr, needs->min, request->extack);
		if (err)
			return err;
	}
	return 0;
}

static int parse_check(struct check *check)
{
	struct netlink_ext_ack *extack = check->request.extack;
	struct nlattr **attrs = check->request.attrs;

	if (!attrs[RDMA_CAPS_A_ULP] ==
	    !(attrs[RDMA_CAPS_A_REQUIRED] || attrs[RDMA_CAPS_A_ANY_OF] ||
	      attrs[RDMA_CAPS_A_OPTIONAL] || attrs[RDMA_CAPS_A_LIMIT])) {
		NL_SET_ERR_MSG(extack, "give either a registered ULP or needs");
		return -EINVAL;
	}

	if (!attrs[RDMA_CAPS_A_ULP])
		return parse_needs(&check->request, &check->needs);

	check->ulp = nla_data(attrs[RDMA_CAPS_A_ULP]);
	if (!caps_walk_named_needs(check->ulp, NULL, NULL)) {
		NL_SET_ERR_MSG_ATTR(extack, attrs[RDMA_CAPS_A_ULP], "no such ULP is registered");
		return -ENOENT;
	}
	return 0;
}

/* A ULP's declarations come newest first, so with "<=" the oldest wins a tie. */
static int keep_nearest_verdict(const struct rdma_needs *needs, void *context)
{
	struct check *check = context;
	struct rdma_verdict verdict;
	unsigned int shortfall;

	if (rdma_needs_evaluate(check->request.device, check->request.port, needs, &verdict))
		verdict.granted = 0;
	shortfall = caps_shortfall(&verdict);
	if (shortfall <= check->shortfall) {
		check->shortfall = shortfall;
		check->verdict = verdict;
	}
	return 0;
}

/* The driver is asked, since ib_core's cache lags. On iWARP, INIT only means "no IPv4 address". */
static enum rdma_caps_link link_of(struct ib_device *device, u32 port, struct rdma_caps caps)
{
	struct ib_port_attr attr;

	if (ib_query_port(device, port, &attr) || attr.state < IB_PORT_INIT)
		return RDMA_CAPS_LINK_DOWN;
	if (attr.state < IB_PORT_ACTIVE && cap_lid_address(caps))
		return RDMA_CAPS_LINK_NO_SUBNET_MANAGER;
	return RDMA_CAPS_LINK_ACTIVE;
}

static int put_verdict(struct sk_buff *skb, const struct rdma_verdict *verdict)
{
	char text[RDMA_VERDICT_LEN];

	if (nla_put_string(skb, RDMA_CAPS_A_REASON, rdma_verdict_text(verdict, text, sizeof(text))))
		return -EMSGSIZE;

	for (int i = 0; i < RDMA_LIMIT_COUNT; i++)
		if (verdict->actual[i] < verdict->wanted[i] &&
		    caps_nl_put_limit(skb, i, verdict->wanted[i], verdict->actual[i]))
			return -EMSGSIZE;

	if (caps_nl_put_caps(skb, RDMA_CAPS_A_MISSING, verdict->missing) ||
	    caps_nl_put_caps(skb, RDMA_CAPS_A_MISSING_ANY_OF, verdict->missing_any_of))
		return -EMSGSIZE;
	return caps_nl_put_caps(skb, RDMA_CAPS_A_GRANTED, verdict->granted);
}

static int fill_check(struct sk_buff *skb, const struct caps_request *request)
{
	struct rdma_caps caps = rdma_port_caps(request->device, request->port);
	struct check *check = container_of(request, struct check, request);

	check->shortfall = UINT_MAX;
	if (check->ulp)
		caps_walk_named_needs(check->ulp, keep_nearest_verdict, check);
	else
		keep_nearest_verdict(&check->needs, check);
	/* The ULP has been unloaded since the request was parsed. */
	if (check->shortfall == UINT_MAX)
		return -ENOENT;

	if (caps_nl_put_port(skb, request->device, request->port) ||
	    caps_nl_put_protocols(skb, rdma_protocols(caps)) || put_verdict(skb, &check->verdict))
		return -EMSGSIZE;
	if (check->shortfall)
		return 0;
	if (nla_put_flag(skb, RDMA_CAPS_A_OK))
		return -EMSGSIZE;
	return nla_put_u32(skb, RDMA_CAPS_A_LINK, link_of(request->device, request->port, caps));
}

/* The request is parsed anew for each part of the dump, so there is no state to free. */
int rdma_caps_nl_check_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct check check = {
		.request	= caps_nl_dump_request(cb),
		.needs.name	= "netlink",
	};
	int err = parse_check(&check);

	if (err)
		return err;
	return caps_nl_dump_ports(skb, cb, &check.request, fill_check);
}
