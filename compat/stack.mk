# SPDX-License-Identifier: GPL-2.0
# Builds against a vendor's RDMA stack (DOCA, MLNX_OFED), if it has replaced the
# kernel's ib_core.  Then rdma-stack is its directory.

rdma-stack-found := $(shell RDMA_STACK='$(RDMA_STACK)' RDMA_SYSROOT='$(RDMA_SYSROOT)' \
	bash $(dir $(realpath $(lastword $(MAKEFILE_LIST))))find-stack.sh '$(KERNELRELEASE)' '$(objtree)')
ifneq ($(.SHELLSTATUS),0)
$(error $(rdma-stack-found))
endif
rdma-stack := $(word 1,$(rdma-stack-found))

ifneq ($(rdma-stack),)
# Only these come before the kernel's own include path.  After it, the kernel's
# ib_verbs.h would win without a word.
NOSTDINC_FLAGS += -I$(rdma-stack)/include -I$(rdma-stack)/include/uapi
KBUILD_EXTRA_SYMBOLS += $(rdma-stack)/Module.symvers

subdir-ccflags-y += -DRDMA_CAPS_STACK_TAG=_$(word 2,$(rdma-stack-found))

# The vendor's headers expect this one first.  It brings in printk.h, which
# would define pr_fmt() otherwise than the sources go on to.
subdir-ccflags-y += $(if $(wildcard $(rdma-stack)/include/linux/compat-2.6.h), \
	-D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt' -include $(rdma-stack)/include/linux/compat-2.6.h)
endif
