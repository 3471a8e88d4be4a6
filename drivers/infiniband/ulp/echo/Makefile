# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_ECHO) += rdma_echo.o
