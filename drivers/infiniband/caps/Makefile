# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_CAPS) += rdma_caps.o

# The layers, from the bottom up.
rdma_caps-y := $(addprefix rules/,protocol.o names.o derive.o needs.o route.o flow.o \
			endpoint.o endpoint_wire.o completion.o probe.o)
rdma_caps-y += client.o record.o facts.o provider.o default.o needs.o declared.o sysfs.o
rdma_caps-y += announce.o cm_id.o fallback.o
rdma_caps-y += $(addprefix route/,route.o flow.o netdev.o port.o neighbour.o endpoint.o)
rdma_caps-y += $(addprefix verbs/,qp.o ah.o reader.o probe.o)
rdma_caps-y += $(addprefix netlink/,module.o request.o attr.o port.o check.o route.o gen.o)

ccflags-y += -D'DEFAULT_SYMBOL_NAMESPACE=COMPAT_SYMBOL_NS(RDMA_CAPS_NAMESPACE)'

GCOV_PROFILE := $(CONFIG_GCOV_PROFILE_RDMA_CAPS)

# define_trace.h reads trace.h again, by name.
CFLAGS_needs.o += -I$(src)
