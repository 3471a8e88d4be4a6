# SPDX-License-Identifier: GPL-2.0
# What the target kernel's headers have, as COMPAT_HAS_* macros for compat.h.

# $(call probe,NAME,HEADER,REGEX)
probe = $(shell grep -qsE '$(3)' $(srctree)/include/$(2) && echo -DCOMPAT_HAS_$(1))

compat-flags :=
