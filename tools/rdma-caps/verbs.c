// SPDX-License-Identifier: GPL-2.0
/* What a device tells a program, by libibverbs. */

#include <dirent.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_netlink.h>

#include "host.h"
#include "netlink.h"

/* Programs are not told. Of the drivers that have fast registration, cxgb4 states the least. */
#define FEWEST_FAST_REG_PAGES	32

/* Asked about a device that ib_uverbs does not have, the kernel would run modprobe. */
static void mark_nodes(void)
{
	DIR *directory = opendir(SYSFS_VERBS);
	char name[IB_DEVICE_NAME_MAX + 1];
	struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (!read_text(name, sizeof(name), SYSFS_VERBS "/%s/ibdev", entry->d_name) &&
		    device_by_name(name))
			device_by_name(name)->verbs.has_node = true;
	closedir(directory);
}

/* Only hns and mthca withhold their number, and mthca has no quirk that hns's could hide. */
static void take_driver(const struct reply *reply, void *context)
{
	struct verbs_facts *verbs = context;

	verbs->driver_id = reply_number(reply, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID);
	if (!reply->attr[RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID])
		verbs->driver_id = RDMA_DRIVER_HNS;
}

static void note_fact(struct verbs_facts *verbs, u64 fact, bool holds)
{
	verbs->known_facts |= fact;
	verbs->facts |= holds ? fact : 0;
}

static struct ibv_context *open_context(const struct device *device)
{
	static struct ibv_device **list;

	list = list ?: ibv_get_device_list(NULL);
	for (struct ibv_device **each = list; each && *each; each++)
		if (ibv_get_device_index(*each) == (int)device->index)
			return ibv_open_device(*each);
	return NULL;
}

static void note_limit(struct verbs_facts *verbs, enum rdma_limit limit, u32 value)
{
	verbs->least[limit] = value;
	verbs->most[limit] = value;
}

static void note_attributes(struct verbs_facts *verbs, const struct ibv_device_attr *attr)
{
	/* An mlx4 virtual function reports no groups, yet attaches. */
	note_fact(verbs, FACT_ATTACH_MCAST,
		  attr->max_mcast_grp || verbs->driver_id == RDMA_DRIVER_MLX4);
	note_fact(verbs, FACT_READ_DEPTH, attr->max_qp_init_rd_atom);
	note_fact(verbs, FACT_ATOMICS, attr->atomic_cap != IBV_ATOMIC_NONE);
	note_fact(verbs, FACT_SRQ, attr->max_srq);

	note_limit(verbs, RDMA_LIMIT_WR, attr->max_qp_wr);
	note_limit(verbs, RDMA_LIMIT_READ_DEPTH, attr->max_qp_init_rd_atom);
	note_limit(verbs, RDMA_LIMIT_RESPONDER_DEPTH, attr->max_qp_rd_atom);
	note_limit(verbs, RDMA_LIMIT_READ_SGE, attr->max_sge_rd);
	note_limit(verbs, RDMA_LIMIT_CQE, attr->max_cqe);
	note_limit(verbs, RDMA_LIMIT_SRQ_WR, attr->max_srq_wr);
	/* A program is told only the lesser of these two. */
	verbs->least[RDMA_LIMIT_SEND_SGE] = attr->max_sge;
	verbs->least[RDMA_LIMIT_RECV_SGE] = attr->max_sge;
}

/* This fails in a container that lacks the device's node, or its provider. */
static void query_device(struct device *device, struct verbs_facts *verbs)
{
	struct ibv_context *context = open_context(device);
	struct ibv_device_attr attr;
	struct ibv_port_attr port;

	if (!context)
		return;
	verbs->opened = !ibv_query_device(context, &attr);
	if (verbs->opened)
		note_attributes(verbs, &attr);

	for (u32 i = 0; i < device->port_count; i++) {
		if (ibv_query_port(context, device->ports[i].number, &port))
			continue;
		device->ports[i].grh_required = port.flags & IBV_QPF_GRH_REQUIRED;
		if (!device->ports[i].mtu)
			device->ports[i].mtu = CAPS_MIN_MTU / 2 << port.active_mtu;
	}
	ibv_close_device(context);
}

const struct verbs_facts *device_verbs(struct device *device)
{
	struct verbs_facts *verbs = &device->verbs;
	static bool marked;

	if (!marked)
		mark_nodes();
	marked = true;
	if (verbs->asked)
		return verbs;

	verbs->asked = true;
	memset(verbs->most, 0xff, sizeof(verbs->most));
	verbs->least[RDMA_LIMIT_FAST_REG_PAGES] = FEWEST_FAST_REG_PAGES;
	if (!verbs->has_node)
		return verbs;

	begin_nldev(RDMA_NLDEV_CMD_GET_CHARDEV, 0);
	put_number(RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
	put_text(RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs");
	verbs->has_node = ask(take_driver, verbs);
	if (verbs->has_node)
		query_device(device, verbs);
	return verbs;
}
