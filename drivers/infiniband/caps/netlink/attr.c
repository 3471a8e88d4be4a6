// SPDX-License-Identifier: GPL-2.0
/* Names and sets of names, as attributes. */

#include "netlink.h"

/* The name as sysfs has it, with '!' for a slash. Not from dev_name(), which a rename frees. */
void caps_nl_copy_name(char name[IB_DEVICE_NAME_MAX], const struct ib_device *device)
{
	strscpy(name, device->name, IB_DEVICE_NAME_MAX);
	strreplace(name, '/', '!');
}

/* The protocol that attribute @type names, RDMA_PROTO_UNSPEC if it is absent, or -ENOENT. */
int caps_nl_get_protocol(const struct caps_request *request, int type)
{
	const struct nlattr *name = request->attrs[type];
	int protocol;

	if (!name)
		return RDMA_PROTO_UNSPEC;
	protocol = rdma_protocol_parse(nla_data(name), strlen(nla_data(name)));
	if (protocol < 0) {
		NL_SET_ERR_MSG_ATTR(request->extack, name, "no such protocol");
		return -ENOENT;
	}
	return protocol;
}

int caps_nl_put_port(struct sk_buff *skb, const struct ib_device *device, u32 port)
{
	char name[IB_DEVICE_NAME_MAX];

	caps_nl_copy_name(name, device);
	if (nla_put_string(skb, RDMA_CAPS_A_DEVICE, name))
		return -EMSGSIZE;
	return nla_put_u32(skb, RDMA_CAPS_A_PORT, port);
}

int caps_nl_put_protocols(struct sk_buff *skb, u32 protocols)
{
	for (u32 left = protocols; left; left &= left - 1)
		if (nla_put_string(skb, RDMA_CAPS_A_PROTOCOLS, rdma_protocol_name(__ffs(left))))
			return -EMSGSIZE;
	return 0;
}

int caps_nl_put_caps(struct sk_buff *skb, int type, u64 caps)
{
	for (u64 left = caps & RDMA_CAPS_ALL; left; left &= left - 1)
		if (nla_put_string(skb, type, rdma_cap_name(left & -left)))
			return -EMSGSIZE;
	return 0;
}

/* A @wanted of 0 is left out. */
int caps_nl_put_limit(struct sk_buff *skb, enum rdma_limit limit, u32 wanted, u32 actual)
{
	struct nlattr *nest = nla_nest_start(skb, RDMA_CAPS_A_LIMIT);

	if (!nest || nla_put_string(skb, RDMA_CAPS_A_LIMIT_NAME, rdma_limit_name(limit)) ||
	    (wanted && nla_put_u32(skb, RDMA_CAPS_A_LIMIT_WANTED, wanted)) ||
	    nla_put_u32(skb, RDMA_CAPS_A_LIMIT_ACTUAL, actual))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}
