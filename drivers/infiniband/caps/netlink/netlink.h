/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPS_NETLINK_H
#define CAPS_NETLINK_H

/**
 * DOC: Netlink
 *
 * The top layer lets programs ask what a kernel ULP can, and decides nothing by
 * itself. gen.c, which is generated from the family's specification, validates each
 * request. request.c finds the ports that it selects, and calls the command's fill
 * function once for each. Those are in port.c, check.c and route.c.
 *
 * A fill function runs with the device referenced and no lock held. It appends the
 * attributes of one reply, and returns 0, -EMSGSIZE or the request's error.
 *
 * As nothing lies above it, this layer also has the module's entry points.
 */

#include "../caps.h"
#include "gen.h"

/* A request, as both "do" and "dump" see it, and the port that is being answered for. */
struct caps_request {
	const struct nlmsghdr *message;
	struct nlattr **attrs;
	struct netlink_ext_ack *extack;
	struct net *net;
	struct ib_device *device;
	u32 port;
};

typedef int (*caps_fill_fn)(struct sk_buff *skb, const struct caps_request *request);

/* request.c */
int caps_nl_answer(struct genl_info *info, bool for_port, caps_fill_fn fill);
struct caps_request caps_nl_dump_request(struct netlink_callback *cb);
int caps_nl_dump_ports(struct sk_buff *skb, struct netlink_callback *cb,
		       struct caps_request *request, caps_fill_fn fill);
void *caps_nl_dump_header(struct sk_buff *skb, struct netlink_callback *cb);

/* attr.c */
void caps_nl_copy_name(char name[IB_DEVICE_NAME_MAX], const struct ib_device *device);
int caps_nl_get_protocol(const struct caps_request *request, int type);
int caps_nl_put_port(struct sk_buff *skb, const struct ib_device *device, u32 port);
int caps_nl_put_protocols(struct sk_buff *skb, u32 protocols);
int caps_nl_put_caps(struct sk_buff *skb, int type, u64 caps);
int caps_nl_put_limit(struct sk_buff *skb, enum rdma_limit limit, u32 wanted, u32 actual);

#endif /* CAPS_NETLINK_H */
