# SPDX-License-Identifier: GPL-2.0
# What the target kernel's headers have, as COMPAT_HAS_* macros for compat.h.

compat-dir := $(dir $(lastword $(MAKEFILE_LIST)))

# Before that, ib_core lets no other module add to a port's directory in sysfs.
compat-oldest := 5.14
ifneq ($(shell printf '%s\n' $(compat-oldest) $(VERSION).$(PATCHLEVEL) | sort -V | head -n 1),$(compat-oldest))
$(error Linux $(KERNELRELEASE) is too old: rdma-caps needs $(compat-oldest) or later)
endif

# The file that the compiler will read.  Outside include/rdma and include/uapi,
# a vendor's header only wraps the kernel's.
vendor-header = $(if $(rdma-stack),$(wildcard $(addprefix $(rdma-stack)/include/,$(filter rdma/% uapi/%,$(1)))))
header = $(or $(call vendor-header,$(1)),$(srctree)/include/$(1))

# $(call probe,NAME,HEADER,REGEX)
probe = $(shell grep -qsE '$(3)' $(call header,$(2)) && echo -DCOMPAT_HAS_$(1))

compat-flags := -I$(compat-dir)missing
# A vendor's stack that lacks rdma/iter.h has its contents elsewhere: blank the kernel's.
compat-flags += $(if $(rdma-stack),$(if $(call vendor-header,rdma/iter.h),,-D_RDMA_ITER_H_))
# Older kernels build as C89, where a loop cannot declare its variable.
compat-flags += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)
compat-flags += $(call probe,GENL_SPLIT_OPS,net/genetlink.h,struct genl_split_ops)
compat-flags += $(call probe,GENL_INFO_DUMP,net/genetlink.h,genl_info_dump)
compat-flags += $(shell grep -sA1 '\*create_cq.\W' $(call header,rdma/ib_verbs.h) | \
	grep -q uverbs_attr_bundle && echo -DCOMPAT_HAS_CREATE_CQ_BUNDLE)
compat-flags += $(call probe,DMAH,rdma/ib_verbs.h,struct ib_dmah)
compat-flags += $(call probe,RESIZE_USER_CQ,rdma/ib_verbs.h,resize_user_cq)
compat-flags += $(call probe,UMEM_GET_VA,rdma/ib_umem.h,ib_umem_get_va)
compat-flags += $(call probe,CLASS_DEV_INTERFACE,linux/device/class.h,add_dev.*class_interface)
compat-flags += $(call probe,BARE_SYMBOL_NS,linux/export.h,__stringify.DEFAULT_SYMBOL_NAMESPACE)
compat-flags += $(call probe,KERNEL_CAP_FLAGS,rdma/ib_verbs.h,kernel_cap_flags)
compat-flags += $(call probe,STAT_DESC,rdma/ib_verbs.h,struct rdma_stat_desc)
compat-flags += $(call probe,CORE_ALLOCATED_QP,rdma/ib_verbs.h,DECLARE_RDMA_OBJ_SIZE.ib_qp\W)
compat-flags += $(call probe,DRIVER_ERDMA,uapi/rdma/ib_user_ioctl_verbs.h,\WRDMA_DRIVER_ERDMA)
compat-flags += $(call probe,CREATE_QP_KERNEL,rdma/ib_verbs.h,ib_create_qp_kernel)
compat-flags += $(call probe,GET_NETDEV,rdma/ib_verbs.h,ib_device_get_netdev)
compat-flags += $(call probe,DEV_NET,rdma/ib_verbs.h,rdma_dev_net)
compat-flags += $(call probe,DMA_MINALIGN,linux/cache.h,define ARCH_DMA_MINALIGN)
# A vendor's wrapper adds this one where the kernel lacks it.
compat-flags += $(call probe,SIZE_ADD,linux/overflow.h $(rdma-stack:=/include/linux/overflow.h),size_add)
