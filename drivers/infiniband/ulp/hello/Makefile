# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_HELLO) += rdma_hello.o
