# SPDX-License-Identifier: GPL-2.0
# Each C file here is a module of that name.  A debug kernel's counts would mean nothing.

ccflags-y += -I$(src)/../../../kunit

ifndef CONFIG_KUNIT
obj-m += $(patsubst $(src)/%.c,%.o,$(filter-out %.mod.c,$(wildcard $(src)/*.c)))
endif
