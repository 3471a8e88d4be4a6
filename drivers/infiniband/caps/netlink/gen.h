/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/rdma_caps.yaml */
/* YNL-GEN kernel header */

#ifndef _LINUX_RDMA_CAPS_GEN_H
#define _LINUX_RDMA_CAPS_GEN_H

#include <net/netlink.h>
#include <net/genetlink.h>

#include <uapi/rdma/rdma_caps_netlink.h>

/* Common nested types */
extern const struct nla_policy rdma_caps_limit_nl_policy[RDMA_CAPS_A_LIMIT_ACTUAL + 1];

int rdma_caps_nl_port_get_dumpit(struct sk_buff *skb,
				 struct netlink_callback *cb);
int rdma_caps_nl_port_set_doit(struct sk_buff *skb, struct genl_info *info);
int rdma_caps_nl_names_get_doit(struct sk_buff *skb, struct genl_info *info);
int rdma_caps_nl_ulp_get_dumpit(struct sk_buff *skb,
				struct netlink_callback *cb);
int rdma_caps_nl_check_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int rdma_caps_nl_route_get_doit(struct sk_buff *skb, struct genl_info *info);
int rdma_caps_nl_gid_get_dumpit(struct sk_buff *skb,
				struct netlink_callback *cb);
int rdma_caps_nl_endpoint_get_doit(struct sk_buff *skb, struct genl_info *info);
int rdma_caps_nl_match_doit(struct sk_buff *skb, struct genl_info *info);

extern struct genl_family rdma_caps_nl_family;

#endif /* _LINUX_RDMA_CAPS_GEN_H */
