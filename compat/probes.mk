# SPDX-License-Identifier: GPL-2.0
# What the target kernel's headers have, as COMPAT_HAS_* macros for compat.h.

# $(call probe,NAME,HEADER,REGEX)
probe = $(shell grep -qsE '$(3)' $(srctree)/include/$(2) && echo -DCOMPAT_HAS_$(1))

compat-flags :=
compat-flags += $(call probe,GENL_SPLIT_OPS,net/genetlink.h,struct genl_split_ops)
compat-flags += $(call probe,GENL_INFO_DUMP,net/genetlink.h,genl_info_dump)
compat-flags += $(shell grep -sA1 '\*create_cq.\W' $(srctree)/include/rdma/ib_verbs.h | \
	grep -q uverbs_attr_bundle && echo -DCOMPAT_HAS_CREATE_CQ_BUNDLE)
compat-flags += $(call probe,DMAH,rdma/ib_verbs.h,struct ib_dmah)
compat-flags += $(call probe,CLASS_DEV_INTERFACE,linux/device/class.h,add_dev.*class_interface)
compat-flags += $(call probe,BARE_SYMBOL_NS,linux/export.h,__stringify.DEFAULT_SYMBOL_NAMESPACE)
