// SPDX-License-Identifier: GPL-2.0
/* The kinds of port, and what a device states about them to rdma_caps. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "sim.h"

#define SIM_OPA_FLAGS (RDMA_CORE_PORT_INTEL_OPA | RDMA_CORE_CAP_OPA_AH)

static const struct sim_personality sim_personalities[] = {
	{ "ib", SIM_MEDIUM_IB, RDMA_CORE_PORT_IBA_IB },
	{ "opa", SIM_MEDIUM_OPA, SIM_OPA_FLAGS },
	{ "opa-v2", SIM_MEDIUM_OPA, SIM_OPA_FLAGS, RDMA_CAP_IB_ADDRESS },
	{ "roce-v1", SIM_MEDIUM_ETHERNET, RDMA_CORE_PORT_IBA_ROCE },
	{ "roce-v2", SIM_MEDIUM_ETHERNET, RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP },
	{ "roce", SIM_MEDIUM_ETHERNET,
	  RDMA_CORE_PORT_IBA_ROCE | RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP },
	{ "raw-eth", SIM_MEDIUM_ETHERNET, RDMA_CORE_PORT_RAW_PACKET },
};

const struct sim_personality *sim_personality_parse(const char *text)
{
	int i, protocol = rdma_protocol_parse(text, strlen(text));
	/* So that a protocol's other names, such as "InfiniBand", do too. */
	const char *name = protocol < 0 ? text : rdma_protocol_name(protocol);

	for (i = 0; i < ARRAY_SIZE(sim_personalities); i++)
		if (rdma_name_matches(name, strlen(name), sim_personalities[i].name))
			return &sim_personalities[i];

	pr_err("no personality \"%*pE\": use ib, opa, opa-v2, roce-v1, roce-v2, roce or raw-eth\n",
	       (int)strnlen(text, 32), text);
	return NULL;
}

static int sim_query_protocol(struct ib_device *ibdev, u32 num, struct rdma_protocol_attr *attr)
{
	const struct sim_port *port = to_sim_port(ibdev, num);
	int protocol;

	attr->addressing &= ~port->config.personality->lacks_addressing;
	attr->verbs &= ~port->config.lacks;

	if (attr->verbs & RDMA_CAP_LSO)
		for (protocol = 0; protocol < RDMA_PROTO_COUNT; protocol++)
			if (attr->protocols & BIT(protocol))
				attr->max_lso[protocol] = port->node->config.max_lso;
	return 0;
}

/* Like a real driver, a device that ib_core can describe registers no provider. */
static bool sim_has_statement(const struct sim_dev *dev)
{
	const struct sim_port *ports = dev->node.ports;
	u32 num;

	for (num = 1; num <= dev->node.num_ports; num++)
		if (ports[num].config.lacks || ports[num].config.personality->lacks_addressing)
			return true;
	return dev->node.config.max_lso;
}

int sim_provider_register(struct sim_dev *dev)
{
	if (!sim_has_statement(dev))
		return 0;

	dev->provider.device = &dev->ibdev;
	dev->provider.query_protocol = sim_query_protocol;
	return rdma_caps_register_provider(&dev->provider);
}

void sim_provider_unregister(struct sim_dev *dev)
{
	if (dev->provider.device)
		rdma_caps_unregister_provider(&dev->provider);
}
