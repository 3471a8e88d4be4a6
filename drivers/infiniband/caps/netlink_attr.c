// SPDX-License-Identifier: GPL-2.0
/* Netlink: names and sets of names, as attributes. */

#include "netlink.h"

/* Not dev_name(), which a rename frees. The driver core spells a slash as sysfs must. */
void rdma_caps_nl_copy_name(char name[IB_DEVICE_NAME_MAX], const struct ib_device *device)
{
	strscpy(name, device->name, IB_DEVICE_NAME_MAX);
	strreplace(name, '/', '!');
}

/* The protocol that attribute @type names, RDMA_PROTO_UNSPEC if it is absent, or -ENOENT. */
int rdma_caps_nl_get_protocol(const struct caps_request *request, int type)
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

int rdma_caps_nl_put_port(struct sk_buff *skb, const struct ib_device *device, u32 port)
{
	char name[IB_DEVICE_NAME_MAX];

	rdma_caps_nl_copy_name(name, device);
	return nla_put_string(skb, RDMA_CAPS_A_DEVICE, name) ?:
	       nla_put_u32(skb, RDMA_CAPS_A_PORT, port);
}

int rdma_caps_nl_put_protocols(struct sk_buff *skb, u32 protocols)
{
	int err = 0;

	for (; protocols && !err; protocols &= protocols - 1)
		err = nla_put_string(skb, RDMA_CAPS_A_PROTOCOLS,
				     rdma_protocol_name(__ffs(protocols)));
	return err;
}

int rdma_caps_nl_put_caps(struct sk_buff *skb, int type, u64 caps)
{
	int err = 0;

	for (caps &= RDMA_CAPS_ALL; caps && !err; caps &= caps - 1)
		err = nla_put_string(skb, type, rdma_cap_name(caps & -caps));
	return err;
}

/* Room for a string that is too long for the stack, or NULL. */
char *rdma_caps_nl_text_start(struct sk_buff *skb, int type, size_t size)
{
	struct nlattr *attr = nla_reserve(skb, type, size);

	return attr ? nla_data(attr) : NULL;
}

/* Give back the room that @text has not used. */
void rdma_caps_nl_text_end(struct sk_buff *skb, const char *text)
{
	struct nlattr *attr = (struct nlattr *)(text - NLA_HDRLEN);
	int len = strlen(text) + 1;

	attr->nla_len = nla_attr_size(len);
	memset(nla_data(attr) + len, 0, nla_padlen(len));
	nlmsg_trim(skb, text + NLA_ALIGN(len));
}
