// SPDX-License-Identifier: GPL-2.0
/* Which QPs are attached to which multicast groups. */
#include "verbs.h"

bool sim_mcast_matches(const struct sim_mcast_member *member, const union ib_gid *gid, u32 lid)
{
	return !memcmp(&member->gid, gid, sizeof(*gid)) &&
	       (member->lid == lid || sim_port_is_eth(member->qp->port));
}

static struct sim_mcast_member *sim_mcast_find(struct ib_qp *ibqp, const union ib_gid *gid, u16 lid)
{
	struct sim_mcast_member *member;

	list_for_each_entry(member, &to_sim_dev(ibqp->device)->mcast_members, node)
		if (member->qp == to_sim_qp(ibqp) && sim_mcast_matches(member, gid, lid))
			return member;
	return NULL;
}

/* ib_core counts a second attachment to a group, so it must be detached twice. */
static int sim_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct sim_dev *dev = to_sim_dev(ibqp->device);
	struct sim_mcast_member *member, *spare;
	struct sim_qp *qp = to_sim_qp(ibqp);
	struct sim_charge charge;

	if (READ_ONCE(qp->port)->config.lacks & RDMA_CAP_MCAST_ATTACH)
		return -EOPNOTSUPP;

	spare = sim_alloc(&charge, qp->owner, sizeof(*spare));
	if (!spare)
		return -ENOMEM;
	*spare = (struct sim_mcast_member){ .charge = charge, .qp = qp, .gid = *gid, .lid = lid };

	mutex_lock(&sim_lock);
	member = sim_mcast_find(ibqp, gid, lid);
	if (!member) {
		swap(member, spare);
		list_add_tail(&member->node, &dev->mcast_members);
	}
	member->attachments++;
	mutex_unlock(&sim_lock);

	if (spare)
		sim_free(&spare->charge, spare);
	return 0;
}

static int sim_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct sim_mcast_member *member;
	bool last;

	mutex_lock(&sim_lock);
	member = sim_mcast_find(ibqp, gid, lid);
	last = member && !--member->attachments;
	if (last)
		list_del(&member->node);
	mutex_unlock(&sim_lock);

	if (last)
		sim_free(&member->charge, member);
	return member ? 0 : -EINVAL;
}

const struct ib_device_ops sim_mcast_ops = {
	.attach_mcast = sim_attach_mcast,
	.detach_mcast = sim_detach_mcast,
};
