/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CAPS_NETLINK_H
#define RDMA_CAPS_NETLINK_H

#include <rdma/rdma_route.h>

#include "caps_priv.h"
#include "netlink_gen.h"

/*
 * A request, as both "do" and "dump" see it. @device and @port are the port
 * being answered for: the device is referenced, and no lock is held.
 */
struct caps_request {
	const struct nlmsghdr *message;
	struct nlattr **attrs;
	struct netlink_ext_ack *extack;
	struct net *net;
	struct ib_device *device;
	u32 port;
};

/* Appends the attributes of one reply. Returns 0, -EMSGSIZE or the request's error. */
typedef int (*caps_fill_fn)(struct sk_buff *skb, const struct caps_request *request);
typedef int (*caps_route_fn)(struct sk_buff *skb, const struct caps_request *request,
			     const struct rdma_route_result *route);

/* netlink.c */
int rdma_caps_nl_answer(struct genl_info *info, caps_fill_fn fill);
int rdma_caps_nl_answer_port(struct genl_info *info, caps_fill_fn fill);
struct caps_request rdma_caps_nl_dump_request(struct netlink_callback *cb);
int rdma_caps_nl_dump_ports(struct sk_buff *skb, struct netlink_callback *cb,
			    struct caps_request *request, caps_fill_fn fill);
void *rdma_caps_nl_dump_header(struct sk_buff *skb, struct netlink_callback *cb);

/* netlink_attr.c */
void rdma_caps_nl_copy_name(char name[IB_DEVICE_NAME_MAX], const struct ib_device *device);
int rdma_caps_nl_get_protocol(const struct caps_request *request, int type);
int rdma_caps_nl_put_port(struct sk_buff *skb, const struct ib_device *device, u32 port);
int rdma_caps_nl_put_protocols(struct sk_buff *skb, u32 protocols);
int rdma_caps_nl_put_caps(struct sk_buff *skb, int type, u64 caps);
char *rdma_caps_nl_text_start(struct sk_buff *skb, int type, size_t size);
void rdma_caps_nl_text_end(struct sk_buff *skb, const char *text);

/* netlink_route.c */
int rdma_caps_nl_at_best_gid(struct sk_buff *skb, const struct caps_request *request,
			     caps_route_fn put);

#endif /* RDMA_CAPS_NETLINK_H */
