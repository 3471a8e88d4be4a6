# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_CAPS) += rdma_caps.o

rdma_caps-y := main.o record.o derive.o provider.o names.o protocol.o choice.o \
	       needs.o registry.o \
	       route.o route_cause.o route_ip.o route_search.o gid.o qp.o ah.o \
	       endpoint.o endpoint_wire.o endpoint_match.o wc.o wc_own.o \
	       sysfs.o netlink.o netlink_attr.o netlink_gen.o \
	       netlink_port.o netlink_check.o netlink_route.o netlink_endpoint.o

ccflags-y += -D'DEFAULT_SYMBOL_NAMESPACE=COMPAT_SYMBOL_NS(RDMA_CAPS_NAMESPACE)'

GCOV_PROFILE := $(CONFIG_GCOV_PROFILE_RDMA_CAPS)

# define_trace.h reads trace.h again, by name.
CFLAGS_needs.o += -I$(src)
