// SPDX-License-Identifier: GPL-2.0
/* Memory regions, their keys, and copying through them. */
#include <linux/mm.h>

#include "verbs.h"

/*
 * An MR with no @max_pages is a DMA MR, whose addresses are the kernel's own.
 * ib_map_mr_sg() writes @staged, which is the consumer's to guard; registration
 * copies it, so that a consumer's mistake cannot undo a bounds check. The
 * device's lock guards everything from @valid on.
 */
struct sim_mr {
	struct ib_mr ibmr;
	struct ib_pd *pd;
	u32 index;
	u32 max_pages;
	u32 num_staged;
	u64 *staged;

	bool valid;
	u32 key;
	int access;
	u64 iova;
	u64 length;
	u32 page_shift;
	u64 pages[];
};

static struct sim_mr *to_sim_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct sim_mr, ibmr);
}

static struct sim_mr *sim_mr_find(struct sim_qp *qp, u32 key)
{
	struct sim_dev *dev = to_sim_dev(qp->ibqp.device);
	struct sim_mr *mr = xa_load(&dev->mrs, SIM_KEY_INDEX(key));

	lockdep_assert_held(&dev->lock);
	return mr && mr->pd == qp->ibqp.pd ? mr : NULL;
}

bool sim_mr_register(struct sim_qp *qp, u32 key, int access)
{
	struct sim_mr *mr = sim_mr_find(qp, key);
	u64 span;

	if (!mr || mr->valid || !mr->num_staged)
		return false;

	mr->iova = mr->ibmr.iova;
	mr->length = mr->ibmr.length;
	mr->page_shift = ilog2(mr->ibmr.page_size);
	span = ((u64)mr->num_staged << mr->page_shift) - (mr->iova & (BIT(mr->page_shift) - 1));
	if (mr->length > span)
		return false;

	memcpy(mr->pages, mr->staged, mr->num_staged * sizeof(*mr->pages));
	mr->key = key;
	mr->access = access;
	mr->valid = true;
	return true;
}

/* A key that is not registered may be invalidated again. */
bool sim_mr_can_invalidate(struct sim_qp *qp, u32 key)
{
	const struct sim_mr *mr = sim_mr_find(qp, key);

	return mr && mr->max_pages && (!mr->valid || mr->key == key);
}

void sim_mr_invalidate(struct sim_qp *qp, u32 key)
{
	sim_mr_find(qp, key)->valid = false;
}

static bool sim_mr_covers(const struct sim_mr *mr, u64 addr, u32 length)
{
	u64 last = addr + length - 1;

	if (mr->max_pages)
		return addr - mr->iova < mr->length && length <= mr->length - (addr - mr->iova);

	return addr <= last && last == (uintptr_t)last &&
	       virt_addr_valid((void *)(uintptr_t)addr) && virt_addr_valid((void *)(uintptr_t)last);
}

/* Whether @qp may use all of a scatter list so. An empty entry needs no key. */
bool sim_sges_valid(struct sim_qp *qp, const struct ib_sge *sge, int num_sge, int access)
{
	for (; num_sge; sge++, num_sge--) {
		const struct sim_mr *mr;

		if (!sge->length)
			continue;

		mr = sim_mr_find(qp, sge->lkey);
		if (!mr || !mr->valid || mr->key != sge->lkey || access & ~mr->access ||
		    !sim_mr_covers(mr, sge->addr, sge->length))
			return false;
	}
	return true;
}

/* Point an exhausted cursor at the next contiguous bytes. */
static void sim_cursor_refill(struct sim_cursor *cursor)
{
	const struct sim_mr *mr;
	u64 addr;

	while (cursor->sge_used == cursor->sge->length) {
		cursor->sge++;
		cursor->sge_used = 0;
	}

	mr = xa_load(&cursor->dev->mrs, SIM_KEY_INDEX(cursor->sge->lkey));
	addr = cursor->sge->addr + cursor->sge_used;
	cursor->left = cursor->sge->length - cursor->sge_used;

	if (mr->max_pages) {
		u64 page_size = BIT_ULL(mr->page_shift);
		u64 position = addr - round_down(mr->iova, page_size);
		u64 offset = position & (page_size - 1);

		addr = mr->pages[position >> mr->page_shift] + offset;
		cursor->left = min_t(u64, cursor->left, page_size - offset);
	}
	cursor->ptr = (void *)(uintptr_t)addr;
	cursor->sge_used += cursor->left;
}

/* Both sides must have @length bytes left. */
void sim_copy(struct sim_cursor *to, struct sim_cursor *from, size_t length)
{
	while (length) {
		size_t n;

		if (!to->left)
			sim_cursor_refill(to);
		if (!from->left)
			sim_cursor_refill(from);

		n = min3(length, to->left, from->left);
		memmove(to->ptr, from->ptr, n);
		to->ptr += n;
		to->left -= n;
		from->ptr += n;
		from->left -= n;
		length -= n;
	}
}

static struct ib_mr *sim_mr_create(struct ib_pd *pd, u32 max_pages, int access)
{
	struct sim_dev *dev = to_sim_dev(pd->device);
	struct sim_mr *mr;
	int err;

	mr = kzalloc(struct_size(mr, pages, 2 * max_pages), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);

	mr->pd = pd;
	mr->max_pages = max_pages;
	mr->staged = mr->pages + max_pages;
	mr->access = access;

	/* Cyclic, so that a stale key stays bad for as long as possible. */
	err = xa_alloc_cyclic(&dev->mrs, &mr->index, mr, XA_LIMIT(1, SIM_MAX_MR), &dev->next_mr,
			      GFP_KERNEL);
	if (err < 0) {
		kfree(mr);
		return ERR_PTR(err);
	}

	mr->ibmr.lkey = mr->index << 8;
	mr->ibmr.rkey = mr->ibmr.lkey;
	mutex_lock(&dev->lock);
	mr->key = mr->ibmr.lkey;
	mr->valid = !max_pages;
	mutex_unlock(&dev->lock);
	return &mr->ibmr;
}

static struct ib_mr *sim_get_dma_mr(struct ib_pd *pd, int access)
{
	return sim_mr_create(pd, 0, access);
}

static struct ib_mr *sim_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages)
{
	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_pages || max_pages > SIM_MAX_MR_PAGES)
		return ERR_PTR(-EINVAL);
	return sim_mr_create(pd, max_pages, 0);
}

/* ib_core offers kernel verbs only on a device that has this operation. */
static struct ib_mr *sim_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				     COMPAT_REG_USER_MR_TAIL)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int sim_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct sim_dev *dev = to_sim_dev(ibmr->device);
	struct sim_mr *mr = to_sim_mr(ibmr);

	mutex_lock(&dev->lock);
	xa_erase(&dev->mrs, mr->index);
	mutex_unlock(&dev->lock);
	kfree(mr);
	return 0;
}

static int sim_stage_page(struct ib_mr *ibmr, u64 addr)
{
	struct sim_mr *mr = to_sim_mr(ibmr);

	if (mr->num_staged == mr->max_pages)
		return -ENOMEM;

	mr->staged[mr->num_staged++] = addr;
	return 0;
}

static int sim_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents,
			 unsigned int *offset)
{
	to_sim_mr(ibmr)->num_staged = 0;
	if (!is_power_of_2(ibmr->page_size) ||
	    !(ibmr->page_size & ibmr->device->attrs.page_size_cap))
		return -EINVAL;
	return ib_sg_to_pages(ibmr, sg, nents, offset, sim_stage_page);
}

const struct ib_device_ops sim_mr_ops = {
	.get_dma_mr = sim_get_dma_mr,
	.alloc_mr = sim_alloc_mr,
	.reg_user_mr = sim_reg_user_mr,
	.dereg_mr = sim_dereg_mr,
	.map_mr_sg = sim_map_mr_sg,
};
