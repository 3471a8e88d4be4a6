# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_SIM) += rdma_sim.o

rdma_sim-y += main.o configfs.o configfs_port.o preset.o

# Nodes and the fabric
rdma_sim-y += personality.o node.o device.o switch.o port.o link.o fabric.o roce.o counters.o

# Management agents
rdma_sim-y += agent.o sma.o pma.o

# Verbs objects
rdma_sim-y += user.o ah.o cq.o mcast.o mr.o qp.o srq.o

# The data path
rdma_sim-y += post.o wr.o connected.o datagram.o offload.o interrupt.o
