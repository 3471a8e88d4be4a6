# SPDX-License-Identifier: GPL-2.0
# Each C file in these directories is a module of that name.

modules_in = $(patsubst $(src)/%.c,%.o,$(filter-out %.mod.c,$(wildcard $(src)/$(1)/*.c)))

ccflags-y += -I$(src) -I$(src)/../drivers/infiniband

ifdef CONFIG_KUNIT
obj-m += $(call modules_in,fixtures) $(call modules_in,suites)
else
obj-m += $(filter-out %/sim_rig.o,$(call modules_in,fixtures))
endif
