/* SPDX-License-Identifier: GPL-2.0 */
/* For a suite with random inputs: run_kunit in lib.sh passes $SEED and $STRESS. */
#ifndef RDMA_CAPS_SEEDED_H
#define RDMA_CAPS_SEEDED_H

#include <linux/moduleparam.h>
#include <linux/prandom.h>

static unsigned int seed = 1;
module_param(seed, uint, 0);
static bool stress;
module_param(stress, bool, 0);

static inline void seeded_init(struct rnd_state *rng)
{
	prandom_seed_state(rng, seed);
}

static inline u32 seeded_below(struct rnd_state *rng, u32 limit)
{
	return prandom_u32_state(rng) % limit;
}

static inline unsigned int seeded_rounds(unsigned int quick, unsigned int full)
{
	return stress ? full : quick;
}

#endif /* RDMA_CAPS_SEEDED_H */
