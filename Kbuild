# SPDX-License-Identifier: GPL-2.0
# The build outside a kernel tree.  Inside one, Kconfig and the tree's own
# include path take this file's place.

export CONFIG_RDMA_CAPS ?= m
export CONFIG_RDMA_SIM ?= m

include $(src)/compat/stack.mk
include $(src)/compat/probes.mk

ifneq ($(and $(rdma-stack),$(RDMA_CAPS_CONVERTED)),)
$(error The converted modules are made from the kernel's own, and do not fit the RDMA stack in $(rdma-stack))
endif

# For the simulator alone, against an rdma_caps that is already built.
ifeq ($(CONFIG_RDMA_CAPS),n)
KBUILD_EXTRA_SYMBOLS += $(RDMA_CAPS_SYMVERS)
endif

subdir-ccflags-y += -I$(src)/include -include $(src)/compat/compat.h $(compat-flags)

obj-$(CONFIG_RDMA_CAPS)		+= drivers/infiniband/caps/
obj-$(CONFIG_RDMA_SIM)		+= drivers/infiniband/sw/sim/
obj-$(CONFIG_RDMA_ECHO)		+= drivers/infiniband/ulp/echo/
obj-$(CONFIG_RDMA_HELLO)	+= drivers/infiniband/ulp/hello/
obj-$(RDMA_CAPS_CONVERTED)	+= converted/
obj-$(RDMA_CAPS_TESTS)		+= kunit/ tools/testing/bench/
