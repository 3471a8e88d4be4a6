# SPDX-License-Identifier: GPL-2.0
# Builds a module against the installed rdma_caps.  In its Kbuild file, write:
#
#	include rdma-caps/ulp.mk

rdma-caps-dir := $(dir $(lastword $(MAKEFILE_LIST)))
subdir-ccflags-y += -I$(rdma-caps-dir)

include $(rdma-caps-dir)stack.mk

# From DKMS, from "make install", and the converted RDMA CM's own exports.
RDMA_CAPS_SYMVERS ?= $(wildcard /var/lib/dkms/rdma-caps/kernel-$(KERNELRELEASE)-*/Module.symvers \
	/lib/modules/$(KERNELRELEASE)/updates/rdma-caps*/Module.symvers)
KBUILD_EXTRA_SYMBOLS += $(RDMA_CAPS_SYMVERS)

ifeq ($(strip $(RDMA_CAPS_SYMVERS)),)
$(warning rdma_caps is not installed for Linux $(KERNELRELEASE))
endif
