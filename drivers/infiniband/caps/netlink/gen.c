// SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/rdma_caps.yaml */
/* YNL-GEN kernel source */

#include <net/netlink.h>
#include <net/genetlink.h>

#include "gen.h"

#include <uapi/rdma/rdma_caps_netlink.h>

/* Common nested types */
const struct nla_policy rdma_caps_limit_nl_policy[RDMA_CAPS_A_LIMIT_ACTUAL + 1] = {
	[RDMA_CAPS_A_LIMIT_NAME] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_NAME_LEN, },
	[RDMA_CAPS_A_LIMIT_WANTED] = { .type = NLA_U32, },
	[RDMA_CAPS_A_LIMIT_ACTUAL] = { .type = NLA_U32, },
};

/* RDMA_CAPS_CMD_PORT_GET - dump */
static const struct nla_policy rdma_caps_port_get_nl_policy[RDMA_CAPS_A_PORT + 1] = {
	[RDMA_CAPS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_DEVICE_LEN, },
	[RDMA_CAPS_A_PORT] = { .type = NLA_U32, },
};

/* RDMA_CAPS_CMD_PORT_SET - do */
static const struct nla_policy rdma_caps_port_set_nl_policy[RDMA_CAPS_A_FALLBACK + 1] = {
	[RDMA_CAPS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_DEVICE_LEN, },
	[RDMA_CAPS_A_PORT] = { .type = NLA_U32, },
	[RDMA_CAPS_A_DEFAULT_PROTOCOL] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_NAME_LEN, },
	[RDMA_CAPS_A_FALLBACK] = NLA_POLICY_MAX(NLA_U32, 1),
};

/* RDMA_CAPS_CMD_CHECK - dump */
static const struct nla_policy rdma_caps_check_nl_policy[RDMA_CAPS_A_LIMIT + 1] = {
	[RDMA_CAPS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_DEVICE_LEN, },
	[RDMA_CAPS_A_PORT] = { .type = NLA_U32, },
	[RDMA_CAPS_A_ULP] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_NAME_LEN, },
	[RDMA_CAPS_A_REQUIRED] = { .type = NLA_STRING, .len = RDMA_CAPS_MAX_NAME_LEN, },
	[RDMA_CAPS_A_ANY_OF] = { .type = NLA_STRING, .len = RDMA_CAPS_MAX_NAME_LEN, },
	[RDMA_CAPS_A_OPTIONAL] = { .type = NLA_STRING, .len = RDMA_CAPS_MAX_NAME_LEN, },
	[RDMA_CAPS_A_LIMIT] = NLA_POLICY_NESTED(rdma_caps_limit_nl_policy),
};

/* RDMA_CAPS_CMD_ROUTE_GET - do */
static const struct nla_policy rdma_caps_route_get_nl_policy[RDMA_CAPS_A_PROTOCOL + 1] = {
	[RDMA_CAPS_A_DST] = { .type = NLA_BINARY, },
	[RDMA_CAPS_A_SRC] = { .type = NLA_BINARY, },
	[RDMA_CAPS_A_IFINDEX] = { .type = NLA_U32, },
	[RDMA_CAPS_A_PROTOCOL] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_NAME_LEN, },
};

/* RDMA_CAPS_CMD_GID_GET - dump */
static const struct nla_policy rdma_caps_gid_get_nl_policy[RDMA_CAPS_A_IFINDEX + 1] = {
	[RDMA_CAPS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_DEVICE_LEN, },
	[RDMA_CAPS_A_PORT] = { .type = NLA_U32, },
	[RDMA_CAPS_A_IFINDEX] = { .type = NLA_U32, },
};

/* RDMA_CAPS_CMD_ENDPOINT_GET - do */
static const struct nla_policy rdma_caps_endpoint_get_nl_policy[RDMA_CAPS_A_IFINDEX + 1] = {
	[RDMA_CAPS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_DEVICE_LEN, },
	[RDMA_CAPS_A_PORT] = { .type = NLA_U32, },
	[RDMA_CAPS_A_IFINDEX] = { .type = NLA_U32, },
};

/* RDMA_CAPS_CMD_MATCH - do */
static const struct nla_policy rdma_caps_match_nl_policy[RDMA_CAPS_A_ENDPOINT + 1] = {
	[RDMA_CAPS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = RDMA_CAPS_MAX_DEVICE_LEN, },
	[RDMA_CAPS_A_PORT] = { .type = NLA_U32, },
	[RDMA_CAPS_A_IFINDEX] = { .type = NLA_U32, },
	[RDMA_CAPS_A_ENDPOINT] = { .type = NLA_BINARY, },
};

/* Ops table for rdma_caps */
static const struct genl_split_ops rdma_caps_nl_ops[] = {
	{
		.cmd		= RDMA_CAPS_CMD_PORT_GET,
		.dumpit		= rdma_caps_nl_port_get_dumpit,
		.policy		= rdma_caps_port_get_nl_policy,
		.maxattr	= RDMA_CAPS_A_PORT,
		.flags		= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= RDMA_CAPS_CMD_PORT_SET,
		.doit		= rdma_caps_nl_port_set_doit,
		.policy		= rdma_caps_port_set_nl_policy,
		.maxattr	= RDMA_CAPS_A_FALLBACK,
		.flags		= GENL_ADMIN_PERM | GENL_CMD_CAP_DO,
	},
	{
		.cmd	= RDMA_CAPS_CMD_NAMES_GET,
		.doit	= rdma_caps_nl_names_get_doit,
		.flags	= GENL_CMD_CAP_DO,
	},
	{
		.cmd	= RDMA_CAPS_CMD_ULP_GET,
		.dumpit	= rdma_caps_nl_ulp_get_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= RDMA_CAPS_CMD_CHECK,
		.dumpit		= rdma_caps_nl_check_dumpit,
		.policy		= rdma_caps_check_nl_policy,
		.maxattr	= RDMA_CAPS_A_LIMIT,
		.flags		= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= RDMA_CAPS_CMD_ROUTE_GET,
		.doit		= rdma_caps_nl_route_get_doit,
		.policy		= rdma_caps_route_get_nl_policy,
		.maxattr	= RDMA_CAPS_A_PROTOCOL,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= RDMA_CAPS_CMD_GID_GET,
		.dumpit		= rdma_caps_nl_gid_get_dumpit,
		.policy		= rdma_caps_gid_get_nl_policy,
		.maxattr	= RDMA_CAPS_A_IFINDEX,
		.flags		= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= RDMA_CAPS_CMD_ENDPOINT_GET,
		.doit		= rdma_caps_nl_endpoint_get_doit,
		.policy		= rdma_caps_endpoint_get_nl_policy,
		.maxattr	= RDMA_CAPS_A_IFINDEX,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= RDMA_CAPS_CMD_MATCH,
		.doit		= rdma_caps_nl_match_doit,
		.policy		= rdma_caps_match_nl_policy,
		.maxattr	= RDMA_CAPS_A_ENDPOINT,
		.flags		= GENL_CMD_CAP_DO,
	},
};

struct genl_family rdma_caps_nl_family __ro_after_init = {
	.name		= RDMA_CAPS_FAMILY_NAME,
	.version	= RDMA_CAPS_FAMILY_VERSION,
	.netnsok	= true,
	.parallel_ops	= true,
	.module		= THIS_MODULE,
	.split_ops	= rdma_caps_nl_ops,
	.n_split_ops	= ARRAY_SIZE(rdma_caps_nl_ops),
};
