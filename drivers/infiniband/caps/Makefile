# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_CAPS) += rdma_caps.o

rdma_caps-y += main.o record.o derive.o provider.o names.o protocol.o

rdma_caps-y += needs.o registry.o

rdma_caps-y += route.o route_ip.o route_search.o gid.o qp.o ah.o

rdma_caps-y += endpoint.o endpoint_wire.o endpoint_match.o wc.o wc_own.o

rdma_caps-y += sysfs.o

rdma_caps-y += netlink.o netlink_gen.o netlink_port.o netlink_check.o netlink_route.o

GCOV_PROFILE := $(CONFIG_GCOV_PROFILE_RDMA_CAPS)

# define_trace.h reads trace.h again, by name.
CFLAGS_needs.o += -I$(src)
