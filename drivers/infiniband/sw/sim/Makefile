# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_SIM) += rdma_sim.o

rdma_sim-y += main.o configfs.o configfs_port.o pair.o

# Devices and the fabric
rdma_sim-y += personality.o device.o port.o link.o roce.o sma.o counters.o

# Verbs objects
rdma_sim-y += ah.o cq.o mcast.o mr.o qp.o

# The data path
rdma_sim-y += post.o wr.o connected.o datagram.o offload.o
