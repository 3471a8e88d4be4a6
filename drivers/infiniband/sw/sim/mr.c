// SPDX-License-Identifier: GPL-2.0
/* Memory regions, their keys, and copying through them. */
#include <linux/mm.h>
#include <rdma/ib_umem.h>
#include <rdma/iter.h>

#include "verbs.h"

enum sim_mr_kind {
	/* Its addresses are the kernel's own. */
	SIM_MR_DMA,
	/* A work request registers its pages, and another or a peer invalidates them. */
	SIM_MR_FAST,
	/* A program's pages, pinned from first to last */
	SIM_MR_USER,
};

/*
 * ib_map_mr_sg() writes @staged, which is the consumer's to guard; registration
 * copies it, so that a consumer's mistake cannot undo a bounds check. sim_lock
 * guards everything from @valid on.
 */
struct sim_mr {
	struct ib_mr ibmr;
	struct sim_charge charge;
	enum sim_mr_kind kind;
	struct ib_pd *pd;
	struct ib_umem *umem;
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

static struct sim_mr *sim_mr_find(struct ib_pd *pd, u32 key)
{
	struct sim_mr *mr = xa_load(&to_sim_dev(pd->device)->mrs, SIM_KEY_INDEX(key));

	lockdep_assert_held(&sim_lock);
	return mr && mr->pd == pd ? mr : NULL;
}

bool sim_mr_register(struct ib_pd *pd, u32 key, int access)
{
	struct sim_mr *mr = sim_mr_find(pd, key);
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
bool sim_mr_can_invalidate(struct ib_pd *pd, u32 key)
{
	const struct sim_mr *mr = sim_mr_find(pd, key);

	return mr && mr->kind == SIM_MR_FAST && (!mr->valid || mr->key == key);
}

void sim_mr_invalidate(struct ib_pd *pd, u32 key)
{
	sim_mr_find(pd, key)->valid = false;
}

static bool sim_mr_covers(const struct sim_mr *mr, u64 addr, u32 length)
{
	u64 last = addr + length - 1;

	if (mr->kind != SIM_MR_DMA)
		return addr - mr->iova < mr->length && length <= mr->length - (addr - mr->iova);

	return addr <= last && last == (uintptr_t)last &&
	       virt_addr_valid((void *)(uintptr_t)addr) && virt_addr_valid((void *)(uintptr_t)last);
}

/* Whether a QP in @pd may use all of a scatter list so. An empty entry needs no key. */
bool sim_sges_valid(struct ib_pd *pd, const struct ib_sge *sge, int num_sge, int access)
{
	for (; num_sge; sge++, num_sge--) {
		const struct sim_mr *mr;

		if (!sge->length)
			continue;

		mr = sim_mr_find(pd, sge->lkey);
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

	if (mr->kind != SIM_MR_DMA) {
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
		if (length)
			cond_resched();
	}
}

static struct sim_mr *sim_mr_alloc(struct ib_pd *pd, enum sim_mr_kind kind, size_t pages,
				   int access)
{
	struct sim_charge charge;
	struct sim_mr *mr;

	mr = sim_alloc(&charge, sim_owner(pd), struct_size(mr, pages, pages));
	if (mr) {
		mr->charge = charge;
		mr->kind = kind;
		mr->pd = pd;
		mr->access = access;
	}
	return mr;
}

static void sim_mr_free(struct sim_mr *mr)
{
	ib_umem_release(mr->umem);
	sim_free(&mr->charge, mr);
}

/* Give @mr its key, or free it. */
static struct ib_mr *sim_mr_add(struct sim_mr *mr)
{
	struct sim_dev *dev = to_sim_dev(mr->pd->device);

	/* Cyclic, so that a stale key stays bad for as long as possible. */
	if (xa_alloc_cyclic(&dev->mrs, &mr->index, mr, XA_LIMIT(1, dev->node.config.max_mr),
			    &dev->next_mr, GFP_KERNEL) < 0) {
		sim_mr_free(mr);
		return ERR_PTR(-ENOMEM);
	}

	mr->ibmr.lkey = mr->index << 8;
	mr->ibmr.rkey = mr->ibmr.lkey;
	mutex_lock(&sim_lock);
	mr->key = mr->ibmr.lkey;
	mr->valid = mr->kind != SIM_MR_FAST;
	mutex_unlock(&sim_lock);
	return &mr->ibmr;
}

static struct ib_mr *sim_get_dma_mr(struct ib_pd *pd, int access)
{
	struct sim_mr *mr;

	/* It would open all memory to a program. */
	if (sim_owner(pd))
		return ERR_PTR(-EPERM);

	mr = sim_mr_alloc(pd, SIM_MR_DMA, 0, access);
	return mr ? sim_mr_add(mr) : ERR_PTR(-ENOMEM);
}

static struct ib_mr *sim_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages)
{
	struct sim_mr *mr;

	if (type != IB_MR_TYPE_MEM_REG || to_sim_dev(pd->device)->lacks & RDMA_CAP_FAST_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_pages || max_pages > pd->device->attrs.max_fast_reg_page_list_len)
		return ERR_PTR(-EINVAL);

	mr = sim_mr_alloc(pd, SIM_MR_FAST, 2 * max_pages, 0);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->max_pages = max_pages;
	mr->staged = mr->pages + max_pages;
	return sim_mr_add(mr);
}

static struct ib_mr *sim_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				     COMPAT_REG_USER_MR_TAIL)
{
	struct ib_block_iter block;
	struct ib_umem *umem;
	struct sim_mr *mr;
	size_t n = 0;

	if (!sim_owner(pd) || access & IB_ZERO_BASED)
		return ERR_PTR(-EOPNOTSUPP);
	if (offset_in_page(start ^ iova) || length != (size_t)length || iova + length < iova)
		return ERR_PTR(-EINVAL);

	umem = ib_umem_get_va(pd->device, start, length, access);
	if (IS_ERR(umem))
		return ERR_CAST(umem);

	mr = sim_mr_alloc(pd, SIM_MR_USER, ib_umem_num_pages(umem), access);
	if (!mr) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}
	mr->umem = umem;
	mr->iova = iova;
	mr->length = length;
	mr->page_shift = PAGE_SHIFT;
	rdma_umem_for_each_dma_block(umem, &block, PAGE_SIZE)
		mr->pages[n++] = rdma_block_iter_dma_address(&block);
	return sim_mr_add(mr);
}

static int sim_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct sim_mr *mr = to_sim_mr(ibmr);

	mutex_lock(&sim_lock);
	xa_erase(&to_sim_dev(ibmr->device)->mrs, mr->index);
	mutex_unlock(&sim_lock);
	sim_mr_free(mr);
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
